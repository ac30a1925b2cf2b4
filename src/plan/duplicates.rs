//! Finds resources that make the same object, and would fight over it.

use rustc_hash::FxHashMap;

use super::{Block, Payload, Status};
use crate::diagnostic::{Code, Diagnostic};
use crate::kubernetes::GroupKind;
use crate::value::Value;

/// Fails the later block of each pair.
pub fn refuse(blocks: &mut [Block], diagnostics: &mut Vec<Diagnostic>) {
    let mut makers = FxHashMap::default();
    for block in blocks {
        for member in block.instances.iter().filter(|member| member.guards.is_empty()) {
            let (kind, name) = match &member.payload {
                Payload::Object(object) => (object.group_kind(), object.name()),
                Payload::Release(release) => (GroupKind::new("", "release"), Some(&release.name)),
            };
            let namespace = member.payload.namespace();
            let identity = (
                member.environment,
                block.cluster.clone(),
                kind.clone(),
                namespace.cloned(),
                name.cloned(),
            );
            let Some(first) = makers.get(&identity) else {
                makers.insert(identity, member.address.clone());
                continue;
            };
            let shown =
                |part: &Value| part.as_str().map_or_else(|| part.to_string(), str::to_owned);
            let place: Vec<String> = namespace.into_iter().chain(name).map(shown).collect();
            let message =
                format!("this makes the {} {}, as {first} does", kind.kind, place.join("/"));
            let error = Diagnostic::error(Code::DuplicateObject, &message)
                .at(block.header)
                .within(&member.address);
            diagnostics.push(error.hint("remove one of them, or give it another name"));
            block.status = Status::Failed(message);
        }
        if block.status != Status::Converted {
            block.instances.clear();
            block.templates.clear();
        }
    }
}
