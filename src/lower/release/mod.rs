//! `helm_release` to the source and values of an Application.

mod model;

pub use model::{Chart, Layer, LocalChart, Parameter, Release, ReleaseValues};
