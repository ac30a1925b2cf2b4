//! What only a run of Terragrunt can tell, and how a unit would ask for each such thing.

use crate::terraform::eval::substitute;
use crate::terraform::value::{External, Formula, Referent, Type, Value, to_terraform};

#[derive(Debug, Clone)]
struct Lookup {
    unknown: Value,
    /// Equal in two units if and only if they look up the same thing.
    identity: String,
    /// An expression for it in the unit's own file, if there is one.
    expression: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Lookups(Vec<Lookup>);

impl Lookups {
    /// `named` makes an unknown from how many others have taken its name, since two different
    /// things must never become one value.
    pub(super) fn add(
        &mut self,
        identity: String,
        expression: Option<String>,
        named: impl Fn(usize) -> Value,
    ) -> Value {
        if let Some(known) = self.0.iter_mut().find(|known| known.identity == identity) {
            known.expression = known.expression.take().or(expression);
            return known.unknown.clone();
        }
        let mut taken = 0;
        while self.find(&named(taken)).is_some() {
            taken += 1;
        }
        let unknown = named(taken);
        self.0.push(Lookup { unknown: unknown.clone(), identity, expression });
        unknown
    }

    fn find(&self, value: &Value) -> Option<&Lookup> {
        self.0.iter().find(|lookup| lookup.unknown.formula() == value.formula())
    }

    /// Whether the value is one of these things, as a whole.
    pub fn has(&self, value: &Value) -> bool {
        self.find(value).is_some()
    }

    /// Whether any of these things goes into the value.
    pub fn shape(&self, value: &Value) -> bool {
        !value.is_wholly_known()
            && (self.has(value) || value.parts().into_iter().any(|part| self.shape(part)))
    }

    /// An expression that computes the value in the unit's own file.
    pub fn expression(&self, value: &Value) -> Option<String> {
        if value.holds_known_secret() || self.lacks_expression(value) {
            return None;
        }
        self.printed(value, |lookup| lookup.expression.as_deref())
    }

    /// A text that is equal for two values, of any units, if they are computed in the same way.
    pub(super) fn identity(&self, value: &Value) -> String {
        self.printed(value, |lookup| Some(&lookup.identity)).unwrap_or_else(|| value.to_string())
    }

    fn lacks_expression(&self, value: &Value) -> bool {
        match self.find(value) {
            Some(lookup) => lookup.expression.is_none(),
            None => value.parts().into_iter().any(|part| self.lacks_expression(part)),
        }
    }

    fn printed(&self, value: &Value, text: fn(&Lookup) -> Option<&str>) -> Option<String> {
        let spelled = |unknown: &Value| Some(written(text(self.find(unknown)?)?, unknown.ty()));
        let replaced = substitute(value, &spelled).ok()?;
        Some(to_terraform(&replaced, &mut ToString::to_string))
    }
}

/// What a function that would run or fetch something gives.
pub(super) fn external(function: &str, ty: Type) -> Value {
    External::in_root(Referent::TerragruntFunction(function.into())).into_value(ty)
}

/// What an expression of the unit's file, or of its module, gives.
pub(super) fn written(expression: &str, ty: Type) -> Value {
    External::in_root(Referent::Expression(expression.into())).into_value(ty)
}

/// The string that `function` gives for `key`.
pub(super) fn result_of(function: &str, key: Value) -> Value {
    Value::unknown(Type::String, Formula::Index(external(function, Type::Dynamic), key))
}

/// `name`, `name_2` and so on.
pub(super) fn numbered(name: &str, taken: usize) -> String {
    if taken == 0 { name.to_owned() } else { format!("{name}_{}", taken + 1) }
}

pub(super) fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

/// A path from the unit's folder, as an expression for the absolute path.
pub(super) fn from_unit(way: &str) -> String {
    quoted(&format!("/{way}")).replacen('"', "\"${get_terragrunt_dir()}", 1)
}
