//! Finds the folders to convert, for a user who pointed at the top of a repository.

use std::rc::Rc;

use super::load::Loader;
use super::{Mode, Module};
use crate::base::diagnostic::Sources;
use crate::base::files::{EntryKind, Files, is_terraform, path};
use crate::base::sorted::{Arrange, SortedSet};

/// The file that makes a folder a Terragrunt unit.
pub const TERRAGRUNT_FILE: &str = "terragrunt.hcl";
const RUN_BY_TERRAGRUNT: [&str; 3] =
    [TERRAGRUNT_FILE, "terragrunt.hcl.json", "terragrunt.stack.hcl"];

#[derive(Debug, Clone)]
pub struct Root {
    pub folder: String,
    pub module: Rc<Module>,
    /// What a unit or a stack holds is not known until its Terragrunt file is evaluated.
    pub is_terragrunt_unit: bool,
    pub reaches_kubernetes: bool,
    pub may_hide_kubernetes: bool,
    pub evidence: Evidence,
    /// The folders of the modules that it reaches, with its own.
    pub modules: Vec<String>,
}

/// What shows that Terraform is run in a folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    None,
    /// A `provider` block, or a var file.
    Configuration,
    /// A backend, or a state file.
    State,
}

impl Evidence {
    fn of(module: &Module, entries: &[(String, EntryKind)]) -> Self {
        let has_file = |part: &str| entries.iter().any(|(name, _)| name.contains(part));
        if module.backend.is_some() || has_file(".tfstate") {
            Self::State
        } else if !module.providers.is_empty() || has_file(".tfvars") {
            Self::Configuration
        } else {
            Self::None
        }
    }
}

/// Each folder of Terraform that no other folder calls as a module, and each Terragrunt unit, in
/// the order of their paths. Broken files are passed over.
pub fn find_roots(files: &dyn Files) -> Vec<Root> {
    let sources = Sources::default();
    let mut loader = Loader::new(files, &sources);
    let mut roots = Vec::new();
    let mut called = SortedSet::new();
    let mut visited = SortedSet::new();
    let mut pending = vec![".".to_owned()];
    while let Some(folder) = pending.pop() {
        let entries = files.list(&folder).unwrap_or_default();
        let is_terragrunt_unit =
            entries.iter().any(|(name, _)| RUN_BY_TERRAGRUNT.contains(&name.as_str()));
        let has_code = entries.iter().any(|(name, _)| is_terraform(name));
        let module = has_code
            .then(|| loader.module(&folder, &folder).ok())
            .flatten()
            .map(|loaded| loaded.module);
        for (name, kind) in &entries {
            if *kind == EntryKind::Folder && !name.starts_with('.') && name != "node_modules" {
                let real = files.resolve(&path::join(&folder, name));
                if !real.starts_with("..") && visited.insert(real.clone()) {
                    pending.push(real);
                }
            }
        }
        let calls = module.iter().flat_map(|module| module.calls.values());
        let callees = calls.filter_map(|call| call.module.as_ref()).map(|callee| &callee.folder);
        called.extend(callees.cloned());
        if is_terragrunt_unit || module.is_some() {
            let module = module.unwrap_or_default();
            roots.push(Root {
                folder,
                module: Rc::clone(&module),
                is_terragrunt_unit,
                reaches_kubernetes: module.reaches_kubernetes(),
                may_hide_kubernetes: module.may_hide_kubernetes(),
                evidence: Evidence::of(&module, &entries),
                modules: module.reached().iter().map(|it| it.folder.clone()).collect(),
            });
        }
    }
    roots.retain(|root| root.is_terragrunt_unit || !called.contains(&root.folder));
    roots.arrange_by(|left, right| left.folder.cmp(&right.folder));
    roots
}

impl Module {
    /// Whether this module, or one that it calls, has a resource that puts objects in a cluster.
    pub fn reaches_kubernetes(&self) -> bool {
        const PROVIDERS: [&str; 8] =
            ["argocd", "flux", "helm", "helmfile", "k8s", "kubectl", "kubernetes", "kustomization"];
        self.reached().iter().flat_map(|module| module.resources.keys()).any(|name| {
            let provider = name.kind.split('_').next();
            name.mode == Mode::Managed
                && provider.is_some_and(|provider| PROVIDERS.contains(&provider))
        })
    }

    /// Whether it is set up for a cluster, and calls a module that is not installed.
    pub fn may_hide_kubernetes(&self) -> bool {
        let mut providers = self.providers.keys();
        providers.any(|provider| matches!(&*provider.name, "kubernetes" | "kubectl" | "helm"))
            && self.reached().iter().flat_map(|it| it.calls.values()).any(|it| it.module.is_none())
    }

    /// This module and all that it calls, each once.
    pub fn reached(&self) -> Vec<&Self> {
        let mut seen = SortedSet::new();
        let mut modules = vec![self];
        let mut next = 0;
        while let Some(module) = modules.get(next).copied() {
            let callees = module.calls.values().filter_map(|call| call.module.as_deref());
            modules.extend(callees.filter(|callee| seen.insert(&callee.folder)));
            next += 1;
        }
        modules
    }
}
