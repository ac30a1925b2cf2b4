//! `helm_release` to the source and values of an Application.

mod arguments;
mod attributes;
mod chart_files;
mod edits;
mod kinds;
mod known;
mod lifecycle;
mod local;
mod merge;
mod model;
mod settings;
mod source;
mod strvals;
#[cfg(test)]
mod tests;
mod values;
mod withheld;

#[cfg(test)]
pub use arguments::ARGUMENTS;
pub use attributes::{attributes, with_default_namespace};
pub use local::LocalCharts;
pub use merge::overlay;
pub use model::{Chart, Layer, LocalChart, Parameter, Release, ReleaseValues};
pub use source::is_exact_version;

use self::arguments::{flag, invalid, needs_known, text};
use self::kinds::Kinds;
use super::{Context, Keep, Stop};
use crate::terraform::value::{Path, Value};

/// Helm's limit.
const NAME_LENGTH: usize = 53;

pub fn lower(context: &mut Context<'_>) -> Result<Release, Stop> {
    if let Some(keep) = chart_name(&context.arguments).and_then(known::foundation) {
        return Err(Stop::Kept(keep));
    }
    refuse_postrender(context)?;
    lifecycle::refuse_ignored_changes(context)?;
    arguments::check(context)?;
    let name = name(context)?;
    let source = source::find(context)?;
    let charts = chart_names(&source.chart);
    if let Some(keep) = charts.iter().find_map(|chart| known::foundation(chart)) {
        return Err(Stop::Kept(keep));
    }
    let values = values::lower(context)?;
    let skip_crds = flag(context, "skip_crds")?;
    let mut kinds = Kinds::default();
    if let Chart::Local(chart) = &source.chart {
        kinds.add_chart(chart, skip_crds.as_bool() == Some(true));
    }
    kinds.brings.extend(charts.iter().flat_map(|chart| known::brings(chart)));
    kinds.uses.extend(charts.iter().flat_map(|chart| known::uses(chart)));
    kinds.add_values(&values.merged());
    Ok(Release {
        name,
        namespace: attributes::namespace(text(context, "namespace")?),
        needs_credentials: matches!(source.chart, Chart::Remote { .. })
            && (source.had_credentials || logs_in(&context.arguments)),
        chart: source.chart,
        values,
        create_namespace: flag(context, "create_namespace")?,
        skip_crds,
        skips_hooks: flag(context, "disable_webhooks")?.as_bool() == Some(true),
        brings: kinds.brings.into_iter().collect(),
        uses: kinds.uses.into_iter().collect(),
        crds: kinds.crds,
        intercepts: Vec::new(),
    })
}

/// Whether a release with these arguments installs Argo CD itself.
pub fn is_argocd(arguments: &Value) -> bool {
    chart_name(arguments).is_some_and(known::is_argocd)
}

/// Whether a release with these arguments must be running before Argo CD can sync anything.
pub fn is_foundation(arguments: &Value) -> bool {
    chart_name(arguments).and_then(known::foundation).is_some()
}

/// The public chart that the arguments name. A local folder's name says too little.
fn chart_name(arguments: &Value) -> Option<&str> {
    let chart = arguments.get("chart")?;
    let end = chart.text_parts().last()?.as_str()?;
    let is_whole = chart.as_str().is_some() || end.contains('/');
    let name = known::chart_name(end);
    let is_folder = end.starts_with(['.', '/']) && chart.as_str().is_some() && end.ends_with(name);
    (is_whole && !is_folder).then_some(name)
}

/// The public charts that a release installs. Of a local chart's own objects its files tell.
fn chart_names(chart: &Chart) -> Vec<String> {
    match chart {
        Chart::Remote { name, .. } => name.as_str().map(str::to_owned).into_iter().collect(),
        Chart::Local(chart) => {
            let dependencies =
                local::dependencies(&chart.files).into_iter().map(|dependency| dependency.name);
            let is_vendored = known::foundation(&chart.name).is_some()
                && chart.files.keys().any(|file| {
                    let name = file.to_ascii_lowercase();
                    name.contains("deployment") || name.contains("daemonset")
                });
            dependencies.chain(is_vendored.then(|| chart.name.clone())).collect()
        }
    }
}

fn name(context: &mut Context<'_>) -> Result<Value, Stop> {
    let Some(name) = text(context, "name")? else {
        return Err(invalid(context, &Path::default(), "a release needs a `name`"));
    };
    if name.as_str().is_some_and(|name| name.len() > NAME_LENGTH) {
        let message = format!("a release's name may have at most {NAME_LENGTH} characters");
        return Err(invalid(context, &Path::of(&["name"]), &message));
    }
    Ok(name)
}

fn refuse_postrender(context: &Context<'_>) -> Result<(), Stop> {
    match context.arguments.get("postrender") {
        None => Ok(()),
        Some(blocks) if blocks.as_items().is_some_and(<[Value]>::is_empty) => Ok(()),
        Some(unknown) if unknown.as_unknown().is_some() => {
            Err(needs_known(unknown, "whether there is a post-renderer"))
        }
        Some(_) => Err(Stop::Kept(Keep::new(
            "it has a `postrender` program, which Argo CD cannot run",
            "make the same change through the chart's values, and remove `postrender`",
        ))),
    }
}

fn logs_in(arguments: &Value) -> bool {
    let names = [
        "repository_username",
        "repository_password",
        "repository_key_file",
        "repository_cert_file",
        "repository_ca_file",
    ];
    names.iter().filter_map(|name| arguments.get(name)).any(|value| value.as_str() != Some(""))
}
