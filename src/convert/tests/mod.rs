//! Properties of whole conversions. Their examples are in `tests/snapshots`.

mod mutated;
mod terragrunt;
mod yaml;
