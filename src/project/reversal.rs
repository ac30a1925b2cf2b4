//! What `undo` and `handover --tidy` take out of the lock and the settings.

use anyhow::Result;

use super::lock::hash;
use super::open::Project;
use super::settings::Recorded;
use crate::base::sorted::SortedSet;
use crate::convert::secrets::Names;
use crate::terraform::config::VariableArgument;
use crate::terraform::syntax::ast::Name;

impl Project {
    /// The settings as their file has them, and so with no secret.
    pub fn recorded(&self) -> &Recorded {
        &self.file.recorded
    }

    /// The project that this would be had nothing been handed over.
    pub fn taken_back(&self) -> Self {
        let mut project = self.clone();
        for (name, bytes) in std::mem::take(&mut project.users_files) {
            project.lock.files.insert(name, hash(&bytes));
        }
        project.lock.carried = <_>::default();
        project.lock.handed_over.clear();
        project.lock.taken_back.clear();
        project
    }

    /// Stops giving values to variables that are no longer declared. Gives the new text of the
    /// settings file, if that changes.
    pub fn forget_variables(&mut self, names: &SortedSet<Name>) -> Result<Option<String>> {
        let forget = |settings: &mut Recorded| {
            settings.variables.retain(|it| it.name.as_deref().is_none_or(|it| !names.contains(it)));
            settings.tf_vars.retain(|name, _| !names.contains(name.as_str()));
            settings.withheld.retain(|name| !names.contains(name.as_str()));
            settings.not_secret.retain(|name| !names.contains(name.as_str()));
        };
        forget(&mut self.wanted);
        self.settings.not_secret = Names::new(&self.wanted.not_secret);
        self.settings.variables.arguments.retain(|argument| {
            !matches!(argument, VariableArgument::Var { name, .. } if names.contains(name.as_str()))
        });
        let mut recorded = self.file.recorded.clone();
        forget(&mut recorded);
        // Other roots may have a variable of the same name.
        if recorded == self.file.recorded || self.member.is_some() {
            return Ok(None);
        }
        self.file.edited(&recorded).map(Some)
    }
}
