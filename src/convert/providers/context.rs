//! What an adapter is given for one instance, and how it gives up.

use super::release::LocalCharts;
use crate::base::diagnostic::Diagnostic;
use crate::base::files::Files;
use crate::convert::plan::SecretCause;
use crate::terraform::config::Resource;
use crate::terraform::value::{Path, Value};

pub struct Context<'a> {
    pub resource: &'a Resource,
    /// An object. The nested blocks of one type are a sequence of objects under that type's name.
    /// Any part may be unknown.
    pub arguments: Value,
    pub files: &'a dyn Files,
    pub local_charts: &'a LocalCharts,
    /// For a namespaced object that names none and would fail in Terraform.
    pub default_namespace: &'a str,
    pub diagnostics: Vec<Diagnostic>,
}

impl Context<'_> {
    /// Reports a problem at a path of the arguments. An error makes the resource fail.
    pub fn report(&mut self, path: &Path, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic.at(self.resource.span_of(path)));
    }

    /// Reports an error after which nothing more can be learnt about the instance.
    pub fn fail(&mut self, path: &Path, diagnostic: Diagnostic) -> Stop {
        self.report(path, diagnostic);
        Stop::Failed
    }
}

/// Why an instance gives no object or release.
#[derive(Debug, Clone)]
pub enum Stop {
    /// The error has been reported.
    Failed,
    Kept(Keep),
    /// `value` decides `what`, such as "the kind", and is not known. The live variables in it get
    /// fixed; if that does not make it known, the resource is kept.
    NeedsKnown {
        value: Value,
        what: &'static str,
    },
}

/// Why a resource stays in Terraform.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Keep {
    /// Completes "stays in Terraform because ...". Names no instance, so that causes group well.
    pub cause: String,
    /// What would let it move, or why it is best left. Starts with a verb.
    pub way_forward: String,
    /// If it stays for a secret.
    pub secret: Option<Box<SecretCause>>,
}

impl Keep {
    pub fn new(cause: impl Into<String>, way_forward: impl Into<String>) -> Self {
        Self { cause: cause.into(), way_forward: way_forward.into(), secret: None }
    }

    /// Has the planner add which secret it is.
    pub fn for_secret(self) -> Self {
        Self { secret: Some(Box::default()), ..self }
    }
}
