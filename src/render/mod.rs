//! A plan as charts, Applications and a README: a map from path to bytes.

mod model;

pub use model::{ChartValue, File, Ownership, Rendered, ValueSource};
