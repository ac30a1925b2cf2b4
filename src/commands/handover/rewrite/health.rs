//! Gives Argo CD's own release the health check, so that a rebuilt cluster starts in order.

use super::additions::Additions;
use super::text::{Edit, line_start};
use super::{Context, refusal};
use crate::base::diagnostic::Diagnostic;
use crate::convert::argocd::HEALTH_PATCH;

/// In the Terraform root.
pub const FILE: &str = "tf2argo_argocd_values.yaml";

/// The patch of `argocd-cm`, as values of Argo CD's chart.
pub fn values() -> String {
    let entries = HEALTH_PATCH.split_inclusive('\n').skip_while(|line| !line.starts_with(' '));
    let entries = entries.flat_map(|line| [if line.trim().is_empty() { "" } else { "  " }, line]);
    let heading = "# Makes the root Application's waves wait for the children in them.\n";
    [heading, "configs:\n  cm:\n"].into_iter().chain(entries).collect()
}

pub fn add(context: &Context<'_>, additions: &mut Additions) -> Result<(), Diagnostic> {
    let installs =
        |(id, _): &(crate::terraform::eval::BlockId, _)| context.plan.blocks[*id].installs_argocd;
    let by_hand = "apply argocd-cm.patch.yaml instead, and leave `--health-check` out";
    if !context.outline.blocks().any(|block| installs(&block)) {
        return Err(refusal("no helm_release here is known to install Argo CD").hint(by_hand));
    }
    if let Some((block, _)) =
        context.plan.own_argocd().find(|(_, release)| release.has_health_check)
    {
        return Err(refusal(
            "its values give Applications a health check, which this one would replace",
        )
        .at(block.header)
        .hint("leave `--health-check` out"));
    }
    let layer = format!("[file(\"${{path.root}}/{FILE}\")]");
    for (_, block) in context.outline.blocks().filter(installs) {
        let resource = block.resource;
        let values = block.resource.body.attribute("values");
        let span = values.map_or(resource.span, |values| values.value.span);
        let file = context.sources.file(span.file);
        let range = span.range();
        let text = &file.text[range.clone()];
        let last_line = line_start(&file.text, range.end);
        let edits = match values {
            _ if text.contains(FILE) => continue,
            _ if file.path.strip_suffix(".json").is_some()
                || (values.is_none() && last_line <= range.start) =>
            {
                return Err(refusal("this block's values cannot be added to")
                    .at(resource.header)
                    .hint(by_hand));
            }
            Some(_) => vec![
                Edit::insert(range.start, "concat("),
                Edit::insert(range.end, format!(", {layer})")),
            ],
            None => vec![Edit::insert(last_line, format!("\n  values = {layer}\n"))],
        };
        additions.edits.extend(edits.into_iter().map(|edit| (block.site, file.path.clone(), edit)));
    }
    Ok(())
}
