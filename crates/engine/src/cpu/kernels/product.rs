//! Convolutions and sums of products, a tile at a time. A tile's rows are found through a table of pointers, one for each
//! tap, so inputs are never rearranged. Padding is a row of zeros, or a null where it is padding for the whole tile.

use std::{
    array,
    hint::select_unpredictable,
    ptr::{null, null_mut},
};

use fallscope_graph::Unary;

use super::{
    Job,
    tile::{Ends, Panel},
    walk::{Stencil, Walk},
};
use crate::{
    cpu::{Buffer, vector::Vector},
    plan::{ADDEND, Axis, OUT, Product, ROLES, SCALE, SHIFT, WEIGHT, X},
};

/// The most rows that share one sweep over the weights.
const BLOCK_ROWS: usize = 48;
/// Weights up to this many stay in the first cache, so that rows can be finished in order.
const CACHED_WEIGHTS: usize = 4096;
/// The most positions of a picture whose tiles run across the windows.
const SMALL_PICTURE: usize = 16;

#[inline(always)]
pub unsafe fn run<V: Vector, const ROWS: usize>(job: &Job<'_>, product: Product, zeros: &mut Buffer) {
    let step = job.step;
    let (outer, length, strides) = with_inner_axis(&step.rows, job.windows);
    let mut stencil = Stencil::new(&outer);
    let (taps, width, lanewise) = (stencil.distances.len(), step.width(), step.columns.strides[X] != 0);
    if zeros.len() < product.depth {
        *zeros = Buffer::zeros(product.depth);
    }
    let zeros = zeros.start_mut();
    let block = if taps * product.depth * width <= CACHED_WEIGHTS { 2 } else { BLOCK_ROWS / ROWS };
    let mut sources = vec![[null(); ROWS]; block * taps];
    let mut ends = vec![Ends { outs: [job.start[OUT]; ROWS], addends: [null(); ROWS] }; block];
    let mut batch = Walk::new(&step.batch, job.windows, job.start);
    let mut row = Walk::new(&outer, job.windows, job.start);
    for _ in 0..batch.count {
        row.restart(batch.at);
        let (mut left, mut along) = (row.count * length, 0);
        while left > 0 {
            let rows = left.min(block * ROWS);
            let ends = &mut ends[..rows.div_ceil(ROWS)];
            for (ends, sources) in ends.iter_mut().zip(sources.chunks_exact_mut(taps)) {
                if along + ROWS <= length {
                    let tile = |first: *mut f32, role: usize| -> [*mut f32; ROWS] {
                        array::from_fn(|own| first.wrapping_add((along + own) * strides[role]))
                    };
                    ends.outs = tile(row.at[OUT], OUT);
                    ends.addends = tile(row.at[ADDEND], ADDEND).map(<*mut f32>::cast_const);
                    stencil.look_at(&row);
                    for (tap, sources) in sources.iter_mut().enumerate() {
                        let first = stencil.source(&row, tap, null_mut());
                        *sources =
                            if first.is_null() { [null(); ROWS] } else { tile(first, X).map(<*mut f32>::cast_const) };
                    }
                    (left, along) = (left - ROWS, along + ROWS);
                    if along == length {
                        row.advance();
                        along = 0;
                    }
                    continue;
                }
                for own in 0..ROWS {
                    let at = |role: usize| row.at[role].wrapping_add(along * strides[role]);
                    (ends.outs[own], ends.addends[own]) = (at(OUT), at(ADDEND));
                    stencil.look_at(&row);
                    for (tap, sources) in sources.iter_mut().enumerate() {
                        let first = stencil.source(&row, tap, null_mut());
                        sources[own] =
                            select_unpredictable(first.is_null(), zeros, first.wrapping_add(along * strides[X]));
                    }
                    // The last row is repeated to fill its tile.
                    left = left.saturating_sub(1);
                    along += usize::from(left > 0);
                    if along == length {
                        row.advance();
                        along = 0;
                    }
                }
            }
            let (mut weight, mut first) = (batch.at[WEIGHT].cast_const(), 0);
            while first < width {
                let (scale, shift, relu) = (job.start[SCALE], job.start[SHIFT], step.activation == Some(Unary::Relu));
                let panel = Panel { product, first, left: width - first, weight, scale, shift, relu };
                for (ends, sources) in ends.iter().zip(sources.chunks_exact(taps)) {
                    if lanewise {
                        panel.compute_lanewise::<V, ROWS>(&sources[0], ends);
                    } else {
                        panel.compute::<V, ROWS>(sources, ends);
                    }
                }
                (weight, first) = (weight.wrapping_add(product.panel_stride), first + 2 * V::LANES);
            }
            if matches!(step.activation, Some(Unary::Gelu | Unary::Tanh | Unary::Sigmoid)) {
                for &out in ends.iter().flat_map(|ends| &ends.outs).take(rows) {
                    for column in (0..width).step_by(V::LANES) {
                        V::load(out.add(column)).activate(step.activation).store(out.add(column), width - column);
                    }
                }
            }
        }
        batch.advance();
    }
}

/// The row axes, but for one without taps that goes innermost, with its length and strides. A tile along that axis is
/// addressed at once, which for narrow rows takes less time than a walk through them, and has the same taps outside.
fn with_inner_axis(rows: &[Axis], windows: usize) -> (Vec<Axis>, usize, [usize; ROLES]) {
    let length = |axis: &Axis| axis.length.at(windows);
    let is_small = |picture: &[Axis]| picture.iter().map(length).product::<usize>() <= SMALL_PICTURE;
    match rows {
        [outer @ .., inner] if inner.reach.is_none() => (outer.into(), length(inner), inner.strides),
        [inner, outer @ ..] if inner.reach.is_none() && is_small(outer) => (outer.into(), length(inner), inner.strides),
        _ => (rows.into(), 1, [0; ROLES]),
    }
}
