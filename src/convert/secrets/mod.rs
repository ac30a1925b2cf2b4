//! The secret policy: what counts as a secret, and how it is kept out of the output.
//!
//! A value from outside git is asked three things: its name (`base::secret_names`, since the
//! evaluator needs it too), its `content`, and the field that it lands in (`suspects`).

mod concealing;
mod content;
mod documents;
mod exposure;
mod fields;
mod findings;
mod flow;
mod literals;
mod policy;
mod provenance;
mod sources;
mod suspects;
mod trace;
mod urls;

pub use concealing::{Concealer, is_typed_secret, marked};
pub use content::secrets_in;
pub use documents::{hides_secret, speaks_of_secrets, spells_out_a_secret};
pub use exposure::Uses;
pub use fields::texts;
pub use findings::{Findings, telling_texts};
pub use literals::{possible_secrets, warn_of_literals_in_release};
pub use policy::Policy;
pub use provenance::{Names, Provenance, Published};
pub use sources::{is_secret_attribute, is_store};
pub use suspects::{Suspects, is_secret_under};
pub use trace::{Landing, Source, Trace};
pub use urls::without_credentials;
