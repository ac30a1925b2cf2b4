//! Keeps the output folders of one repository from giving the same names.

use std::cell::OnceCell;

use super::changes::read_own;
use super::git::Checkout;
use super::lock::Lock;
use super::settings_file::SettingsFile;
use super::{LOCK_FILE, Project, SETTINGS_FILE, real_path};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::files::path;
use crate::base::label::{LONGEST_NAME, nearest_label};
use crate::base::sorted::SortedSet;
use crate::convert::Conversion;
use crate::convert::argocd::root_name;

/// The repository's other output folders, which are looked for once, when they are first needed.
#[derive(Debug, Clone, Default)]
pub(super) struct OtherOutputs(OnceCell<Vec<Other>>);

/// Another output folder of the repository.
#[derive(Debug, Clone)]
struct Other {
    /// From the top of the repository.
    folder: String,
    /// An absolute path.
    source: String,
    argocd_namespace: Option<String>,
    /// Those of its Applications and its bootstrap.
    names: SortedSet<String>,
}

impl Other {
    /// One that cannot be read is for its own `check` to report.
    fn read(checkout: &Checkout, folder: String) -> Option<Self> {
        let place = path::join(&checkout.top, &folder);
        let settings =
            SettingsFile::parse(&folder, read_own(&place, SETTINGS_FILE).ok()??).ok()?.recorded;
        let lock = Lock::parse(&folder, &read_own(&place, LOCK_FILE).ok()??).ok()?;
        let mut names = names_in(&lock, settings.name.as_deref()?);
        names.extend(settings.bootstrap);
        for root in lock.roots.values() {
            names.extend(names_in(&root.parsed(&place).ok()?, &root.name));
        }
        let source = real_path(path::join(&place, &settings.source?));
        Some(Self { folder, source, argocd_namespace: settings.argocd_namespace, names })
    }

    fn all_beside(out: &str) -> Vec<Self> {
        let Some(checkout) = Checkout::around(out) else { return Vec::new() };
        let own = checkout.inner(out);
        // Without git the defaults that it would give are missing too, and that is reported.
        let Ok(locks) = checkout.files_named(LOCK_FILE) else { return Vec::new() };
        let folders = locks.into_iter().map(|lock| path::parent(&lock));
        let others = folders.filter(|folder| Some(folder) != own.as_ref());
        others.filter_map(|folder| Self::read(&checkout, folder)).collect()
    }
}

fn names_in(lock: &Lock, name: &str) -> SortedSet<String> {
    let objects = lock.blocks.values().chain(lock.handed_over.values()).flat_map(|it| &it.objects);
    let mut names: SortedSet<String> = objects.map(|object| object.application.clone()).collect();
    names.extend(lock.carried.applications.iter().cloned());
    names.insert(root_name(name));
    names
}

impl OtherOutputs {
    fn beside(&self, out: &str) -> &[Other] {
        self.0.get_or_init(|| Other::all_beside(out))
    }

    /// The name of a new output: that of its root's folder, with as many of the folders above it
    /// as tell it from the other roots' outputs.
    pub(super) fn free_name(&self, out: &str, source: &str) -> Option<String> {
        let inner = Checkout::around(source)?.inner(source)?;
        // Two outputs of one root are for two clusters.
        let others: Vec<&Other> =
            self.beside(out).iter().filter(|it| it.source != source).collect();
        let is_free = |name: &String| others.iter().all(|it| !it.names.contains(&root_name(name)));
        let starts = inner.rmatch_indices('/').map(|(at, _)| at + 1).chain([0]);
        let mut names = starts.filter_map(|start| nearest_label(&inner[start..], LONGEST_NAME));
        names.find(is_free).or_else(|| nearest_label(path::file_name(&inner), LONGEST_NAME))
    }
}

impl Project {
    /// The names that this conversion gives and the lock does not hold yet.
    pub fn new_names(&self, conversion: &Conversion) -> SortedSet<String> {
        let Conversion { plan, schedule, .. } = conversion;
        let mut names: SortedSet<String> =
            plan.instances().map(|(_, it)| schedule.application_title(it)).collect();
        if self.lock.files.is_empty() && !names.is_empty() {
            names.insert(self.settings.root_name());
        }
        for object in self.lock.blocks.values().flat_map(|block| &block.objects) {
            names.remove(&object.application);
        }
        names
    }

    /// A warning for each other output folder that has one of these names.
    pub fn namesakes(&self, names: &SortedSet<String>) -> Vec<Diagnostic> {
        if names.is_empty() {
            return Vec::new();
        }
        let mut warnings = Vec::new();
        for other in self.other_outputs.beside(&self.out) {
            let shared: Vec<&str> = other.names.intersection(names).map(String::as_str).collect();
            if shared.is_empty() || other.argocd_namespace != self.wanted.argocd_namespace {
                continue;
            }
            let message = format!(
                "the output `{}` has an Application `{}` too",
                other.folder,
                shared.join("`, `")
            );
            let hint = "if the two are for one cluster, convert their roots together with `--all`, \
                        or give this one another `--name`";
            warnings.extend(
                self.unless_allowed(Diagnostic::warning(Code::SharedName, message).hint(hint)),
            );
        }
        warnings
    }
}
