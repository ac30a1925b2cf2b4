//! Rewrites each module: in place if it is this root's alone, and otherwise as a private copy.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;

use super::additions::{Additions, Export};
use super::mend::Mender;
use super::repoint::repoint;
use super::strip::{Stripper, exported_name};
use super::text::{Edit, edited};
use super::{Context, Rewrite, Rewritten, keep_hint, refusal, unreadable};
use crate::base::diagnostic::{Diagnostic, Exposure, Span};
use crate::base::files::{EntryKind, is_terraform, path, read_text};
use crate::terraform::config::ResourceName;
use crate::terraform::eval::SiteId;
use crate::terraform::syntax::ast::Body;
use crate::terraform::syntax::parse_body;

const COPIES: &str = "tf2argo-modules";
const OUTPUTS_FILE: &str = "tf2argo_outputs.tf";
/// Git keeps no empty folder, and the call needs one.
const EMPTY_MODULE: &str = "# This module's resources were handed over to Argo CD.\n";

/// One file of a module, with what one site changes in it.
struct File {
    text: std::rc::Rc<str>,
    body: Body,
    edits: Vec<Edit>,
}

/// What some sites agree that a module's folder becomes.
struct Version {
    site: SiteId,
    /// By name.
    files: BTreeMap<String, File>,
    /// The version of each installed module that it calls.
    callees: BTreeMap<String, usize>,
    outputs: BTreeMap<String, String>,
}

pub fn rewrite(
    context: &Context<'_>,
    additions: &Additions,
    rewrite: &mut Rewrite,
) -> Result<(), Diagnostic> {
    let mut modules =
        Modules { context, additions, rewrite, versions: Vec::new(), places: BTreeMap::new() };
    let root = modules.version(SiteId::ROOT)?;
    modules.place(root, false).map(drop)
}

struct Modules<'m, 'a> {
    context: &'m Context<'a>,
    additions: &'m Additions,
    rewrite: &'m mut Rewrite,
    versions: Vec<Version>,
    /// The folder of each version that has been written.
    places: BTreeMap<usize, String>,
}

impl<'a> Modules<'_, 'a> {
    fn folder(&self, site: SiteId) -> &'a str {
        &self.context.outline.site(site).module.folder
    }

    fn version(&mut self, site: SiteId) -> Result<usize, Diagnostic> {
        let mut callees = BTreeMap::new();
        for (call, child) in &self.context.outline.site(site).children {
            callees.insert(call.to_string(), self.version(*child)?);
        }
        let files = self.read(site)?;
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

    fn read(&mut self, site: SiteId) -> Result<BTreeMap<String, File>, Diagnostic> {
        let (context, folder) = (self.context, self.folder(site));
        let mender = Mender::new(context, site);
        let exports = self.additions.exports.get(&site).into_iter().flatten();
        let mut files = BTreeMap::new();
        for (name, kind) in context.files.list(folder).map_err(unreadable)? {
            let place = path::join(folder, &name);
            if kind != EntryKind::File || !is_terraform(&name) {
                continue;
            }
            let text = read_text(context.files, &place).map_err(unreadable)?;
            let place = context.files.stored_at(&place);
            let id = context.sources.add(&place, text.clone(), Exposure::Quotable);
            if name.strip_suffix(".json").is_some() {
                self.refuse_json(site, &text, id);
                continue;
            }
            let (body, diagnostics) = (parse_body(id, &text).0, &mut self.rewrite.diagnostics);
            let added = self.additions.edits.iter().filter(|it| it.0 == site && it.1 == place);
            let edits = added.map(|it| it.2.clone()).collect();
            let mut stripper =
                Stripper { context, site, mender: &mender, text: &text, edits, diagnostics };
            // A block in an override file has its export beside the block that it overrides.
            let is_here = |(name, export): &(&String, &Export)| {
                export
                    .in_place_of
                    .as_ref()
                    .and_then(|it| context.moved(site, it))
                    .is_some_and(|it| it.file == place)
                    || body.blocks.iter().any(|block| exported_name(block) == Some(name))
            };
            stripper.file(&body, &exports.clone().filter(is_here).collect::<Vec<_>>());
            let edits = stripper.edits;
            files.insert(name, File { text, body, edits });
        }
        Ok(files)
    }

    fn refuse_json(&mut self, site: SiteId, text: &str, file: crate::base::diagnostic::FileId) {
        let here = &self.context.outline.site(site).path;
        for block in self.context.leaving() {
            let calls: Vec<_> = block.address.module().calls().cloned().collect();
            if !calls.starts_with(here) {
                continue;
            }
            let ResourceName { kind, label, .. } = block.name();
            let is_whole = |(at, name): &(usize, &str)| {
                !text[at + name.len()..]
                    .starts_with(|c: char| c.is_alphanumeric() || "_-".contains(c))
            };
            let declared = text
                .find(&format!("\"{label}\""))
                .filter(|_| calls == *here && text.contains(&format!("\"{kind}\"")));
            let name = block.name().to_string();
            if let Some(at) = declared.or(text.match_indices(&name).find(is_whole).map(|it| it.0)) {
                let error = refusal(format!(
                    "{} moves, and JSON that names it cannot be rewritten",
                    block.address
                ));
                self.rewrite.diagnostics.push(
                    error.at(Span::new(file, at..at + 1)).hint(keep_hint(block.address.as_str())),
                );
            }
        }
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
            let (declared, old) =
                (&site.module.calls[call.as_str()], self.folder(self.versions[callee].site));
            let is_local = declared.source.starts_with('.');
            let new = self.place(callee, is_copy && is_local && is_download(old))?;
            if new == old && !(is_copy && is_local) {
                continue;
            }
            let absolute = |folder: &str| path::join(self.context.files.root(), folder);
            let way = path::relative(&absolute(&to), &absolute(&new));
            let way = if way.starts_with("..") { way } else { format!("./{way}") };
            let before = repointed.len();
            for (name, file) in &self.versions[version].files {
                let blocks = file.body.blocks_of("module").filter(|it| *it.labels[0] == *call);
                let edits = blocks.flat_map(|block| repoint(&file.text, block, &way));
                repointed.extend(edits.map(|edit| (name.clone(), edit)));
            }
            if repointed.len() == before {
                let error =
                    refusal("this call must point at a private copy, and JSON cannot be rewritten");
                return Err(error.at(declared.header).hint("write the call in a .tf file"));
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
        let mut texts = BTreeMap::new();
        for (name, file) in files {
            let more = repointed.iter().filter(|it| it.0 == *name).map(|it| it.1.clone());
            let text = edited(
                &file.text,
                0..file.text.len(),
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
            && let Some(first) = texts.values_mut().next()
        {
            EMPTY_MODULE.clone_into(first);
        }
        for (name, text) in texts {
            let old = files.get(name).map(|file| file.text.as_bytes().to_vec());
            let is_emptied = is_empty(&text) && old.as_deref() != Some(text.as_bytes());
            let (place, origin) = (path::join(to, name), path::join(from, name));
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
        let (files, site) =
            (self.context.files, self.context.outline.site(self.versions[version].site));
        let mut to = format!("{COPIES}/{}", site.path.join("-"));
        while self.rewrite.copies.contains_key(&to)
            || files.kind(&to).map_err(unreadable)?.is_some()
        {
            to.push_str("-2");
        }
        let (from, mut pending, mut seen) =
            (&site.module.folder, vec![String::new()], BTreeSet::new());
        // The root itself, and the output, may lie inside a module that is called as `..`.
        seen.extend(
            [".".to_owned(), self.context.out.clone()].map(|it| path::join(files.root(), &it)),
        );
        while let Some(inner) = pending.pop() {
            for (name, kind) in files.list(&path::join(from, &inner)).map_err(unreadable)? {
                let name = path::join(&inner, &name);
                let origin = path::join(from, &name);
                if is_private(path::file_name(&name)) {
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
}

/// What a tool or a run left in a module's folder, and may hold secrets.
fn is_private(name: &str) -> bool {
    [".git", ".terra"].iter().any(|start| name.starts_with(start))
        || [".tfstate", ".tfvars"].iter().any(|part| name.contains(part))
}

fn is_download(folder: &str) -> bool {
    folder.split('/').any(|part| part == ".terraform")
}

fn is_own(folder: &str) -> bool {
    !(folder.starts_with("..") || path::is_absolute(folder) || is_download(folder))
}
