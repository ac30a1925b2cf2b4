//! An output with several roots. Each has a folder of its own and is a [`Project`] there; the
//! settings, the lock and the README are those on top.

mod catalogue;
mod libraries;
mod listing;
mod member;
mod retirement;
mod settings;
mod settle;
mod siblings;
mod top;
mod unmatched;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use catalogue::Catalogue;
pub use listing::{Departure, Listed};
pub use member::{LockedRoot, Member};
pub(super) use member::{top_of, with_sections};
pub(super) use settings::{ROOT_PLACEHOLDER, check_entries};
pub use settle::{Settled, Worked};
use siblings::Siblings;

use super::git::Revision;
use super::open::{Invocation, Project};
use super::real_path;
use super::settings::Recorded;
use crate::base::diagnostic::did_you_mean;
use crate::base::files::path;
use crate::base::ids::{IdSlice, IdVec};
use crate::convert::roots::{RootId, Sites, folder_of};
use crate::terraform::terragrunt::NoRoot;

/// An output folder of either kind.
pub enum Output {
    One(Box<Project>),
    Many(Box<RootSet>),
}

impl Output {
    /// One that `convert` has written. With `roots`, only those are chosen; a root's own folder
    /// chooses that root.
    pub fn open(invocation: Invocation, roots: &[String]) -> Result<Self> {
        let (invocation, own) = from_the_top(invocation);
        Self::of(Project::open_written(invocation)?, roots, own)
    }

    /// One that need not exist yet. With a root's own folder, the flags are for that root.
    pub fn open_or_start(invocation: Invocation) -> Result<Self> {
        let (mut invocation, own) = from_the_top(invocation);
        if let Some(own) = own {
            let top = Project::open_written(Invocation {
                flags: Recorded::default(),
                ..invocation.clone()
            })?;
            let root = top.lock.roots.iter().find(|(_, it)| it.name == path::file_name(&own));
            let (root, _) = root.with_context(|| format!("`{own}` is the folder of no root"))?;
            invocation.flags = settings::for_one_root(invocation.flags, root);
        }
        Self::of(Project::open_or_start(invocation)?, &[], None)
    }

    fn of(top: Project, roots: &[String], own: Option<String>) -> Result<Self> {
        if !top.holds_many_roots() {
            ensure!(roots.is_empty(), "`--root` needs an output that was converted with `--all`");
            ensure!(
                top.lock.roots.is_empty() && top.wanted.roots.is_empty(),
                "`{}` is set up for several roots; give `--all`",
                top.out
            );
            return Ok(Self::One(Box::new(top)));
        }
        let mut set = RootSet::of(top, None)?;
        set.choose(&own.map_or_else(|| roots.to_vec(), |own| vec![own]))?;
        Ok(Self::Many(Box::new(set)))
    }
}

/// The invocation for the whole output, and the root's folder if it named one.
fn from_the_top(invocation: Invocation) -> (Invocation, Option<String>) {
    let out = real_path(&invocation.out);
    match top_of(&out) {
        Some(top) => (Invocation { out: top.into(), ..invocation }, Some(out)),
        None => (invocation, None),
    }
}

pub struct RootSet {
    /// It has the settings and the lock, and is never converted itself.
    pub top: Project,
    catalogue: Arc<Catalogue>,
    chosen: IdVec<RootId, bool>,
}

impl RootSet {
    /// With a revision, the roots are read as they were then.
    pub fn of(top: Project, revision: Option<Arc<Revision>>) -> Result<Self> {
        if !top.lock.blocks.is_empty() || !top.lock.handed_over.is_empty() {
            bail!("`{}` holds a single root; give `--all` a new output folder", top.out);
        }
        let catalogue = Arc::new(Catalogue::discover(&top, revision)?);
        let chosen = catalogue.listed.iter().map(|_| true).collect();
        Ok(Self { top, catalogue, chosen })
    }

    /// Narrows it to some roots. Each is given by its path or its name, or by a folder above it,
    /// which may start at the working directory too.
    fn choose(&mut self, given: &[String]) -> Result<()> {
        if given.is_empty() {
            return Ok(());
        }
        self.chosen.raw.fill(false);
        for word in given {
            let from_here = path::relative(&self.top.source, &real_path(word));
            let as_output = path::relative(&self.top.out, &real_path(word));
            let tests: [&dyn Fn(&Listed) -> bool; 5] = [
                &|it| it.path == path::normalize(word),
                &|it| settings::lies_in(&it.path, &path::normalize(word)),
                &|it| it.name == *word || folder_of(&it.name) == as_output,
                &|it| it.path == from_here,
                &|it| Path::new(word).exists() && settings::lies_in(&it.path, &from_here),
            ];
            let listed = &self.catalogue.listed;
            let Some(test) = tests.iter().find(|test| listed.iter().any(test)) else {
                let guess = did_you_mean(word, listed.iter().map(|it| it.path.as_str()));
                bail!("the output has no root `{word}`{guess}");
            };
            for (id, root) in listed.iter_enumerated() {
                self.chosen[id] |= test(root);
            }
        }
        Ok(())
    }

    pub fn listed(&self) -> &IdSlice<RootId, Listed> {
        &self.catalogue.listed
    }

    pub fn is_chosen(&self, root: RootId) -> bool {
        self.chosen[root]
    }

    pub fn is_narrowed(&self) -> bool {
        self.chosen.contains(&false)
    }

    /// The folders with Kubernetes resources that were not taken for roots.
    pub fn passed_over(&self) -> &[(String, NoRoot)] {
        &self.catalogue.passed_over
    }

    /// The roots whose files would leave the output.
    pub fn departures(&self) -> &[Departure] {
        &self.catalogue.departures
    }

    /// The chosen roots that have a folder, in the order in which to hand them over.
    pub fn projects(&self) -> Result<Vec<Project>> {
        let settled = self.settle(&|project| Ok(project.convert()), &|_, _| ())?;
        let has_work = |root: &RootId| {
            self.listed()[*root].has_files()
                || settled.tally(*root).converted > 0
                || settled.has_failed(*root)
        };
        let chosen = settled.in_order().into_iter().filter(|root| self.is_chosen(*root));
        let open = self.opener(&settled);
        chosen.filter(has_work).map(open).collect()
    }

    /// Opens roots in this thread, each with what the others ask of it.
    pub fn opener<T>(&self, settled: &Settled<T>) -> impl Fn(RootId) -> Result<Project> {
        let siblings = Siblings::new(Arc::clone(&self.catalogue));
        let sites = Sites::of(&settled.nodes);
        move |root| {
            let listed = &self.listed()[root];
            let mut project =
                siblings.project(listed, settled.others[root].clone(), &settled.libraries)?;
            if let Some(member) = &mut project.member {
                member.site = sites.name_of(root);
                member.has_left_terraform = listed.is_frozen || listed.is_retired;
            }
            Ok(project)
        }
    }
}

impl Project {
    /// The output of one root that `convert` has written. It may be a folder under `roots/`.
    pub fn open(invocation: Invocation) -> Result<Self> {
        let out = invocation.out.display().to_string();
        match Output::open(invocation, &[])? {
            Output::One(project) => Ok(*project),
            Output::Many(set) => match <[Self; 1]>::try_from(set.projects()?) {
                Ok([project]) => Ok(project),
                Err(_) => {
                    bail!("`{out}` does not hold just one root; name a folder in its `roots/`")
                }
            },
        }
    }
}
