//! The App-of-Apps chart.

use std::fmt::Write as _;
use std::rc::Rc;

use super::ChartType;
use super::application::{Spec, fields, listed, only_if, own_value};
use super::charts::chart_yaml;
use super::helpers::REPLACING;
use super::templates::{Document, Template, words_of};
use super::values::{Flow, Home, Takes, without_nulls};
use super::{File, Ownership, Renderer};
use crate::base::ids::IdVec;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::kubernetes::Object;
use crate::convert::layout::{self, APPS, CHARTS, EnvironmentFile, INPUTS_KEY, OWN_KEY, ValueKey};
use crate::convert::plan::{EnvironmentId, Member, Variable};
use crate::convert::schedule::{ApplicationId, Role};
use crate::convert::template::{self, Definitions, Pipeline, Usage, plain_yaml, scalar};
use crate::terraform::eval::Guard;
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::{Comprehension, Operation, Path, PathStep, Type, Value};

impl Renderer<'_> {
    /// What the Applications of the object charts read from values, beyond what they pass down.
    pub(super) fn variables_in_applications(&self) -> Usage {
        let members = self.plan.blocks.iter().flat_map(|block| &block.templates);
        let entries = members.filter_map(ignore_entry).flat_map(|entry| entry.reach().variables);
        Usage { variables: entries.collect(), ..Usage::default() }
    }

    /// `in_releases` is what the releases' Applications use; they are written already.
    pub(super) fn apps(
        &mut self,
        flow: &Flow,
        usages: &IdVec<ApplicationId, Usage>,
        in_releases: &Usage,
    ) {
        let schedule = self.schedule;
        let mut usage = in_releases.clone();
        for (at, application) in schedule
            .applications
            .iter_enumerated()
            .filter(|(_, application)| application.role == Role::Objects)
        {
            let template = self.chart_application(at, flow, &usages[at]);
            self.write(layout::template(APPS, &application.label), template.text);
            usage.absorb(template.usage);
        }
        let own = if schedule.applications.is_empty() {
            Vec::new()
        } else {
            vec![self.sync_policy_definition()]
        };
        self.write_helpers(APPS, &usage, own);
        self.write(
            layout::within(APPS, layout::CHART_FILE),
            chart_yaml(
                &self.settings.root_name(),
                "The App-of-Apps: one Argo CD Application for each chart",
                ChartType::Application,
            ),
        );
        let variables = flow.at_home(&[Home::Apps, Home::Terraform, Home::Required]);
        let takes = Takes {
            variables,
            inputs: flow.inputs.iter().collect(),
            own: Some(self.own_values()),
            is_apps: true,
        };
        self.values_files(APPS, flow, &takes);
        for (at, name) in self.named_environments() {
            self.write_values(
                layout::within(APPS, &EnvironmentFile::Values.name(Some(&name))),
                self.overrides(at, &flow.at_home(&[Home::Apps]), Some(&name)),
            );
            // Apart, since the bootstrap must not merge Terraform's values into stale ones.
            let shared = self.overrides(at, &flow.at_home(&[Home::Terraform]), None);
            if !shared.sections.is_empty() {
                self.write_values(
                    layout::within(APPS, &EnvironmentFile::Terraform.name(Some(&name))),
                    shared,
                );
            }
        }
        if !flow.values.iter().any(|value| value.required) {
            return;
        }
        for (at, environment) in self.plan.environments.iter_enumerated() {
            let text = inputs_file(flow) + &self.deployed_inputs(flow, at);
            let file = File { bytes: text.into(), ownership: Ownership::User, block: None };
            self.output.files.insert(
                layout::within(APPS, &EnvironmentFile::Inputs.name(environment.name.as_deref())),
                file,
            );
        }
    }

    /// The end of an inputs file: the values that the state knows.
    fn deployed_inputs(&self, flow: &Flow, environment: EnvironmentId) -> String {
        let used = self.inputs[environment].iter().filter(|input| flow.inputs.contains(&input.key));
        let known = used.filter_map(|input| {
            Some((input.key.clone(), self.plan.environments[environment].deployed(&input.value)?))
        });
        let inputs = Value::object(known.collect::<SortedMap<_, _>>());
        if inputs.parts().is_empty() {
            return String::new();
        }
        format!("\n# From the state.\n{}", plain_yaml(&Value::object([(INPUTS_KEY, inputs)])))
    }

    fn own_values(&self) -> String {
        let repository = &self.settings.repository;
        let url = scalar::inline(&repository.url);
        let revision = scalar::inline(&repository.revision);
        let mut text = format!(
            "{OWN_KEY}:\n  # Where Argo CD finds these charts.\n  repoURL: {url}\n  revision: {revision}\n"
        );
        text.push_str(
            "  # With false, the Applications exist but sync only when asked.\n  automated: true\n",
        );
        if let Some(name) = self.plan.first_environment() {
            let _ = writeln!(
                text,
                "  # Picks each chart's values-NAME.yaml.\n  environment: {}",
                scalar::inline(name)
            );
        }
        text
    }

    fn chart_application(&mut self, at: ApplicationId, flow: &Flow, usage: &Usage) -> Template {
        let plan = self.plan;
        let schedule = self.schedule;
        let application = &schedule.applications[at];
        let used: SortedSet<&Name> = usage
            .variables
            .iter()
            .filter(|name| flow.homes.get(*name).is_some_and(|home| *home != Home::Chart))
            .collect();
        let (passed, replaces) = self.passing(flow, &used, &usage.inputs.iter().collect()).values();
        let files = self.environment_files(&layout::within(CHARTS, &application.label));
        let name = Value::from(application.label.as_str());
        let helm = fields([
            ("releaseName", name.clone()),
            ("valueFiles", files),
            ("values", passed.map_or(Value::NULL, template::embedded)),
        ]);
        let document = |environment| {
            let own = plan.blocks.iter().flat_map(|block| &block.templates).filter(|member| {
                schedule.placement(member).application == at && member.environment == environment
            });
            let ignored: Vec<Value> = own.filter_map(ignore_entry).collect();
            let spec = Spec {
                name: schedule.renamed(at, &name),
                tunings: self.tunings_by_name(&application.label),
                child: Some(application),
                sources: vec![
                    self.own_source(&layout::within(CHARTS, &application.label), helm.clone()),
                ],
                namespace: self.settings.namespace.as_str().into(),
                create_namespace: false.into(),
                ignore_differences: if ignored.is_empty() {
                    Value::NULL
                } else {
                    Value::call(
                        Operation::Flatten,
                        Type::list(Type::Dynamic),
                        vec![Value::tuple(ignored)],
                    )
                },
            };
            let site = words_of(&application.label);
            Document { site, ..Document::new(environment, self.application(spec)) }
        };
        let documents: Vec<_> = plan.environments.keys().map(document).collect();
        let mut template =
            self.template(None, &documents, &self.shared_in(APPS), &mut Definitions::default());
        template.usage.helpers.extend(replaces.then_some(REPLACING));
        template
    }

    /// The `valueFiles` of a chart's Application. An environment that changes nothing has none.
    fn environment_files(&self, chart: &str) -> Value {
        let all = self.named_environments();
        let has_file = |name: &&String| {
            self.output
                .files
                .contains_key(&layout::within(chart, &EnvironmentFile::Values.name(Some(name))))
        };
        let names: Vec<&String> = all.iter().map(|(_, name)| name).filter(has_file).collect();
        if names.is_empty() {
            return Value::NULL;
        }
        let files =
            listed([Value::text(["values-".into(), own_value("environment"), ".yaml".into()])]);
        if names.len() == all.len() {
            return files;
        }
        let current = Pipeline::atom(format!(".Values.{OWN_KEY}.environment"));
        let test = Pipeline::call(
            "eq",
            [current].into_iter().chain(names.iter().map(|it| Pipeline::string(it))),
        );
        only_if(&template::action(&test, Type::Bool), files)
    }

    /// What a chart hands to the next, of these variables and inputs.
    pub(super) fn passing(
        &self,
        flow: &Flow,
        variables: &SortedSet<&Name>,
        inputs: &SortedSet<&Name>,
    ) -> Passing {
        let mut passing =
            Passing { inputs: inputs.iter().copied().cloned().collect(), ..Passing::default() };
        for name in variables.iter().copied() {
            if flow.homes[name] == Home::Required {
                passing.required.insert(name.clone());
            } else {
                passing.written.insert(name.clone(), default_keys(&self.plan.variables[name]));
            }
        }
        passing
    }
}

#[derive(Default)]
pub(super) struct Passing {
    pub required: SortedSet<Name>,
    /// Each with the keys of the default that it replaces.
    pub written: SortedMap<Name, Option<Value>>,
    pub inputs: SortedSet<Name>,
}

impl Passing {
    /// The values, and whether they call [`REPLACING`].
    pub fn values(&self) -> (Option<Value>, bool) {
        let Self { required, written, inputs } = self;
        let values = || Pipeline::atom(".Values");
        let pick = |from: Pipeline, names: &SortedSet<Name>| {
            let names = names.iter().map(|name| Pipeline::string(name));
            Pipeline::call("pick", [from].into_iter().chain(names))
        };
        // An action of this type is printed as it is.
        let on_one_line = |value: &Pipeline| template::action(value, Type::Bool);
        let entries = written.iter().map(|(name, defaults)| {
            let value = values().field(name);
            let value = match defaults.as_ref().and_then(template::literal) {
                Some(keys) => Pipeline::call(
                    "include",
                    [Pipeline::string(REPLACING), Pipeline::call("list", [value, keys])],
                ),
                None => value.pipe("toJson"),
            };
            (name.clone(), on_one_line(&value))
        });
        let mut entries: Vec<(Name, Value)> = entries.collect();
        if !inputs.is_empty() {
            let picked = pick(values().field(INPUTS_KEY), inputs).pipe("toJson");
            entries.push((INPUTS_KEY.into(), on_one_line(&picked)));
        }
        let picked = template::action(&pick(values(), required), Type::map(Type::String));
        let passed = match (entries.is_empty(), required.is_empty()) {
            (true, true) => None,
            (true, false) => Some(picked),
            (false, true) => Some(Value::object(entries)),
            (false, false) => Some(Value::call(
                Operation::Merge,
                Type::map(Type::Dynamic),
                vec![template::own_entries(picked), Value::object(entries)],
            )),
        };
        (passed, written.values().any(Option::is_some))
    }
}

pub(super) fn default_keys(variable: &Variable) -> Option<Value> {
    key_tree(&without_nulls(variable.base.as_ref()?))
}

/// The keys of a map at every depth, if it has any.
fn key_tree(value: &Value) -> Option<Value> {
    let entries = &value.as_mapping().filter(|mapping| !mapping.entries.is_empty())?.entries;
    Some(Value::object(
        entries.iter().map(|(key, item)| (key.clone(), key_tree(item).unwrap_or(true.into()))),
    ))
}

/// A member's entry in `ignoreDifferences`, in a list for each loop that repeats it.
fn ignore_entry(member: &Member) -> Option<Value> {
    let object: &Object = member.payload.as_object().filter(|object| !object.ignored.is_empty())?;
    let (pointers, expressions): (Vec<&Path>, Vec<_>) =
        object.ignored.iter().partition(|field| field.is_single());
    let kind = object.group_kind();
    let entry = fields([
        ("group", kind.group.into()),
        ("kind", kind.kind.into()),
        ("name", object.name()?.clone()),
        ("namespace", object.namespace().cloned().unwrap_or(Value::NULL)),
        ("jsonPointers", listed(pointers.into_iter().map(json_pointer))),
        ("jqPathExpressions", listed(expressions.into_iter().map(jq_path))),
    ]);
    Some(member.guards.iter().rev().fold(entry, |item, guard| match guard {
        Guard::If(condition) if item.is_wholly_known() && !condition.reach().has_free_loop => item,
        Guard::If(condition) => {
            Value::conditional(condition.clone(), Value::tuple([item]), Value::tuple([]))
        }
        Guard::Range(over) => Value::comprehension(Comprehension {
            over: Rc::clone(over),
            condition: None,
            key: None,
            item,
            groups: false,
        }),
    }))
}

fn json_pointer(field: &Path) -> Value {
    field.json_pointer().into()
}

fn jq_path(field: &Path) -> Value {
    let step = |step: &PathStep| match step {
        PathStep::Key(key) if key.chars().all(|c| c.is_ascii_alphabetic()) => format!(".{key}"),
        PathStep::Key(key) => format!(".{}", scalar::double_quoted(key)),
        PathStep::Index(index) => format!("[{index}]"),
        PathStep::Every => "[]?".to_owned(),
    };
    field.0.iter().map(step).collect::<String>().into()
}

/// The file in which the user gives the required values.
fn inputs_file(flow: &Flow) -> String {
    let mut text = include_str!("../../../templates/inputs.yaml").to_owned();
    let line = |indent: &str, key: ValueKey| {
        let value = flow.value(&key).filter(|value| !value.secret);
        let note =
            value.map_or("a secret: do not commit it".to_owned(), |value| value.source.describe());
        let key = plain_yaml(&Value::object([(key.name().clone(), "".into())]));
        scalar::comment(&format!("{indent}{}  # {note}", key.trim_end()))
    };
    text.extend(
        flow.at_home(&[Home::Required])
            .into_iter()
            .map(|name| line("", ValueKey::Variable(name.clone()))),
    );
    if !flow.inputs.is_empty() {
        text.push_str("# inputs:\n");
        text.extend(flow.inputs.iter().map(|key| line("  ", ValueKey::Input(key.clone()))));
    }
    text
}
