//! The resources that stay in Terraform, by cause, with the cause that keeps the most first.

use std::cmp::Reverse;

use crate::base::sorted::{Arrange, SortedMap, SortedSet};
use crate::base::words::{counted, listed, printable};
use crate::convert::plan::{Block, Remedy, SecretCause, Status};
use crate::convert::providers::Keep;
use crate::convert::secrets::{Landing, Source};

const NAMED: usize = 3;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Cause<'a> {
    /// The same secrets, whichever fields they reach.
    Secrets(SortedSet<&'a Source>, &'a Remedy),
    Other(&'a Keep),
}

/// A kept block whose instances are not known counts as one.
pub fn instances(block: &Block) -> usize {
    block.addresses.len().max(usize::from(block.status != Status::Converted))
}

/// A paragraph for each cause.
pub fn by_cause(blocks: &[Block]) -> Vec<String> {
    let mut groups: SortedMap<Cause<'_>, Vec<&Block>> = SortedMap::new();
    for block in blocks {
        let Status::Kept(keep) = &block.status else { continue };
        let cause = match keep.secret.as_deref() {
            Some(SecretCause { landings, remedy }) if !landings.is_empty() => {
                Cause::Secrets(landings.iter().map(|it| &it.source).collect(), remedy)
            }
            _ => Cause::Other(keep),
        };
        groups.entry(cause).or_default().push(block);
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.arrange_by_key(|(_, blocks)| Reverse(size(blocks)));
    let paragraph = |(cause, blocks): (Cause<'_>, Vec<&Block>)| {
        let lines = match cause {
            Cause::Secrets(sources, remedy) => for_secrets(&sources, remedy, &blocks),
            Cause::Other(keep) => for_other(keep, &blocks),
        };
        let lines: Vec<_> = lines.iter().map(|line| printable(line)).collect();
        format!("  {}", lines.join("\n      "))
    };
    groups.into_iter().map(paragraph).collect()
}

fn size(blocks: &[&Block]) -> usize {
    blocks.iter().map(|block| instances(block)).sum()
}

fn for_other(keep: &Keep, blocks: &[&Block]) -> Vec<String> {
    let mut named: Vec<_> = blocks.iter().take(NAMED).map(|it| it.address.to_string()).collect();
    named.extend((blocks.len() > NAMED).then(|| format!("and {} more", blocks.len() - NAMED)));
    vec![
        format!("{} because {}", size(blocks), keep.cause),
        named.join(", "),
        format!("Way forward: {}", keep.way_forward),
    ]
}

fn for_secrets(sources: &SortedSet<&Source>, remedy: &Remedy, blocks: &[&Block]) -> Vec<String> {
    let names: Vec<String> = sources.iter().map(ToString::to_string).collect();
    let verb = if names.len() == 1 { "keeps" } else { "keep" };
    let mut heading =
        format!("{} {verb} {}", listed(&names, NAMED), counted(size(blocks), "resource"));
    if blocks.iter().flat_map(|block| landings(block)).all(Landing::is_name) {
        let subject = if names.len() == 1 { "it is" } else { "each is" };
        heading = format!("{heading}; {subject} only used as a name");
    }
    let mut lines = vec![heading];
    for block in blocks.iter().take(NAMED) {
        let fields: SortedSet<_> = landings(block).map(|it| it.field.to_string()).collect();
        let fields = listed(&Vec::from_iter(fields), NAMED);
        lines.push(format!("{} carries a secret in {fields}", block.address));
    }
    let addresses: Vec<_> = blocks.iter().take(NAMED).map(|block| &block.address).collect();
    let mut way_forward = format!("Way forward: {}", remedy.text(&addresses));
    if blocks.len() > NAMED {
        lines.push(format!("and {} more", blocks.len() - NAMED));
        way_forward.push_str(". In an address, * matches any text");
    }
    lines.push(way_forward);
    lines
}

fn landings(block: &Block) -> impl Iterator<Item = &Landing> {
    let cause = match &block.status {
        Status::Kept(keep) => keep.secret.as_deref(),
        _ => None,
    };
    cause.into_iter().flat_map(|cause| &cause.landings)
}
