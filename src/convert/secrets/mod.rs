//! The secret policy: what counts as a secret, and how it is kept out of the output.
//!
//! What a name says is in `base::secret_names`, since the evaluator needs it too.

mod concealing;
mod documents;
mod exposure;
mod literals;
mod sources;
mod urls;
mod variables;

pub use concealing::{Concealer, is_typed_secret, marked};
pub use documents::{hides_secret, speaks_of_secrets, spells_out_a_secret};
pub use exposure::Uses;
pub use literals::possible_secrets;
pub use sources::{is_secret_attribute, is_store};
pub use urls::without_credentials;
pub use variables::may_be_secret;
