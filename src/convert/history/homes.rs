//! Where a variable's value is set once it has been handed over.

use super::History;
use crate::convert::layout::{self, APPS, CHARTS, EnvironmentFile};

impl History {
    /// The values files that decide a variable in an environment, or with `None` in any.
    pub fn files_that_set(&self, variable: &str, environment: Option<&str>) -> Vec<&str> {
        let key = format!("{variable}:");
        let mut found = Vec::new();
        for (path, bytes) in &self.files {
            let Some((folder, name)) = path.rsplit_once('/') else { continue };
            let is_chart = layout::below(CHARTS, folder).is_some_and(|it| !it.contains('/'));
            let own = EnvironmentFile::Values.environment_of(name);
            let applies = name == layout::VALUES_FILE
                || (own.is_some() && (own == environment || environment.is_none()));
            let text = String::from_utf8_lossy(bytes);
            let mut lines = text.trim_start_matches('\u{feff}').lines();
            if (is_chart || folder == APPS) && applies && lines.any(|it| it.starts_with(&key)) {
                found.push(path.as_str());
            }
        }
        let is_general = |path: &&str| path.ends_with(layout::VALUES_FILE);
        if environment.is_some() && !found.iter().all(is_general) {
            found.retain(|path| !is_general(path));
        }
        found
    }
}
