//! A failed block's files stay as they were. These checks refuse a run in which that is not enough.

use anyhow::Result;

use super::changes::{Change, read_own};
use super::open::Project;
use crate::base::diagnostic::{Code, Diagnostic, Located};
use crate::convert::Conversion;
use crate::convert::layout::{self, CHART_FILE, IGNORE_FILE, VALUES_FILE};
use crate::convert::plan::Status;

/// Its template may hold other calls of its module too, or read what its chart no longer has.
pub fn refuse_lost_objects(
    project: &Project,
    conversion: &Conversion,
    changes: &[Change],
) -> Result<()> {
    let blocks = &conversion.plan.blocks;
    let files_of = |address| project.lock.blocks.get(address).into_iter().flat_map(|it| &it.files);
    for failed in blocks.iter().filter(|block| matches!(block.status, Status::Failed(_))) {
        for path in files_of(&failed.address) {
            let Some((chart, _)) = path.split_once("/templates/") else { continue };
            let mut converted = blocks.iter().filter(|block| block.moves());
            let folder = format!("{chart}/files/");
            let is_replaced =
                |it: &Change| it.old.is_some() && it.matters() && it.path.starts_with(&folder);
            let has_libraries = !project.lock.libraries.is_empty();
            let cause = if has_libraries && !project.lock.files.contains_key(path) {
                "a library chart holds it"
            } else if has_libraries
                && project.lock.files.contains_key(&layout::within(chart, IGNORE_FILE))
                && reads(project, path, "include")?
            {
                "the library chart whose helpers it uses could change"
            } else if converted.any(|it| files_of(&it.address).any(|own| own == path)) {
                "to other calls of its module too"
            } else if loses_values(project, conversion, chart) && reads(project, path, ".Values")? {
                "the values that it reads would no longer be passed"
            } else if changes.iter().any(is_replaced) && reads(project, path, ".Files")? {
                "the chart's files that it reads could change"
            } else {
                continue;
            };
            let message = format!(
                "nothing was written: `{path}` belongs to a resource that failed, and {cause}"
            );
            let error = Diagnostic::error(Code::Output, message).hint("mend that resource first");
            return Err(Located::from(error).into());
        }
    }
    Ok(())
}

/// Whether a chart is written anew, and now takes no values.
fn loses_values(project: &Project, conversion: &Conversion, chart: &str) -> bool {
    let is_written = |file| conversion.rendered.files.contains_key(&layout::within(chart, file));
    let had_values = project.lock.files.contains_key(&layout::within(chart, VALUES_FILE));
    had_values && is_written(CHART_FILE) && !is_written(VALUES_FILE)
}

fn reads(project: &Project, template: &str, object: &str) -> Result<bool> {
    Ok(read_own(&project.out, template)?.is_some_and(|text| text.contains(object)))
}
