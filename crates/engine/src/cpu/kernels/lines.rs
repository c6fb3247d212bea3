//! Functions of whole rows.

use std::slice;

use fallscope_graph::NORM_EPSILON;

use super::{Job, map::Finisher, walk::Walk};
use crate::{
    cpu::vector::Vector,
    plan::{Line, OUT, X},
};

#[inline(always)]
pub unsafe fn run<V: Vector>(job: &Job<'_>, line: Line, length: usize, scratch: &mut Vec<f32>) {
    scratch.resize(length, 0.0);
    let mut finisher = Finisher::<V>::new(job.step, 1);
    let mut batch = Walk::new(&job.step.batch, job.windows, job.start);
    let mut row = Walk::new(&job.step.rows, job.windows, job.start);
    for _ in 0..batch.count {
        row.restart(batch.at);
        for _ in 0..row.count {
            let x = slice::from_raw_parts(row.at[X], length);
            let out = slice::from_raw_parts_mut(row.at[OUT], job.step.width());
            match line {
                Line::Max => out[0] = largest(x),
                Line::Softmax => {
                    let share = exponentials::<V>(row.at[X], largest(x), out).recip();
                    out.iter_mut().for_each(|value| *value *= share);
                }
                Line::LogSumExp => {
                    let top = largest(x);
                    out[0] = top + exponentials::<V>(row.at[X], top, scratch).ln();
                }
                Line::Standardise => {
                    let mean = sum(x, |value| value) / length as f32;
                    let variance = sum(x, |value| (value - mean) * (value - mean)) / length as f32;
                    let scale = (variance + NORM_EPSILON).sqrt().recip();
                    out.iter_mut().zip(x).for_each(|(own, value)| *own = (value - mean) * scale);
                }
                Line::Links(count) => links(x, count, out),
            }
            finisher.in_place(&row.at);
            row.advance();
        }
        batch.advance();
    }
}

/// Writes `e^(x − top)`, and gives its sum.
#[inline(always)]
unsafe fn exponentials<V: Vector>(x: *const f32, top: f32, out: &mut [f32]) -> f32 {
    for column in (0..out.len()).step_by(V::LANES) {
        V::load(x.add(column)).add(V::splat(-top)).exp().store(out.as_mut_ptr().add(column), out.len() - column);
    }
    sum(out, |value| value)
}

/// Lowers a bar from one distinct value to the next until `count` values reach it.
#[inline(always)]
fn links(x: &[f32], count: usize, out: &mut [f32]) {
    let (mut bar, mut reaching) = (f32::INFINITY, 0.0);
    for _ in 0..count {
        if reaching < count as f32 {
            bar = fold(x, f32::NEG_INFINITY, |value| if value < bar { value } else { f32::NEG_INFINITY }, larger);
            reaching = sum(x, |value| f32::from(value >= bar));
        }
    }
    let link = reaching.sqrt().recip();
    out.iter_mut().zip(x).for_each(|(own, &value)| *own = if value >= bar { link } else { 0.0 });
}

#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    if a < b { b } else { a }
}

#[inline(always)]
fn largest(x: &[f32]) -> f32 {
    fold(x, f32::NEG_INFINITY, |value| value, larger)
}

#[inline(always)]
fn sum(x: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    fold(x, 0.0, term, |a, b| a + b)
}

/// Folds in separate lanes, which the compiler turns into vectors.
#[inline(always)]
fn fold(x: &[f32], neutral: f32, term: impl Fn(f32) -> f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    const LANES: usize = 8;
    let (chunks, rest) = x.as_chunks::<LANES>();
    let mut lanes = [neutral; LANES];
    for chunk in chunks {
        for (lane, &value) in lanes.iter_mut().zip(chunk) {
            *lane = join(*lane, term(value));
        }
    }
    lanes.into_iter().chain(rest.iter().map(|&value| term(value))).fold(neutral, &join)
}
