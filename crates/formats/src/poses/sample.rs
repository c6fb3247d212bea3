//! A few hundred poses from across a file, by which its conventions are judged.

use fallscope_core::Track;

use super::Detections;

/// Poses shaped (pose, joint, channel), each with some joint seen. A joint at (0, 0) is NaN.
#[derive(Clone, Debug)]
pub(super) struct Sample {
    pub joints: usize,
    pub channels: usize,
    values: Vec<f32>,
}

impl Sample {
    /// As many poses as are worth looking at.
    pub const POSES: usize = 256;

    pub fn new(joints: usize, channels: usize) -> Self {
        Self { joints, channels, values: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Adds up to `count` poses, evenly spaced.
    pub fn add(&mut self, detections: &Detections, count: usize) {
        let is_seen = |joint: &[f32]| joint[0].is_finite() && joint[1].is_finite() && joint[..2] != [0.0; 2];
        let seen: Vec<_> = detections.rows().filter(|row| row.chunks_exact(self.channels).any(is_seen)).collect();
        for row in seen.iter().step_by(seen.len().div_ceil(count.max(1)).max(1)) {
            for joint in row.chunks_exact(self.channels) {
                self.values.extend(joint.iter().map(|&value| if is_seen(joint) { value } else { f32::NAN }));
            }
        }
    }

    pub fn append(&mut self, other: Self) {
        self.values.extend(other.values);
    }

    /// One number of every joint.
    pub fn channel(&self, channel: usize) -> impl Iterator<Item = f32> + Clone + '_ {
        self.values.iter().skip(channel).step_by(self.channels.max(1)).copied()
    }

    /// The poses with the first `dims` numbers of each joint.
    pub fn track(&self, dims: usize) -> Track {
        let coords = self.values.chunks_exact(self.channels.max(dims)).flat_map(|joint| &joint[..dims]).copied();
        Track { start: 0, joints: self.joints, dims, coords: coords.collect(), confidence: None }
    }
}
