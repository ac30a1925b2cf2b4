//! Rewrites each module: in place if it is this root's alone, and otherwise as a private copy.

use std::fmt::Write as _;

use super::additions::{Additions, Export};
use super::code::CodeFile;
use super::mend::Mender;
use super::repoint::repoint;
use super::strip::{Stripper, exported_name};
use super::text::{Edit, edited};
use super::{Context, Rewrite, Rewritten, json, refusal, spent, unreadable};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::files::{Custody, EntryKind, path};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::terraform::eval::SiteId;
use crate::terraform::syntax::ast::Name;

pub const COPIES: &str = "tf2argo-modules";
const OUTPUTS_FILE: &str = "tf2argo_outputs.tf";
/// Git keeps no empty folder, and the call needs one.
pub const EMPTY_MODULE: &str = "# This module's resources were handed over to Argo CD.\n";

/// One file of a module, with what one site changes in it.
struct File {
    code: CodeFile,
    edits: Vec<Edit>,
}

/// What some sites agree that a module's folder becomes.
struct Version {
    site: SiteId,
    /// By name.
    files: SortedMap<String, File>,
    /// The version of each installed module that it calls.
    callees: SortedMap<String, usize>,
    outputs: SortedMap<String, String>,
}

pub fn rewrite(
    context: &Context<'_>,
    additions: &Additions,
    rewrite: &mut Rewrite,
) -> Result<(), Diagnostic> {
    let mut modules =
        Modules { context, additions, rewrite, versions: Vec::new(), places: SortedMap::new() };
    let root = modules.version(SiteId::ROOT)?;
    modules.place(root, false).map(drop)
}

struct Modules<'m, 'a> {
    context: &'m Context<'a>,
    additions: &'m Additions,
    rewrite: &'m mut Rewrite,
    versions: Vec<Version>,
    /// The folder of each version that has been written.
    places: SortedMap<usize, String>,
}

impl<'a> Modules<'_, 'a> {
    fn folder(&self, site: SiteId) -> &'a str {
        &self.context.outline.site(site).module.folder
    }

    fn version(&mut self, site: SiteId) -> Result<usize, Diagnostic> {
        let code = self.code_at(site)?;
        let spent = spent::calls(self.context, self.additions, site, &code)?;
        let mut callees = SortedMap::new();
        for (call, child) in &self.context.outline.site(site).children {
            if !spent.contains(call) {
                callees.insert(call.to_string(), self.version(*child)?);
            }
        }
        let files = self.stripped(site, code, &spent)?;
        let declared = &self.context.outline.site(site).module.outputs;
        let exports = self.additions.exports.get(&site).into_iter().flatten();
        let outputs = exports
            .filter(|(name, it)| it.in_place_of.is_none() && !declared.contains_key(name.as_str()))
            .map(|(name, export)| (name.clone(), export.block(site, name)));
        let version = Version { site, files, callees, outputs: outputs.collect() };
        let same = self.versions.iter().position(|other| {
            self.folder(other.site) == self.folder(site)
                && other.callees == version.callees
                && other
                    .files
                    .values()
                    .map(|it| &it.edits)
                    .eq(version.files.values().map(|it| &it.edits))
        });
        if let Some(same) = same {
            self.versions[same].outputs.extend(version.outputs);
            return Ok(same);
        }
        self.versions.push(version);
        Ok(self.versions.len() - 1)
    }

    /// Of a block that moves, only its place matters, and which modules' outputs it reads.
    fn code_at(&self, site: SiteId) -> Result<Vec<CodeFile>, Diagnostic> {
        let Context { files, sources, outline, .. } = self.context;
        let module = &outline.site(site).module;
        let mut skipped = Vec::new();
        for (name, resource) in &module.resources {
            if self.context.moved(site, name).is_some()
                && !sources.text(resource.span).contains("module")
            {
                skipped.push(resource.span);
            }
        }
        CodeFile::all_without(*files, sources, &module.folder, &skipped)
    }

    fn stripped(
        &mut self,
        site: SiteId,
        code: Vec<CodeFile>,
        spent: &SortedSet<Name>,
    ) -> Result<SortedMap<String, File>, Diagnostic> {
        let mender = Mender::new(self.context, site);
        let mut edits = self.edits(&mender, site, &code, spent)?;
        // A data source stands where its resource did, which may be before the first read of it.
        if !mender.data_sources.borrow().is_empty() {
            edits = self.edits(&mender, site, &code, spent)?;
        }
        let files = code.into_iter().zip(edits);
        Ok(files
            .map(|(code, edits)| (path::file_name(&code.path).to_owned(), File { code, edits }))
            .collect())
    }

    /// Those of each file.
    fn edits(
        &mut self,
        mender: &Mender<'_, 'a>,
        site: SiteId,
        code: &[CodeFile],
        spent: &SortedSet<Name>,
    ) -> Result<Vec<Vec<Edit>>, Diagnostic> {
        let context = self.context;
        let exports = self.additions.exports.get(&site).into_iter().flatten();
        let mut all = Vec::new();
        for file in code {
            let place = context.files.stored_at(&file.path);
            let added = self.additions.edits.iter().filter(|it| it.0 == site && it.1 == place);
            let edits = added.map(|it| it.2.clone()).collect();
            let diagnostics = &mut self.rewrite.diagnostics;
            let mut stripper =
                Stripper { context, site, mender, spent, text: &file.text, edits, diagnostics };
            let source_of = |export: &Export| {
                let block = context.moved(site, export.in_place_of.as_ref()?)?;
                (block.file == place).then_some(block)
            };
            if !file.is_json() {
                // A block in an override file has its export beside the block that it overrides.
                let is_here = |(name, export): &(&String, &Export)| {
                    source_of(export).is_some()
                        || file.body.blocks.iter().any(|block| exported_name(block) == Some(name))
                };
                stripper.file(
                    &place,
                    &file.body,
                    &exports.clone().filter(is_here).collect::<Vec<_>>(),
                );
            } else if let Some(block) = exports.clone().find_map(|(_, export)| source_of(export)) {
                let error = refusal(
                    "a value that is written here must stay in its file, which JSON cannot do",
                );
                return Err(error.at(block.header).hint(context.keep_hint(block.address.as_str())));
            } else if !context.options.bootstrap_only {
                stripper.json_file(file)?;
            }
            all.push(stripper.edits);
        }
        Ok(all)
    }

    fn is_changed(&self, version: usize) -> bool {
        let Version { files, callees, outputs, .. } = &self.versions[version];
        !outputs.is_empty()
            || files.values().any(|file| !file.edits.is_empty())
            || callees.values().any(|callee| self.needs_copy(*callee))
    }

    /// Of the changed versions of an own folder the first stays in it, unless one is unchanged.
    fn needs_copy(&self, version: usize) -> bool {
        let folder = self.folder(self.versions[version].site);
        let mut rivals = (0..self.versions.len())
            .filter(|other| *other != version && self.folder(self.versions[*other].site) == folder);
        self.is_changed(version)
            && (!is_own(folder) || rivals.any(|other| other < version || !self.is_changed(other)))
    }

    /// Writes a version and those that it calls, and gives its folder.
    fn place(&mut self, version: usize, must_copy: bool) -> Result<String, Diagnostic> {
        if let Some(place) = self.places.get(&version).filter(|it| !(must_copy && is_download(it)))
        {
            return Ok(place.clone());
        }
        let site = self.context.outline.site(self.versions[version].site);
        let from = site.module.folder.as_str();
        let is_copy = must_copy || self.needs_copy(version);
        let to = if is_copy { self.copy(version)? } else { from.to_owned() };
        let mut repointed: Vec<(String, Edit)> = Vec::new();
        for (call, callee) in self.versions[version].callees.clone() {
            let declared = &site.module.calls[call.as_str()];
            let old = self.folder(self.versions[callee].site);
            let is_local = declared.source.starts_with('.');
            let new = self.place(callee, is_copy && is_local && is_download(old))?;
            if new == old && !(is_copy && is_local) {
                continue;
            }
            let absolute = |folder: &str| path::join(self.context.files.root(), folder);
            let way = path::relative(&absolute(&to), &absolute(&new));
            let way = if way.starts_with("..") { way } else { format!("./{way}") };
            for (name, File { code, .. }) in &self.versions[version].files {
                let blocks = code.body.blocks_of("module").filter(|it| *it.labels[0] == *call);
                let mut edits: Vec<_> =
                    blocks.flat_map(|block| repoint(&code.text, block, &way)).collect();
                if code.is_json() {
                    edits = json::repoint(code, &call, &way)?;
                }
                repointed.extend(edits.into_iter().map(|edit| (name.clone(), edit)));
            }
        }
        self.write(version, &to, &repointed)?;
        self.places.insert(version, to.clone());
        Ok(to)
    }

    fn write(
        &mut self,
        version: usize,
        to: &str,
        repointed: &[(String, Edit)],
    ) -> Result<(), Diagnostic> {
        let (Version { site, files, outputs, .. }, disk) =
            (&self.versions[version], self.context.files);
        let from = self.folder(*site);
        let mut texts = SortedMap::new();
        for (name, file) in files {
            let more = repointed.iter().filter(|it| it.0 == *name).map(|it| it.1.clone());
            let text = edited(
                &file.code.text,
                0..file.code.text.len(),
                file.edits.iter().cloned().chain(more).collect(),
            );
            if to != from
                && ["path.module}/..", "dirname(path.module"].iter().any(|it| text.contains(it))
            {
                let message = format!(
                    "`{}` reads outside its module, which must be copied",
                    path::join(from, name)
                );
                return Err(refusal(message)
                    .hint("copy the module into this root yourself, and mend that path"));
            }
            texts.insert(name.as_str(), text);
        }
        for block in outputs.values() {
            let text = texts
                .entry(OUTPUTS_FILE)
                .or_insert_with(|| "# For helm_release.tf2argo in the root module.\n".into());
            let _ = write!(text, "\n{block}");
        }
        let is_empty = |text: &String| text.trim_start_matches('\u{feff}').trim().is_empty();
        if *site != SiteId::ROOT
            && texts.values().all(is_empty)
            && self.is_changed(version)
            && let Some((name, first)) = texts.iter_mut().next()
        {
            let is_json = name.strip_suffix(".json").is_some();
            (if is_json { "{}\n" } else { EMPTY_MODULE }).clone_into(first);
        }
        for (name, text) in texts {
            let old = files.get(name).map(|file| file.code.text.as_bytes().to_vec());
            let is_emptied = is_empty(&text) && old.as_deref() != Some(text.as_bytes());
            let place = path::join(to, name);
            let origin = path::join(from, name);
            let new = (!is_emptied).then(|| text.into_bytes());
            if to == from && old != new && disk.resolve(&place) != place {
                let message =
                    format!("`{place}` is a symbolic link, so other roots may read it too");
                return Err(refusal(message).hint("put a copy of the file in its place"));
            }
            self.rewrite.files.insert(place, Rewritten { origin, old, new });
        }
        Ok(())
    }

    /// Copies a module's folder as it is, to a new one.
    fn copy(&mut self, version: usize) -> Result<String, Diagnostic> {
        let files = self.context.files;
        let site = self.context.outline.site(self.versions[version].site);
        let mut to = format!("{COPIES}/{}", site.path.join("-"));
        while self.rewrite.copies.contains_key(&to)
            || files.kind(&to).map_err(unreadable)?.is_some()
        {
            to.push_str("-2");
        }
        let from = &site.module.folder;
        let mut pending = vec![String::new()];
        let mut seen = SortedSet::new();
        // The root itself, and the output, may lie inside a module that is called as `..`.
        seen.extend(
            [".".to_owned(), self.context.out.clone()].map(|it| path::join(files.root(), &it)),
        );
        while let Some(inner) = pending.pop() {
            for (name, kind) in files.list(&path::join(from, &inner)).map_err(unreadable)? {
                let name = path::join(&inner, &name);
                let origin = path::join(from, &name);
                if is_of_a_tool(path::file_name(&name))
                    || (kind == EntryKind::File && self.withholds(version, &origin)?)
                {
                    continue;
                }
                if kind == EntryKind::Folder {
                    pending.extend(
                        seen.insert(path::join(files.root(), &files.resolve(&origin)))
                            .then_some(name),
                    );
                } else {
                    let bytes = Some(files.read(&origin).map_err(unreadable)?.to_vec());
                    self.rewrite.files.insert(
                        path::join(&to, &name),
                        Rewritten { origin, old: bytes.clone(), new: bytes },
                    );
                }
            }
        }
        self.rewrite.copies.insert(to.clone(), from.clone());
        Ok(to)
    }

    /// A state or a var file may hold secrets, so it is copied only if git has it and it is read.
    fn withholds(&mut self, version: usize, origin: &str) -> Result<bool, Diagnostic> {
        let name = path::file_name(origin);
        if ![".tfstate", ".tfvars"].iter().any(|part| name.contains(part)) {
            return Ok(false);
        }
        let is_read = self.versions[version].files.values().any(|File { code, edits }| {
            edited(&code.text, 0..code.text.len(), edits.clone()).contains(name)
        });
        if !is_read {
            let message =
                format!("`{origin}` may hold secrets, so its module's private copy lacks it");
            let warning = Diagnostic::warning(Code::WithheldFile, message);
            self.rewrite
                .diagnostics
                .push(warning.hint("if the module reads it, copy it there yourself"));
        } else if (self.context.custody)(origin) != Custody::InGit {
            let message = format!(
                "`{origin}` is read by a module that must be copied, but is kept out of git"
            );
            return Err(refusal(message).hint("give the module its content as a variable"));
        }
        Ok(!is_read)
    }
}

fn is_of_a_tool(name: &str) -> bool {
    [".git", ".terra"].iter().any(|start| name.starts_with(start))
}

fn is_download(folder: &str) -> bool {
    folder.split('/').any(|part| part == ".terraform")
}

/// Whether a module's folder, from the root, is this root's alone to edit.
pub fn is_own(folder: &str) -> bool {
    !(folder.starts_with("..") || path::is_absolute(folder) || is_download(folder))
}
