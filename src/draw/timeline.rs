//! The timeline: a ruler, a row for each lane, the probability of a fall, and an overview of the whole recording.

use std::collections::BTreeMap;

use fallscope_core::{ClassId, Span};
use fallscope_report::{Anchor, Area, Colour, Figure, Paint, Shape, class_colour};

use super::{LETTER, activity_map::row as map_row, figure, line, readable_on, rect, shortened, text};
use crate::{
    logic::{curve::Curve, runs::blocks, viewport::Viewport},
    messages::{Lane, LaneKind, Scene},
};

const RULER: f32 = 18.0;
const GAP: f32 = 4.0;

/// What a row of the timeline holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    /// By its position in the scene.
    Lane(usize),
    Curve,
    /// The activity map.
    Map,
    Overview,
}

/// Where the parts of the timeline are.
#[derive(Clone, Debug, PartialEq)]
pub struct Geometry {
    /// The width of the rows' names.
    pub left: f32,
    /// The width of the rows.
    pub width: f32,
    /// Each row with its top and height.
    rows: Vec<(Row, f32, f32)>,
    pub height: f32,
}

impl Geometry {
    /// For a picture of this width.
    pub fn new(scene: &Scene, width: f32) -> Self {
        let usual = if scene.lanes.len() > 5 { 16.0 } else { 24.0 };
        let lanes = scene.lanes.iter().enumerate();
        let lanes =
            lanes.map(|(index, lane)| (Row::Lane(index), if lane.kind == LaneKind::Errors { 10.0 } else { usual }));
        let curve = scene.chances.as_ref().filter(|chances| chances.fall.0.length() > 0).map(|_| (Row::Curve, 34.0));
        let map = scene.map.as_ref().map(|_| (Row::Map, map_row::HEIGHT));
        let mut height = RULER - GAP;
        let rows = lanes.chain(map).chain(curve).chain([(Row::Overview, 12.0)]).map(|(row, tall)| {
            height += GAP + tall;
            (row, height - tall, tall)
        });
        let rows = rows.collect();
        let left = if width < 600.0 { 62.0 } else { 112.0 };
        Self { left, width: (width - left).max(1.0), rows, height }
    }

    /// The same without its last row.
    pub fn without_overview(mut self) -> Self {
        self.height = self.rows.pop().map_or(self.height, |(_, top, _)| top - GAP);
        self
    }

    /// The row at a height.
    pub fn row_at(&self, y: f32) -> Option<Row> {
        self.rows.iter().find(|&&(_, top, tall)| (top - GAP / 2.0..=top + tall + GAP).contains(&y)).map(|row| row.0)
    }

    /// Where the activity map is.
    pub fn map(&self) -> Option<Area> {
        let &(_, y, height) = self.rows.iter().find(|row| row.0 == Row::Map)?;
        Some(Area { x: self.left, y, width: self.width, height })
    }

    /// The inverse of [`Self::x`], as a share of the rows' width.
    pub fn share(&self, x: f32) -> f64 {
        f64::from((x - self.left) / self.width).clamp(0.0, 1.0)
    }

    /// Where a frame starts, or the nearest edge.
    fn x(&self, view: Viewport, frame: f64) -> f32 {
        self.left + view.share(frame).clamp(0.0, 1.0) as f32 * self.width
    }

    fn size(&self) -> [f32; 2] {
        [self.left + self.width, self.height]
    }
}

/// Everything that stays still while the recording plays.
pub fn rows(scene: &Scene, curves: &[(Colour, Curve)], view: Viewport, at: &Geometry) -> Figure {
    let mut shapes = Vec::new();
    for (frame, label) in view.ticks(scene.fps, (at.width / 90.0).into()) {
        let x = at.x(view, frame);
        shapes.push(rect(x, 2.0, 1.0, RULER - 2.0, Paint::Faint));
        let fits = x + 4.0 + label.len() as f32 * LETTER < at.left + at.width;
        shapes.extend(fits.then(|| text([x + 4.0, 8.0], label, Anchor::Start, Paint::Ink)));
    }
    for &(row, top, tall) in &at.rows {
        shapes.push(rect(at.left, top, at.width, tall, Paint::Faint));
        let name = match row {
            Row::Lane(index) => {
                let lane = &scene.lanes[index];
                shapes.extend(bars(lane, view, at, top, tall));
                let inferred = scene.chances.iter().filter(|_| lane.kind == LaneKind::Leading);
                shapes.extend(inferred.flat_map(|chances| dots(&chances.inferred, view, at, top + tall)));
                &lane.name
            }
            Row::Curve => {
                let place = |&(share, chance): &(f64, f32)| {
                    [at.left + share as f32 * at.width, top + tall - 1.5 - chance * (tall - 3.0)]
                };
                for (colour, curve) in curves {
                    // A line that zigzags within each pixel is slow to stroke, and reads no better than an area.
                    if view.length > f64::from(at.width) {
                        let column = |(x, width, chance): (f32, f32, f32)| {
                            let height = 1.0 + chance * (tall - 2.0);
                            rect(at.left + x, top + tall - height, width, height, Paint::Fixed(*colour))
                        };
                        shapes.extend(curve.columns(view, at.width.into()).into_iter().map(column));
                        continue;
                    }
                    let draw = |points: Vec<_>| {
                        line(points.iter().map(place).collect::<Vec<_>>(), 1.75, Paint::Fixed(*colour))
                    };
                    shapes.extend(curve.lines(view, at.width.into()).into_iter().map(draw));
                }
                if curves.len() > 1 { "Probability" } else { "P(fall)" }
            }
            Row::Map => {
                shapes.extend(scene.map.iter().zip(at.map()).flat_map(|(map, area)| map_row::draw(map, view, area)));
                continue;
            }
            Row::Overview => {
                let whole = Viewport::whole(scene.frames);
                shapes
                    .extend(scene.leading().into_iter().flat_map(|lane| bars(lane, whole, at, top + 3.0, tall - 6.0)));
                let [from, to] = [view.start, view.frame(1.0)].map(|frame| at.x(whole, frame));
                let (to, [top, bottom]) = (to.max(from + 2.0) - 0.75, [top + 0.75, top + tall - 0.75]);
                let frame = [[from, top], [to, top], [to, bottom], [from, bottom], [from, top]];
                shapes.extend(view.is_zoomed().then(|| line(frame, 1.5, Paint::Ink)));
                "Overview"
            }
        };
        shapes.push(text([0.0, top + tall / 2.0], shortened(name, at.left - 6.0), Anchor::Start, Paint::Ink));
    }
    figure(&format!("Timeline of {}", scene.recording), at.size(), shapes)
}

fn bars(lane: &Lane, view: Viewport, at: &Geometry, top: f32, tall: f32) -> Vec<Shape> {
    let mut colours = BTreeMap::new();
    let mut colour = |class: ClassId| *colours.entry(class).or_insert_with(|| class_colour(lane.classes.name(class)));
    let (mut shapes, mut names) = (Vec::new(), Vec::new());
    let errors = lane.kind == LaneKind::Errors;
    for (layer, timeline) in [&lane.labels, &lane.falls].into_iter().enumerate() {
        // Class by class, because changing a canvas's colour costs more than filling a bar.
        let mut by_class = BTreeMap::<_, Vec<_>>::new();
        for block in blocks(timeline, view, at.width.into()) {
            by_class.entry(block.class).or_default().push(block);
        }
        for block in by_class.into_values().flatten() {
            let (x, width) = (at.left + block.left as f32, (block.right - block.left) as f32);
            let (name, colour) = (lane.classes.name(block.class), colour(block.class));
            let paint = if errors && colour != Colour::FALL { Paint::Ink } else { Paint::Fixed(colour) };
            shapes.push(rect(x, top, if width > 8.0 && !errors { width - 1.0 } else { width }, tall, paint));
            if layer == 0 && tall >= 16.0 && width > 44.0_f32.min(name.len() as f32 * LETTER + 10.0) {
                names.push(text(
                    [x + 5.0, top + tall / 2.0 + 0.5],
                    shortened(name, width - 8.0),
                    Anchor::Start,
                    readable_on(colour),
                ));
            }
        }
    }
    shapes.extend(names);
    shapes
}

/// A dotted line under the frames that were labelled from their context.
fn dots(spans: &[Span], view: Viewport, at: &Geometry, y: f32) -> Vec<Shape> {
    let marked = |x: &f32| {
        let [from, to] = [*x, x + 4.0].map(|x| view.frame(at.share(x)));
        spans.get(spans.partition_point(|span| span.end as f64 <= from)).is_some_and(|span| (span.start as f64) < to)
    };
    let columns = (0..at.width as usize).step_by(4).map(|x| at.left + x as f32);
    columns.filter(marked).map(|x| rect(x, y + 1.0, 2.0, 2.0, Paint::Ink)).collect()
}

/// What moves on the activity map, over the [`playhead`].
pub fn on_map(scene: &Scene, frame: usize, view: Viewport, at: &Geometry) -> Option<Vec<Shape>> {
    let (map, middle) = (scene.map.as_ref()?, frame as f64 + 0.5);
    let reach = map.window_rate.seconds(fallscope_pipeline::maps::SIDE / 2) * scene.fps.get();
    let window = [middle - reach, middle + reach].map(|frame| at.x(view, frame));
    let x = (0.0..=1.0).contains(&view.share(middle)).then(|| at.x(view, middle));
    Some(map_row::marks(map, frame, x, window, at.map()?))
}

/// What moves: the playhead, the `window` that the model reads there, and the frames that are `marked`.
pub fn playhead(
    frame: usize,
    window: Option<[usize; 2]>,
    marked: Option<Span>,
    view: Viewport,
    at: &Geometry,
) -> Figure {
    let (middle, bottom) = (frame as f64 + 0.5, at.rows.last().map_or(at.height, |row| row.1 - GAP));
    let mut shapes = Vec::new();
    if let Some([before, after]) = window {
        let [from, to] = [middle - before as f64, middle + after as f64].map(|frame| at.x(view, frame));
        shapes.push(rect(from, 0.0, to - from, RULER - 2.0, Paint::Faint));
        shapes.push(rect(from, RULER - 4.0, to - from, 2.0, Paint::Fixed(Colour::ACCENT)));
    }
    let edges = marked.map(|span| [span.start, span.end].map(|frame| at.x(view, frame as f64)));
    if let Some([from, to]) = edges.filter(|[from, to]| from < to) {
        let top = RULER - 2.0;
        shapes.push(line([[from, top], [to, top], [to, bottom], [from, bottom], [from, top]], 2.0, Paint::Ink));
    }
    if (0.0..=1.0).contains(&view.share(middle)) {
        let x = at.x(view, middle);
        shapes.extend([
            line([[x, RULER - 4.0], [x, bottom]], 2.0, Paint::Ink),
            Shape::Circle { centre: [x, RULER - 3.0], radius: 4.0, paint: Paint::Ink },
        ]);
    }
    let x = at.left + (middle / view.total) as f32 * at.width;
    shapes.extend(view.is_zoomed().then(|| rect(x - 1.0, bottom + GAP, 2.0, at.height - bottom - GAP, Paint::Ink)));
    figure("Playhead", at.size(), shapes)
}
