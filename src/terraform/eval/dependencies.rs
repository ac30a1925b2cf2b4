//! Terraform's own graph: what each block refers to or depends on, found without evaluating.

mod cycles;
mod order;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

pub use order::{Fate, JunctionId, Needs, Order};

use super::outline::{BlockId, Outline, SiteId};
use super::reference::{Reference, picked_output};
use crate::base::sorted::SortedSet;
use crate::terraform::config::{Mode, ModuleCall, Repetition, ResourceName};
use crate::terraform::syntax::ast::{Body, Expr, Name, Step};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Node {
    Variable(Name),
    Local(Name),
    Output(Name),
    Resource(ResourceName),
    /// What all of a module waits for: its call's `count`, `for_each` and `depends_on`.
    Start,
    /// All of a module.
    Whole,
    /// A call of a module that is not installed.
    Missing(Name),
    /// The outputs of such a module, as something that its own arguments need reads them.
    MissingOutputs(Name),
}

type Place = (SiteId, Node);

pub struct Dependencies<'o, 'a> {
    outline: &'o Outline<'a>,
    nodes: IndexSet<Place, FxBuildHasher>,
    edges: Vec<Vec<usize>>,
    /// The sets of nodes that need one another, each after all that it needs.
    components: Vec<Vec<usize>>,
}

impl<'o, 'a> Dependencies<'o, 'a> {
    pub fn new(outline: &'o Outline<'a>) -> Self {
        let mut graph =
            Self { outline, nodes: IndexSet::default(), edges: Vec::new(), components: Vec::new() };
        for (site, module) in outline.sites().map(|(id, site)| (id, site.module)) {
            graph
                .nodes
                .extend(module.resources.keys().map(|name| (site, Node::Resource(name.clone()))));
            let missing = module.calls.values().filter(|call| call.module.is_none());
            graph.nodes.extend(missing.map(|call| (site, Node::Missing(call.name.clone()))));
        }
        while let Some(place) = graph.nodes.get_index(graph.edges.len()).cloned() {
            let targets = Targets::of(outline, &place).into_iter();
            let mut edges: Vec<usize> =
                targets.map(|target| graph.nodes.insert_full(target).0).collect();
            edges.sort_unstable();
            edges.dedup();
            graph.edges.push(edges);
        }
        graph.find_components();
        graph
    }

    fn node(&self, id: BlockId) -> Option<usize> {
        let block = self.outline.block(id);
        self.nodes.get_index_of(&(block.site, Node::Resource(block.resource.name.clone())))
    }

    fn block_at(&self, node: usize) -> Option<BlockId> {
        let (site, Node::Resource(name)) = &self.nodes[node] else { return None };
        self.outline.find(*site, name)
    }

    /// The address of what is at a node, if Terraform applies it and it is not in the outline.
    fn outsider_at(&self, node: usize) -> Option<String> {
        let prefix = |site: &SiteId| self.outline.site(*site).prefix();
        match &self.nodes[node] {
            (site, Node::Resource(name))
                if name.mode == Mode::Managed
                    && !name.is_bootstrap()
                    && self.block_at(node).is_none() =>
            {
                Some(format!("{}{name}", prefix(site)))
            }
            (site, Node::Missing(call) | Node::MissingOutputs(call)) => {
                Some(format!("{}module.{call}", prefix(site)))
            }
            _ => None,
        }
    }

    /// Visits what `starts` lead to. `enter` says whether to go on through a node.
    fn explore(
        &self,
        starts: impl IntoIterator<Item = usize>,
        seen: &mut FxHashSet<usize>,
        mut enter: impl FnMut(usize) -> bool,
    ) {
        let mut queue: Vec<usize> = starts.into_iter().collect();
        while let Some(node) = queue.pop() {
            for target in &self.edges[node] {
                if seen.insert(*target) && enter(*target) {
                    queue.push(*target);
                }
            }
        }
    }

    /// The blocks that any of these waits for, with no other block in between.
    pub fn directly_before(&self, ids: impl IntoIterator<Item = BlockId>) -> SortedSet<BlockId> {
        let mut found = SortedSet::new();
        let starts = ids.into_iter().filter_map(|id| self.node(id));
        self.explore(starts, &mut FxHashSet::default(), |node| {
            let block = self.block_at(node);
            found.extend(block);
            block.is_none()
        });
        found
    }

    /// All the blocks that any of these waits for.
    pub fn all_before(&self, ids: impl IntoIterator<Item = BlockId>) -> SortedSet<BlockId> {
        let mut found = SortedSet::new();
        let starts = ids.into_iter().filter_map(|id| self.node(id));
        self.explore(starts, &mut FxHashSet::default(), |node| {
            found.extend(self.block_at(node));
            true
        });
        found
    }

    /// The root variables that a block's arguments or instances may depend on.
    pub fn variables_of(&self, id: BlockId) -> SortedSet<Name> {
        self.variables_of_all([id])
    }

    pub fn variables_of_all(&self, ids: impl IntoIterator<Item = BlockId>) -> SortedSet<Name> {
        self.variables_under(ids.into_iter().filter_map(|id| self.node(id)))
    }

    /// The root variables that anything but `moved` blocks may depend on.
    pub fn variables_of_rest(&self, moved: &dyn Fn(BlockId) -> bool) -> SortedSet<Name> {
        let stays = |node: &usize| {
            self.block_at(*node).map_or_else(|| self.outsider_at(*node).is_some(), |id| !moved(id))
        };
        let mut found = SortedSet::new();
        self.explore((0..self.edges.len()).filter(stays), &mut FxHashSet::default(), |node| {
            found.extend(self.variable_at(node));
            self.block_at(node).is_none()
        });
        found
    }

    fn variables_under(&self, starts: impl IntoIterator<Item = usize>) -> SortedSet<Name> {
        let mut found = SortedSet::new();
        self.explore(starts, &mut FxHashSet::default(), |node| {
            found.extend(self.variable_at(node));
            self.outsider_at(node).is_none()
        });
        found
    }

    fn variable_at(&self, node: usize) -> Option<Name> {
        let (SiteId::ROOT, Node::Variable(name)) = &self.nodes[node] else { return None };
        Some(name.clone())
    }
}

/// Gathers what one node refers to directly.
struct Targets<'o, 'a> {
    outline: &'o Outline<'a>,
    found: Vec<Place>,
}

impl<'o, 'a> Targets<'o, 'a> {
    fn of(outline: &'o Outline<'a>, (at, node): &Place) -> Vec<Place> {
        let (at, site) = (*at, outline.site(*at));
        let mut targets = Self { outline, found: Vec::new() };
        let caller = site.parent.zip(site.call);
        match node {
            Node::Variable(name) => {
                if let Some((parent, call)) = caller {
                    targets.expressions(parent, call.arguments.get(name), false);
                }
            }
            Node::Local(name) => targets.expressions(at, site.module.locals.get(name), false),
            Node::Output(name) => {
                if let Some(output) = site.module.outputs.get(name) {
                    targets.expressions(at, [&output.value], false);
                    targets.expressions(at, &output.depends_on, true);
                }
            }
            Node::Resource(name) => {
                if let Some(resource) = site.module.resources.get(name) {
                    targets.body(at, &resource.body);
                    for block in &resource.provisioners {
                        targets.body(at, &block.body);
                    }
                    targets.expressions(at, &resource.lifecycle.replace_triggered_by, false);
                    targets.meta_arguments(at, &resource.repetition, &resource.depends_on);
                }
            }
            Node::Start => {
                if let Some((parent, call)) = caller {
                    targets.meta_arguments(parent, &call.repetition, &call.depends_on);
                    targets.found.push((parent, Node::Start));
                }
                return targets.found;
            }
            Node::Whole => {
                targets.found.extend(
                    site.module.resources.keys().map(|name| (at, Node::Resource(name.clone()))),
                );
                for call in site.module.calls.values() {
                    targets.call(at, call, &[], true);
                }
            }
            Node::Missing(name) | Node::MissingOutputs(name) => {
                if let Some(call) = site.module.calls.get(name) {
                    targets.expressions(at, call.arguments.values(), false);
                    targets.meta_arguments(at, &call.repetition, &call.depends_on);
                }
            }
        }
        targets.found.extend(caller.map(|_| (at, Node::Start)));
        targets.found
    }

    fn meta_arguments(&mut self, at: SiteId, repetition: &Repetition, depends_on: &[Expr]) {
        if let Repetition::Count(expression) | Repetition::ForEach(expression) = repetition {
            self.expressions(at, [expression], false);
        }
        self.expressions(at, depends_on, true);
    }

    fn body(&mut self, at: SiteId, body: &Body) {
        body.references(&mut |root, steps, _| self.reference(at, root, steps, false));
    }

    fn expressions<'e>(
        &mut self,
        at: SiteId,
        expressions: impl IntoIterator<Item = &'e Expr>,
        whole_modules: bool,
    ) {
        for expression in expressions {
            expression
                .references(&mut |root, steps, _| self.reference(at, root, steps, whole_modules));
        }
    }

    fn reference(&mut self, at: SiteId, root: &str, steps: &[Step], whole_modules: bool) {
        let module = self.outline.site(at).module;
        match Reference::parse(root, steps) {
            Some((Reference::Variable(name), _)) => self.found.push((at, Node::Variable(name))),
            Some((Reference::Local(name), _)) => self.found.push((at, Node::Local(name))),
            Some((Reference::Resource(name), _)) if module.resources.contains_key(&name) => {
                self.found.push((at, Node::Resource(name)));
            }
            Some((Reference::Module(name), used)) => {
                if let Some(call) = module.calls.get(&name) {
                    self.call(at, call, &steps[used..], whole_modules);
                }
            }
            _ => {}
        }
    }

    fn call(&mut self, at: SiteId, call: &ModuleCall, steps: &[Step], whole: bool) {
        let Some(child) = self.outline.site(at).children.get(&call.name).copied() else {
            self.found.push((at, Node::Missing(call.name.clone())));
            return;
        };
        match picked_output(call, steps) {
            Some(output) => self.found.push((child, Node::Output(output))),
            None if whole => self.found.push((child, Node::Whole)),
            None => {
                let outputs = self.outline.site(child).module.outputs.keys();
                self.found.extend(outputs.map(|output| (child, Node::Output(output.clone()))));
            }
        }
    }
}
