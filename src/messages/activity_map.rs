//! The activity map of the recording on view.

use std::ops::Range;

use fallscope_core::FrameRate;
use fallscope_pipeline::{
    maps::{Map, Pose, Posture, SIDE},
    predict::Dims,
};
use serde::{Deserialize, Serialize};

use super::Floats;

/// Why no map can be saved.
pub const NO_MAP: &str = "There is no activity map to save. Choose an activity-map model first.";

/// A map, with the basis of the model that made it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mapped {
    pub dims: Dims,
    /// The rate of a window's columns.
    pub window_rate: FrameRate,
    /// Shaped (frame, row).
    pub values: Floats,
    /// The least and the most of them.
    pub range: [f32; 2],
    /// The pose of each row.
    pub poses: Floats,
    pub postures: Vec<Posture>,
    /// Of all candidates, of those that were kept, and of those in their order.
    pub stages: Vec<Matrices>,
}

/// How the poses at one stage of a basis's choice relate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Matrices {
    pub count: usize,
    pub correlation: Floats,
    pub distances: Floats,
    pub mean_correlation: f32,
    pub path_length: f32,
}

impl Mapped {
    /// A frame's distances, if it has a pose.
    pub fn column(&self, frame: usize) -> Option<Vec<f32>> {
        self.values.row(frame, SIDE).filter(|column| !column[0].is_nan())
    }

    /// A frame's rows with their distances, the nearest first. Empty if it has no pose.
    pub fn nearest(&self, frame: usize) -> Vec<(usize, f32)> {
        let mut rows: Vec<_> = self.column(frame).unwrap_or_default().into_iter().enumerate().collect();
        rows.sort_by(|a, b| a.1.total_cmp(&b.1));
        rows
    }

    /// These frames as a map of their own.
    pub fn excerpt(&self, frames: Range<usize>, fps: FrameRate) -> Map {
        Map { values: self.values.rows(frames, SIDE), fps }
    }

    /// The basis.
    pub fn basis(&self) -> Vec<Pose> {
        self.poses.0.to_vec().as_chunks().0.as_chunks().0.to_vec()
    }
}
