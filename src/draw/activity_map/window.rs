//! What the network reads at one frame, over the pose of that frame and the basis poses nearest to it.

use fallscope_pipeline::maps::{self, Pose, SIDE};
use fallscope_report::{Anchor, Area, Paint, Shape};

use super::{NEAREST, cells, outline, stick};
use crate::{
    draw::{rect, text},
    messages::{Clip, Mapped, Scene},
};

/// The basis poses that are shown.
const SHOWN: usize = 3;
/// The seconds on each side from which the person's height is judged, for drawing them.
const REACH: f64 = 2.0;
const CAPTION: f32 = 15.0;

fn own_pose(mapped: &Mapped, clip: &Clip, scene: &Scene, frame: usize) -> Option<Pose> {
    let reach = scene.fps.frames(REACH);
    let first = frame.saturating_sub(reach);
    let recording = clip.excerpt(first..scene.frames.min(frame + reach + 1), scene.fps);
    maps::aligned(&recording, 0, mapped.dims).ok()?.0.get(frame - first).copied().filter(maps::is_seen)
}

fn window(mapped: &Mapped, scene: &Scene, frame: usize, area: Area) -> Vec<Shape> {
    let seconds = mapped.window_rate.seconds(SIDE / 2);
    let reach = scene.fps.frames(2.0 * seconds) + 1;
    let first = frame.saturating_sub(reach);
    let footage = mapped.excerpt(first..frame + reach, scene.fps).into_footage(mapped.window_rate);
    let start = ((frame - first) as f64 / footage.pace()).round() as isize - SIDE as isize / 2;
    let mut shapes = cells(&footage.clip(start..start + SIDE as isize).coords, SIDE, mapped.range, area);

    let (cell, y) = (area.width / SIDE as f32, area.y + area.height + CAPTION / 2.0 + 1.0);
    let now = Area { x: area.x + cell * (SIDE / 2) as f32, width: cell, ..area };
    shapes.push(rect(now.x, area.y + area.height, cell, 3.0, Paint::Ink));
    if let Some(&(row, _)) = mapped.nearest(frame).first() {
        shapes.push(outline(Area { y: area.y + cell * row as f32, height: cell, ..now }, 2.0, NEAREST));
    }
    if area.width > 90.0 {
        shapes.push(text([area.x, y], format!("−{seconds:.1} s"), Anchor::Start, Paint::Ink));
        shapes.push(text([area.x + area.width, y], format!("+{seconds:.1} s"), Anchor::End, Paint::Ink));
    }
    shapes
}

/// In a wide picture the poses stand right of the window, and otherwise below it.
pub fn draw(clip: &Clip, scene: &Scene, frame: usize, [width, height]: [f32; 2]) -> Vec<Shape> {
    let Some(mapped) = &scene.map else { return Vec::new() };
    let is_wide = width > 1.25 * height;
    let (across, down) = if is_wide && width < 2.5 * height { (2, 2) } else { (SHOWN + 1, 1) };
    let (side, room) = if is_wide {
        let side = (height - CAPTION).min(width * 0.55);
        (
            side,
            Area {
                x: side + 8.0,
                y: 0.0,
                width: (width - side - 8.0).min(across as f32 * (height / down as f32).max(70.0)),
                height,
            },
        )
    } else {
        let poses = (width / 4.0 + CAPTION).min(height * 0.36);
        ((height - poses - CAPTION).min(width), Area { x: 0.0, y: height - poses, width, height: poses })
    };
    let x = (width - if is_wide { room.x + room.width } else { side }) / 2.0;
    let room = Area { x: room.x + if is_wide { x } else { 0.0 }, ..room };
    let mut shapes = window(mapped, scene, frame, Area { x, y: 0.0, width: side, height: side });

    let (basis, nearest) = (mapped.basis(), mapped.nearest(frame));
    let own = own_pose(mapped, clip, scene, frame);
    let others = nearest.iter().take(SHOWN).map(|&(row, distance)| (Some(basis[row]), format!("{distance:.2} away")));
    let poses = [(own, if own.is_some() { "now" } else { "no pose" }.to_owned())].into_iter().chain(others);
    let (each, tall) = (room.width / across as f32, room.height / down as f32);
    for (index, (pose, caption)) in poses.enumerate() {
        let (x, y) = (room.x + each * (index % across) as f32, room.y + tall * (index / across) as f32);
        let cell = Area { x: x + 2.0, y: y + 2.0, width: each - 4.0, height: tall - CAPTION - 2.0 };
        shapes.extend((index > 0).then_some(Shape::Rect { area: cell, paint: Paint::Faint }));
        shapes.extend((index == 1).then(|| outline(cell, 1.5, NEAREST)));
        let centre = [x + each / 2.0, cell.y + cell.height / 2.0];
        shapes.extend(pose.iter().flat_map(|pose| stick(pose, centre, cell.width.min(cell.height), None)));
        shapes.push(text([centre[0], y + tall - CAPTION / 2.0 + 1.0], caption, Anchor::Middle, Paint::Ink));
    }
    shapes
}
