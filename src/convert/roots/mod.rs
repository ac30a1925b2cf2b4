//! Several roots in one output: what they ask of one another, their order, and the files on top.

mod demands;
mod footprint;
mod graph;
mod others;
mod overview;
mod sites;
mod starter;

pub use demands::demands;
pub use footprint::{Facts, Footprint, NamespaceMark};
pub use graph::{Graph, Node, RootId};
pub use others::OtherRoots;
pub use overview::{Entry, Progress, Tally, readme};
pub use sites::Sites;
pub use starter::{Started, starter_files};

/// Holds a folder for each root, which is laid out like the output of a single root.
pub const ROOTS: &str = "roots";
/// The CRDs that one root defines and another uses, for when the first has been handed over.
pub const SHARED_CRDS: &str = "shared-crds.json";

/// A root's folder within the output.
pub fn folder_of(name: &str) -> String {
    super::layout::within(ROOTS, name)
}
