//! Reads `set`, `set_list`, `set_sensitive` and `set_wo`.

use super::arguments::{invalid, items, needs_known, string};
use super::strvals::{self, Text};
use crate::base::sorted::SortedMap;
use crate::convert::providers::{Context, Keep, Stop};
use crate::terraform::value::{Coercion, Formula, Operation, Path, PathStep, Type, Value};
use crate::terraform::yaml::{self, Dialect};

/// Stands for a hole while a value is parsed.
const HOLE: char = '\u{f0000}';

pub(super) struct Setting {
    pub path: Path,
    pub assigned: Assigned,
    /// Where in the arguments it was written.
    pub source: Path,
}

/// A value in the two forms that can carry it to Helm. It has at least one.
#[derive(Clone, PartialEq)]
pub(super) struct Assigned {
    /// For a values file.
    pub value: Option<Value>,
    /// For `--set`, with its escapes.
    pub raw: Option<Value>,
    pub force_string: bool,
}

impl Assigned {
    pub fn for_file(value: Value) -> Self {
        Self { value: Some(value), raw: None, force_string: false }
    }

    pub fn of(text: &Text, force_string: bool, sensitive: bool) -> Self {
        Self {
            value: Some(text.typed(force_string).sensitive_if(sensitive)),
            raw: Some(Value::from(text.escaped()).sensitive_if(sensitive)),
            force_string,
        }
    }
}

/// The settings of one argument, in the order in which they apply.
pub(super) fn read(context: &mut Context<'_>, argument: &str) -> Result<Vec<Setting>, Stop> {
    let are_blocks = context.resource.body.attribute(argument).is_none();
    let mut settings = Vec::new();
    for (index, entry) in items(context, argument)?.iter().enumerate() {
        let source = Path::of(&[argument]).join(index);
        let assignments = assignments(context, entry, &source, are_blocks)?;
        let setting = |(path, assigned)| Setting { path, assigned, source: source.clone() };
        settings.extend(assignments.into_iter().map(setting));
    }
    if are_blocks && argument != "set_list" && overlap(&settings) {
        return Err(Stop::Kept(Keep::new(
            "two of its `set` blocks give the same value, and the provider applies blocks in no stated order",
            "remove the block that is not meant to count",
        )));
    }
    Ok(settings)
}

fn overlap(settings: &[Setting]) -> bool {
    let by_path: SortedMap<_, _> =
        settings.iter().map(|setting| (&setting.path.0[..], setting)).collect();
    settings.iter().any(|Setting { path, assigned, .. }| {
        by_path.get(&path.0[..]).is_some_and(|last| last.assigned != *assigned)
            || (1..path.0.len()).any(|length| by_path.contains_key(&path.0[..length]))
    })
}

fn assignments(
    context: &mut Context<'_>,
    entry: &Value,
    source: &Path,
    is_block: bool,
) -> Result<Vec<(Path, Assigned)>, Stop> {
    let is_list = source.0.first() == Some(&"set_list".into());
    let entry = &entry
        .spelled_out()
        .map_or(entry.clone(), |parts| parts.sensitive_if(entry.is_sensitive()));
    if entry.as_unknown().is_some() || entry.is_sensitive() {
        return Err(needs_known(entry, "which values are set"));
    }
    let word = |context: &mut Context<'_>, field| match string(context, entry, source, field)? {
        Some(word) if word.as_str().is_none() || word.is_sensitive() => {
            Err(needs_known(&word, "which values are set"))
        }
        word => Ok(word.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned()),
    };
    let name = word(context, "name")?;
    let mode = word(context, "type")?;
    if entry.get("name").is_none() {
        return Err(invalid(context, source, "a setting needs a `name` and a `value`"));
    }
    let text = if is_list {
        list_text(context, entry, source, is_block)?
    } else {
        string(context, entry, source, "value")?.unwrap_or_else(|| "".into())
    };
    let parsed = match &*mode {
        "" | "auto" | "string" => parse(&name, &text, mode == "string"),
        "literal" if text.as_str().is_none() => Ok(None),
        "literal" => {
            return literal(&name, &text).map_err(|fault| invalid(context, source, &fault));
        }
        _ => Err("`type` must be \"auto\", \"string\" or \"literal\""),
    };
    parsed
        .map_err(|problem| {
            invalid(context, source, &format!("Helm cannot read this setting: {problem}"))
        })?
        .ok_or_else(|| needs_known(&text, "which values are set"))
}

/// The provider hands a list to Helm as `{a,b}`.
fn list_text(
    context: &mut Context<'_>,
    entry: &Value,
    source: &Path,
    is_block: bool,
) -> Result<Value, Stop> {
    let list = entry.get("value").cloned().unwrap_or_else(|| Value::tuple([]));
    let list = list.convert(&Type::list(Type::String));
    let list = list.map_err(|fault| invalid(context, &source.join("value"), &fault.message))?;
    let inner = match list.as_items() {
        Some(items) => {
            let is_dropped =
                |item: &&Value| item.is_null() || is_block && item.as_str() == Some("");
            let kept = items.iter().filter(|item| !is_dropped(item));
            Value::text(kept.flat_map(|item| [",".into(), item.clone()]).skip(1))
        }
        None if is_block => return Err(needs_known(&list, "a list of values")),
        None => Value::call(Operation::Join, Type::String, vec![",".into(), list.clone()]),
    };
    Ok(Value::text(["{".into(), inner, "}".into()]).sensitive_if(list.is_sensitive()))
}

/// The provider reads `name: value` as YAML, and takes the entry of that name.
fn literal(name: &str, text: &Value) -> Result<Vec<(Path, Assigned)>, String> {
    let line = Value::text([format!("{name}: ").into(), text.clone()]);
    let document = yaml::read(&line, Dialect::Helm).map_err(|fault| fault.message)?.first;
    let path = Path(vec![PathStep::from(name)]);
    let value = document.part(&path).unwrap_or(Value::NULL);
    Ok(vec![(path, Assigned::for_file(value))])
}

/// `None` if a hole or a secret could end up in a name.
fn parse(
    name: &str,
    text: &Value,
    force_string: bool,
) -> Result<Option<Vec<(Path, Assigned)>>, &'static str> {
    let masked: String = text
        .text_parts()
        .iter()
        .map(|part| part.as_str().map_or(HOLE.into(), str::to_owned))
        .collect();
    let parsed = match strvals::parse(&format!("{name}={masked}")) {
        Err(_) if text.as_str().is_none() => return Ok(None),
        parsed => parsed?,
    };
    if text.as_str().is_some() && (parsed.len() == 1 || !text.is_sensitive()) {
        let assign =
            |(path, parsed)| (path, Assigned::of(&parsed, force_string, text.is_sensitive()));
        return Ok(Some(parsed.into_iter().map(assign).collect()));
    }
    let ([(path, parsed)], false) = (&parsed[..], masked.ends_with(',') || name.contains('='))
    else {
        return Ok(None);
    };
    let assigned = match text.formula() {
        Some(Formula::Conditional(condition, then, otherwise)) => {
            let [Some(then), Some(otherwise)] = [then, otherwise].map(|branch| {
                let branch = if branch.is_null() { &"".into() } else { branch };
                let [(_, only)] = parse(name, branch, force_string).ok()??.try_into().ok()?;
                Some(only)
            }) else {
                return Ok(None);
            };
            let either = |(then, otherwise)| {
                Value::conditional(condition.clone(), then, otherwise)
                    .sensitive_if(text.is_sensitive())
            };
            let value = then.value.zip(otherwise.value);
            let raw = then.raw.zip(otherwise.raw);
            Assigned { value: value.map(either), raw: raw.map(either), force_string }
        }
        _ => Assigned {
            value: for_file(text, parsed, force_string).map(|value| empty_if_null(text, value)),
            raw: Some(empty_if_null(text, text.clone())),
            force_string,
        },
    };
    Ok(Some(vec![(path.clone(), assigned)]))
}

/// The provider sets a null as "". What only Terraform knows is required, and so is never null.
fn empty_if_null(text: &Value, value: Value) -> Value {
    if text.holds_secret() || !text.reach().externals.is_empty() {
        return value;
    }
    Value::conditional(text.null_test(), "".into(), value)
}

/// The value of text with holes, if it can be neither an integer nor a list.
fn for_file(text: &Value, parsed: &Text, force_string: bool) -> Option<Value> {
    let Text::One(unescaped) = parsed else { return None };
    if let Some(primitive) = yaml::primitive(text) {
        return if force_string {
            Some(text.clone())
        } else {
            Some(primitive).filter(|value| value.ty() == Type::Bool)
        };
    }
    let known = unescaped.replace(HOLE, "").to_ascii_lowercase();
    let is_typed = known.trim_start_matches(['+', '-']).bytes().all(|byte| byte.is_ascii_digit())
        || ["true", "false", "null"].iter().any(|word| known.chars().all(|c| word.contains(c)));
    let escapes_hole = text.text_parts().iter().any(|part| {
        part.as_str().is_some_and(|known| known.ends_with('\\') || known.contains(HOLE))
    });
    if escapes_hole || (is_typed && !force_string) {
        return None;
    }
    let holes = text.text_parts().iter().filter(|part| part.as_str().is_none()).map(|hole| {
        match yaml::primitive(hole) {
            Some(_) => hole.clone(),
            None => {
                Value::unknown(Type::String, Formula::Coerce(Coercion::SetString, hole.clone()))
            }
        }
    });
    let holes = holes.chain(["".into()]);
    let parts = unescaped.split(HOLE).zip(holes).flat_map(|(known, hole)| [known.into(), hole]);
    let is_marked = text.is_sensitive()
        || text.text_parts().iter().any(|part| part.as_str().is_some() && part.is_sensitive());
    Some(Value::text(parts).sensitive_if(is_marked))
}

/// Whether a values file would turn a part of the value into a float. Templates can tell.
pub(super) fn holds_integer(value: &Value) -> bool {
    match value.formula() {
        Some(Formula::Conditional(_, then, otherwise)) => {
            holds_integer(then) || holds_integer(otherwise)
        }
        _ => {
            value.as_number().is_some()
                || value.as_items().is_some_and(|items| items.iter().any(holds_integer))
        }
    }
}
