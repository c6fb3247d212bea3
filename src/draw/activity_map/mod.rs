//! The activity map: along the timeline, as the window that the network reads, and how its basis was chosen.

pub mod basis;
pub mod row;
pub mod window;

use fallscope_pipeline::maps::{BONES, JOINTS, Picture, Pose, SIDE};
use fallscope_report::{Area, Colour, Figure, Paint, Shape};

use super::{figure, line, rect, skeleton::side_colour};

/// Marks the basis pose that is nearest. No shade of the map is close to it.
const NEAREST: Paint = Paint::Fixed(Colour([0x00, 0xc2, 0xb2]));
const SHADES: u8 = 48;

/// From black for the least to white for the most, as in the paper, but through colours, which show small steps.
fn shade(level: u8) -> Paint {
    const STOPS: [[u8; 3]; 6] =
        [[4, 2, 16], [62, 18, 112], [168, 44, 118], [242, 102, 72], [254, 194, 104], [255, 255, 244]];
    let place = f32::from(level) / f32::from(SHADES - 1) * (STOPS.len() - 1) as f32;
    let stop = (place as usize).min(STOPS.len() - 2);
    let part = |channel: usize| {
        let [from, to] = [stop, stop + 1].map(|own| f32::from(STOPS[own][channel]));
        (from + (to - from) * (place - stop as f32)).round() as u8
    };
    Paint::Fixed(Colour([0, 1, 2].map(part)))
}

/// A grid of values, given column after column, that fills an area. NaN is left blank.
fn cells(values: &[f32], rows: usize, [least, most]: [f32; 2], area: Area) -> Vec<Shape> {
    let level = |value: f32| {
        let share = ((value - least) / (most - least)).clamp(0.0, 1.0);
        (!value.is_nan()).then(|| (share * f32::from(SHADES - 1)).round() as u8)
    };
    let levels: Vec<_> = values.iter().map(|&value| level(value)).collect();
    // A middle shade underneath hides the seams that a canvas leaves where a unit is no whole number of pixels.
    let ground: Vec<_> = levels.iter().step_by(rows).map(|level| level.and(Some(SHADES / 2))).collect();
    [runs(&ground, 1, area, shade), runs(&levels, rows, area, shade)].concat()
}

/// Equal neighbours in a row make one rectangle, and those of one level come together, because changing a canvas's
/// colour costs more than filling a cell. Edges lie on whole units, where they leave no seams.
fn runs(levels: &[Option<u8>], rows: usize, area: Area, paint: fn(u8) -> Paint) -> Vec<Shape> {
    let columns = levels.len() / rows;
    let x = |column: usize| (area.x + area.width * column as f32 / columns as f32).round();
    let y = |row: usize| (area.y + area.height * row as f32 / rows as f32).round();
    let mut by_level = vec![Vec::new(); 256];
    for row in 0..rows {
        let mut first = 0;
        for end in 1..=columns {
            let level = levels[first * rows + row];
            if end == columns || levels[end * rows + row] != level {
                if let Some(level) = level {
                    let (width, height) = (x(end) - x(first), y(row + 1) - y(row));
                    by_level[usize::from(level)].push(rect(x(first), y(row), width, height, paint(level)));
                }
                first = end;
            }
        }
    }
    by_level.concat()
}

/// An aligned pose in the middle of a square, in which a standing person just fits. 3D poses are seen from a little
/// above and to the side, so that each direction of lying shows.
fn stick(pose: &Pose, centre: [f32; 2], side: f32, plain: Option<Paint>) -> Vec<Shape> {
    let seen = pose.map(|[x, y, z]| [x + 0.5 * z, 0.25 * z - y]);
    let [low, high] =
        [f32::min, f32::max].map(|end| [0, 1].map(|axis| seen.iter().map(|at| at[axis]).fold(f32::NAN, end)));
    let scale = side * 0.85 / (high[0] - low[0]).max(high[1] - low[1]).max(1.0);
    let at =
        |joint: usize| [0, 1].map(|axis| centre[axis] + (seen[joint][axis] - low[axis].midpoint(high[axis])) * scale);
    let paint = |joint: usize| plain.or(JOINTS[joint].side().map(|own| Paint::Fixed(side_colour(own))));
    let stroke = (side / 24.0).max(1.1);
    let bones = BONES.iter().filter(|&&(inner, outer)| !(seen[inner][0] + seen[outer][0]).is_nan());
    let bones = bones.map(|&(inner, outer)| line([at(inner), at(outer)], stroke, paint(outer).unwrap_or(Paint::Ink)));
    let head = Shape::Circle { centre: at(3), radius: stroke * 1.7, paint: plain.unwrap_or(Paint::Ink) };
    bones.chain((!seen[3][0].is_nan()).then_some(head)).collect()
}

fn outline(Area { x, y, width, height }: Area, stroke: f32, paint: Paint) -> Shape {
    line([[x, y], [x + width, y], [x + width, y + height], [x, y + height], [x, y]], stroke, paint)
}

/// The picture that `fallscope map` writes, a unit to a pixel.
pub fn shared(picture: &Picture) -> Figure {
    let [width, height] = picture.size.map(|side| side as f32);
    let levels: Vec<_> = picture.columns.as_flattened().iter().copied().map(Some).collect();
    let shapes = runs(&levels, SIDE, Area { x: 0.0, y: 0.0, width, height }, |grey| Paint::Fixed(Colour([grey; 3])));
    figure("Activity map", [width, height], shapes)
}
