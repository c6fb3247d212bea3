//! Winograd's convolution. A block of tiles is transformed, multiplied point by point by the product kernel, and
//! transformed back, while it is in the cache.

use std::array;

use fallscope_graph::Taps;

use super::{
    Job, Scratch,
    map::Finisher,
    walk::{Stencil, Walk},
};
use crate::{
    cpu::{Buffer, vector::Vector},
    plan::{
        Axis, Count, Kernel, OUT, Product, ROLES, Step, WEIGHT, X,
        winograd::{self, OUTPUTS, POINTS},
    },
};

/// Tiles in a block: a multiple of every height of the product's tiles.
const BLOCK: usize = 24;
/// Keeps the rows of a product out of one another's cache sets.
const SKEW: usize = 16;

#[inline(always)]
pub unsafe fn run<V: Vector>(
    job: &Job<'_>,
    product: Product,
    point_stride: usize,
    scratch: &mut Scratch,
    multiply: unsafe fn(&Job<'_>, &mut Scratch),
) {
    let (step, (points, outputs)) = (job.step, winograd::tile(job.step));
    let (depth, width) = (product.depth, step.width());
    // A point's channels are whole vectors.
    let [ins, outs] = [depth, width].map(|channels| channels.next_multiple_of(V::LANES));
    let [in_tile, out_tile] = [ins, outs].map(|channels| points * channels + SKEW);
    let length = BLOCK * (in_tile + out_tile) + points * ins.max(outs) + ins;
    if scratch.tiles.len() < length {
        scratch.tiles = Buffer::zeros(length);
    }
    let zeros = scratch.tiles.start_mut();
    zeros.write_bytes(0, ins);
    let (inputs, products) = (zeros.add(ins), zeros.add(ins + BLOCK * in_tile));
    let halfway = products.add(BLOCK * out_tile);

    let (tiles, within) = (tiled(step), within_tile(step));
    let (mut stencil, mut finisher) = (Stencil::new(&tiles), Finisher::<V>::new(step, 1));
    let axis = |length, own: [usize; 3]| {
        let strides = array::from_fn(|role| own.get(role).copied().unwrap_or(0));
        Axis { length: Count::fixed(length), strides, reach: None }
    };
    let mut inner = Step {
        kernel: Kernel::Product(product),
        operands: [None; ROLES],
        batch: vec![axis(points, [outs, ins, point_stride])],
        rows: vec![axis(BLOCK, [out_tile, in_tile, 0])],
        columns: axis(width, [1, 0, 1]),
        activation: None,
    };
    let mut start = [std::ptr::null_mut(); ROLES];
    (start[OUT], start[X], start[WEIGHT]) = (products, inputs, job.start[WEIGHT]);

    let mut reader = Walk::new(&tiles, job.windows, job.start);
    let (mut writer, mut place) = (reader.clone(), Walk::new(&within, job.windows, job.start));
    let mut rows = [job.start; OUTPUTS * OUTPUTS];
    for first in (0..reader.count).step_by(BLOCK) {
        let count = BLOCK.min(reader.count - first);
        for tile in 0..count {
            stencil.look_at(&reader);
            let source = |tap: usize| stencil.source(&reader, tap, zeros);
            let to = inputs.add(tile * in_tile);
            if points == POINTS {
                forward::<V>(array::from_fn(source), every(to, ins), depth);
            } else {
                for line in 0..POINTS {
                    let from = array::from_fn(|own| source(line * POINTS + own));
                    forward::<V>(from, every(halfway.add(line * ins), POINTS * ins), depth);
                }
                for line in 0..POINTS {
                    let from = every(halfway.add(line * POINTS * ins), ins);
                    forward::<V>(from, every(to.add(line * ins), POINTS * ins), depth);
                }
            }
            reader.advance();
        }

        inner.rows[0].length = Count::fixed(count);
        multiply(&Job { step: &inner, windows: job.windows, start }, scratch);

        for tile in 0..count {
            place.restart(writer.at);
            for row in &mut rows[..outputs] {
                *row = place.at;
                place.advance();
            }
            let mut from = products.add(tile * out_tile);
            if points > POINTS {
                for line in 0..POINTS {
                    let to = every(halfway.add(line * outs), POINTS * outs);
                    backward::<V>(every(from.add(line * outs), POINTS * outs), to, width);
                }
                from = halfway;
            }
            for (line, rows) in rows[..outputs].chunks_exact(OUTPUTS).enumerate() {
                backward::<V>(every(from.add(line * POINTS * outs), outs), array::from_fn(|own| rows[own][OUT]), width);
                // As in any product, the operands of the finish have contiguous columns.
                finisher.rows_in_place(&rows[0], OUTPUTS, &within[within.len() - 1].strides);
            }
            writer.advance();
        }
    }
}

/// The row axes in tiles, with a tile's inputs as its taps.
fn tiled(step: &Step) -> Vec<Axis> {
    let mut axes = step.rows.clone();
    for axis in &mut axes {
        if let Some(reach) = &mut axis.reach {
            reach.taps = Taps { size: POINTS, stride: OUTPUTS, ..reach.taps };
            axis.length = Count::fixed(axis.length.first / OUTPUTS);
            axis.strides = axis.strides.map(|stride| stride * OUTPUTS);
        }
    }
    axes
}

/// The axes of one tile's outputs.
fn within_tile(step: &Step) -> Vec<Axis> {
    let tiled = step.rows.iter().filter(|axis| axis.reach.is_some());
    tiled.map(|axis| Axis { length: Count::fixed(OUTPUTS), ..*axis }).collect()
}

#[inline(always)]
fn every<const N: usize>(first: *mut f32, distance: usize) -> [*mut f32; N] {
    array::from_fn(|own| first.wrapping_add(own * distance))
}

/// `a · factor + b`.
#[inline(always)]
fn times<V: Vector>(a: V, factor: f32, b: V) -> V {
    a.mul_add(V::splat(factor), b)
}

#[inline(always)]
unsafe fn load<V: Vector>(from: &[*mut f32; POINTS], channel: usize) -> [V; POINTS] {
    let mut values = [V::splat(0.0); POINTS];
    for (value, from) in values.iter_mut().zip(from) {
        *value = V::load(from.add(channel));
    }
    values
}

/// Six inputs to six points, in whole vectors.
#[inline(always)]
unsafe fn forward<V: Vector>(from: [*mut f32; POINTS], to: [*mut f32; POINTS], channels: usize) {
    for channel in (0..channels).step_by(V::LANES) {
        let [a, b, c, d, e, f] = load::<V>(&from, channel);
        let (even, odd) = (times(c, -4.0, e), times(b, -4.0, d));
        let (far_even, far_odd) = (e.sub(c), d.sub(b));
        let (first, last) = (times(a, 4.0, times(c, -5.0, e)), times(b, 4.0, times(d, -5.0, f)));
        let (two, minus_two) = (times(far_odd, 2.0, far_even), times(far_odd, -2.0, far_even));
        for (value, to) in [first, even.add(odd), even.sub(odd), two, minus_two, last].iter().zip(&to) {
            value.store(to.add(channel), V::LANES);
        }
    }
}

/// Six products to four outputs.
#[inline(always)]
unsafe fn backward<V: Vector>(from: [*mut f32; POINTS], to: [*mut f32; OUTPUTS], channels: usize) {
    for channel in (0..channels).step_by(V::LANES) {
        let [a, b, c, d, e, f] = load::<V>(&from, channel);
        let (even, odd, far_even, far_odd) = (b.add(c), b.sub(c), d.add(e), d.sub(e));
        a.add(even).add(far_even).store(to[0].add(channel), channels - channel);
        times(far_odd, 2.0, odd).store(to[1].add(channel), channels - channel);
        times(far_even, 4.0, even).store(to[2].add(channel), channels - channel);
        times(far_odd, 8.0, odd).add(f).store(to[3].add(channel), channels - channel);
    }
}
