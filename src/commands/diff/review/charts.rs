//! Snapshots of the charts themselves, for after a handover, when people edit them by hand.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde_json::{Value as Json, json};
use walkdir::WalkDir;

use super::required::StandIns;
use super::snapshot::{Item, Snapshot, with_nulls_shown};
use crate::base::files::{EntryKind, Files, path};
use crate::base::json::items;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::argocd::{Application, Ignored, Manifest, annotation};
use crate::convert::inspection::Facts;
use crate::convert::kubernetes::{Catalog, ClusterId, Identity, Scope};
use crate::convert::layout::{self, LIBRARIES};
use crate::project::hash;
use crate::project::helm::{Folder, Helm, read_yaml};

/// The output folder at a revision and on disk. `top` is the whole output at that revision, if
/// `base` is one root of several. `values` are files for the root chart.
pub fn compared_charts(
    base: &dyn Files,
    top: Option<&dyn Files>,
    values: &[PathBuf],
) -> Result<(Snapshot, Snapshot)> {
    let mut helm = Helm::find()?;
    let mut texts = Vec::new();
    for file in values {
        let unreadable = || format!("cannot read `{}`", file.display());
        let text = fs::read_to_string(file).with_context(unreadable)?;
        helm.confidential.add(&read_yaml(&text).with_context(unreadable)?);
        texts.push(text);
    }
    let copy = tempfile::tempdir().context("cannot make a temporary folder")?;
    let mut old = Side::default();
    if base.kind(layout::APPS).map_err(|fault| anyhow!(fault.message))?.is_some() {
        let inner = top.map_or(".".into(), |top| path::relative(top.root(), base.root()));
        let out = PathBuf::from(path::join(&copy.path().to_string_lossy(), &inner));
        copy_folder(base, ".", &out)?;
        if let Some(top) = top
            && top.kind(LIBRARIES).map_err(|fault| anyhow!(fault.message))?.is_some()
        {
            copy_folder(top, LIBRARIES, &copy.path().join(LIBRARIES))?;
        }
        old = Side::read(&helm, &out, &texts).context("at the base revision")?;
    }
    let mut new = Side::read(&helm, Path::new(base.root()), &texts)?;

    // An upstream chart is downloaded to be rendered, so one that stays the same is not.
    let is_same =
        |name: &&Name| new.children.get(*name).is_some_and(|it| it.is_like(&old.children[*name]));
    let mut skipped: SortedSet<Name> = old.children.keys().filter(is_same).cloned().collect();
    let before = old.render(&helm, &skipped).context("at the base revision")?;
    let after = new.render(&helm, &skipped)?;
    skipped.extend(
        before.iter().chain(&after).filter(|(_, it)| it.is_none()).map(|(name, _)| name.clone()),
    );
    Ok((old.with_objects(before, &skipped), new.with_objects(after, &skipped)))
}

fn copy_folder(files: &dyn Files, folder: &str, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for (name, kind) in files.list(folder).map_err(|fault| anyhow!(fault.message))? {
        let from = path::join(folder, &name);
        let to = to.join(&name);
        match kind {
            _ if name == ".terraform" => {}
            EntryKind::Folder => copy_folder(files, &from, &to)?,
            EntryKind::File => fs::write(to, files.read(&from).map_err(|it| anyhow!(it.message))?)?,
        }
    }
    Ok(())
}

/// An Application's environment and name.
type Name = (Option<String>, String);
/// `None` for an upstream chart that could not be had.
type Rendered = SortedMap<Name, Option<Vec<Manifest>>>;

#[derive(Default)]
struct Side {
    snapshot: Snapshot,
    children: SortedMap<Name, Child>,
}

struct Child {
    folder: Folder,
    application: Application,
    /// The hash of each file that it is rendered from.
    files: Vec<(String, String)>,
}

impl Side {
    fn read(helm: &Helm, out: &Path, values: &[String]) -> Result<Self> {
        let mut side = Self::default();
        for folder in Folder::open_all(out)? {
            let stand_ins = StandIns::of(&folder)?;
            let values = [&[stand_ins.values.to_string()], values].concat();
            side.snapshot.required.extend(stand_ins.keys);
            for application in folder.applications(helm, &values).context("cannot render apps")? {
                let name = application.name().to_owned();
                side.snapshot.applications.insert(name.clone(), application.wave());
                let child = Child::new(folder.clone(), application)?;
                side.add(&child, child.own_body()?, child.application.wave());
                side.children.insert((folder.environment.clone(), name), child);
            }
        }
        Ok(side)
    }

    fn render(&mut self, helm: &Helm, skipped: &SortedSet<Name>) -> Result<Rendered> {
        let mut rendered = Rendered::new();
        for (name, child) in self.children.iter().filter(|(name, _)| !skipped.contains(*name)) {
            let manifests = match child.render(helm, &mut self.snapshot) {
                Err(error) if child.application.chart_source()["chart"].is_string() => {
                    self.snapshot.notes.push(format!("the objects of {}: {error:#}", name.1));
                    None
                }
                result => Some(result.with_context(|| format!("cannot render {}", name.1))?),
            };
            rendered.insert(name.clone(), manifests);
        }
        self.snapshot.confidential = helm.confidential.clone();
        Ok(rendered)
    }

    fn with_objects(mut self, rendered: Rendered, skipped: &SortedSet<Name>) -> Snapshot {
        let children = std::mem::take(&mut self.children);
        for (name, manifests) in rendered.into_iter().filter(|(name, _)| !skipped.contains(name)) {
            let child = &children[&name];
            for Manifest { mut body, wave, .. } in manifests.into_iter().flatten() {
                let identity = Identity::of(&body);
                let is_namespaced =
                    Catalog::default().scope(&identity.kind) == Some(Scope::Namespaced);
                if identity.namespace.is_none() && is_namespaced {
                    body["metadata"]["namespace"] = child.application.target_namespace().into();
                }
                self.add(child, body, wave);
            }
        }
        self.snapshot
    }

    fn add(&mut self, child: &Child, mut body: Json, wave: i64) {
        if let Some(Json::Object(annotations)) = body.pointer_mut("/metadata/annotations") {
            annotations.shift_remove(annotation::SYNC_WAVE);
        }
        let application = child.application.name().to_owned();
        let cluster = ClusterId {
            destination: child.application.other_cluster().map(str::to_owned),
            environment: child.folder.environment.clone(),
        };
        let ignored = Ignored::of([&child.application], &Identity::of(&body));
        let item = Item { body, application, wave, block: None, ignored };
        self.snapshot.add(item, cluster);
    }
}

impl Child {
    fn new(folder: Folder, application: Application) -> Result<Self> {
        let mut files = Vec::new();
        for top in folder.files_of(&application)? {
            for entry in WalkDir::new(top).follow_links(true).sort_by_file_name() {
                let entry = entry?;
                if entry.file_type().is_file() {
                    let inner = path::relative(
                        &folder.path.to_string_lossy(),
                        &entry.path().to_string_lossy(),
                    );
                    files.push((inner, hash(&fs::read(entry.path())?)));
                }
            }
        }
        Ok(Self { folder, application, files })
    }

    /// Its objects. What a release's chart holds goes into the snapshot.
    fn render(&self, helm: &Helm, snapshot: &mut Snapshot) -> Result<Vec<Manifest>> {
        let application = &self.application;
        if !self.folder.is_release(application) {
            return self.folder.manifests(helm, application);
        }
        let renderings = self.folder.renderings(helm, application)?;
        for finding in Facts::of(&renderings, application.target_namespace()).findings {
            if !finding.is_dealt_with(application) {
                snapshot.findings.insert((application.name().to_owned(), finding));
            }
        }
        Ok(renderings.install)
    }

    fn is_like(&self, other: &Self) -> bool {
        self.application == other.application && self.files == other.files
    }

    /// The Application, with each text of values opened so that it compares by field.
    fn own_body(&self) -> Result<Json> {
        let Self { folder, application, .. } = self;
        let source = application.chart_source();
        let mut settings = application.0["spec"].clone();
        if let Some(settings) = settings.as_object_mut() {
            settings.retain(|key, _| !key.starts_with("source"));
        }
        let mut body = json!({
            "kind": "Application",
            "metadata": { "name": application.name() },
            "repository": source["repoURL"],
            "chart": source["chart"].as_str().or(source["path"].as_str()),
            "version": source["targetRevision"],
            "spec": settings,
        });
        if !folder.is_release(application) {
            // What its values do shows in its objects.
            return Ok(body);
        }
        body["kind"] = Identity::RELEASE_KIND.into();
        body["metadata"]["namespace"] = application.target_namespace().into();
        body["set"] = items(&source["helm"]["parameters"]).into();
        let mut documents = Vec::new();
        for file in folder.files_of(application)?.iter().filter(|file| file.is_file()) {
            documents.push(read_yaml(&fs::read_to_string(file)?)?);
        }
        documents.extend(source["helm"]["values"].as_str().map(read_yaml).transpose()?);
        documents.push(source["helm"]["valuesObject"].clone());
        body["values"] = with_nulls_shown(super::required::merged(documents));
        Ok(body)
    }
}
