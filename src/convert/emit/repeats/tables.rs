//! Decides which calls of a module share a table.

use super::module::{Reach, Table};
use super::{Context, Instance, identifier};
use crate::base::files::path;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::history::Naming;
use crate::convert::layout::{INPUTS_KEY, OWN_KEY};
use crate::terraform::address::Address;
use crate::terraform::syntax::ast::Name;

/// The instances of one module, by the position of their chart.
type ByChart<'i, 'a> = SortedMap<usize, Vec<&'i Instance<'a>>>;

/// Takes out of each chart's instances those that a table stands for, and gives its tables.
pub fn tables<'a>(charts: &mut [Vec<Instance<'a>>], context: &Context<'_>) -> Vec<Vec<Table<'a>>> {
    let mut by_folder: SortedMap<&str, ByChart<'_, 'a>> = SortedMap::new();
    for (chart, instances) in charts.iter().enumerate() {
        for instance in instances.iter().filter(|it| it.block.top_call().is_some()) {
            let by_chart = by_folder.entry(instance.module_folder()).or_default();
            by_chart.entry(chart).or_default().push(instance);
        }
    }
    let mut tables: Vec<Vec<Table<'a>>> = charts.iter().map(|_| Vec::new()).collect();
    let mut taken = vec![SortedSet::new(); charts.len()];
    for (folder, mut by_chart) in by_folder {
        let neighbours = by_chart.keys().flat_map(|chart| &tables[*chart]);
        if let Some(homes) = homes_of_whole_calls(&by_chart, context)
            && let Some(name) = free_name(folder, &neighbours.collect::<Vec<_>>(), context)
        {
            let all: Vec<_> = by_chart.values().flatten().copied().collect();
            let mut tabled = SortedSet::new();
            let table = Table::of(name, Reach::SeveralCharts, &all, context, &mut tabled);
            for (chart, part) in table.split(&|block| homes[&block.address]) {
                tables[chart].push(part);
            }
            for (chart, instances) in &mut by_chart {
                let shared = instances.extract_if(.., |it| tabled.contains(it.address));
                taken[*chart].extend(shared.map(|it| it.address));
            }
        }
        for (chart, own) in by_chart.into_iter().filter(|(_, own)| !own.is_empty()) {
            if let Some(name) = free_name(folder, &Vec::from_iter(&tables[chart]), context) {
                let table = Table::of(name, Reach::OneChart, &own, context, &mut taken[chart]);
                tables[chart].push(table);
            }
        }
    }
    for (instances, taken) in charts.iter_mut().zip(taken) {
        instances.retain(|instance| !taken.contains(instance.address));
    }
    tables
}

/// The chart of each block, if the module's calls are in several charts and none is in two. Those
/// charts then get the same templates, which a library can hold.
fn homes_of_whole_calls<'a>(
    by_chart: &ByChart<'_, 'a>,
    context: &Context<'_>,
) -> Option<SortedMap<&'a Address, usize>> {
    if by_chart.len() < 2 || context.live_variables.naming == Naming::Original {
        return None;
    }
    let mut of_calls = SortedMap::new();
    let mut of_blocks = SortedMap::new();
    for (chart, instances) in by_chart {
        for instance in instances {
            let call = instance.address.module().to_string();
            let of_call = *of_calls.entry(call).or_insert(*chart);
            let of_block = *of_blocks.entry(&instance.block.address).or_insert(*chart);
            if of_call != *chart || of_block != *chart {
                return None;
            }
        }
    }
    Some(of_blocks)
}

/// A key for the values of a chart that has these tables already.
fn free_name(folder: &str, tables: &[&Table<'_>], context: &Context<'_>) -> Option<Name> {
    let is_free = |name: &String| {
        name.starts_with(|first: char| first.is_ascii_alphabetic())
            && !context.plan.variables.contains_key(name.as_str())
            && ![INPUTS_KEY, OWN_KEY, "global"].contains(&name.as_str())
            && tables.iter().all(|it| *it.name != **name)
    };
    let stem = identifier(path::file_name(folder));
    let names = [stem.clone(), format!("{stem}_calls"), format!("module_{}", identifier(folder))];
    names.into_iter().find(is_free).map(Name::from)
}
