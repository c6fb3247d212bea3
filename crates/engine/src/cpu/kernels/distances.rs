//! Weighted sums of the distances between points: the columns of an activity map.

use super::{Job, map::Finisher, walk::Walk};
use crate::{
    cpu::vector::Vector,
    plan::{OUT, WEIGHT, X},
};

#[inline(always)]
pub unsafe fn run<V: Vector>(job: &Job<'_>, points: usize) {
    let (width, mut finisher) = (job.step.width(), Finisher::<V>::new(job.step, 1));
    let mut batch = Walk::new(&job.step.batch, job.windows, job.start);
    let mut row = Walk::new(&job.step.rows, job.windows, job.start);
    for _ in 0..batch.count {
        row.restart(batch.at);
        for _ in 0..row.count {
            for column in (0..width).step_by(V::LANES) {
                let mut sum = V::splat(0.0);
                for point in 0..points {
                    let (own, basis) = (row.at[X].add(4 * point), row.at[WEIGHT].add(3 * point * width + column));
                    let mut squares = V::splat(0.0);
                    for axis in 0..3 {
                        let apart = V::load(basis.add(axis * width)).sub(V::splat(*own.add(axis)));
                        squares = apart.mul_add(apart, squares);
                    }
                    sum = squares.sqrt().mul_add(V::splat(*own.add(3)), sum);
                }
                sum.store(row.at[OUT].add(column), width - column);
            }
            finisher.in_place(&row.at);
            row.advance();
        }
        batch.advance();
    }
}
