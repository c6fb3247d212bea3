//! A convolution of heatmaps: each cell of each joint's blob adds its taps to the outputs around it.

use std::{ops::Range, slice};

use fallscope_graph::{HEATMAP_MIN_SCORE, HEATMAP_SIGMA, Taps};

use super::{Job, map::Finisher, walk::Walk};
use crate::{
    cpu::vector::Vector,
    network::Splat,
    plan::{OUT, WEIGHT, X},
};

#[inline(always)]
pub unsafe fn run<V: Vector>(job: &Job<'_>, splat: Splat, joints: usize) {
    let (step, Splat { side, flipped, taps }) = (job.step, splat);
    let (width, [rows, columns]) = (step.width(), [0, 1].map(|axis| step.rows[axis].length.first));
    let mut finisher = Finisher::<V>::new(step, 1);
    let mut frame = Walk::new(&step.batch, job.windows, job.start);
    let mut pixel = Walk::new(&step.rows, job.windows, job.start);
    for _ in 0..frame.count {
        frame.at[OUT].write_bytes(0, rows * columns * width);
        for (joint, &[x, y, score]) in slice::from_raw_parts(frame.at[X].cast::<[f32; 3]>(), joints).iter().enumerate()
        {
            if score < HEATMAP_MIN_SCORE {
                continue;
            }
            for (row, column) in cells(y, side).flat_map(|row| cells(x, side).map(move |column| (row, column))) {
                let distance = (column as f32 - x).powi(2) + (row as f32 - y).powi(2);
                let heat = V::splat(score * (-distance / 2.0 / (HEATMAP_SIGMA * HEATMAP_SIGMA) as f32).exp());
                let column = if flipped { side - 1 - column } else { column };
                for out_row in readers(taps[0], row, rows) {
                    for out_column in readers(taps[1], column, columns) {
                        let tap =
                            (row + taps[0].padding - out_row) * taps[1].size + column + taps[1].padding - out_column;
                        let weight = frame.at[WEIGHT].add((tap * joints + joint) * width);
                        let out = frame.at[OUT].add((out_row * columns + out_column) * width);
                        for own in (0..width).step_by(V::LANES) {
                            heat.mul_add(V::load(weight.add(own)), V::load(out.add(own)))
                                .store(out.add(own), width - own);
                        }
                    }
                }
            }
        }
        pixel.restart(frame.at);
        for _ in 0..pixel.count {
            finisher.in_place(&pixel.at);
            pixel.advance();
        }
        frame.advance();
    }
}

/// The rows or columns of a blob.
fn cells(centre: f32, side: usize) -> Range<usize> {
    let [first, last] = [-3.0, 3.0].map(|sigmas| (f64::from(centre) + sigmas * HEATMAP_SIGMA) as i64);
    first.clamp(0, side as i64) as usize..(last.clamp(-1, side as i64 - 1) + 1) as usize
}

/// The outputs that read a position.
fn readers(taps: Taps, position: usize, outputs: usize) -> Range<usize> {
    let end = position + taps.padding + 1;
    end.saturating_sub(taps.size)..end.min(outputs)
}
