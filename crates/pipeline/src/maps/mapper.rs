//! Measures poses against a basis, on the CPU or a compute shader.

use fallscope_core::Recording;
use fallscope_engine::{Engine, Feed, Program};
use fallscope_graph::Weights;
use fallscope_models::activity_map::{self, Basis, MOST_CANDIDATES, Map, Pose, Posture, SIDE};

use crate::predict::{Dims, Error};

/// The frames whose input is prepared at once: about 2 MB.
const FRAMES_AT_ONCE: usize = 8192;

/// Some aligned poses on a processor, ready to be compared with any number of frames.
pub struct Mapper {
    program: Program,
}

impl Mapper {
    /// Compiles the comparison with these poses.
    pub async fn new(engine: &Engine, basis: &[Pose]) -> Result<Self, Error> {
        Ok(Self { program: engine.compile(&activity_map::graph(basis), &Weights::new()).await? })
    }

    /// The dissimilarities of aligned poses, as (pose, basis pose). NaN where no joint is seen.
    pub async fn distances(&self, poses: &[Pose]) -> Result<Vec<f32>, Error> {
        let width = self.program.output_length();
        let mut values = Vec::with_capacity(poses.len() * width);
        for part in poses.chunks(FRAMES_AT_ONCE) {
            let points: Vec<_> = part.iter().map(activity_map::points).collect();
            let feed = Feed { rows: points.as_flattened().as_flattened(), hop: 1, step: 1 };
            values.extend(self.program.start(&[feed], part.len()).finish().await?);
        }
        let unseen = values.chunks_exact_mut(width).zip(poses).filter(|(_, pose)| !activity_map::is_seen(pose));
        unseen.for_each(|(column, _)| column.fill(f32::NAN));
        Ok(values)
    }

    /// A person's map against a basis of [`SIDE`] poses, with notes on what had to be estimated.
    pub async fn map(&self, recording: &Recording, person: usize, dims: Dims) -> Result<(Map, Vec<String>), Error> {
        let (poses, notes) = activity_map::aligned(recording, person, dims)?;
        Ok((Map { values: self.distances(&poses).await?, fps: recording.rate() }, notes))
    }
}

/// The basis that the paper's procedure chooses from aligned candidates, given the aligned frames of a dataset.
pub async fn choose_basis(
    engine: &Engine,
    (candidates, postures): (Vec<Pose>, Vec<Posture>),
    frames: &[Pose],
) -> Result<Basis, Error> {
    let count = candidates.len();
    if !(SIDE..=MOST_CANDIDATES).contains(&count) {
        let problem =
            format!("a basis is chosen from {SIDE} to {MOST_CANDIDATES} different poses, and there are {count}");
        return Err(Error::Request(problem));
    }
    if frames.iter().filter(|frame| activity_map::is_seen(frame)).nth(1).is_none() {
        return Err(Error::Request(
            "the data has fewer than two frames with a pose, so nothing can be correlated".into(),
        ));
    }
    let distances = Mapper::new(engine, &candidates).await?.distances(frames).await?;
    Ok(Basis::select(candidates, postures, activity_map::correlation(&distances, count)))
}
