//! Joins `--state` to a project.

use anyhow::Result;

use crate::base::files::path;
use crate::convert::Conversion;
use crate::convert::emit::Ownership;
use crate::convert::plan::SAVED_STATE_FILE;
use crate::project::{Change, Changes, Project, Wishes};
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
pub fn fill_in<'a>(project: &Project, conversion: &'a Conversion, changes: &mut Changes<'a>) {
    let files = conversion.rendered.files.iter();
    for (path, file) in files.filter(|(_, file)| file.ownership == Ownership::User) {
        let old = std::fs::read_to_string(path::join(&project.out, path)).ok();
        if let Some(old) = old.filter(|old| file.fills_in(old)) {
            let (old, new) = (Some(old.into_bytes()), Some(file.bytes[..].into()));
            changes
                .files
                .insert(0, Change { path: path.clone(), old, new, ownership: file.ownership });
        }
    }
}
