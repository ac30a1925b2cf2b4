//! What changes in the cluster between two revisions, for a reviewer.

mod charts;
mod compare;
mod environments;
mod fields;
mod markdown;
mod order;
mod rbac;
mod required;
mod snapshot;
mod text;

pub use charts::compared_charts;
pub use compare::Review;
#[cfg(feature = "cluster")]
pub use required::merged;
pub use snapshot::Snapshot;
pub use text::coloured;
