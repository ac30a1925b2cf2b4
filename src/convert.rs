//! The whole conversion, in memory.

use crate::diagnostic::{Diagnostic, Sources};
use crate::files::Files;
use crate::plan::{Plan, Settings};
use crate::render::Rendered;

pub struct Request<'a> {
    pub files: &'a dyn Files,
    pub settings: &'a Settings,
    /// Whether a var file's content stays out of git.
    pub is_outside_git: &'a dyn Fn(&str) -> bool,
}

#[derive(Debug, Default)]
pub struct Conversion {
    pub sources: Sources,
    pub plan: Plan,
    /// Without the resources that failed.
    pub rendered: Rendered,
    /// In the order of their places, without repeats and without the allowed warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether an error kept the configuration from being read, so that nothing must be written.
    pub is_void: bool,
}

pub fn convert(_request: &Request<'_>) -> Conversion {
    Conversion::default()
}
