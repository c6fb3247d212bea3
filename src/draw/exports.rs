//! Pictures that exist only to be saved.

use fallscope_report::{Anchor, Colour, Figure, Paint, Table};

use super::{LETTER, class_paint, figure, readable_on, rect, shortened, skeleton::Lens, text};
use crate::{
    logic::{
        camera::Orbit,
        viewport::{Viewport, clock},
    },
    messages::{Clip, Scene},
};

/// The chosen person's poses at even steps through `view`, each over its label and time.
pub fn skeleton_strip(clip: &Clip, scene: &Scene, view: Viewport, orbit: Orbit) -> Figure {
    const POSES: u8 = 8;
    const CELL: f32 = 180.0;
    let mut shapes = Vec::new();
    for step in (0..POSES).map(f32::from) {
        let (frame, x) = (view.frame(f64::from((step + 0.5) / f32::from(POSES))) as usize, (step + 0.5) * CELL);
        let lens = Lens::new(clip.layout, clip.space, clip.bounds, [x, CELL / 2.0], [CELL * 0.85; 2], orbit);
        let pose = clip.people.get(clip.chosen).and_then(|person| person.pose(frame));
        shapes.extend(pose.into_iter().flat_map(|pose| lens.body(&pose, None)));
        let class = scene.leading().and_then(|lane| lane.at(frame));
        shapes.push(rect(x - CELL / 2.0 + 2.0, CELL, CELL - 4.0, 6.0, class.map_or(Paint::Faint, class_paint)));
        let caption = format!("{}  {}", clock(scene.fps.seconds(frame), true), class.unwrap_or_default());
        shapes.push(text([x, CELL + 18.0], shortened(&caption, CELL), Anchor::Middle, Paint::Ink));
    }
    figure(&format!("Poses of {}", scene.recording), [CELL * f32::from(POSES), CELL + 30.0], shapes)
}

/// A table with its cells' tints, such as the confusion matrix.
pub fn matrix(table: &Table) -> Figure {
    const ROW: f32 = 28.0;
    let mut shapes = vec![text([0.0, ROW / 2.0], &table.title, Anchor::Start, Paint::Ink)];
    let mut x = 0.0;
    for (index, column) in table.columns.iter().enumerate() {
        let cells = table.rows.iter().map(|row| &row[index]);
        let letters =
            cells.clone().map(|cell| &cell.text).chain([&column.title]).map(|text| text.chars().count()).max();
        let width = letters.unwrap_or(0).max(5) as f32 * LETTER + 14.0;
        let (anchor, at) = if column.numeric { (Anchor::Middle, x + width / 2.0) } else { (Anchor::Start, x) };
        shapes.push(text([at, ROW * 1.5], &column.title, anchor, Paint::Ink));
        for (row, cell) in cells.enumerate() {
            let y = (row + 2) as f32 * ROW;
            let tint = cell
                .shade
                .map(|shade| Colour(Colour::ACCENT.0.map(|full| 255 - (f32::from(255 - full) * shade) as u8)));
            shapes.extend(tint.map(|tint| rect(x, y, width - 1.0, ROW - 1.0, Paint::Fixed(tint))));
            shapes.push(text([at, y + ROW / 2.0], &cell.text, anchor, tint.map_or(Paint::Ink, readable_on)));
        }
        x += width;
    }
    figure(&table.title, [x.max(table.title.len() as f32 * LETTER), (table.rows.len() + 2) as f32 * ROW], shapes)
}
