//! Loads a local chart, so that a copy of it can be rendered elsewhere.

use std::cell::RefCell;
use std::rc::Rc;

use sha2::{Digest, Sha256};

use super::chart_files::{self, ChartFiles};
use super::kinds::ChartKinds;
use super::{LocalChart, withheld};
use crate::base::diagnostic::{Code, Diagnostic, Fault};
use crate::base::files::{self, EntryKind, path};
use crate::base::sorted::SortedMap;
use crate::convert::providers::{Context, Keep, Stop};
use crate::terraform::value::{Path, Value};
use crate::terraform::yaml::{self, Dialect};

pub(super) struct Dependency {
    pub name: String,
    repository: String,
}

/// The charts that have been loaded, by their paths. Many releases may use one.
#[derive(Default)]
pub struct LocalCharts(RefCell<SortedMap<String, Rc<LocalChart>>>);

pub(super) fn load(context: &mut Context<'_>, location: &str) -> Result<Rc<LocalChart>, Stop> {
    let files = context.files;
    let location = path::normalize(location);
    let location = if path::is_absolute(&location) {
        path::relative(files.root(), &location)
    } else {
        location
    };
    let loaded = &context.local_charts.0;
    if let Some(chart) = loaded.borrow().get(&location) {
        return Ok(Rc::clone(chart));
    }
    let mut fail = |Fault { code, message }| {
        let error = Diagnostic::error(code, format!("cannot load the chart: {message}"));
        let hint = "name a chart's folder or archive, from the root module, or give a `repository`";
        context.fail(&Path::of(&["chart"]), error.hint(hint))
    };
    let read = |chart: &str, fail: &mut dyn FnMut(Fault) -> Stop| {
        let mut left_out = Vec::new();
        match chart_files::read(files, chart, &mut left_out) {
            Ok(copy) => withheld::obstacle(chart, &copy, &left_out)
                .map_or(Ok(copy), |keep| Err(Stop::Kept(keep))),
            Err(fault)
                if fault.code == Code::WithheldFile
                    && files.kind(chart) == Ok(Some(EntryKind::File)) =>
            {
                Err(Stop::Kept(withheld::keep(&[chart.to_owned()])))
            }
            Err(fault) => Err(fail(fault)),
        }
    };
    let mut copy = read(&location, &mut fail)?;
    let name = name_in(&copy, "Chart.yaml").map_err(&mut fail)?;
    let all = dependencies(&copy);
    let missing: Vec<_> =
        all.iter().filter(|dependency| !is_bundled(&copy, &dependency.name)).collect();
    if missing.iter().all(|dependency| dependency.folder().is_some()) {
        // With all dependencies in `charts/`, Argo CD looks for none.
        for dependency in missing {
            let folder = path::join(&location, dependency.folder().unwrap_or_default());
            let inner = read(&folder, &mut fail)?;
            let bundled = |(path, bytes)| (format!("charts/{}/{path}", dependency.name), bytes);
            copy.extend(inner.into_iter().map(bundled));
        }
    } else if !all.iter().all(Dependency::resolves_in_copy) {
        return Err(Stop::Kept(Keep::new(
            "its chart has a dependency that Argo CD could not fetch for a copy of it",
            "run `helm dependency build` in the chart, so that `charts/` holds them all",
        )));
    }
    let kinds = ChartKinds::of(&copy);
    let digest = digest(&copy);
    let chart = Rc::new(LocalChart { name, path: location.clone(), files: copy, digest, kinds });
    loaded.borrow_mut().insert(location, Rc::clone(&chart));
    Ok(chart)
}

fn digest(copy: &ChartFiles) -> String {
    let mut hasher = Sha256::new();
    for (path, bytes) in copy {
        hasher.update(path);
        // Git may give a checkout other line ends.
        for line in bytes.split(|byte| *byte == b'\r') {
            hasher.update(line);
        }
    }
    let start = hasher.finalize().iter().take(8).fold(0, |all, byte| all << 8 | u64::from(*byte));
    format!("files-{start:016x}")
}

impl Dependency {
    fn folder(&self) -> Option<&str> {
        self.repository.strip_prefix("file://")
    }

    fn resolves_in_copy(&self) -> bool {
        match self.folder().map(path::normalize) {
            Some(folder) => !folder.starts_with("..") && !path::is_absolute(&folder),
            None => {
                self.repository.is_empty()
                    || ["https://", "http://", "oci://"]
                        .iter()
                        .any(|scheme| self.repository.starts_with(scheme))
            }
        }
    }
}

fn document(copy: &ChartFiles, file: &str) -> Result<Value, Fault> {
    let bytes = copy
        .get(file)
        .ok_or_else(|| Fault::new(Code::InvalidRelease, format!("it has no `{file}`")))?;
    let read = yaml::read(&files::decode(file, bytes)?.into(), Dialect::Helm);
    Ok(read
        .map_err(|fault| Fault::new(fault.code, format!("in `{file}`, {}", fault.message)))?
        .first)
}

/// Whether a chart's name can be the name of a folder.
fn is_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '\\'])
}

fn name_in(copy: &ChartFiles, file: &str) -> Result<String, Fault> {
    let metadata = document(copy, file)?;
    let name = metadata.get("name").and_then(Value::as_str).filter(|name| is_name(name));
    name.map(str::to_owned)
        .ok_or_else(|| Fault::new(Code::InvalidRelease, format!("`{file}` has no valid `name`")))
}

pub(super) fn dependencies(copy: &ChartFiles) -> Vec<Dependency> {
    let mut dependencies = Vec::new();
    for metadata in ["Chart.yaml", "requirements.yaml"].iter().flat_map(|file| document(copy, file))
    {
        for entry in metadata.get("dependencies").and_then(Value::as_items).unwrap_or_default() {
            let field =
                |name| entry.get(name).and_then(Value::as_str).unwrap_or_default().to_owned();
            dependencies.push(Dependency { name: field("name"), repository: field("repository") });
        }
    }
    dependencies.retain(|dependency| is_name(&dependency.name));
    dependencies
}

fn is_bundled(copy: &ChartFiles, name: &str) -> bool {
    copy.keys().any(|file| {
        match file.strip_prefix("charts/").map(|inner| (inner, inner.split_once('/'))) {
            Some((_, Some((_, "Chart.yaml")))) => name_in(copy, file).is_ok_and(|own| own == name),
            Some((archive, None)) => super::known::chart_name(archive) == name,
            _ => false,
        }
    })
}
