//! Reads YAML text that is only partly known.
//!
//! Each hole becomes a placeholder character, the text is parsed, and the holes are put back.
//! Conditional text is parsed once for each outcome. A node whose shape depends on a hole is marked
//! as unreadable, and ends as a part of `yamldecode(text)`.

mod encoded;
mod join;
mod masked;
mod placeholders;
mod sample;
#[cfg(test)]
mod tests;

use std::convert::Infallible;

pub(super) use encoded::{encoded, round_trip};
pub(super) use masked::{Masked, is_hole};
pub(super) use placeholders::Placeholders;
pub use placeholders::primitive;

use self::sample::{Filler, Sample};
use super::parse::{Parsed, parse};
use super::{Dialect, Documents, scalar};
use crate::base::diagnostic::{Code, Fault};
use crate::terraform::value::{Formula, Operation, PathStep, Type, Value};

/// Conditions in one text that are read outcome by outcome.
const CONDITIONS: usize = 8;
/// Roughly the bytes that all outcomes together may have.
const OUTCOME_WEIGHT: u64 = 4 << 20;

#[derive(Clone, Copy)]
pub(super) struct Reader {
    pub dialect: Dialect,
    /// Whether an entry that is null differs from one that is missing.
    pub nulls_count: bool,
}

pub(super) fn read(text: &Value, reader: Reader) -> Result<Documents, Fault> {
    let mut more = false;
    let first = text.try_branches(&mut |branch| {
        Reading { reader, trimmed: false, more: &mut more }.whole(branch)
    })?;
    Ok(Documents { first, more })
}

/// Whether `value`, read from `text`, leans on `yamldecode` although the text has a scalar such as
/// `0644`, which the providers read otherwise.
pub fn is_only_for_terraform(text: &Value, value: &Value) -> bool {
    let differs = |word: &str| {
        scalar::typed(word, Dialect::Terraform) != scalar::typed(word, Dialect::Kubectl)
    };
    !text.is_wholly_known()
        && holds(value, &|part| call(part, &Operation::YamlDecode).is_some())
        && holds(text, &|part| {
            let is_separator = |c: char| c.is_whitespace() || "[]{},".contains(c);
            part.as_str().is_some_and(|known| known.split(is_separator).any(differs))
        })
}

/// The arguments, if the value is a call of this function.
fn call<'a>(value: &'a Value, function: &Operation) -> Option<&'a [Value]> {
    match value.formula()? {
        Formula::Call(name, arguments) if name == function => Some(arguments),
        _ => None,
    }
}

/// Whether the value, a part of it or anything that it is computed from passes the test.
fn holds(value: &Value, test: &dyn Fn(&Value) -> bool) -> bool {
    let within = |part| holds(part, test);
    test(value)
        || value.formula().is_some_and(|formula| formula.operands().into_iter().any(within))
        || value.as_items().is_some_and(|items| items.iter().any(within))
        || value.as_mapping().is_some_and(|mapping| mapping.entries.values().any(within))
}

const UNREADABLE: &str = "the shape of this YAML depends on a value that is not known";

/// Stands for a node until its path is known.
pub(super) fn unreadable() -> Value {
    Value::failure(UNREADABLE)
}

fn is_unreadable(value: &Value) -> bool {
    matches!(value.formula(), Some(Formula::Fails(message)) if &**message == UNREADABLE)
}

/// Puts the matching part of `decoded` in place of each unreadable node.
fn locate(value: &Value, decoded: &Value) -> Value {
    if is_unreadable(value) {
        return decoded.clone();
    } else if value.as_unknown().is_some() || !holds(value, &is_unreadable) {
        return value.clone();
    }
    let inner = |step: Option<PathStep>, part: &Value| {
        Ok::<_, Infallible>(
            step.map_or(part.clone(), |step| locate(part, &decoded.unknown_part(&step))),
        )
    };
    let Ok(located) = match value.as_items() {
        Some(_) => value.map_items(&mut |index, item| inner(index.map(Into::into), item)),
        None => value.map_values(&mut |key, item| inner(key.map(Into::into), item)),
    };
    located
}

struct Reading<'a> {
    reader: Reader,
    /// Whether the text stands in `trimspace`.
    trimmed: bool,
    more: &'a mut bool,
}

impl Reading<'_> {
    fn whole(&mut self, text: &Value) -> Result<Value, Fault> {
        if text.as_str().is_none() && text.as_unknown().is_none() {
            return Err(format!("YAML text must be a string, not {}", text.describe()).into());
        }
        if let Some(value) = encoded::decoded(text, self.reader.dialect) {
            return Ok(value);
        }
        let inner = call(text, &Operation::TrimSpace).and_then(<[Value]>::first);
        self.trimmed = inner.is_some();
        let inner = inner.unwrap_or(text);
        let affordable = (OUTCOME_WEIGHT / text.summary().weight.max(1)).max(2).ilog2() as usize;
        let conditions = join::conditions(inner, CONDITIONS.min(affordable));
        let decoded = Value::call(Operation::YamlDecode, Type::Dynamic, vec![text.clone()]);
        let value = self.outcomes(inner, &conditions, &decoded)?;
        Ok(value.sensitive_if(text.is_sensitive() || has_secret_text(inner)))
    }

    fn outcomes(
        &mut self,
        text: &Value,
        conditions: &[Value],
        decoded: &Value,
    ) -> Result<Value, Fault> {
        let Some((condition, rest)) = conditions.split_first() else {
            return Ok(locate(&self.outcome(text)?, decoded));
        };
        let [then, otherwise] = [true, false]
            .map(|truth| self.outcomes(&join::assume(text, condition, truth), rest, decoded));
        let (then, otherwise) = match (then, otherwise) {
            (Ok(then), Ok(otherwise)) => (then, otherwise),
            (Err(fault), Ok(otherwise)) => (Value::failure(&fault.message), otherwise),
            (Ok(then), Err(fault)) => (then, Value::failure(&fault.message)),
            (Err(fault), Err(_)) => return Err(fault),
        };
        // What Terraform decodes may be merged or iterated over, unless it is a manifest.
        let is_manifest = then.get("apiVersion").and(then.get("kind")).is_some();
        let is_data = self.reader.dialect == Dialect::Terraform && !is_manifest;
        Ok(join::either(condition, &then, &otherwise, self.reader.nulls_count || is_data))
    }

    fn outcome(&mut self, text: &Value) -> Result<Value, Fault> {
        if let Some(known) = text.as_str() {
            return self.document(known, None);
        }
        let mut first_fault = None;
        for filler in [Filler::Entry, Filler::Item] {
            match self.samples(text, filler) {
                Ok(value) => return Ok(value),
                Err(fault) if fault.code == Code::Limit => return Err(fault),
                Err(fault) => first_fault = first_fault.or(Some(fault)),
            }
        }
        // Numbers and bools cannot mend a text. Any other hole might.
        let mut holes = text.text_parts().iter().filter(|part| part.as_str().is_none());
        match first_fault {
            Some(fault) if holes.all(|hole| placeholders::primitive(hole).is_some()) => Err(fault),
            _ => Ok(unreadable()),
        }
    }

    /// What all samples of the text agree on.
    fn samples(&mut self, text: &Value, filler: Filler) -> Result<Value, Fault> {
        let mut agreed: Option<Value> = None;
        for size in sample::SIZES {
            let Some(sample) = Sample::new(text, size, filler, self.trimmed) else {
                return Ok(unreadable());
            };
            let value = self.document(&sample.text, Some(&sample.placeholders))?;
            agreed = Some(agreed.map_or(value.clone(), |agreed| join::common(&agreed, &value)));
            if !sample.varies {
                break;
            }
        }
        Ok(agreed.unwrap_or_else(unreadable))
    }

    fn document(&mut self, text: &str, holes: Option<&Placeholders>) -> Result<Value, Fault> {
        let text = if self.trimmed { text.trim() } else { text };
        let Parsed { first, continues, more } = parse(text, self.reader.dialect, holes)?;
        *self.more |= more;
        match (self.reader.dialect, first) {
            (Dialect::Terraform, None) => Err("the text holds no YAML document".into()),
            (Dialect::Terraform, _) if continues => {
                Err("the text holds a second YAML document; split it at `---` first".into())
            }
            (_, first) => Ok(first.unwrap_or(Value::NULL)),
        }
    }
}

/// Whether some of the text that gets parsed, as opposed to a hole, is sensitive.
fn has_secret_text(text: &Value) -> bool {
    match text.formula() {
        None => text.is_sensitive(),
        Some(Formula::Text(parts)) => text.is_sensitive() || parts.iter().any(has_secret_text),
        Some(Formula::Conditional(_, then, otherwise)) => {
            text.is_sensitive() || has_secret_text(then) || has_secret_text(otherwise)
        }
        Some(_) => false,
    }
}
