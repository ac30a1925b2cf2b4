//! Decides which template file each object of a chart is written in.

use indexmap::IndexMap;

use super::files::ChartFiles;
use super::names::safe_stem;
use super::repeats::{self, Instance, Ranged, Table};
use super::templates::{Document, comment, heading};
use super::{Renderer, manifest};
use crate::base::files::path;
use crate::base::ids::IdSlice;
use crate::base::sorted::SortedSet;
use crate::convert::plan::{Block, Member};
use crate::convert::schedule::ApplicationId;
use crate::convert::template::LiveVariable;
use crate::terraform::syntax::ast::Name;

/// The weight of the objects in one file. Their YAML may be some times larger.
const HEAVIEST_FILE: u64 = 1 << 20;

/// The blocks of a chart, each with those of its members that are in it.
pub type Contents<'p> = Vec<(&'p Block, Vec<&'p Member>)>;

/// One template file.
pub struct Page<'p> {
    pub block: &'p Block,
    /// The other calls of a module that it stands for.
    pub other_blocks: Vec<&'p Block>,
    /// For its file, the best first.
    pub stems: Vec<String>,
    pub heading: String,
    pub documents: Vec<Document>,
    /// The table of calls that it goes through.
    pub table: Option<(Name, LiveVariable)>,
}

pub struct Chart<'p> {
    pub pages: Vec<Page<'p>>,
    pub files: ChartFiles,
    pub tables: Vec<Table<'p>>,
}

impl<'a> Renderer<'a> {
    pub(super) fn arranged(
        &self,
        contents: &IdSlice<ApplicationId, Contents<'a>>,
    ) -> Vec<Chart<'a>> {
        let context = repeats::Context { plan: self.plan, live_variables: &self.live_variables };
        let mut instances = Vec::new();
        let mut files = Vec::new();
        for own in contents {
            let mut own_files = ChartFiles::new(&self.plan.authored);
            instances.push(self.chart_instances(own, &context, &mut own_files));
            files.push(own_files);
        }
        let tables = repeats::tables(&mut instances, &context);
        let charts = instances.into_iter().zip(files).zip(tables);
        charts.map(|((instances, files), tables)| chart(&instances, files, tables)).collect()
    }

    fn chart_instances(
        &self,
        contents: &Contents<'a>,
        context: &repeats::Context<'_>,
        files: &mut ChartFiles,
    ) -> Vec<Instance<'a>> {
        let mut instances = Vec::new();
        for (block, members) in contents {
            let mut own = self.instances(block, members);
            let looped = repeats::over_files(&mut own, context, files);
            instances.extend(looped.into_iter().chain(own));
        }
        for document in instances.iter_mut().flat_map(|it| &mut it.documents) {
            document.body = files.extract(&document.body, self.plan);
        }
        instances
    }

    /// An instance is never parted from itself in another environment.
    fn instances(&self, block: &'a Block, members: &[&'a Member]) -> Vec<Instance<'a>> {
        let mut instances = IndexMap::new();
        for &member in members {
            let Some(object) = member.payload.as_object() else { continue };
            let body = manifest::annotated(object, block, self.schedule.placement(member));
            let instance =
                instances.entry(&member.address).or_insert_with(|| Instance::new(block, member));
            instance.kinds.insert(object.kind());
            // Most have one, for which `push` would make room for four.
            instance.documents.reserve_exact(1);
            instance.documents.push(Document::of_member(member, body, member.comments.clone()));
        }
        instances.into_values().collect()
    }
}

fn chart<'p>(
    instances: &[Instance<'p>],
    files: ChartFiles,
    mut tables: Vec<Table<'p>>,
) -> Chart<'p> {
    let copied: SortedSet<_> =
        tables.iter().flat_map(|it| &it.copied).map(|it| &it.address).collect();
    let mut pages = Vec::new();
    for own in instances.chunk_by(|left, right| std::ptr::eq(left.block, right.block)) {
        let mut heading = heading(own[0].block);
        if copied.contains(&own[0].block.address) {
            heading += &comment(
                "Written for this call alone: what differs between the module's calls cannot all be values.",
            );
        }
        pages.extend(parts(own).into_iter().map(|part| page(part, heading.clone())));
    }
    tables.retain(|table| !table.templates.is_empty());
    for table in &tables {
        pages.extend(table.templates.iter().map(|ranged| ranged_page(table, ranged)));
    }
    Chart { pages, files, tables }
}

/// A block's instances, in as many files as they need.
fn parts<'i, 'p>(instances: &'i [Instance<'p>]) -> Vec<&'i [Instance<'p>]> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut weight = 0;
    for (position, instance) in instances.iter().enumerate() {
        let own: u64 = instance.documents.iter().map(|it| it.body.summary().weight).sum();
        if weight > 0 && weight + own > HEAVIEST_FILE {
            parts.push(&instances[start..position]);
            start = position;
            weight = 0;
        }
        weight += own;
    }
    parts.push(&instances[start..]);
    parts
}

fn page<'p>(instances: &[Instance<'p>], heading: String) -> Page<'p> {
    let first = &instances[0];
    let calls = first.block.address.module().calls();
    let folder: String = calls.map(|call| safe_stem(call).to_lowercase() + "/").collect();
    let stem = folder + &file_stem(instances);
    let key = first.address.key().to_string();
    let key = key.trim_matches(['[', ']', '"', '*']);
    let mut stems = vec![stem.clone()];
    for word in [key, &*first.block.name().kind] {
        if !word.is_empty() {
            stems.push(format!("{stem}-{}", safe_stem(word)));
        }
    }
    let mut documents = Vec::with_capacity(instances.iter().map(|it| it.documents.len()).sum());
    documents.extend(instances.iter().flat_map(|it| &it.documents).cloned());
    Page { block: first.block, other_blocks: Vec::new(), stems, heading, documents, table: None }
}

fn ranged_page<'p>(table: &Table<'p>, ranged: &Ranged<'p>) -> Page<'p> {
    let block = ranged.instance.block;
    let folder = safe_stem(path::file_name(&table.name)).to_lowercase();
    let stem = format!("{folder}/{}", file_stem(std::slice::from_ref(&ranged.instance)));
    let heading = format!(
        "{} in {}, for each entry of `{}` in values.yaml",
        block.name(),
        block.file,
        table.name
    );
    Page {
        block,
        other_blocks: ranged
            .blocks
            .iter()
            .map(|(_, block)| *block)
            .filter(|it| !std::ptr::eq(*it, block))
            .collect(),
        stems: vec![stem.clone(), format!("{stem}-{}", safe_stem(&ranged.distinction))],
        heading: comment(&heading),
        documents: ranged.instance.documents.clone(),
        table: Some((table.name.clone(), ranged.variable.clone())),
    }
}

/// `KIND-LABEL`.
fn file_stem(instances: &[Instance<'_>]) -> String {
    let kinds: SortedSet<&str> = instances.iter().flat_map(|it| &it.kinds).copied().collect();
    let label = &instances[0].block.name().label;
    match kinds.first() {
        Some(kind) if kinds.len() == 1 => safe_stem(&format!("{}-{label}", kind.to_lowercase())),
        _ => safe_stem(label),
    }
}
