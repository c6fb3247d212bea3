//! Open, predict, evaluate: all that the page and the CLI call.

pub mod convert;
pub mod evaluate;
pub mod maps;
pub mod open;
pub mod pose_quality;
pub mod predict;
