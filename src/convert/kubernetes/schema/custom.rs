//! Reads the OpenAPI schema that a CRD gives its kind.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Field, Record, Schema};
use crate::base::sorted::SortedMap;
use crate::terraform::value::Value;

type Fields = SortedMap<Rc<str>, Field>;

impl Schema {
    /// From a CRD's `openAPIV3Schema`. What is not known in it is free-form.
    pub fn custom(openapi: &Value) -> Self {
        let mut fields = properties(openapi);
        let open = fields.is_empty() || is_open(openapi);
        fields.extend(identity(Self::named("meta.v1.ObjectMeta").unwrap_or(Self::Any)));
        record(fields, open)
    }

    /// For a kind of which only what every object has is known.
    pub fn of_any_object() -> Self {
        Self::custom(&Value::NULL)
    }
}

fn read(openapi: &Value) -> Schema {
    if is_set(openapi, "x-kubernetes-int-or-string") {
        return Schema::IntOrString;
    }
    match openapi.get("type").and_then(Value::as_str) {
        Some("string") => Schema::String,
        Some("integer") => Schema::Integer,
        Some("number") => Schema::Number,
        Some("boolean") => Schema::Bool,
        Some("array") => Schema::List(Rc::new(openapi.get("items").map_or(Schema::Any, read))),
        Some("object") => object(openapi),
        _ => Schema::Any,
    }
}

fn object(openapi: &Value) -> Schema {
    let mut fields = properties(openapi);
    if fields.is_empty() {
        let values = openapi.get("additionalProperties");
        return values.map_or(Schema::Any, |values| Schema::Map(Rc::new(read(values))));
    }
    if is_set(openapi, "x-kubernetes-embedded-resource") {
        fields.extend(identity(Schema::Any));
    }
    record(fields, is_open(openapi))
}

fn properties(openapi: &Value) -> Fields {
    let required = openapi.get("required").and_then(Value::as_items).unwrap_or_default();
    let properties = openapi.get("properties").and_then(Value::as_mapping);
    let field = |(name, property): (&Rc<str>, &Value)| {
        // The server fills in defaults before it looks for what is missing.
        let required = property.get("default").is_none()
            && required.iter().any(|listed| listed.as_str() == Some(name));
        (Rc::clone(name), Field { name: Rc::clone(name), schema: read(property), required })
    };
    properties.into_iter().flat_map(|mapping| &mapping.entries).map(field).collect()
}

fn identity(metadata: Schema) -> impl Iterator<Item = (Rc<str>, Field)> {
    [("apiVersion", Schema::String), ("kind", Schema::String), ("metadata", metadata)]
        .into_iter()
        .map(|(name, schema)| (name.into(), Field { name: name.into(), schema, required: false }))
}

fn record(fields: Fields, open: bool) -> Schema {
    let fields = OnceCell::from(fields.into_values().collect::<Vec<_>>());
    Schema::Record(Rc::new(Record { name: "", open, unparsed: "", fields }))
}

fn is_open(openapi: &Value) -> bool {
    is_set(openapi, "x-kubernetes-preserve-unknown-fields")
        || is_set(openapi, "additionalProperties")
}

fn is_set(openapi: &Value, flag: &str) -> bool {
    openapi.get(flag).is_some_and(|value| value.as_bool() != Some(false))
}
