//! Merges narrow pointwise convolutions of one input into a wide one. They then fill vectors and read the input once.

use std::iter;

use fallscope_graph::{Taps, Unary};

use super::{Finish, Kind, Layer, Network, Source};

/// Convolutions with this many outputs run well on their own.
const WIDE: usize = 96;

/// Puts each wide convolution before the first of its parts, and makes the parts slices of it.
pub fn merge(network: &mut Network) {
    let mut layers = std::mem::take(&mut network.layers);
    let families: Vec<_> = layers.iter().map(|layer| layer.as_ref().and_then(family)).collect();
    // Each layer moves to 2·id + 1, which leaves a place before it.
    let moved = |source: &Source| match source {
        Source::Layer(id) => Source::Layer(2 * id + 1),
        constant => constant.clone(),
    };
    for layer in layers.iter_mut().flatten() {
        (layer.operands, layer.finish) = (layer.operands.iter().map(moved).collect(), layer.finish.map(moved));
    }
    network.output = moved(&network.output);
    let mut layers: Vec<Option<Layer>> = layers.into_iter().flat_map(|layer| [None, layer]).collect();

    for (first, own) in families.iter().enumerate().filter(|(_, own)| own.is_some()) {
        let members: Vec<usize> = (0..families.len()).filter(|&id| families[id] == *own).collect();
        if members.len() < 2 || members[0] != first {
            continue;
        }
        let parts: Vec<Layer> = members.iter().filter_map(|id| layers[2 * id + 1].take()).collect();
        let (axis, mut start) = (parts[0].shape.len() - 1, 0);
        for (id, part) in members.iter().zip(&parts) {
            let kind = Kind::Gather(axis, (start..start + part.shape[axis]).map(Some).collect());
            let operands = vec![Source::Layer(2 * first)];
            layers[2 * id + 1] = Some(Layer { kind, operands, finish: Finish::NONE, shape: part.shape.clone() });
            start += part.shape[axis];
        }
        layers[2 * first] = Some(widened(&parts, start));
    }
    network.layers = layers;
}

/// What convolutions must have in common to be merged.
fn family(layer: &Layer) -> Option<(usize, Option<Unary>)> {
    let (Kind::Conv(taps), Some(&Source::Layer(input))) = (&layer.kind, layer.operands.first()) else { return None };
    let pointwise = taps.iter().all(|&taps| taps == Taps::POINT);
    (pointwise && layer.shape[taps.len()] < WIDE && layer.finish.addend.is_none())
        .then_some((input, layer.finish.activation))
}

fn widened(parts: &[Layer], width: usize) -> Layer {
    let axis = parts[0].shape.len() - 1;
    let per_channel = |pick: fn(&Finish<Source>) -> &Option<Source>, neutral: f32| {
        let values = parts.iter().flat_map(|part| {
            let own = pick(&part.finish).as_ref().and_then(Source::constant);
            (0..part.shape[axis]).map(move |channel| own.map_or(neutral, |own| own.data[channel % own.data.len()]))
        });
        Some(Source::new(&iter::repeat_n(1, axis).chain([width]).collect::<Vec<_>>(), values.collect()))
    };
    let (scale, shift) = (per_channel(|finish| &finish.scale, 1.0), per_channel(|finish| &finish.shift, 0.0));
    let weights = parts.iter().filter_map(|part| part.operands[1].constant());
    let weights: Vec<f32> = weights.flat_map(|weight| &weight.data).copied().collect();
    Layer {
        kind: parts[0].kind.clone(),
        operands: vec![parts[0].operands[0].clone(), Source::new(&[width, weights.len() / width], weights)],
        finish: Finish { scale, shift, ..parts[0].finish.clone() },
        shape: [&parts[0].shape[..axis], &[width]].concat(),
    }
}
