//! Sorted maps, sets and slices that are quick to compile.
//!
//! The standard library compiles its B-tree and its sort anew for each type of item, and for each
//! `collect` into a map. With some 250 such types that was over a quarter of an optimised build.
//! Here the items lie in a plain list, and all the work is done on their positions, by code that
//! is compiled once.

mod map;
mod order;
mod set;
mod slice;
#[cfg(test)]
mod tests;

pub use map::SortedMap;
pub use set::SortedSet;
pub use slice::Arrange;
