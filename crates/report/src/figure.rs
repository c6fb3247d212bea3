//! A figure as a list of shapes, which the page paints on a canvas and reports write as SVG.

use std::collections::BTreeMap;

use fallscope_core::{ClassId, LabelSet, Span, Timeline};
use serde::{Deserialize, Serialize};

use crate::{Colour, class_colour};

/// Shapes in CSS pixels from the top left, in the order of painting.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    /// What it shows, also for those who cannot see it.
    pub title: String,
    /// Its width.
    pub width: f32,
    /// Its height.
    pub height: f32,
    /// What is drawn.
    pub shapes: Vec<Shape>,
}

/// A rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Area {
    /// Its left edge.
    pub x: f32,
    /// Its top edge.
    pub y: f32,
    /// Its width.
    pub width: f32,
    /// Its height.
    pub height: f32,
}

/// A colour, or one that the theme chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Paint {
    /// The colour of text.
    Ink,
    /// For grid lines and empty tracks.
    Faint,
    /// The same in every theme.
    Fixed(Colour),
}

/// Which part of a text stands at its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Anchor {
    /// Its first letter.
    Start,
    /// Its middle.
    Middle,
    /// Its last letter.
    End,
}

/// One thing to draw. A point is `[x, y]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Shape {
    /// Filled.
    Rect { area: Area, paint: Paint },
    /// Stroked, with round joins.
    Polyline { points: Vec<[f32; 2]>, width: f32, paint: Paint },
    /// Filled.
    Circle { centre: [f32; 2], radius: f32, paint: Paint },
    /// One line, whose vertical middle is at `at`.
    Text { at: [f32; 2], text: String, size: f32, anchor: Anchor, paint: Paint },
}

impl Shape {
    /// A label in the usual size and colour.
    pub fn label(at: [f32; 2], text: impl ToString, anchor: Anchor) -> Self {
        Self::Text { at, text: text.to_string(), size: 12.0, anchor, paint: Paint::Ink }
    }

    /// A grid line.
    pub fn rule(from: [f32; 2], to: [f32; 2]) -> Self {
        Self::Polyline { points: vec![from, to], width: 1.0, paint: Paint::Faint }
    }
}

/// The frames `view` of a timeline as coloured bars in `area`, at most one for each pixel of its width.
///
/// A pixel that several runs share shows the class with the most frames in it, unless one is a fall: no fall is too
/// short to be seen.
pub fn strip(timeline: &Timeline, classes: &LabelSet, view: Span, area: Area) -> Vec<Shape> {
    let mut colours = BTreeMap::new();
    let mut colour = |class: ClassId| *colours.entry(class).or_insert_with(|| class_colour(classes.name(class)));
    let columns = view.len().min(area.width.ceil() as usize);
    let edge = |column: usize| view.start + (column as u64 * view.len() as u64 / columns as u64) as usize;
    let mut shown = Timeline::default();
    for column in 0..columns {
        let span = Span::new(edge(column), edge(column + 1));
        let mut frames = BTreeMap::new();
        for run in timeline.segments_in(span) {
            *frames.entry(run.class).or_insert(0) += run.span.intersect(span).len();
        }
        let winner = frames.into_iter().max_by_key(|&(class, frames)| (colour(class) == Colour::FALL, frames));
        shown.push(winner.map(|(class, _)| class), 1);
    }
    let scale = area.width / columns as f32;
    let bars = shown.segments().iter().map(|run| Shape::Rect {
        area: Area { x: area.x + run.span.start as f32 * scale, width: run.span.len() as f32 * scale, ..area },
        paint: Paint::Fixed(colour(run.class)),
    });
    bars.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fall_of_one_frame_shows_among_a_million() {
        let classes = LabelSet::from_names(["walk", "fall"]).unwrap();
        let timeline = [(0, 500_000), (1, 1), (0, 499_999)].into_iter().map(|(id, n)| (Some(ClassId(id)), n)).collect();
        let area = Area { x: 0.0, y: 0.0, width: 100.0, height: 10.0 };
        let bars = strip(&timeline, &classes, Span::new(0, 1_000_000), area);
        let fall = Shape::Rect { area: Area { x: 50.0, width: 1.0, ..area }, paint: Paint::Fixed(Colour::FALL) };
        assert_eq!((bars.len(), &bars[1]), (3, &fall));
    }
}
