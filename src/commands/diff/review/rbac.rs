//! Whether a role or a binding grants more than it did.

use serde_json::Value as Json;

use crate::base::json::{items, text};
use crate::base::sorted::SortedSet;
use crate::convert::kubernetes::change::group_kind;

/// One thing that is newly allowed. `before` is null for a new object.
pub fn widening(before: &Json, after: &Json) -> Option<String> {
    let kind = group_kind(after);
    match (kind.group.as_str(), kind.kind.as_str()) {
        ("rbac.authorization.k8s.io", "Role" | "ClusterRole") => role(before, after),
        ("rbac.authorization.k8s.io", "RoleBinding" | "ClusterRoleBinding") => {
            binding(before, after)
        }
        _ => None,
    }
}

fn role(before: &Json, after: &Json) -> Option<String> {
    let labels = |role: &Json| role["metadata"]["labels"].as_object().cloned().unwrap_or_default();
    let joins = labels(after).into_iter().find(|(key, value)| {
        key.contains("aggregate-to") && before["metadata"]["labels"][key] != *value
    });
    let selectors = |role: &Json| role["aggregationRule"]["clusterRoleSelectors"].clone();
    let gathers = has_new(&selectors(before), &selectors(after));
    let old_rules = items(&before["rules"]);
    let grant = match &after["rules"] {
        Json::String(_) if after["rules"] != before["rules"] => Some(UNKNOWN.to_owned()),
        rules => items(rules).iter().find_map(|rule| new_grant(rule, old_rules)),
    };
    grant
        .or_else(|| joins.map(|(label, _)| format!("adds its rules to other roles, by {label}")))
        .or_else(|| gathers.then(|| "takes in the rules of further roles".to_owned()))
}

const UNKNOWN: &str = "has rules that are not known yet";

fn has_new(before: &Json, after: &Json) -> bool {
    items(after).iter().any(|item| !items(before).contains(item))
}

fn new_grant(rule: &Json, old: &[Json]) -> Option<String> {
    if old.contains(rule) {
        return None;
    }
    if rule.as_object().is_none_or(|fields| fields.values().any(Json::is_string)) {
        return Some(UNKNOWN.to_owned());
    }
    let old: Vec<&Json> = old.iter().collect();
    let fields: &[&str] = match items(&rule["nonResourceURLs"]) {
        [] => &["verbs", "resources", "apiGroups", "resourceNames"],
        _ => &["verbs", "nonResourceURLs"],
    };
    let found = uncovered(rule, fields, &old)?;
    let group = found.get(2).filter(|group| !group.is_empty()).map(|group| format!(".{group}"));
    Some(format!("now allows {} on {}{}", found[0], found[1], group.unwrap_or_default()))
}

/// A choice of one word from each field that none of the `old` rules allows.
fn uncovered<'a>(rule: &'a Json, fields: &[&str], old: &[&Json]) -> Option<Vec<&'a str>> {
    let Some((field, rest)) = fields.split_first() else { return old.is_empty().then(Vec::new) };
    let words = |rule: &'a Json| match items(&rule[field]) {
        [] if *field == "resourceNames" => vec![None],
        words => words.iter().map(|word| Some(text(word))).collect(),
    };
    let allows = |old: &Json, word: Option<&str>| match (*field, items(&old[field])) {
        ("resourceNames", []) => true,
        ("resourceNames", names) => names.iter().any(|name| name.as_str() == word),
        (_, words) => words.iter().any(|old| old == "*" || old.as_str() == word),
    };
    // Words that the same rules allow need only one look.
    let mut tried = SortedSet::new();
    words(rule).into_iter().find_map(|word| {
        let allowed: Vec<bool> = old.iter().map(|old| allows(old, word)).collect();
        let left: Vec<_> =
            old.iter().zip(&allowed).filter(|(_, is)| **is).map(|(it, _)| *it).collect();
        let mut found = tried.insert(allowed).then(|| uncovered(rule, rest, &left))??;
        found.insert(0, word.unwrap_or_default());
        Some(found)
    })
}

fn binding(before: &Json, after: &Json) -> Option<String> {
    let identity = |it: &Json| ["kind", "namespace", "name"].map(|key| text(&it[key]).to_owned());
    let same_role = identity(&before["roleRef"]) == identity(&after["roleRef"]);
    let [kind, _, role] = identity(&after["roleRef"]);
    if after["subjects"].is_string() && !(same_role && before["subjects"] == after["subjects"]) {
        return Some(format!("gives {kind} {role} to subjects that are not known yet"));
    }
    let had = |subject: &Json| {
        let mut old = items(&before["subjects"]).iter();
        same_role
            && old
                .any(|old| old == subject || old.is_object() && identity(old) == identity(subject))
    };
    let [subject, _, name] = identity(items(&after["subjects"]).iter().find(|it| !had(it))?);
    Some(format!("gives {kind} {role} to {subject} {name}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::helm::read_yaml;

    fn check(kind: &str, before: &str, after: &str, expected: Option<&str>) {
        let [before, after] = [before, after].map(|rest| {
            read_yaml(&format!(
                "{{apiVersion: rbac.authorization.k8s.io/v1, kind: {kind}, {rest}}}"
            ))
        });
        assert_eq!(widening(&before.unwrap(), &after.unwrap()).as_deref(), expected);
    }

    fn rule(verbs: &str, rest: &str) -> String {
        format!("{{apiGroups: [apps], resources: [deployments], verbs: [{verbs}], {rest}}}")
    }

    fn check_rules(before: &[String], after: &[String], expected: Option<&str>) {
        let [before, after] = [before, after].map(|rules| format!("rules: [{}]", rules.join(",")));
        check("Role", &before, &after, expected);
    }

    #[test]
    fn a_new_verb_or_wildcard_is_wider() {
        let get = [rule("get", "")];
        check_rules(
            &get,
            &[rule("get, delete", "")],
            Some("now allows delete on deployments.apps"),
        );
        check_rules(&get, &[rule("'*'", "")], Some("now allows * on deployments.apps"));
        let named = [rule("get", "resourceNames: [a]")];
        check_rules(&named, &get, Some("now allows get on deployments.apps"));
        check_rules(&get, &named, None);
    }

    #[test]
    fn narrowing_or_regrouping_is_not() {
        check_rules(&[rule("'*'", "")], &[rule("get", "")], None);
        check_rules(&[rule("get", ""), rule("list", "")], &[rule("list, get", "")], None);
    }

    #[test]
    fn what_is_unknown_counts_as_wider() {
        check("Role", "rules: []", "rules: later", Some(UNKNOWN));
    }

    #[test]
    fn a_new_subject_or_role_is_wider() {
        let binding = |role: &str, names: &[&str]| {
            let subjects: Vec<_> =
                names.iter().map(|it| format!("{{kind: User, name: {it}}}")).collect();
            format!("roleRef: {{kind: Role, name: {role}}}, subjects: [{}]", subjects.join(","))
        };
        let old = binding("r", &["a", "b"]);
        check("RoleBinding", &old, &binding("r", &["b"]), None);
        check("RoleBinding", &old, &binding("r", &["a", "c"]), Some("gives Role r to User c"));
        check("RoleBinding", &old, &binding("s", &["a"]), Some("gives Role s to User a"));
    }
}
