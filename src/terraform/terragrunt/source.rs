//! Finds the code that a `source` names: on disk, in this repository's history, or in the cache.

use std::rc::Rc;

use super::address::Address;
use super::cache::{CACHE_FOLDER, Cache, Download};
use super::document::Document;
use super::mounts::{Mount, Origin};
use super::reader::{Reader, text};
use crate::base::diagnostic::{Code, Diagnostic, Fault, Span};
use crate::base::files::{EntryKind, Files, path};
use crate::terraform::eval::Evaluated;
use crate::terraform::value::Value;

/// Where a download appears in the unit, so that its files have the same names on every machine.
const DOWNLOAD_FOLDER: &str = ".terragrunt-source";

/// How a unit comes by its code.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// It lies in the unit's own folder.
    Beside,
    Local,
    /// The source map leads to it, so Terragrunt may well run other code.
    Mapped,
    /// From this repository's history.
    Commit {
        /// The module's absolute folder in the working tree.
        folder: String,
        /// If so, it will come to hold what is in that folder.
        is_branch: bool,
    },
    /// From this absolute folder of Terragrunt's cache.
    Cached {
        package: String,
    },
}

/// Its paths are absolute.
pub(super) struct Located {
    pub source: Source,
    /// What Terragrunt copies or downloads.
    pub package: String,
    pub module: String,
    /// Where Terragrunt last ran Terraform.
    pub last_run: Option<String>,
}

/// `settings` is the unit's `terraform` block.
pub(super) fn locate(unit: &Document<'_>, settings: &Value) -> Evaluated<Located> {
    let reader = unit.reader;
    let place = unit.place_in("terraform", "source");
    let at_source = |fault: Fault| fault.at(place);
    let written = Address::parse(text(settings, "source").map_err(at_source)?.unwrap_or("."));
    let mapped = written.mapped(&reader.surroundings.options.source_map);
    let address = mapped.as_ref().unwrap_or(&written);
    let cache = Cache { reader, folder: cache_folder(unit)? };
    let mut located = match address.local() {
        Some(package) => local(&cache, package, &address.folder, place)?,
        None => remote(&cache, address, place)?,
    };
    if mapped.is_some() && located.source == Source::Local {
        located.source = Source::Mapped;
    }
    Ok(located)
}

fn cache_folder(unit: &Document<'_>) -> Evaluated<String> {
    let given = unit.reader.surroundings.options.environment.get("TG_DOWNLOAD_DIR");
    let written = unit.section("download_dir")?;
    let folder = given.map(String::as_str).or(written.as_str()).unwrap_or(CACHE_FOLDER);
    Ok(path::join(unit.reader.files.root(), folder))
}

fn local(cache: &Cache<'_>, package: &str, folder: &str, place: Span) -> Evaluated<Located> {
    let reader = cache.reader;
    let unit = reader.files.root();
    let mut package = path::join(unit, package);
    let mut module = path::join(&package, folder);
    // Without it, modules that `terragrunt init` installs are reported as missing.
    let last_run = match cache.package(&format!("file://{package}")) {
        Ok(Some(copy)) => Some(path::join(&copy, folder)),
        _ => cache.earlier_installation(folder),
    };
    reader.files.admit_module(&reader.way_to(&module));
    match reader.kind(&module).map_err(|fault| fault.at(place))? {
        Some(EntryKind::Folder) => {}
        // A single file is copied in beside the unit's own.
        Some(EntryKind::File) if path::parent(&module) == unit => {
            unit.clone_into(&mut package);
            unit.clone_into(&mut module);
        }
        _ => {
            let message = format!("there is no folder `{}`", reader.way_to(&module));
            let hint =
                "`source` starts from the unit's folder, also where an included file sets it";
            return Err(Diagnostic::error(Code::File, message).at(place).hint(hint).into());
        }
    }
    let source = if module == unit { Source::Beside } else { Source::Local };
    Ok(Located { source, package, module, last_run })
}

fn remote(cache: &Cache<'_>, address: &Address, place: Span) -> Evaluated<Located> {
    let reader = cache.reader;
    let at_source = |fault: Fault| fault.at(place);
    let refuse = |message: &str, hint: &str| {
        Diagnostic::error(Code::MissingModule, message).at(place).hint(hint).into()
    };
    let package = path::join(reader.files.root(), DOWNLOAD_FOLDER);
    let folder = address.canonical().1;
    let module = path::join(&package, &folder);
    if path::within(&package, &module).is_none() {
        return Err(refuse("this `source` leads out of what it downloads", "take out the `..`"));
    }
    let commit = in_history(reader, address, &package, place).map_err(at_source)?;
    let download = match cache.download(address) {
        Err(fault) if commit.is_none() => return Err(at_source(fault).into()),
        download => download.unwrap_or(Download::Absent),
    };
    let last_run = match &download {
        Download::At(cached) => Some(path::join(cached, &folder)),
        _ => None,
    };
    let source = match (commit, download) {
        (Some(source), _) => source,
        (None, Download::At(cached)) => {
            let added = cache.additions(&path::join(&cached, &folder)).map_err(at_source)?;
            let origin = Origin::Cache(Rc::new(added));
            reader.files.mount(Mount { at: package.clone(), from: cached.clone(), origin });
            Source::Cached { package: cached }
        }
        (None, _) if is_this_repository(reader, address) => {
            let message = "this `source` names a revision of this repository that the clone lacks";
            return Err(refuse(
                message,
                "run `git fetch --tags`, or `terragrunt init` in the unit",
            ));
        }
        (None, Download::OtherVersion) => {
            let message = "Terragrunt's cache holds another version of this `source`";
            return Err(refuse(message, "run `terragrunt init` in the unit"));
        }
        (None, Download::Absent) => {
            let hint = "run `terragrunt init` in the unit, or name a checkout with `--source-map`";
            return Err(refuse("this `source` has not been downloaded", hint));
        }
    };
    if reader.kind(&module).map_err(at_source)? != Some(EntryKind::Folder) {
        let message = format!("that version of the `source` has no folder `{folder}`");
        return Err(Diagnostic::error(Code::File, message).at(place).into());
    }
    Ok(Located { source, package, module, last_run })
}

fn is_this_repository(reader: &Reader<'_>, address: &Address) -> bool {
    let history = reader.surroundings.history;
    history.is_some_and(|it| it.addresses().iter().any(|url| address.names_repository(url)))
}

/// Mounts the commit that an address names, if this repository has it.
pub(super) fn in_history(
    reader: &Reader<'_>,
    address: &Address,
    at: &str,
    place: Span,
) -> Result<Option<Source>, Fault> {
    let Some(history) = reader.surroundings.history else { return Ok(None) };
    if !is_this_repository(reader, address) {
        return Ok(None);
    }
    let Some(pinned) = history.at(address.reference())? else { return Ok(None) };
    let top = pinned.files.root().to_owned();
    let folder = path::join(&top, &address.canonical().1);
    let is_branch = pinned.branch.is_some();
    if let Some(branch) = pinned.branch {
        let message = format!(
            "this `source` follows a branch, and was read from `{branch}` as this clone has it, \
             not from the working tree"
        );
        let warning = Diagnostic::warning(Code::Terragrunt, message).at(place);
        reader.warn(warning.hint("run `git fetch` first, or set `ref` to a tag"));
    }
    reader.files.mount(Mount {
        at: at.to_owned(),
        from: top,
        origin: Origin::Commit(pinned.files),
    });
    Ok(Some(Source::Commit { folder, is_branch }))
}
