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
mod live_variable;
mod node;
mod pipeline;
mod print;
pub mod scalar;
mod schema;
mod schema_rule;
mod text;
mod validated;
mod writer;

pub use comments::Comments;
pub use input::{Input, Inputs, PROVIDED, provided};
pub use live_variable::{LiveVariable, LiveVariables, Place, Supply};
pub use node::{action, embedded};
pub use pipeline::{Pipeline, literal};
pub use print::plain_yaml;
pub use schema::{input_schema, variable_schema};
pub use schema_rule::SchemaRule;
pub use text::{Definitions, definition};
pub use validated::Validated;
pub use writer::{Blocked, Shared, Usage, Writer};
