//! Applies settings to the merged `values`, and tells how to say the same to Argo CD.
//!
//! What a file can say goes into one more document. An integer, and anything that edits a value
//! which is not known, stays a `--set`. Argo CD passes those in any order, so none may overlap.

use std::rc::Rc;

use indexmap::IndexMap;

use super::Parameter;
use super::settings::{Assigned, holds_integer};
use super::strvals::{self, Text};
use crate::terraform::value::{Data, Formula, Operation, PathStep, Type, Value};
use crate::terraform::yaml;

pub(super) enum Refusal {
    /// The name leads through a value that is neither a map nor a list.
    ThroughScalar,
    Unknown(Value),
}

/// `under` is the unknown value that a map or list is an edit of.
pub(super) enum Node {
    Missing,
    /// As `values` gave it.
    Given(Value),
    Set(Assigned),
    Map {
        entries: IndexMap<Rc<str>, Node>,
        under: Option<Value>,
    },
    List {
        items: Vec<Node>,
        under: Option<Value>,
    },
}

#[derive(Default)]
pub(super) struct Outcome {
    pub parameters: Vec<Parameter>,
    /// The keys that lead to each parameter which replaces an entry of a map.
    pub replaced: Vec<Vec<PathStep>>,
}

impl Node {
    pub fn set(&mut self, path: &[PathStep], assigned: Assigned) -> Result<(), Refusal> {
        let mut node = self;
        let mut is_item = false;
        for step in path {
            node.open(step, is_item)?;
            is_item = matches!(step, PathStep::Index(_));
            node = match (node, step) {
                (Self::Map { entries, .. }, PathStep::Key(key)) => {
                    entries.entry(key.clone()).or_insert(Self::Missing)
                }
                (Self::List { items, .. }, PathStep::Index(index)) => {
                    items.resize_with(items.len().max(index + 1), || Self::Missing);
                    &mut items[*index]
                }
                _ => return Err(Refusal::ThroughScalar),
            };
        }
        *node = Self::Set(assigned);
        Ok(())
    }

    /// Turns the node into a map or a list, so that `step` can be taken.
    fn open(&mut self, step: &PathStep, is_item: bool) -> Result<(), Refusal> {
        let empty = |under| match step {
            PathStep::Key(_) => Self::Map { entries: IndexMap::new(), under },
            PathStep::Index(_) | PathStep::Every => Self::List { items: Vec::new(), under },
        };
        let (value, assigned) = match &*self {
            Self::Map { .. } | Self::List { .. } => return Ok(()),
            Self::Missing => (&Value::NULL, None),
            Self::Given(value) => (value, None),
            Self::Set(assigned @ Assigned { value: Some(value), .. })
                if value.as_unknown().is_none() =>
            {
                (value, Some(assigned))
            }
            Self::Set(Assigned { raw, .. }) => {
                return Err(Refusal::Unknown(raw.clone().unwrap_or(Value::NULL)));
            }
        };
        let part = |part: &Value| {
            let part = part.clone().sensitive_if(value.is_sensitive());
            match assigned {
                None => Self::Given(part),
                Some(Assigned { raw: None, .. }) => Self::Set(Assigned::for_file(part)),
                Some(list) => Self::Set(item_of(list, &part)),
            }
        };
        *self = match value.data() {
            Data::Unknown(_) => empty(Some(value.clone())),
            // Taking it apart would show its keys.
            Data::Mapping(_) if value.is_sensitive() && assigned.is_none() => {
                empty(Some(value.clone()))
            }
            Data::Mapping(mapping) => {
                let entries = mapping.entries.iter().map(|(key, item)| (key.clone(), part(item)));
                Self::Map { entries: entries.collect(), under: None }
            }
            Data::Sequence(list) => {
                Self::List { items: list.items.iter().map(part).collect(), under: None }
            }
            _ if matches!(self, Self::Missing) || is_item => empty(None),
            _ => return Err(Refusal::ThroughScalar),
        };
        Ok(())
    }

    /// The document that makes the edits which need no parameter.
    pub fn finish(&self) -> Result<(Option<Value>, Outcome), Refusal> {
        let mut outcome = Outcome::default();
        Ok((self.write(&mut Vec::new(), None, &mut outcome)?, outcome))
    }

    /// A list is replaced whole, so within one even what is not edited is written.
    fn write(
        &self,
        path: &mut Vec<PathStep>,
        blind: Option<&Value>,
        outcome: &mut Outcome,
    ) -> Result<Option<Value>, Refusal> {
        let in_list = path.iter().any(|step| matches!(step, PathStep::Index(_)));
        let mut inner = |step: PathStep, node: &Self, under: &Option<Value>| {
            path.push(step);
            let written = node.write(path, blind.or(under.as_ref()), outcome);
            path.pop();
            written
        };
        let (written, under) = match self {
            Self::Missing => return Ok(None),
            Self::Given(value) => return Ok(in_list.then(|| value.clone())),
            Self::Set(Assigned { value, raw: None, .. }) => {
                return blind
                    .map_or(Ok(value.clone()), |unknown| Err(Refusal::Unknown(unknown.clone())));
            }
            Self::Set(Assigned { value: Some(value), .. })
                if blind.is_none() && !holds_integer(value) =>
            {
                return Ok(Some(value.clone()));
            }
            Self::Set(Assigned { raw: Some(raw), force_string, .. }) => {
                let name = strvals::spell(path);
                let value = without_expansion(raw);
                outcome.parameters.push(Parameter { name, value, force_string: *force_string });
                outcome.replaced.extend((!in_list && blind.is_none()).then(|| path.clone()));
                return Ok(None);
            }
            Self::Map { entries, under } => {
                let mut written = Vec::new();
                for (key, node) in entries {
                    written
                        .extend(inner(key.into(), node, under)?.map(|value| (key.clone(), value)));
                }
                ((in_list || !written.is_empty()).then(|| Value::object(written)), under)
            }
            Self::List { items, under } => {
                let mut written = Vec::new();
                for (index, node) in items.iter().enumerate() {
                    written.push(inner(index.into(), node, under)?.unwrap_or(Value::NULL));
                }
                (Some(Value::tuple(written)), under)
            }
        };
        Ok(match under {
            Some(unknown) => in_list.then(|| unknown.clone()),
            None => written.filter(|_| blind.is_none()),
        })
    }
}

/// One item of a list that a setting gave.
fn item_of(list: &Assigned, item: &Value) -> Assigned {
    let text = item.convert(&Type::String).ok();
    let text = text.as_ref().and_then(Value::as_str).unwrap_or("null");
    Assigned::of(&Text::One(text.to_owned()), list.force_string, item.is_sensitive())
}

/// Argo CD expands `$NAME` in a parameter, and reads `$$` as `$`.
fn without_expansion(raw: &Value) -> Value {
    let escape = |part: &Value| {
        let escaped = match (part.as_str(), part.formula()) {
            (Some(known), _) => known.replace('$', "$$").into(),
            (_, Some(Formula::Conditional(condition, then, otherwise))) => Value::conditional(
                condition.clone(),
                without_expansion(then),
                without_expansion(otherwise),
            ),
            _ if yaml::primitive(part).is_some() || part.as_unknown().is_none() => part.clone(),
            _ => Value::call(
                Operation::Replace,
                Type::String,
                vec![part.clone(), "$".into(), "$$".into()],
            ),
        };
        escaped.sensitive_if(is_readable_secret(part))
    };
    Value::text(raw.text_parts().iter().map(escape)).sensitive_if(is_readable_secret(raw))
}

/// A hole passes its own mark on. One around it would make secrets of the constants beside it.
fn is_readable_secret(value: &Value) -> bool {
    value.is_sensitive() && value.holds_known_secret()
}
