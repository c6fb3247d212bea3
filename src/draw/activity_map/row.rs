//! The map as a row of the timeline, with each of its own rows' basis pose beside it.

use fallscope_pipeline::maps::SIDE;
use fallscope_report::{Area, Colour, Paint, Shape};

use super::{NEAREST, cells, outline, stick};
use crate::{
    draw::{line, rect},
    logic::viewport::Viewport,
    messages::Mapped,
};

/// The height of one of the map's rows.
const ROW: f32 = 7.0;
/// The height of the map.
pub const HEIGHT: f32 = ROW * SIDE as f32;
/// A pose is four rows tall, so the poses of neighbouring rows stand side by side.
const ABREAST: usize = 4;

/// The row at a depth below the map's top.
pub fn row_at(depth: f32) -> usize {
    ((depth / ROW) as usize).min(SIDE - 1)
}

/// The square of a row's pose, left of the map. The first and the last poses are kept inside its height.
fn place(row: usize, map: Area) -> Area {
    let across = (map.x - 8.0) / ABREAST as f32;
    let side = across.min(ROW * ABREAST as f32 - 3.0);
    let y = map.y + (map.height - side) * row as f32 / (SIDE - 1) as f32;
    Area { x: across * (row % ABREAST) as f32 + 1.0, y, width: side, height: side }
}

fn middle(row: usize, map: Area) -> f32 {
    map.y + (row as f32 + 0.5) * ROW
}

/// From a row's pose to the row.
fn leader(row: usize, map: Area, stroke: f32, paint: Paint) -> Shape {
    let own = place(row, map);
    line([[own.x + own.width, own.y + own.height / 2.0], [map.x, middle(row, map)]], stroke, paint)
}

/// The frames in view, a trace of the row that is nearest in each, and the poses.
pub fn draw(mapped: &Mapped, view: Viewport, area: Area) -> Vec<Shape> {
    let count = area.width as usize;
    let frames = (0..count).map(|x| view.frame((x as f64 + 0.5) / count as f64) as usize);
    let values: Vec<_> =
        frames.flat_map(|frame| mapped.column(frame).unwrap_or_else(|| vec![f32::NAN; SIDE])).collect();
    let mut shapes = cells(&values, SIDE, mapped.range, area);

    let nearest =
        |column: &[f32]| (0..SIDE).min_by(|&a, &b| column[a].total_cmp(&column[b])).filter(|_| !column[0].is_nan());
    let (trace, mut x) = (values.chunks(SIDE).map(nearest).collect::<Vec<_>>(), area.x);
    for run in trace.chunk_by(|a, b| a == b) {
        let width = area.width * run.len() as f32 / count as f32;
        shapes.extend(run[0].map(|row| rect(x, middle(row, area) - 1.0, width, 2.0, NEAREST)));
        x += width;
    }
    for (row, pose) in mapped.basis().iter().enumerate() {
        let Area { x, y, width, .. } = place(row, area);
        shapes.push(leader(row, area, 1.0, Paint::Faint));
        shapes.extend(stick(pose, [x + width / 2.0, y + width / 2.0], width, Some(Paint::Ink)));
    }
    shapes
}

/// At the playhead: the columns from `window[0]` to `window[1]` that the network reads, and the nearest pose.
pub fn marks(mapped: &Mapped, frame: usize, x: Option<f32>, window: [f32; 2], area: Area) -> Vec<Shape> {
    let [from, to] = window;
    let bright = Paint::Fixed(Colour([255; 3]));
    let read = (to - from > 6.0).then(|| outline(Area { x: from, width: to - from, ..area }, 1.25, bright));
    let mut shapes = Vec::from_iter(read);
    shapes.extend(x.map(|x| line([[x, area.y], [x, area.y + area.height]], 2.0, bright)));
    if let Some(&(row, _)) = mapped.nearest(frame).first() {
        shapes.extend([outline(place(row, area), 1.5, NEAREST), leader(row, area, 1.5, NEAREST)]);
        shapes.extend(x.map(|x| Shape::Circle { centre: [x, middle(row, area)], radius: 4.5, paint: NEAREST }));
    }
    shapes
}
