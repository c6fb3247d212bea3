//! Draws batches from the training recordings.

mod maps;
mod scenes;
mod windows;

use anyhow::{Result, ensure};
use fallscope_core::{ClassId, Layout, Track};
use fallscope_graph::{Graph, Weights};
use fallscope_models::{Card, Series, activity_map::Basis};

use crate::{
    data::Data,
    random::Random,
    recipe::{Recipe, Sampling},
};

/// What one step learns from.
#[derive(Default)]
pub struct Batch {
    /// For each of the network's inputs, one sample after another.
    pub inputs: Vec<Vec<f32>>,
    /// For each sample, the class of each thing that the network labels.
    pub targets: Vec<Option<ClassId>>,
    /// If not empty, these replace the targets: for each sample, the share of each class.
    pub shares: Vec<f32>,
    /// Which samples of the training set these are.
    pub samples: Vec<usize>,
}

impl Batch {
    /// Adds the inputs of one of the windows that `series` holds.
    fn push_window(&mut self, graph: &Graph, series: &[Series], window: usize) {
        self.inputs.resize(series.len(), Vec::new());
        for ((values, series), &(_, node)) in self.inputs.iter_mut().zip(series).zip(&graph.inputs) {
            let shape = &graph.nodes[node].shape;
            let width: usize = shape[1..].iter().product();
            for position in 0..shape[0] {
                values
                    .extend_from_slice(&series.rows[(window * series.hop + position * series.step) * width..][..width]);
            }
        }
    }
}

/// A training set.
pub trait Sampler {
    /// The network as this sampler feeds it.
    fn graph(&self) -> &Graph;

    /// The number of samples.
    fn samples(&self) -> usize;

    /// Adds what the model holds of the training set and does not learn.
    fn complete(&self, _weights: &mut Weights) {}

    /// A fresh draw of each of these samples.
    fn draw(&self, samples: &[usize], random: &mut Random) -> Batch;
}

/// The sampler that a recipe asks for, and the card with the sizes that the data decides. An activity-map model gets
/// a basis from the data unless one is given.
pub fn sampler<'a>(
    recipe: &Recipe,
    card: &'a mut Card,
    data: &'a Data,
    basis: Option<Basis>,
) -> Result<(Box<dyn Sampler + 'a>, &'a Card)> {
    let examples = &data.examples;
    ensure!(basis.is_none() || matches!(recipe.sampling, Sampling::Maps(_)), "only an activity-map model has a basis");
    let sampler: Box<dyn Sampler> = match recipe.sampling {
        Sampling::Maps(settings) => Box::new(maps::MapSampler::new(recipe, settings, card, data, basis)?),
        Sampling::Windows(settings) => Box::new(windows::WindowSampler::new(settings, card, examples)?),
        Sampling::Scenes(settings) => Box::new(scenes::SceneSampler::new(settings, card, examples)?),
    };
    Ok((sampler, card))
}

/// Swaps left and right, and turns each x into `width` − x.
pub fn mirror(track: &mut Track, layout: Layout, width: f32) {
    let order = layout.mirror();
    let swapped = |values: &[f32], dims: usize| -> Vec<f32> {
        let frames = values.chunks_exact(order.len() * dims);
        frames.flat_map(|frame| order.iter().flat_map(move |&joint| &frame[joint * dims..][..dims])).copied().collect()
    };
    track.coords = swapped(&track.coords, track.dims);
    track.confidence = track.confidence.as_deref().map(|scores| swapped(scores, 1));
    track.coords.iter_mut().step_by(track.dims).for_each(|x| *x = width - *x);
}

/// The frames of a window, counted from its start, that a network labels one by one. `None` if it labels the whole.
fn labelled_frames(card: &Card) -> Option<impl Iterator<Item = usize>> {
    let per_frame = matches!(&card.architecture, fallscope_models::Architecture::Cnn1d(network) if network.per_frame);
    per_frame.then(|| (0..card.span()).step_by(card.stride))
}
