//! The poses of a basis, and the matrices by which they were chosen and ordered.

use fallscope_pipeline::maps::SIDE;
use fallscope_report::{Anchor, Area, Figure, Paint};

use super::{cells, stick};
use crate::{
    draw::{figure, text},
    messages::Mapped,
};

/// The rows' poses from first to last, in as many lines as the picture's shape asks for.
pub fn poses(mapped: &Mapped, [width, height]: [f32; 2]) -> Figure {
    let across = if width > 2.0 * height { 16 } else { 8 };
    let (each, tall) = (width / across as f32, height / (SIDE / across) as f32);
    let mut shapes = Vec::new();
    for (row, pose) in mapped.basis().iter().enumerate() {
        let (x, y) = (each * ((row % across) as f32 + 0.5), tall * (row / across) as f32);
        shapes.extend(stick(pose, [x, y + (tall - 16.0) / 2.0], each.min(tall - 16.0), None));
        let name = if each > 72.0 { format!("{} {}", row + 1, mapped.postures[row]) } else { (row + 1).to_string() };
        shapes.push(text([x, y + tall - 9.0], name, Anchor::Middle, Paint::Ink));
    }
    figure("Basis poses", [width, height], shapes)
}

/// The correlations at a stage, or else the distances. A kind has one scale at all stages.
pub fn matrix(mapped: &Mapped, stage: usize, correlations: bool, [width, height]: [f32; 2]) -> Figure {
    let own = &mapped.stages[stage];
    let (values, range) = match correlations {
        true => (own.correlation.0.to_vec(), [-1.0, 1.0]),
        false => {
            (own.distances.0.to_vec(), [0.0, mapped.stages[0].distances.0.to_vec().into_iter().fold(1e-3, f32::max)])
        }
    };
    figure("Matrix", [width, height], cells(&values, own.count, range, Area { x: 0.0, y: 0.0, width, height }))
}
