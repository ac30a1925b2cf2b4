//! A unit's private copy of the module that its `source` names.

use super::Place;
use super::parts::Changes;
use crate::base::diagnostic::Diagnostic;
use crate::base::files::{Custody, EntryKind, Files, is_terraform, path};
use crate::base::sorted::SortedSet;
use crate::commands::handover::rewrite::{Rewritten, refusal, unreadable};
use crate::terraform::config::TERRAGRUNT_FILE;
use crate::terraform::terragrunt::{Layer, Source, Unit};

pub const FOLDER: &str = "tf2argo-source";

pub struct Copied {
    /// The unit's new `source`.
    pub source: String,
    /// The way from the unit to the module's folder in the copy.
    pub module: String,
}

/// Copies as much of the package as the module reaches, each file to the same place in it, so that
/// relative paths still hold.
pub fn module(place: &Place<'_>, changes: &mut Changes) -> Result<Copied, Diagnostic> {
    refuse_other_code(place)?;
    refuse_state_in_cache(place)?;
    let stored = place.copy.unlayered();
    let package = &place.unit.settled.package;
    let mut to = FOLDER.to_owned();
    while stored.kind(&to).map_err(unreadable)?.is_some() {
        to.push_str("-2");
    }
    let in_copy = |way: &str| {
        let inner = path::relative(package, &path::join(place.copy.root(), way));
        (!inner.starts_with("..")).then(|| path::join(&to, &inner))
    };

    // By their ways from the module.
    let reached = place.unit.module.reached().into_iter().map(|module| module.folder.clone());
    let mut pending: Vec<String> = reached.filter(|it| !it.starts_with(".terraform/")).collect();
    let mut seen = SortedSet::new();
    while let Some(way) = pending.pop() {
        let origin = place.copy.in_module(&way);
        let Some(target) = in_copy(&way) else { continue };
        if !seen.insert(way.clone()) {
            continue;
        }
        match stored.kind(&origin).map_err(unreadable)? {
            None => {}
            Some(EntryKind::Folder) => {
                for (name, _) in stored.list(&origin).map_err(unreadable)? {
                    let inner = path::join(&way, &name);
                    if is_code_or_data(place, &inner)? {
                        pending.push(inner);
                    }
                }
            }
            Some(EntryKind::File) => {
                let change = file(place, &origin, &target)?;
                if let Some(code) = &change.new
                    && is_terraform(path::file_name(&way))
                {
                    pending.extend(named_outside(&path::parent(&way), code));
                }
                changes.insert(target, change);
            }
        }
    }
    let inner = path::relative(package, place.copy.root());
    let source = if inner == "." { format!("./{to}") } else { format!("./{to}//{inner}") };
    Ok(Copied { source, module: path::join(&to, &inner) })
}

/// A stored file as the start of its copy at `target`.
pub fn file(place: &Place<'_>, way: &str, target: &str) -> Result<Rewritten, Diagnostic> {
    let stored = place.copy.unlayered();
    let origin = stored.stored_at(way);
    let is_on_disk = place.stored.kind(&origin).map_err(unreadable)?.is_some();
    let would_be_exposed = || {
        let custody = place.stored.custody(&origin);
        custody != Custody::InGit && custody != place.stored.custody(target)
    };
    if is_on_disk && !origin.starts_with(".terra") && would_be_exposed() {
        let message =
            format!("`{origin}` must be copied, and git ignores or encrypts it but not its copy");
        return Err(refusal(message)
            .hint("move it out of that folder, or hand over all the units that use it together"));
    }
    let bytes = Some(stored.read(way).map_err(unreadable)?.to_vec());
    Ok(Rewritten { origin, old: bytes.clone(), new: bytes })
}

/// Not what a tool left in the module's folder, nor a unit or the output that lies in it.
fn is_code_or_data(place: &Place<'_>, way: &str) -> Result<bool, Diagnostic> {
    let name = path::file_name(way);
    let origin = place.copy.in_module(way);
    let is_left_by_tool = name.contains(".tfstate")
        || name == TERRAGRUNT_FILE
        || name != ".terraform.lock.hcl"
            && [".git", ".terra"].iter().any(|it| name.starts_with(it));
    let is_hidden_download = name.starts_with('.') && place.unit.settled.source != Source::Local;
    if is_left_by_tool
        || is_hidden_download && name != ".terraform.lock.hcl"
        || place.copy.layer(way) == Layer::NotCopied
        || path::join(&place.project.source, &origin) == place.project.out
    {
        return Ok(false);
    }
    let unit_file = place.copy.unlayered().kind(&path::join(&origin, TERRAGRUNT_FILE));
    Ok(unit_file.map_err(unreadable)?.is_none())
}

/// The files and folders above a module's that its code names, as far as it spells them.
fn named_outside(folder: &str, code: &[u8]) -> Vec<String> {
    let code = String::from_utf8_lossy(code);
    let mut named = Vec::new();
    for (start, base) in [("${path.module}/", folder), ("${path.root}/", "."), ("(\"", ".")] {
        for rest in code.split(start).skip(1).filter(|rest| rest.starts_with("../")) {
            let end = rest.find(['"', '$', '*', '\n']).unwrap_or(rest.len());
            let is_whole = rest[end..].starts_with('"');
            let way = &rest[..end];
            let way = if is_whole { way } else { way.rsplit_once('/').map_or(way, |it| it.0) };
            named.push(path::join(base, way));
        }
    }
    if code.contains("dirname(path.module") {
        named.push(path::parent(folder));
    }
    named
}

fn refuse_other_code(place: &Place<'_>) -> Result<(), Diagnostic> {
    if place.unit.settled.source != Source::Mapped {
        return Ok(());
    }
    Err(refusal("the module must be copied, and the source map may lead to another version of it")
        .hint("run `terragrunt init`, and take `source_map` out of the settings"))
}

/// Terragrunt runs another `source` in another folder, where Terraform would find no state.
fn refuse_state_in_cache(place: &Place<'_>) -> Result<(), Diagnostic> {
    let Unit { settled, module, .. } = place.unit;
    let is_outside = |file: &str| {
        path::is_absolute(file) || settled.holes.keys().any(|hole| file.starts_with(hole))
    };
    let is_safe = match (&settled.backend, &module.backend) {
        (Some(backend), _) => {
            let file = backend.config.get("path");
            backend.kind != "local" || file.is_some_and(|it| it.as_str().is_none_or(is_outside))
        }
        (None, Some(backend)) => {
            let file = backend.body.attribute("path").and_then(|it| it.value.as_text());
            &*backend.kind != "local" || file.is_some_and(|it| is_outside(it))
        }
        (None, None) => false,
    };
    if is_safe {
        return Ok(());
    }
    let message = "the unit needs a copy of its module, but its state lies in Terragrunt's cache, \
                   where a new `source` would not find it";
    Err(refusal(message).hint(
        "give the unit a `remote_state` block and migrate the state, or hand over all the units \
         that use the module together",
    ))
}
