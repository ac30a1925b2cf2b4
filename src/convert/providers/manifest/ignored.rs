//! The fields that a resource tells Terraform to leave alone.

use super::{Sender, intake, invalid};
use crate::base::sorted::Arrange;
use crate::convert::kubernetes::Object;
use crate::convert::providers::{Context, Stop};
use crate::terraform::value::{Path, PathStep, Value};

/// From `ignore_changes`. A pattern with no steps stands for the whole object.
pub(super) fn by_lifecycle(context: &Context<'_>, sender: Sender) -> Vec<Path> {
    let paths = context.resource.lifecycle.ignore_changes.iter();
    let inside = paths.filter_map(|path| match &path.steps.0[..] {
        [] => Some(&[][..]),
        [PathStep::Key(name), rest @ ..] if &**name == sender.argument() => Some(rest),
        // All of `object` says nothing: it is what the provider computes from `manifest`.
        [PathStep::Key(name), rest @ ..] if &**name == "object" && !rest.is_empty() => Some(rest),
        _ => None,
    });
    inside.map(|steps| Path(steps.to_vec())).collect()
}

/// Puts the object's own fields in place of "all of it", and drops what a sync never compares.
pub(super) fn spell_out(object: &mut Object) {
    if object.ignored.iter().any(|pattern| pattern.0.is_empty()) {
        let keys = object.body.as_mapping().into_iter().flat_map(|all| all.entries.keys());
        let content = keys.filter(|key| !matches!(&***key, "apiVersion" | "kind" | "metadata"));
        object.ignored = content.map(|key| Path(vec![PathStep::Key(key.clone())])).collect();
    }
    object.ignored.retain(|pattern| pattern.0.first() != Some(&PathStep::Key("status".into())));
    object.ignored.arrange();
    object.ignored.dedup();
}

/// From an argument that is a list of paths as text.
pub fn listed(
    context: &mut Context<'_>,
    name: &'static str,
    object: &Object,
) -> Result<Vec<Path>, Stop> {
    let Some(list) = intake::optional(&context.arguments, name) else { return Ok(Vec::new()) };
    if !list.is_wholly_known() {
        return Err(Stop::NeedsKnown { value: list, what: "which of its fields are special" });
    }
    let pattern = |item: &Value| parse(item.as_str()?, &object.body);
    let patterns = list.as_items().and_then(|items| items.iter().map(pattern).collect());
    patterns.ok_or_else(|| {
        let error = invalid(format!("`{name}` must be a list of paths"));
        context.fail(&Path::of(&[name]), error.hint("write each like \"spec.ports[0].name\""))
    })
}

/// Reads `a.b[0]["c.d"]`, and the kubectl provider's `a.b.0.c.d`, where only the object can tell
/// which dots are part of a key.
pub fn parse(text: &str, body: &Value) -> Option<Path> {
    let mut steps = Vec::new();
    let mut rest = text.trim();
    let mut within = Some(body);
    while !rest.is_empty() {
        let (step, after) = match rest.strip_prefix('[') {
            Some(inner) => bracketed(inner)?,
            None => dotted(rest, within, steps.last())?,
        };
        within = within.and_then(|value| match &step {
            PathStep::Key(key) => value.get(key),
            PathStep::Index(index) => value.as_items()?.get(*index),
            PathStep::Every => value.as_items()?.first(),
        });
        steps.push(step);
        rest = after.strip_prefix('.').unwrap_or(after);
    }
    (!steps.is_empty()).then_some(Path(steps))
}

fn bracketed(text: &str) -> Option<(PathStep, &str)> {
    if let Some(quoted) = text.strip_prefix('"') {
        return quoted.split_once("\"]").map(|(key, rest)| (PathStep::Key(key.into()), rest));
    }
    let (inner, rest) = text.split_once(']')?;
    Some((position(inner)?, rest))
}

fn dotted<'a>(
    text: &'a str,
    within: Option<&Value>,
    parent: Option<&PathStep>,
) -> Option<(PathStep, &'a str)> {
    let flat = ["annotations", "labels", "data", "stringData", "binaryData"];
    let is_flat = matches!(parent, Some(PathStep::Key(key)) if flat.contains(&&**key));
    let mut ends = text.match_indices(['.', '[']).map(|(at, _)| at).chain([text.len()]);
    let written =
        ends.clone().rev().find(|end| within.is_some_and(|it| it.get(&text[..*end]).is_some()));
    let key_end = written.or(is_flat.then_some(text.len()));
    let (word, rest) = text.split_at(key_end.or_else(|| ends.next()).filter(|end| *end > 0)?);
    let item = position(word).filter(|_| key_end.is_none());
    Some((item.unwrap_or_else(|| PathStep::Key(word.into())), rest))
}

fn position(text: &str) -> Option<PathStep> {
    if text == "*" { Some(PathStep::Every) } else { text.parse().ok().map(PathStep::Index) }
}
