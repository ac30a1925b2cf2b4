//! What Terraform and Helm leave behind.

use anyhow::{Result, bail};
use serde_json::{Value as Json, json};

use super::Stopped;
use crate::base::json::{items, text};
use crate::base::parallel;
use crate::commands::cluster::REQUESTS;
use crate::commands::cluster::client::Write;
use crate::commands::cluster::discovery::Cluster;
use crate::commands::cluster::survey::{Child, Finding};
use crate::convert::argocd::{self, SyncOption};

/// For an object that a controller writes at the same moment.
const ATTEMPTS: usize = 10;

/// Under server-side apply a field that leaves git would stay, held by Terraform's manager.
/// Gives the number of objects that had one.
pub fn clear_field_managers(cluster: &Cluster, child: &Child) -> Result<usize> {
    let cleared = parallel::map(&child.findings, REQUESTS, |finding| {
        let Finding { wanted, identity, .. } = finding;
        let is_server_side = child.application.has_option_for(SyncOption::ServerSideApply, wanted);
        if !is_server_side {
            return Ok(false);
        }
        let Some(resource) = cluster.resource(wanted) else {
            return Ok(false);
        };
        let path = resource.path(wanted);
        for _ in 0..ATTEMPTS {
            let live = cluster.client.get(&path)?.unwrap_or_default();
            let Some(managers) = without_terraform(items(&live["metadata"]["managedFields"]))
            else {
                return Ok(false);
            };
            let version = &live["metadata"]["resourceVersion"];
            let request =
                json!({ "metadata": { "resourceVersion": version, "managedFields": managers } });
            if cluster.client.write(Write::MergePatch, &path, &request)? {
                return Ok(true);
            }
        }
        bail!(Stopped(format!("{identity} keeps changing; run this again")))
    })?;
    Ok(cleared.into_iter().filter(|cleared| *cleared).count())
}

/// `None` if there is nothing to remove, or Argo CD does not hold the object yet.
fn without_terraform(managers: &[Json]) -> Option<Vec<&Json>> {
    let is_terraform = |entry: &&Json| {
        let name = text(&entry["manager"]);
        entry["subresource"].is_null()
            && (["Terraform", "HashiCorp", "kubectl"].contains(&name)
                || name.starts_with("terraform-provider-"))
    };
    let others: Vec<_> = managers.iter().filter(|entry| !is_terraform(entry)).collect();
    let is_held = others.iter().any(|entry| entry["manager"] == argocd::FIELD_MANAGER);
    (is_held && others.len() < managers.len()).then_some(others)
}

pub fn delete(cluster: &Cluster, paths: &[String]) -> Result<()> {
    for path in paths {
        cluster.client.write(Write::Delete, path, &json!({}))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(managers: &[&str], expected: Option<&[&str]>) {
        let entries: Vec<_> = managers.iter().map(|name| json!({ "manager": name })).collect();
        let left = without_terraform(&entries);
        let left = left.map(|left| left.iter().map(|it| text(&it["manager"])).collect::<Vec<_>>());
        assert_eq!(left.as_deref(), expected);
    }

    #[test]
    fn only_terraform_goes_and_only_once_argo_cd_holds_the_object() {
        let all = ["Terraform", "terraform-provider-helm_v3", "kubectl-edit", "argocd-controller"];
        check(&all, Some(&all[2..]));
        check(&all[..3], None);
        check(&all[2..], None);
    }
}
