//! Every root below a folder, with its settings and its state's address. Threads share it.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};

use super::LockedRoot;
use super::listing::{self, Departure, Listed};
use super::settings::{self, Paths, ROOT_PLACEHOLDER};
use crate::base::diagnostic::{Code, Diagnostic, Located, did_you_mean};
use crate::base::files::{Boundary, Disk, Files, path};
use crate::base::ids::IdVec;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::library::{Libraries, LibraryModules};
use crate::convert::plan::ENVIRONMENT_PLACEHOLDER;
use crate::convert::providers::StateAddress;
use crate::convert::roots::RootId;
use crate::project::git::{Checkout, Revision, RevisionFiles};
use crate::project::libraries::read_libraries;
use crate::project::settings::{Recorded, RecordedVariable};
use crate::project::{Project, SETTINGS_FILE};
use crate::terraform::config::Module;
use crate::terraform::syntax::ast::Body;
use crate::terraform::terragrunt::{NoRoot, Survey};
use crate::terraform::value::Value;

pub(super) struct Catalogue {
    /// The output folder.
    pub top: String,
    /// The folder above all roots.
    pub source: String,
    pub boundary: Boundary,
    revision: Option<Arc<Revision>>,
    /// By path, also those with no Kubernetes resources.
    pub known: SortedMap<String, Known>,
    /// The paths of the roots that have each state.
    pub states: SortedMap<StateAddress, Vec<String>>,
    /// The roots of the output.
    pub listed: IdVec<RootId, Listed>,
    pub passed_over: Vec<(String, NoRoot)>,
    pub departures: Vec<Departure>,
    /// What the lock says of the library charts.
    pub library_modules: LibraryModules,
    /// As they are stored.
    pub libraries: Arc<Libraries>,
}

pub(super) struct Known {
    /// With absolute paths. It may hold secrets.
    pub wanted: Recorded,
    /// The part of that which the settings file holds.
    pub stored: Recorded,
    /// The paths of the units that Terragrunt applies before it.
    pub dependencies: Vec<String>,
    /// Whether the state that a flag names is there.
    pub has_given_state: bool,
}

/// What the survey tells of one root.
#[derive(Default)]
struct Found {
    /// `None` if it cannot be read.
    variables: Option<SortedSet<String>>,
    state: Option<StateAddress>,
    dependencies: Vec<String>,
}

impl Catalogue {
    pub fn discover(top: &Project, revision: Option<Arc<Revision>>) -> Result<Self> {
        let mut catalogue = Self {
            top: top.out.clone(),
            source: top.source.clone(),
            boundary: top.boundary,
            revision,
            known: SortedMap::new(),
            states: SortedMap::new(),
            listed: IdVec::new(),
            passed_over: Vec::new(),
            departures: Vec::new(),
            library_modules: LibraryModules::new(),
            libraries: Arc::default(),
        };
        let (mut found, roots) = catalogue.with_files(&top.source, |files| {
            let survey = top.in_surroundings(|surroundings| Survey::of(files, &surroundings));
            (found_by(&survey, &top.source), survey.roots(files))
        });
        for path in top.lock.roots.keys().chain(&roots.found) {
            found.entry(path.clone()).or_default();
        }
        check_names(top, &found)?;
        catalogue.learn(top, found)?;
        listing::list(&mut catalogue, top, roots)?;
        for listed in &catalogue.listed {
            catalogue.library_modules.extend(listed.libraries());
            catalogue.library_modules.extend(listed.handed_over_libraries());
        }
        let stored = catalogue
            .with_files(&top.out, |files| read_libraries(files, &catalogue.library_modules));
        catalogue.libraries = Arc::new(stored?);
        Ok(catalogue)
    }

    /// Runs with the files as seen from an absolute folder.
    pub fn with_files<T>(&self, folder: &str, run: impl FnOnce(&dyn Files) -> T) -> T {
        let disk = Disk::new(Path::new(folder), self.boundary);
        // Outside a repository a root may read only what it calls, and so all that is below `source`.
        disk.admit_module(&path::relative(folder, &self.source));
        match &self.revision {
            Some(revision) => run(&RevisionFiles { revision, disk }),
            None => run(&disk),
        }
    }

    fn learn(&mut self, top: &Project, found: SortedMap<String, Found>) -> Result<()> {
        let checkout = Checkout::around(&top.source);
        // An ignored file that is absent here may be there when Terraform runs.
        let may_exist = |file: &str| {
            self.with_files(&path::parent(file), |it| it.kind(path::file_name(file)) != Ok(None))
                || checkout.as_ref().is_some_and(|checkout| checkout.leaves_out(file))
        };
        let paths = Paths {
            top: &top.out,
            may_exist: &may_exist,
            asked: RefCell::default(),
            found: RefCell::default(),
        };
        let mut known = SortedMap::new();
        let mut states: SortedMap<_, Vec<String>> = SortedMap::new();
        for (root, Found { variables, state, dependencies }) in found {
            let mut shared = top.wanted.clone();
            let is_declared = |variable: &RecordedVariable| {
                variable
                    .name
                    .as_ref()
                    .zip(variables.as_ref())
                    .is_none_or(|(name, all)| all.contains(name))
            };
            shared.variables.retain(is_declared);
            let mut wanted = settings::of_root(&shared, &root)?;
            // `handover --tidy` takes a root's variables away, and leaves the settings alone.
            if top.lock.roots.get(&root).is_some_and(LockedRoot::is_handed_over) {
                wanted.variables.retain(is_declared);
            }
            paths.fill_in(&mut wanted, &root);
            let stored = settings::of_root(&top.file.recorded, &root)?;
            let has_given_state = is_state_given(top) && has_state(&wanted);
            if let Some(state) = state {
                states.entry(state).or_default().push(root.clone());
            }
            known.insert(root, Known { wanted, stored, dependencies, has_given_state });
        }
        if let Some(path) = paths.unmatched() {
            bail!(in_settings(top, format!("no root has the file `{path}`")));
        }
        if is_state_given(top) && !known.values().any(|it| it.has_given_state) {
            bail!("no root has the state that `--state` names");
        }
        self.known = known;
        self.states = states;
        Ok(())
    }

    /// The roots of the output among these, and those that the others depend on.
    pub fn listed_behind(&self, paths: impl IntoIterator<Item = String>) -> SortedSet<String> {
        let mut behind = SortedSet::new();
        let mut seen = SortedSet::new();
        let mut pending = Vec::from_iter(paths);
        while let Some(path) = pending.pop() {
            if self.listed.binary_search_by(|it| it.path.cmp(&path)).is_ok() {
                behind.insert(path);
            } else if let Some(known) = self.known.get(&path)
                && seen.insert(path)
            {
                pending.extend_from_slice(&known.dependencies);
            }
        }
        behind
    }
}

pub(super) fn in_settings(top: &Project, message: String) -> Located {
    Diagnostic::error(Code::Settings, message).in_file(path::join(&top.out, SETTINGS_FILE), None)
}

fn is_state_given(top: &Project) -> bool {
    top.settings.state.as_ref().is_some_and(|state| state.must_exist)
}

fn has_state(settings: &Recorded) -> bool {
    let Some(state) = &settings.state else { return false };
    let mut names = settings.environments.keys().map(String::as_str).chain(["default"]);
    names.any(|name| Path::new(&state.replace(ENVIRONMENT_PLACEHOLDER, name)).exists())
}

/// Settings that would apply to no root, or wrongly to all.
fn check_names(top: &Project, found: &SortedMap<String, Found>) -> Result<()> {
    for (folder, entry) in &top.wanted.roots {
        let folder = path::normalize(folder);
        // What is left out may have been deleted since.
        if entry.exclude != Some(true) && !found.keys().any(|root| settings::lies_in(root, &folder))
        {
            let guess = did_you_mean(&folder, found.keys().map(String::as_str));
            bail!(in_settings(
                top,
                format!("`roots` names `{folder}`, which holds no root{guess}")
            ));
        }
    }
    if top.wanted.state.as_ref().is_some_and(|state| !state.contains(ROOT_PLACEHOLDER)) {
        bail!("each root has its own state; write {ROOT_PLACEHOLDER} for its path in `--state`");
    }
    if top.lock.roots.values().any(LockedRoot::is_handed_over) {
        return Ok(());
    }
    for name in top.wanted.variables.iter().filter_map(|variable| variable.name.as_ref()) {
        let may_declare = |root: &Found| root.variables.as_ref().is_none_or(|it| it.contains(name));
        if !found.values().any(may_declare) {
            let message = format!("--var sets `{name}`, which no root declares");
            bail!(Located::from(Diagnostic::error(Code::InvalidVariable, message)));
        }
    }
    Ok(())
}

fn found_by(survey: &Survey, source: &str) -> SortedMap<String, Found> {
    let variables =
        |module: &Module| Some(module.variables.keys().map(ToString::to_string).collect());
    let mut found = SortedMap::new();
    for (folder, root) in &survey.plain {
        let state = state_of(&root.module, folder);
        let root = Found { variables: variables(&root.module), state, dependencies: Vec::new() };
        found.insert(path::relative(source, folder), root);
    }
    for (folder, unit) in &survey.units {
        let root = unit.as_ref().ok().map(|unit| Found {
            variables: variables(&unit.module),
            state: match &unit.settled.backend {
                Some(backend) => StateAddress::of(&backend.kind, &backend.config, folder),
                None => state_of(&unit.module, folder),
            },
            dependencies: unit
                .settled
                .dependencies
                .iter()
                .map(|it| path::relative(source, it))
                .collect(),
        });
        found.insert(path::relative(source, folder), root.unwrap_or_default());
    }
    found
}

fn state_of(module: &Module, folder: &str) -> Option<StateAddress> {
    match &module.backend {
        Some(backend) => StateAddress::of(&backend.kind, &literals(&backend.body), folder),
        None => StateAddress::of("local", &literals(&Body::default()), folder),
    }
}

/// A backend's arguments. One that is no literal text becomes `false`, which matches nothing.
fn literals(body: &Body) -> Value {
    let attributes = body.attributes.iter().map(|attribute| {
        let text = attribute.value.as_text().map(|text| Value::from(&**text));
        (attribute.name.clone(), text.unwrap_or_else(|| false.into()))
    });
    let blocks = body.blocks.iter().map(|block| (block.kind.clone(), literals(&block.body)));
    Value::object(attributes.chain(blocks))
}
