//! Takes a few frames at a time through a run of layers that mix no frames, so that large tensors between them are
//! never written to main memory.

use std::{collections::HashMap, ops::Range};

use fallscope_graph::Taps;

use super::{
    planner::Planner,
    share::{compute, time_taps},
    view::View,
};
use crate::network::{Finish, Layer, Network, Source};

/// Only runs with more values between their layers than a cache holds are worth a copy of their result.
const CACHED_VALUES: usize = 4 << 20;
/// The values in the largest tensor of a slice.
const SLICE_VALUES: usize = 1 << 18;

fn size(layer: &Layer) -> usize {
    layer.shape.iter().product()
}

fn layers(network: &Network, ids: Range<usize>) -> impl Iterator<Item = (usize, &Layer)> {
    ids.filter_map(|id| Some((id, network.layers[id].as_ref()?)))
}

/// The longest run from layer `first` on that is worth slicing, and of which only the last layer is read afterwards.
pub fn run_from(network: &Network, first: usize) -> Option<Range<usize>> {
    let frames = network.layers[first].as_ref().filter(|layer| size(layer) > SLICE_VALUES)?.shape[0];
    let length = |source: &Source| match source {
        Source::Layer(id) => network.layers[*id].as_ref().map_or(0, |layer| layer.shape[0]),
        Source::Constant(tensor) => tensor.shape[0],
    };
    let mixes_no_frames = |layer: &Layer| {
        let can_slice = |(number, source): (usize, &Source)| match time_taps(layer, number, length(source)) {
            Some(Some(taps)) => taps == Taps::POINT,
            Some(None) => !matches!(source, Source::Layer(id) if *id >= first),
            None => false,
        };
        !layer.operands.is_empty() && layer.shape[0] == frames && layer.sources().enumerate().all(can_slice)
    };
    let end = network.layers.len();
    let (mut between, mut found) = (0, None);
    for (id, layer) in layers(network, first..end).take_while(|(_, layer)| mixes_no_frames(layer)) {
        let mut later = layers(network, id + 1..end).flat_map(|(_, layer)| layer.sources()).chain([&network.output]);
        let is_between = |source: &Source| matches!(source, Source::Layer(own) if (first..id).contains(own));
        if between >= CACHED_VALUES.max(3 * size(layer)) && !later.any(is_between) {
            found = Some(first..id + 1);
        }
        between = size(layer).saturating_add(between);
    }
    found
}

/// The result of the run's last layer. `outside` has each layer's sources, as far as the run does not compute them.
pub fn lower(planner: &mut Planner, network: &Network, run: Range<usize>, outside: &[Vec<Option<View>>]) -> View {
    let run: Vec<(usize, &Layer)> = layers(network, run).collect();
    let (last, shape) = (run[run.len() - 1].0, &run[run.len() - 1].1.shape);
    let largest = run.iter().map(|(_, layer)| size(layer)).fold(1, usize::max);
    let (out, length) = (planner.tensor(shape), (SLICE_VALUES / (largest / shape[0])).max(1));
    for start in (0..shape[0]).step_by(length) {
        let frames = start..shape[0].min(start + length);
        let mut slices: HashMap<usize, View> = HashMap::new();
        for (&(id, layer), outside) in run.iter().zip(outside) {
            let view = |(number, (source, outside)): (usize, (&Source, &Option<View>))| match (source, outside) {
                (_, Some(view)) if time_taps(layer, number, view.shape[0]) == Some(None) => view.clone(),
                (_, Some(view)) => view.slice(0, frames.clone()),
                (Source::Layer(id), None) => slices[id].clone(),
                (Source::Constant(_), None) => unreachable!("a run computes no constant"),
            };
            let views = layer.sources().zip(outside).enumerate().map(view).collect();
            slices.insert(id, compute(planner, layer, views, None, frames.len()));
        }
        planner.copy(&slices[&last], &Finish::NONE, &out.slice(0, frames));
    }
    out
}
