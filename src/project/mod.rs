//! The output folder: its settings, its lock, and safe writing.

mod changes;
mod failed;
pub mod git;
mod guard;
pub mod helm;
mod inspection;
mod journal;
mod libraries;
mod lock;
mod migration;
mod moved;
mod namesakes;
mod open;
mod reversal;
mod rollback;
mod roots;
mod secrecy;
mod settings;
mod settings_argocd;
mod settings_edit;
mod settings_file;
mod terragrunt;
mod transaction;
mod turn;
mod variables;
mod write;

use std::path::Path;

pub use changes::{Change, Changes, read_own_bytes};
pub use guard::{abandoned, moves};
pub use inspection::Depth;
pub use lock::{LOCK_FILE, hash};
pub use migration::is_of_earlier_version;
pub use open::{Invocation, Project};
pub use rollback::Recovered;
pub use roots::{Listed, Output, RootSet, Settled, Worked};
pub use settings::{Recorded, RecordedVariable, SecretChoice, SplitBy};
pub use settings_edit::SettingsEdit;
pub use settings_file::SETTINGS_FILE;
pub use transaction::Transaction;
pub use turn::Turn;

use crate::base::files::{Boundary, Disk, Files};

/// An absolute path with `/` between its parts and no symbolic links. It need not exist.
pub fn real_path(place: impl AsRef<Path>) -> String {
    Disk::new(place.as_ref(), Boundary::Anywhere).root().to_owned()
}
