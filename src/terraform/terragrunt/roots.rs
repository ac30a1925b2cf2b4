//! The roots and units below a folder, with what is known once Terragrunt's files are evaluated.

use super::mounts::{Mounted, Rooted};
use super::reader::Reader;
pub use super::samples::NoRoot;
use super::samples::sample;
use super::scope::NO_VALUES;
use super::stack::{self, STACK_FILE};
use super::{Exclusion, Source, Surroundings, UNIT_FILES, Unit};
use crate::base::diagnostic::{Code, Diagnostic, Sources};
use crate::base::files::{EntryKind, Files, is_terraform, path};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::terraform::config::{self, Evidence};

type Loaded = Result<Unit, Vec<Diagnostic>>;

/// Its folders are ways from the folder that was surveyed, in order.
#[derive(Debug, Default)]
pub struct Roots {
    /// Those with Kubernetes resources, and those that cannot be read, so that they are reported.
    pub found: Vec<String>,
    /// Those that would be found, if they were ever applied.
    pub passed_over: Vec<(String, NoRoot)>,
}

/// Its folders are absolute paths.
pub struct Survey {
    pub units: SortedMap<String, Loaded>,
    /// The folders of plain Terraform that no other calls, with or without Kubernetes resources.
    pub plain: SortedMap<String, config::Root>,
    /// The stacks that cannot be read.
    pub broken_stacks: Vec<String>,
    /// The folders that a stack makes units or stacks from.
    templates: SortedSet<String>,
}

impl Survey {
    pub fn of(files: &dyn Files, surroundings: &Surroundings<'_>) -> Self {
        let mut survey = Self {
            units: SortedMap::new(),
            plain: SortedMap::new(),
            broken_stacks: Vec::new(),
            templates: SortedSet::new(),
        };
        let mut folders = SortedSet::new();
        for root in config::find_roots(files) {
            let folder = path::join(files.root(), &root.folder);
            let has = |name: &str| {
                files.kind(&path::join(&root.folder, name)) == Ok(Some(EntryKind::File))
            };
            if has(STACK_FILE) {
                folders.extend(survey.add_stack(files, surroundings, &folder));
            } else if UNIT_FILES.into_iter().any(has) {
                folders.insert(folder);
            } else {
                survey.plain.insert(folder, root);
            }
        }
        let templates = &survey.templates;
        let is_template =
            |folder: &String| templates.iter().any(|it| path::within(it, folder).is_some());
        folders.retain(|folder| !is_template(folder));
        survey.broken_stacks.retain(|folder| !is_template(folder));
        for folder in folders {
            let unit = Unit::load(&Rooted::at(files, &folder), &Sources::default(), surroundings);
            let not_generated = || {
                let message = "the stack's `source` for it has no terragrunt.hcl";
                Err(vec![Diagnostic::error(Code::File, message)])
            };
            survey.units.insert(folder, unit.unwrap_or_else(not_generated));
        }
        survey
    }

    /// Gives its units.
    fn add_stack(
        &mut self,
        files: &dyn Files,
        surroundings: &Surroundings<'_>,
        folder: &str,
    ) -> Vec<String> {
        let mounted = Mounted::new(files, Vec::new());
        let sources = Sources::default();
        let mut unset = SortedSet::new();
        loop {
            let reader = Reader::new(&mounted, &sources, *surroundings, &unset);
            let units = stack::units(&reader, folder, 0);
            let defaulted = reader.defaulted.take();
            self.templates.extend(mounted.mounts.take().into_iter().filter_map(|mount| {
                // A whole repository is mounted only to reach a folder in it.
                (!reader.is_repository(&mount.from)).then_some(mount.from)
            }));
            match units {
                Ok(units) => return units,
                Err(_) if defaulted.is_empty() => break,
                Err(_) => {}
            }
            drop(reader);
            unset.extend(defaulted);
        }
        self.broken_stacks.push(folder.to_owned());
        Vec::new()
    }

    /// The folders that hold a unit's code, or will once a branch is pushed.
    pub fn code_of(files: &dyn Files, folder: &str, unit: &Unit) -> Vec<String> {
        let stored = Rooted::at(files, folder);
        let copy = unit.files(&stored);
        let modules = unit.module.reached().into_iter().map(|module| &module.folder);
        match &unit.settled.source {
            Source::Commit { folder: top, is_branch: true } => {
                modules.map(|it| path::join(top, it)).collect()
            }
            _ => {
                let stored_at = |it: &String| copy.unlayered().stored_at(&copy.in_module(it));
                modules.map(|it| path::join(folder, &stored_at(it))).collect()
            }
        }
    }

    /// The folders to convert. A unit's `source` and a file that units include are none.
    pub fn roots(&self, files: &dyn Files) -> Roots {
        let mut code = SortedSet::new();
        let mut included = SortedSet::new();
        let mut excluded = SortedSet::new();
        for (folder, unit) in &self.units {
            let Ok(unit) = unit else { continue };
            code.extend(Self::code_of(files, folder, unit));
            if let Source::Commit { folder, .. } = &unit.settled.source {
                code.insert(folder.clone());
            }
            for file in &unit.settled.includes {
                if UNIT_FILES.contains(&path::file_name(file)) {
                    included.insert(path::parent(file));
                }
            }
            if unit.settled.exclusion == Exclusion::WithDependencies {
                excluded.extend(&unit.settled.dependencies);
            }
        }

        let mut candidates = SortedMap::new();
        for folder in &self.broken_stacks {
            candidates.insert(folder, sample(files, folder, Evidence::State));
        }
        let units =
            self.units.iter().filter_map(|(folder, unit)| Some((folder, unit.as_ref().ok()?)));
        let units = units.filter(|(_, unit)| unit.module.may_hide_kubernetes()).map(|it| it.0);
        let plain = self.plain.iter().filter(|(_, root)| root.may_hide_kubernetes).map(|it| it.0);
        // Those that show some resources all the same are judged again below.
        for folder in units.chain(plain.filter(|folder| !code.contains(*folder))) {
            let cause = sample(files, folder, Evidence::Configuration);
            candidates.insert(folder, cause.or(Some(NoRoot::Uninstalled)));
        }
        for (folder, unit) in &self.units {
            if included.contains(folder) || !self.may_hold_objects(files, folder, unit) {
                continue;
            }
            let own = if excluded.contains(folder) { Some(NoRoot::Excluded) } else { unrun(unit) };
            candidates.insert(folder, own.or_else(|| sample(files, folder, Evidence::State)));
        }
        for (folder, root) in &self.plain {
            if root.reaches_kubernetes && !code.contains(folder) {
                candidates.insert(folder, sample(files, folder, root.evidence));
            }
        }

        let mut roots = Roots::default();
        for (folder, cause) in candidates {
            let way = path::relative(files.root(), folder);
            match cause {
                None => roots.found.push(way),
                Some(cause) => roots.passed_over.push((way, cause)),
            }
        }
        roots
    }

    /// The roots and units that run code in or below an absolute folder, or that may.
    pub fn users_of(&self, files: &dyn Files, module: &str) -> Vec<&str> {
        let is_inside = |code: &String| path::within(module, code).is_some();
        let mut users = self.unreadable(files);
        users.retain(|folder| !self.lacks_only_download(folder));
        let mut sources = SortedSet::new();
        for (folder, unit) in &self.units {
            let Ok(unit) = unit else { continue };
            let code = Self::code_of(files, folder, unit);
            if code.iter().any(is_inside) {
                users.push(folder);
            }
            sources.extend(code);
        }
        for (folder, root) in &self.plain {
            let is_run = !sources.contains(folder) && !is_inside(folder);
            if is_run && root.modules.iter().any(|it| is_inside(&path::join(files.root(), it))) {
                users.push(folder);
            }
        }
        users
    }

    /// The stacks and units that Terragrunt may run, but that cannot be read here.
    pub fn unreadable(&self, files: &dyn Files) -> Vec<&str> {
        let mut folders: Vec<&str> = self.broken_stacks.iter().map(String::as_str).collect();
        for (folder, unit) in &self.units {
            if unit.is_err()
                && unrun(unit) != Some(NoRoot::Template)
                && self.may_hold_objects(files, folder, unit)
            {
                folders.push(folder);
            }
        }
        folders
    }

    /// Then the code of the unit in this folder is not this repository's.
    pub fn lacks_only_download(&self, folder: &str) -> bool {
        let Some(Err(errors)) = self.units.get(folder) else { return false };
        errors.iter().all(|it| it.code == Code::MissingModule)
    }

    /// A unit that cannot be read may, unless it is the parent file of others that cannot.
    fn may_hold_objects(&self, files: &dyn Files, folder: &str, unit: &Loaded) -> bool {
        let Ok(unit) = unit else {
            let entries = files.list(&path::relative(files.root(), folder)).unwrap_or_default();
            let below = format!("{folder}/");
            let is_parent = self.units.keys().any(|other| other.starts_with(&below));
            return !is_parent || entries.iter().any(|(name, _)| is_terraform(name));
        };
        unit.module.reaches_kubernetes() || unit.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// Why Terragrunt itself would not run a unit.
fn unrun(unit: &Loaded) -> Option<NoRoot> {
    match unit {
        Ok(unit) => (unit.settled.exclusion != Exclusion::None).then_some(NoRoot::Excluded),
        Err(errors) if errors.iter().any(|it| it.code == Code::Excluded) => Some(NoRoot::Excluded),
        Err(errors) if errors.iter().any(|it| it.message.contains(NO_VALUES)) => {
            Some(NoRoot::Template)
        }
        Err(_) => None,
    }
}

/// The folders below the root of `files` that are to be converted.
pub fn find_roots(files: &dyn Files, surroundings: &Surroundings<'_>) -> Vec<String> {
    Survey::of(files, surroundings).roots(files).found
}
