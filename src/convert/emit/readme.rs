//! The README of the output: what went where, in what order, and what is left to do.

use std::fmt::Write as _;

use serde_json::{Value as Json, json};

use super::Renderer;
use crate::base::ids::IdVec;
use crate::base::markdown::{code, markdown_text, page};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::history::CarriedValue;
use crate::convert::layout::{self, EnvironmentFile};
use crate::terraform::address::Address;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::convert::kubernetes::{GroupKind, is_built_in, stored_keys};
use crate::convert::plan::{Block, Member, Plan, SecretMode, Settings, Status};
use crate::convert::providers::release::{Chart, Release};
use crate::convert::schedule::{ApplicationId, Role, Schedule, covers, is_defined_before};
use crate::terraform::value::Value;

/// Text for a Mermaid label: whatever Mermaid or HTML could act on becomes an entity.
pub fn mermaid_text(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " -.,:/()".contains(c);
    text.chars()
        .map(|c| if is_plain(c) { c.to_string() } else { format!("#{};", u32::from(c)) })
        .collect()
}

/// A sentence of ours, in which code spans are meant.
fn prose(text: &str) -> String {
    let pieces = text.split('`').enumerate();
    pieces.map(|(at, piece)| if at % 2 == 1 { code(piece) } else { markdown_text(piece) }).collect()
}

fn shown(value: &Value) -> String {
    code(&value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

/// The Applications with the waves in each, as a Mermaid flowchart.
pub fn mermaid(plan: &Plan, schedule: &Schedule) -> String {
    /// More kinds than this make a box too wide to read.
    const MOST_KINDS: usize = 6;
    let label = mermaid_text;
    let applications = &schedule.applications;
    let mut waves: IdVec<ApplicationId, SortedMap<i64, SortedSet<&str>>> =
        applications.iter().map(|_| SortedMap::new()).collect();
    for member in plan.blocks.iter().flat_map(|block| &block.templates) {
        if let Some(object) = member.payload.as_object() {
            let placement = schedule.placement(member);
            waves[placement.application].entry(placement.wave).or_default().insert(object.kind());
        }
    }
    let mut text = "flowchart TB\n".to_owned();
    let id = |at: ApplicationId| format!("app_{}", applications[at].label.replace(['-', '.'], "_"));
    for ((at, application), waves) in applications.iter_enumerated().zip(waves) {
        let title = label(&format!("{}, wave {}", application.label, application.wave));
        if application.role != Role::Objects {
            let _ = writeln!(text, "  {}([\"{title}\"])", id(at));
            continue;
        }
        let _ = writeln!(text, "  subgraph {}[\"{title}\"]\n    direction TB", id(at));
        let step = |wave: &i64| format!("{}_{}", id(at), wave.to_string().replace('-', "m"));
        for (wave, kinds) in &waves {
            let named: Vec<&str> = kinds
                .iter()
                .copied()
                .take(MOST_KINDS)
                .chain((kinds.len() > MOST_KINDS).then_some("and more"))
                .collect();
            let _ = writeln!(
                text,
                "    {}[\"{}\"]",
                step(wave),
                label(&format!("{wave}: {}", named.join(", ")))
            );
        }
        for (earlier, later) in waves.keys().zip(waves.keys().skip(1)) {
            let _ = writeln!(text, "    {} --> {}", step(earlier), step(later));
        }
        text.push_str("  end\n");
    }
    for (at, application) in applications.iter_enumerated() {
        let is_implied = |need: &ApplicationId| {
            application.needs.iter().any(|other| applications[*other].needs.contains(need))
        };
        for need in application.needs.iter().filter(|need| !is_implied(need)) {
            let _ = writeln!(text, "  {} --> {}", id(*need), id(at));
        }
    }
    text
}

impl Renderer<'_> {
    pub(super) fn readme(&mut self) {
        let plan = self.plan;
        let settings = self.settings;
        let roots: Vec<String> = plan
            .environments
            .iter()
            .map(|environment| EnvironmentFile::Root.name(environment.name.as_deref()))
            .collect();
        let value = |value: &super::ChartValue| {
            json!({
                "key": code(&value.key.to_string()),
                "source": code(&value.source.describe()),
                "secret": value.secret,
                "charts": value.charts.iter().map(|chart| code(chart)).collect::<Vec<_>>().join(", "),
            })
        };
        let values = |required: bool| {
            self.output
                .values
                .iter()
                .filter(|value| value.required == required)
                .map(value)
                .collect::<Vec<_>>()
        };
        let fixed = plan.variables.iter().filter_map(|(name, variable)| {
            let fixed = variable.fixed.as_ref()?;
            if self.history.carried.has_variable(name) || !plan.blocks.iter().any(Block::moves) {
                return None;
            }
            Some(json!({ "name": code(name), "reason": prose(&fixed.reason), "address": fixed.address.as_ref().map(|it| code(it.as_str())) }))
        });
        let unmoved = plan.blocks.iter().filter_map(|block| match &block.status {
            Status::Converted => None,
            Status::Kept(keep) => Some(json!({ "address": code(block.address.as_str()), "cause": prose(&keep.cause), "way": prose(&keep.way_forward) })),
            Status::Failed(_) => Some(json!({ "address": code(block.address.as_str()), "cause": "it has an error", "way": "mend it, and convert again" })),
        });
        let data = json!({
            "name": settings.name,
            "argocd": settings.argocd_namespace,
        "argocd_version": settings.argocd_version.to_string(),
            "roots": roots,
            "inputs_file": EnvironmentFile::Inputs.name(plan.first_environment()),
            "handed": self.handed_over(),
            "mermaid": (!self.schedule.applications.is_empty()).then(|| mermaid(plan, self.schedule)),
            "moved": self.moved(),
            "required": values(true),
            "live": values(false),
            "fixed": fixed.collect::<Vec<_>>(),
            "kept": unmoved.collect::<Vec<_>>(),
            "stored": stored(plan, settings),
            "repositories": repositories(plan),
            "definitions": missing_definitions(plan).iter().filter(|kind| !self.history.others.definitions.contains_key(kind)).map(|kind| code(&kind.to_string())).collect::<Vec<_>>(),
        });
        match page(include_str!("../../../templates/README.md.jinja"), &data) {
            Ok(text) => self.write(layout::README.into(), text),
            Err(error) => self
                .diagnostics
                .push(Diagnostic::error(Code::File, format!("cannot make the README: {error}"))),
        }
    }

    /// From the lock alone, so that editing the charts never outdates the README.
    fn handed_over(&self) -> Option<Json> {
        if self.history.is_empty() {
            return None;
        }
        let mut resources = Vec::new();
        for (address, block) in &self.history.handed_over {
            let homes: SortedSet<String> =
                block.objects.iter().map(|it| code(&it.application)).collect();
            resources.push(json!({
                "address": code(address.as_str()),
                "file": block.files.first().map(|file| code(file)),
                "applications": homes.into_iter().collect::<Vec<_>>().join(", "),
            }));
        }
        let values = self.history.carried.values.iter().map(|(key, value)| {
            json!({ "key": code(&key.to_string()), "in_chart": *value == CarriedValue::Chart })
        });
        Some(json!({ "resources": resources, "values": values.collect::<Vec<_>>() }))
    }

    /// The rows of the table of what went where, as one text: there may be thousands.
    fn moved(&self) -> String {
        let mut files: SortedMap<&Address, &str> = SortedMap::new();
        for (path, file) in &self.output.files {
            if let Some(block) = &file.block {
                files.entry(block).or_insert(path);
            }
        }
        for (block, paths) in &self.output.shared_templates {
            if let Some(path) = paths.first() {
                files.entry(block).or_insert(path);
            }
        }
        let row = |block: &Block| {
            let placements = block.templates.iter().map(|member| self.schedule.placement(member));
            let applications: SortedSet<String> = placements
                .clone()
                .map(|at| code(&self.schedule.applications[at.application].label))
                .collect();
            let waves: SortedSet<i64> = placements.map(|placement| placement.wave).collect();
            let applications = Vec::from_iter(applications).join(", ");
            let waves = waves.iter().map(i64::to_string).collect::<Vec<_>>().join(", ");
            let address = code(block.address.as_str());
            match files.get(&block.address) {
                Some(file) => format!("| [{address}]({file}) | {applications} | {waves} |\n"),
                None if !block.folded_into.is_empty() => {
                    let wholes = block.folded_into.iter().map(|id| &self.plan.blocks[*id].address);
                    let wholes: Vec<_> = wholes.map(|address| code(address.as_str())).collect();
                    format!("| {address} | as a part of {} | |\n", wholes.join(", "))
                }
                None => format!("| {address} | none: it has no instance | |\n"),
            }
        };
        self.plan.blocks.iter().filter(|block| block.status == Status::Converted).map(row).collect()
    }
}

fn members(plan: &Plan) -> impl Iterator<Item = &Member> {
    plan.blocks.iter().flat_map(|block| &block.templates)
}

/// What the secret store must hold for the ExternalSecrets that stand in for Secrets.
fn stored(plan: &Plan, settings: &Settings) -> Option<Json> {
    let store = &settings.secret_store;
    let is_stored = |member: &&Member| {
        settings.secret_mode(&member.address.block()) == SecretMode::ExternalSecrets
    };
    let members = as_given(plan)
        .filter(|it| it.payload.as_object().is_some_and(|it| it.kind() == "ExternalSecret"));
    let objects = members.filter(is_stored).filter_map(|member| member.payload.as_object());
    let entries: SortedSet<(String, String)> = (objects.filter_map(stored_keys))
        .map(|(entry, keys)| {
            (shown(&entry), keys.into_iter().map(code).collect::<Vec<_>>().join(", "))
        })
        .collect();
    let store = code(&format!("{}/{}", store.kind, store.name));
    (!entries.is_empty()).then(|| json!({ "store": store, "entries": entries }))
}

/// The instances, or the templates of a block that has none.
fn as_given(plan: &Plan) -> impl Iterator<Item = &Member> {
    plan.blocks.iter().flat_map(|block| {
        if block.instances.is_empty() { &block.templates } else { &block.instances }
    })
}

fn repositories(plan: &Plan) -> Vec<Json> {
    let mut logins: SortedMap<String, bool> = SortedMap::new();
    for release in as_given(plan).filter_map(|member| member.payload.as_release()) {
        if let Release { chart: Chart::Remote { repository, .. }, needs_credentials, .. } = release
        {
            *logins.entry(shown(repository)).or_default() |= needs_credentials;
        }
    }
    logins.into_iter().map(|(url, login)| json!({ "url": url, "login": login })).collect()
}

/// The custom kinds that are used, and that nothing here is known to define.
fn missing_definitions(plan: &Plan) -> SortedSet<GroupKind> {
    let objects = || members(plan).filter_map(|member| member.payload.as_object());
    let defined: SortedSet<GroupKind> =
        objects().filter_map(crate::convert::kubernetes::Object::defined_kind).collect();
    let brought: Vec<&GroupKind> = members(plan)
        .filter_map(|member| member.payload.as_release())
        .flat_map(|release| &release.brings)
        .collect();
    let used: SortedSet<GroupKind> =
        objects().map(crate::convert::kubernetes::Object::group_kind).collect();
    used.into_iter()
        .filter(|kind| {
            !is_built_in(kind)
                && !defined.contains(kind)
                && !is_defined_before(kind, &plan.kept_kinds)
                && !brought.iter().any(|pattern| covers(pattern, kind))
        })
        .collect()
}
