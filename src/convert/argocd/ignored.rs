//! An Application's `ignoreDifferences`, as a sync respects them.

use serde_json::{Value as Json, json};

use crate::base::json::{items, text};
use crate::convert::argocd::{Application, SyncOption};
use crate::convert::kubernetes::Identity;
use crate::terraform::value::{Path, PathStep};

/// The ignored fields of one object. A JSON pointer does not tell a position from a key, so a
/// position is held as a key too.
#[derive(Debug, Clone, Default)]
pub struct Ignored(Vec<Path>);

impl Ignored {
    /// Without `RespectIgnoreDifferences=true` a sync overwrites them like any other field. A rule
    /// that is more than a path is left out, so that a change is foreseen and not missed.
    pub fn of<'a>(
        applications: impl IntoIterator<Item = &'a Application>,
        object: &Identity,
    ) -> Self {
        let covers = |rule: &&Json| {
            let is = |key, actual: &str| {
                let pattern = globset::Glob::new(text(&rule[key]));
                pattern.is_ok_and(|pattern| pattern.compile_matcher().is_match(actual))
            };
            let allows = |key, actual: &str| ["", actual].contains(&text(&rule[key]));
            allows("name", &object.name)
                && object.namespace.as_deref().is_none_or(|it| allows("namespace", it))
                && is("kind", &object.kind.kind)
                && is("group", &object.kind.group)
        };
        let rules = (applications.into_iter())
            .filter(|application| application.has_option(SyncOption::RespectIgnoreDifferences))
            .flat_map(|application| items(&application.0["spec"]["ignoreDifferences"]));
        let paths = rules.filter(covers).flat_map(|rule| {
            let pointers = items(&rule["jsonPointers"]).iter().map(|it| pointer(text(it)));
            pointers.chain(items(&rule["jqPathExpressions"]).iter().map(|it| jq_path(text(it))))
        });
        Self(paths.flatten().collect())
    }

    /// Those that a planned object has by its `ignore_changes`.
    pub fn of_paths(paths: &[Path]) -> Self {
        let as_key = |step: &PathStep| match step {
            PathStep::Index(position) => PathStep::Key(position.to_string().into()),
            other => other.clone(),
        };
        Self(paths.iter().map(|path| Path(path.0.iter().map(as_key).collect())).collect())
    }

    pub fn add_pointers(&mut self, pointers: &[String]) {
        self.0.extend(pointers.iter().filter_map(|it| pointer(it)));
    }

    /// Whether the field at a JSON pointer is ignored, by itself or with what holds it.
    pub fn covers(&self, field: &str) -> bool {
        let Some(field) = pointer(field) else { return false };
        let leads_there = |path: &Path| {
            path.0.len() <= field.0.len()
                && path
                    .0
                    .iter()
                    .zip(&field.0)
                    .all(|(step, other)| *step == PathStep::Every || step == other)
        };
        self.0.iter().any(leads_there)
    }

    /// Makes the ignored fields of `wanted` what they are in `live`.
    pub fn keep(&self, wanted: &mut Json, live: &Json) {
        for path in &self.0 {
            copy(&path.0, wanted, live);
        }
    }
}

fn copy(path: &[PathStep], wanted: &mut Json, live: &Json) {
    match (path, wanted) {
        ([], wanted) => *wanted = live.clone(),
        ([PathStep::Every, rest @ ..], Json::Array(wanted)) => {
            for (wanted, live) in wanted.iter_mut().zip(items(live)) {
                copy(rest, wanted, live);
            }
        }
        ([PathStep::Key(name), rest @ ..], Json::Array(wanted)) => {
            if let Some((at, item)) =
                name.parse().ok().and_then(|at: usize| Some((at, wanted.get_mut(at)?)))
            {
                copy(rest, item, &live[at]);
            }
        }
        ([PathStep::Key(key)], Json::Object(wanted)) if live[&**key].is_null() => {
            wanted.shift_remove(&**key);
        }
        ([PathStep::Key(key), rest @ ..], Json::Object(wanted)) => match wanted.get_mut(&**key) {
            Some(inner) => copy(rest, inner, &live[&**key]),
            None => {
                let mut inner = json!({});
                copy(rest, &mut inner, &live[&**key]);
                wanted.extend((inner != json!({})).then(|| (key.to_string(), inner)));
            }
        },
        _ => {}
    }
}

fn pointer(pointer: &str) -> Option<Path> {
    let steps = pointer.strip_prefix('/')?.split('/');
    let keys = steps.map(|step| step.replace("~1", "/").replace("~0", "~"));
    Some(Path(keys.map(|key| PathStep::Key(key.into())).collect()))
}

/// Reads `.a.b[]?["c.d"][0]."e"`, and nothing more of jq.
fn jq_path(mut rest: &str) -> Option<Path> {
    let mut steps = Vec::new();
    while !rest.is_empty() {
        let is_bracket = rest.trim_start_matches('.').starts_with('[');
        rest = rest.strip_prefix(".[").or_else(|| rest.strip_prefix(['.', '[']))?;
        let mut quoted = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let (step, length) = match quoted.next() {
            Some(Ok(key)) => (PathStep::Key(key.into()), quoted.byte_offset()),
            _ => match rest
                .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .unwrap_or(rest.len())
            {
                0 if is_bracket => (PathStep::Every, 0),
                0 => return None,
                length => (PathStep::Key(rest[..length].into()), length),
            },
        };
        steps.push(step);
        rest = if is_bracket { rest[length..].strip_prefix(']')? } else { &rest[length..] };
        rest = rest.trim_start_matches('?');
    }
    (!steps.is_empty()).then_some(Path(steps))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives the `s` that is applied where the chart has all 1 and the cluster all 2.
    fn check(rule: &Json, option: &str, expected: &Json) {
        let spec =
            json!({ "ignoreDifferences": [rule], "syncPolicy": { "syncOptions": [option] } });
        let object =
            |s| json!({ "apiVersion": "v1", "kind": "K", "metadata": { "name": "n" }, "s": s });
        let mut wanted = object(json!({ "a/b": 1, "l": [{ "x": 1 }], "new": 1 }));
        let live = object(json!({ "a/b": 2, "l": [{ "x": 2 }] }));
        let ignored = Ignored::of([&Application(json!({ "spec": spec }))], &Identity::of(&live));
        ignored.keep(&mut wanted, &live);
        assert_eq!(&wanted["s"], expected);
    }

    const RESPECT: &str = SyncOption::RespectIgnoreDifferences.as_str();

    #[test]
    fn pointers_keep_what_is_live() {
        let rule =
            json!({ "kind": "K", "jsonPointers": ["/s/a~1b", "/s/l/0/x", "/s/new", "/s/no/x"] });
        check(&rule, RESPECT, &json!({ "a/b": 2, "l": [{ "x": 2 }] }));
    }

    #[test]
    fn plain_jq_paths_do_too() {
        let rule = json!({ "kind": "*", "jqPathExpressions": [r#".s["a/b"]"#, r#".s.l[]?."x""#] });
        check(&rule, RESPECT, &json!({ "a/b": 2, "l": [{ "x": 2 }], "new": 1 }));
    }

    #[test]
    fn any_other_rule_keeps_nothing() {
        let untouched = json!({ "a/b": 1, "l": [{ "x": 1 }], "new": 1 });
        check(&json!({ "kind": "K", "jsonPointers": ["/s"] }), "", &untouched);
        check(&json!({ "kind": "K", "name": "m", "jsonPointers": ["/s"] }), RESPECT, &untouched);
        check(&json!({ "kind": "K", "group": "g", "jsonPointers": ["/s"] }), RESPECT, &untouched);
        check(
            &json!({ "kind": "K", "jqPathExpressions": [".s | select(.y)"] }),
            RESPECT,
            &untouched,
        );
    }
}
