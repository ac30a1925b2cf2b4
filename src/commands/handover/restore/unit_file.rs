//! Takes a handover back out of a unit's `terragrunt.hcl`.

use super::merge::{Moved, Versions, lines_taken_back};

use crate::commands::console;
use crate::commands::handover::rewrite::removal::without_blocks;
use crate::commands::handover::rewrite::text::{edited, with_comments};
use crate::commands::handover::rewrite::unit::file::{appending, source_block, source_edit};
use crate::commands::handover::rewrite::unit::generated::LABEL;
use crate::terraform::syntax::ast::Block;
use crate::terraform::syntax::parse_lone_body;

/// The generated helm provider stays, since Terraform needs it to remove the bootstrap.
pub fn taken_back(versions: Versions<'_>, moved: &Moved) -> String {
    let is_handovers = |old: &str, new: &str| {
        new.contains("tf2argo") || new.replacen("merge(", "", 1) == old || moved.is_named_in(old)
    };
    if provider_in(versions.before).is_some() {
        return lines_taken_back(versions, &is_handovers);
    }
    let after = &without_provider(versions.after);
    let now = &without_provider(versions.now);
    let new = lines_taken_back(Versions { after, now, ..versions }, &is_handovers);
    match provider_in(versions.now) {
        Some(block) => edited(&new, 0..new.len(), vec![appending(&new, &format!("\n{block}"))]),
        None => new,
    }
}

/// `text` with the `source` that `other` has.
pub fn with_source_of(other: &str, text: &str) -> String {
    let body = parse_lone_body(other).0;
    let source = body.blocks_of("terraform").find_map(|block| block.body.attribute("source"));
    let Some(source) = source.map(|it| &other[it.value.span.range()]) else {
        return text.to_owned();
    };
    let edit = source_edit(text, &parse_lone_body(text).0, source)
        .unwrap_or_else(|| appending(text, &format!("\n{}", source_block(source))));
    edited(text, 0..text.len(), vec![edit])
}

/// If the restored file at a place still has the provider.
pub fn remark(place: &str, bytes: &[u8]) -> Option<String> {
    provider_in(&String::from_utf8_lossy(bytes))?;
    Some(format!(
        "The `generate \"{LABEL}\"` block in {} is needed until the apply has removed the bootstrap.",
        console::shown(place)
    ))
}

fn is_provider(block: &Block) -> bool {
    &*block.kind == "generate" && block.labels.concat() == LABEL
}

/// With the comment above it.
fn provider_in(text: &str) -> Option<&str> {
    let body = parse_lone_body(text).0;
    let block = body.blocks.iter().find(|block| is_provider(block))?;
    Some(&text[with_comments(text, block.span.range(), 0)])
}

fn without_provider(text: &str) -> String {
    edited(text, 0..text.len(), without_blocks(text, &parse_lone_body(text).0, &is_provider))
}
