//! What the evaluator asks of the code that knows a provider's resources.

use super::Instance;
use crate::base::diagnostic::Fault;
use crate::base::files::Files;
use crate::terraform::config::{ResourceName, State};
use crate::terraform::value::{External, Value};

/// Where the configuration marks a value as sensitive. Names are written without instance keys.
pub enum Mark {
    /// A module's variable, and then each caller's variable that is passed to it as it is.
    Variable(Vec<String>),
    Output(String),
    /// `sensitive()`.
    Call,
}

pub trait Provider {
    /// Whether attributes follow from the block's arguments. If not, the block is never evaluated.
    fn resolves(&self, name: &ResourceName) -> bool;

    /// What a reference to one instance gives.
    fn attributes(&self, query: &Query<'_>) -> Result<Value, Fault>;

    /// The instance's arguments, if the state settles one that they leave to the server.
    fn completed(&self, _instance: &Instance, _state: &State) -> Option<Value> {
        None
    }

    /// Whether all that is read from a block that is not evaluated is secret.
    fn is_secret_store(&self, name: &ResourceName) -> bool;

    /// Whether an attribute, at any depth, of something that stays in Terraform is a secret.
    fn is_secret(&self, external: &External, attribute: &str) -> bool;

    /// Whether a value that the state does not mark looks as if a secret were in it.
    fn hides_secret(&self, _value: &Value) -> bool {
        false
    }

    /// A reference to what stays in Terraform, with the mark that the user's settings give it.
    fn judged(&self, reference: Value) -> Value {
        reference
    }

    /// A value that the configuration marks.
    fn marked(&self, _mark: &Mark, value: Value) -> Value {
        value.sensitive_if(true)
    }
}

/// Renders text as a template. Takes a path for messages, the text, and an object of variables.
pub type RenderTemplate<'a> = dyn Fn(&str, &str, &Value) -> Result<Value, Fault> + 'a;

pub struct Query<'a> {
    pub name: &'a ResourceName,
    /// An object. The nested blocks of one type are a sequence of objects under that type's name.
    pub arguments: &'a Value,
    /// The instance as `terraform apply` will know it: the source of what a server assigns.
    pub external: &'a Value,
    pub files: &'a dyn Files,
    pub render: &'a RenderTemplate<'a>,
}
