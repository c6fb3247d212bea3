//! Winograd's convolution. A block of tiles is transformed, multiplied point by point, and transformed back, while it
//! is in the cache.

use std::{array, ptr::null};

use fallscope_graph::Taps;

use super::{
    Job,
    map::Finisher,
    tile::{Ends, Panel},
    walk::{Stencil, Walk},
};
use crate::{
    cpu::{Buffer, vector::Vector},
    plan::{
        Axis, Count, OUT, Product, Step, WEIGHT,
        winograd::{self, FEWEST_CHANNELS, OUTPUTS, POINTS},
    },
};

/// Tiles in a block: a multiple of every height of the product's tiles.
const BLOCK: usize = 24;
/// Keeps the rows of a product out of one another's cache sets.
const SKEW: usize = 16;

#[inline(always)]
pub unsafe fn run<V: Vector, const ROWS: usize>(
    job: &Job<'_>,
    product: Product,
    point_stride: usize,
    scratch: &mut Buffer,
) {
    let (step, (points, outputs)) = (job.step, winograd::tile(job.step));
    let (depth, width) = (product.depth, step.width());
    // A point's channels are whole vectors.
    let [ins, outs] = [depth, width].map(|channels| channels.next_multiple_of(V::LANES));
    let [in_tile, out_tile] = [ins, outs].map(|channels| points * channels + SKEW);
    let length = BLOCK * (in_tile + out_tile) + ins;
    if scratch.len() < length {
        *scratch = Buffer::zeros(length);
    }
    let zeros = scratch.start_mut();
    zeros.write_bytes(0, ins);
    let (inputs, products) = (zeros.add(ins), zeros.add(ins + BLOCK * in_tile));

    // Where one vector can hold all channels, a copy of each transform for that case has no loop and fixed offsets.
    let is_single = V::LANES >= FEWEST_CHANNELS[1] && [depth, width] == [V::LANES; 2];

    let (tiles, within) = (tiled(step), within_tile(step));
    let (mut stencil, mut finisher) = (Stencil::new(&tiles), Finisher::<V>::new(step, 1));
    let mut reader = Walk::new(&tiles, job.windows, job.start);
    let mut writer = reader.clone();
    // From one line of a tile's outputs to the next, and from one output to the next along it.
    let (down, along) = (within[0].strides, within[within.len() - 1].strides);
    for first in (0..reader.count).step_by(BLOCK) {
        let count = BLOCK.min(reader.count - first);
        for tile in 0..count {
            stencil.look_at(&reader);
            let to = inputs.add(tile * in_tile);
            if points == POINTS {
                transform::<V, 1>(&sources(&stencil, &reader, zeros), to, ins);
            } else if is_single {
                transform::<V, POINTS>(&sources(&stencil, &reader, zeros), to, V::LANES);
            } else {
                transform::<V, POINTS>(&sources(&stencil, &reader, zeros), to, ins);
            }
            reader.advance();
        }

        for point in 0..points {
            let (mut weight, mut first) = (job.start[WEIGHT].add(point * point_stride).cast_const(), 0);
            while first < outs {
                let panel =
                    Panel { product, first, left: outs - first, weight, scale: null(), shift: null(), relu: false };
                // A last block's surplus rows hold earlier tiles, whose products are not read.
                for top in (0..count).step_by(ROWS) {
                    let rows = array::from_fn(|row| inputs.add((top + row) * in_tile + point * ins).cast_const());
                    let outs = array::from_fn(|row| products.add((top + row) * out_tile + point * outs));
                    panel.compute::<V, ROWS>(&[rows], &Ends { outs, addends: [null(); ROWS] });
                }
                (weight, first) = (weight.wrapping_add(product.panel_stride), first + 2 * V::LANES);
            }
        }

        for tile in 0..count {
            let (from, to) = (products.add(tile * out_tile), (writer.at[OUT], down[OUT], along[OUT]));
            if points == POINTS {
                transform_back::<V, 1>(from, outs, to, width);
            } else if is_single {
                transform_back::<V, POINTS>(from, V::LANES, to, V::LANES);
            } else {
                transform_back::<V, POINTS>(from, outs, to, width);
            }
            for line in 0..outputs / OUTPUTS {
                // As in any product, the operands of the finish have contiguous columns.
                let first = array::from_fn(|role| writer.at[role].wrapping_add(line * down[role]));
                finisher.rows_in_place(&first, OUTPUTS, &along);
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

/// Where each input of a tile is.
#[inline(always)]
fn sources<const LINES: usize>(stencil: &Stencil, tile: &Walk, zeros: *mut f32) -> [[*mut f32; POINTS]; LINES] {
    assert_eq!(stencil.distances.len(), LINES * POINTS);
    let mut sources = [[zeros; POINTS]; LINES];
    for (tap, source) in sources.as_flattened_mut().iter_mut().enumerate() {
        *source = stencil.source(tile, tap, zeros);
    }
    sources
}

/// `a · factor + b`.
#[inline(always)]
fn times<V: Vector>(a: V, factor: f32, b: V) -> V {
    a.mul_add(V::splat(factor), b)
}

/// A tile of one line or of six to its points, which lie `channels` apart. That is a whole number of vectors.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "plain indices unroll, and closures would lose the vector instructions")]
unsafe fn transform<V: Vector, const LINES: usize>(from: &[[*mut f32; POINTS]; LINES], to: *mut f32, channels: usize) {
    let mut channel = 0;
    while channel < channels {
        let mut lines = [[V::splat(0.0); POINTS]; LINES];
        for line in 0..LINES {
            for own in 0..POINTS {
                lines[line][own] = V::load(from[line][own].add(channel));
            }
            lines[line] = forward(lines[line]);
        }
        for own in 0..POINTS {
            let mut column = [V::splat(0.0); POINTS];
            for line in 0..LINES {
                column[line] = lines[line][own];
            }
            let column = if LINES > 1 { forward(column) } else { column };
            for line in 0..LINES {
                column[line].store(to.add((line * POINTS + own) * channels + channel), V::LANES);
            }
        }
        channel += V::LANES;
    }
}

/// A tile's products, which lie `apart`, to its outputs.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "plain indices unroll, and closures would lose the vector instructions")]
unsafe fn transform_back<V: Vector, const LINES: usize>(
    from: *const f32,
    apart: usize,
    (to, down, along): (*mut f32, usize, usize),
    channels: usize,
) {
    let mut channel = 0;
    while channel < channels {
        let mut lines = [[V::splat(0.0); POINTS]; OUTPUTS];
        for own in 0..POINTS {
            let mut column = [V::splat(0.0); POINTS];
            for line in 0..LINES {
                column[line] = V::load(from.add((line * POINTS + own) * apart + channel));
            }
            let column = if LINES > 1 { backward(column) } else { [column[0]; OUTPUTS] };
            for line in 0..OUTPUTS {
                lines[line][own] = column[line];
            }
        }
        for line in 0..LINES.min(OUTPUTS) {
            let values = backward(lines[line]);
            for own in 0..OUTPUTS {
                values[own].store(to.add(line * down + own * along + channel), channels - channel);
            }
        }
        channel += V::LANES;
    }
}

/// Six inputs to six points.
#[inline(always)]
fn forward<V: Vector>([a, b, c, d, e, f]: [V; POINTS]) -> [V; POINTS] {
    let (even, odd) = (times(c, -4.0, e), times(b, -4.0, d));
    let (far_even, far_odd) = (e.sub(c), d.sub(b));
    let (first, last) = (times(a, 4.0, times(c, -5.0, e)), times(b, 4.0, times(d, -5.0, f)));
    [first, even.add(odd), even.sub(odd), times(far_odd, 2.0, far_even), times(far_odd, -2.0, far_even), last]
}

/// Six products to four outputs.
#[inline(always)]
fn backward<V: Vector>([a, b, c, d, e, f]: [V; POINTS]) -> [V; OUTPUTS] {
    let (even, odd, far_even, far_odd) = (b.add(c), b.sub(c), d.add(e), d.sub(e));
    [a.add(even).add(far_even), times(far_odd, 2.0, odd), times(far_even, 4.0, even), times(far_odd, 8.0, odd).add(f)]
}
