//! A failed block's files stay as they were. These checks refuse a run in which that is not enough.

use anyhow::Result;

use super::changes::{Change, read_own};
use super::open::Project;
use crate::base::diagnostic::{Code, Diagnostic, Located};
use crate::convert::Conversion;
use crate::convert::plan::Status;

/// Its template may hold other calls of its module too, or read files of its chart.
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
            let cause = if converted.any(|it| files_of(&it.address).any(|own| own == path)) {
                "to other calls of its module too"
            } else if changes.iter().any(is_replaced)
                && read_own(&project.out, path)?.is_some_and(|text| text.contains(".Files"))
            {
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
