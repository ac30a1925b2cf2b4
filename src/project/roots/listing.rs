//! Decides which roots the output holds, and under which names.

use anyhow::{Result, bail};

use super::LockedRoot;
use super::catalogue::{Catalogue, in_settings};
use crate::base::diagnostic::{Code, Diagnostic, Located};
use crate::base::json::text;
use crate::base::label::{LONGEST_NAME, is_label, nearest_label};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::library::LibraryModules;
use crate::convert::roots::folder_of;
use crate::project::Project;
use crate::terraform::terragrunt::Roots;

/// A root of the output.
#[derive(Debug, Clone)]
pub struct Listed {
    /// From `source`.
    pub path: String,
    pub name: String,
    pub cluster: Option<String>,
    pub is_retired: bool,
    /// Whether only the lock tells of it: it was handed over, and its Terraform is no longer read.
    pub is_frozen: bool,
    pub(super) locked: Option<LockedRoot>,
}

impl Listed {
    pub fn has_files(&self) -> bool {
        self.locked.as_ref().is_some_and(LockedRoot::has_files)
    }

    pub fn is_handed_over(&self) -> bool {
        self.locked.as_ref().is_some_and(LockedRoot::is_handed_over)
    }

    /// Those that its charts use, but for the charts that are handed over.
    pub(super) fn libraries(&self) -> LibraryModules {
        self.modules_at("/libraries")
    }

    pub(super) fn handed_over_libraries(&self) -> LibraryModules {
        self.modules_at("/carried/libraries")
    }

    /// A lock in which they are damaged is refused when the root is opened.
    fn modules_at(&self, pointer: &str) -> LibraryModules {
        let listed = self.locked.as_ref().and_then(|it| it.lock.pointer(pointer)?.as_object());
        let entries = listed.into_iter().flatten().filter(|(name, _)| is_label(name, LONGEST_NAME));
        entries.map(|(name, module)| (name.clone(), text(module).to_owned())).collect()
    }
}

/// A root whose folder would go, as it is gone, left out or renamed.
#[derive(Debug, Clone)]
pub struct Departure {
    pub path: String,
    pub(super) locked: LockedRoot,
}

impl Departure {
    pub fn refusal(&self) -> Diagnostic {
        let folder = folder_of(&self.locked.name);
        let message = format!(
            "the root `{}` is gone, left out or renamed, so `{folder}` would be removed",
            self.path
        );
        let hint = "its Applications could prune the live objects; make sure that they do not, \
                    then give `--accept-moves`";
        Diagnostic::error(Code::NoLongerConverted, message).hint(hint)
    }
}

pub(super) fn list(catalogue: &mut Catalogue, top: &Project, roots: Roots) -> Result<()> {
    let exclude = |path: &str| catalogue.known.get(path).and_then(|it| it.wanted.exclude);
    let mut read: SortedSet<String> =
        roots.found.into_iter().filter(|it| exclude(it) != Some(true)).collect();
    let mut passed_over = Vec::new();
    for (path, cause) in roots.passed_over {
        match exclude(&path) {
            Some(false) => drop(read.insert(path)),
            Some(true) => {}
            None => passed_over.push((path, cause)),
        }
    }
    let handed_over = top.lock.roots.iter().filter(|(_, locked)| locked.is_handed_over());
    let paths: SortedSet<&String> = read.iter().chain(handed_over.map(|(path, _)| path)).collect();
    if paths.is_empty() {
        bail!(no_roots(passed_over.first()));
    }

    let mut names = given_names(catalogue, top, &paths)?;
    let mut taken: SortedSet<String> = names.values().cloned().collect();
    taken.extend(top.lock.roots.values().map(|locked| locked.name.clone()));
    for path in paths {
        let settings = &catalogue.known[path].wanted;
        let name = names.remove(path).unwrap_or_else(|| new_name(path, top, &mut taken));
        let locked = top.lock.roots.get(path);
        let listed = Listed {
            path: path.clone(),
            cluster: settings.cluster.clone(),
            is_retired: settings.retired == Some(true),
            is_frozen: !read.contains(path),
            locked: locked.filter(|locked| locked.name == name).cloned(),
            name,
        };
        if let Some(locked) = locked.filter(|it| it.is_handed_over() && it.name != listed.name) {
            let message =
                format!("`{path}` was handed over as `{}`, and must keep that name", locked.name);
            bail!(in_settings(top, message));
        }
        catalogue.listed.push(listed);
    }
    for (path, locked) in top.lock.roots.iter().filter(|(_, locked)| locked.has_files()) {
        if !catalogue.listed.iter().any(|it| it.path == *path && it.locked.is_some()) {
            catalogue.departures.push(Departure { path: path.clone(), locked: locked.clone() });
        }
    }
    catalogue.passed_over = passed_over;
    Ok(())
}

/// An error, so that a wrong path cannot empty the output.
fn no_roots(passed_over: Option<&(String, impl std::fmt::Display)>) -> Located {
    let error = Diagnostic::error(Code::NoResources, "no root here has a Kubernetes resource");
    let hint = match passed_over {
        Some((path, cause)) => format!(
            "`{path}` was taken for {cause}; convert it by itself, or set `exclude = false` for \
             it in tf2argo.toml"
        ),
        None => "name the folder that holds your roots; if their resources are in remote modules, \
                 run `terraform get` first"
            .to_owned(),
    };
    error.hint(hint).into()
}

/// Those from the settings, and else from the lock, so that a new root renames no old one.
fn given_names(
    catalogue: &Catalogue,
    top: &Project,
    paths: &SortedSet<&String>,
) -> Result<SortedMap<String, String>> {
    let mut owners: SortedMap<String, &String> = SortedMap::new();
    for path in paths {
        let locked = top.lock.roots.get(*path).map(|locked| &locked.name);
        let Some(name) = catalogue.known[*path].wanted.name.as_ref().or(locked) else { continue };
        let former = top.lock.roots.iter().find(|(other, it)| other != path && it.name == *name);
        if let Some(other) = owners.insert(name.clone(), path).or(former.map(|(other, _)| other)) {
            bail!(in_settings(
                top,
                format!("the roots `{other}` and `{path}` are both named `{name}`")
            ));
        }
    }
    Ok(owners.into_iter().map(|(name, path)| (path.clone(), name)).collect())
}

/// As much of the path as fits, from its end.
fn new_name(path: &str, top: &Project, taken: &mut SortedSet<String>) -> String {
    /// Leaves room for a number.
    const LONGEST: usize = LONGEST_NAME - 4;
    let starts = std::iter::once(0).chain(path.match_indices('/').map(|(at, _)| at + 1));
    let mut tails = starts.filter_map(|start| nearest_label(&path[start..], usize::MAX));
    let stem = tails
        .find(|tail| tail.len() <= LONGEST)
        .or_else(|| nearest_label(path.rsplit('/').next()?, LONGEST));
    let stem = stem.or_else(|| nearest_label(&top.settings.name, LONGEST)).unwrap_or_default();
    let mut name = stem.clone();
    let mut number = 1;
    while !taken.insert(name.clone()) {
        number += 1;
        name = format!("{stem}-{number}");
    }
    name
}
