//! A basis with what it was chosen from, as a model file keeps it.

use std::sync::Arc;

use fallscope_graph::{Builder, Init, Tensor, Weights};
use serde::{Deserialize, Serialize};

use super::{JOINTS, Pose, Posture, SIDE, path::shortest_open_path, plain_distances, reduce::reduce};
use crate::Error;

/// The most candidates. A model file holds the correlation of every two.
pub const MOST_CANDIDATES: usize = 1024;

/// The keys of the candidates, their postures, their correlations and the rows among a model's weights.
const KEYS: [&str; 4] = ["basis.candidates", "basis.postures", "basis.correlation", "basis.rows"];

/// The poses that frames are compared with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    /// The aligned poses that it was chosen from.
    pub candidates: Vec<Pose>,
    /// The posture of each.
    pub postures: Vec<Posture>,
    /// As (candidate, candidate): how alike their distances to the training frames were.
    pub correlation: Vec<f32>,
    /// The candidate of each of a map's rows, from the top.
    pub rows: Vec<usize>,
}

/// A basis at one stage of its choice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    /// How many poses there are.
    pub count: usize,
    /// As (pose, pose).
    pub correlation: Vec<f32>,
    /// The dissimilarities, as (pose, pose).
    pub distances: Vec<f32>,
}

impl Selection {
    /// The mean correlation of two different poses, which the reduction lowers.
    pub fn mean_correlation(&self) -> f32 {
        (self.correlation.iter().sum::<f32>() - self.count as f32) / (self.count * (self.count - 1)) as f32
    }

    /// The summed dissimilarity from each pose to the next, which the ordering lowers.
    pub fn path_length(&self) -> f32 {
        self.distances.iter().skip(1).step_by(self.count + 1).sum()
    }
}

pub(super) fn tensor(poses: &[Pose]) -> Tensor {
    Tensor::new([poses.len(), JOINTS.len(), 3], poses.as_flattened().as_flattened().to_vec())
}

fn shapes(candidates: usize) -> [Vec<usize>; 4] {
    [vec![candidates, JOINTS.len(), 3], vec![candidates], vec![candidates; 2], vec![SIDE]]
}

impl Basis {
    /// Keeps the [`SIDE`] least correlated candidates, in the order of the shortest open path, which starts at its
    /// taller end. There must be that many.
    pub fn select(candidates: Vec<Pose>, postures: Vec<Posture>, correlation: Vec<f32>) -> Self {
        let rows = reduce(&correlation, &postures, SIDE);
        let mut basis = Self { candidates, postures, correlation, rows };
        let path = shortest_open_path(&basis.among(&basis.rows).distances, SIDE);
        basis.rows = path.into_iter().map(|position| basis.rows[position]).collect();
        let head = |row: usize| basis.candidates[basis.rows[row]][3][1];
        if head(0) < head(SIDE - 1) {
            basis.rows.reverse();
        }
        basis
    }

    /// The pose of each row.
    pub fn poses(&self) -> Vec<Pose> {
        self.rows.iter().map(|&row| self.candidates[row]).collect()
    }

    /// All candidates; those that the reduction kept; and those in their order.
    pub fn stages(&self) -> [Selection; 3] {
        let mut kept = self.rows.clone();
        kept.sort_unstable();
        [&Vec::from_iter(0..self.candidates.len()), &kept, &self.rows].map(|chosen| self.among(chosen))
    }

    fn among(&self, chosen: &[usize]) -> Selection {
        let poses: Vec<Pose> = chosen.iter().map(|&own| self.candidates[own]).collect();
        let row = |&i: &usize| chosen.iter().map(move |j| self.correlation[i * self.candidates.len() + j]);
        let correlation = chosen.iter().flat_map(row).collect();
        Selection { count: chosen.len(), correlation, distances: plain_distances(&poses, &poses) }
    }

    /// Refuses what a file may state and no basis can be.
    pub fn check(&self) -> Result<(), String> {
        let count = self.candidates.len();
        if !(SIDE..=MOST_CANDIDATES).contains(&count) {
            Err(format!("it has {count} candidates, outside {SIDE} to {MOST_CANDIDATES}"))
        } else if self.postures.len() != count || self.correlation.len() != count * count {
            Err(format!("its postures or correlations are not those of {count} candidates"))
        } else if self.rows.len() != SIDE || self.rows.iter().any(|&row| row >= count) {
            Err(format!("its rows are not {SIDE} of its candidates"))
        } else if !self.candidates.as_flattened().as_flattened().iter().all(|value| value.abs() <= 100.0) {
            Err("its poses are not in body heights".into())
        } else {
            Ok(())
        }
    }

    /// Makes a basis of this many candidates a part of a graph's weights.
    pub(super) fn declare(graph: &Builder, candidates: usize) {
        for (key, shape) in KEYS.into_iter().zip(shapes(candidates)) {
            graph.buffer(key, &shape, Init::Fill(0.0));
        }
    }

    /// Puts it among a model's weights.
    pub fn store(&self, weights: &mut Weights) {
        let postures = self.postures.iter().map(|&posture| f32::from(posture as u8)).collect();
        let rows = self.rows.iter().map(|&row| row as f32).collect();
        let values = [tensor(&self.candidates).data, postures, self.correlation.clone(), rows];
        for ((key, shape), values) in KEYS.into_iter().zip(shapes(self.candidates.len())).zip(values) {
            weights.insert(key.to_owned(), Arc::new(Tensor::new(shape, values)));
        }
    }

    /// The basis among weights that fit an activity-map network.
    pub fn stored(weights: &Weights) -> Result<Self, Error> {
        let [candidates, postures, correlation, rows] =
            KEYS.map(|key| weights.get(key).map_or(&[][..], |tensor| &tensor.data));
        let basis = Self {
            candidates: candidates.as_chunks().0.as_chunks().0.to_vec(),
            postures: postures.iter().filter_map(|&number| Posture::ALL.get(number as usize).copied()).collect(),
            correlation: correlation.to_vec(),
            rows: rows.iter().map(|&row| row as usize).collect(),
        };
        basis.check().map_err(|problem| Error::Metadata { field: "basis", problem })?;
        Ok(basis)
    }
}
