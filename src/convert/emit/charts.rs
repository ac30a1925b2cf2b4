//! The charts that hold the objects.

use std::collections::{BTreeMap, BTreeSet};

use super::names::{Names, safe_stem};
use super::templates::{Document, Template, heading, helpers, site_of};
use super::values::Flow;
use super::{Renderer, manifest};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::ids::IdVec;
use crate::convert::layout::{self, CHART_FILE, CHARTS, HELPERS_FILE};
use crate::convert::plan::{Block, Member};
use crate::convert::schedule::{ApplicationId, Role, Schedule};
use crate::convert::template::{self, Definitions, Shared, Usage, Writer};
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::{Type, Value};

/// Helm refuses a larger file.
const LARGEST_FILE: usize = 5 << 20;
/// The weight of the objects in one file. Their YAML may be some times larger.
const HEAVIEST_FILE: u64 = 1 << 20;

type Contents<'p> = Vec<(&'p Block, Vec<&'p Member>)>;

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
        let applications = schedule.applications.iter().zip(contents);
        applications
            .map(|(application, contents)| self.chart_templates(&application.label, &contents))
            .collect()
    }

    fn chart_templates(&mut self, chart: &str, contents: &Contents<'a>) -> Usage {
        let schedule = self.schedule;
        let folder = layout::within(CHARTS, chart);
        let mut shared = self.candidate_locals();
        let mut defined = Definitions::default();
        let parts: Vec<_> = contents
            .iter()
            .flat_map(|(block, members)| {
                self.parts(members).into_iter().map(move |part| (*block, part))
            })
            .collect();
        let write = |renderer: &mut Self,
                     (block, members): &(&Block, Vec<&Member>),
                     shared: &Shared,
                     defined: &mut Definitions| {
            renderer.template(
                Some(block),
                &members
                    .iter()
                    .filter_map(|member| document(schedule, block, member))
                    .collect::<Vec<_>>(),
                shared,
                defined,
            )
        };
        let mut templates: Vec<Template> =
            parts.iter().map(|part| write(self, part, &shared, &mut defined)).collect();
        let (locals, mut usage) = self.share_locals(chart, &templates, &mut shared);
        if !locals.is_empty() {
            let mut defined = Definitions::default();
            templates = parts.iter().map(|part| write(self, part, &shared, &mut defined)).collect();
        }
        let mut names = Names::default();
        for ((block, members), template) in parts.iter().zip(templates) {
            let stem = names.claim(&file_stem(block, members), members[0].address.as_str());
            let path = layout::template(&folder, &stem);
            let text = heading(block) + &template.text;
            if text.len() > LARGEST_FILE {
                let error = Diagnostic::error(
                    Code::Limit,
                    "this object is larger than the 5 MiB that Helm allows a chart's file",
                );
                self.diagnostics.push(error.at(block.header).within(&block.address));
            }
            self.write_for(&block.address, path, text);
            usage.absorb(template.usage);
        }
        if let Some(text) = helpers(&usage, &locals) {
            self.write(layout::within(&folder, HELPERS_FILE), text);
        }
        usage
    }

    /// A block's members, in as many files as they need. An instance is never parted from itself
    /// in another environment.
    fn parts(&self, members: &[&'a Member]) -> Vec<Vec<&'a Member>> {
        let mut parts = vec![Vec::new()];
        let mut part_of = BTreeMap::new();
        let mut weight = 0;
        for member in members {
            let own =
                member.payload.content().summary().weight * self.plan.environments.len() as u64;
            let part = *part_of.entry(&member.address).or_insert_with(|| {
                if weight > 0 && weight + own > HEAVIEST_FILE {
                    parts.push(Vec::new());
                    weight = 0;
                }
                weight += own;
                parts.len() - 1
            });
            parts[part].push(*member);
        }
        parts
    }

    /// The locals that are text or flat maps made from live variables, alike in every environment.
    fn candidate_locals(&self) -> Shared {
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
        let mut shared = Shared::default();
        let mut taken = BTreeSet::new();
        for (name, value) in self
            .plan
            .environments
            .iter()
            .flat_map(|environment| &environment.open_locals)
            .filter(|(_, value)| suits(value))
        {
            if !shared.names.contains_key(value) && taken.insert(name) {
                shared.names.insert(value.clone(), name.clone());
            }
        }
        shared
    }

    /// Gives a named template to each local that is used more than once.
    fn share_locals(
        &mut self,
        chart: &str,
        templates: &[Template],
        shared: &mut Shared,
    ) -> (Vec<String>, Usage) {
        let mut uses: BTreeMap<&Name, usize> = BTreeMap::new();
        for local in templates.iter().flat_map(|template| &template.usage.locals) {
            *uses.entry(local).or_default() += 1;
        }
        let values: BTreeMap<Name, Value> =
            shared.names.iter().map(|(value, name)| (name.clone(), value.clone())).collect();
        let (mut definitions, mut usage, none) = (Vec::new(), Usage::default(), Shared::default());
        for (local, _) in uses.into_iter().filter(|(_, uses)| *uses > self.plan.environments.len())
        {
            let (mut inputs, mut defined) = (template::Inputs::default(), Definitions::default());
            let mut writer = Writer::new(
                &self.live_variables,
                &mut inputs,
                &none,
                &mut defined,
                vec![chart.to_owned(), local.to_string()],
            );
            let (body, own) = (writer.named_template(&values[local]), writer.usage);
            if let Some(body) =
                body.ok().filter(|_| own.obstacles.is_empty() && own.inputs.is_empty())
            {
                let name = format!("{chart}.{local}");
                definitions.push(format!(
                    "{}{{{{/* local.{local} */}}}}\n{}",
                    defined.take_new(),
                    template::definition(&name, &body)
                ));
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
                chart_yaml(&application.label, "Kubernetes objects, converted from Terraform"),
            );
            self.chart_values(&folder, flow, usage);
        }
    }
}

fn document<'d>(schedule: &Schedule, block: &Block, member: &'d Member) -> Option<Document<'d>> {
    let body = manifest::annotated(member.payload.as_object()?, block, schedule.placement(member));
    let site = if body.is_wholly_known() && member.guards.is_empty() {
        Vec::new()
    } else {
        site_of(&member.address)
    };
    Some(Document { environment: member.environment, guards: &member.guards, body, site })
}

/// `KIND-LABEL`, in a folder for each module on the way.
fn file_stem(block: &Block, members: &[&Member]) -> String {
    let kinds: BTreeSet<&str> =
        members.iter().filter_map(|member| Some(member.payload.as_object()?.kind())).collect();
    let kind = kinds
        .first()
        .filter(|_| kinds.len() == 1)
        .map(|kind| format!("{}-", kind.to_lowercase()))
        .unwrap_or_default();
    let folders = block.address.module().calls().map(|call| safe_stem(call).to_lowercase());
    folders
        .chain([safe_stem(&format!("{kind}{}", block.name().label))])
        .collect::<Vec<_>>()
        .join("/")
}

pub fn chart_yaml(name: &str, description: &str) -> String {
    let fields = [
        ("apiVersion", "v2"),
        ("name", name),
        ("description", description),
        ("type", "application"),
        ("version", "0.1.0"),
    ];
    template::plain_yaml(&Value::object(fields.map(|(key, text)| (key, text.into()))))
}
