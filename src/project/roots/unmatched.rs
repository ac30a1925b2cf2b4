//! A setting that several roots share need match something in only one of them.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::sorted::SortedSet;
use crate::convert::Conversion;
use crate::convert::plan::{Settings, unmatched_settings};

#[derive(Default)]
pub(super) struct Unmatched {
    warnings: Vec<Diagnostic>,
    /// The start of the warning that each setting would get, for those that did match.
    matched: Vec<String>,
}

impl Unmatched {
    pub fn taken_from(conversion: &mut Conversion, settings: &Settings) -> Self {
        let is_one = |it: &mut Diagnostic| it.code == Code::UnmatchedSetting;
        let warnings: Vec<_> = conversion.diagnostics.extract_if(.., is_one).collect();
        let possible = unmatched_settings(settings, &[], &[]).into_iter().map(|it| it.message);
        let is_matched = |start: &String| warnings.iter().all(|it| !it.message.starts_with(start));
        Self { matched: possible.filter(is_matched).collect(), warnings }
    }

    pub fn by_all<'a>(roots: impl Iterator<Item = &'a Self> + Clone) -> Vec<Diagnostic> {
        let matched: SortedSet<&String> = roots.clone().flat_map(|root| &root.matched).collect();
        let mut told = SortedSet::new();
        let mut warnings = Vec::new();
        for warning in roots.flat_map(|root| &root.warnings) {
            let is_matched = matched.iter().any(|start| warning.message.starts_with(*start));
            if !is_matched && told.insert(&warning.message) {
                warnings.push(warning.clone());
            }
        }
        warnings
    }
}
