//! Evaluates expressions, modules and instances as Terraform would.

mod body;
mod comprehension;
mod constraint;
mod dependencies;
mod error;
mod evaluation;
mod expression;
mod fallback;
pub mod functions;
mod instances;
mod iteration;
mod memo;
mod module;
pub mod operators;
mod outline;
mod provider;
mod reference;
mod resource;
mod scope;
mod substitute;
mod template;
mod traversal;
pub mod variable;

pub use constraint::{Attribute, Constraint};
pub use dependencies::{Dependencies, Needs};
pub use error::{Errors, Evaluated};
pub use evaluation::{EvaluatedBlock, Evaluation};
pub use iteration::Guard;
pub use memo::cycle;
pub use module::Evaluator;
pub use outline::{BlockId, Outline, OutlineBlock, Site, SiteId};
pub use provider::{Provider, Query};
pub use reference::{Reference, picked_output};
pub use resource::Instance;
pub use scope::{Machine, NoNames, Scope, constant};
pub use substitute::substitute;
