//! What the names in a Terragrunt file mean.

use super::document::{Document, undefined};
use crate::base::diagnostic::{Code, Diagnostic, Fault, Span};
use crate::base::files::{Files, path};
use crate::base::secret_names::looks_secret;
use crate::terraform::eval::{Evaluated, Scope};
use crate::terraform::syntax::ast::{Name, Step, StepKind};
use crate::terraform::value::{External, Number, Type, Value};

/// Where `terragrunt stack generate` leaves what `values` refers to.
pub(super) const VALUES_FILE: &str = "terragrunt.values.hcl";
pub(super) const NO_VALUES: &str = "there are no `values`, since no stack gives any to this folder";

impl Scope for Document<'_> {
    fn resolve(&self, root: &str, steps: &[Step], span: Span) -> Evaluated<(Value, usize)> {
        if let Some(components) = self.components.get().and_then(|all| all.get(root)) {
            return Ok((components.clone(), 0));
        }
        match (root, name_at(steps, 0)) {
            ("local", Some(name)) => Ok((self.local(name, span)?, 1)),
            ("local", None) => Ok((self.section("locals")?, 0)),
            ("dependency", Some(name)) => Ok((self.dependency(name, span)?, 1)),
            ("dependency", None) => Ok((self.all_dependencies(span)?, 0)),
            ("feature", Some(name)) => Ok((self.feature(name, span)?, 1)),
            ("include", _) => self.included(steps, span),
            ("values", _) => Ok((self.values(span)?, 0)),
            _ => Err(undefined("Terragrunt has nothing of this name", span)
                .hint("a reference starts with `local`, `dependency`, `include`, `feature` or `values`")
                .into()),
        }
    }

    fn call(&self, name: &str, arguments: &[Value]) -> Option<Result<Value, Fault>> {
        self.function(name, arguments)
    }

    fn is_secret(&self, _: &External, attribute: &str) -> bool {
        looks_secret(attribute)
    }
}

impl Document<'_> {
    /// Only the section that is named is evaluated, since another may wait for this one.
    fn included(&self, steps: &[Step], span: Span) -> Evaluated<(Value, usize)> {
        let first = name_at(steps, 0);
        let mut includes = self.includes().iter();
        let include = includes.find(|it| it.name.is_none() || it.name.as_ref() == first);
        let include = include.ok_or_else(|| undefined("no `include` block has this name", span))?;
        let used = usize::from(include.name.is_some());
        match name_at(steps, used) {
            Some(section) => Ok((include.document.exposed(section)?, used + 1)),
            None => Ok((include.document.as_value()?, used)),
        }
    }

    fn feature(&self, name: &str, span: Span) -> Evaluated {
        let mut default = self.reader.features.borrow().get(name).cloned();
        if default.is_none() {
            let mut blocks = self.body.blocks_of("feature");
            let own = blocks.find(|block| block.labels.concat() == name);
            let own = own.and_then(|block| block.body.attribute("default"));
            // Through a memo, since a default may name its own flag.
            let key = (self.file.clone(), name.to_owned());
            let address = || format!("feature.{name}");
            if let Some(own) = own {
                let evaluate = || self.evaluate(&own.value);
                let pending = &self.reader.pending;
                default = Some(self.reader.configs.get(&key, pending, span, address, evaluate)?);
            }
        }
        let value = match (self.reader.surroundings.options.features.get(name), default) {
            (Some(given), default) => like(given, default.as_ref()).ok_or_else(|| {
                let message = format!("`--feature {name}` does not have the type of its default");
                Diagnostic::error(Code::Terragrunt, message).at(span)
            })?,
            (None, Some(default)) => default,
            (None, None) => {
                let message = format!("there is no feature `{name}` with a default");
                return Err(undefined(message, span).into());
            }
        };
        Ok(Value::object([("value", value)]))
    }

    /// Those beside this very file: an included one does not see the unit's.
    fn values(&self, span: Span) -> Evaluated {
        let folder = self.files.root();
        if let Some(values) = self.reader.stack_values.borrow().get(folder) {
            return Ok(values.clone());
        }
        let file = path::join(folder, VALUES_FILE);
        if self.reader.kind(&file).map_err(|fault| fault.at(span))?.is_none() {
            return Err(undefined(NO_VALUES, span).into());
        }
        self.read_config(&file, span)
    }
}

/// A flag's text as a value of its default's type.
fn like(given: &str, default: Option<&Value>) -> Option<Value> {
    match default.map(Value::ty) {
        Some(Type::Bool) => given.parse::<bool>().ok().map(Value::from),
        Some(Type::Number) => Number::parse(given).map(Value::from),
        _ => Some(given.into()),
    }
}

fn name_at(steps: &[Step], at: usize) -> Option<&Name> {
    match &steps.get(at)?.kind {
        StepKind::Attribute(name) => Some(name),
        StepKind::Index(key) => key.as_text(),
        StepKind::Splat(_) => None,
    }
}
