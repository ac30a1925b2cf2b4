//! The private copies that a unit keeps after an undo, and what their files were copied from.
//!
//! A stack's unit keeps its template, since its imports are its own. A unit keeps the copy of its
//! module if that module has been handed over since, for other units.

use std::fs;

use anyhow::{Result, anyhow, bail};

use crate::base::diagnostic::{Diagnostic, Located, Sources};
use crate::base::files::{Files, is_terraform, path};
use crate::base::sorted::SortedMap;
use crate::commands::console;
use crate::commands::handover::moments::{Archive, checkout_of};
use crate::commands::handover::rewrite::{REMOVED_FILE, is_own, refusal};
use crate::commands::handover::stored::{Stored, home};
use crate::project::git::{Moment, RevisionFiles};
use crate::project::{Project, SETTINGS_FILE};
use crate::terraform::config::TERRAGRUNT_FILE;
use crate::terraform::root::Root;
use crate::terraform::terragrunt::{Layer, Survey, Unit};

/// Of one handover.
#[derive(Default)]
pub struct Originals {
    /// By the place of each copy of code that stays.
    pub files: SortedMap<String, Vec<u8>>,
    /// The folder of the module's copy, if it stays.
    pub kept_copy: Option<String>,
    pub remarks: Vec<String>,
}

impl Originals {
    /// `now` is the root as it is stored today.
    pub fn of(
        project: &Project,
        now: &Stored<'_>,
        archive: &Archive,
        before: &Moment,
    ) -> Result<Self> {
        let mut originals = Self::default();
        let has_template = now.home() != project.source;
        let Moment::Commit(commit) = before else { return Ok(originals) };
        if !has_template && now.package_copy().is_none() {
            return Ok(originals);
        }
        let revision = archive.open(&checkout_of(project)?, commit)?;
        let files = &RevisionFiles { revision: &revision, disk: project.files() };
        let mut errors = Vec::new();
        let earlier = project.in_surroundings(|surroundings| {
            Root::load(files, &Sources::default(), &surroundings, &mut errors)
        });
        let Some(root @ Root { unit: Some(unit), .. }) = &earlier else {
            // Its `source` comes back from git, and the restored Terraform shows what is wrong.
            if !has_template {
                return Ok(originals);
            }
            bail!(unreadable_unit(project, &errors));
        };

        let template = home(&project.source, root);
        if template != now.home() {
            originals.add_code(unit, files, Layer::Unit, &now.home())?;
            let bytes = unit.files(files).unlayered().read(TERRAGRUNT_FILE);
            let bytes = bytes.map_err(|fault| anyhow!(fault.message))?;
            originals.files.insert(path::join(&now.home(), TERRAGRUNT_FILE), bytes.to_vec());
            originals.remarks.push(format!(
                "The unit keeps the template {}, for its imports. After the apply, its `source` in \
                 the stack may be the old one again.",
                console::shown(&now.home())
            ));
        }
        let was_copied = Stored::of(root, files).package_copy().is_some();
        if !was_copied
            && let Some(copy) = now.package_copy()
            && let Some(module) = handed_over_module(project, unit, files)?
        {
            originals.add_code(unit, files, Layer::Module, &now.module_folder())?;
            originals.remarks.push(format!(
                "The unit keeps the copy {}, since {} was handed over for other units. Once those \
                 are undone too, its `source` may be the old one again.",
                console::shown(&copy),
                console::shown(&module)
            ));
            originals.kept_copy = Some(copy);
        }
        Ok(originals)
    }

    /// The code of one layer of the earlier unit, which was copied to the folder `to`.
    fn add_code(&mut self, unit: &Unit, files: &dyn Files, layer: Layer, to: &str) -> Result<()> {
        let copy = unit.files(files);
        for module in unit.module.reached().into_iter().filter(|it| is_own(&it.folder)) {
            for (name, _) in copy.list(&module.folder).map_err(|fault| anyhow!(fault.message))? {
                let file = path::join(&module.folder, &name);
                if is_terraform(&name) && copy.layer(&file) == layer {
                    let bytes = copy.read(&file).map_err(|fault| anyhow!(fault.message))?;
                    self.files.insert(path::join(to, &file), bytes.to_vec());
                }
            }
        }
        Ok(())
    }
}

/// A folder of the earlier unit's code that has `removed` blocks today.
fn handed_over_module(project: &Project, unit: &Unit, files: &dyn Files) -> Result<Option<String>> {
    for folder in Survey::code_of(files, &project.source, unit) {
        if fs::exists(path::join(&folder, REMOVED_FILE))? {
            return Ok(Some(folder));
        }
    }
    Ok(None)
}

fn unreadable_unit(project: &Project, errors: &[Diagnostic]) -> Located {
    let cause = errors.iter().find(|it| it.is_error()).map(|it| format!(": {}", it.message));
    let message = format!(
        "`{}` cannot be read as it was before the handover{}",
        console::shown(&project.source),
        cause.unwrap_or_default()
    );
    let hint = format!(
        "if a `source` was remote, name a checkout of that version under `source_map` in \
         {SETTINGS_FILE}"
    );
    refusal(message).hint(hint).into()
}
