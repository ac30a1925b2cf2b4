//! Where each chart value is set, and the files that set and describe them.

use serde_json::{Map, Value as Json, json};

use super::repeats::Table;
use super::values_file::{Section, ValuesFile};
use super::{ChartValue, Renderer, ValueSource};
use crate::base::ids::IdVec;
use crate::base::sorted::{Arrange, SortedMap, SortedSet};
use crate::convert::layout::{self, EnvironmentFile, INPUTS_KEY, OWN_KEY, ValueKey};
use crate::convert::plan::EnvironmentId;
use crate::convert::schedule::{ApplicationId, Role};
use crate::convert::template::{self, LiveVariables, Place, SchemaRule, Usage, plain_yaml, scalar};
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::{Data, Type, Value};

/// Where a variable's value comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Home {
    /// The one chart that uses it.
    Chart,
    /// `apps/values.yaml`.
    Apps,
    /// The same, until the bootstrap passes it: what stays in Terraform uses it too.
    Terraform,
    /// No generated file.
    Required,
}

pub struct Flow {
    pub homes: SortedMap<Name, Home>,
    pub inputs: SortedSet<Name>,
    demands: SortedMap<Name, Vec<(Place, SchemaRule)>>,
    pub values: Vec<ChartValue>,
}

impl Flow {
    /// `in_apps` is what the Applications of the object charts use themselves.
    pub fn new(
        renderer: &Renderer<'_>,
        usages: &IdVec<ApplicationId, Usage>,
        in_apps: &Usage,
    ) -> Self {
        let plan = renderer.plan;
        let applications = &renderer.schedule.applications;
        let mut users: SortedMap<&Name, SortedSet<ApplicationId>> = SortedMap::new();
        let mut input_users: SortedMap<&Name, SortedSet<String>> = SortedMap::new();
        for (id, usage) in usages.iter_enumerated() {
            for name in usage.variables.iter().filter(|name| &***name != OWN_KEY) {
                users.entry(name).or_default().insert(id);
            }
            for key in &usage.inputs {
                input_users.entry(key).or_default().insert(applications[id].label.clone());
            }
        }
        let open: SortedSet<&Name> = usages.iter().flat_map(|usage| &usage.in_the_open).collect();
        let mut flow = Self {
            homes: SortedMap::new(),
            inputs: SortedSet::new(),
            demands: SortedMap::new(),
            values: Vec::new(),
        };
        for (name, users) in users {
            let variable = &plan.variables[name];
            let is_local = users.len() == 1
                && users.iter().all(|at| applications[*at].role == Role::Objects)
                && !in_apps.variables.contains(name);
            let secret = variable.is_secret || !open.contains(name);
            let home = match variable.base {
                None => Home::Required,
                Some(_) if secret => Home::Required,
                Some(_) if variable.is_used_by_terraform => Home::Terraform,
                Some(_) if is_local => Home::Chart,
                Some(_) => Home::Apps,
            };
            flow.homes.insert(name.clone(), home);
            flow.values.push(ChartValue {
                key: ValueKey::Variable(name.clone()),
                source: ValueSource::Variable(name.clone()),
                required: home == Home::Required,
                secret,
                enters_at_root: matches!(home, Home::Required | Home::Terraform),
                charts: users.iter().map(|at| applications[*at].label.clone()).collect(),
            });
        }
        let mut expressions: SortedMap<&Name, SortedMap<EnvironmentId, Value>> = SortedMap::new();
        for (at, inputs) in renderer.inputs.iter_enumerated() {
            for input in inputs.iter() {
                expressions.entry(&input.key).or_default().insert(at, input.value.clone());
            }
        }
        for (key, charts) in input_users {
            let expressions = expressions.remove(key).unwrap_or_default();
            let secret = expressions.values().any(Value::holds_secret);
            let source = ValueSource::Input(expressions);
            flow.values.push(ChartValue {
                key: ValueKey::Input(key.clone()),
                source,
                required: true,
                secret,
                enters_at_root: true,
                charts,
            });
            flow.inputs.insert(key.clone());
        }
        for demand in usages.iter().flat_map(|usage| &usage.demands) {
            let own = flow.demands.entry(demand.0.variable.clone()).or_default();
            own.extend((!own.contains(demand)).then(|| demand.clone()));
        }
        flow.values.arrange_by(|left, right| left.key.cmp(&right.key));
        flow
    }

    pub fn at_home(&self, wanted: &[Home]) -> Vec<&Name> {
        self.homes.iter().filter(|(_, home)| wanted.contains(home)).map(|(name, _)| name).collect()
    }

    /// A value's schema, with the mark by which `verify` and `adopt` know to hide it.
    fn marked(&self, key: &ValueKey, mut schema: Map<String, Json>) -> Json {
        if self.value(key).is_some_and(|value| value.secret) {
            schema.insert("writeOnly".into(), true.into());
        }
        schema.into()
    }

    pub fn value(&self, key: &ValueKey) -> Option<&ChartValue> {
        self.values.binary_search_by(|value| value.key.cmp(key)).ok().map(|at| &self.values[at])
    }
}

/// What one chart takes.
pub struct Takes<'t> {
    pub variables: Vec<&'t Name>,
    pub inputs: Vec<&'t Name>,
    /// The chart's own settings, as they stand in its `values.yaml`.
    pub own: Option<String>,
    /// Whether the values are set here, rather than copied from `apps/values.yaml`.
    pub is_apps: bool,
}

impl Renderer<'_> {
    pub(super) fn chart_values(&mut self, folder: &str, flow: &Flow, usage: &Usage) {
        let used: SortedSet<&Name> = usage.variables.iter().collect();
        let reads_own_key = used.iter().any(|name| &***name == OWN_KEY);
        let first = if reads_own_key { self.plan.first_environment() } else { None };
        let own = first.map(|name| format!("{OWN_KEY}:\n  # Picks the parts that differ between environments.\n  environment: {}\n", scalar::inline(name)));
        let variables = used.into_iter().filter(|name| flow.homes.contains_key(*name)).collect();
        let takes = Takes {
            variables,
            inputs: usage.inputs.iter().collect::<SortedSet<_>>().into_iter().collect(),
            own,
            is_apps: false,
        };
        let takes_nothing =
            takes.variables.is_empty() && takes.inputs.is_empty() && takes.own.is_none();
        if takes_nothing && self.tables_of(folder).is_empty() {
            return;
        }
        self.values_files(folder, flow, &takes);
        for (at, name) in self.named_environments() {
            // A copy is overridden too, so that the chart renders alone. A map's is not: what the
            // root passes down would be merged into it.
            let is_set_here = |name: &&Name| match flow.homes[*name] {
                Home::Chart => true,
                Home::Apps | Home::Terraform => {
                    !self.live_variables.by_name[*name].ty.is_mapping()
                        && self.live_variables.by_name[*name].ty != Type::Dynamic
                }
                Home::Required => false,
            };
            let written: Vec<&Name> = takes.variables.iter().copied().filter(is_set_here).collect();
            let text = self.overrides(at, &written, takes.own.as_ref().map(|_| name.as_str()));
            if !text.sections.is_empty() {
                self.write_values(
                    layout::within(folder, &EnvironmentFile::Values.name(Some(&name))),
                    text,
                );
            }
        }
    }

    /// `values.yaml` and `values.schema.json`.
    pub(super) fn values_files(&mut self, folder: &str, flow: &Flow, takes: &Takes<'_>) {
        let own =
            takes.own.iter().map(|text| Section { key: Some(OWN_KEY.into()), text: text.clone() });
        let mut sections: Vec<Section> = own.collect();
        sections.extend(
            takes
                .variables
                .iter()
                .map(|name| self.variable_section(name, flow.homes[*name], takes.is_apps)),
        );
        sections.extend(self.tables_of(folder).iter().map(table_section));
        if !takes.inputs.is_empty() {
            let line = |key: &&Name| {
                format!(
                    "  {key}: {}\n",
                    flow.value(&ValueKey::Input((*key).clone()))
                        .map(|value| value.source.describe())
                        .unwrap_or_default()
                )
            };
            let listed: String = takes.inputs.iter().map(line).collect();
            let comment =
                scalar::comment(&format!("Required. Only Terraform knows these:\n{listed}"));
            sections.push(Section {
                key: Some(INPUTS_KEY.into()),
                text: format!("{comment}{INPUTS_KEY}: {{}}\n"),
            });
        }

        let file = ValuesFile { heading: String::new(), sections, separator: "\n" };
        self.write_values(layout::within(folder, layout::VALUES_FILE), file);
        let mut schema = self.schema(flow, takes);
        for table in self.tables_of(folder) {
            schema["properties"][&*table.name] = table_schema(table).into();
        }
        self.write(layout::within(folder, layout::SCHEMA_FILE), format!("{schema:#}\n"));
        if takes.is_apps {
            self.apps_schema = schema;
        }
    }

    fn tables_of(&self, chart: &str) -> &[Table<'_>] {
        self.tables.get(chart).map_or(&[], Vec::as_slice)
    }

    fn variable_section(&self, name: &Name, home: Home, is_apps: bool) -> Section {
        let variable = &self.plan.variables[name];
        let base = if home == Home::Required { None } else { variable.base.as_ref() };
        let notes = [
            variable.description.as_deref().map(str::trim).filter(|text| !text.is_empty()),
            match home {
                Home::Required => Some("Required."),
                Home::Apps | Home::Terraform if !is_apps => {
                    Some("A copy, so that this chart renders alone. Set it in apps/values.yaml.")
                }
                Home::Terraform => Some(
                    "Terraform uses this too. After a handover its value is passed in place of this one.",
                ),
                Home::Apps | Home::Chart => None,
            },
            base.and_then(Value::as_mapping)
                .filter(|map| !map.entries.is_empty())
                .map(|_| "Helm merges an override into this map. To remove a key, set it to null."),
        ];
        let comment: String = notes.into_iter().flatten().map(scalar::comment).collect();
        match base {
            Some(base) => {
                let entry = plain_yaml(&Value::object([(name.clone(), without_nulls(base))]));
                Section { key: Some(name.clone()), text: comment + &entry }
            }
            None => Section { key: None, text: format!("{comment}# {}:\n", scalar::inline(name)) },
        }
    }

    /// What an environment changes of the values in `values.yaml`.
    pub(super) fn overrides(
        &self,
        environment: EnvironmentId,
        variables: &[&Name],
        own_name: Option<&str>,
    ) -> ValuesFile {
        let values = &self.plan.environments[environment].values;
        let changed = variables.iter().filter_map(|name| {
            let old = self.plan.variables[*name].base.as_ref()?;
            let new = &self.live_variables.as_written(name, values.get(*name)?);
            Some(((*name).clone(), difference(&without_nulls(old), &without_nulls(new))?))
        });
        let own =
            own_name.map(|name| (OWN_KEY.into(), Value::object([("environment", name.into())])));
        let name = self.plan.environments[environment].name.as_deref().unwrap_or_default();
        let section = |(key, value): (Name, Value)| Section {
            text: plain_yaml(&Value::object([(key.clone(), value)])),
            key: Some(key),
        };
        ValuesFile {
            heading: scalar::comment(&format!("What {name} changes in values.yaml.")),
            sections: own.into_iter().chain(changed).map(section).collect(),
            separator: "",
        }
    }

    fn schema(&self, flow: &Flow, takes: &Takes<'_>) -> Json {
        let mut properties = Map::new();
        let mut required = Vec::new();
        for name in &takes.variables {
            let mut schema = template::variable_schema(
                name,
                &self.live_variables,
                flow.demands.get(*name).map_or(&[], Vec::as_slice),
            );
            if let Some(description) = &self.plan.variables[*name].description {
                schema.shift_insert(0, "description".into(), description.trim().into());
            }
            properties.insert(
                name.to_string(),
                flow.marked(&ValueKey::Variable((*name).clone()), schema),
            );
            // A required value is asked for by the templates, since `helm lint` checks the schema.
            if flow.homes[*name] != Home::Required
                && !self.live_variables.is_nullable(&Place::whole(name))
            {
                required.push(&***name);
            }
        }
        let known: SortedMap<&Name, &template::Input> = self
            .inputs
            .iter()
            .flat_map(template::Inputs::iter)
            .map(|input| (&input.key, input))
            .collect();
        let inputs: Map<String, Json> = takes
            .inputs
            .iter()
            .filter_map(|key| {
                let schema = template::input_schema(known.get(key)?);
                Some((key.to_string(), flow.marked(&ValueKey::Input((*key).clone()), schema)))
            })
            .collect();
        if !inputs.is_empty() {
            properties.insert(INPUTS_KEY.into(), json!({ "type": "object", "properties": inputs }));
        }
        let mut schema = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "properties": properties });
        if !required.is_empty() {
            schema["required"] = required.into();
        }
        schema
    }
}

fn table_section(table: &Table<'_>) -> Section {
    let note = format!(
        "What differs between the calls of the module in {}, with an entry for each.",
        table.folder
    );
    let entry = plain_yaml(&Value::object([(table.name.clone(), without_nulls(&table.value()))]));
    Section { key: Some(table.name.clone()), text: scalar::comment(&note) + &entry }
}

fn table_schema(table: &Table<'_>) -> Map<String, Json> {
    let mut alone = LiveVariables::default();
    alone.by_name.insert(table.name.clone(), table.variable());
    let mut schema = template::variable_schema(&table.name, &alone, &[]);
    schema.shift_insert(0, "title".into(), "Module calls".into());
    schema
}

/// An attribute that is null is left out: Helm 3 and 4 differ on what a null in `values.yaml` is.
pub fn without_nulls(value: &Value) -> Value {
    match value.data() {
        Data::Mapping(mapping) => {
            let entries = mapping.entries.iter().filter(|(_, item)| !item.is_null());
            Value::object(entries.map(|(key, item)| (key.clone(), without_nulls(item))))
        }
        Data::Sequence(sequence) => Value::tuple(sequence.items.iter().map(without_nulls)),
        Data::Null(_) => Value::NULL,
        _ => value.clone(),
    }
}

/// What Helm must merge into `old` to get `new`.
fn difference(old: &Value, new: &Value) -> Option<Value> {
    let Some((old, new)) = old.as_mapping().zip(new.as_mapping()) else {
        return (old != new).then(|| new.clone());
    };
    let changed = new.entries.iter().filter_map(|(key, item)| {
        Some((
            key.clone(),
            old.entries.get(key).map_or(Some(item.clone()), |old| difference(old, item))?,
        ))
    });
    let gone = old
        .entries
        .keys()
        .filter(|key| !new.entries.contains_key(key))
        .map(|key| (key.clone(), Value::NULL));
    let entries: Vec<_> = changed.chain(gone).collect();
    (!entries.is_empty()).then(|| Value::object(entries))
}
