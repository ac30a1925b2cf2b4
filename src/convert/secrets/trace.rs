//! Which secret reaches which field of a resource.

use std::fmt;

use super::Policy;
use super::concealing::Concealed;
use super::fields::documents;
use super::flow::{Flow, Part};
use crate::base::secret_names::{Meaning, meaning};
use crate::base::sorted::SortedSet;
use crate::convert::kubernetes::{Object, SECRET_FIELDS};
use crate::convert::providers::Payload;
use crate::terraform::address::Address;
use crate::terraform::value::{Data, Formula, Operation, Path, PathStep, Value};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// `var.a`, or `module.b.var.a`.
    Variable(String),
    /// Of what stays in Terraform, or a module's output.
    Attribute(String),
    /// One that git ignores or does not have.
    File(String),
    EncryptedFile(String),
    /// The data of the Secret at this address.
    OtherSecret(String),
    /// What the resource, a Secret, is there to hold.
    OwnData,
    /// By `sensitive()` or `set_sensitive`.
    Marked,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) | Self::Attribute(name) => f.write_str(name),
            Self::File(file) | Self::EncryptedFile(file) => write!(f, "the file `{file}`"),
            Self::OtherSecret(address) => write!(f, "{address}.data"),
            Self::OwnData => f.write_str("the Secret's own data"),
            Self::Marked => f.write_str("a value that is marked sensitive"),
        }
    }
}

/// A secret in a field.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Landing {
    pub source: Source,
    /// In the object, or in a release's values. Of a resource that gives neither, in its arguments.
    pub field: Path,
    /// Whether the field is one of a Secret's data.
    pub is_data: bool,
}

impl Landing {
    pub fn is_name(&self) -> bool {
        let Some(PathStep::Key(key)) = self.field.0.last() else { return false };
        let key = key.to_ascii_lowercase();
        let is_name = key.ends_with("name") && !key.ends_with("username")
            || matches!(&*key, "namespace" | "existingsecret");
        is_name && !self.is_data
    }
}

#[derive(Debug, Clone, Default)]
pub struct Trace {
    pub landings: SortedSet<Landing>,
    /// The parts of live variables whose text goes into a secret.
    pub parts: SortedSet<Part>,
}

impl Trace {
    /// `payload` is `None` for an instance that gives none, whose `arguments` then tell.
    pub fn of(
        policy: &Policy<'_>,
        block: &Address,
        payload: Option<&Payload>,
        arguments: &Value,
        concealed: &Concealed,
    ) -> Self {
        let is_secret = match payload {
            Some(payload) => payload.as_object().is_some_and(Object::is_secret),
            None => super::is_typed_secret(&block.resource().kind),
        };
        let mut tracer = Tracer { policy, block, concealed, is_secret, trace: Self::default() };
        for document in payload.map_or_else(|| vec![arguments.clone()], documents) {
            tracer.walk(&document, &Path::default());
        }
        for original in concealed.values() {
            tracer.trace.parts.extend(Flow::to(original).parts);
        }
        tracer.trace
    }
}

struct Tracer<'t, 'a> {
    policy: &'t Policy<'a>,
    block: &'t Address,
    concealed: &'t Concealed,
    is_secret: bool,
    trace: Trace,
}

impl Tracer<'_, '_> {
    fn walk(&mut self, value: &Value, path: &Path) {
        match value.data() {
            _ if !value.holds_secret() => {}
            // Even its keys may be the secret.
            _ if value.is_sensitive() => self.land(value, path),
            Data::Mapping(mapping) => {
                for (key, part) in &mapping.entries {
                    self.walk(part, &path.join(key));
                }
            }
            Data::Sequence(sequence) => {
                for (index, item) in sequence.items.iter().enumerate() {
                    self.walk(item, &path.join(index));
                }
            }
            _ => match value.formula() {
                Some(Formula::Call(Operation::Merge | Operation::Concat, parts)) => {
                    for part in parts {
                        self.walk(part, path);
                    }
                }
                _ => self.land(value, path),
            },
        }
    }

    fn land(&mut self, value: &Value, field: &Path) {
        let is_data = self.is_secret
            && matches!(field.0.first(), Some(PathStep::Key(key))
                if SECRET_FIELDS.contains(&&**key) || key.starts_with("binary_data"));
        let is_password =
            matches!(field.0.last(), Some(PathStep::Key(key)) if meaning(key) == Meaning::Secret);
        let mut secrets = Vec::new();
        self.gather(value, &mut secrets);
        let mut sources = SortedSet::new();
        for secret in &secrets {
            self.policy.add_sources(secret, self.block.as_str(), &mut sources);
            self.trace.parts.extend(Flow::to(secret).parts);
            if is_data && is_password {
                self.policy.note_password(secret);
            }
        }
        if is_data {
            sources.retain(|source| !matches!(source, Source::OtherSecret(_) | Source::Marked));
        } else if sources.len() > 1 {
            // What another Secret holds too has mostly come here by itself.
            sources.retain(|source| !matches!(source, Source::OtherSecret(_)));
        }
        if sources.is_empty() {
            sources.insert(if is_data { Source::OwnData } else { Source::Marked });
        }
        // Only a release's values can be unknown as a whole.
        let field = if field.0.is_empty() { Path::of(&["values"]) } else { field.clone() };
        let landing = |source| Landing { source, field: field.clone(), is_data };
        self.trace.landings.extend(sources.into_iter().map(landing));
    }

    /// The marked parts of a value, each as it was before it was concealed.
    fn gather(&self, value: &Value, secrets: &mut Vec<Value>) {
        if !value.holds_secret() {
            return;
        }
        if !value.is_sensitive() {
            for part in value.parts() {
                self.gather(part, secrets);
            }
            return;
        }
        let before = secrets.len();
        self.add_originals(value, secrets);
        if secrets.len() == before {
            secrets.push(value.clone());
        }
    }

    fn add_originals(&self, value: &Value, secrets: &mut Vec<Value>) {
        if let Some(original) = self.concealed.get(value) {
            return secrets.push(original.clone());
        }
        for part in value.parts() {
            self.add_originals(part, secrets);
        }
    }
}
