//! Whether Argo CD has the Applications, and would sync the same files as are rendered here.

use anyhow::{Context, Result, bail};

use super::{Options, Stopped, watch};
use crate::commands::cluster::migration::explained;
use crate::commands::cluster::{Progress, Site};
use crate::convert::argocd::{Application, revisions};
use crate::project::git::Checkout;
use crate::project::real_path;

/// The live children in the order of their waves, once Argo CD has compared each with git.
pub fn live_children(
    site: &Site,
    options: Options<'_>,
    progress: Progress<'_>,
) -> Result<Vec<Application>> {
    let wait = |application: &Application, goal, is_reached: &dyn Fn(&Application) -> bool| {
        progress(&format!("Waiting for {} to {goal}", application.name()));
        watch::until(site, application, options.patience, goal, is_reached)
    };
    let refresh = |it| if options.is_dry_run { Ok(()) } else { watch::refresh(site, it) };
    let root = &site.folder.root;
    let server = &site.own.client.server;
    if !site.own.has_argocd() {
        bail!(Stopped(format!("Argo CD is not installed on {server}; check --context")));
    }
    if site.live_root.is_none() {
        bail!(Stopped(format!(
            "there is no Application {}/{} on {server}; Terraform makes it when it applies the \
             bootstrap, and `tf2argo status` gives the next step",
            root.namespace(),
            root.name()
        )));
    }

    refresh(root)?;
    let root = wait(root, "sync", &|root| {
        let status = &root.0["status"];
        let is_applied = root.phase() == "Succeeded"
            && status["operationState"]["syncResult"]["source"]
                == status["sync"]["comparedTo"]["source"]
            && revisions(&status["operationState"]["syncResult"]) == revisions(&status["sync"]);
        let is_through = root.is_idle() && (root.is_synced() || is_applied);
        root.is_compared() && (is_through || root.trouble().is_some())
    })?;
    if let Some(obstacle) = obstacle(site, &root)? {
        bail!(Stopped(obstacle));
    }

    let children =
        site.children().map_err(|error| Stopped(format!("{}: {error:#}", root.name())))?;
    children.iter().try_for_each(refresh)?;
    children
        .iter()
        .map(|child| wait(child, "be compared with git", &Application::is_compared))
        .collect()
}

/// Why what is rendered here says nothing about what Argo CD would apply.
pub fn obstacle(site: &Site, live: &Application) -> Result<Option<String>> {
    let name = live.name();
    if let Some(trouble) = live.trouble() {
        return Ok(Some(explained(name, &site.helm.confidential.scrub(trouble))));
    }
    let mut sources = live.sources().iter().zip(revisions(&live.0["status"]["sync"]));
    let Some((_, commit)) = sources.find(|(source, _)| source["chart"].is_null()) else {
        return Ok(None);
    };
    let checkout = Checkout::around(&real_path(&site.folder.path)).context(
        "the output folder is in no git checkout; run this in a clone of the repository",
    )?;
    let files = site.folder.files_of(live).with_context(|| format!("cannot render {name}"))?;
    let files: Vec<_> = files.iter().filter_map(|file| checkout.inner(&real_path(file))).collect();
    let short = commit.get(..7).unwrap_or(commit);
    Ok(match checkout.changed_since(commit, &files).as_deref() {
        Some([]) => None,
        Some([file, ..]) => Some(format!(
            "Argo CD has {name} at commit {short}, where {file} is not as it is here; commit and \
             push, or pull, and let Argo CD refresh"
        )),
        None => Some(format!("Argo CD has {name} at commit {short}, which is not here; pull it")),
    })
}

/// With each chart at the version that Argo CD chose, where the spec gives a range.
pub fn with_exact_versions(live: &Application) -> Application {
    let mut exact = live.clone();
    for (at, revision) in revisions(&live.0["status"]["sync"]).into_iter().enumerate() {
        let places = [format!("/spec/sources/{at}"), "/spec/source".to_owned()];
        let place = places.iter().find(|place| live.0.pointer(place).is_some());
        let source = place.and_then(|place| exact.0.pointer_mut(place));
        if let Some(source) = source.filter(|it| it["chart"].is_string() && !revision.is_empty()) {
            source["targetRevision"] = revision.into();
        }
    }
    exact
}
