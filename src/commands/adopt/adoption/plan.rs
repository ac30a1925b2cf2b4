//! What an adoption will do, and what stands in its way.

use std::fmt;

use anyhow::{Result, ensure};
use serde_json::Value as Json;

use super::{Options, cleanup, readiness, sync};
use crate::base::json::{items, text};
use crate::base::sorted::SortedSet;
use crate::base::words::counted;
use crate::commands::cluster::fix::Protection;
use crate::commands::cluster::report::{advice, tally};
use crate::commands::cluster::survey::{Child, Gap, Subject, survey};
use crate::commands::cluster::{Progress, Site};
use crate::convert::argocd::Application;
use crate::convert::history::ApplicationNeeds;
use crate::convert::kubernetes::{GroupKind, Identity};

pub struct Adoption<'a> {
    site: &'a Site,
    options: Options<'a>,
    steps: Vec<Step>,
}

pub(super) struct Step {
    /// As it was when the plan was made.
    pub live: Application,
    pub child: Child,
    /// The paths of the Helm release records to delete.
    pub records: Vec<String>,
    /// While there is one, it is not synced.
    obstacles: Vec<String>,
}

impl<'a> Adoption<'a> {
    pub fn plan(site: &'a Site, options: Options<'a>, progress: Progress<'_>) -> Result<Self> {
        let lives = readiness::live_children(site, options, progress)?;
        let names: Vec<&str> = lives.iter().map(Application::name).collect();
        for name in options.chosen {
            let known = names.join(", ");
            ensure!(
                names.contains(&name.as_str()),
                "there is no Application `{name}`; there are {known}"
            );
        }
        let subject =
            |live| Subject { application: readiness::with_exact_versions(live), live: None };
        let children = survey(site, &lives.iter().map(subject).collect::<Vec<_>>(), progress)?;
        let mut steps: Vec<Step> = Vec::new();
        for (live, child) in lives.into_iter().zip(children) {
            if !options.chosen.is_empty() && options.chosen.iter().all(|it| it != live.name()) {
                continue;
            }
            let mut step = Step { live, child, records: Vec::new(), obstacles: Vec::new() };
            step.obstacles = match readiness::obstacle(site, &step.live)? {
                Some(obstacle) => vec![obstacle],
                None => step.harms(),
            };
            let holds_it_up = |other: &&Step| {
                !other.is_free() && depends_on(&step.live, &other.live, options.needs)
            };
            if let Some(other) = steps.iter().find(holds_it_up)
                && step.is_free()
                && !step.is_done()
            {
                let cause = format!("{} depends on {}", step.live.name(), other.live.name());
                step.obstacles.push(cause);
            }
            let is_release = site.folder.is_release(&step.live);
            if options.removes_helm_records && is_release && step.is_free() {
                let cluster = site.cluster_of(&step.live).map_err(anyhow::Error::msg)?;
                step.records =
                    cluster.helm_records(step.live.target_namespace(), step.live.release_name())?;
            }
            steps.push(step);
        }
        Ok(Self { site, options, steps })
    }

    pub fn obstacles(&self) -> Vec<&str> {
        self.steps.iter().flat_map(|step| &step.obstacles).map(String::as_str).collect()
    }

    /// Whether anything is left to do that nothing stands in the way of.
    pub fn has_work(&self) -> bool {
        self.free_steps().any(|step| !step.is_done() || !step.records.is_empty())
    }

    fn free_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.is_free())
    }

    /// Whether every object stays as it is, but for Argo CD's annotations.
    pub fn alters_nothing(&self) -> bool {
        self.steps.iter().all(|step| step.is_free() && step.child.is_quiet())
    }

    /// Tells `progress` one line for each thing that is done, and gives a closing one.
    pub fn carry_out(&self, progress: Progress<'_>) -> Result<String> {
        ensure!(!self.options.is_dry_run, "a dry run syncs nothing");
        let count = self.free_steps().count();
        for (number, step) in (1..).zip(self.free_steps()) {
            let say = |line: &str| {
                progress(&format!("[{number}/{count}] {}: {line}", step.live.name()));
            };
            let cluster = self.site.cluster_of(&step.live).map_err(anyhow::Error::msg)?;
            if step.is_done() {
                say("already adopted");
            } else {
                say("syncing without hooks");
                if !sync::first_sync(self.site, &step.live, self.options.patience)? {
                    say(
                        "warning: it stays OutOfSync, so automation would sync it again, with hooks",
                    );
                }
                sync::confirm_untouched(cluster, &step.child)?;
            }
            let cleared = cleanup::clear_field_managers(cluster, &step.child)?;
            if cleared > 0 {
                say(&format!(
                    "cleared Terraform's field manager on {}",
                    counted(cleared, "object")
                ));
            }
        }
        // Last, since while the records are there the releases can go back to Terraform.
        for step in self.steps.iter().filter(|step| !step.records.is_empty()) {
            let cluster = self.site.cluster_of(&step.live).map_err(anyhow::Error::msg)?;
            cleanup::delete(cluster, &step.records)?;
            let records = counted(step.records.len(), "Helm release record");
            progress(&format!("{}: removed {records}", step.live.name()));
        }
        let objects = self.free_steps().map(|step| step.child.findings.len()).sum();
        Ok(format!(
            "Argo CD has {} in {}. No UID, pod template or Secret changed.",
            counted(objects, "object"),
            counted(count, "Application")
        ))
    }
}

/// Where the lock does not know both, any earlier wave counts.
fn depends_on(later: &Application, earlier: &Application, needs: &ApplicationNeeds) -> bool {
    match needs.get(later.name()) {
        Some(needed) if needs.contains_key(earlier.name()) => needed.contains(earlier.name()),
        _ => earlier.wave() < later.wave(),
    }
}

impl Step {
    fn is_free(&self) -> bool {
        self.obstacles.is_empty()
    }

    fn harms(&self) -> Vec<String> {
        let name = self.live.name();
        if let Some(Gap::Skipped(reason) | Gap::Unrendered(reason)) = &self.child.gap {
            return vec![format!("{name} cannot be checked: {reason}")];
        }
        let mut obstacles = self.child.obstacles();
        let rendered = Named::among(self.child.findings.iter().map(|it| it.identity.clone()));
        let is_own_namespace =
            |it: &Identity| it.kind.is("", "Namespace") && it.name == self.live.target_namespace();
        let unseen = self.managed().filter(|it| !rendered.has(it) && !is_own_namespace(it));
        obstacles.extend(unseen.map(|identity| {
            format!(
                "Argo CD renders {identity} for {name}, but Helm here does not, so it is unchecked"
            )
        }));
        obstacles
    }

    /// What Argo CD says that it would apply.
    fn managed(&self) -> impl Iterator<Item = Identity> {
        let resources = items(&self.live.0["status"]["resources"]).iter();
        resources.filter(|it| it["hook"] != true && it["requiresPruning"] != true).map(listed)
    }

    /// Being in sync is not enough: objects that already match are not tracked until a sync.
    fn is_done(&self) -> bool {
        let result = &self.live.0["status"]["operationState"]["syncResult"];
        let applied = Named::among(items(&result["resources"]).iter().map(listed));
        self.live.phase() == "Succeeded"
            && self.live.is_idle()
            && self.child.is_quiet()
            && self.managed().all(|identity| applied.has(&identity))
    }
}

/// An entry of one of Argo CD's lists of resources.
fn listed(resource: &Json) -> Identity {
    let [group, kind, namespace, name] =
        ["group", "kind", "namespace", "name"].map(|key| text(&resource[key]));
    let namespace = (!namespace.is_empty()).then(|| namespace.to_owned());
    Identity::new(GroupKind::new(group, kind), namespace, name.to_owned())
}

/// Objects, where one with no namespace matches any: Argo CD does not always know a kind's scope.
struct Named {
    exact: SortedSet<Identity>,
    anywhere: SortedSet<Identity>,
}

impl Named {
    fn among(identities: impl Iterator<Item = Identity>) -> Self {
        let exact: SortedSet<_> = identities.collect();
        Self { anywhere: exact.iter().map(Self::bare).collect(), exact }
    }

    fn has(&self, identity: &Identity) -> bool {
        self.exact.contains(identity)
            || self.exact.contains(&Self::bare(identity))
            || self.anywhere.contains(identity)
    }

    fn bare(identity: &Identity) -> Identity {
        identity.clone().without_namespace()
    }
}

impl fmt::Display for Adoption<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: Argo CD syncs these in order, without hooks.\n", self.site)?;
        for step in &self.steps {
            write!(f, "{}", step.child)?;
            if !step.is_free() {
                writeln!(f, "  is held back")?;
            } else if step.is_done() {
                writeln!(f, "  is adopted already")?;
            } else {
                for hook in &step.child.hooks {
                    writeln!(f, "  skips the hook {hook}")?;
                }
                if step.live.is_automated() {
                    writeln!(
                        f,
                        "  warning: it is automated, so Argo CD may sync it first, with hooks"
                    )?;
                }
            }
            if !step.records.is_empty() {
                writeln!(f, "  removes {}", counted(step.records.len(), "Helm release record"))?;
            }
        }
        let children = || self.steps.iter().map(|step| &step.child);
        let fixes: Vec<_> = children().filter_map(|child| child.fix(Protection::OfAll)).collect();
        writeln!(f, "{}\nIn all: {}.", advice(&fixes, Protection::OfAll), tally(children()))
    }
}
