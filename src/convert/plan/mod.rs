//! Decides what moves and which variables stay live, by evaluating until nothing more changes.

mod argocd;
mod charts;
mod clusters;
mod comments;
mod connection;
mod duplicates;
mod external_secrets;
mod healing;
mod keep;
mod live;
mod model;
mod needs;
mod outputs;
mod pass;
mod patches;
mod placeholders;
mod planner;
mod secret_cause;
mod settings;
mod state;
mod survey;
mod tuning;
mod unmatched;
mod validations;
mod variables;

pub use argocd::{OwnRelease, argocd_warnings};
pub use charts::{ReleaseChart, Sight};
pub use healing::healing_warnings;

pub use model::*;
pub use outputs::*;
pub use pass::Lowered;
pub use planner::{Configuration, plan};
pub use secret_cause::{Remedy, SecretCause};
pub use settings::*;
pub use tuning::ApplicationSettings;
pub use unmatched::unmatched_settings;
