//! Element-wise work and pools.

use super::{
    Job, Pointers,
    walk::{Stencil, Walk},
};
use crate::{
    cpu::vector::{MOST_LANES, Vector},
    plan::{ADDEND, OUT, SCALE, SHIFT, Step, X},
};

#[inline(always)]
pub unsafe fn run<V: Vector>(job: &Job<'_>) {
    let step = job.step;
    let (stencil, pools) = (Stencil::new(step), step.rows.iter().any(|axis| axis.reach.is_some()));
    let (width, stride) = (step.width(), step.columns.strides[X]);
    let mut sources = Vec::with_capacity(stencil.distances.len());
    let mut batch = Walk::new(&step.batch, job.windows, job.start);
    let mut row = Walk::new(&step.rows, job.windows, job.start);
    for _ in 0..batch.count {
        row.restart(batch.at);
        for _ in 0..row.count {
            if pools {
                let interior = stencil.is_interior(&row);
                let inside = (0..stencil.distances.len()).filter(|&tap| interior || stencil.is_inside(&row, tap));
                sources.clear();
                sources.extend(inside.map(|tap| row.at[X].wrapping_add(stencil.distances[tap])));
                for column in (0..width).step_by(V::LANES) {
                    let mut top = V::splat(f32::NEG_INFINITY);
                    for &source in &sources {
                        top = top.max(read(source, stride, column, width));
                    }
                    top.store(row.at[OUT].add(column), width - column);
                }
                finish_in_place::<V>(step, &row.at);
            } else {
                finish::<V>(step, &row.at, row.at[X], stride);
            }
            row.advance();
        }
        batch.advance();
    }
}

/// Finishes a row that is already in the output.
#[inline(always)]
pub unsafe fn finish_in_place<V: Vector>(step: &Step, at: &Pointers) {
    if step.activation.is_some() || [SCALE, SHIFT, ADDEND].iter().any(|&role| !at[role].is_null()) {
        finish::<V>(step, at, at[OUT], 1);
    }
}

/// Writes one row of the output from its values.
#[inline(always)]
unsafe fn finish<V: Vector>(step: &Step, at: &Pointers, values: *const f32, stride: usize) {
    let (width, strides, activation, at) = (step.width(), step.columns.strides, step.activation, *at);
    let mut column = 0;
    while column < width {
        let mut value: V = read(values, stride, column, width);
        if !at[SCALE].is_null() {
            value = value.mul(read(at[SCALE], strides[SCALE], column, width));
        }
        if !at[SHIFT].is_null() {
            value = value.add(read(at[SHIFT], strides[SHIFT], column, width));
        }
        if !at[ADDEND].is_null() {
            value = value.add(read(at[ADDEND], strides[ADDEND], column, width));
        }
        value.activate(activation).store(at[OUT].add(column), width - column);
        column += V::LANES;
    }
}

/// A vector of a row from `column` on. Lanes past the row's end hold anything.
#[inline(always)]
unsafe fn read<V: Vector>(row: *const f32, stride: usize, column: usize, width: usize) -> V {
    if stride == 1 {
        return V::load(row.add(column));
    }
    if stride == 0 {
        return V::splat(*row);
    }
    let mut lanes = [0.0; MOST_LANES];
    for (lane, value) in lanes[..V::LANES].iter_mut().enumerate() {
        *value = *row.add((column + lane).min(width - 1) * stride);
    }
    V::load(lanes.as_ptr())
}
