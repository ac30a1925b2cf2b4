//! Joins `--state` to a project.

use anyhow::Result;

use crate::base::files::path;
use crate::convert::Conversion;
use crate::convert::emit::Ownership;
use crate::convert::plan::SAVED_STATE_FILE;
use crate::project::{Change, Changes, Project, Wishes, read_own_bytes};
use crate::terraform::config::{StateFiles, VariableArgument};

/// Opens a project with its state, or with what earlier runs saved of it.
pub fn opened(wishes: Wishes, open: impl FnOnce(Wishes) -> Result<Project>) -> Result<Project> {
    let must_exist = wishes.flags.state.is_some();
    let mut project = open(wishes)?;
    let saved = path::relative(&project.source, &path::join(&project.out, SAVED_STATE_FILE));
    let files = StateFiles { state: project.state.clone(), must_exist, saved };
    project.settings.variables.arguments.push(VariableArgument::State(files));
    Ok(project)
}

/// Adds the state's values to each inputs file that the user has not touched.
pub fn fill_in<'a>(
    project: &Project,
    conversion: &'a Conversion,
    changes: &mut Changes<'a>,
) -> Result<()> {
    let files = conversion.rendered.files.iter();
    for (path, file) in files.filter(|(_, file)| file.ownership == Ownership::User) {
        let Some(old) = read_own_bytes(&project.out, path)? else { continue };
        if str::from_utf8(&old).is_ok_and(|text| file.fills_in(text)) {
            let change = Change {
                path: path.clone(),
                old: Some(old),
                new: Some(file.bytes[..].into()),
                ownership: file.ownership,
            };
            changes.files.insert(0, change);
        }
    }
    Ok(())
}
