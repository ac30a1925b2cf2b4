//! Finds resources that make the same object, and would fight over it.

use rustc_hash::FxHashMap;

use super::{Block, Member, Payload, Status};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::convert::kubernetes::GroupKind;
use crate::terraform::value::Value;

/// Fails the later block of each pair.
pub fn refuse(blocks: &mut [Block], diagnostics: &mut Vec<Diagnostic>) {
    let mut makers = FxHashMap::default();
    for block in blocks {
        let mut repeats = Vec::new();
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
            let Some((first, content)) = makers.get(&identity) else {
                makers.insert(identity, (member.address.clone(), member.payload.content()));
                continue;
            };
            let shown =
                |part: &Value| part.as_str().map_or_else(|| part.to_string(), str::to_owned);
            let place: Vec<String> = namespace.into_iter().chain(name).map(shown).collect();
            let message =
                format!("this makes the {} {}, as {first} does", kind.kind, place.join("/"));
            // kubectl applies, so Terraform accepts the very same object twice.
            let is_template =
                |it: &Member| it.address == member.address && it.payload.content() == *content;
            if &*block.name.kind == "kubectl_manifest"
                && content.is_wholly_known()
                && member.payload.content() == *content
                && block.templates.iter().any(is_template)
            {
                let warning =
                    Diagnostic::warning(Code::DuplicateObject, message + ", and is left out");
                diagnostics.push(
                    warning.at(block.header).within(&member.address).hint("remove one of them"),
                );
                repeats.push((member.environment, member.address.clone()));
                continue;
            }
            let error = Diagnostic::error(Code::DuplicateObject, &message)
                .at(block.header)
                .within(&member.address);
            diagnostics.push(error.hint("remove one of them, or give it another name"));
            block.status = Status::Failed(message);
        }
        let stays = |member: &Member| {
            block.status == Status::Converted
                && !repeats
                    .iter()
                    .any(|(at, address)| *at == member.environment && *address == member.address)
        };
        block.instances.retain(stays);
        block.templates.retain(stays);
    }
}
