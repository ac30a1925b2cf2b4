//! What a reference to a `kubectl_manifest` gives after `terraform apply`.

use crate::convert::kubernetes::Object;
use crate::convert::providers::manifest::intake;
use crate::terraform::eval::Query;
use crate::terraform::value::{Entries, MappingKind, Path, Value};

pub fn attributes(query: &Query<'_>) -> Value {
    let text = intake::optional(query.arguments, "yaml_body").unwrap_or(Value::NULL);
    // Reading the resource reports what is wrong with its text.
    let body = super::parse(&text).map_or(Value::NULL, |documents| documents.first);
    let object = Object { body, ignored: Vec::new() };

    let mut entries = Entries::default();
    let fields: [(_, &[_]); 3] =
        [("api_version", &["apiVersion"]), ("kind", &["kind"]), ("name", &["metadata", "name"])];
    for (name, keys) in fields {
        entries.extend(object.body.part(&Path::of(keys)).map(|value| (name.into(), value)));
    }
    if object.name().is_some() {
        let namespace = super::namespace(query.arguments, &object.body);
        entries.insert("namespace".into(), namespace.unwrap_or(Value::NULL));
    }
    let may_be_secret = object.kind().is_empty()
        || object.is_secret()
        || query.arguments.get("sensitive_fields").is_some();
    entries.insert("yaml_body".into(), text.sensitive_if(may_be_secret));
    Value::mapping(MappingKind::open(query.external.clone()), entries)
}
