//! A few hundred poses from across a file, by which its conventions are judged.

use fallscope_core::Track;

use super::Detections;

/// Poses shaped (pose, joint, channel), each with some joint seen. A missing joint is NaN.
#[derive(Clone, Debug)]
pub(super) struct Sample {
    pub joints: usize,
    pub channels: usize,
    /// The number of recordings that were pooled.
    pub recordings: usize,
    values: Vec<f32>,
}

impl Sample {
    /// As many poses as are worth looking at.
    pub const POSES: usize = 256;

    pub fn new(joints: usize, channels: usize) -> Self {
        Self { joints, channels, recordings: 0, values: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Adds up to `count` poses, evenly spaced.
    pub fn add(&mut self, detections: &Detections, count: usize) {
        let is_seen = |joint: &[f32]| joint[0].is_finite() && joint[1].is_finite() && joint[..2] != [0.0; 2];
        let seen: Vec<_> = detections.rows().filter(|row| row.chunks_exact(self.channels).any(is_seen)).collect();
        for row in seen.iter().step_by(seen.len().div_ceil(count.max(1)).max(1)) {
            let joints = row.chunks_exact(self.channels);
            // A lone joint at the origin, in a body that lies on both sides of it, is the root that it is centred on.
            let is_centred = joints.clone().filter(|joint| joint.iter().take(3).all(|&value| value == 0.0)).count()
                <= 1
                && joints.clone().filter(|joint| joint[0] < 0.0 || joint[1] < 0.0).count() * 4 > self.joints;
            for joint in joints {
                let is_kept = is_seen(joint) || (is_centred && joint[..2] == [0.0; 2]);
                self.values.extend(joint.iter().map(|&value| if is_kept { value } else { f32::NAN }));
            }
        }
    }

    pub fn append(&mut self, other: Self) {
        self.recordings += 1;
        self.values.extend(other.values);
    }

    /// One number of every joint.
    pub fn channel(&self, channel: usize) -> impl Iterator<Item = f32> + Clone + '_ {
        self.values.iter().skip(channel).step_by(self.channels.max(1)).copied()
    }

    /// [`Sample::track`] without the joints whose confidence, the last number, is far below their pose's best.
    pub fn sure_track(&self, dims: usize) -> Track {
        let mut track = self.track(dims);
        let poses = self.values.chunks_exact(self.joints * self.channels);
        for (kept, pose) in track.coords.chunks_exact_mut(self.joints * dims).zip(poses) {
            let confidences = pose.chunks_exact(self.channels).map(|joint| joint[self.channels - 1]);
            let least = 0.3 * confidences.clone().fold(0.0, f32::max);
            let doubtful = kept.chunks_exact_mut(dims).zip(confidences).filter(|&(_, confidence)| confidence < least);
            doubtful.for_each(|(joint, _)| joint.fill(f32::NAN));
        }
        track
    }

    /// The poses with the first `dims` numbers of each joint.
    pub fn track(&self, dims: usize) -> Track {
        let coords = self.values.chunks_exact(self.channels.max(dims)).flat_map(|joint| &joint[..dims]).copied();
        Track { start: 0, joints: self.joints, dims, coords: coords.collect(), confidence: None }
    }
}
