//! The three JSON forms of a state, as a list of instances with their secrets taken out.

use crate::terraform::address::{Address, InstanceKey};
use crate::terraform::value::Value;
use serde_json::{Value as Json, json};

#[derive(Debug)]
pub struct Instance {
    /// The address without the instance's own key.
    pub block: String,
    pub address: Address,
    pub is_managed: bool,
    /// Null for a block that does not repeat.
    pub key: Json,
    attributes: Json,
}

/// The one key of an object that stands where a secret was.
const WITHHELD: &str = "\0";

pub fn instances(mut document: Json) -> Result<Vec<Instance>, &'static str> {
    let mut found = Vec::new();
    if document.get("encrypted_data").is_some() {
        return Err("is encrypted");
    } else if document.get("format_version").is_some() {
        // A plan's prior state holds the data sources that it read.
        let values = if document.get("prior_state").is_some() { "/prior_state" } else { "" };
        let root = document.pointer_mut(&format!("{values}/values/root_module"));
        shown_module(root.map(Json::take).unwrap_or_default(), &mut found);
    } else if document["version"] == 4 {
        for mut resource in take_items(&mut document, "resources") {
            let module = take(&mut resource, "module");
            let instances = take_items(&mut resource, "instances");
            let current = instances.into_iter().filter(|it| it.get("deposed").is_none());
            found.extend(current.filter_map(|it| stored_instance(&module, &resource, it)));
        }
    } else if document.get("backend").is_some() {
        return Err("only says where the state is kept");
    } else {
        return Err("is not a state of Terraform 0.12 or later");
    }
    Ok(found)
}

fn stored_instance(module: &Json, resource: &Json, mut instance: Json) -> Option<Instance> {
    let mut attributes = take(&mut instance, "attributes");
    for part in attributes.as_object_mut()?.values_mut() {
        unwrap_dynamic(part);
    }
    for path in take_items(&mut instance, "sensitive_attributes") {
        let steps = path.as_array().into_iter().flatten();
        let steps = steps.map(|step| step["value"].get("value").unwrap_or(&step["value"]));
        withhold_at(&mut attributes, &steps.collect::<Vec<_>>());
    }
    Instance::new(module, resource, take(&mut instance, "index_key"), attributes)
}

/// An attribute of no fixed type is stored with its type.
fn unwrap_dynamic(attribute: &mut Json) {
    let ty = &attribute["type"];
    let is_type = ty.is_array() || ["string", "number", "bool"].iter().any(|name| ty == name);
    if is_type && attribute.as_object().is_some_and(|it| it.len() == 2 && it.contains_key("value"))
    {
        *attribute = take(attribute, "value");
    }
}

/// Where the path cannot be followed, all that it has reached is withheld.
fn withhold_at(value: &mut Json, steps: &[&Json]) {
    let inner = match steps.first() {
        Some(Json::String(key)) => value.get_mut(key),
        Some(step) => position(step).and_then(|at| value.get_mut(at)),
        None => None,
    };
    match inner {
        Some(inner) => withhold_at(inner, &steps[1..]),
        None => *value = json!({ WITHHELD: null }),
    }
}

fn shown_module(mut module: Json, found: &mut Vec<Instance>) {
    for mut resource in take_items(&mut module, "resources") {
        let key = take(&mut resource, "index");
        let mut attributes = take(&mut resource, "values");
        withhold_marked(&mut attributes, &resource["sensitive_values"]);
        if resource.get("deposed_key").is_none() {
            found.extend(Instance::new(&module["address"], &resource, key, attributes));
        }
    }
    for child in take_items(&mut module, "child_modules") {
        shown_module(child, found);
    }
}

/// `marks` has the value's shape, with `true` for each secret.
fn withhold_marked(value: &mut Json, marks: &Json) {
    match value {
        _ if *marks == true => withhold_at(value, &[]),
        Json::Array(items) => {
            for (at, item) in items.iter_mut().enumerate() {
                withhold_marked(item, &marks[at]);
            }
        }
        Json::Object(entries) => {
            for (key, item) in entries {
                withhold_marked(item, &marks[key]);
            }
        }
        _ => {}
    }
}

fn take(object: &mut Json, key: &str) -> Json {
    object.get_mut(key).map(Json::take).unwrap_or_default()
}

fn take_items(object: &mut Json, key: &str) -> Vec<Json> {
    if let Json::Array(items) = take(object, key) { items } else { Vec::new() }
}

fn position(step: &Json) -> Option<usize> {
    step.as_u64()?.try_into().ok()
}

fn holds_withheld(value: &Json) -> bool {
    match value {
        Json::Array(items) => items.iter().any(holds_withheld),
        Json::Object(entries) => {
            entries.contains_key(WITHHELD) || entries.values().any(holds_withheld)
        }
        _ => false,
    }
}

impl Instance {
    fn new(module: &Json, resource: &Json, key: Json, mut attributes: Json) -> Option<Self> {
        let kind = resource["type"].as_str()?;
        let is_managed = resource["mode"] != "data";
        let module = module.as_str().map(|module| format!("{module}.")).unwrap_or_default();
        let mode = if is_managed { "" } else { "data." };
        let block = format!("{module}{mode}{kind}.{}", resource["name"].as_str()?);
        // A manifest's `object` holds stale nulls, and the others may hold a Secret.
        let unread: &[&str] = match kind {
            "kubernetes_manifest" | "kubernetes_resource" => &["object", "manifest"],
            "kubectl_manifest" => &["yaml_body", "yaml_body_parsed"],
            "helm_release" => &["manifest", "metadata", "values"],
            _ => &[],
        };
        attributes.as_object_mut()?.retain(|name, _| !unread.contains(&name.as_str()));
        let address = Address::parse(&format!("{block}{}", InstanceKey::of(&Value::from(&key))))?;
        Some(Self { block, address, is_managed, key, attributes })
    }

    /// Never the whole instance, and nothing that has a secret in it.
    pub fn attribute(&self, steps: &[Json]) -> Option<&Json> {
        let found = steps.iter().try_fold(&self.attributes, |value, step| match step {
            Json::String(key) => value.get(key),
            index => value.get(position(index)?),
        });
        found.filter(|found| !steps.is_empty() && !holds_withheld(found))
    }

    /// Each key in its address, with the address of what repeats there.
    pub fn repetitions(&self) -> Vec<(String, Json)> {
        let mut found = Vec::new();
        let mut from = 0;
        while let Some(open) = self.block[from..].find('[').map(|at| from + at) {
            let inside = &self.block[open + 1..];
            let mut keys = serde_json::Deserializer::from_str(inside).into_iter::<Json>();
            let Some(Ok(key)) = keys.next() else { break };
            found.push((self.block[..open].to_owned(), key));
            from = open + 1 + keys.byte_offset();
        }
        found.extend((!self.key.is_null()).then(|| (self.block.clone(), self.key.clone())));
        found
    }
}
