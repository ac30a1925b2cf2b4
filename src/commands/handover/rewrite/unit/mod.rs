//! A Terragrunt unit is rewritten as the folder that Terragrunt puts together for Terraform. This
//! moves each change from there to where its file is stored.

mod copy;
pub mod file;
pub mod generated;
mod parts;
mod passing;
mod stack;

pub use copy::FOLDER as UNIT_COPY;
pub use passing::{Passing, UNIT_FOLDER, is_portable};
pub use stack::TEMPLATES as UNIT_TEMPLATES;

use self::file::UnitFile;
use self::parts::{Changes, Parts};
use super::{HIDING_FILE, Rewrite, Rewritten, read_if_present, refusal};
use crate::base::diagnostic::{Diagnostic, Sources};
use crate::base::files::{Files, path};
use crate::base::sorted::SortedMap;
use crate::convert::Conversion;
use crate::project::Project;
use crate::project::git::{Checkout, Withholding};
use crate::terraform::root::Root;
use crate::terraform::terragrunt::{Rooted, Source, Survey, Unit, WorkingCopy};

/// A root that is handed over in this run.
pub struct Moving<'a> {
    pub project: &'a Project,
    pub conversion: &'a Conversion,
    pub rewrite: &'a mut Rewrite,
}

/// What becomes of the module that a unit's `source` names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Fate {
    Unchanged,
    Edited,
    Copied,
}

/// What every step of placing one unit's changes reads.
struct Place<'a> {
    project: &'a Project,
    conversion: &'a Conversion,
    unit: &'a Unit,
    stored: &'a Withholding<'a>,
    copy: &'a WorkingCopy<'a>,
}

/// Makes the paths of each unit's rewrite start at the unit's folder. A module is edited in place
/// if all that run it are among `all` and change it alike. Plain roots are left as they are.
pub fn place_units(all: &mut [Moving<'_>]) {
    let mut parts = SortedMap::new();
    for Moving { project, conversion, rewrite } in all.iter_mut() {
        if let Some(unit) = &conversion.root.unit
            && !rewrite.diagnostics.iter().any(Diagnostic::is_error)
        {
            let files = std::mem::take(&mut rewrite.files);
            parts.insert(project.source.clone(), Parts::of(files, &unit.files(&project.files())));
        }
    }
    let Some(first) = all.iter().find(|it| parts.contains_key(&it.project.source)) else { return };
    let project = first.project;
    let disk = project.files();
    let checkout = Checkout::around(&project.source);
    let repository = checkout.as_ref().map(|checkout| Rooted::at(&disk, &checkout.top));
    let survey = repository.as_ref().map(|files| {
        (files, project.in_surroundings(|surroundings| Survey::of(files, &surroundings)))
    });
    let users_of = |folder: &str| survey.as_ref().map(|(files, it)| it.users_of(*files, folder));

    for Moving { project, conversion, rewrite } in all.iter_mut() {
        let (Some(unit), Some(own)) = (&conversion.root.unit, parts.get(&project.source)) else {
            continue;
        };
        let disk = project.files();
        let stored = &project.withholding(&disk);
        let copy = &unit.files(stored);
        let place = Place { project, conversion, unit, stored, copy };
        let users = users_of(&place.module_folder());
        let placed = place.fate(own, &parts, users).and_then(|fate| place.fill(rewrite, own, fate));
        rewrite.diagnostics.extend(placed.err());
    }
    stack::repoint(all);
}

/// Why a unit's own files could not be changed, whichever units move with it. `rewrite` has no error.
pub fn own_refusal(
    project: &Project,
    conversion: &Conversion,
    mut rewrite: Rewrite,
) -> Option<Diagnostic> {
    let unit = conversion.root.unit.as_ref()?;
    let disk = project.files();
    let stored = &project.withholding(&disk);
    let copy = &unit.files(stored);
    let mut parts = Parts::of(std::mem::take(&mut rewrite.files), copy);
    parts.module.clear();
    let place = Place { project, conversion, unit, stored, copy };
    place.fill(&mut rewrite, &parts, Fate::Unchanged).err()
}

impl Place<'_> {
    /// The absolute folder in which the module is stored.
    fn module_folder(&self) -> String {
        let way = self.copy.unlayered().stored_at(&self.copy.in_module("."));
        path::join(&self.project.source, &way)
    }

    /// `users` is `None` outside a repository, where nobody can tell who they are.
    fn fate(
        &self,
        own: &Parts,
        all: &SortedMap<String, Parts>,
        users: Option<Vec<&str>>,
    ) -> Result<Fate, Diagnostic> {
        let settled = &self.unit.settled;
        if settled.source == Source::Beside && settled.generator.is_none() {
            let here = &self.project.source;
            let is_other = |user: &&str| user != here && self.calls_unit(user);
            if let Some(other) = users.iter().flatten().copied().find(is_other) {
                let other = path::relative(here, other);
                return Err(refusal(format!("`{other}` runs this unit's code too"))
                    .hint("move the code into a module, and name that in this unit's `source`"));
            }
        }
        if own.module.is_empty() {
            return Ok(Fate::Unchanged);
        }
        let agrees = |user: &&str| all.get(*user).is_some_and(|other| other.agrees_with(own));
        let is_plain_file = |name: &String| {
            let way = self.copy.in_module(name);
            self.stored.resolve(&way) == way
        };
        let is_inside = !self.copy.in_module(".").starts_with("..");
        let is_theirs = match users {
            Some(users) => users.iter().all(agrees) && self.is_in_repository(),
            None => is_inside,
        };
        let is_editable = settled.source == Source::Local && own.module.keys().all(is_plain_file);
        Ok(if is_theirs && is_editable { Fate::Edited } else { Fate::Copied })
    }

    /// Whether a root runs the code in this unit's own folder, and not just code below it.
    fn calls_unit(&self, user: &str) -> bool {
        let files = Rooted::at(self.stored, user);
        let sources = Sources::default();
        let root = self.project.in_surroundings(|surroundings| {
            Root::load(&files, &sources, &surroundings, &mut Vec::new())
        });
        let Some(root) = root else { return false };
        root.with_files(&files, |files| {
            let mut modules = root.module.reached().into_iter();
            modules.any(|module| path::join(files.root(), &module.folder) == self.project.source)
        })
    }

    /// A submodule's files are another repository's.
    fn is_in_repository(&self) -> bool {
        let top = |place: &str| Checkout::around(place).map(|checkout| checkout.top);
        top(&self.module_folder()) == top(&self.project.source)
    }

    fn fill(&self, rewrite: &mut Rewrite, parts: &Parts, fate: Fate) -> Result<(), Diagnostic> {
        let mut file = UnitFile::read(self)?;
        // By their ways from the unit's folder.
        let mut changes = Changes::new();
        for (name, change) in &parts.own {
            changes.insert(name.clone(), self.in_unit(name, change)?);
        }
        let mut module = self.copy.in_module(".");
        let mut copies = SortedMap::new();
        if fate == Fate::Copied {
            let copied = copy::module(self, &mut changes)?;
            file.set_source(&copied.source);
            copies.insert(copied.module.clone(), self.copy.unlayered().stored_at(&module));
            module = copied.module;
        }
        for (name, change) in &parts.module {
            let to = path::join(&module, name);
            if fate == Fate::Copied && change.new.is_none() {
                changes.remove(&to);
            } else {
                changes.insert(to, self.traced(change));
            }
        }
        for (to, from) in std::mem::take(&mut rewrite.copies) {
            let folder = if fate == Fate::Unchanged { "." } else { &module };
            copies.insert(path::join(folder, &to), self.copy.stored_at(&from));
        }
        for (name, change) in &parts.generated {
            generated::carry_over(self, name, change, &mut file)?;
        }
        Passing::of(self.conversion)?.write(self, &mut file, &mut changes)?;
        changes.extend(file.change());

        rewrite.copies = copies;
        rewrite.files = changes;
        stack::relocate(self, rewrite)?;
        self.refuse_links(rewrite)
    }

    /// The same change, with the way to the stored file that it is made from.
    fn traced(&self, change: &Rewritten) -> Rewritten {
        let origin = self.copy.stored_at(&change.origin);
        Rewritten { origin, old: change.old.clone(), new: change.new.clone() }
    }

    /// A file of the unit that hides one of the module must go on hiding it.
    fn in_unit(&self, name: &str, change: &Rewritten) -> Result<Rewritten, Diagnostic> {
        let mut change = self.traced(change);
        let hidden = self.copy.in_module(name);
        if change.old.is_none() {
            name.clone_into(&mut change.origin);
        } else if change.new.is_none()
            && hidden != name
            && read_if_present(self.copy.unlayered(), &hidden)?.is_some()
        {
            change.new = Some(HIDING_FILE.into());
        }
        Ok(change)
    }

    fn refuse_links(&self, rewrite: &Rewrite) -> Result<(), Diagnostic> {
        match rewrite.files.keys().find(|name| self.stored.resolve(name) != **name) {
            None => Ok(()),
            Some(name) => {
                Err(refusal(format!("`{name}` is a symbolic link, so others may read it too"))
                    .hint("put a copy of the file in its place"))
            }
        }
    }
}
