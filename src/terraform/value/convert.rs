//! Terraform's conversion of a value to a type.

use std::rc::Rc;

use super::{
    Comprehension, Data, Entries, Formula, Mapping, MappingKind, Number, Operation, Path, PathStep,
};
use super::{Type, Unknown, Value};
use crate::base::diagnostic::{Code, Fault};
use crate::base::sorted::SortedMap;

/// Why a conversion failed, and where in the value.
struct Mismatch {
    /// From the inside out.
    steps: Vec<PathStep>,
    problem: String,
}

impl From<String> for Mismatch {
    fn from(problem: String) -> Self {
        Self { steps: Vec::new(), problem }
    }
}

impl From<Mismatch> for Fault {
    fn from(Mismatch { mut steps, problem }: Mismatch) -> Self {
        steps.reverse();
        if steps.is_empty() { problem } else { format!("at `{}`: {problem}", Path(steps)) }.into()
    }
}

type Converted = Result<Value, Mismatch>;

impl Value {
    /// Keeps the order of keys, and each mark on its own part.
    pub fn convert(&self, target: &Type) -> Result<Self, Fault> {
        Ok(convert(self, target)?)
    }

    /// As [`Self::map_branches`], but an error on a branch counts only if that branch is taken.
    pub fn try_branches(
        &self,
        change: &mut dyn FnMut(&Self) -> Result<Self, Fault>,
    ) -> Result<Self, Fault> {
        if !matches!(self.formula(), Some(Formula::Conditional(..))) {
            return self.map_branches(change);
        }
        let (mut first_fault, mut any_succeeded) = (None, false);
        let changed = self.map_branches(&mut |branch| match change(branch) {
            Err(fault) if fault.code != Code::Limit => {
                let failure = Self::failure(&fault.message);
                first_fault.get_or_insert(fault);
                Ok(failure)
            }
            result => {
                any_succeeded = true;
                result
            }
        })?;
        first_fault.filter(|_| !any_succeeded).map_or(Ok(changed), Err)
    }

    /// Converts the values to the one type that suits them all, and gives that type.
    ///
    /// Terraform knows the type of every value by then, and we may not. Where the answer hangs on
    /// such a type, the values stay as they are and their type is `Dynamic`.
    pub fn unify(values: Vec<Self>) -> Result<(Type, Vec<Self>), Fault> {
        Ok(unify_values(values)?)
    }

    /// Whether the value holds an unknown whose type is not fully known.
    pub fn is_vague(&self) -> bool {
        !self.is_wholly_known()
            && match &self.data {
                Data::Sequence(sequence) => sequence.items.iter().any(Self::is_vague),
                Data::Mapping(mapping) => mapping.entries.values().any(Self::is_vague),
                _ => !self.is_failure() && self.ty().holds_dynamic(),
            }
    }

    /// Whether `target` gives a part of unknown type a type that it may not have. A string is no
    /// guess, since whatever unifies with a string becomes one.
    pub fn is_guessed_by(&self, target: &Type) -> bool {
        self.is_vague() && is_guess(&self.ty(), target)
    }
}

fn is_guess(given: &Type, target: &Type) -> bool {
    match (given, target) {
        (_, Type::Dynamic | Type::String) => false,
        (Type::Dynamic, _) => true,
        (_, Type::List(element) | Type::Set(element) | Type::Map(element)) => {
            given.parts().into_iter().any(|part| is_guess(part, element))
        }
        _ => given.parts().into_iter().zip(target.parts()).any(|(from, to)| is_guess(from, to)),
    }
}

fn convert(value: &Value, target: &Type) -> Converted {
    let converted = match (&value.data, target) {
        (_, Type::Dynamic)
        | (Data::Bool(_), Type::Bool)
        | (Data::Number(_), Type::Number)
        | (Data::String(_), Type::String) => return Ok(value.clone()),
        (Data::Null(ty), _) => {
            ty.converted(target).map(Value::null).ok_or_else(|| expected(target, ty))
        }
        (Data::Unknown(unknown), _) => convert_unknown(value, unknown, target),
        (Data::Bool(truth), Type::String) => Ok(truth.to_string().into()),
        (Data::Number(number), Type::String) => Ok(number.to_string().into()),
        (Data::String(text), Type::Number) => Number::parse(text)
            .map(Value::from)
            .ok_or_else(|| "expected a number, found a string that is not one".to_owned().into()),
        (Data::String(text), Type::Bool) => match &**text {
            "true" | "1" => Ok(true.into()),
            "false" | "0" => Ok(false.into()),
            _ => Err("expected a bool, found a string other than \"true\" or \"false\""
                .to_owned()
                .into()),
        },
        (Data::Sequence(sequence), Type::List(element)) => {
            convert_elements(value, sequence.items.iter().enumerate(), element)
                .map(|(element, items)| Value::list(element, items))
        }
        (Data::Sequence(sequence), Type::Set(element)) => {
            convert_elements(value, sequence.items.iter().enumerate(), element)
                .map(|(element, items)| Value::set(element, items))
        }
        (Data::Sequence(sequence), Type::Tuple(types)) => convert_tuple(&sequence.items, types),
        (Data::Mapping(mapping), Type::Map(element)) => {
            convert_elements(value, mapping.entries.iter(), element).map(|(element, items)| {
                let entries = mapping.entries.keys().cloned().zip(items);
                Value::mapping(MappingKind::Map(element), entries.collect())
            })
        }
        (Data::Mapping(mapping), Type::Object(types)) => convert_object(mapping, types),
        _ => Err(expected(target, &value.ty())),
    };
    match converted {
        Ok(converted) => Ok(converted.sensitive_if(value.sensitive)),
        // The keys of a sensitive value are secret too.
        Err(mismatch) if value.sensitive => Err(mismatch.problem.into()),
        Err(mismatch) => Err(mismatch),
    }
}

fn expected(target: &Type, found: &Type) -> Mismatch {
    let (target, found) = (target.describe(), found.describe());
    if target == found {
        return format!("expected {target} with other elements").into();
    }
    format!("expected {target}, found {found}").into()
}

fn convert_part(step: impl Into<PathStep>, part: &Value, target: &Type) -> Converted {
    convert(part, target).map_err(|mut mismatch| {
        mismatch.steps.push(step.into());
        mismatch
    })
}

fn convert_elements<'a, Step: Into<PathStep>>(
    whole: &Value,
    parts: impl Iterator<Item = (Step, &'a Value)>,
    element: &Type,
) -> Result<(Type, Vec<Value>), Mismatch> {
    let items = parts.map(|(step, part)| convert_part(step, part, element));
    let items = items.collect::<Result<Vec<_>, _>>()?;
    if !element.holds_dynamic() {
        return Ok((element.clone(), items));
    }
    if items.is_empty() {
        return Ok((whole.ty().element().converted(element).unwrap_or(element.clone()), items));
    }
    if whole.as_mapping().is_none() || *element != Type::Dynamic {
        return unify_values(items);
    }
    // Unlike a list, a map takes a bare null beside collections, if those are alike.
    unify_values(items.clone()).or_else(|mismatch| {
        let types: Vec<Type> =
            items.iter().map(Value::ty).filter(|ty| *ty != Type::Dynamic).collect();
        match Type::Tuple(Rc::new(types)).element() {
            Type::Dynamic => Err(mismatch),
            ty => {
                unify_values(items.iter().map(|item| convert(item, &ty)).collect::<Result<_, _>>()?)
            }
        }
    })
}

fn unify_values(values: Vec<Value>) -> Result<(Type, Vec<Value>), Mismatch> {
    match unified(values.clone(), 2) {
        Err(_) if values.iter().any(|value| value.is_vague() || value.is_failure()) => {
            Ok((Type::Dynamic, values))
        }
        unified => unified,
    }
}

/// A conversion can fill in an `any` for some values only, which a second round then spreads.
fn unified(values: Vec<Value>, rounds: u8) -> Result<(Type, Vec<Value>), Mismatch> {
    let types: Vec<Type> = values.iter().map(Value::ty).collect();
    if let Some(first) = types.first().filter(|first| types.iter().all(|ty| ty == *first)) {
        return Ok((first.clone(), values));
    }
    let ty = Type::unify(&types)
        .filter(|ty| rounds > 0 && !values.iter().any(|value| value.is_guessed_by(ty)))
        .ok_or_else(|| "all elements must have the same type".to_owned())?;
    let converted = values.iter().map(|value| convert(value, &ty)).collect::<Result<_, _>>()?;
    if ty.holds_dynamic() { unified(converted, rounds - 1) } else { Ok((ty, converted)) }
}

fn convert_tuple(items: &[Value], types: &[Type]) -> Converted {
    if items.len() != types.len() {
        return Err(format!("expected {} elements, found {}", types.len(), items.len()).into());
    }
    let items = items.iter().zip(types).enumerate();
    let items = items.map(|(at, (item, ty))| convert_part(at, item, ty));
    Ok(Value::tuple(items.collect::<Result<Vec<_>, _>>()?))
}

fn convert_object(mapping: &Mapping, types: &SortedMap<Rc<str>, Type>) -> Converted {
    let mut entries = Entries::default();
    for (key, item) in &mapping.entries {
        if let Some(ty) = types.get(key) {
            entries.insert(key.clone(), convert_part(key, item, ty)?);
        }
    }
    for (key, ty) in types.iter().filter(|(key, _)| !mapping.entries.contains_key(key)) {
        let MappingKind::Open(rest) = &mapping.kind else {
            return Err(format!("the attribute `{key}` is required").into());
        };
        entries.insert(key.clone(), convert_part(key, &rest.unknown_part(&key.into()), ty)?);
    }
    Ok(Value::mapping(MappingKind::Object, entries))
}

fn convert_unknown(value: &Value, unknown: &Unknown, target: &Type) -> Converted {
    if value.is_failure() || (unknown.ty == *target && !target.holds_dynamic()) {
        return Ok(value.clone());
    }
    if matches!(unknown.formula, Formula::Conditional(..)) {
        let converted = value.try_branches(&mut |branch| branch.convert(target));
        return converted.map_err(|fault| fault.message.into());
    }
    let ty = match (&unknown.ty, target) {
        // What a `for` or `concat` gives is a tuple, though its type here says list.
        (Type::List(element), Type::Tuple(types)) => {
            types.iter().all(|ty| element.converted(ty).is_some()).then(|| target.clone())
        }
        (given, _) => given.converted(target),
    };
    let ty = ty.ok_or_else(|| expected(target, &unknown.ty))?;
    if ty == unknown.ty {
        return Ok(value.clone());
    }
    let formula = convert_inside(&unknown.formula, &ty);
    Ok(Value::unknown(ty, formula.unwrap_or_else(|| Formula::Convert(value.clone()))))
}

/// The formula with its parts converted, where that gives the same as converting its result.
fn convert_inside(formula: &Formula, target: &Type) -> Option<Formula> {
    if target.holds_dynamic() {
        return None;
    }
    match (formula, target) {
        (Formula::InYaml(place, text), Type::String) => Some(Formula::InYaml(*place, text.clone())),
        (Formula::Call(name, parts), Type::Map(_) | Type::List(_))
            if matches!(name, Operation::Merge | Operation::Concat) =>
        {
            let parts = parts.iter().map(|part| convert(part, target).ok());
            Some(Formula::Call(name.clone(), parts.collect::<Option<_>>()?))
        }
        (Formula::For(each), Type::Map(element) | Type::List(element)) if !each.groups => {
            Some(Formula::For(Comprehension {
                item: convert(&each.item, element).ok()?,
                ..each.clone()
            }))
        }
        _ => None,
    }
}
