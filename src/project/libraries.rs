//! The library charts that an output folder has, and a project's charts as they are stored.

use anyhow::{Result, anyhow};

use super::Project;
use super::lock::with_lf;
use crate::base::files::{EntryKind, Files, path};
use crate::base::sorted::SortedMap;
use crate::convert::Conversion;
use crate::convert::layout::{self, CHART_FILE, TEMPLATES};
use crate::convert::library::{
    Libraries, Library, LibraryModules, StoredForm, folder_of, pieces_of,
};

/// As they are in the output at the top of `files`. One that has lost its `Chart.yaml` is absent.
pub(super) fn read_libraries(files: &dyn Files, named: &LibraryModules) -> Result<Libraries> {
    let mut libraries = Libraries::default();
    for (name, module) in named {
        let folder = folder_of(name);
        let kind = |inner: &str| {
            files.kind(&layout::within(&folder, inner)).map_err(|fault| anyhow!(fault.message))
        };
        if kind(CHART_FILE)?.is_none() {
            continue;
        }
        let mut inner_paths = vec![CHART_FILE.to_owned()];
        if kind(TEMPLATES)?.is_some() {
            let listed = files.list(&layout::within(&folder, TEMPLATES));
            for (file, kind) in listed.map_err(|fault| anyhow!(fault.message))? {
                if kind == EntryKind::File {
                    inner_paths.push(layout::within(TEMPLATES, &file));
                }
            }
        }
        let mut texts = SortedMap::new();
        for inner in inner_paths {
            let bytes = files.read(&layout::within(&folder, &inner));
            let bytes = bytes.map_err(|fault| anyhow!(fault.message))?;
            texts.insert(inner, String::from_utf8_lossy(&with_lf(&bytes)).into_owned());
        }
        libraries.0.insert(name.clone(), Library { module: module.clone(), files: texts });
    }
    Ok(libraries)
}

impl Project {
    /// How a root's charts were stored before its code became a private copy of what it shared.
    pub fn stored_form_when_shared(&self, conversion: &Conversion) -> StoredForm {
        let Some(member) = &self.member else { return StoredForm::default() };
        let mut charts = pieces_of(conversion, &member.path);
        for chart in &mut charts {
            member.libraries.claim(chart);
        }
        let top = path::relative(&self.out, &member.top);
        member.libraries.stored_form(&conversion.rendered, &charts, &top)
    }

    /// A single root's has the files of its libraries too. Those of several roots are on top.
    pub(super) fn stored_form(&self, conversion: &Conversion) -> StoredForm {
        let rendered = &conversion.rendered;
        if let Some(member) = &self.member {
            let charts = pieces_of(conversion, &member.path);
            let top = path::relative(&self.out, &member.top);
            return member.libraries.stored_form(rendered, &charts, &top);
        }
        let mut charts = rendered.origins.values().map(|origin| &origin.chart);
        let first_chart = charts.next();
        let has_many_charts = charts.any(|chart| Some(chart) != first_chart);
        if !has_many_charts {
            return StoredForm::default();
        }
        // What was handed over is the user's, so it is neither used nor written, and keeps its name.
        let mut named = self.lock.libraries.clone();
        named.extend(self.lock.carried.libraries.keys().map(|name| (name.clone(), String::new())));
        let charts = pieces_of(conversion, ".");
        let libraries = Libraries::default().extended_for(&charts, &named);
        let mut stored = libraries.stored_form(rendered, &charts, ".");
        for (name, library) in libraries.0.iter().filter(|it| stored.used.contains_key(it.0)) {
            for (path, text) in library.placed_files(name) {
                stored.files.insert(path, Some(text.clone().into()));
            }
        }
        stored
    }
}
