//! Reads the generated table of the kinds that Kubernetes itself serves.
//!
//! A line is `kind API-VERSION KIND SCOPE TYPE` or `type NAME FIELD...`. A field is `name:type`,
//! or `name!:type` if it is required. `[type]` is a list and `{type}` a map.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Field, Record, Schema, Scope};

const TABLE: &str = include_str!("built_in.txt");

#[derive(Debug)]
pub struct BuiltInKind {
    pub api_version: &'static str,
    /// Empty for the core group.
    pub group: &'static str,
    pub kind: &'static str,
    pub scope: Scope,
    type_name: &'static str,
}

impl BuiltInKind {
    fn parse(line: &'static str) -> Option<Self> {
        let mut words = line.strip_prefix("kind ")?.split(' ');
        let api_version = words.next()?;
        let kind = words.next()?;
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        let scope = if words.next()? == "cluster" { Scope::Cluster } else { Scope::Namespaced };
        Some(Self { api_version, group, kind, scope, type_name: words.next()? })
    }

    pub(super) fn schema(&self) -> Option<Schema> {
        Schema::named(self.type_name)
    }
}

/// One entry for each version of each kind.
pub fn built_in_kinds() -> &'static [BuiltInKind] {
    static KINDS: LazyLock<Vec<BuiltInKind>> =
        LazyLock::new(|| TABLE.lines().filter_map(BuiltInKind::parse).collect());
    &KINDS
}

pub(super) fn record(name: &str) -> Option<Rc<Record>> {
    thread_local! {
        static RECORDS: FxHashMap<&'static str, Rc<Record>> = records().collect();
    }
    RECORDS.with(|records| records.get(name).cloned())
}

fn records() -> impl Iterator<Item = (&'static str, Rc<Record>)> {
    let lines = TABLE.lines().filter_map(|line| line.strip_prefix("type ")?.split_once(' '));
    lines.map(|(name, unparsed)| {
        (name, Rc::new(Record { name, open: false, unparsed, fields: OnceCell::new() }))
    })
}

pub(super) fn fields(line: &str) -> Vec<Field> {
    let field = |(name, ty): (&str, &str)| Field {
        name: name.trim_end_matches('!').into(),
        schema: schema(ty),
        required: name.ends_with('!'),
    };
    line.split(' ').filter_map(|word| word.split_once(':')).map(field).collect()
}

fn schema(ty: &str) -> Schema {
    let within = |open, close| Some(Rc::new(schema(ty.strip_prefix(open)?.strip_suffix(close)?)));
    match ty {
        "boolean" => Schema::Bool,
        "integer" => Schema::Integer,
        "number" => Schema::Number,
        "string" => Schema::String,
        "bytes" => Schema::Bytes,
        "quantity" => Schema::Quantity,
        "int-or-string" => Schema::IntOrString,
        _ => (within('[', ']').map(Schema::List))
            .or_else(|| within('{', '}').map(Schema::Map))
            .or_else(|| Schema::named(ty))
            .unwrap_or(Schema::Any),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(api_version: &str, kind: &str, path: &str, expected: &str) {
        let mut schema = Schema::built_in(api_version, kind).unwrap();
        for step in path.split('.') {
            schema = match (&schema, step) {
                (Schema::List(inner), "[]") | (Schema::Map(inner), "{}") => (**inner).clone(),
                _ => schema.as_record().unwrap().field(step).unwrap().schema.clone(),
            };
        }
        assert_eq!(format!("{schema:?}"), expected, "{kind} {path}");
    }

    #[test]
    fn fields_have_their_types() {
        check("apps/v1", "Deployment", "spec.replicas", "Integer");
        check("v1", "Service", "spec.ports.[].targetPort", "IntOrString");
        check("v1", "Pod", "spec.containers.[].resources.limits.{}", "Quantity");
        check("v1", "Secret", "data.{}", "Bytes");
        check("v1", "Secret", "metadata.labels.{}", "String");
        check("apps/v1", "ControllerRevision", "data", "Any");
    }

    #[test]
    fn a_type_may_hold_itself() {
        let path = "spec.versions.[].schema.openAPIV3Schema.properties.{}.not.not.nullable";
        check("apiextensions.k8s.io/v1", "CustomResourceDefinition", path, "Bool");
    }

    #[test]
    fn every_kind_has_a_schema_and_all_fields_are_sorted() {
        assert!(built_in_kinds().iter().all(|kind| kind.schema().is_some()));
        for (name, record) in records() {
            assert!(record.fields().is_sorted_by_key(|field| &field.name), "{name}");
        }
    }
}
