//! Finds the module calls that go altogether, since their private copies would be empty.

use super::Context;
use super::additions::Additions;
use super::code::{CodeFile, is_passive, values_read};
use super::modules::is_own;
use super::strip::resource_name;
use crate::base::diagnostic::Diagnostic;
use crate::base::sorted::SortedSet;
use crate::terraform::eval::{Reference, SiteId};
use crate::terraform::syntax::ast::Name;

/// Among the calls of one site, whose files are `code`.
pub fn calls(
    context: &Context<'_>,
    additions: &Additions,
    site: SiteId,
    code: &[CodeFile],
) -> Result<SortedSet<Name>, Diagnostic> {
    let mut spent = SortedSet::new();
    if context.options.bootstrap_only || code.iter().any(CodeFile::is_json) {
        return Ok(spent);
    }
    let mut read = SortedSet::new();
    for block in code.iter().flat_map(|file| &file.body.blocks) {
        if !matches!(&*block.kind, "moved" | "removed") {
            values_read(&block.body, &mut |root, steps| {
                if let Some((Reference::Module(name), _)) = Reference::parse(root, steps) {
                    read.insert(name);
                }
            });
        }
    }
    for (name, child) in &context.outline.site(site).children {
        let mut blocks = context.outline.site(*child).all_blocks();
        if !read.contains(name)
            && blocks.any(|block| context.plan.blocks[block].moves())
            && would_be_copied(context, *child)
            && is_hollow(context, additions, *child)?
        {
            spent.insert(name.clone());
        }
    }
    Ok(spent)
}

fn would_be_copied(context: &Context<'_>, site: SiteId) -> bool {
    let folder = &context.outline.site(site).module.folder;
    let mut sharing = context.outline.sites().filter(|(_, other)| other.module.folder == *folder);
    !is_own(folder)
        || sharing.any(|(_, other)| other.all_blocks().any(|it| !context.plan.blocks[it].moves()))
}

/// Whether nothing would be left in it that acts, or that the bootstrap needs.
fn is_hollow(
    context: &Context<'_>,
    additions: &Additions,
    site: SiteId,
) -> Result<bool, Diagnostic> {
    let own = context.outline.site(site);
    if additions.exports.contains_key(&site) || own.children.len() < own.module.calls.len() {
        return Ok(false);
    }
    for file in CodeFile::all_in(context.files, context.sources, &own.module.folder)? {
        let acts = file.body.blocks.iter().any(|block| match resource_name(block) {
            Some(name) => context.moved(site, &name).is_none(),
            None => &*block.kind != "module" && !is_passive(&block.kind),
        });
        if acts || file.is_json() {
            return Ok(false);
        }
    }
    for child in own.children.values() {
        if !is_hollow(context, additions, *child)? {
            return Ok(false);
        }
    }
    Ok(true)
}
