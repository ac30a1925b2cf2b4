//! One root that is being tidied, and what is dead in it.

use anyhow::Result;

use super::edits::still_reached;
use super::guard::Guard;
use super::past::Past;
use super::usage::{Declaration, ROOT, Symbol, Usage};
use crate::base::files::{Files, path};
use crate::base::sorted::SortedSet;
use crate::commands::handover::moments::Archive;
use crate::commands::handover::stored::{Stored, is_below};
use crate::convert::Conversion;
use crate::project::Project;
use crate::terraform::syntax::ast::Name;

pub struct Subject<'a> {
    pub project: &'a Project,
    pub conversion: &'a Conversion,
    pub stored: Stored<'a>,
    pub usage: Usage<'a>,
    pub past: Past,
    /// What nothing needs. It only ever shrinks, through [`Self::keep`].
    pub dead: SortedSet<Declaration>,
    kept: SortedSet<Declaration>,
}

impl<'a> Subject<'a> {
    /// `disk` is the project's files.
    pub fn of(
        project: &'a Project,
        conversion: &'a Conversion,
        disk: &'a dyn Files,
        archive: &Archive,
    ) -> Result<Self> {
        let past = Past::of(project, conversion, archive)?;
        let stored = Stored::of(&conversion.root, disk);
        let usage = Usage::of(&conversion.root.module, stored.files(), &conversion.sources)?;
        let needed = usage.needed(SortedSet::new());
        let dead = usage.declared.keys().filter(|it| !needed.contains(it)).cloned().collect();
        Ok(Self { project, conversion, stored, usage, past, dead, kept: SortedSet::new() })
    }

    /// These stay, and so does all that they need.
    pub fn keep(&mut self, declarations: Vec<Declaration>) {
        if declarations.iter().any(|it| self.dead.contains(it)) {
            self.kept.extend(declarations);
            let needed = self.usage.needed(self.kept.clone());
            self.dead.retain(|it| !needed.contains(it));
        }
    }

    pub fn guard(&self) -> Option<Guard<'_>> {
        Guard::find(&self.usage.modules[ROOT].1)
    }

    /// The root's variables that go.
    pub fn dead_variables(&self) -> SortedSet<Name> {
        let mut names = SortedSet::new();
        for declaration in self.dead.iter().filter(|it| it.folder == ROOT) {
            if let Symbol::Variable(name) = &declaration.symbol {
                names.insert(name.clone());
            }
        }
        names
    }

    /// The dead variables without which one environment could pass for another.
    pub fn telling_variables(&self) -> SortedSet<Name> {
        self.guard().map(|guard| guard.telling(&self.dead_variables())).unwrap_or_default()
    }

    /// The folders of the modules that some call will still lead to.
    pub fn reached(&self) -> SortedSet<&'a str> {
        still_reached(&self.conversion.root.module, &self.dead)
    }

    /// Each environment's name, and the place of its var file.
    pub fn environments(&self) -> Vec<(&'a str, String)> {
        let Project { source, settings, .. } = self.project;
        let disk = self.project.files();
        let environments = settings.environments.iter();
        environments
            .map(|(name, file)| (&**name, path::join(source, &disk.resolve(file))))
            .collect()
    }

    pub fn is_at_home(&self, place: &str) -> bool {
        is_below(&self.stored.home(), place)
    }
}
