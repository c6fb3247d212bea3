//! Element-wise work and pools, and the finish that every kernel but the product shares.

use std::marker::PhantomData;

use fallscope_graph::Unary;

use super::{
    Job, Pointers,
    walk::{Stencil, Walk},
};
use crate::{
    cpu::vector::{MOST_LANES, Vector},
    plan::{ADDEND, OUT, SCALE, SHIFT, Step, X},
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
    let (stencil, pools) = (Stencil::new(&step.rows), step.rows.iter().any(|axis| axis.reach.is_some()));
    let mut finisher = Finisher::<V>::new(step, if pools { 1 } else { step.columns.strides[X] });
    let mut sources = vec![std::ptr::null_mut(); stencil.distances.len()];
    let mut batch = Walk::new(&step.batch, job.windows, job.start);
    let mut row = Walk::new(&step.rows, job.windows, job.start);
    for _ in 0..batch.count {
        row.restart(batch.at);
        for _ in 0..row.count {
            if pools {
                let (interior, mut inside) = (stencil.is_interior(&row), 0);
                for (tap, &distance) in stencil.distances.iter().enumerate() {
                    sources[inside] = row.at[X].wrapping_add(distance);
                    inside += usize::from(interior || stencil.is_inside(&row, tap));
                }
                for column in (0..finisher.width).step_by(V::LANES) {
                    let mut top = V::splat(f32::NEG_INFINITY);
                    for source in &sources[..inside] {
                        top = top.max(V::load(source.add(column)));
                    }
                    top.store(row.at[OUT].add(column), finisher.width - column);
                }
                finisher.in_place(&row.at);
            } else {
                finisher.write(row.at[X], &row.at);
            }
            row.advance();
        }
        batch.advance();
    }
}

impl<V: Vector> Finisher<V> {
    /// For values that lie `stride` apart.
    pub fn new(step: &Step, stride: usize) -> Self {
        let (width, own) = (step.width(), step.columns.strides);
        let strides = [stride, own[SCALE], own[SHIFT], own[ADDEND]];
        let longest = if strides.iter().any(|&stride| stride > 1) { width } else { 0 };
        let matters = step.activation.is_some() || step.operands[SCALE..].iter().any(Option::is_some);
        let rows = vec![0.0; 4 * (longest + MOST_LANES)];
        Self { width, activation: step.activation, strides, rows, matters, vector: PhantomData }
    }

    /// Finishes a row that is already in the output.
    #[inline(always)]
    pub unsafe fn in_place(&mut self, at: &Pointers) {
        if self.matters {
            self.write(at[OUT], at);
        }
    }

    #[inline(always)]
    unsafe fn write(&mut self, values: *const f32, at: &Pointers) {
        let x = self.contiguous(0, values, &ZEROS);
        if !self.matters {
            for column in (0..self.width).step_by(V::LANES) {
                V::load(x.0.add(column & x.1)).store(at[OUT].add(column), self.width - column);
            }
            return;
        }
        let (scale, shift) = (self.contiguous(1, at[SCALE], &ONES), self.contiguous(2, at[SHIFT], &ZEROS));
        let operands = [x, scale, shift, self.contiguous(3, at[ADDEND], &ZEROS)];
        match self.activation {
            None => self.along(operands, at[OUT], None),
            Some(Unary::Relu) => self.along(operands, at[OUT], Some(Unary::Relu)),
            other => self.along(operands, at[OUT], other),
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
        [x, scale, shift, addend]: [(*const f32, usize); 4],
        out: *mut f32,
        activation: Option<Unary>,
    ) {
        let (width, mut column) = (self.width, 0);
        while column < width {
            let sum = V::load(shift.0.add(column & shift.1)).add(V::load(addend.0.add(column & addend.1)));
            let value = V::load(x.0.add(column & x.1)).mul_add(V::load(scale.0.add(column & scale.1)), sum);
            value.activate(activation).store(out.add(column), width - column);
            column += V::LANES;
        }
    }
}
