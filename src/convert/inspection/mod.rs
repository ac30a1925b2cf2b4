//! What a release's chart holds, and where Argo CD would not run it as Helm does.
//!
//! `convert`, `verify`, `adopt` and `diff` share this one analysis. It runs no program: it is given
//! what Helm rendered, or the text of a local chart.

mod facts;
mod finding;
mod hooks;
mod objects;
mod reading;
mod readings;
mod risk;
mod saved;
mod subject;
#[cfg(test)]
mod tests;
mod varying;

pub use facts::{Facts, Renderings};
pub use finding::Finding;
pub use objects::selected_namespaces;
pub use readings::Readings;
pub use risk::{End, Risk};
pub use saved::{Inspected, Inspection, Inspections, ReleaseKey};
pub use subject::{STAND_IN, Subject, Trial, TrialChart};
pub use varying::ignorable_pointers;
