//! The templates of a chart that come from a module, in the form that a library can hold.

use crate::base::files::path;
use crate::base::sorted::SortedMap;
use crate::convert::Conversion;
use crate::convert::emit::comment;
use crate::convert::layout::{self, HELPERS_FILE, TEMPLATES};

const DEFINE: &str = "{{- define \"";

/// Where a template comes from, and where its parts start.
#[derive(Debug, Clone)]
pub struct Origin {
    /// The folder of its chart.
    pub chart: String,
    /// Such as `kubernetes_service.web`, with no module call before it.
    pub resource: String,
    /// The Terraform file, from the root.
    pub file: String,
    /// Of its file, with no folder.
    pub stem: String,
    /// Its heading ends here.
    pub definitions_start: usize,
    pub body_start: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Piece {
    /// The module's folder, from the folder that is converted.
    pub module: String,
    pub stem: String,
    /// Its named templates.
    pub definitions: String,
    /// `None` for a chart's helpers.
    pub body: Option<String>,
}

/// What one chart could take from libraries.
#[derive(Debug, Clone, Default)]
pub struct ChartPieces {
    pub(super) chart: String,
    /// By the path of their own files in the output.
    pub(super) pieces: SortedMap<String, Piece>,
    /// The root's variables whose names a library's chart could have.
    pub(super) taken_keys: Vec<String>,
}

/// `root` leads from the folder that is converted to the root.
pub fn pieces_of(conversion: &Conversion, root: &str) -> Vec<ChartPieces> {
    let rendered = &conversion.rendered;
    let text_of = |path: &str| str::from_utf8(&rendered.files.get(path)?.bytes).ok();
    let mut by_chart: SortedMap<&String, SortedMap<String, Piece>> = SortedMap::new();
    for (path, origin) in &rendered.origins {
        let Some(text) = text_of(path) else { continue };
        let file = path::join(root, &origin.file);
        let heading = comment(&format!("{} in {file}", origin.resource));
        let piece = Piece {
            module: path::parent(&file),
            stem: origin.stem.clone(),
            definitions: text[origin.definitions_start..origin.body_start].to_owned(),
            body: Some(heading + &text[origin.body_start..]),
        };
        by_chart.entry(&origin.chart).or_default().insert(path.clone(), piece);
    }
    let with_hyphen = conversion.plan.variables.keys().filter(|name| name.contains('-'));
    let taken_keys: Vec<String> = with_hyphen.map(ToString::to_string).collect();
    let mut charts = Vec::new();
    for (chart, mut pieces) in by_chart {
        let path = layout::within(chart, HELPERS_FILE);
        let outermost = pieces.values().map(|piece| &piece.module).min_by_key(|it| it.len());
        if let (Some(text), Some(module)) = (text_of(&path), outermost) {
            let helpers = Piece {
                module: module.clone(),
                stem: "helpers".to_owned(),
                definitions: text.to_owned(),
                body: None,
            };
            pieces.insert(path, helpers);
        }
        charts.push(ChartPieces { chart: chart.clone(), pieces, taken_keys: taken_keys.clone() });
    }
    charts
}

/// One of the places that a piece may have in a library.
pub(super) struct Slot {
    pub file: String,
    /// The name to include it by.
    pub name: String,
}

impl Piece {
    /// In the order in which they are filled. Charts may have different forms of one template.
    pub fn slots(&self, library: &str) -> impl Iterator<Item = Slot> {
        let numbered = (2..).map(|number| format!("{}-{number}", self.stem));
        std::iter::once(self.stem.clone()).chain(numbered).map(move |stem| Slot {
            file: format!("{TEMPLATES}/_{}.tpl", stem.to_ascii_lowercase()),
            name: format!("{}.{stem}", super::chart_name(library)),
        })
    }

    pub fn as_if_from(&self, module: &str) -> Self {
        let place = |folder: &str| format!(" in {folder}/");
        let moved = |body: &String| body.replacen(&place(&self.module), &place(module), 1);
        Self { module: module.to_owned(), body: self.body.as_ref().map(moved), ..self.clone() }
    }

    /// The body's last line break is kept, as it may end a text of several lines.
    pub fn text_in(&self, slot: &Slot) -> String {
        match &self.body {
            Some(body) => {
                format!("{}{DEFINE}{}\" -}}}}\n{body}{{{{ end }}}}\n", self.definitions, slot.name)
            }
            None => self.definitions.clone(),
        }
    }
}

/// The names of the templates that a file defines. Users' text cannot look so, since it is escaped.
pub(super) fn defined_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(DEFINE)
        .skip(1)
        .filter_map(|rest| rest.lines().next()?.rsplit_once('"'))
        .map(|it| it.0)
}
