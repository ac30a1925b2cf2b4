//! Evaluates the wanted blocks of a configuration, and no more than they need.

use super::error::Errors;
use super::module::{Evaluator, ModuleId, ModuleScope, Named};
use super::outline::{BlockId, Outline, SiteId};
use super::{Guard, Instance};
use crate::base::diagnostic::Diagnostic;
use crate::base::ids::IdSlice;
use crate::base::ids::IdVec;
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::Value;

pub struct Evaluation {
    /// In the order of the outline's blocks.
    pub blocks: IdVec<BlockId, EvaluatedBlock>,
    /// Validations that fail.
    pub violations: Vec<Diagnostic>,
    /// Unknowns that the configuration compares with null.
    pub null_tested: Vec<Value>,
    /// What `nonsensitive` was applied to.
    pub revealed: Vec<Value>,
    /// The locals that were used and hold unknowns, those of the root first.
    pub open_locals: Vec<(Name, Value)>,
}

#[derive(Default)]
pub struct EvaluatedBlock {
    pub instances: Vec<Instance>,
    /// Errors in `count` or `for_each`, its own or a module's, each with what it occurs under.
    pub unexpanded: Vec<(Vec<Guard>, Errors)>,
    /// Whether other values of the root variables could change it.
    pub varies: bool,
}

impl<'a> Evaluator<'a> {
    /// `skipped` blocks are left without instances.
    pub fn run(self, outline: &Outline<'a>, skipped: &dyn Fn(BlockId) -> bool) -> Evaluation {
        let mut blocks: IdVec<BlockId, _> =
            outline.blocks().map(|_| EvaluatedBlock::default()).collect();
        let mut walk = Walk { outline, skipped, blocks: &mut blocks };
        walk.module(&self.root(), SiteId::ROOT);
        let scopes: Vec<_> =
            ModuleScope::all(&self).into_iter().map(|id: ModuleId| self.scope(id)).collect();
        // A module that may not exist is not held to its validations.
        let certain = scopes.iter().filter(|scope| scope.here.guards.is_empty());
        let violations = certain.flat_map(ModuleScope::failed_validations).collect();
        if let Some(constants) = self.constants {
            let mut authored = self.machine.authored.take();
            for scope in &scopes {
                authored.note_names(scope);
            }
            constants.authored.borrow_mut().absorb(authored);
        }
        let open_locals = scopes.iter().flat_map(|scope| {
            scope.here.module.locals.keys().filter_map(|name| {
                let value = scope.here.values.finished(&Named::Local(name.clone()))?;
                (!value.is_wholly_known()).then(|| (name.clone(), value))
            })
        });
        Evaluation {
            blocks,
            violations,
            open_locals: open_locals.collect(),
            null_tested: self.machine.null_tested.take(),
            revealed: self.revealed.take(),
        }
    }
}

struct Walk<'w, 'a> {
    outline: &'w Outline<'a>,
    skipped: &'w dyn Fn(BlockId) -> bool,
    blocks: &'w mut IdSlice<BlockId, EvaluatedBlock>,
}

impl<'a> Walk<'_, 'a> {
    fn module(&mut self, scope: &ModuleScope<'_, 'a>, site: SiteId) {
        let (site, pending) = (self.outline.site(site), &scope.evaluator.pending);
        for id in site.own_blocks().filter(|id| !(self.skipped)(*id)) {
            let (resource, block) = (self.outline.block(id).resource, &mut self.blocks[id]);
            let (instances, varies) =
                pending.watching(|| scope.instances(resource, resource.header));
            block.varies |= varies;
            match instances {
                Ok(instances) => {
                    if block.instances.is_empty() {
                        block.instances.reserve_exact(instances.len());
                    }
                    block.instances.extend(instances.iter().map(|(_, instance)| instance.clone()))
                }
                Err(errors) => block.unexpanded.push((scope.here.guards.clone(), errors)),
            }
        }
        for id in site.children.values() {
            let child = self.outline.site(*id);
            let wanted: Vec<BlockId> =
                child.all_blocks().filter(|id| !(self.skipped)(*id)).collect();
            let Some(call) = child.call.filter(|_| !wanted.is_empty()) else { continue };
            let (children, varies) =
                pending.watching(|| scope.children(call, child.module, call.header));
            for block in &wanted {
                self.blocks[*block].varies |= varies;
            }
            match children {
                Ok(instances) => {
                    for (_, instance) in instances.iter() {
                        self.module(&scope.evaluator.scope(*instance), *id);
                    }
                }
                Err(errors) => {
                    for block in wanted {
                        self.blocks[block]
                            .unexpanded
                            .push((scope.here.guards.clone(), errors.clone()));
                    }
                }
            }
        }
    }
}
