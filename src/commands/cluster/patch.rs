//! The patch that a client-side apply sends.

use std::collections::VecDeque;

use serde_json::{Map, Value as Json, json};

use crate::base::json::{entries, items, text};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::kubernetes::change::LAST_APPLIED;
use crate::convert::kubernetes::merge_key;

/// An object as a client-side apply stores it: with a copy of itself.
pub fn with_last_applied(object: &Json) -> Json {
    let mut annotated = object.clone();
    if annotated["metadata"]["annotations"].as_object().is_none() {
        annotated["metadata"]["annotations"] = json!({});
    }
    annotated["metadata"]["annotations"][LAST_APPLIED] = annotated.to_string().into();
    annotated
}

/// It sets what is wanted and removes what only the last apply had. The rest stays as it is live.
/// It is strategic for Kubernetes' own kinds, whose lists are merged by a key.
pub fn three_way(wanted: &Json, live: &Json, is_strategic: bool) -> Json {
    let last = text(&live["metadata"]["annotations"][LAST_APPLIED]);
    let last = serde_json::from_str(last).unwrap_or_default();
    let kind = is_strategic.then(|| text(&wanted["kind"]));
    Patcher { kind }.map("", &last, wanted, live).into()
}

struct Patcher<'a> {
    /// `None` for a plain merge patch.
    kind: Option<&'a str>,
}

impl Patcher<'_> {
    /// `field` names the map, or the list that it is an item of.
    fn map(&self, field: &str, last: &Json, wanted: &Json, live: &Json) -> Map<String, Json> {
        let mut patch = Map::new();
        for (key, new) in entries(wanted) {
            match (new, &live[key], self.merge_key(field, key)) {
                (Json::Object(_), old @ Json::Object(_), _) if !self.is_replaced(field, key) => {
                    let inner = self.map(key, &last[key], new, old);
                    patch.extend((!inner.is_empty()).then(|| (key.clone(), inner.into())));
                }
                (Json::Array(new), Json::Array(old), Some(by)) => {
                    patch.extend(self.list(key, by, items(&last[key]), new, old));
                }
                (_, old, _) if old == new => {}
                _ => drop(patch.insert(key.clone(), new.clone())),
            }
        }
        let dropped = entries(last).filter(|(key, _)| wanted.get(key).is_none());
        patch.extend(dropped.map(|(key, _)| (key.clone(), Json::Null)));

        let holds_one_of =
            matches!((self.kind, field), (Some(_), "volumes") | (Some("Deployment"), "strategy"));
        let kept: Vec<_> = entries(wanted).filter(|(_, it)| !it.is_null()).map(|it| it.0).collect();
        let has_others = entries(live).any(|(key, _)| !kept.contains(&key));
        if holds_one_of && !kept.is_empty() && (has_others || !patch.is_empty()) {
            patch.insert("$retainKeys".into(), json!(kept));
        }
        patch
    }

    fn list(
        &self,
        field: &str,
        by: &str,
        last: &[Json],
        wanted: &[Json],
        live: &[Json],
    ) -> Vec<(String, Json)> {
        let mut in_last = by_key(last, by);
        let mut in_live = by_key(live, by);
        let mut patches: Vec<Json> = Vec::new();
        for item in wanted {
            let key = item[by].to_string();
            let was = in_last.get_mut(&key).and_then(VecDeque::pop_front).unwrap_or(&Json::Null);
            match in_live.get_mut(&key).and_then(VecDeque::pop_front) {
                None => patches.push(item.clone()),
                Some(live) => {
                    let mut patch = self.map(field, was, item, live);
                    if !patch.is_empty() {
                        patch.insert(by.to_owned(), item[by].clone());
                        patches.push(patch.into());
                    }
                }
            }
        }
        let keys: SortedSet<_> = wanted.iter().map(|item| item[by].to_string()).collect();
        let dropped = last.iter().filter(|item| !keys.contains(&item[by].to_string()));
        patches.extend(dropped.map(|item| json!({ "$patch": "delete", by: item[by] })));

        let order =
            |list: &[Json]| -> Json { list.iter().map(|it| json!({ by: it[by] })).collect() };
        let mut entries = Vec::new();
        if !wanted.is_empty() && (!patches.is_empty() || order(wanted) != order(live)) {
            entries.push((format!("$setElementOrder/{field}"), order(wanted)));
        }
        entries.extend((!patches.is_empty()).then(|| (field.to_owned(), patches.into())));
        entries
    }

    fn merge_key(&self, parent: &str, field: &str) -> Option<&'static str> {
        merge_key(self.kind?, parent, field)
    }

    fn is_replaced(&self, parent: &str, field: &str) -> bool {
        (self.kind, parent, field) == (Some("PodDisruptionBudget"), "spec", "selector")
    }
}

/// One key may come twice, as a port does for TCP and UDP.
fn by_key<'a>(list: &'a [Json], by: &str) -> SortedMap<String, VecDeque<&'a Json>> {
    let mut queues = SortedMap::<_, VecDeque<_>>::new();
    for item in list {
        queues.entry(item[by].to_string()).or_default().push_back(item);
    }
    queues
}

#[cfg(test)]
mod tests;
