//! Kubernetes objects, their schemas and their scope.

mod catalog;
pub mod change;
mod crd_blanks;
mod crd_files;
mod external_secret;
mod identity;
mod lists;
mod object;
pub mod schema;
mod secrets;
mod sync;
#[cfg(test)]
pub(crate) mod testing;
mod upgrade;
mod well_known;

pub use catalog::{Catalog, is_built_in};
pub use crd_files::read_crds;
pub use external_secret::{external_secret, is_secret_store, stored_keys};
pub use identity::{ClusterId, Identity};
pub use lists::{frozen_list, merge_key};
pub use object::{GroupKind, Object};
pub use schema::{Schema, Scope};
pub use secrets::{SECRET_FIELDS, is_secret};
pub use sync::{Obstacle, cannot_sync, list_frozen_by_ignoring, narrow_ignored_metadata, tidy};
pub use upgrade::{Upgrade, repair_crd, upgrade};
