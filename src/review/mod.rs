//! What changes in the cluster between two revisions, for a reviewer.

mod words;

pub use words::{counted, printable};
