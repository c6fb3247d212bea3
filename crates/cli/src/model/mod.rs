//! What `predict`, `eval` and `export` share: choosing a model, and running it.

mod choice;
mod meter;
mod runner;

pub use choice::ModelFlags;
pub use runner::{RunFlags, Runner};
