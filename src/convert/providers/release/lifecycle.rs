//! A release's `ignore_changes`.

use crate::convert::providers::{Context, Keep, Stop};
use crate::terraform::value::PathStep;

/// The arguments that decide what runs in the cluster.
const SHAPING: [&str; 8] =
    ["chart", "repository", "set", "set_list", "set_sensitive", "set_wo", "values", "version"];

/// Terraform leaves the live value of an ignored argument alone. Argo CD knows only what is written.
pub(super) fn refuse_ignored_changes(context: &Context<'_>) -> Result<(), Stop> {
    let mut ignored = Vec::new();
    for path in &context.resource.lifecycle.ignore_changes {
        match path.steps.0.first() {
            None => ignored.push("all".to_owned()),
            Some(PathStep::Key(name)) if SHAPING.contains(&&**name) => {
                ignored.push(format!("`{name}`"))
            }
            Some(_) => {}
        }
    }
    ignored.dedup();
    if ignored.is_empty() {
        return Ok(());
    }
    Err(Stop::Kept(Keep::new(
        format!(
            "it ignores changes to {}, and Argo CD would put back what is written",
            ignored.join(" and ")
        ),
        "write down what `helm list` and `helm get values` show, and remove that from `ignore_changes`",
    )))
}
