//! Element-wise work and pools, and the finish that every kernel but the product shares.

use std::marker::PhantomData;

use fallscope_graph::Unary;

use super::{
    Job, Pointers,
    walk::{Stencil, Walk},
};
use crate::{
    cpu::vector::{MOST_LANES, Vector},
    plan::{ADDEND, Axis, OUT, ROLES, SCALE, SHIFT, Step, X},
};

static ONES: [f32; MOST_LANES] = [1.0; MOST_LANES];
static ZEROS: [f32; MOST_LANES] = [0.0; MOST_LANES];

/// Finishes the rows of a step. Each operand is first made a row of contiguous values or one vector for all columns,
/// so that the loop along the row has no branches.
pub struct Finisher<V> {
    width: usize,
    activation: Option<Unary>,
    /// Of the value, the scale, the shift and the addend.
    strides: [usize; 4],
    /// Where those that are not contiguous are copied to.
    rows: Vec<f32>,
    /// Whether a finish changes anything.
    matters: bool,
    vector: PhantomData<V>,
}

#[inline(always)]
pub unsafe fn run<V: Vector>(job: &Job<'_>) {
    let step = job.step;
    if step.rows.iter().any(|axis| axis.reach.is_some()) {
        return pool::<V>(job);
    }
    let mut finisher = Finisher::<V>::new(step, step.columns.strides[X]);
    // Rows are often a vector or two, so the innermost axis gets a loop of its own where its operands allow.
    let (outer, count, strides) = match step.rows.split_last() {
        Some((inner, outer)) if finisher.can_follow(inner) => (outer, inner.length.at(job.windows), inner.strides),
        _ => (&step.rows[..], 1, [0; ROLES]),
    };
    let mut batch = Walk::new(&step.batch, job.windows, job.start);
    let mut row = Walk::new(outer, job.windows, job.start);
    for _ in 0..batch.count {
        row.restart(batch.at);
        for _ in 0..row.count {
            finisher.write(row.at[X], &row.at, count, &strides);
            row.advance();
        }
        batch.advance();
    }
}

#[inline(always)]
unsafe fn pool<V: Vector>(job: &Job<'_>) {
    let (mut stencil, mut finisher) = (Stencil::new(&job.step.rows), Finisher::<V>::new(job.step, 1));
    let mut lowest = vec![f32::NEG_INFINITY; finisher.width + MOST_LANES];
    let mut sources = vec![std::ptr::null_mut(); stencil.distances.len()];
    let mut batch = Walk::new(&job.step.batch, job.windows, job.start);
    let mut row = Walk::new(&job.step.rows, job.windows, job.start);
    for _ in 0..batch.count {
        row.restart(batch.at);
        for _ in 0..row.count {
            stencil.look_at(&row);
            for (tap, source) in sources.iter_mut().enumerate() {
                *source = stencil.source(&row, tap, lowest.as_mut_ptr());
            }
            for column in (0..finisher.width).step_by(V::LANES) {
                let mut top = V::splat(f32::NEG_INFINITY);
                for source in &sources {
                    top = top.max(V::load(source.add(column)));
                }
                top.store(row.at[OUT].add(column), finisher.width - column);
            }
            finisher.in_place(&row.at);
            row.advance();
        }
        batch.advance();
    }
}

impl<V: Vector> Finisher<V> {
    /// For values that lie `stride` apart.
    pub fn new(step: &Step, stride: usize) -> Self {
        let (width, own) = (step.width(), step.columns.strides);
        // A row of one value is contiguous whatever its stride.
        let strides = [X, SCALE, SHIFT, ADDEND].map(|role| match role {
            _ if width == 1 && step.operands[role].is_some() => 1,
            X => stride,
            _ => own[role],
        });
        let longest = if strides.iter().any(|&stride| stride > 1) { width } else { 0 };
        let matters = step.activation.is_some() || step.operands[SCALE..].iter().any(Option::is_some);
        let rows = vec![0.0; 4 * (longest + MOST_LANES)];
        Self { width, activation: step.activation, strides, rows, matters, vector: PhantomData }
    }

    /// Whether [`Self::write`] can take several rows along this axis: each operand is contiguous, or the same for all.
    fn can_follow(&self, axis: &Axis) -> bool {
        [X, SCALE, SHIFT, ADDEND].iter().zip(self.strides).all(|(&role, own)| own == 1 || axis.strides[role] == 0)
    }

    /// Finishes a row that is already in the output.
    #[inline(always)]
    pub unsafe fn in_place(&mut self, at: &Pointers) {
        self.rows_in_place(at, 1, &[0; ROLES]);
    }

    /// The same for `count` rows that lie `strides` apart, along an axis that it can follow.
    #[inline(always)]
    pub unsafe fn rows_in_place(&mut self, at: &Pointers, count: usize, strides: &[usize; ROLES]) {
        if self.matters {
            let mut strides = *strides;
            strides[X] = strides[OUT];
            self.write(at[OUT], at, count, &strides);
        }
    }

    #[inline(always)]
    unsafe fn write(&mut self, values: *const f32, at: &Pointers, count: usize, strides: &[usize; ROLES]) {
        let (mut x, mut out, width) = (self.contiguous(0, values, &ZEROS), at[OUT], self.width);
        if !self.matters {
            for _ in 0..count {
                for column in (0..width).step_by(V::LANES) {
                    V::load(x.0.add(column & x.1)).store(out.add(column), width - column);
                }
                (x.0, out) = (x.0.wrapping_add(strides[X]), out.wrapping_add(strides[OUT]));
            }
            return;
        }
        let (scale, shift) = (self.contiguous(1, at[SCALE], &ONES), self.contiguous(2, at[SHIFT], &ZEROS));
        let operands = [x, scale, shift, self.contiguous(3, at[ADDEND], &ZEROS)];
        match self.activation {
            None => self.along(operands, out, count, strides, None),
            Some(Unary::Relu) => self.along(operands, out, count, strides, Some(Unary::Relu)),
            other => self.along(operands, out, count, strides, other),
        }
    }

    /// An operand's row, and a mask for columns that keeps a broadcast one at its first vector.
    #[inline(always)]
    unsafe fn contiguous(&mut self, number: usize, row: *const f32, neutral: &[f32]) -> (*const f32, usize) {
        let stride = self.strides[number];
        if stride == 1 {
            return (row, usize::MAX);
        } else if row.is_null() {
            return (neutral.as_ptr(), 0);
        }
        let copy = self.rows.as_mut_ptr().add(self.rows.len() / 4 * number);
        if stride == 0 {
            V::splat(*row).store(copy, V::LANES);
            return (copy, 0);
        }
        (0..self.width).for_each(|column| *copy.add(column) = *row.add(column * stride));
        (copy, usize::MAX)
    }

    #[inline(always)]
    unsafe fn along(
        &self,
        [mut x, mut scale, mut shift, mut addend]: [(*const f32, usize); 4],
        mut out: *mut f32,
        count: usize,
        strides: &[usize; ROLES],
        activation: Option<Unary>,
    ) {
        for _ in 0..count {
            let (width, mut column) = (self.width, 0);
            while column < width {
                let sum = V::load(shift.0.add(column & shift.1)).add(V::load(addend.0.add(column & addend.1)));
                let value = V::load(x.0.add(column & x.1)).mul_add(V::load(scale.0.add(column & scale.1)), sum);
                value.activate(activation).store(out.add(column), width - column);
                column += V::LANES;
            }
            (x.0, out) = (x.0.wrapping_add(strides[X]), out.wrapping_add(strides[OUT]));
            (scale.0, shift.0) = (scale.0.wrapping_add(strides[SCALE]), shift.0.wrapping_add(strides[SHIFT]));
            addend.0 = addend.0.wrapping_add(strides[ADDEND]);
        }
    }
}
