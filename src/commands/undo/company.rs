//! The roots of one undo. A module that was edited for several units comes back for all at once.
//!
//! Those of them that are for one cluster must be undone together. Across clusters it is as with
//! environments: Argo CD lets go of one after another, and the last run restores the code.

use anyhow::{Result, bail};

use super::code::Restoration;
use super::{Arguments, restoration_of};
use crate::base::sorted::{Arrange, SortedMap, SortedSet};
use crate::commands::adopt::Stopped;
use crate::commands::console;
use crate::commands::handover::moments::{Archive, checkout_of};
use crate::commands::roots::{self, RootFlags};
use crate::project::{Invocation, Project, SETTINGS_FILE};
use crate::terraform::terragrunt::{Rooted, Survey};

pub struct Company {
    /// Those whose cluster this run works on.
    pub chosen: Vec<Restoration>,
    /// The other units that run one of their modules.
    partners: Vec<Restoration>,
}

/// An environment that Argo CD has not let go of.
pub struct Awaited<'a> {
    pub project: &'a Project,
    pub environment: Option<&'a str>,
}

impl Company {
    /// Stops unless the chosen roots' modules can come back for all that run them.
    pub fn of(
        chosen: Vec<Restoration>,
        arguments: &Arguments,
        invocation: &Invocation,
        archive: &Archive,
    ) -> Result<Self> {
        let users = users_of_modules(&chosen)?;
        let mut company = Self { chosen, partners: Vec::new() };
        let Some(first) = company.chosen.first().map(|it| &it.project) else { return Ok(company) };
        let mut absent: SortedSet<&String> = users.values().flatten().collect();
        for restoration in &company.chosen {
            absent.remove(&restoration.project.source);
        }
        let roots: Vec<String> = absent.into_iter().filter_map(|it| first.root_at(it)).collect();
        if !roots.is_empty() {
            let invocation = Invocation { out: first.top().into(), ..invocation.clone() };
            for project in (RootFlags { roots }).projects(invocation)? {
                company.partners.extend(restoration_of(project, archive)?);
            }
        }
        company.refuse_strangers(&users)?;
        company.refuse_those_left_out(arguments)?;
        for partner in &company.partners {
            partner.ensure_whole()?;
        }
        Ok(company)
    }

    pub fn all(&self) -> impl Iterator<Item = &Restoration> {
        self.chosen.iter().chain(&self.partners)
    }

    /// What must be undone before a root's Terraform is restored. Its own environments come first.
    pub fn awaited_by<'a>(&'a self, root: &'a Restoration) -> Vec<Awaited<'a>> {
        let mut awaited = Vec::new();
        for restoration in [root].into_iter().chain(self.sharing_with(root)) {
            let project = &restoration.project;
            let left = restoration.environments_left().into_iter();
            awaited.extend(left.map(|environment| Awaited { project, environment }));
        }
        awaited
    }

    fn sharing_with<'a>(&'a self, root: &Restoration) -> impl Iterator<Item = &'a Restoration> {
        self.all().filter(move |other| {
            root.module.is_some()
                && other.module == root.module
                && other.project.source != root.project.source
        })
    }

    fn refuse_strangers(&self, users: &SortedMap<String, Vec<String>>) -> Result<()> {
        let modules: SortedMap<&String, _> =
            self.all().map(|it| (&it.project.source, it.module.as_ref())).collect();
        for (module, users) in users {
            if let Some(stranger) = users.iter().find(|it| modules.get(it) != Some(&Some(module))) {
                bail!(Stopped(format!(
                    "`{}` runs the code in `{}` too, or cannot be read. It was not handed over \
                     with it, and would get its resources. Point it at a copy of that folder, or \
                     mend it, and run this again",
                    console::shown(stranger),
                    console::shown(module)
                )));
            }
        }
        Ok(())
    }

    fn refuse_those_left_out(&self, arguments: &Arguments) -> Result<()> {
        let asked = arguments.cluster.environment();
        let is_left_out = |partner: &&Restoration| {
            let project = &partner.project;
            let environment = roots::environment_of(project, asked);
            let is_here = |it: &Restoration| {
                it.module == partner.module && roots::is_same_site(&it.project, project)
            };
            partner.environments_left().iter().any(|it| environment.is_none() || *it == environment)
                && self.chosen.iter().any(is_here)
        };
        let left_out: Vec<&Restoration> = self.partners.iter().filter(is_left_out).collect();
        let Some(Restoration { project, module: Some(module), .. }) = left_out.first() else {
            return Ok(());
        };
        let all = self.chosen.iter().chain(left_out.iter().copied());
        let mut roots: Vec<String> =
            all.filter_map(|it| project.root_at(&it.project.source)).collect();
        roots.arrange();
        bail!(Stopped(format!(
            "`{}` runs the code in `{}` too, and would get its resources back with no imports. \
             Undo them together:\n  {}\nIf they are for different clusters, give each its \
             `cluster` in {SETTINGS_FILE} instead",
            console::shown(&project.source),
            console::shown(module),
            arguments.for_roots(project.top(), &roots)
        )))
    }
}

/// By each module that is restored in place: the folders of all that run it, or may.
fn users_of_modules(chosen: &[Restoration]) -> Result<SortedMap<String, Vec<String>>> {
    let mut users = SortedMap::new();
    let mut surveys = SortedMap::new();
    for Restoration { project, module, .. } in chosen {
        let Some(module) = module.as_ref().filter(|it| !users.contains_key(*it)) else { continue };
        let top = checkout_of(project)?.top;
        let disk = project.files();
        let files = &Rooted::at(&disk, &top);
        let survey = surveys.entry(top).or_insert_with(|| {
            project.in_surroundings(|surroundings| Survey::of(files, &surroundings))
        });
        let folders = survey.users_of(files, module).into_iter().map(str::to_owned);
        users.insert(module.clone(), folders.collect());
    }
    Ok(users)
}
