//! What an undo finds in one environment: what to import, and what Terraform would then change.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::{Value as Json, json};

use super::code::Restoration;
use super::imports::{self, Instance};
use super::objects::{Returning, Writer};
use crate::base::json::entries;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::commands::adopt::Stopped;
use crate::commands::cluster::discovery::Cluster;
use crate::commands::cluster::forecast::Outcome;
use crate::commands::cluster::survey::{Child, Finding, Gap, Subject, survey};
use crate::commands::cluster::{Progress, Site, Target};
use crate::commands::diff::review::merged;
use crate::convert::argocd::{Application, Manifest, annotation};
use crate::convert::emit::Ownership;
use crate::convert::history::TakenBack;
use crate::convert::inspection::Renderings;
use crate::convert::kubernetes::Identity;
use crate::convert::plan::EnvironmentId;
use crate::convert::providers::Family;
use crate::project::helm::read_yaml;
use crate::project::read_own_bytes;
use crate::terraform::address::Address;

#[derive(Default)]
pub struct Inspection {
    pub environment: Option<String>,
    pub live: Option<Live>,
    pub taken_back: TakenBack,
    /// What Terraform would do beyond taking the objects back.
    pub changes: Vec<String>,
    pub notes: Vec<String>,
}

pub struct Live {
    pub site: Site,
    pub children: Vec<Application>,
    pub objects: Vec<Returning>,
}

impl Inspection {
    /// Every object is taken to exist. An import of what a state still holds does nothing.
    pub fn offline(restoration: &Restoration, target: &Target) -> Result<Self> {
        let mut inspection = Self { environment: target.environment.clone(), ..Self::default() };
        let instances = inspection.instances(restoration, &target.values)?;
        inspection.import(restoration, &instances, &|_, identity| Ok(Some(identity.clone())))?;
        for name in restoration.edited_files()? {
            inspection
                .changes
                .push(format!("{name} is not what the Terraform gives, and would be replaced"));
        }
        Ok(inspection)
    }

    pub fn of(restoration: &Restoration, target: &Target, progress: Progress<'_>) -> Result<Self> {
        let site = Site::open(target)?;
        let children = site.own.children_of(&site.folder.root)?;
        let mut inspection =
            Self { environment: site.folder.environment.clone(), ..Self::default() };
        let mut values = Vec::from_iter(site.live_root.as_ref().and_then(Application::values));
        values.extend_from_slice(&target.values);
        let instances = inspection.instances(restoration, &values)?;
        inspection.import(restoration, &instances, &|instance, identity| {
            find(&site, instance, identity)
        })?;

        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        write_output(restoration, folder.path())?;
        let restored_site = Site::open(&Target {
            output: folder.path().to_owned(),
            environment: inspection.environment.clone(),
            ..target.clone()
        })?;
        let is_untouched = site.live_root.is_none() && children.is_empty();
        let restored = match surveyed(&restored_site, progress) {
            // Terraform has had no bootstrap to pass the required values to.
            Err(error) if is_untouched && error.is::<Stopped>() => {
                inspection.notes.push(format!("the live objects were not compared: {error}"));
                Vec::new()
            }
            result => result?,
        };
        if !restoration.stored.lock.handed_over.is_empty() {
            inspection.compare_with_cluster(&restored);
            inspection.foresee_upgrades(restoration, &restored_site, &restored, &instances)?;
            if !is_untouched {
                inspection.compare_with_charts(&site, &children, &restored, progress)?;
            }
        }
        let objects = returning(&restored_site, &restored, &instances)?;
        inspection.live = Some(Live { site, children, objects });
        Ok(inspection)
    }

    fn instances<'r>(
        &self,
        restoration: &'r Restoration,
        values: &[String],
    ) -> Result<Vec<Instance<'r>>> {
        let conversion = &restoration.conversion;
        let mut environments = conversion.plan.environments.iter_enumerated();
        let environment: Option<(EnvironmentId, _)> =
            environments.find(|(_, it)| it.name == self.environment);
        let Some((environment, _)) = environment else {
            let names: Vec<&str> = restoration.environments_left().into_iter().flatten().collect();
            let names = names.join(", ");
            bail!("give --env one of the output's environments, if it has several: {names}");
        };
        let values = merged(values.iter().map(|text| read_yaml(text)).collect::<Result<_>>()?);
        Ok(imports::instances(conversion, restoration.blocks(), environment, &values))
    }

    /// `find` gives an instance's identity as the cluster has it, if it is there.
    fn import(
        &mut self,
        restoration: &Restoration,
        instances: &[Instance<'_>],
        find: &dyn Fn(&Instance<'_>, &Identity) -> Result<Option<Identity>>,
    ) -> Result<()> {
        let replaced = restoration.rewrite.with_files(&restoration.project, |files| {
            imports::replaced_by_import(&restoration.conversion, files, instances)
        });
        for instance in instances {
            let address = &instance.member.address;
            let Some(identity) = &instance.identity else {
                self.changes.push(format!(
                    "{address} would not be imported: its name depends on a secret, or on a value \
                     that --values must give"
                ));
                continue;
            };
            match find(instance, identity)? {
                Some(_) if replaced.contains(address) => self.notes.push(format!(
                    "{address} is not imported, since its provider would then replace {identity}; \
                     Terraform applies it over the live object"
                )),
                Some(_) if !instance.has_known_id() => self.changes.push(format!(
                    "the id that its provider takes for {address} is not known; import it yourself"
                )),
                Some(live) => drop(self.taken_back.imports.insert(address.clone(), instance.id(&live))),
                None if instance.family == Family::Release => self.changes.push(format!(
                    "Helm's records of {address} are gone, so Terraform cannot import it, and would \
                     install it again"
                )),
                // The comparison says that Terraform would create it.
                None => {}
            }
        }
        Ok(())
    }

    fn compare_with_cluster(&mut self, restored: &[Child]) {
        for finding in restored.iter().flat_map(|child| &child.findings) {
            match finding.forecast.outcome {
                Outcome::Create | Outcome::Pending => {
                    self.changes.push(format!("Terraform would create {}", finding.identity));
                }
                _ if differs(finding) => self.changes.push(format!(
                    "the Terraform does not give what is live, so it would change {}{}",
                    finding.identity,
                    first_difference(finding)
                )),
                _ => {}
            }
        }
    }

    /// What the charts have gained, whether or not Argo CD has synced it yet.
    fn compare_with_charts(
        &mut self,
        site: &Site,
        live_children: &[Application],
        restored: &[Child],
        progress: Progress<'_>,
    ) -> Result<()> {
        let current = match surveyed(site, progress) {
            Err(error) if error.is::<Stopped>() => {
                self.changes.push(format!("the charts have changed since the handover: {error}"));
                return Ok(());
            }
            result => result?,
        };
        let findings = restored.iter().flat_map(|child| &child.findings);
        let restored: SortedMap<&Identity, &Finding> =
            findings.map(|it| (&it.identity, it)).collect();
        for finding in current.iter().flat_map(|child| &child.findings) {
            let identity = &finding.identity;
            match restored.get(identity) {
                None => self.changes.push(format!(
                    "the charts have gained {identity} since the handover, and nothing would manage it"
                )),
                Some(old) if differs(finding) && !differs(old) => self.changes.push(format!(
                    "the charts have changed {identity} since the handover, and that would be lost{}",
                    first_difference(finding)
                )),
                Some(_) => {}
            }
        }
        for live in live_children {
            if !current.iter().any(|child| child.application.name() == live.name()) {
                self.changes.push(format!(
                    "Argo CD has the Application {}, which is not in this checkout, and nothing \
                     would manage its objects",
                    live.name()
                ));
            }
        }
        Ok(())
    }

    /// The provider upgrades every release that it imports.
    fn foresee_upgrades(
        &mut self,
        restoration: &Restoration,
        site: &Site,
        restored: &[Child],
        instances: &[Instance<'_>],
    ) -> Result<()> {
        for child in restored {
            let application = &child.application;
            let is_its_release = |instance: &&Instance<'_>| {
                instance.identity.as_ref().is_some_and(|identity| {
                    identity.is_release()
                        && identity.name == application.release_name()
                        && identity.namespace_or_empty() == application.target_namespace()
                })
            };
            let Some(instance) = instances.iter().find(is_its_release) else { continue };
            let cluster = site.cluster_of(application).map_err(anyhow::Error::msg)?;
            let address: &Address = &instance.block.address;
            let Renderings { install, again, lookup, .. } =
                site.folder.renderings(&cluster.inform(&site.helm), application)?;
            let is_made_up =
                |it: &&Manifest| !it.is_hook && install.iter().all(|first| first.body != it.body);
            if let Some(varying) = again.iter().find(is_made_up)
                && lookup.is_none()
            {
                self.changes.push(format!(
                    "Terraform upgrades {address} as it imports it, and its chart would make up a new {}",
                    varying.identity()
                ));
            }
            let hook = install.iter().find(|manifest| {
                let events = annotation::listed(&manifest.body, annotation::HELM_HOOK);
                events.iter().any(|event| event.ends_with("-upgrade"))
            });
            let Some(hook) = hook else { continue };
            if restoration.is_own(instance.block) {
                self.taken_back.with_upgrade_hooks.insert(address.clone());
            } else {
                self.changes.push(format!(
                    "Terraform upgrades {address} as it imports it, which would run the hook {}",
                    Identity::of(&hook.body)
                ));
            }
        }
        Ok(())
    }
}

/// What a chart makes up at random under Argo CD says nothing of what it does under Helm.
fn differs(finding: &Finding) -> bool {
    matches!(finding.forecast.outcome, Outcome::Change | Outcome::Failed)
        && finding.generated.is_empty()
}

fn first_difference(finding: &Finding) -> String {
    let change = finding.forecast.changes.first().map(ToString::to_string);
    change.or(finding.forecast.reason.clone()).map(|it| format!(" ({it})")).unwrap_or_default()
}

fn surveyed(site: &Site, progress: Progress<'_>) -> Result<Vec<Child>> {
    let stopped =
        |cause: &str| Stopped(format!("{cause}; if a required value is missing, give --values"));
    let applications = site.children().map_err(|error| stopped(&format!("{error:#}")))?;
    let mut subjects = Vec::new();
    for application in applications {
        let live = site.own.application(&application)?;
        subjects.push(Subject { application, live });
    }
    let children = survey(site, &subjects, progress)?;
    for child in &children {
        if let Some(Gap::Skipped(reason) | Gap::Unrendered(reason)) = &child.gap {
            bail!(Stopped(format!("{} cannot be checked: {reason}", child.application.name())));
        }
    }
    Ok(children)
}

/// The restored Terraform's output, with the required values that the user has filled in.
fn write_output(restoration: &Restoration, folder: &Path) -> Result<()> {
    for (name, file) in &restoration.conversion.rendered.files {
        let own = match file.ownership {
            Ownership::User => read_own_bytes(&restoration.project.out, name)?,
            Ownership::Tool | Ownership::Shared => None,
        };
        let place = folder.join(name);
        fs::create_dir_all(place.parent().unwrap_or(folder))?;
        fs::write(&place, own.as_ref().unwrap_or(&file.bytes))?;
    }
    Ok(())
}

fn cluster_for<'s>(site: &'s Site, identity: &Identity) -> Result<&'s Cluster> {
    let destination =
        json!({ "spec": { "destination": { "name": identity.cluster.destination } } });
    site.cluster_of(&Application(destination))
        .map_err(|cause| Stopped(format!("{identity}: {cause}")).into())
}

fn find(site: &Site, instance: &Instance<'_>, identity: &Identity) -> Result<Option<Identity>> {
    let cluster = cluster_for(site, identity)?;
    if identity.is_release() {
        let records = cluster.helm_records(identity.namespace_or_empty(), &identity.name)?;
        return Ok((!records.is_empty()).then(|| identity.clone()));
    }
    let object = json!({
        "apiVersion": instance.api_version(),
        "kind": identity.kind.kind,
        "metadata": { "namespace": identity.namespace.as_deref().unwrap_or("default"), "name": identity.name },
    });
    let Some(resource) = cluster.resource(&object) else { return Ok(None) };
    Ok(cluster.client.get(&resource.path(&object))?.as_ref().map(Identity::of))
}

fn returning(
    site: &Site,
    restored: &[Child],
    instances: &[Instance<'_>],
) -> Result<Vec<Returning>> {
    let mut by_name: SortedMap<_, Vec<&Instance<'_>>> = SortedMap::new();
    for instance in instances {
        if let Some(identity) = &instance.identity {
            by_name.entry((&identity.kind, &identity.name)).or_default().push(instance);
        }
    }
    let mut objects = Vec::new();
    for child in restored {
        let cluster = site.cluster_of(&child.application).map_err(anyhow::Error::msg)?;
        let is_release = site.folder.is_release(&child.application);
        for Finding { identity, wanted, forecast, .. } in &child.findings {
            let Some(resource) = cluster.resource(wanted) else { continue };
            if forecast.live.is_none() {
                continue;
            }
            let namesakes = by_name.get(&(&identity.kind, &identity.name)).into_iter().flatten();
            let instance = namesakes.min_by_key(|instance| {
                instance.identity.as_ref().is_none_or(|it| it.namespace != identity.namespace)
            });
            let own_annotations = match instance {
                _ if is_release => keys(&wanted["metadata"]["annotations"]),
                Some(instance) => planned_annotations(instance),
                None => SortedSet::new(),
            };
            let writer = match instance.map(|instance| instance.family) {
                Some(Family::Manifest) => Writer::ServerSide,
                Some(Family::Kubectl) => Writer::Kubectl,
                _ => Writer::Other,
            };
            objects.push(Returning {
                identity: identity.clone(),
                application: child.application.clone(),
                path: resource.path(wanted),
                own_annotations,
                writer,
                tracking_label: (site.argocd.tracking_label.clone()).map(|name| {
                    let own = wanted["metadata"]["labels"][&name].clone();
                    (name, own)
                }),
            });
        }
    }
    Ok(objects)
}

fn keys(object: &Json) -> SortedSet<String> {
    entries(object).map(|(key, _)| key.clone()).collect()
}

fn planned_annotations(instance: &Instance<'_>) -> SortedSet<String> {
    let object = instance.member.payload.as_object();
    let annotations = object.and_then(|it| it.body.at(&["metadata", "annotations"])?.as_mapping());
    annotations.into_iter().flat_map(|it| &it.entries).map(|(key, _)| key.to_string()).collect()
}
