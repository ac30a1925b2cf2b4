//! What syncing each Application would do, object by object.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use serde_json::Value as Json;

use super::discovery::Cluster;
use super::forecast::{Forecast, Outcome, Question, differences};
use super::risks::{Risks, add_shared_objects};
use super::{Progress, REQUESTS, Site};
use crate::base::json::{items, text};
use crate::base::parallel;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::argocd::Ignored;
use crate::convert::argocd::{Application, SyncOption};
use crate::convert::inspection::{Facts, Renderings};
use crate::convert::kubernetes::change::{FieldChange, group_kind};
use crate::convert::kubernetes::{Identity, is_secret};
use crate::project::helm::{Confidential, RENDERINGS};

pub struct Subject {
    /// What is rendered.
    pub application: Application,
    /// Its `ignoreDifferences` count too.
    pub live: Option<Application>,
}

pub struct Child {
    pub application: Application,
    /// Why it has no findings, if it could not be looked into.
    pub gap: Option<Gap>,
    pub hooks: Vec<Identity>,
    pub findings: Vec<Finding>,
    pub risks: Risks,
}

pub enum Gap {
    Skipped(String),
    Unrendered(String),
}

pub struct Finding {
    pub identity: Identity,
    pub wanted: Json,
    pub wave: i64,
    pub is_in_crds_folder: bool,
    pub forecast: Forecast,
    /// The fields that the chart makes anew each time it is rendered, unless they are ignored.
    pub generated: Vec<FieldChange>,
}

impl Finding {
    pub fn is_quiet(&self) -> bool {
        self.forecast.outcome == Outcome::Unchanged && self.generated.is_empty()
    }
}

pub fn survey(site: &Site, subjects: &[Subject], progress: Progress<'_>) -> Result<Vec<Child>> {
    let mut children = parallel::map(subjects, RENDERINGS, |subject| {
        progress(&format!("Rendering {}", subject.application.name()));
        Ok(render(site, subject))
    })?;
    let mut arrivals = SortedMap::<_, Arrivals<'_>>::new();
    for child in &children {
        arrivals.entry(child.application.other_cluster()).or_default().add(child);
    }
    let work = subjects.iter().zip(&children).flat_map(|(subject, child)| {
        let cluster = site.cluster_of(&child.application).ok();
        child.findings.iter().filter_map(move |finding| Some((subject, cluster?, finding)))
    });
    let work: Vec<_> = work.collect();
    let done = AtomicUsize::new(0);
    let forecasts = parallel::map(&work, REQUESTS, |&(subject, cluster, finding)| {
        let application = &subject.application;
        let arrivals = &arrivals[&application.other_cluster()];
        let count = done.fetch_add(1, Ordering::Relaxed) + 1;
        progress(&format!("Trying object {count} of {}", work.len()));
        let Some(resource) = cluster.resource(&finding.wanted) else {
            return Ok(arrivals.unserved(application, finding));
        };
        let wanted = &finding.wanted;
        let ignored = &subject.ignored(&finding.identity);
        Question {
            cluster,
            resource,
            application,
            wanted,
            ignored,
            tracking_label: site.argocd.tracking_label.as_deref(),
            planned: &arrivals.names,
        }
        .ask()
    })?;
    let findings = children.iter_mut().flat_map(|child| &mut child.findings);
    for (finding, forecast) in findings.zip(forecasts) {
        finding.forecast = forecast;
        hide(finding, &site.helm.confidential);
    }
    for child in &mut children {
        child.add_live_risks(&site.argocd);
    }
    add_shared_objects(&mut children);
    Ok(children)
}

impl Subject {
    /// An identity with no namespace stands for the object in any.
    pub(super) fn ignored(&self, object: &Identity) -> Ignored {
        Ignored::of(self.live.iter().chain([&self.application]), object)
    }
}

fn render(site: &Site, subject: &Subject) -> Child {
    let application = subject.application.clone();
    let mut child = Child {
        application,
        gap: None,
        hooks: Vec::new(),
        findings: Vec::new(),
        risks: Risks::default(),
    };
    child.gap = match site.cluster_of(&subject.application) {
        Ok(cluster) => {
            let filled = fill(&mut child, site, cluster, subject);
            filled.err().map(|error| Gap::Unrendered(format!("{error:#}")))
        }
        Err(reason) => Some(Gap::Skipped(reason)),
    };
    child
}

fn fill(child: &mut Child, site: &Site, cluster: &Cluster, subject: &Subject) -> Result<()> {
    let helm = cluster.inform(&site.helm);
    let application = &subject.application;
    let Renderings { install, again, .. } = if site.folder.is_release(application) {
        let renderings = site.folder.renderings(&helm, application)?;
        child.risks = Risks::of(Facts::of(&renderings, application.target_namespace()), subject);
        renderings
    } else {
        let install = site.folder.manifests(&helm, application)?;
        // What a chart makes up at random is nearly always a Secret, or comes from one.
        let has_secret = install.iter().any(|manifest| is_secret(&group_kind(&manifest.body)));
        let again =
            if has_secret { site.folder.manifests(&helm, application)? } else { Vec::new() };
        Renderings { install, again, ..Renderings::default() }
    };
    let mut second = SortedMap::new();
    for mut manifest in again.into_iter().filter(|manifest| !manifest.is_hook) {
        place(&mut manifest.body, cluster, application);
        second.insert(manifest.identity(), manifest.body);
    }
    for mut manifest in install {
        place(&mut manifest.body, cluster, application);
        let identity = manifest.identity();
        if manifest.is_hook {
            child.hooks.push(identity);
            continue;
        }
        let mut generated = Vec::new();
        if let Some(mut again) = second.remove(&identity) {
            subject.ignored(&identity).keep(&mut again, &manifest.body);
            generated = differences(&manifest.body, &again);
            for field in &mut generated {
                field.hide();
            }
        }
        child.findings.push(Finding {
            identity,
            is_in_crds_folder: manifest.is_in_crds_folder(),
            wave: manifest.wave,
            wanted: manifest.body,
            forecast: Forecast::default(),
            generated,
        });
    }
    Ok(())
}

/// Gives an object the namespace that Argo CD would.
fn place(object: &mut Json, cluster: &Cluster, application: &Application) {
    let is_namespaced = cluster.resource(object).map(|resource| resource.is_namespaced);
    let Some(metadata) = object["metadata"].as_object_mut() else { return };
    if is_namespaced == Some(false) {
        metadata.shift_remove("namespace");
    } else if is_namespaced.is_some()
        && metadata.get("namespace").is_none_or(|it| text(it).is_empty())
    {
        let fallback = Some(application.target_namespace()).filter(|it| !it.is_empty());
        metadata.insert("namespace".into(), fallback.unwrap_or("default").into());
    }
}

fn hide(Finding { forecast, generated, .. }: &mut Finding, confidential: &Confidential) {
    for change in &mut forecast.changes {
        let is_generated = generated.iter().any(|field| field.path == change.path);
        if is_generated
            || confidential.shows_in(&change.before)
            || confidential.shows_in(&change.after)
        {
            change.hide();
        }
    }
    forecast.reason = forecast.reason.as_ref().map(|reason| confidential.scrub(reason));
}

/// What the sync brings to one cluster.
#[derive(Default)]
struct Arrivals<'a> {
    names: SortedSet<&'a str>,
    /// By apiVersion and kind: the first Application to define it, and the CRD's wave there.
    definitions: SortedMap<(String, &'a str), (&'a Application, i64)>,
}

impl<'a> Arrivals<'a> {
    fn add(&mut self, child: &'a Child) {
        let application = &child.application;
        if application.has_option(SyncOption::CreateNamespace) {
            self.names.insert(application.target_namespace());
        }
        for Finding { identity, wanted, wave, .. } in &child.findings {
            self.names.insert(&identity.name);
            if !identity.kind.is_crd() {
                continue;
            }
            let spec = &wanted["spec"];
            for version in items(&spec["versions"]).iter().filter(|it| it["served"] == true) {
                let api_version = format!("{}/{}", text(&spec["group"]), text(&version["name"]));
                let key = (api_version, text(&spec["names"]["kind"]));
                self.definitions.entry(key).or_insert((application, *wave));
            }
        }
    }

    fn unserved(&self, application: &Application, finding: &Finding) -> Forecast {
        let [api_version, kind] = ["apiVersion", "kind"].map(|key| text(&finding.wanted[key]));
        let (outcome, reason) = match self.definitions.get(&(api_version.to_owned(), kind)) {
            None => (
                Outcome::Failed,
                format!("the cluster does not serve {kind} in {api_version}; install its CRD"),
            ),
            Some(&(owner, wave)) => {
                let is_in_time = if owner.name() == application.name() {
                    wave <= finding.wave
                } else {
                    owner.wave() <= application.wave()
                };
                if is_in_time {
                    (Outcome::Pending, format!("its CRD comes first, with {}", owner.name()))
                } else {
                    (
                        Outcome::Failed,
                        format!("its CRD comes in a later wave, with {}", owner.name()),
                    )
                }
            }
        };
        Forecast { outcome, reason: Some(reason), ..Forecast::default() }
    }
}
