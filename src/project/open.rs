//! An output folder with its settings resolved: where every command starts.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};

use super::changes::{read_own, read_own_bytes};
use super::lock::{LOCK_FILE, Lock};
use super::namesakes::OtherOutputs;
use super::roots::{Member, ROOT_PLACEHOLDER};
use super::secrecy::Secrecy;
use super::settings::Recorded;
use super::settings_file::{SETTINGS_FILE, SettingsFile};
use super::{migration, real_path, variables};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::files::{Boundary, Disk, Files, path};
use crate::base::parallel;
use crate::base::sorted::SortedMap;
use crate::convert::plan::outputs_of;
use crate::convert::providers::States;
use crate::terraform::terragrunt::Outputs;

use crate::convert::history::History;
use crate::convert::inspection::Inspected;
use crate::convert::layout;
use crate::convert::plan::Settings;
use crate::convert::secrets::without_credentials;
use crate::convert::{Conversion, Request, convert};
use crate::project::git::{Checkout, Commits, Withholding};
use crate::terraform::config::StateFiles;
use crate::terraform::terragrunt::{Revisions, Surroundings};

/// What the command line says. Its paths start at the working directory.
#[derive(Debug, Clone, Default)]
pub struct Invocation {
    pub out: PathBuf,
    pub source: Option<PathBuf>,
    pub flags: Recorded,
    /// Never a setting, since a stranger's pull request can edit the settings.
    pub boundary: Boundary,
}

#[derive(Debug, Clone)]
pub struct Project {
    /// The output folder, as an absolute path.
    pub out: String,
    /// The Terraform root, as an absolute path.
    pub source: String,
    pub settings: Settings,

    pub boundary: Boundary,
    /// As the last run left it; empty before the first.
    pub lock: Lock,
    /// What the files that were handed over hold now.
    pub(super) users_files: SortedMap<String, Vec<u8>>,
    /// If it is one root of several.
    pub member: Option<Member>,
    pub(super) file: SettingsFile,
    /// The file's settings, the flags and the defaults from git. It may hold secrets.
    pub(super) wanted: Recorded,
    pub(super) other_outputs: OtherOutputs,
}

/// All that a project is made from.
pub(super) struct Foundation {
    pub out: String,
    pub source: String,
    pub boundary: Boundary,
    pub file: SettingsFile,
    /// Its paths are absolute, or start at `out`.
    pub wanted: Recorded,
    pub lock: Lock,
    pub is_state_given: bool,
}

impl Project {
    /// An output folder that `convert` has written.
    pub(super) fn open_written(invocation: Invocation) -> Result<Self> {
        let out = invocation.out.display();
        if !invocation.out.join(SETTINGS_FILE).exists() {
            bail!("`{out}` has no {SETTINGS_FILE}; run `tf2argo convert DIR -o {out}` first");
        }
        Self::open_or_start(invocation)
    }

    /// An output folder that need not exist yet.
    pub(super) fn open_or_start(invocation: Invocation) -> Result<Self> {
        if invocation.out.is_file() {
            bail!("`{}` is a file; `-o` names a folder", invocation.out.display());
        }
        let out = real_path(&invocation.out);
        super::rollback::refuse_half_done(&out)?;
        let settings = read_own(&out, SETTINGS_FILE)?;
        let lock = read_own(&out, LOCK_FILE)?;
        let mut project = Self::of_texts(out, settings, lock, invocation)?;
        project.read_users_files()?;
        Ok(project)
    }

    pub(super) fn read_users_files(&mut self) -> Result<()> {
        for name in &self.lock.carried.files {
            if let Some(bytes) = read_own_bytes(&self.out, name)? {
                self.users_files.insert(name.clone(), bytes);
            }
        }
        Ok(())
    }

    /// Makes this the project that it will be once the converted blocks have left Terraform.
    pub fn hand_over(&mut self, conversion: &Conversion) -> Result<()> {
        self.lock.hand_over(conversion, &self.settings);
        self.read_users_files()
    }

    pub fn history(&self) -> History {
        History {
            carried: self.lock.carried.clone(),
            others: self.member.as_ref().map(|it| it.others.clone()).unwrap_or_default(),
            names: self.lock.names.clone(),
            handed_over: self.lock.handed_over.clone(),
            files: self.users_files.clone(),
        }
    }

    /// The project that an output folder would be with these two files in it.
    pub fn of_texts(
        out: String,
        settings: Option<String>,
        lock: Option<String>,
        invocation: Invocation,
    ) -> Result<Self> {
        let Invocation { source, mut flags, boundary, .. } = invocation;
        let file = settings.map(|text| SettingsFile::parse(&path::join(&out, SETTINGS_FILE), text));
        let file = file.transpose()?.unwrap_or_default();
        let lock = lock.map(|text| Lock::parse(&path::join(&out, LOCK_FILE), &text));
        let lock = lock.transpose()?.unwrap_or_default();
        let source = match (source, &file.recorded.source) {
            (Some(given), _) => real_path(given),
            (None, Some(recorded)) => real_path(path::join(&out, recorded)),
            (None, None) => real_path("."),
        };

        let is_state_given = flags.state.is_some();
        flags.source = Some(path::relative(&out, &source));
        flags.map_paths(&|given| path::relative(&out, &find(given, &source)));
        let mut wanted = file.recorded.clone().overridden_by(flags);
        let other_outputs = OtherOutputs::default();
        add_defaults(&mut wanted, &out, &source, &other_outputs)?;
        let foundation = Foundation { out, source, boundary, file, wanted, lock, is_state_given };
        Ok(Self { other_outputs, ..Self::on(foundation)? })
    }

    pub(super) fn on(foundation: Foundation) -> Result<Self> {
        let Foundation { out, source, boundary, file, wanted, mut lock, is_state_given } =
            foundation;

        let mut from_root = wanted.clone();
        from_root.map_paths(&|recorded| path::relative(&source, &path::join(&out, recorded)));
        let mut settings = from_root.resolved().map_err(|invalid| anyhow!(invalid.message))?;
        migration::upgrade(&mut lock, &settings);
        if let (None, Some(locked)) = (&wanted.bootstrap, &lock.bootstrap) {
            settings.bootstrap.clone_from(locked);
        }
        settings.inspected =
            Inspected::Saved(path::relative(&source, &path::join(&out, layout::INSPECTED)));
        let saved = path::relative(&source, &path::join(&out, layout::SAVED_STATE));
        settings.state =
            Some(StateFiles { state: from_root.state, must_exist: is_state_given, saved });
        Ok(Self {
            out,
            source,
            settings,
            boundary,
            lock,
            users_files: SortedMap::new(),
            member: None,
            file,
            wanted,
            other_outputs: OtherOutputs::default(),
        })
    }

    pub fn files(&self) -> Disk {
        Disk::new(Path::new(&self.source), self.boundary)
    }

    /// The files as a conversion may see them.
    pub fn withholding<'a>(&'a self, files: &'a dyn Files) -> Withholding<'a> {
        Withholding::new(files, &self.settings.publish)
    }

    /// Converts the Terraform on disk, in memory.
    pub fn convert(&self) -> Conversion {
        match &self.member {
            Some(member) => {
                member.siblings.with_files(&self.source, |files| self.convert_from(files))
            }
            None => self.convert_from(&self.files()),
        }
    }

    /// What another root can know of its outputs.
    pub(super) fn outputs_from(&self, files: &dyn Files) -> Option<Outputs> {
        let files = self.withholding(files);
        let custody = |file: &str| files.custody(file);
        self.in_surroundings(|it| outputs_of(&files, &self.settings, &it, self.states(), &custody))
    }

    fn states(&self) -> Option<&dyn States> {
        Some(&*self.member.as_ref()?.siblings)
    }

    pub fn convert_from(&self, files: &dyn Files) -> Conversion {
        let files = self.withholding(files);
        let custody = |file: &str| files.custody(file);
        let history = &self.history();
        let mut conversion = self.in_surroundings(|surroundings| {
            convert(&Request {
                files: &files,
                settings: &self.settings,
                history,
                surroundings,
                states: self.states(),
                custody: &custody,
            })
        });
        let secrecy = Secrecy { project: self, conversion: &conversion, files: &files };
        let mut found = files.warnings(&conversion.plan.secrets);
        found.extend(secrecy.announcement(&self.wanted, &self.file.recorded));
        if let Err(error) = secrecy.inform_gate() {
            let message = format!("cannot search the output for secrets: {error}");
            found.push(Diagnostic::error(Code::Limit, message));
            conversion.is_aborted = true;
        }
        conversion.diagnostics.extend(found.into_iter().filter_map(|it| self.unless_allowed(it)));
        // A state that only the settings name may be an old copy.
        if !self.settings.state.as_ref().is_some_and(|state| state.must_exist) {
            conversion.diagnostics.retain(|it| it.code != Code::StateMismatch);
        }
        conversion.diagnostics.extend(self.moved_output().and_then(|it| self.unless_allowed(it)));

        if self.wanted.repo_url.is_none() && !conversion.is_aborted {
            let message = "no git remote was found, so the Applications hold a placeholder URL";
            let hint = "give `--repo-url`, `--revision` and `--repo-path`, or add a remote";
            let warning = Diagnostic::warning(Code::NoRepository, message).hint(hint);
            conversion.diagnostics.extend(self.unless_allowed(warning));
        }
        conversion
    }

    /// The Terraform root that the last run converted, if this run is given another.
    pub(super) fn former_source(&self) -> Option<String> {
        let recorded = real_path(path::join(&self.out, self.file.recorded.source.as_ref()?));
        (recorded != self.source).then_some(recorded)
    }

    pub fn unless_allowed(&self, warning: Diagnostic) -> Option<Diagnostic> {
        Some(warning).filter(|it| !self.settings.allowed.iter().any(|allowed| allowed.covers(it)))
    }

    /// Runs with what a Terragrunt unit is told from outside its files.
    pub fn in_surroundings<T>(&self, run: impl FnOnce(Surroundings<'_>) -> T) -> T {
        let commits = Commits::around(&self.source, &self.settings.repository.url);
        run(Surroundings {
            options: &self.settings.terragrunt,
            history: commits.as_ref().map(|commits| commits as &dyn Revisions),
            outputs: &|folder| self.member.as_ref()?.siblings.outputs_at(folder),
        })
    }

    /// For when the output differs: a warning that an earlier run knew secrets that this one lacks.
    pub fn missing_secrets(&self) -> Option<Diagnostic> {
        let is_missing = |name: &&String| variables::given(&self.wanted).all(|(it, _)| it != *name);
        let missing: Vec<_> = self.wanted.withheld.iter().filter(is_missing).cloned().collect();
        let message = format!(
            "an earlier run was given a secret value for var.{}, and this run was not",
            missing.join(", var.")
        );
        let hint = format!(
            "if that is why the output differs, set TF_VAR_{}; if it is no secret, list it under \
             `not_secret` in {SETTINGS_FILE}",
            missing.first()?
        );
        self.unless_allowed(Diagnostic::warning(Code::WithheldVariable, message).hint(hint))
    }

    /// The new text of the settings file, if it changes.
    pub(super) fn settings_to_write(&self, conversion: &Conversion) -> Result<Option<String>> {
        if self.member.is_some() {
            return Ok(None);
        }
        let recordable = variables::recordable(&self.wanted, &self.file.recorded, conversion);
        self.edited_settings(&recordable)
    }

    pub(super) fn edited_settings(&self, new: &Recorded) -> Result<Option<String>> {
        let text = self.file.edited(new)?;
        Ok(Some(text).filter(|text| Some(text) != self.file.text.as_ref()))
    }
}

/// A path from the working directory; failing that, from the root, as `terraform -chdir` reads it.
fn find(given: &str, source: &str) -> String {
    let in_root = Path::new(source).join(given);
    let is_in_root =
        given.starts_with(ROOT_PLACEHOLDER) || !Path::new(given).exists() && in_root.exists();
    real_path(if is_in_root { in_root } else { given.into() })
}

/// These are recorded, so that another clone or branch gives the same output without asking git.
fn add_defaults(
    wanted: &mut Recorded,
    out: &str,
    source: &str,
    other_outputs: &OtherOutputs,
) -> Result<()> {
    let Recorded { name, repo_url, revision, repo_path, .. } = wanted;
    let default = Settings::default();
    let checkout = Checkout::around(out);
    let has_repository = checkout.is_some() || repo_url.is_some();
    let add_name = || {
        name.get_or_insert_with(|| other_outputs.free_name(out, source).unwrap_or(default.name));
    };
    let add_url = || {
        let url = repo_url.take().or_else(|| checkout.as_ref()?.remote_url());
        *repo_url = url.as_deref().map(without_credentials);
    };
    let add_place = || {
        if has_repository {
            revision.get_or_insert_with(|| {
                checkout.as_ref().and_then(Checkout::branch).unwrap_or(default.repository.revision)
            });
            repo_path.get_or_insert_with(|| {
                checkout.as_ref().and_then(|it| it.inner(out)).unwrap_or(default.repository.path)
            });
        }
    };
    // Each may wait for git.
    let ((), others) = parallel::both(add_name, || parallel::both(add_url, add_place))?;
    others?;
    Ok(())
}
