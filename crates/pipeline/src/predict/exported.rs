//! What another runtime needs to be compared with ours.

use fallscope_core::Recording;
use fallscope_models::{
    Footage, Form, Model, PoseInput, Rules,
    activity_map::{self, Basis, Map},
};
use serde::Serialize;

use super::{Dims, Error};

/// A recording's first windows, as the exported network takes them.
#[derive(Clone, Debug, Serialize)]
pub struct Exported {
    /// The shape of one.
    pub shape: Vec<usize>,
    /// Their values, one window after another.
    pub windows: Vec<f32>,
    /// The logits that the exported network gives for each.
    pub outputs: usize,
    /// The multiply-adds that each takes.
    pub multiply_adds: u64,
}

/// The first `count` of the windows that [`Predictor::raw`](super::Predictor::raw) runs.
pub fn exported_windows(model: &Model, recording: &Recording, count: usize) -> Result<Exported, Error> {
    let card = model.card();
    let unsuited = || Error::Request(format!("{} reads more than these poses, so it cannot be compared", card.name));
    let footage = match (card.architecture.pose_input(), card.architecture.visual_input()) {
        (Some(PoseInput::Skeleton(Dims::Three)), _) => Footage::in_depth(recording, 0, card.fps, Rules::Benchmark)?,
        (Some(PoseInput::Map(dims)), _) => {
            let (mut poses, _) = activity_map::aligned(recording, 0, dims)?;
            let fps = Footage::rate_of(recording, Rules::Benchmark);
            poses.truncate(fps.frames(card.fps.seconds(count + 2 * card.span())));
            let values = activity_map::plain_distances(&poses, &Basis::stored(model.weights())?.poses());
            Some(Map { values, fps }.into_footage(card.fps))
        }
        (Some(_), None) => Some(Footage::in_pixels(recording, 0, card.fps, Rules::Benchmark)?),
        _ => None,
    };
    let (footage, graph) = (footage.ok_or_else(unsuited)?, card.graph(Form::Reference));
    let windows = (0..count as isize).filter_map(|first| card.reference_window(&footage, first));
    Ok(Exported {
        shape: graph.nodes[graph.inputs[0].1].shape.clone(),
        windows: windows.flat_map(|window| window.data).collect(),
        outputs: graph.nodes[graph.outputs[0].1].shape.iter().product(),
        multiply_adds: graph.multiply_adds(),
    })
}
