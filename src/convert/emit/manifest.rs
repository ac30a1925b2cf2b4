//! An object as its template holds it: with Argo CD's annotations, and the usual keys first.

use crate::convert::argocd::annotation::{IGNORE_HEALTH, SYNC_OPTIONS, SYNC_WAVE};
use crate::convert::argocd::{LAST_WAVE, SyncOption, is_paused, is_replaced_on_change};
use crate::convert::kubernetes::Object;
use crate::convert::plan::Block;
use crate::convert::schedule::Placement;
use crate::convert::schedule::written_wave;
use crate::terraform::value::{Formula, Operation, Type, Value};

/// Client-side apply keeps a copy of the object in an annotation, and those hold 256 KiB in all.
/// The rest is for other annotations, and for what live values add.
const LARGEST_CLIENT_SIDE: u64 = 230_000;

pub fn annotated(object: &Object, block: &Block, placement: &Placement) -> Value {
    let own = object.body.at(&["metadata", "annotations"]);
    let mut added: Vec<(&str, Value)> = Vec::new();
    // A value may pause it later, and Argo CD waits for every wave but the last.
    let is_paused = is_paused(object);
    if written_wave(object).is_none() {
        let wave = Value::conditional(
            is_paused.clone(),
            LAST_WAVE.to_string().into(),
            placement.wave.to_string().into(),
        );
        added.push((SYNC_WAVE, wave));
    }
    let is_large = is_too_large_for_client(&object.body);
    // With this option alone, a sync deletes only what the server refuses to update.
    let is_forced =
        is_replaced_on_change(&object.group_kind()) && !block.prevent_destroy && !is_large;
    let options = [
        (placement.awaits_definition, SyncOption::SkipDryRunOnMissingResource),
        (is_large, SyncOption::ServerSideApply),
        (is_forced, SyncOption::Force),
        (block.prevent_destroy, SyncOption::NoPrune),
        (block.prevent_destroy, SyncOption::NoDelete),
    ];
    let options: Vec<SyncOption> =
        options.into_iter().filter_map(|(applies, option)| applies.then_some(option)).collect();
    if !options.is_empty() {
        let written = own
            .into_iter()
            .flat_map(|own| std::iter::once(own).chain(own.parts()))
            .find_map(|part| part.get(SYNC_OPTIONS));
        let before = written.into_iter().flat_map(|written| [written.clone(), ",".into()]);
        added
            .push((SYNC_OPTIONS, Value::text(before.chain([SyncOption::joined(&options).into()]))));
    }
    if placement.binds_later {
        added.push((IGNORE_HEALTH, "true".into()));
    } else if is_paused.as_bool() != Some(false) {
        added.push((IGNORE_HEALTH, Value::conditional(is_paused, "true".into(), Value::NULL)));
    }
    let annotations = extended(own, Value::object(added));
    let body = object
        .body
        .with(&["metadata", "annotations"], Some(annotations))
        .unwrap_or_else(|| object.body.clone());
    let metadata = body.get("metadata").map(|metadata| leading(metadata, &["name", "namespace"]));
    leading(
        &body.with(&["metadata"], metadata).unwrap_or(body),
        &["apiVersion", "kind", "metadata"],
    )
}

fn is_too_large_for_client(body: &Value) -> bool {
    /// Go's JSON writes some characters as six.
    const WIDEST_ESCAPE: u64 = 6;
    fn escapes(value: &Value) -> u64 {
        let growth = |byte| match byte {
            b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 1,
            b'<' | b'>' | b'&' | ..b' ' => WIDEST_ESCAPE - 1,
            _ => 0,
        };
        value.as_str().map_or_else(
            || value.parts().into_iter().map(escapes).sum(),
            |text| text.bytes().map(growth).sum(),
        )
    }
    let weight = body.summary().weight;
    weight > LARGEST_CLIENT_SIDE / WIDEST_ESCAPE && weight + escapes(body) > LARGEST_CLIENT_SIDE
}

fn extended(map: Option<&Value>, more: Value) -> Value {
    let Some(map) = map else { return more };
    match (map.as_mapping().zip(more.as_mapping()), map.formula()) {
        (Some((map, more)), _) => Value::object(
            map.entries.iter().chain(&more.entries).map(|(key, item)| (key.clone(), item.clone())),
        ),
        (_, Some(Formula::Call(Operation::Merge, parts))) => Value::call(
            Operation::Merge,
            Type::map(Type::Dynamic),
            [parts.as_slice(), &[more]].concat(),
        ),
        _ => Value::call(Operation::Merge, Type::map(Type::Dynamic), vec![map.clone(), more]),
    }
    .sensitive_if(map.is_sensitive())
}

fn leading(object: &Value, first: &[&str]) -> Value {
    let Some(mapping) = object.as_mapping() else { return object.clone() };
    let mut entries = mapping.entries.clone();
    entries
        .sort_by_key(|key, _| first.iter().position(|name| *name == &**key).unwrap_or(first.len()));
    Value::mapping(mapping.kind.clone(), entries)
}
