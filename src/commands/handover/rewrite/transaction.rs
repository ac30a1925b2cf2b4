//! Writes a rewrite and the output folder that goes with it: all of it, or nothing.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result};

use super::{REMOVED_FILE, Rewrite};
use crate::base::diagnostic::Fault;
use crate::base::files::{EntryKind, Files, path};
use crate::convert::Conversion;
use crate::project::{Changes, LOCK_FILE, Project};

struct Step {
    /// Absolute.
    path: String,
    /// The file whose permissions it gets.
    like: String,
    old: Option<Vec<u8>>,
    new: Option<Vec<u8>>,
}

pub struct Transaction(Vec<Step>);

impl Transaction {
    /// The rewritten Terraform's conversion. `project` has the lock as it will be.
    pub fn rehearse(project: &Project, rewrite: &Rewrite) -> Conversion {
        project.convert_from(&Overlay { disk: &project.files(), rewrite })
    }

    /// `after` is what [`Self::rehearse`] gave, and `settled` are further files of the output.
    pub fn new(
        project: &Project,
        rewrite: &Rewrite,
        after: &Conversion,
        mut settled: BTreeMap<String, Option<Vec<u8>>>,
    ) -> Result<Self> {
        for change in Changes::find(project, after)?.files {
            settled.entry(change.path).or_insert(change.new.map(Into::into));
        }
        let step = |path: String, like: Option<String>, new| Step {
            old: fs::read(&path).ok(),
            like: like.unwrap_or_else(|| path.clone()),
            path,
            new,
        };
        let output =
            settled.into_iter().map(|(name, new)| step(path::join(&project.out, &name), None, new));
        let in_root = |name: &str| path::join(&project.source, name);
        let terraform = (rewrite.files.iter())
            .map(|(name, file)| step(in_root(name), Some(in_root(&file.origin)), file.new.clone()));
        let mut steps: Vec<Step> = output.chain(terraform).filter(|it| it.old != it.new).collect();
        // After a kill no block may be gone without its `removed`, nor unknown to the lock.
        // While a block and its `removed` both exist, Terraform refuses to plan.
        steps.sort_by_key(|step| {
            let name = path::file_name(&step.path);
            (name != LOCK_FILE, name != REMOVED_FILE, step.old.is_some())
        });
        Ok(Self(steps))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn commit(&self) -> Result<()> {
        for (done, step) in self.0.iter().enumerate() {
            let Err(error) = put(step, step.new.as_deref()) else { continue };
            let undone = self.0[..done].iter().rev().try_for_each(|it| put(it, it.old.as_deref()));
            let state =
                if undone.is_ok() { "nothing was changed" } else { "restore the files from git" };
            return Err(error).with_context(|| format!("cannot write `{}`; {state}", step.path));
        }
        Ok(())
    }
}

fn put(step: &Step, bytes: Option<&[u8]>) -> io::Result<()> {
    let folder = path::parent(&step.path);
    let Some(bytes) = bytes else {
        fs::remove_file(&step.path)?;
        // It fails at the first folder that holds anything else.
        let _ = Path::new(&folder).ancestors().try_for_each(fs::remove_dir);
        return Ok(());
    };
    fs::create_dir_all(&folder)?;
    // The leading dot hides it from Terraform.
    let open = |place: &Path| fs::File::create_new(place);
    let mut staged = tempfile::Builder::new().prefix(".tf2argo").make_in(&folder, open)?;
    if let Ok(like) = fs::metadata(&step.like) {
        staged.as_file().set_permissions(like.permissions())?;
    }
    staged.write_all(bytes)?;
    staged.persist(&step.path).map(drop).map_err(|failure| failure.error)
}

/// The Terraform root as it will be.
struct Overlay<'o> {
    disk: &'o dyn Files,
    rewrite: &'o Rewrite,
}

impl Overlay<'_> {
    /// Each changed file below a folder, by its path from there, and whether it will exist.
    fn below(&self, folder: &str) -> Vec<(&str, bool)> {
        let prefix = if folder == "." { String::new() } else { format!("{folder}/") };
        let files = self.rewrite.files.range(prefix.clone()..);
        files
            .map_while(|(name, file)| Some((name.strip_prefix(&prefix)?, file.new.is_some())))
            .collect()
    }
}

impl Files for Overlay<'_> {
    fn read(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        let changed =
            self.rewrite.files.get(&path::normalize(path)).and_then(|it| it.new.as_deref());
        changed.map_or_else(|| self.disk.read(path), |bytes| Ok(bytes.into()))
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, Fault> {
        let plain = path::normalize(path);
        match self.rewrite.files.get(&plain) {
            Some(file) => Ok(file.new.as_ref().map(|_| EntryKind::File)),
            None if self.below(&plain).is_empty() => self.disk.kind(path),
            None => Ok(Some(EntryKind::Folder)),
        }
    }

    fn list(&self, folder: &str) -> Result<Vec<(String, EntryKind)>, Fault> {
        let changed = self.below(&path::normalize(folder));
        let listed = self.disk.list(folder);
        let mut entries = BTreeMap::from_iter(if changed.is_empty() {
            listed?
        } else {
            listed.unwrap_or_default()
        });
        for (name, exists) in changed {
            match name.split_once('/') {
                Some((inner, _)) => entries.insert(inner.to_owned(), EntryKind::Folder),
                None if exists => entries.insert(name.to_owned(), EntryKind::File),
                None => entries.remove(name),
            };
        }
        Ok(entries.into_iter().collect())
    }

    fn root(&self) -> &str {
        self.disk.root()
    }

    fn read_named(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        self.disk.read_named(path)
    }

    fn resolve(&self, path: &str) -> String {
        self.disk.resolve(path)
    }

    fn admit_module(&self, folder: &str) {
        self.disk.admit_module(folder);
    }
}
