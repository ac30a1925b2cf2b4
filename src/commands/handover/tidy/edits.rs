//! Takes dead declarations out of Terraform's files.

use super::usage::{Declaration, Symbol};
use crate::base::sorted::SortedSet;
use crate::commands::handover::rewrite::code::CodeFile;
use crate::commands::handover::rewrite::removal::{
    without_arguments, without_blocks, without_items,
};
use crate::commands::handover::rewrite::text::Edit;
use crate::terraform::config::Module;
use crate::terraform::eval::Reference;
use crate::terraform::syntax::ast::{Attribute, Block, Expr, ExprKind};

/// The folders of the modules that some call still leads to.
pub fn still_reached<'a>(root: &'a Module, dead: &SortedSet<Declaration>) -> SortedSet<&'a str> {
    let mut reached = SortedSet::new();
    let mut pending = vec![root];
    while let Some(module) = pending.pop() {
        if reached.insert(module.folder.as_str()) {
            let calls = module.calls.values();
            let calls = calls
                .filter(|call| !dead.contains(&Symbol::Call(call.name.clone()).of(&module.folder)));
            pending.extend(calls.filter_map(|call| call.module.as_deref()));
        }
    }
    reached
}

pub fn without_dead(module: &Module, file: &CodeFile, dead: &SortedSet<Declaration>) -> Vec<Edit> {
    let is_dead = |symbol: Symbol| dead.contains(&symbol.of(&module.folder));
    let is_dead_local = |local: &Attribute| is_dead(Symbol::Local(local.name.clone()));
    let is_gone = |block: &Block| match &block.body.attributes[..] {
        locals @ [_, ..] if &*block.kind == "locals" => locals.iter().all(is_dead_local),
        _ => Symbol::declared_by(block).is_some_and(is_dead),
    };
    let is_dead_call = |item: &Expr| {
        let mut found = false;
        item.references(&mut |root, steps, _| {
            if let Some((Reference::Module(name), _)) = Reference::parse(root, steps) {
                found |= is_dead(Symbol::Call(name));
            }
        });
        found
    };
    let mut edits = without_blocks(&file.text, &file.body, &is_gone);
    for block in file.body.blocks.iter().filter(|block| !is_gone(block)) {
        if &*block.kind == "locals" {
            edits.extend(without_arguments(&file.text, &block.body, &is_dead_local));
            continue;
        }
        let mut waits_for_nothing = false;
        if let Some(ExprKind::Tuple(items)) =
            block.body.attribute("depends_on").map(|it| &it.value.kind)
        {
            let gone: Vec<bool> = items.iter().map(is_dead_call).collect();
            waits_for_nothing = !gone.is_empty() && !gone.contains(&false);
            edits.extend(without_items(&file.text, items, &gone));
        }
        let callee = match Symbol::declared_by(block) {
            Some(Symbol::Call(name)) => module.calls.get(&name).and_then(|it| it.module.as_ref()),
            _ => None,
        };
        edits.extend(without_arguments(
            &file.text,
            &block.body,
            &|argument| match &*argument.name {
                "depends_on" => waits_for_nothing,
                _ => callee.is_some_and(|it| {
                    dead.contains(&Symbol::Variable(argument.name.clone()).of(&it.folder))
                }),
            },
        ));
    }
    edits
}
