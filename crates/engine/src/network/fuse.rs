//! Merges a layer into its only reader: element-wise work into the layer before it, and heatmaps into their convolution.

use std::{mem, sync::Arc};

use fallscope_graph::{Binary, Op, Taps, evaluate};

use super::{Finish, Kind, Layer, Network, Source, Splat};

pub fn fuse(network: &mut Network) {
    let layers = &mut network.layers;
    let mut readers = vec![0; layers.len()];
    for source in layers.iter().flatten().flat_map(Layer::sources).chain([&network.output]) {
        if let Source::Layer(id) = source {
            readers[*id] += 1;
        }
    }
    for id in 0..layers.len() {
        if let Some((reshape, before, activated)) = activation_before_reshape(layers, &readers, id) {
            (layers[before], layers[id]) = (Some(activated), layers[reshape].take());
        }
        let Some(layer) = &layers[id] else { continue };
        let fused = [Some(layer.clone()), commuted(layer)].into_iter().flatten().find_map(|layer| {
            let (before, first) = own_operand(layers, &readers, &layer)?;
            Some((before, finished(first, &layer).or_else(|| sparse_stem(first, &layer))?))
        });
        if let Some((before, layer)) = fused {
            (layers[before], layers[id]) = (None, Some(layer));
        }
    }
}

/// If layer `id` is just the activation of a reshape: the reshape, the layer before it, and that layer activated.
fn activation_before_reshape(layers: &[Option<Layer>], readers: &[usize], id: usize) -> Option<(usize, usize, Layer)> {
    let activation = layers[id].as_ref().filter(|layer| layer.finish.operands().next().is_none())?;
    let (reshape, between) = own_operand(layers, readers, activation).filter(|(_, own)| own.kind == Kind::Reshape)?;
    let (before, first) = own_operand(layers, readers, between)?;
    Some((reshape, before, finished(first, &Layer { shape: first.shape.clone(), ..activation.clone() })?))
}

/// The first operand of `reader`, if nothing else reads it.
fn own_operand<'a>(layers: &'a [Option<Layer>], readers: &[usize], reader: &Layer) -> Option<(usize, &'a Layer)> {
    let &Source::Layer(id) = reader.operands.first()? else { return None };
    Some((id, layers[id].as_ref().filter(|_| readers[id] == 1)?))
}

/// `b + a` for `a + b`.
fn commuted(layer: &Layer) -> Option<Layer> {
    let mut layer = (layer.kind == Kind::Copy && layer.finish.scale.is_none()).then(|| layer.clone())?;
    mem::swap(&mut layer.operands[0], layer.finish.addend.as_mut()?);
    Some(layer)
}

/// `first` with the element-wise `second` in its finish.
fn finished(first: &Layer, second: &Layer) -> Option<Layer> {
    if second.kind != Kind::Copy || first.shape != second.shape {
        return None;
    }
    let mut finish = chain(&first.finish, &second.finish)?;
    match first.kind {
        Kind::Copy | Kind::MaxPool(_) | Kind::Concat(_) | Kind::Splat(_) => {}
        Kind::Lines(_, axis) if axis == first.shape.len() - 1 => {}
        // The product kernel keeps one scale and one shift for each column in registers.
        Kind::Conv(_) | Kind::Einsum(_) => {
            if !is_per_channel(&finish.shift) && finish.addend.is_none() {
                finish.addend = finish.shift.take();
            }
            if !is_per_channel(&finish.scale) || !is_per_channel(&finish.shift) {
                return None;
            }
        }
        _ => return None,
    }
    Some(Layer { finish, ..first.clone() })
}

fn is_per_channel(source: &Option<Source>) -> bool {
    source.iter().all(|source| source.constant().is_some_and(|own| own.shape.last() == Some(&own.data.len())))
}

/// The one finish that does both in turn.
fn chain(first: &Finish<Source>, second: &Finish<Source>) -> Option<Finish<Source>> {
    if first.activation.is_some() || first.addend.is_some() && (second.scale.is_some() || second.addend.is_some()) {
        return None;
    }
    let scaled_shift = if first.shift.is_some() { join(Binary::Mul, &first.shift, &second.scale)? } else { None };
    Some(Finish {
        scale: join(Binary::Mul, &first.scale, &second.scale)?,
        shift: join(Binary::Add, &scaled_shift, &second.shift)?,
        addend: first.addend.clone().or(second.addend.clone()),
        activation: second.activation,
    })
}

/// Two optional operands as one, which fails if both are there and one varies.
fn join(function: Binary, a: &Option<Source>, b: &Option<Source>) -> Option<Option<Source>> {
    let (Some(a), Some(b)) = (a, b) else { return Some(a.clone().or(b.clone())) };
    let (a, b) = (a.constant()?, b.constant()?);
    let shape: Vec<usize> = a.shape.iter().zip(&b.shape).map(|(&m, &n)| m.max(n)).collect();
    Some(Some(Source::Constant(Arc::new(evaluate::op(&Op::Binary(function), &[a, b], &shape)))))
}

/// A convolution within frames that reads the joints in place of their heatmaps, which are nearly all zeros.
fn sparse_stem(heatmaps: &Layer, conv: &Layer) -> Option<Layer> {
    let (Kind::Splat(splat), Kind::Conv(taps)) = (&heatmaps.kind, &conv.kind) else { return None };
    let &[Taps::POINT, rows, columns] = &taps[..] else { return None };
    let is_plain = heatmaps.operands.len() == 1
        && heatmaps.finish.operands().next().is_none()
        && heatmaps.finish.activation.is_none();
    (is_plain && [rows, columns].iter().all(|taps| taps.stride == 1 && taps.dilation == 1)).then(|| Layer {
        kind: Kind::Splat(Splat { taps: [rows, columns], ..*splat }),
        operands: vec![heatmaps.operands[0].clone(), conv.operands[1].clone()],
        ..conv.clone()
    })
}
