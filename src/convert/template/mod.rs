//! Writes values as Helm templates, translating formulas only where the translation is exact.
//!
//! What cannot be translated is an [`Obstacle`] if a live variable is in it, which then gets fixed.
//! Otherwise Terraform computes it, and it becomes an [`Input`].

mod access;
mod arithmetic;
mod coercion;
mod collection;
mod condition;
mod control;
mod demand;
mod expression;
mod function;
mod input;
mod knob;
mod node;
mod pipeline;
mod print;
pub mod scalar;
mod schema;
mod text;
mod writer;

pub use demand::Demand;
pub use input::{Input, Inputs, PROVIDED, provided};
pub use knob::{Knob, Knobs, Place, Supply};
pub use node::{action, embedded};
pub use pipeline::{Pipeline, literal};
pub use print::plain_yaml;
pub use schema::{input_schema, variable_schema};
pub use text::{Definitions, definition};
pub use writer::{Blocked, Shared, Usage, Writer};
