//! A plan as charts, Applications and a README: a map from path to bytes.

mod application;
mod apps;
mod charts;
mod environments;
mod files;
mod handed;
mod helpers;
mod ignored;
mod input_names;
mod manifest;
mod model;
mod names;
mod pages;
mod readme;
mod release_comments;
mod releases;
mod repeats;
mod root;
mod templates;
mod tuning;
mod values;
mod values_file;

pub use charts::{CHART_VERSION, ChartType, chart_yaml};
pub use model::{ChartValue, File, Ownership, Rendered, ValueSource};
pub use readme::mermaid_text;
pub use templates::comment;

use crate::base::diagnostic::Diagnostic;
use crate::base::ids::IdVec;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::history::History;
use crate::convert::layout;
use crate::convert::plan::{EnvironmentId, Plan, Settings};
use crate::convert::schedule::ApplicationId;
use crate::convert::schedule::Schedule;
use crate::convert::template::{Inputs, LiveVariables, Usage};
use crate::terraform::address::Address;
use crate::terraform::syntax::ast::Name;
use values_file::ValuesFile;

struct Renderer<'a> {
    plan: &'a Plan,
    schedule: &'a Schedule,
    settings: &'a Settings,
    history: &'a History,
    live_variables: LiveVariables,
    inputs: IdVec<EnvironmentId, Inputs>,
    /// By chart and environment: the inputs that it reads whatever the values are.
    sure_inputs: SortedMap<(String, EnvironmentId), SortedSet<Name>>,
    /// By chart: those that it is sure to read in every environment.
    checked_inputs: SortedMap<String, SortedSet<Name>>,
    /// By chart: the tables of module calls in its values.
    tables: SortedMap<String, Vec<repeats::Table<'a>>>,
    /// Those of the output, by path.
    values_files: SortedMap<String, ValuesFile>,
    apps_schema: serde_json::Value,
    output: Rendered,
    diagnostics: &'a mut Vec<Diagnostic>,
}

pub fn emit(
    plan: &Plan,
    schedule: &Schedule,
    settings: &Settings,
    history: &History,
    diagnostics: &mut Vec<Diagnostic>,
) -> Rendered {
    let inputs =
        plan.environments.iter().map(|_| Inputs::beside(history.carried.inputs())).collect();
    let live_variables = application::with_own_values(plan.live_variables.clone());
    let mut renderer = Renderer {
        plan,
        schedule,
        settings,
        history,
        live_variables,
        inputs,
        sure_inputs: SortedMap::new(),
        checked_inputs: SortedMap::new(),
        tables: SortedMap::new(),
        values_files: SortedMap::new(),
        apps_schema: serde_json::Value::Null,
        output: Rendered::default(),
        diagnostics,
    };
    let Templates { usages, releases } = renderer.templates_with_named_inputs();
    let in_apps = renderer.variables_in_applications();
    let flow = values::Flow::new(&renderer, &usages, &in_apps);
    renderer.chart_files(&flow, &usages);
    renderer.apps(&flow, &usages, &releases);
    renderer.roots(&flow);
    renderer.warn_of_idle_rules();
    renderer.warn_of_idle_settings();
    renderer.output.values = flow.values;
    if let Some(saved) = plan.saved_state() {
        renderer.write(layout::SAVED_STATE.into(), saved);
    }
    if let Some(inspected) = plan.inspections.to_text() {
        renderer.write(layout::INSPECTED.into(), inspected);
    }
    renderer.readme();
    renderer.keep_handed_over_files();
    renderer.output
}

/// What the templates of the objects and the releases need.
struct Templates {
    usages: IdVec<ApplicationId, Usage>,
    /// Of all releases.
    releases: Usage,
}

impl Renderer<'_> {
    /// Forgets any earlier draft.
    fn templates(&mut self) -> Templates {
        self.output = Rendered::default();
        self.sure_inputs.clear();
        for inputs in &mut self.inputs {
            inputs.clear();
        }
        let mut usages = self.object_charts();
        let releases = self.releases(&mut usages);
        Templates { usages, releases }
    }

    fn write(&mut self, path: String, text: impl Into<Vec<u8>>) {
        self.output
            .files
            .insert(path, File { bytes: text.into(), ownership: Ownership::Tool, block: None });
    }

    fn write_values(&mut self, path: String, file: ValuesFile) {
        self.write(path.clone(), file.text());
        self.values_files.insert(path, file);
    }

    fn write_for(&mut self, block: &Address, path: String, text: impl Into<Vec<u8>>) {
        self.output.files.insert(
            path,
            File { bytes: text.into(), ownership: Ownership::Tool, block: Some(block.clone()) },
        );
    }

    /// A path of the output, from the top of the repository.
    fn in_repository(&self, path: &str) -> String {
        crate::base::files::path::join(&self.settings.repository.path, path)
    }

    /// Each environment with its name, if they have names.
    fn named_environments(&self) -> Vec<(EnvironmentId, String)> {
        let environments = self.plan.environments.iter_enumerated();
        environments.filter_map(|(at, environment)| Some((at, environment.name.clone()?))).collect()
    }
}
