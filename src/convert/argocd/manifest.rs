//! One object of a rendered chart.

use serde_json::Value as Json;

use super::annotation;
use crate::convert::kubernetes::Identity;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Manifest {
    /// As the chart wrote it: it may name no namespace.
    pub body: Json,
    pub wave: i64,
    pub is_hook: bool,
    /// The file that gave it, such as `web/charts/cache/templates/service.yaml`.
    pub file: String,
}

impl Manifest {
    pub fn new(body: Json, file: &str) -> Self {
        let wave = annotation::wave(&body);
        Self { wave, is_hook: annotation::is_hook(&body), body, file: file.to_owned() }
    }

    pub fn identity(&self) -> Identity {
        Identity::of(&self.body)
    }

    /// Helm makes what is in a chart's `crds/` only if it is missing, and never changes it.
    pub fn is_in_crds_folder(&self) -> bool {
        let steps: Vec<&str> = self.file.split('/').skip(1).collect();
        let mut inner = &steps[..];
        while let ["charts", _, rest @ ..] = inner {
            inner = rest;
        }
        inner.first() == Some(&"crds")
    }
}
