//! The tree of module calls and the Kubernetes blocks in it, before any `count` or `for_each`.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::scope::past_limit;
use crate::base::diagnostic::Diagnostic;
use crate::base::ids::id;
use crate::base::limits;
use crate::base::sorted::SortedMap;
use crate::terraform::address::{Address, InstanceKey, ModulePath};
use crate::terraform::config::{Module, ModuleCall, ProviderName, Resource, ResourceName};
use crate::terraform::syntax::ast::Name;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SiteId(usize);

impl SiteId {
    pub const ROOT: Self = Self(0);
}

id!(BlockId);

/// A module as one chain of calls reaches it.
pub struct Site<'a> {
    pub module: &'a Module,
    /// `None` for the root.
    pub call: Option<&'a ModuleCall>,
    pub parent: Option<SiteId>,
    /// The names of the calls, from the root.
    pub path: Vec<Name>,
    pub children: SortedMap<Name, SiteId>,
    own: Range<usize>,
    by_name: FxHashMap<&'a ResourceName, BlockId>,
    /// Its own blocks are followed by those of its children.
    end: usize,
}

impl Site<'_> {
    pub fn own_blocks(&self) -> impl Iterator<Item = BlockId> + use<> {
        self.own.clone().map(BlockId)
    }

    pub fn all_blocks(&self) -> impl Iterator<Item = BlockId> + use<> {
        (self.own.start..self.end).map(BlockId)
    }

    /// What starts the addresses in it: nothing, or `module.a.module.b.`.
    pub fn prefix(&self) -> String {
        ModulePath::of_calls(&self.path).to_string()
    }
}

pub struct OutlineBlock<'a> {
    /// With no instance keys, as a `removed` block names it.
    pub address: Address,
    pub site: SiteId,
    pub resource: &'a Resource,
}

pub struct Outline<'a> {
    sites: Vec<Site<'a>>,
    blocks: Vec<OutlineBlock<'a>>,
}

impl<'a> Outline<'a> {
    pub fn new(
        root: &'a Module,
        wanted: &dyn Fn(&ResourceName) -> bool,
    ) -> Result<Self, Diagnostic> {
        Self::by_address(root, &|address| wanted(address.resource()))
    }

    pub fn by_address(
        root: &'a Module,
        wanted: &dyn Fn(&Address) -> bool,
    ) -> Result<Self, Diagnostic> {
        let mut outline = Self { sites: Vec::new(), blocks: Vec::new() };
        outline.add(root, None, wanted)?;
        Ok(outline)
    }

    fn add(
        &mut self,
        module: &'a Module,
        caller: Option<(SiteId, &'a ModuleCall)>,
        wanted: &dyn Fn(&Address) -> bool,
    ) -> Result<SiteId, Diagnostic> {
        let (id, start) = (SiteId(self.sites.len()), self.blocks.len());
        let mut path = Vec::new();
        if let Some((parent, call)) = caller {
            if self.sites.len() + start > limits::INSTANCES {
                return Err(past_limit("instances", limits::INSTANCES, call.header));
            }
            path.extend(self.site(parent).path.iter().chain([&call.name]).cloned());
        }
        let (parent, call) = caller.unzip();
        let (children, by_name) = Default::default();
        let mut site = Site { module, call, parent, path, children, own: 0..0, by_name, end: 0 };
        let calls = ModulePath::of_calls(&site.path);
        for resource in module.resources.values() {
            let address = Address::new(calls.clone(), resource.name.clone(), InstanceKey::None);
            if wanted(&address) {
                site.by_name.insert(&resource.name, BlockId(self.blocks.len()));
                self.blocks.push(OutlineBlock { address, site: id, resource });
            }
        }
        site.own = start..self.blocks.len();
        self.sites.push(site);
        for call in module.calls.values() {
            if let Some(child) = &call.module {
                let child = self.add(child, Some((id, call)), wanted)?;
                self.sites[id.0].children.insert(call.name.clone(), child);
            }
        }
        self.sites[id.0].end = self.blocks.len();
        Ok(id)
    }

    pub fn site(&self, id: SiteId) -> &Site<'a> {
        &self.sites[id.0]
    }

    pub fn sites(&self) -> impl Iterator<Item = (SiteId, &Site<'a>)> {
        self.sites.iter().enumerate().map(|(at, site)| (SiteId(at), site))
    }

    pub fn block(&self, id: BlockId) -> &OutlineBlock<'a> {
        &self.blocks[id.0]
    }

    pub fn blocks(&self) -> impl Iterator<Item = (BlockId, &OutlineBlock<'a>)> {
        self.blocks.iter().enumerate().map(|(at, block)| (BlockId(at), block))
    }

    pub fn find(&self, site: SiteId, name: &ResourceName) -> Option<BlockId> {
        self.site(site).by_name.get(name).copied()
    }

    /// The provider configuration that a block uses: where it is declared, and its name there.
    pub fn provider(&self, id: BlockId) -> (SiteId, ProviderName) {
        let block = self.block(id);
        let (mut at, mut name) = (block.site, block.resource.provider.clone());
        while let Site { module, call: Some(call), parent: Some(parent), .. } = self.site(at) {
            // A block with nothing but an alias only declares that the caller passes one.
            let configures = |block: &crate::terraform::syntax::ast::Block| {
                !block.body.blocks.is_empty()
                    || block
                        .body
                        .attributes
                        .iter()
                        .any(|a| !matches!(&*a.name, "alias" | "version"))
            };
            if module.providers.get(&name).is_some_and(configures) {
                break;
            }
            name = call.providers.get(&name).cloned().unwrap_or(name);
            at = *parent;
        }
        (at, name)
    }
}
