//! The activity-map method: each frame becomes its distances to 32 basis poses, and a network reads that picture.

mod basis;
mod cluster;
mod network;
mod path;
mod poses;
mod posture;
mod reduce;

pub use basis::{Basis, MOST_CANDIDATES, Selection};
pub use cluster::centres;
use fallscope_core::{FrameRate, Track};
use fallscope_graph::{Builder, Graph, Tensor, Weights, evaluate};
pub use network::ActivityMap;
pub use poses::{BONES, JOINTS, NOBODY, Pose, aligned, from_figure, in_heights, is_seen, mirrored, person, placed};
pub use posture::Posture;
pub use reduce::correlation;

use crate::Footage;

/// The poses of a basis, which are a map's rows; also the frames of a window.
pub const SIDE: usize = 32;

/// Each frame's dissimilarity to each pose of a basis.
#[derive(Clone, Debug, PartialEq)]
pub struct Map {
    /// Shaped (frame, [`SIDE`]), in body heights. NaN in frames without a pose.
    pub values: Vec<f32>,
    /// The recording's rate.
    pub fps: FrameRate,
}

impl Map {
    /// Each frame's values.
    pub fn columns(&self) -> &[[f32; SIDE]] {
        self.values.as_chunks().0
    }

    /// The least and the most of its values, which differ.
    pub fn range(&self) -> [f32; 2] {
        let least = self.values.iter().copied().fold(f32::MAX, f32::min).min(1e3);
        [least, self.values.iter().copied().fold(least + 1e-3, f32::max)]
    }

    /// The map as a network trained at `fps` reads it.
    pub fn into_footage(mut self, fps: FrameRate) -> Footage {
        let track = |joints, coords| Track { start: 0, joints, dims: 1, coords, confidence: None };
        let (frames, presence) = (self.columns().len(), self.columns().iter().map(|column| column[0]).collect());
        bridge(self.values.as_chunks_mut().0);
        Footage::new(track(SIDE, self.values), frames, self.fps, fps).seen_as(track(1, presence))
    }
}

/// Gives each frame without a pose the values of the nearest frame that has one, or zeros if none has.
pub fn bridge(columns: &mut [[f32; SIDE]]) {
    let mut start = 0;
    while let Some(skipped) = columns[start..].iter().position(|column| column[0].is_nan()) {
        start += skipped;
        let end = start + columns[start..].iter().take_while(|column| column[0].is_nan()).count();
        let sides = [start.checked_sub(1), Some(end).filter(|&end| end < columns.len())];
        for frame in start..end {
            let nearest = sides.into_iter().flatten().min_by_key(|side| side.abs_diff(frame));
            columns[frame] = nearest.map_or([0.0; SIDE], |side| columns[side]);
        }
        start = end;
    }
}

/// The graph that gives one frame's dissimilarity to each of these aligned poses. [`points`] makes its input.
pub fn graph(basis: &[Pose]) -> Graph {
    let graph = Builder::default();
    let basis = graph.constant(basis::tensor(basis));
    graph.output("distances", graph.input("pose", &[1, JOINTS.len(), 4]).distances(basis));
    graph.finish()
}

/// A pose's joints, each with its share in the dissimilarity: the mean is over the joints that are seen.
pub fn points(pose: &Pose) -> [[f32; 4]; JOINTS.len()] {
    let share = 1.0 / pose.iter().filter(|joint| !joint[0].is_nan()).count() as f32;
    pose.map(|[x, y, z]| if x.is_nan() { [0.0; 4] } else { [x, y, z, share] })
}

/// The dissimilarities, as (pose, basis pose), by the plain evaluator: for a few poses, where no engine is at hand.
pub fn plain_distances(poses: &[Pose], basis: &[Pose]) -> Vec<f32> {
    let graph = graph(basis);
    let column = |pose: &Pose| {
        let input = Tensor::new([1, JOINTS.len(), 4], points(pose).as_flattened().to_vec());
        let seen = is_seen(pose).then(|| evaluate::graph(&graph, &Weights::new(), &[input]).remove(0).data);
        seen.unwrap_or_else(|| vec![f32::NAN; basis.len()])
    };
    poses.iter().flat_map(column).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dissimilarity_is_the_mean_distance_of_the_joints_that_are_seen() {
        let (origin, mut pose) = ([[0.0; 3]; 17], [[0.0, 0.6, 0.8]; 17]);
        pose[0] = [18.0, 0.0, 0.0];
        assert!((plain_distances(&[pose], &[origin])[0] - 2.0).abs() < 1e-6);
        pose[0] = [f32::NAN; 3];
        assert!((plain_distances(&[pose], &[origin])[0] - 1.0).abs() < 1e-6);
        assert!(plain_distances(&[NOBODY], &[origin])[0].is_nan());
    }

    #[test]
    fn a_gap_takes_the_nearer_side() {
        let bridged = |values: &[f32]| {
            let mut columns: Vec<_> = values.iter().map(|&value| [value; SIDE]).collect();
            bridge(&mut columns);
            columns.iter().map(|column| column[SIDE - 1]).collect::<Vec<_>>()
        };
        let nan = f32::NAN;
        assert_eq!(bridged(&[nan, 1., nan, nan, nan, nan, 2., nan]), [1., 1., 1., 1., 2., 2., 2., 2.]);
        assert_eq!(bridged(&[nan, nan]), [0., 0.]);
    }
}
