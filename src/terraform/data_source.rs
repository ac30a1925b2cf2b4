//! A data source that only something outside the configuration can answer.

use super::config::ResourceName;
use super::eval::Query;
use super::value::Value;

pub trait DataSource {
    fn resolves(&self, name: &ResourceName) -> bool;

    /// What a reference to one instance gives.
    fn attributes(&self, query: &Query<'_>) -> Value;
}
