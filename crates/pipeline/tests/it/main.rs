//! The pipeline, through its public API.

mod open;
mod pose_quality;
