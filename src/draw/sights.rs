//! What each kind of network is given at one frame.

use fallscope_core::{Layout, Recording, Space};
use fallscope_models::{
    Error,
    networks::{JOINTS, WINDOW, cnn1d::Channels, posec3d::SIDE},
    sights::{self, Heatmap, Sight},
    tcn,
};
use fallscope_report::{Anchor, Colour, Figure, Paint, Shape};

use super::{
    figure, line, rect,
    skeleton::{Lens, side_colour},
    text,
};
use crate::{
    logic::camera::{Bounds, Camera, Orbit},
    messages::{Clip, Scene},
};

/// The seconds on each side of the frame that a picture is made from, by which the TCN's running means have settled.
const REACH: f64 = 4.0;
/// And the most frames, whatever the rate.
const FRAMES: usize = 1000;

/// The chosen person at `frame` as `sight` presents them. Blank where no network could read the poses.
pub fn draw(sight: Sight, clip: &Clip, scene: &Scene, frame: usize, size: [f32; 2]) -> Figure {
    let reach = scene.fps.frames(REACH).min(FRAMES);
    let first = frame.saturating_sub(reach);
    let recording = clip.excerpt(first..scene.frames.min(frame + reach + 1), scene.fps);
    let shapes = match sight {
        Sight::Joints => joints(&recording, frame - first, size),
        Sight::Table(channels) => table(&recording, frame - first, channels, size),
        Sight::Graph => graph(&recording, frame - first, size),
        Sight::Heatmaps => heatmap(&recording, frame - first, size),
        Sight::Map => Ok(super::activity_map::window::draw(clip, scene, frame, size)),
    };
    figure("What the model sees", size, shapes.unwrap_or_default())
}

/// The body on axes through its trunk, with a stroke for each joint's velocity.
fn joints(recording: &Recording, frame: usize, size: [f32; 2]) -> Result<Vec<Shape>, Error> {
    const EXTENT: f32 = 2.15;
    let (bounds, middle) =
        (Bounds { low: [-EXTENT, -EXTENT, 0.0], high: [EXTENT, EXTENT, 0.0] }, size.map(|side| side / 2.0));
    let camera = Camera::flat(bounds, middle, size);
    let at = |x: f32, y: f32| camera.project([x, y, 0.0]).0;
    let mut shapes = Vec::new();
    for step in (-2..=2_i8).map(f32::from) {
        shapes.extend([
            Shape::rule(at(step, -EXTENT), at(step, EXTENT)),
            Shape::rule(at(-EXTENT, step), at(EXTENT, step)),
        ]);
    }
    let mut pose = [[f32::NAN; 2]; JOINTS];
    for (&joint, seen) in tcn::JOINTS.iter().zip(sights::joints(recording, frame)?) {
        let (Some(index), Some([x, y, right, down])) = (Layout::Coco17.find(joint), seen) else { continue };
        pose[index] = [x, y];
        shapes.push(line([at(x, y), at(x + right * 0.4, y + down * 0.4)], 1.25, Paint::Ink));
    }
    let lens = Lens::new(Some(Layout::Coco17), Space::Pixels(None), bounds, middle, size, Orbit::default());
    shapes.extend(lens.thinner().body(pose.as_flattened(), None));
    shapes.push(Shape::Circle { centre: middle, radius: 2.5, paint: Paint::Ink });
    Ok(shapes)
}

fn blend(from: Colour, to: Colour, share: f32) -> Paint {
    let part = |index: usize| f32::from(from.0[index]) * (1.0 - share) + f32::from(to.0[index]) * share;
    Paint::Fixed(Colour([0, 1, 2].map(|index| part(index) as u8)))
}

/// The dark ground of a picture of numbers, the same in either theme.
const GROUND: Colour = Colour([0x14, 0x1b, 0x2e]);
const WARM: Colour = Colour([0xff, 0xd8, 0x4d]);
const COOL: Colour = Colour([0x5c, 0xb8, 0xff]);

/// A cell for each number: time runs across, and each kind of value has a band with a row for each joint.
fn table(recording: &Recording, frame: usize, channels: Channels, size: [f32; 2]) -> Result<Vec<Shape>, Error> {
    const LEFT: f32 = 20.0;
    const BOTTOM: f32 = 16.0;
    const LEVELS: i8 = 6;
    /// Each band's name, and the value at which its colour is full.
    const BANDS: [(&str, f32); 4] = [("x", 0.8), ("y", 1.0), ("Δx", 0.015), ("Δy", 0.015)];
    let (values, bands) = (sights::table(recording, frame, channels)?, channels.count() / JOINTS);
    let (band, column) = ((size[1] - BOTTOM) / bands as f32, (size[0] - LEFT) / WINDOW as f32);
    let row = (band - 3.0) / JOINTS as f32;
    let mut shapes = Vec::new();
    for (index, (name, _)) in BANDS.into_iter().take(bands).enumerate() {
        shapes.push(rect(LEFT, index as f32 * band, size[0] - LEFT, band - 3.0, Paint::Fixed(GROUND)));
        shapes.push(text([0.0, (index as f32 + 0.5) * band], name, Anchor::Start, Paint::Ink));
    }
    // One level after another, because changing a canvas's colour costs more than filling a cell.
    let levels = values.iter().enumerate().map(|(at, value)| value / BANDS[at % bands].1);
    let levels: Vec<_> = levels.map(|share| (share.clamp(-1.0, 1.0) * f32::from(LEVELS)).round() as i8).collect();
    for level in (-LEVELS..=LEVELS).filter(|&level| level != 0) {
        let paint = blend(GROUND, if level > 0 { WARM } else { COOL }, f32::from(level.abs()) / f32::from(LEVELS));
        shapes.extend((0..levels.len()).filter(|&at| levels[at] == level).map(|at| {
            let [time, joint, kind] = [at / channels.count(), at / bands % JOINTS, at % bands].map(|at| at as f32);
            rect(LEFT + time * column, kind * band + joint * row, column + 0.3, row + 0.3, paint)
        }));
    }
    let times = [
        (LEFT, "−1 s", Anchor::Start),
        (LEFT.midpoint(size[0]), "now", Anchor::Middle),
        (size[0], "+1 s", Anchor::End),
    ];
    shapes.extend(times.map(|(x, name, anchor)| text([x, size[1] - 7.0], name, anchor, Paint::Ink)));
    Ok(shapes)
}

/// This frame's graph in front of two earlier ones, like cards, with each node joined to itself in the next.
fn graph(recording: &Recording, frame: usize, [width, height]: [f32; 2]) -> Result<Vec<Shape>, Error> {
    const EARLIER: Paint = Paint::Fixed(Colour([0x9a, 0xa3, 0xb2]));
    let (nodes, edges) = (sights::nodes(recording, frame)?, sights::edges());
    // The network is given a joint without a score at the origin.
    let is_placed = |node: &&[f32; 3]| node[..2] != [0.0; 2];
    let bounds = |pose: &[[f32; 3]; JOINTS]| Bounds::around(pose.iter().filter(is_placed).map(|node| &node[..2]));
    let longest = nodes.iter().flat_map(|pose| bounds(pose).size()).fold(1e-6, f32::max);
    let scale = (width * 0.62).min(height * 0.72) / longest;
    let cards = [2, 1, 0].map(|back| {
        let (pose, shift) = (&nodes[WINDOW / 2 - 2 * back], 1.0 - back as f32);
        let (middle, centre) = ([width * (0.5 + 0.24 * shift), height * (0.5 + 0.12 * shift)], bounds(pose).centre());
        let place = |node: &[f32; 3]| [0, 1].map(|axis| middle[axis] + (node[axis] - centre[axis]) * scale);
        pose.each_ref().map(|node| Some(node).filter(is_placed).map(place))
    });
    let through_time = |joint: usize| cards.iter().filter_map(|card| card[joint]).collect::<Vec<_>>();
    let mut shapes: Vec<_> = (0..JOINTS).map(|joint| line(through_time(joint), 1.5, Paint::Faint)).collect();
    for (index, card) in cards.iter().enumerate() {
        let is_now = index + 1 == cards.len();
        let radius = (width.min(height) / 70.0).clamp(3.0, 7.0) * if is_now { 1.0 } else { 0.65 };
        let ends = edges.iter().filter_map(|&[parent, child]| Some([card[parent]?, card[child]?]));
        shapes.extend(ends.map(|ends| line(ends, radius / 2.2, if is_now { Paint::Ink } else { EARLIER })));
        for (joint, centre) in Layout::Coco17.joints().iter().zip(card) {
            let own = joint.side().map_or(Paint::Ink, |side| Paint::Fixed(side_colour(side)));
            let paint = if is_now { own } else { EARLIER };
            shapes.extend(centre.map(|centre| Shape::Circle { centre, radius, paint }));
        }
    }
    shapes.push(text([0.0, 8.0], "earlier", Anchor::Start, Paint::Ink));
    shapes.push(text([width, height - 8.0], "now", Anchor::End, Paint::Ink));
    Ok(shapes)
}

/// This frame's blobs, over the cells that they pass through in the window.
fn heatmap(recording: &Recording, frame: usize, [width, height]: [f32; 2]) -> Result<Vec<Shape>, Error> {
    let (Heatmap { cells, peaks }, side) = (sights::heatmap(recording, frame)?, width.min(height));
    let (left, top, step) = ((width - side) / 2.0, (height - side) / 2.0, side / SIDE as f32);
    let cell = |column: f32, row: f32, paint| rect(left + column * step, top + row * step, step, step, paint);
    let mut shapes = vec![rect(left, top, side, side, Paint::Fixed(GROUND))];
    let passed = peaks.iter().filter(|peak| peak[2] > 0.0).map(|peak| [peak[0].round(), peak[1].round()]);
    let passed = passed.filter(|place| place.iter().all(|at| (0.0..SIDE as f32).contains(at)));
    shapes.extend(passed.map(|[column, row]| cell(column, row, blend(GROUND, COOL, 0.22))));
    let warm = cells.iter().enumerate().filter(|(_, heat)| **heat > 0.03);
    let paint = |heat: f32| blend(GROUND, WARM, heat.min(1.0).sqrt());
    shapes.extend(warm.map(|(at, &heat)| cell((at % SIDE) as f32, (at / SIDE) as f32, paint(heat))));
    Ok(shapes)
}
