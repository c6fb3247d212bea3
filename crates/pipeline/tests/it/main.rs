//! The pipeline, through its public API.

mod pose_quality;
