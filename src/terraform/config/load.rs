//! Loads the root module and every module that it reaches.

use std::rc::Rc;

use super::blocks::{Decoded, PendingCall};
use super::folder::Declarations;
use super::installed::{Installation, Installed};
use super::{Module, ModuleCall, invalid, meta};
use crate::base::diagnostic::{Code, Diagnostic, Fault, Sources, Span, did_you_mean};
use crate::base::files::{EntryKind, Files, path};
use crate::base::limits;
use crate::base::sorted::SortedMap;
use crate::terraform::syntax::ast::{Expr, ExprKind, Name, TemplatePart};
use crate::terraform::value::PathStep;

/// After an error the module lacks the blocks that could not be read. A folder with no Terraform
/// files gives an empty module.
pub fn load(files: &dyn Files, sources: &Sources) -> (Rc<Module>, Vec<Diagnostic>) {
    let mut loader = Loader::new(files, sources);
    let root = loader.module(".", "").map(|loaded| loaded.module).unwrap_or_else(|fault| {
        loader.diagnostics.push(Diagnostic::error(fault.code, fault.message));
        Rc::new(Module { folder: ".".into(), ..Module::default() })
    });
    (root, loader.diagnostics)
}

#[derive(Clone)]
pub(super) struct Loaded {
    pub module: Rc<Module>,
    /// Whether every block was read, so that a variable that is not there does not exist.
    complete: bool,
}

pub(super) struct Loader<'a> {
    files: &'a dyn Files,
    sources: &'a Sources,
    installed: Installed,
    by_folder: SortedMap<String, Loaded>,
    /// The folders that are being loaded, from the root on.
    callers: Vec<String>,
    diagnostics: Vec<Diagnostic>,
    /// The calls of modules that are not installed, and the position of their one warning.
    absent: Option<(usize, Vec<Name>)>,
}

impl<'a> Loader<'a> {
    pub fn new(files: &'a dyn Files, sources: &'a Sources) -> Self {
        let (installed, diagnostics) = match Installed::read(files) {
            Ok(installed) => (installed, Vec::new()),
            Err(damaged) => (Installed::default(), vec![damaged]),
        };
        Self {
            files,
            sources,
            installed,
            by_folder: SortedMap::new(),
            callers: Vec::new(),
            diagnostics,
            absent: None,
        }
    }

    /// `key` names the calls that lead to the module, joined with dots.
    pub fn module(&mut self, folder: &str, key: &str) -> Result<Loaded, Fault> {
        if let Some(loaded) = self.by_folder.get(folder) {
            return Ok(loaded.clone());
        }
        self.check_recursion(folder)?;
        let declarations = Declarations::read(self.files, self.sources, folder)?;
        let Decoded { mut module, calls, errors } = Decoded::new(folder, declarations);
        let complete = errors.is_empty();
        self.diagnostics.extend(errors);
        self.callers.push(folder.into());
        for pending in calls {
            let call = self.follow(&module, key, pending);
            module.calls.insert(call.name.clone(), call);
        }
        self.callers.pop();
        let loaded = Loaded { module: Rc::new(module), complete };
        self.by_folder.insert(folder.into(), loaded.clone());
        Ok(loaded)
    }

    fn check_recursion(&self, folder: &str) -> Result<(), Fault> {
        if let Some(first) = self.callers.iter().position(|caller| caller == folder) {
            let way = self.callers[first..].join(" -> ");
            return Err(Fault::new(
                Code::Cycle,
                format!("a module calls itself: {way} -> {folder}"),
            ));
        }
        if self.callers.len() > limits::RECURSION {
            let message = format!("modules are nested more than {} deep", limits::RECURSION);
            return Err(Fault::new(Code::Limit, message));
        }
        Ok(())
    }

    fn follow(&mut self, caller: &Module, caller_key: &str, pending: PendingCall) -> ModuleCall {
        let PendingCall { mut call, source, version, places } = pending;
        let key = format!("{caller_key}.{}", call.name).trim_start_matches('.').to_owned();
        let text = constant(&source, caller, &mut { limits::RECURSION });
        call.source = text.clone().unwrap_or_else(|| self.sources.text(source.span));
        let version = version.as_ref().and_then(Expr::as_text);
        let installation = match &text {
            Some(text) if is_local(text) => {
                let folder = path::join(&caller.folder, &text.replace('\\', "/"));
                if self.awaits_download(&folder) {
                    Installation::Absent
                } else {
                    Installation::At(folder)
                }
            }
            _ => match self.installed.find(&key, text.as_deref(), version.map(|v| &**v)) {
                Installation::At(folder) if self.files.kind(&folder) == Ok(None) => {
                    Installation::Absent
                }
                found => found,
            },
        };
        let Installation::At(folder) = installation else {
            self.warn_of_absence(&call, &installation);
            return call;
        };
        match self.called_module(&folder, &key) {
            Ok(Loaded { module, complete }) => {
                if complete {
                    self.diagnostics.extend(check_arguments(&call, &places, &module));
                }
                call.module = Some(module);
            }
            Err(fault) => self.diagnostics.push(fault.at(source.span)),
        }
        call
    }

    /// Whether a folder lies in a module that `terraform get` has yet to install.
    fn awaits_download(&self, folder: &str) -> bool {
        let Some((before, inside)) = folder.split_once(".terraform/modules/") else { return false };
        let download = inside.split('/').next().unwrap_or(inside);
        self.files.kind(&format!("{before}.terraform/modules/{download}")) == Ok(None)
    }

    /// One command installs them all, so one warning names them all.
    fn warn_of_absence(&mut self, call: &ModuleCall, installation: &Installation) {
        const MOST_NAMED: usize = 8;
        let Some((at, names)) = &mut self.absent else {
            self.absent = Some((self.diagnostics.len(), vec![call.name.clone()]));
            return self.diagnostics.push(not_installed(call, installation));
        };
        names.push(call.name.clone());
        let more = names.len().saturating_sub(MOST_NAMED);
        self.diagnostics[*at].message = format!(
            "the modules `{}`{} are not installed as the code names them, so their outputs are \
             unknown, and they may hold Kubernetes resources",
            names[..names.len() - more].join("`, `"),
            if more > 0 { format!(" and {more} more") } else { String::new() }
        );
        self.diagnostics[*at].hint = Some("`terraform get` installs them".to_owned());
    }

    fn called_module(&mut self, folder: &str, key: &str) -> Result<Loaded, Fault> {
        // Terraform resolves links here, which changes where `${path.module}/..` leads.
        let real = self.files.resolve(folder);
        self.files.admit_module(&real);
        if self.files.kind(&real)? != Some(EntryKind::Folder) {
            let message =
                format!("there is no folder `{folder}`; `source` starts from this file's folder");
            return Err(Fault::new(Code::File, message));
        }
        self.module(&real, key)
    }
}

fn is_local(source: &str) -> bool {
    matches!(source.split(['/', '\\']).next(), Some("." | "..")) || path::is_absolute(source)
}

/// The text of a `source` that is made of literals and locals, within `steps` of work.
fn constant(source: &Expr, module: &Module, steps: &mut usize) -> Option<String> {
    *steps = steps.checked_sub(1)?;
    match &source.bare().kind {
        ExprKind::String(text) => Some(text.to_string()),
        ExprKind::Template(parts) => parts
            .iter()
            .map(|part| match part {
                TemplatePart::Text(text) => Some(text.to_string()),
                TemplatePart::Interpolation(inner) => constant(inner, module, steps),
                _ => None,
            })
            .collect(),
        _ => match &meta::static_path(source.bare())?.0[..] {
            [PathStep::Key(scope), PathStep::Key(name)] if &**scope == "local" => {
                constant(module.locals.get(name)?, module, steps)
            }
            _ => None,
        },
    }
}

fn not_installed(call: &ModuleCall, installation: &Installation) -> Diagnostic {
    let state = match installation {
        Installation::Stale => "is installed from another source or version",
        _ => "is not installed",
    };
    let message = format!(
        "the module `{}` {state}, so its outputs are unknown, and it may hold Kubernetes resources",
        call.name
    );
    Diagnostic::warning(Code::MissingModule, message)
        .at(call.header)
        .hint("`terraform get` installs it")
}

fn check_arguments(
    call: &ModuleCall,
    places: &SortedMap<Name, Span>,
    module: &Module,
) -> Vec<Diagnostic> {
    let unset =
        || module.variables.values().filter(|variable| !places.contains_key(&variable.name));
    let mut errors = Vec::new();
    let mut guesses = String::new();
    for (name, span) in places.iter().filter(|(name, _)| !module.variables.contains_key(*name)) {
        let guess = did_you_mean(name, unset().map(|variable| &*variable.name));
        let message = format!("the module `{}` has no variable `{name}`{guess}", call.name);
        errors.push(Diagnostic::error(Code::UnknownArgument, message).at(*span));
        guesses.push_str(&guess);
    }
    // A misspelt argument is one mistake, and has been reported.
    for name in unset().filter(|variable| variable.default.is_none()).map(|variable| &variable.name)
    {
        if !guesses.contains(&format!("`{name}`")) {
            let message = format!("the module `{}` needs a value for `{name}`", call.name);
            errors.push(
                invalid(call.header, message).hint(format!("add `{name} = ...` to this block")),
            );
        }
    }
    errors
}
