//! A module that is called several times, as one template for each of its resources and a table of
//! what differs between the calls.

use std::rc::Rc;

use indexmap::IndexMap;

use super::choices::Choices;
use super::columns::{Draft, Rows};
use super::pattern::Matcher;
use super::{Context, Instance, can_write, identifier};
use crate::base::sorted::{SortedMap, SortedSet};

use crate::convert::emit::templates::Document;

use crate::convert::plan::Block;
use crate::convert::template::{LiveVariable, Supply};
use crate::terraform::address::{Address, InstanceKey, ModulePath};
use crate::terraform::eval::{Constraint, Guard};
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::{Formula, Loop, Type, Value};

/// Helm refuses a `values.yaml` of 5 MiB, and nobody could read one that comes near.
const HEAVIEST_TABLE: u64 = 1 << 20;
/// A resource whose calls fall into more shapes than this is not one thing.
const MOST_SHAPES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    OneChart,
    SeveralCharts,
}

/// The calls of one module.
pub struct Table<'a> {
    /// Its key in the chart's values.
    pub name: Name,
    /// The module's folder.
    pub folder: String,
    reach: Reach,
    /// By call.
    rows: Rows,
    /// What ranges over it.
    pub templates: Vec<Ranged<'a>>,
    /// The blocks that are still written once for each call.
    pub copied: Vec<&'a Block>,
}

/// One resource of the module, for all calls in which it has one shape.
pub struct Ranged<'a> {
    /// The first call's.
    pub instance: Instance<'a>,
    /// The table, as far as this template reads it.
    pub variable: LiveVariable,
    /// Each with the name of its call.
    pub blocks: Vec<(String, &'a Block)>,
    /// What tells it from the resource's other templates.
    pub distinction: String,
}

type Group<'i, 'a> = Vec<&'i Instance<'a>>;

/// The instances that could be one template: of one resource in several calls, under the same
/// conditions.
fn groups<'i, 'a>(instances: &[&'i Instance<'a>], context: &Context<'_>) -> Vec<Group<'i, 'a>> {
    let mut by_resource: IndexMap<_, Vec<Group<'i, 'a>>> = IndexMap::new();
    for &instance in instances {
        let Some(document) = instance.uniform(context) else { continue };
        let version = document.body.get("apiVersion");
        let resource = (instance.block.name(), instance.address.key(), &instance.kinds, version);
        let is_alike = |other: &Document| other.guards == document.guards;
        sort_into(by_resource.entry(resource).or_default(), instance, &is_alike);
    }
    by_resource.into_values().flatten().filter(|group| group.len() > 1).collect()
}

/// The parts of a group whose instances differ only in what is known.
fn shapes<'i, 'a>(group: &Group<'i, 'a>) -> Vec<Group<'i, 'a>> {
    let mut shapes = Vec::new();
    for &instance in group {
        let is_alike = |other: &Document| {
            let mut any_column = |_: &[Rc<str>], cells: &[Value]| Some(cells[0].clone());
            let mut matcher = Matcher {
                arguments: &[],
                new_column: &mut any_column,
                keys: Vec::new(),
                choices: None,
            };
            matcher.pattern(&[other.body.clone(), instance.documents[0].body.clone()]).is_some()
        };
        sort_into(&mut shapes, instance, &is_alike);
    }
    shapes
}

/// No group gets two instances of one call. Those of a call come one after the other.
fn sort_into<'i, 'a>(
    groups: &mut Vec<Group<'i, 'a>>,
    instance: &'i Instance<'a>,
    is_alike: &dyn Fn(&Document) -> bool,
) {
    let suits = |group: &&mut Group<'i, 'a>| {
        group.last().is_some_and(|last| last.address.module() != instance.address.module())
            && is_alike(&group[0].documents[0])
    };
    if let Some(group) = groups.iter_mut().find(suits) {
        group.push(instance);
    } else if groups.len() < MOST_SHAPES {
        groups.push(vec![instance]);
    }
}

/// A name for each call, by what starts its addresses: its path, less the parts that all share.
fn call_names<'p>(paths: impl Iterator<Item = &'p ModulePath>) -> SortedMap<String, String> {
    let words_of = |path: &ModulePath| -> Vec<String> {
        let step =
            |(call, key): &(Name, InstanceKey)| [call.to_string(), identifier(&key.to_string())];
        path.steps().iter().flat_map(step).collect()
    };
    let all: SortedMap<String, Vec<String>> =
        paths.map(|path| (path.to_string(), words_of(path))).collect();
    let longest = all.values().map(Vec::len).max().unwrap_or_default();
    let differs =
        |at: &usize| all.values().map(|words| words.get(*at)).collect::<SortedSet<_>>().len() > 1;
    let telling: Vec<usize> = (0..longest).filter(differs).collect();
    let mut names = SortedMap::new();
    let mut taken = SortedSet::new();
    for (prefix, words) in &all {
        let own = telling.iter().filter_map(|at| words.get(*at)).filter(|word| !word.is_empty());
        let name = own.cloned().collect::<Vec<_>>().join("_");
        let is_new = !name.is_empty() && taken.insert(name.clone());
        names.insert(
            prefix.clone(),
            if is_new { name } else { prefix.trim_end_matches('.').to_owned() },
        );
    }
    names
}

impl<'a> Table<'a> {
    /// Of all the instances that a module makes. Adds to `taken` those that it stands for.
    pub(super) fn of(
        name: Name,
        reach: Reach,
        instances: &[&Instance<'a>],
        context: &Context<'_>,
        taken: &mut SortedSet<&'a Address>,
    ) -> Self {
        let groups = groups(instances, context);
        let calls = call_names(groups.iter().flatten().map(|it| it.address.module()));
        let mut table = Self {
            name,
            folder: instances[0].module_folder().to_owned(),
            reach,
            rows: calls.values().map(|name| (name.clone(), IndexMap::new())).collect(),
            templates: Vec::new(),
            copied: Vec::new(),
        };
        for group in &groups {
            let mut parts = shapes(group);
            // Two templates read better than one that is full of choices.
            let are_few = parts.len() == 2 && parts.iter().all(|part| part.len() > 2);
            if !are_few && table.add(group, &calls, context).is_some() {
                parts = vec![group.clone()];
            } else {
                parts.retain(|part| part.len() > 1 && table.add(part, &calls, context).is_some());
            }
            taken.extend(parts.iter().flatten().map(|instance| instance.address));
        }
        let mut callers: SortedMap<_, SortedSet<String>> = SortedMap::new();
        for instance in instances {
            callers
                .entry(instance.block.name())
                .or_default()
                .insert(instance.address.module().to_string());
        }
        let copies = instances
            .iter()
            .filter(|it| !taken.contains(it.address) && callers[it.block.name()].len() > 1);
        table.copied = copies.map(|instance| instance.block).collect();
        table
    }

    /// One table for each chart, with the rows of its own calls. All have the same templates.
    pub(super) fn split(self, chart_of: &dyn Fn(&Block) -> usize) -> SortedMap<usize, Self> {
        let empty = || Self {
            name: self.name.clone(),
            folder: self.folder.clone(),
            reach: self.reach,
            rows: Rows::new(),
            templates: Vec::new(),
            copied: Vec::new(),
        };
        let mut parts = SortedMap::new();
        for block in &self.copied {
            parts.entry(chart_of(block)).or_insert_with(empty).copied.push(block);
        }
        for ranged in &self.templates {
            let mut by_chart: SortedMap<usize, Vec<(String, &Block)>> = SortedMap::new();
            for (row, block) in &ranged.blocks {
                by_chart.entry(chart_of(block)).or_default().push((row.clone(), block));
            }
            for (chart, blocks) in by_chart {
                let part = parts.entry(chart).or_insert_with(empty);
                part.rows
                    .extend(blocks.iter().map(|(row, _)| (row.clone(), self.rows[row].clone())));
                let instance = Instance { block: blocks[0].1, ..ranged.instance.clone() };
                part.templates.push(Ranged {
                    instance,
                    blocks,
                    variable: ranged.variable.clone(),
                    distinction: ranged.distinction.clone(),
                });
            }
        }
        parts
    }
    /// Changes nothing if the group has no exact pattern.
    fn add(
        &mut self,
        group: &[&Instance<'a>],
        calls: &SortedMap<String, String>,
        context: &Context<'_>,
    ) -> Option<()> {
        let authored = &context.plan.authored;
        let prefixes: Vec<String> =
            group.iter().map(|it| it.address.module().to_string()).collect();
        let row_names: Vec<&String> = prefixes.iter().map(|prefix| &calls[prefix]).collect();
        let ty = Type::map(Type::Object(Rc::default()));
        let over = Loop::over(Value::unknown(ty, Formula::Variable(self.name.clone())));
        let key = identifier(&group[0].address.key().to_string());
        let label = &group[0].block.name().label;
        let stem =
            if key.is_empty() || key == "0" { label.to_string() } else { format!("{label}_{key}") };
        let mut draft = Draft {
            rows: &self.rows,
            row_names: &row_names,
            row: over.element(),
            label: &stem,
            authored,
            prefixes: &prefixes,
            columns: Vec::new(),
        };
        let arguments = draft.arguments();
        let bodies: Vec<Value> = group.iter().map(|it| it.documents[0].body.clone()).collect();
        let mut new_column = |keys: &[Rc<str>], cells: &[Value]| draft.column(keys, cells);
        let weight_left = bodies.iter().map(|body| body.summary().weight).sum::<u64>() / 2;
        let choices = Choices { row: over.key(), row_names: &row_names, weight_left };
        // Each chart would need what the calls in the others need.
        let choices = (self.reach == Reach::OneChart).then_some(choices);
        let body = Matcher {
            arguments: &arguments,
            new_column: &mut new_column,
            keys: Vec::new(),
            choices,
        }
        .pattern(&bodies)?;
        // A formula that had no pattern may have left some.
        draft.columns.retain(|column| holds(&body, &column.read));
        let mut guards = vec![Guard::Range(Rc::clone(&over))];
        if group.len() < calls.len() {
            guards.push(Guard::If(draft.switch(group[0].kinds.first()?)?));
        }
        let mut columns = draft.columns;
        columns.splice(..0, arguments.into_iter().filter(|argument| holds(&body, &argument.read)));

        let mut rows = self.rows.clone();
        for column in &columns {
            for (name, cell) in row_names.iter().zip(&column.cells) {
                rows.entry((*name).clone())
                    .or_default()
                    .insert(column.name.as_str().into(), cell.clone());
            }
        }
        let row = |position: usize| {
            Value::object(columns.iter().map(|it| (&*it.name, it.cells[position].clone())))
        };
        let sample = Value::object(
            row_names.iter().enumerate().map(|(position, name)| (name.as_str(), row(position))),
        );
        let types = columns.iter().map(|it| (Rc::from(&*it.name), it.read.ty()));
        let variable = variable(types.collect(), sample);
        if variable.unfit().is_some() || table_value(&rows).summary().weight > HEAVIEST_TABLE {
            return None;
        }
        let mut instance = group[0].clone();
        for document in &mut instance.documents {
            document.guards.extend(guards.iter().cloned());
            document.body = body.clone();
            document.site = vec![self.name.to_string(), label.to_string()];
        }
        let mut live_variables = context.live_variables.clone();
        live_variables.by_name.insert(self.name.clone(), variable.clone());
        if !can_write(&instance.documents[0], &live_variables) {
            return None;
        }
        self.rows = rows;

        let distinction = if key.is_empty() || key == "0" { common_start(&row_names) } else { key };
        let blocks =
            row_names.iter().zip(group).map(|(row, it)| ((*row).clone(), it.block)).collect();
        self.templates.push(Ranged { instance, variable, blocks, distinction });
        Some(())
    }

    pub fn value(&self) -> Value {
        table_value(&self.rows)
    }

    /// The whole table, for its schema. What a call lacks is null in it.
    pub fn variable(&self) -> LiveVariable {
        let mut types = SortedMap::new();
        for ranged in &self.templates {
            let Type::Object(own) = ranged.variable.ty.element() else { continue };
            for (name, ty) in own.iter() {
                let known = types.entry(name.clone()).or_insert_with(|| ty.clone());
                if known != ty {
                    *known = Type::Dynamic;
                }
            }
        }
        let filled = |row: &IndexMap<Rc<str>, Value>| {
            Value::object(
                types
                    .keys()
                    .map(|name| (name.clone(), row.get(name).cloned().unwrap_or(Value::NULL))),
            )
        };
        let sample =
            Value::object(self.rows.iter().map(|(name, row)| (name.as_str(), filled(row))));
        variable(types, sample)
    }
}

/// The words with which all names start, or else the first name.
fn common_start(names: &[&String]) -> String {
    let mut words: Vec<&str> = names[0].split('_').collect();
    for name in names {
        let shared =
            words.iter().zip(name.split('_')).take_while(|(own, other)| *own == other).count();
        words.truncate(shared);
    }
    if words.is_empty() { names[0].clone() } else { words.join("_") }
}

fn table_value(rows: &Rows) -> Value {
    Value::object(rows.iter().map(|(name, row)| (name.as_str(), Value::object(row.clone()))))
}

fn variable(columns: SortedMap<Rc<str>, Type>, sample: Value) -> LiveVariable {
    let mut variable = LiveVariable::new(Constraint::ANY, vec![sample], Supply::Written);
    variable.ty = Type::map(Type::Object(Rc::new(columns)));
    variable
}

fn holds(whole: &Value, wanted: &Value) -> bool {
    whole == wanted
        || (whole.reach().has_free_loop
            && whole.parts().into_iter().any(|part| holds(part, wanted)))
}
