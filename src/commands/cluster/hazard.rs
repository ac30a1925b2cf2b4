//! What a first sync must never do to a running system, and the setting that prevents it.

use serde_json::Value as Json;

use super::survey::Finding;
use crate::base::sorted::SortedSet;
use crate::convert::inspection::ignorable_pointers;
use crate::convert::kubernetes::change::{FieldChange, Side};
use crate::convert::kubernetes::{SECRET_FIELDS, is_secret};

pub struct Hazard {
    /// Completes "a sync would ...".
    pub harm: &'static str,
    /// The fields to ignore so that it does not.
    pub pointers: SortedSet<String>,
}

impl Finding {
    pub fn hazard(&self) -> Option<Hazard> {
        if self.forecast.is_replaced {
            return Some(Hazard {
                harm: "follow the sync option Force=true, and delete",
                pointers: SortedSet::new(),
            });
        }
        let changed = self.forecast.changes.iter().filter_map(|it| Some((self.harm(it)?, it)));
        let generated =
            self.generated.iter().map(|field| ("write newly generated values to", field));
        let harms: Vec<_> = changed.chain(generated).collect();
        let pointers = harms.iter().flat_map(|(_, change)| self.pointers(change)).collect();
        Some(Hazard { harm: harms.first()?.0, pointers })
    }

    fn harm(&self, change: &FieldChange) -> Option<&'static str> {
        let replicas = |object: &Json| object["spec"]["replicas"].as_u64();
        let live_replicas = self.forecast.live.as_ref().and_then(replicas);
        if change.restarts_pods {
            Some("restart the pods of")
        } else if self.secret_key(change).is_some() {
            Some("overwrite")
        } else if change.pointer == "/spec/replicas" && replicas(&self.wanted) < live_replicas {
            Some("stop pods of")
        } else {
            None
        }
    }

    /// As a pointer writes it.
    fn secret_key<'a>(&self, change: &'a FieldChange) -> Option<&'a str> {
        let (field, key) = change.pointer.strip_prefix('/')?.split_once('/')?;
        (is_secret(&self.identity.kind) && SECRET_FIELDS.contains(&field)).then_some(key)
    }

    fn pointers(&self, change: &FieldChange) -> Vec<String> {
        if self.secret_key(change).is_some() {
            return ignorable_pointers(&self.wanted, &change.pointer);
        }
        // An item that only one side has can be ignored only with its whole list.
        let steps: Vec<_> = change.pointer.split('/').collect();
        let is_one_sided = change.before == Side::Absent || change.after == Side::Absent;
        let is_whole_list = |length: &usize| {
            let length_in = |object: &Json| {
                object.pointer(&steps[..*length].join("/")).and_then(Json::as_array).map(Vec::len)
            };
            is_one_sided
                && length_in(&self.wanted) != self.forecast.live.as_ref().and_then(length_in)
        };
        let length = (2..steps.len()).find(is_whole_list).unwrap_or(steps.len());
        vec![steps[..length].join("/")]
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::commands::cluster::forecast::{Forecast, differences};
    use crate::convert::kubernetes::Identity;

    fn check(kind: &str, mut live: Json, mut wanted: Json, expected: Option<(&str, &[&str])>) {
        for side in [&mut live, &mut wanted] {
            side["kind"] = kind.into();
        }
        let changes = differences(&live, &wanted);
        let forecast = Forecast { changes, live: Some(live), ..Forecast::default() };
        let identity = Identity::of(&wanted);
        let finding = Finding {
            identity,
            wanted,
            wave: 0,
            is_in_crds_folder: false,
            forecast,
            generated: Vec::new(),
        };
        let found = finding.hazard().map(|hazard| json!([hazard.harm, hazard.pointers]));
        assert_eq!(found, expected.map(|expected| json!(expected)));
    }

    fn pods(env: &Json) -> Json {
        json!({ "spec": { "template": { "spec": { "containers": [{ "name": "c", "env": env }] } } } })
    }

    #[test]
    fn a_secret_is_ignored_in_both_its_forms() {
        let wanted = json!({ "stringData": { "a": "2" } });
        let expected = ("overwrite", &["/data/a", "/stringData/a"][..]);
        check("Secret", json!({ "data": { "a": "MQ==" } }), wanted, Some(expected));
    }

    #[test]
    fn other_data_may_change() {
        check("ConfigMap", json!({ "data": { "a": "1" } }), json!({ "data": { "a": "2" } }), None);
    }

    #[test]
    fn only_fewer_replicas_are_a_hazard() {
        let scaled = |replicas| json!({ "spec": { "replicas": replicas } });
        check("Deployment", scaled(3), scaled(2), Some(("stop pods of", &["/spec/replicas"])));
        check("Deployment", scaled(2), scaled(3), None);
    }

    #[test]
    fn a_new_item_is_ignored_with_its_list() {
        let wanted = pods(&json!([{ "name": "a" }, { "name": "b", "value": "1" }]));
        let expected = ("restart the pods of", &["/spec/template/spec/containers/0/env"][..]);
        check("Deployment", pods(&json!([{ "name": "a" }])), wanted, Some(expected));
    }
}
