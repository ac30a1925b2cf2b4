//! Puts the values that a state knows into the inputs files.

use anyhow::Result;

use crate::convert::Conversion;
use crate::convert::emit::Ownership;

use crate::project::{Change, Changes, Project, read_own_bytes};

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
