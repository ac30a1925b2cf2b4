//! Asks the server which of the fields that its OpenAPI document requires it can do without.
//!
//! For each field it rehearses creating a least object that holds the field's type, with and
//! without the field. Such an object is seldom valid, so it is the complaints that are compared.

use std::collections::{BTreeSet, VecDeque};

use anyhow::Result;
use serde_json::{Value, json};

use super::{Kinds, reference};
use crate::lab::Api;

/// A place in a least object of one kind.
struct Site<'a> {
    url: String,
    object: Value,
    definition: &'a str,
    pointer: String,
    /// As the server's complaints spell it, with a dot after it.
    path: String,
}

/// Each definition and field that may be left out.
pub fn needless<'a>(
    api: &Api,
    definitions: &'a Value,
    kinds: &Kinds<'a>,
) -> Result<BTreeSet<(&'a str, &'a str)>> {
    let mut queue = VecDeque::new();
    for ((api_version, kind), served) in kinds {
        let mut object = least(definitions, &definitions[served.definition]);
        object["apiVersion"] = json!(api_version);
        object["kind"] = json!(kind);
        object["metadata"] = json!({ "name": "a" });
        queue.push_back(Site {
            url: served.path.replace("{namespace}", "default"),
            object,
            definition: served.definition,
            pointer: String::new(),
            path: String::new(),
        });
    }
    let mut seen = BTreeSet::new();
    let mut needless = BTreeSet::new();
    while let Some(site) = queue.pop_front() {
        if !seen.insert(site.definition) {
            continue;
        }
        for field in required_of(&definitions[site.definition]) {
            // The server cannot tell a flag that is left out from one that is false.
            let is_flag = definitions[site.definition]["properties"][field]["type"] == "boolean";
            if is_flag || site.does_without(api, field)? {
                needless.insert((site.definition, field));
            }
        }
        queue.extend(site.inner(definitions));
    }
    Ok(needless)
}

fn required_of(definition: &Value) -> impl Iterator<Item = &str> {
    definition["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// A value with nothing but what its schema requires.
fn least(definitions: &Value, schema: &Value) -> Value {
    match (reference(schema), schema["type"].as_str(), schema["format"].as_str()) {
        (Some(name), ..) if name.ends_with(".Quantity") => json!("1"),
        (Some(name), ..) => least(definitions, &definitions[name]),
        (_, _, Some("byte")) => json!("YQ=="),
        (_, _, Some("date-time")) => json!("2020-01-01T00:00:00.000000Z"),
        (_, Some("string"), _) => json!("a"),
        (_, Some("integer" | "number"), _) => json!(1),
        (_, Some("boolean"), _) => json!(true),
        (_, Some("array"), _) => json!([least(definitions, &schema["items"])]),
        _ => {
            let field = |name| (name, least(definitions, &schema["properties"][name]));
            // With its image a least Pod is valid, and so tells of every type in it.
            let is_container = schema["properties"].get("imagePullPolicy").is_some();
            required_of(schema).chain(is_container.then_some("image")).map(field).collect()
        }
    }
}

impl<'a> Site<'a> {
    /// The places of the types that its fields hold, alone or in a list.
    fn inner(&self, definitions: &'a Value) -> Vec<Self> {
        let mut sites = Vec::new();
        let properties = definitions[self.definition]["properties"].as_object();
        for (field, schema) in properties.into_iter().flatten() {
            let (definition, in_pointer, in_path) = match reference(&schema["items"]) {
                Some(item) => (Some(item), "/0", "[0]"),
                None => (reference(schema), "", ""),
            };
            let Some(definition) = definition else { continue };
            let mut object = self.object.clone();
            let Some(Value::Object(holder)) = object.pointer_mut(&self.pointer) else { continue };
            holder.entry(field).or_insert_with(|| least(definitions, schema));
            if !(self.path.is_empty() && field == "status") {
                sites.push(Self {
                    url: self.url.clone(),
                    object,
                    definition,
                    pointer: format!("{}/{field}{in_pointer}", self.pointer),
                    path: format!("{}{field}{in_path}.", self.path),
                });
            }
        }
        sites
    }

    fn does_without(&self, api: &Api, field: &str) -> Result<bool> {
        let mut lacking = self.object.clone();
        if let Some(Value::Object(holder)) = lacking.pointer_mut(&self.pointer) {
            holder.remove(field);
        }
        let answer = api.rehearse(&self.url, &lacking)?;
        if answer["kind"] != "Status" {
            return Ok(true);
        }
        let without = complaints(&answer);
        let with = complaints(&api.rehearse(&self.url, &self.object)?);
        let own = format!("{}{field}", self.path);
        // An earlier complaint may have ended the validation.
        let was_looked_at = with.iter().any(|(place, _)| place.starts_with(&self.path));
        Ok(answer["reason"] == "Invalid"
            && was_looked_at
            && without.is_subset(&with)
            && !without.iter().any(|(place, _)| place.starts_with(&own)))
    }
}

/// The place and the message of each.
fn complaints(status: &Value) -> BTreeSet<(String, String)> {
    let causes = status["details"]["causes"].as_array().into_iter().flatten();
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    causes.map(|cause| (text(&cause["field"]), text(&cause["message"]))).collect()
}
