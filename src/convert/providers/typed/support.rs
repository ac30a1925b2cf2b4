//! Writes `docs/support.md` from the tables that drive the conversion.

use std::path::Path;

use super::rules::{Literal, RULES, Rule};
use super::types::{PREFIX, ResourceType, STAYING, TYPES};
use crate::base::sorted::{Arrange, SortedMap};
use crate::convert::kubernetes::{self, Object, Upgrade};
use crate::convert::providers::{kubectl, manifest, release};
use crate::terraform::value::Value;

const TEMPLATE: &str = include_str!("support.md");

/// What becomes of an argument of `kubernetes_manifest` or `kubectl_manifest`.
fn manifest_argument(name: &str) -> &'static str {
    match name {
        "manifest" => "The object, with each value converted to its schema's type",
        "yaml_body" => "The object; like the provider, only the first document",
        "override_namespace" => "`metadata.namespace`",
        "computed_fields" | "ignore_fields" => "`ignoreDifferences`",
        "sensitive_fields" => "Secrets: see `--secrets`",
        "wait" | "wait_for" | "wait_for_rollout" => "Dropped: a wave waits for health instead",
        "apply_only" | "force_new" => "A warning that names the sync option to add",
        "delete_cascade"
        | "field_manager"
        | "force_conflicts"
        | "object"
        | "server_side_apply"
        | "timeouts"
        | "upgrade_api_version"
        | "validate_schema" => "Dropped: it steers how the provider applies",
        _ => panic!("say here what becomes of `{name}`"),
    }
}

fn quoted<'a>(prefix: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.into_iter().map(|name| format!("`{prefix}{name}`")).collect();
    names.join(", ")
}

fn rows(cells: impl IntoIterator<Item = Vec<String>>) -> String {
    let lines: Vec<_> = cells.into_iter().map(|row| format!("| {} |", row.join(" | "))).collect();
    lines.join("\n")
}

/// One row for all the arguments that share a fate.
fn families<'a>(arguments: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let mut by_fate = SortedMap::<_, Vec<_>>::new();
    for (name, fate) in arguments {
        by_fate.entry(fate).or_default().push(name);
    }
    let mut all: Vec<_> =
        by_fate.into_iter().map(|(fate, names)| vec![quoted("", names), fate.to_owned()]).collect();
    all.arrange();
    rows(all)
}

fn outcome(ty: &ResourceType) -> Result<String, &'static str> {
    let body = Value::object([("apiVersion", ty.api_version.into()), ("kind", ty.kind.into())]);
    let mut object = Object { body, ignored: Vec::new() };
    if let Some(obstacle) = kubernetes::cannot_sync(&object) {
        return Err(obstacle.cause());
    }
    let note = match kubernetes::upgrade(&mut object) {
        Upgrade::Current => String::new(),
        _ => format!(", upgraded from `{}` with the warning `removed-api`", ty.api_version),
    };
    Ok(format!("{} `{}`{note}", ty.kind, object.api_version()))
}

fn type_tables() -> (String, String) {
    let names = |names: &[&str]| quoted(PREFIX, names.iter().copied());
    let mut converted = Vec::new();
    let mut kept = Vec::new();
    for ty in TYPES.iter().filter(|ty| !STAYING.iter().any(|row| row.0.contains(&ty.names[0]))) {
        match outcome(ty) {
            Ok(object) => converted.push(vec![names(ty.names), object]),
            Err(cause) => kept.push(vec![names(ty.names), cause.to_owned()]),
        }
    }
    kept.extend(STAYING.iter().map(|(all, cause, _)| vec![names(all), (*cause).to_owned()]));
    (rows(converted), rows(kept))
}

fn rule_table(describe: impl Fn(Rule) -> Option<String>) -> String {
    rows(RULES.iter().filter_map(|(place, rule)| {
        let (types, arguments) = place.rsplit_once('.')?;
        let types = match types.split_once('/') {
            Some((outer, inner)) => format!("{inner} in {outer}"),
            None => types.replace('*', "any").replace('|', ", "),
        };
        Some(vec![types, quoted("", arguments.split('|')), describe(*rule)?])
    }))
}

fn departure(rule: Rule) -> Option<String> {
    Some(match rule {
        Rule::Named(field) => format!("`{field}`"),
        Rule::Retired(_, successor, _) => format!("`{}`", successor.join(".")),
        Rule::Inlined => "Its content, in the object around it".to_owned(),
        Rule::Spread(order) => {
            format!("One item for each inner block: {}", quoted("", order.iter().copied()))
        }
        Rule::ProviderOnly => "Nothing: it is never sent".to_owned(),
        Rule::Dropped(effect) => format!("Nothing, with a warning: {effect}"),
        Rule::Only(gate) => format!("Its field if {gate}; else nothing, with a warning"),
        Rule::LosesZero(effect) => format!("Nothing if empty or 0, with a warning: {effect}"),
        Rule::VoidIfFirstEmpty => "Nothing if the first block is empty".to_owned(),
        Rule::Octal => "The integer that its octal digits spell".to_owned(),
        _ => return None,
    })
}

fn addition(rule: Rule) -> Option<String> {
    let shown = |literal: Literal| format!("`{}`", Value::from(literal));
    match rule {
        Rule::Sends(literal) => Some(shown(literal)),
        Rule::SendsIfFilled(literal) => Some(shown(literal) + ", unless the block is empty"),
        _ => None,
    }
}

fn page() -> String {
    let described = |names: &[&'static str]| {
        families(names.iter().map(|name| (*name, manifest_argument(name))))
    };
    let (converted, kept) = type_tables();
    let parts = [
        ("converted", converted),
        ("kept", kept),
        ("departures", rule_table(departure)),
        ("additions", rule_table(addition)),
        ("manifest", described(&manifest::ARGUMENTS)),
        ("kubectl", described(&kubectl::ARGUMENTS)),
        ("release", families(release::ARGUMENTS.iter().copied())),
    ];
    parts
        .iter()
        .fold(TEMPLATE.to_owned(), |page, (name, rows)| page.replace(&format!("{{{name}}}"), rows))
}

#[test]
fn the_support_page_is_fresh() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/support.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, page()).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(stored == page().replace("\r\n", "\n"), "run `UPDATE_DOCS=1 cargo test support_page`");
}
