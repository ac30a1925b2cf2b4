//! A plan as charts, Applications and a README: a map from path to bytes.

mod application;
mod apps;
mod charts;
mod environments;
mod ignored;
mod manifest;
mod model;
mod names;
mod readme;
mod releases;
mod root;
mod templates;
mod values;

pub use model::{ChartValue, File, Ownership, Rendered, ValueSource};
pub use readme::mermaid_text;

use crate::base::diagnostic::Diagnostic;
use crate::convert::plan::{Plan, SAVED_STATE_FILE, Settings};
use crate::convert::template::{Inputs, Knobs};

/// The key under `.Values` of the charts' own settings.
const OWN_VALUES: &str = "tf2argo";

struct Renderer<'a> {
    plan: &'a Plan,
    settings: &'a Settings,
    knobs: Knobs,
    /// By environment.
    inputs: Vec<Inputs>,
    output: Rendered,
    diagnostics: &'a mut Vec<Diagnostic>,
}

pub fn render(plan: &Plan, settings: &Settings, diagnostics: &mut Vec<Diagnostic>) -> Rendered {
    let inputs = vec![Inputs::beside(settings.carried.inputs()); plan.environments.len()];
    let knobs = application::with_own_values(plan.knobs.clone());
    let mut renderer =
        Renderer { plan, settings, knobs, inputs, output: Rendered::default(), diagnostics };
    let mut usages = renderer.object_charts();
    let releases = renderer.releases(&mut usages);
    let in_apps = renderer.variables_in_applications();
    let flow = values::Flow::new(&renderer, &usages, &in_apps);
    renderer.chart_files(&flow, &usages);
    renderer.apps(&flow, &usages, &releases);
    renderer.roots(&flow);
    renderer.warn_of_idle_rules();
    renderer.output.values = flow.values;
    if let Some(saved) = plan.saved_state() {
        renderer.write(SAVED_STATE_FILE.into(), saved);
    }
    renderer.readme();
    renderer.output
}

impl Renderer<'_> {
    fn write(&mut self, path: String, text: impl Into<Vec<u8>>) {
        self.output
            .files
            .insert(path, File { bytes: text.into(), ownership: Ownership::Tool, block: None });
    }

    fn write_for(&mut self, block: &str, path: String, text: impl Into<Vec<u8>>) {
        self.output.files.insert(
            path,
            File { bytes: text.into(), ownership: Ownership::Tool, block: Some(block.to_owned()) },
        );
    }

    /// A path of the output, from the top of the repository.
    fn in_repository(&self, path: &str) -> String {
        crate::base::files::path::join(&self.settings.repository.path, path)
    }

    /// Each environment's position and name, if they have names.
    fn named_environments(&self) -> Vec<(usize, String)> {
        let environments = self.plan.environments.iter().enumerate();
        environments.filter_map(|(at, environment)| Some((at, environment.name.clone()?))).collect()
    }
}
