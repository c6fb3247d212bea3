//! What the stage and the timeline show of one recording.

use std::ops::Range;

use fallscope_core::{
    ClassId, FrameRate, LabelSet, Layout, Poses, Recording, Space, Span, Timeline, Track, vocabulary::is_fall,
};
use fallscope_models::sights::Sight;
use fallscope_report::{Colour, class_colour};
use serde::{Deserialize, Serialize};

use super::packed::{self, Floats};
use crate::logic::{camera::Bounds, curve::Curve};

/// The poses of a recording.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Clip {
    pub layout: Option<Layout>,
    pub space: Space,
    pub bounds: Bounds,
    /// By rank, the main person first.
    pub people: Vec<Person>,
    /// Whose track is labelled.
    pub chosen: usize,
}

impl Clip {
    /// The chosen person in these frames, as a recording of its own.
    pub fn excerpt(&self, frames: Range<usize>, fps: FrameRate) -> Recording {
        let track = |person: &Person| {
            let rows = frames.start.saturating_sub(person.start)..frames.end.saturating_sub(person.start);
            let (dims, joints) = (self.space.dims(), person.width / self.space.dims());
            Track {
                start: person.start.saturating_sub(frames.start),
                joints,
                dims,
                coords: person.coords.rows(rows.clone(), person.width),
                confidence: person.confidence.as_ref().map(|confidence| confidence.rows(rows, joints)),
            }
        };
        let tracks = self.people.get(self.chosen).map(track).into_iter().collect();
        let poses = Poses { layout: self.layout, space: self.space, tracks };
        Recording { name: String::new(), frames: frames.len(), fps: Some(fps), subject: None, poses, lifted: None }
    }
}

/// One track of a [`Clip`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Person {
    /// The frame of the first pose.
    pub start: usize,
    /// The numbers in one pose.
    pub width: usize,
    /// Shaped (frame, joint, dim).
    pub coords: Floats,
    /// Shaped (frame, joint).
    pub confidence: Option<Floats>,
}

impl Person {
    /// The pose at a frame, if any joint is seen there.
    pub fn pose(&self, frame: usize) -> Option<Vec<f32>> {
        self.coords.row(frame.checked_sub(self.start)?, self.width).filter(|pose| pose.iter().any(|x| !x.is_nan()))
    }
}

/// The labels of a recording.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scene {
    pub recording: String,
    pub frames: usize,
    pub fps: FrameRate,
    pub lanes: Vec<Lane>,
    /// Of the submission that the scores are about.
    pub chances: Option<Chances>,
    /// Its activity map, if a chosen model makes one.
    pub map: Option<super::Mapped>,
    /// What had to be assumed or estimated.
    pub notes: Vec<String>,
}

impl Scene {
    /// The lanes of one kind.
    pub fn lanes(&self, kind: LaneKind) -> impl Iterator<Item = &Lane> {
        self.lanes.iter().filter(move |lane| lane.kind == kind)
    }

    /// The lane that speaks for the recording: the prediction that the scores are about, else the truth.
    pub fn leading(&self) -> Option<&Lane> {
        self.lanes(LaneKind::Leading).chain(self.lanes(LaneKind::Truth)).next()
    }
}

/// What a lane's labels are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LaneKind {
    Truth,
    /// The prediction that the scores are about.
    Leading,
    /// Another submission's, model's or person's.
    Other,
    /// The true class where the leading prediction differs from it.
    Errors,
}

/// One row of the timeline.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lane {
    pub name: String,
    pub kind: LaneKind,
    pub classes: LabelSet,
    #[serde(with = "packed::timeline")]
    pub labels: Timeline,
    /// The falls alone, which are drawn on top so that none is too short to be seen.
    #[serde(with = "packed::timeline")]
    pub falls: Timeline,
}

impl Lane {
    /// A lane of these labels.
    pub fn new(name: impl Into<String>, kind: LaneKind, classes: &LabelSet, labels: Timeline) -> Self {
        let falling: Vec<_> = classes.names().iter().map(|name| is_fall(name)).collect();
        let falls = labels.map(|label| label.filter(|class: &ClassId| falling[class.index()]));
        Self { name: name.into(), kind, classes: classes.clone(), labels, falls }
    }

    /// The class at a frame.
    pub fn at(&self, frame: usize) -> Option<&str> {
        self.labels.at(frame).map(|class| self.classes.name(class))
    }
}

/// A prediction's probabilities.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Chances {
    pub classes: LabelSet,
    /// The frame of the first row.
    pub first_frame: usize,
    /// Shaped (row, class).
    pub rows: Floats,
    /// The probability of a fall at each frame from 0; empty if no class is a fall.
    pub fall: Floats,
    /// The frames without a pose that were labelled from their context.
    pub inferred: Vec<Span>,
    /// The frames that the model reads before the one that it labels, and after.
    pub window: Option<[usize; 2]>,
    /// How they are presented to it.
    pub sight: Option<Sight>,
}

impl Chances {
    /// The curves of the timeline: a fall's probability, and that of the class `traced`.
    pub fn curves(&self, traced: Option<&str>) -> Vec<(Colour, Curve)> {
        let mut curves = Vec::new();
        if let Some((name, class)) = traced.and_then(|name| Some((name, self.classes.find(name)?))) {
            let (mut values, width) = (vec![f32::NAN; self.first_frame], self.classes.len());
            // In pieces, which keeps the other classes out of the module's memory.
            for first in (0..self.rows.0.length() as usize / width).step_by(4096) {
                values.extend(self.rows.rows(first..first + 4096, width).iter().skip(class.index()).step_by(width));
            }
            curves.push((class_colour(name), Curve::new(values)));
        }
        curves.push((Colour::FALL, Curve::new(self.fall.0.to_vec())));
        curves
    }

    /// The probability of each class at a frame.
    pub fn at(&self, frame: usize) -> Option<Vec<f32>> {
        let row = self.rows.row(frame.checked_sub(self.first_frame)?, self.classes.len());
        row.filter(|row| !row.iter().any(|chance| chance.is_nan()))
    }
}
