//! Every root and unit of the repository, and the files that each reads. A file is tidied only as
//! far as all its readers allow.

use super::recording::Recording;
use super::subject::Subject;
use crate::base::diagnostic::Sources;
use crate::base::files::{Files, is_terraform, path};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::commands::handover::var_files;
use crate::project::Project;
use crate::terraform::config::Given;
use crate::terraform::root::Root;
use crate::terraform::terragrunt::{Rooted, Source, Survey};

pub struct Neighbour {
    /// `None` if it cannot be read.
    pub root: Option<Root>,
    /// The places of its code, its var files, and Terragrunt's files with what those read.
    pub read: SortedSet<String>,
}

/// Roots are known by their absolute folders. Those that are being tidied are among them.
#[derive(Default)]
pub struct Neighbours {
    pub all: SortedMap<String, Neighbour>,
    /// By a file's place.
    readers: SortedMap<String, SortedSet<String>>,
    /// By a folder of code: those that run it.
    runners: SortedMap<String, SortedSet<String>>,
    /// By a folder of code: the units that will run it once a branch is pushed.
    followers: SortedMap<String, SortedSet<String>>,
    /// Those that cannot be read, and so may read any shared file.
    unreadable: SortedSet<String>,
    /// Those of them that may run any module too.
    unplaced: SortedSet<String>,
    /// The folders of the tidied roots' own files, which nothing unreadable is taken to share.
    homes: SortedSet<String>,
}

impl Neighbours {
    /// `files` start at the top of the repository. The others are read with `project`'s settings.
    pub fn of(files: &dyn Files, project: &Project, subjects: &[Subject<'_>]) -> Self {
        let survey = project.in_surroundings(|surroundings| Survey::of(files, &surroundings));
        let mut neighbours = Self::default();
        for subject in subjects {
            let Subject { project, conversion, .. } = subject;
            let mut neighbour = Neighbour::load(&project.files(), project);
            neighbour.read.extend(var_files::named(project, &conversion.root));
            neighbours.add(&project.source, neighbour);
            neighbours.homes.insert(subject.stored.home());
        }
        for folder in survey.unreadable(files) {
            if neighbours.all.contains_key(folder) {
                continue;
            }
            neighbours.unreadable.insert(folder.to_owned());
            if !survey.lacks_only_download(folder) {
                neighbours.unplaced.insert(folder.to_owned());
            }
        }
        let mut others = Vec::from_iter(neighbours.unreadable.clone());
        let mut sources = SortedSet::new();
        for (folder, unit) in &survey.units {
            let Ok(unit) = unit else { continue };
            let code = Survey::code_of(files, folder, unit);
            if matches!(unit.settled.source, Source::Commit { is_branch: true, .. }) {
                for module in &code {
                    neighbours.followers.entry(module.clone()).or_default().insert(folder.clone());
                }
            }
            sources.extend(code);
            others.push(folder.clone());
        }
        others.extend(survey.plain.keys().filter(|it| !sources.contains(*it)).cloned());
        for folder in others {
            if !neighbours.all.contains_key(&folder) {
                neighbours.add(&folder, Neighbour::load(&Rooted::at(files, &folder), project));
            }
        }
        neighbours
    }

    fn add(&mut self, folder: &str, neighbour: Neighbour) {
        for place in &neighbour.read {
            self.readers.entry(place.clone()).or_default().insert(folder.to_owned());
            if is_terraform(path::file_name(place)) {
                self.runners.entry(path::parent(place)).or_default().insert(folder.to_owned());
            }
        }
        self.all.insert(folder.to_owned(), neighbour);
    }

    /// Those that are seen to read a file.
    pub fn readers(&self, place: &str) -> impl Iterator<Item = &String> {
        self.readers.get(place).into_iter().flatten()
    }

    /// Those that run the nearest code above a file, which may read it.
    pub fn runners_above(&self, place: &str) -> impl Iterator<Item = &String> {
        folders_above(place).find_map(|folder| self.runners.get(folder)).into_iter().flatten()
    }

    /// One that may need anything in a file, since what it needs cannot be seen.
    pub fn opaque_reader(&self, place: &str) -> Option<&String> {
        let mut folders = folders_above(place);
        let follower = folders.find_map(|folder| self.followers.get(folder)?.first());
        let failed = self.readers(place).find(|folder| self.all[*folder].root.is_none());
        let is_private = self.runners_above(place).next().is_some()
            && folders_above(place).any(|folder| self.homes.contains(folder));
        let unseen = if is_private || self.homes.contains(&path::parent(place)) {
            None
        } else if is_terraform(path::file_name(place)) {
            self.unplaced.first()
        } else {
            self.unreadable.first()
        };
        follower.or(failed).or(unseen)
    }
}

impl Neighbour {
    /// What is wrong with it is for its own commands to report.
    fn load(files: &dyn Files, project: &Project) -> Self {
        let recording = Recording::of(files);
        let sources = Sources::default();
        let root = project.in_surroundings(|surroundings| {
            Root::load(&recording, &sources, &surroundings, &mut Vec::new())
        });
        if let Some(root) = &root {
            root.assignments(&recording, &sources, &Given::default());
        }
        Self { root, read: recording.places() }
    }
}

/// The nearest first.
fn folders_above(place: &str) -> impl Iterator<Item = &str> {
    place.rmatch_indices('/').map(|(end, _)| &place[..end])
}
