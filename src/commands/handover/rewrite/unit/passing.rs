//! How what only Terragrunt knows reaches the bootstrap: the unit's folder, the outputs of its
//! dependencies and the results of its functions.

use std::cell::RefCell;
use std::fmt::Write as _;

use super::Place;
use super::file::UnitFile;
use super::parts::Changes;
use crate::base::diagnostic::Diagnostic;
use crate::base::sorted::SortedMap;
use crate::commands::handover::rewrite::mend::steps_text;
use crate::commands::handover::rewrite::{Rewritten, read_if_present, refusal, unreadable};
use crate::convert::Conversion;
use crate::convert::emit::{ChartValue, ValueSource};
use crate::convert::plan::Environment;
use crate::project::git::Checkout;
use crate::terraform::eval::substitute;
use crate::terraform::terragrunt::Lookups;
use crate::terraform::value::{External, Formula, PathStep, Referent, Type, Value};

/// The way from where Terraform runs to the unit's folder.
pub const UNIT_FOLDER: &str = "local.tf2argo_unit";
const FOLDER_VARIABLE: &str = "tf2argo_unit";
const FILE: &str = "tf2argo_unit.tf";
const TEMPLATE: &str = include_str!("../../../../../templates/unit.tf");

pub struct Passing {
    /// The charts' values, with variables of the module in place of what Terragrunt looks up.
    pub values: Vec<ChartValue>,
    /// The variables that must be added for that, each with its expression in the unit's file.
    added: SortedMap<String, String>,
}

impl Passing {
    /// A plain root's values are left as they are.
    pub fn of(conversion: &Conversion) -> Result<Self, Diagnostic> {
        let mut values = conversion.rendered.values.clone();
        let Some(unit) = &conversion.root.unit else {
            return Ok(Self { values, added: SortedMap::new() });
        };
        let lookups = &unit.settled.lookups;
        let added = RefCell::default();
        for value in &mut values {
            let ValueSource::Input(by_environment) = &mut value.source else { continue };
            for (environment, input) in by_environment {
                let held = held_by_variables(&conversion.plan.environments[*environment], lookups);
                let replace = |unknown: &Value| {
                    let is_same = |(part, _): &&(&Value, String)| {
                        part.formula() == unknown.formula() && part.ty() == unknown.ty()
                    };
                    let reference = match held.iter().find(is_same) {
                        Some((_, reference)) => reference.clone(),
                        None => new_variable(unknown, lookups, &mut added.borrow_mut())?,
                    };
                    let referent = Referent::Expression(reference.into());
                    Some(External::in_root(referent).into_value(unknown.ty()))
                };
                *input = substitute(input, &replace).map_err(unreadable)?;
                if lookups.shape(input) {
                    let mut error = refusal(
                        "a chart needs this value, and terragrunt.hcl cannot ask for it again",
                    );
                    error.span = input.origin();
                    return Err(error.hint("pass it to the module as an input of its own"));
                }
            }
        }
        Ok(Self { values, added: added.into_inner() })
    }

    /// Declares and sets the variables that the module does not have yet.
    pub(super) fn write(
        &self,
        place: &Place<'_>,
        file: &mut UnitFile,
        changes: &mut Changes,
    ) -> Result<(), Diagnostic> {
        let is_new = |name: &str| !place.unit.module.variables.contains_key(name);
        let mut declarations = String::new();
        let mut inputs = Vec::new();
        if is_new(FOLDER_VARIABLE) {
            declarations += TEMPLATE;
            inputs.push((FOLDER_VARIABLE.to_owned(), "get_terragrunt_dir()".to_owned()));
        }
        for (name, expression) in self.added.iter().filter(|(name, _)| is_new(name)) {
            let _ = write!(declarations, "\nvariable \"{name}\" {{\n  type = string\n}}\n");
            inputs.push((name.clone(), format!("jsonencode(try({expression}, null))")));
        }
        if inputs.is_empty() {
            return Ok(());
        }
        file.add_inputs(&inputs);
        let old = read_if_present(place.copy.unlayered(), FILE)?;
        let new = [old.as_deref().unwrap_or_default(), declarations.as_bytes()].concat();
        changes.insert(FILE.to_owned(), Rewritten { origin: FILE.to_owned(), old, new: Some(new) });
        Ok(())
    }
}

/// Each part of a variable's value that Terragrunt computes, with the reference to it.
fn held_by_variables<'e>(
    environment: &'e Environment,
    lookups: &Lookups,
) -> Vec<(&'e Value, String)> {
    let variables = environment.values.iter();
    let mut pending: Vec<_> =
        variables.map(|(name, value)| (value, format!("var.{name}"))).collect();
    pending.reverse();
    let mut held = Vec::new();
    while let Some((value, reference)) = pending.pop() {
        if !lookups.shape(value) {
            continue;
        }
        let part = |step: PathStep| format!("{reference}{}", steps_text(&[step]));
        for (key, item) in value.as_mapping().iter().flat_map(|it| &it.entries) {
            pending.push((item, part(key.into())));
        }
        if !matches!(value.ty(), Type::Set(_)) {
            for (at, item) in value.as_items().into_iter().flatten().enumerate() {
                pending.push((item, part(at.into())));
            }
        }
        if value.as_unknown().is_some() {
            held.push((value, reference));
        }
    }
    held
}

/// For something that is looked up, or a fixed part of it: how to read it from a new variable.
fn new_variable(
    unknown: &Value,
    lookups: &Lookups,
    added: &mut SortedMap<String, String>,
) -> Option<String> {
    let mut whole = unknown;
    while !lookups.has(whole) {
        match whole.formula()? {
            Formula::Index(inner, key) if key.is_wholly_known() => whole = inner,
            _ => return None,
        }
    }
    let expression = lookups.expression(unknown)?;
    let shown = unknown.clone().unmarked().to_string();
    let words = shown.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let mut name = words.fold("tf2argo".to_owned(), |name, word| name + "_" + word);
    while *added.entry(name.clone()).or_insert_with(|| expression.clone()) != expression {
        name.push('_');
    }
    let decoded = format!("jsondecode(var.{name})");
    Some(match unknown.ty() {
        Type::String => format!("tostring({decoded})"),
        Type::Number => format!("tonumber({decoded})"),
        Type::Bool => format!("tobool({decoded})"),
        _ => decoded,
    })
}

/// Whether a variable's value is the same wherever the root in an absolute folder is applied.
pub fn is_portable(value: &Value, root: &str) -> bool {
    fn holds(value: &Value, top: &str) -> bool {
        value.as_str().is_some_and(|text| text == top || text.starts_with(&format!("{top}/")))
            || value.parts().into_iter().any(|part| holds(part, top))
    }
    let checkout = Checkout::around(root);
    value.is_wholly_known() && !holds(value, checkout.as_ref().map_or(root, |it| &it.top))
}
