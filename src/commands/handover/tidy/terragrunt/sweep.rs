//! Removes dead inputs, and then in rounds whatever only the removed text read.

use super::entries::{without_entries, written_in};
use super::reads::{Kind, Reads, runs_program};
use super::{Document, Documents};
use crate::base::files::path;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::commands::handover::rewrite::removal::{without_arguments, without_blocks};
use crate::commands::handover::rewrite::text::Edit;
use crate::commands::handover::tidy::draft::Draft;
use crate::commands::handover::tidy::files::is_configuration;
use crate::commands::handover::tidy::mentions::Mentions;
use crate::commands::handover::tidy::neighbours::{Neighbour, Neighbours};
use crate::commands::handover::tidy::subject::Subject;
use crate::commands::handover::tidy::values::Losses;
use crate::terraform::syntax::ast::{Attribute, Block, Name};
use crate::terraform::terragrunt::{Exclusion, Unit};

const RUNS_PROGRAM: &str = "it runs a program, which may do more than give a value";

/// A unit that is being tidied.
struct Tidied<'a> {
    subject: &'a Subject<'a>,
    unit: &'a Unit,
    neighbour: &'a Neighbour,
    /// What its code will still read.
    mentions: &'a Mentions,
    /// The place of its own file.
    file: String,
    /// The place of its stack's file, and the position of its block there.
    in_stack: Option<(&'a str, usize)>,
}

/// One pass over the files that the tidied units read.
struct Round<'a> {
    documents: &'a Documents,
    neighbours: &'a Neighbours,
    losses: &'a Losses<'a>,
    units: &'a SortedMap<&'a str, Tidied<'a>>,
    /// Of all files together, now and before this run.
    reads: Reads,
    earlier_reads: Reads,
    draft: &'a mut Draft,
}

impl Documents {
    /// `mentions` has what the code of each of `subjects` will still hold.
    pub fn tidy(
        &mut self,
        subjects: &[Subject<'_>],
        mentions: &[Mentions],
        neighbours: &Neighbours,
        losses: &Losses<'_>,
        draft: &mut Draft,
    ) {
        let mut units = SortedMap::new();
        for (subject, mentions) in subjects.iter().zip(mentions) {
            let Some(unit) = &subject.conversion.root.unit else { continue };
            let folder = subject.project.source.as_str();
            let file = path::join(folder, &unit.settled.file);
            let in_stack = self.block_in_stack(unit);
            let neighbour = &neighbours.all[folder];
            units.insert(folder, Tidied { subject, unit, neighbour, mentions, file, in_stack });
        }
        let places: SortedSet<&String> = units.values().flat_map(|it| &it.neighbour.read).collect();
        loop {
            let mut round = Round {
                documents: self,
                neighbours,
                losses,
                units: &units,
                reads: Reads::together(self.0.values().map(|it| &it.reads)),
                earlier_reads: Reads::together(self.0.values().map(|it| &it.earlier_reads)),
                draft,
            };
            let mut changes = SortedMap::new();
            for place in &places {
                let Some(document) = self.0.get(*place) else { continue };
                let edits = round.edits(place, document);
                if !edits.is_empty() {
                    changes.insert(*place, edits);
                }
            }
            if changes.is_empty() {
                return;
            }
            for (place, document) in &mut self.0 {
                if let Some(edits) = changes.remove(place) {
                    document.edit(place, edits);
                    draft.set(place, document.text.clone());
                }
            }
        }
    }

    fn block_in_stack<'u>(&self, unit: &'u Unit) -> Option<(&'u str, usize)> {
        let generator = unit.settled.generator.as_ref()?;
        let file = generator.stack_file.as_deref()?;
        let start = generator.source.range().start;
        let mut blocks = self.0.get(file)?.body.blocks_of("unit");
        Some((file, blocks.position(|block| block.span.range().contains(&start))?))
    }
}

impl<'a> Round<'a> {
    /// One kind of edit at a time, so that none overlaps another.
    fn edits(&mut self, place: &str, document: &Document) -> Vec<Edit> {
        if !self.draft.is_tracked(place) {
            return Vec::new();
        }
        let steps = [Self::inputs, Self::locals, Self::values, Self::blocks];
        let mut all = steps.into_iter().map(|step| step(self, place, document));
        all.find(|edits| !edits.is_empty()).unwrap_or_default()
    }

    /// The unit whose own file this is, if no other file can read what it holds.
    fn owner(&self, place: &str) -> Option<&'a Tidied<'a>> {
        let mut readers = self.neighbours.readers(place);
        let unit = self.units.get(readers.next()?.as_str())?;
        let is_private = readers.next().is_none() && !self.reads.may_read_all(Kind::UnitFile);
        (is_private && unit.file == place).then_some(unit)
    }

    fn inputs(&mut self, place: &str, Document { text, body, .. }: &Document) -> Vec<Edit> {
        let Some(inputs) = body.attribute("inputs") else { return Vec::new() };
        let lost = self.losses.of_readers(place);
        let is_exposed = self.owner(place).is_none();
        let mut causes: SortedMap<Name, Option<String>> = SortedMap::new();
        for Attribute { name, value, .. } in written_in(&inputs.value) {
            if !lost.contains(&name) {
                continue;
            }
            let cause = if runs_program(&value) {
                Some(RUNS_PROGRAM.to_owned())
            } else if is_exposed && self.reads.may_read(Kind::ForeignInput, &name) {
                Some("another file may read it".to_owned())
            } else {
                self.losses.cause_to_keep(place, &name)
            };
            let known = causes.entry(name).or_default();
            *known = known.take().or(cause);
        }
        for (name, cause) in &causes {
            match cause {
                Some(cause) => self.draft.note_left(place, format!("inputs.{name}"), cause),
                None => self.draft.note_removed(place, format!("inputs.{name}")),
            }
        }
        without_entries(text, body, inputs, &|entry| causes.get(&entry.name) == Some(&None))
    }

    fn locals(&mut self, place: &str, document: &Document) -> Vec<Edit> {
        let Document { text, body, reads, earlier_reads } = document;
        let is_exposed = self.owner(place).is_none();
        let mut gone = SortedSet::new();
        for Attribute { name, value, .. } in
            body.blocks_of("locals").flat_map(|it| &it.body.attributes)
        {
            let was_read = earlier_reads.names(Kind::Local, name)
                || is_exposed && self.earlier_reads.names(Kind::ForeignLocal, name);
            let is_read = reads.may_read(Kind::Local, name)
                || is_exposed && self.reads.names(Kind::ForeignLocal, name);
            if !was_read || is_read {
                continue;
            }
            let shown = format!("local.{name}");
            if runs_program(value) {
                self.draft.note_left(place, shown, RUNS_PROGRAM);
            } else if is_exposed && self.reads.may_read_all(Kind::ForeignLocal) {
                self.draft.note_left(place, shown, "another file may read it");
            } else {
                self.draft.note_removed(place, shown);
                gone.insert(name);
            }
        }
        let is_gone = |local: &Attribute| gone.contains(&local.name);
        let is_emptied = |block: &Block| {
            let locals = &block.body.attributes;
            &*block.kind == "locals" && !locals.is_empty() && locals.iter().all(is_gone)
        };
        let mut edits = without_blocks(text, body, &is_emptied);
        for block in body.blocks_of("locals").filter(|block| !is_emptied(block)) {
            edits.extend(without_arguments(text, &block.body, &is_gone));
        }
        edits
    }

    /// What a stack gives its units.
    fn values(&mut self, place: &str, Document { text, body, .. }: &Document) -> Vec<Edit> {
        let mut edits = Vec::new();
        for unit in self.neighbours.readers(place).filter_map(|it| self.units.get(it.as_str())) {
            let Some((_, position)) = unit.in_stack.filter(|(file, _)| *file == place) else {
                continue;
            };
            let Some(block) = body.blocks_of("unit").nth(position) else { continue };
            let Some(values) = block.body.attribute("values") else { continue };
            let is_gone = |entry: &Attribute| {
                self.is_no_longer_read(unit, Kind::Value, &entry.name)
                    && !self.reads.may_read_all(Kind::UnitFile)
                    && !runs_program(&entry.value)
            };
            edits.extend(without_entries(text, &block.body, values, &is_gone));
            let gone: Vec<Attribute> =
                written_in(&values.value).into_iter().filter(is_gone).collect();
            for Attribute { name, .. } in gone {
                self.draft
                    .note_removed(place, format!("values.{name} of {}", block.labels.concat()));
            }
        }
        edits
    }

    /// A unit's files share their dependencies and values.
    fn is_no_longer_read(&self, unit: &Tidied<'_>, kind: Kind, name: &Name) -> bool {
        let documents = || self.documents.read_by(unit.neighbour);
        documents().any(|it| it.earlier_reads.names(kind, name))
            && !documents().any(|it| it.reads.may_read(kind, name))
    }

    fn blocks(&mut self, place: &str, document: &Document) -> Vec<Edit> {
        let Some(unit) = self.owner(place) else { return Vec::new() };
        let mut gone = SortedSet::new();
        for block in &document.body.blocks {
            let [label] = &block.labels[..] else { continue };
            let shown = format!("{} \"{label}\"", block.kind);
            let is_gone = match &*block.kind {
                "dependency" if self.is_no_longer_read(unit, Kind::Dependency, label) => {
                    let is_implied = self.is_implied(unit, block) && self.is_only(unit, block);
                    if !is_implied {
                        let cause = "its outputs are not read, but it orders the applies";
                        self.draft.note_left(place, shown.clone(), cause);
                    }
                    is_implied
                }
                "generate" => self.writes_unread_file(unit, block) && self.is_only(unit, block),
                _ => false,
            };
            if is_gone {
                self.draft.note_removed(place, shown);
                gone.insert(block.span.range().start);
            }
        }
        let is_gone = |block: &Block| gone.contains(&block.span.range().start);
        without_blocks(&document.text, &document.body, &is_gone)
    }

    /// Whether no included block of the same name would take its place.
    fn is_only(&self, unit: &Tidied<'_>, block: &Block) -> bool {
        let all = self.documents.read_by(unit.neighbour).flat_map(|it| &it.body.blocks);
        all.filter(|other| other.kind == block.kind && other.labels == block.labels).count() == 1
    }

    /// Whether the unit's other dependencies come after this one anyway.
    fn is_implied(&self, unit: &Tidied<'_>, dependency: &Block) -> bool {
        let way = dependency.body.attribute("config_path").and_then(|it| it.value.as_text());
        let Some(way) = way else { return false };
        let folder = &unit.subject.project.source;
        let target = path::join(folder, way);
        let mut seen = SortedSet::from([folder, &target]);
        let mut pending = Vec::from_iter(&unit.unit.settled.dependencies);
        while let Some(next) = pending.pop() {
            let root = self.neighbours.all.get(next).and_then(|it| it.root.as_ref());
            let Some(Unit { settled, .. }) = root.and_then(|root| root.unit.as_ref()) else {
                continue;
            };
            if !seen.insert(next) || settled.exclusion != Exclusion::None {
                continue;
            }
            if settled.dependencies.contains(&target) {
                return true;
            }
            pending.extend(&settled.dependencies);
        }
        false
    }

    /// Generated code is never removed so: Terragrunt leaves the old file in its cache.
    fn writes_unread_file(&self, unit: &Tidied<'_>, generate: &Block) -> bool {
        let file = generate.body.attribute("path").and_then(|it| it.value.as_text());
        let Some(file) = file.filter(|file| !is_configuration(file)) else { return false };
        let name = path::file_name(file);
        let documents = self.documents.read_by(unit.neighbour);
        let count: usize = documents.map(|it| it.text.matches(name).count()).sum();
        let own = &self.documents.0[&unit.file].text[generate.span.range()];
        unit.subject.past.mentions.names(file)
            && !unit.mentions.may_read(file)
            && count == own.matches(name).count()
            && !generate.body.attributes.iter().any(|it| runs_program(&it.value))
    }
}
