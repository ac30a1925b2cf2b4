//! The charts that hold the objects.

use super::Renderer;
use super::names::Names;
use super::pages::{Chart, Contents, Page};
use super::templates::Template;
use super::values::Flow;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::files::path;
use crate::base::ids::IdVec;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::history::Naming;
use crate::convert::layout::{self, CHART_FILE, CHARTS};
use crate::convert::library::Origin;

use crate::convert::schedule::{ApplicationId, Role};
use crate::convert::template::{self, Definitions, Shared, Usage, Writer};
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::{Type, Value};

/// Helm refuses a larger file.
const LARGEST_FILE: usize = 5 << 20;

impl<'a> Renderer<'a> {
    /// Writes the templates, and gives what each Application needs from its values.
    pub(super) fn object_charts(&mut self) -> IdVec<ApplicationId, Usage> {
        let schedule = self.schedule;
        let mut contents: IdVec<ApplicationId, Contents<'a>> =
            schedule.applications.iter().map(|_| Vec::new()).collect();
        for (block, member) in self.plan.templates() {
            if member.payload.as_object().is_none() {
                continue;
            }
            let blocks = &mut contents[schedule.placement(member).application];
            match blocks.last_mut() {
                Some((last, members)) if std::ptr::eq(*last, block) => members.push(member),
                _ => blocks.push((block, vec![member])),
            }
        }
        let applications = schedule.applications.iter().zip(self.arranged(&contents));
        applications
            .map(|(application, chart)| self.chart_templates(&application.label, chart))
            .collect()
    }

    fn chart_templates(&mut self, label: &str, chart: Chart<'a>) -> Usage {
        let folder = layout::within(CHARTS, label);
        let Chart { pages, files, tables } = chart;
        let mut shared = self.candidate_locals(&folder);
        let mut templates = self.page_templates(&pages, &shared);
        let (locals, mut usage) = self.share_locals(&templates, &mut shared);
        if !locals.is_empty() {
            templates = self.page_templates(&pages, &shared);
        }
        let mut names = Names::default();
        for (page, template) in pages.into_iter().zip(templates) {
            let block = page.block;
            let stem = names.claim_first(&page.stems);
            let path = layout::template(&folder, &stem);
            if block.file.contains('/') && self.live_variables.naming != Naming::Original {
                let origin = Origin {
                    chart: folder.clone(),
                    resource: block.name().to_string(),
                    file: block.file.clone(),
                    stem: path::file_name(&stem).to_owned(),
                    definitions_start: page.heading.len(),
                    body_start: page.heading.len() + template.body_start,
                };
                self.output.origins.insert(path.clone(), origin);
            }
            let text = [page.heading, template.text].concat();
            if text.len() > LARGEST_FILE {
                let error = Diagnostic::error(
                    Code::Limit,
                    "this object is larger than the 5 MiB that Helm allows a chart's file",
                );
                self.diagnostics.push(error.at(block.header).within(&block.address));
            }
            for other in &page.other_blocks {
                self.output
                    .shared_templates
                    .entry(other.address.clone())
                    .or_default()
                    .insert(path.clone());
            }
            self.write_for(&block.address, path, text);
            usage.absorb(template.usage);
        }
        for (path, bytes) in files.into_files() {
            self.write(layout::within(&folder, &path), bytes);
        }
        self.write_helpers(&folder, &usage, locals);
        self.tables.insert(folder, tables);
        usage
    }

    fn page_templates(&mut self, pages: &[Page<'_>], shared: &Shared) -> Vec<Template> {
        let mut defined = Definitions::default();
        let mut templates = Vec::new();
        for page in pages {
            self.live_variables.by_name.extend(page.table.clone());
            let mut template =
                self.template(Some(page.block), &page.documents, shared, &mut defined);
            // A table is no variable of the Terraform, and stays in its chart.
            if let Some((table, _)) = &page.table {
                self.live_variables.by_name.remove(table);
                template.usage.variables.retain(|name| name != table);
            }
            templates.push(template);
        }
        templates
    }

    /// The locals that are text or flat maps made from live variables, alike in every environment.
    fn candidate_locals(&self, chart: &str) -> Shared {
        let suits = |local: &Value| {
            let is_flat_map =
                |map: &Value| map.ty().is_mapping() && map.ty().element() == Type::String;
            let is_merge = || {
                local.formula().is_some()
                    && local.ty().is_mapping()
                    && local.parts().into_iter().all(is_flat_map)
            };
            let reach = local.reach();
            (local.ty() == Type::String || is_flat_map(local) || is_merge())
                && reach.externals.is_empty()
                && !reach.has_free_loop
        };
        let mut shared = self.shared_in(chart);
        let mut taken = SortedSet::new();
        for (name, value) in self
            .plan
            .environments
            .iter()
            .flat_map(|environment| &environment.open_locals)
            .filter(|(_, value)| suits(value))
        {
            if taken.insert(name) && !shared.names.contains_key(value) {
                shared.names.insert(value.clone(), name.clone());
            }
        }
        shared
    }

    /// Gives a named template to each local that is used more than once.
    fn share_locals(
        &mut self,
        templates: &[Template],
        shared: &mut Shared,
    ) -> (Vec<String>, Usage) {
        let mut uses: SortedMap<&Name, usize> = SortedMap::new();
        for local in templates.iter().flat_map(|template| &template.usage.locals) {
            *uses.entry(local).or_default() += 1;
        }
        let values: SortedMap<Name, Value> =
            shared.names.iter().map(|(value, name)| (name.clone(), value.clone())).collect();
        let mut definitions = Vec::new();
        let mut usage = Usage::default();
        let none = Shared::default();
        for (local, _) in uses.into_iter().filter(|(_, uses)| *uses > self.plan.environments.len())
        {
            let mut inputs = template::Inputs::default();
            let mut defined = Definitions::default();
            let mut writer = Writer::new(
                &self.live_variables,
                &mut inputs,
                &none,
                &mut defined,
                vec!["local".to_owned(), local.to_string()],
            );
            let body = writer.named_template(&values[local]);
            let own = writer.usage;
            if let Ok(body) = body
                && own.obstacles.is_empty()
                && own.inputs.is_empty()
            {
                let name = format!("local.{local}");
                definitions.push(defined.take_new() + &template::definition(&name, &body));
                shared.templates.insert(local.clone(), name);
                usage.absorb(own);
            }
        }
        (definitions, usage)
    }

    /// Each chart's `Chart.yaml`, values and schema.
    pub(super) fn chart_files(&mut self, flow: &Flow, usages: &IdVec<ApplicationId, Usage>) {
        let schedule = self.schedule;
        for (application, usage) in schedule
            .applications
            .iter()
            .zip(usages)
            .filter(|(application, _)| application.role == Role::Objects)
        {
            let folder = layout::within(CHARTS, &application.label);
            self.write(
                layout::within(&folder, CHART_FILE),
                chart_yaml(
                    &application.label,
                    "Kubernetes objects, converted from Terraform",
                    ChartType::Application,
                ),
            );
            self.chart_values(&folder, flow, usage);
        }
    }
}

pub const CHART_VERSION: &str = "0.1.0";

#[derive(Clone, Copy)]
pub enum ChartType {
    Application,
    Library,
}

pub fn chart_yaml(name: &str, description: &str, ty: ChartType) -> String {
    let ty = match ty {
        ChartType::Application => "application",
        ChartType::Library => "library",
    };
    let fields = [
        ("apiVersion", "v2"),
        ("name", name),
        ("description", description),
        ("type", ty),
        ("version", CHART_VERSION),
    ];
    template::plain_yaml(&Value::object(fields.map(|(key, text)| (key, text.into()))))
}
