//! Writes values as Helm templates, translating formulas only where the translation is exact.
//!
//! What cannot be translated is an [`Obstacle`] if a live variable is in it, which then gets fixed.
//! Otherwise Terraform computes it, and it becomes an [`Input`].

mod access;
mod arithmetic;
mod coercion;
mod collection;
mod comments;
mod condition;
mod control;
mod expression;
mod function;
mod input;
mod input_forms;
mod input_reading;
mod live_variable;
mod nested;
mod node;
mod pipeline;
mod print;
pub mod readable;
pub mod scalar;
mod schema;
mod schema_rule;
mod substring;
mod text;
mod tidy;
mod validated;
mod writer;

pub use comments::Comments;
pub use input::{Input, Inputs, REQUIRE};
pub use input_forms::{AS_SCALAR, AS_TEXT, Carriers, attribute_of};
pub use live_variable::{LiveVariable, LiveVariables, Place, Supply};
pub use node::{action, embedded, named_entries, own_entries};
pub use pipeline::{Pipeline, literal};
pub use print::{commented_yaml, plain_yaml};
pub use schema::{input_schema, variable_schema};
pub use schema_rule::SchemaRule;
pub use text::{Definitions, definition};
pub use validated::Validated;
pub use writer::{Blocked, Shared, Usage, Writer};
