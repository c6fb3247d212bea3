//! From any number in a report to the frames behind it.

use fallscope_core::{ClassId, Span};
use serde::{Deserialize, Serialize};

use crate::{
    Evaluation, Grouping, Overlap, Reason,
    align::Recording,
    metrics::segments::Run,
    rows::{Piece, Rows},
    tally::Rules,
};

/// Some frames of one recording, counted as its poses are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The truth's name for the recording.
    pub recording: String,
    /// The frames.
    pub span: Span,
}

/// Which of the true and the predicted things are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// True and predicted.
    Found,
    /// Predicted, but not true.
    False,
    /// True, but not predicted.
    Missed,
    /// False or missed.
    Wrong,
    /// Found or missed.
    True,
}

impl Outcome {
    /// Whether it takes in what is found, false and missed.
    const fn parts(self) -> [bool; 3] {
        match self {
            Self::Found => [true, false, false],
            Self::False => [false, true, false],
            Self::Missed => [false, false, true],
            Self::Wrong => [false, true, true],
            Self::True => [true, false, true],
        }
    }
}

/// What a number counts. A class of `None` is any class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the variants' lines name the fields")]
pub enum Selection {
    /// Just these frames.
    Place(Place),
    /// A whole recording.
    Recording(String),
    /// The recordings of one subject, camera or split.
    Group(Grouping, String),
    /// Scored rows.
    Frames { class: Option<String>, outcome: Outcome },
    /// Scored rows without a prediction.
    Unpredicted,
    /// One cell of the confusion matrix; a `predicted` of `None` is no prediction.
    Confusion { truth: String, predicted: Option<String> },
    /// Segments at one threshold.
    Segments { class: Option<String>, threshold: Overlap, outcome: Outcome },
    /// The false or else the missed segments at one threshold that have one reason.
    Reason { reason: Reason, threshold: Overlap, missed: bool },
    /// Fall events.
    Falls(Outcome),
}

/// A segment that is false or was missed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SegmentError {
    /// Where it is.
    pub place: Place,
    /// Whether it is a true segment that was missed, and not a predicted one that is false.
    pub missed: bool,
    /// Its class; `None` for a run without a prediction.
    pub class: Option<String>,
    /// Why it is an error.
    pub reason: Reason,
    /// The most that it overlaps a segment of its class.
    pub overlap: f64,
    /// What the other side has there most, if not its class.
    pub instead: Option<String>,
}

impl Recording {
    /// The frame of the poses at which one of the truth's begins.
    pub(crate) fn pose_frame(&self, frame: usize) -> usize {
        self.fps.zip(self.pose_fps).map_or(frame, |(own, poses)| poses.frames(own.seconds(frame)))
    }

    pub(crate) fn place(&self, rows: &Rows, span: Span) -> Place {
        let [start, end] = [span.start, span.end].map(|row| self.pose_frame(rows.frames.start + row));
        Place { recording: self.name.clone(), span: Span::new(start, end.max(start + 1)) }
    }

    /// The names of its groups of one kind.
    pub(crate) fn groups(&self, by: Grouping) -> &[String] {
        match by {
            Grouping::Subject => self.subject.as_slice(),
            Grouping::Camera => self.camera.as_slice(),
            Grouping::Split => &self.splits,
        }
    }
}

impl Evaluation {
    /// The frames behind a number of one submission, by recording and time.
    pub fn frames(&self, submission: usize, selection: &Selection) -> Vec<Place> {
        if let Selection::Place(place) = selection {
            return vec![place.clone()];
        }
        let (rules, mut places) = (self.rules(), Vec::new());
        for recording in &self.recordings[submission] {
            let rows = rules.rows(recording);
            let mut spans = self.select(selection, recording, &rows, &rules);
            spans.sort_unstable();
            places.extend(spans.into_iter().map(|span| recording.place(&rows, span)));
        }
        places
    }

    /// One submission's false and missed segments at a threshold, by recording and time.
    pub fn errors(&self, submission: usize, threshold: Overlap) -> impl Iterator<Item = SegmentError> + '_ {
        let rules = self.rules();
        let name = |class: Option<ClassId>| class.map(|class| self.classes.name(class).to_owned());
        self.recordings[submission].iter().flat_map(move |recording| {
            let rows = rules.rows(recording);
            let pieces = rows.pieces();
            rules.segments(&pieces).faults(threshold, &pieces).into_iter().map(move |fault| SegmentError {
                place: recording.place(&rows, fault.run.rows),
                missed: fault.missed,
                class: name(fault.run.class),
                reason: fault.reason,
                overlap: fault.overlap,
                instead: name(fault.instead),
            })
        })
    }

    fn select(&self, selection: &Selection, recording: &Recording, rows: &Rows, rules: &Rules) -> Vec<Span> {
        let whole = |is: bool| Vec::from_iter(is.then_some(Span::new(0, rows.frames.len())));
        let of_class = |name: &Option<String>| {
            let wanted = name.as_ref().map(|name| self.classes.find(name));
            move |class: Option<ClassId>| wanted.is_none_or(|wanted| class.is_some() && class == wanted)
        };
        let scored = |wanted: &dyn Fn(&Piece) -> bool| {
            let mut spans: Vec<Span> = Vec::new();
            rules.scored(&rows.pieces(), |piece| match spans.last_mut() {
                _ if !wanted(&piece) => {}
                Some(last) if last.end == piece.span.start => last.end = piece.span.end,
                _ => spans.push(piece.span),
            });
            spans
        };
        match selection {
            Selection::Place(_) => Vec::new(),
            Selection::Recording(name) => whole(recording.name == *name),
            Selection::Group(by, name) => whole(recording.groups(*by).contains(name)),
            Selection::Unpredicted => scored(&|piece| piece.predicted.is_none()),
            Selection::Confusion { truth, predicted } => {
                let cell = (self.classes.find(truth), predicted.as_ref().and_then(|name| self.classes.find(name)));
                scored(&|piece| (piece.truth, piece.predicted) == cell)
            }
            Selection::Frames { class, outcome } => {
                let (is, [found, wrong, missed]) = (of_class(class), outcome.parts());
                scored(&|piece| match piece.truth == piece.predicted {
                    true => found && is(piece.truth),
                    false => (wrong && is(piece.predicted)) || (missed && is(piece.truth)),
                })
            }
            Selection::Segments { class, threshold, outcome } => {
                let (is, [found, wrong, missed]) = (of_class(class), outcome.parts());
                let segments = rules.segments(&rows.pieces());
                let (taken, right) = segments.matched(*threshold);
                let truth = segments.truth.iter().zip(taken).filter(|&(_, taken)| if taken { found } else { missed });
                let predicted = segments.predicted.iter().zip(right).filter(|&(_, right)| wrong && !right);
                truth.chain(predicted).filter_map(|(run, _): (&Run, bool)| is(run.class).then_some(run.rows)).collect()
            }
            Selection::Reason { reason, threshold, missed } => {
                let pieces = rows.pieces();
                let faults = rules.segments(&pieces).faults(*threshold, &pieces).into_iter();
                faults.filter(|fault| (fault.reason, fault.missed) == (*reason, *missed)).map(|f| f.run.rows).collect()
            }
            Selection::Falls(outcome) => {
                let events = rules.events(rows);
                let kinds = [events.found.iter().map(|&(fall, _)| fall).collect(), events.false_alarms, events.missed];
                kinds
                    .into_iter()
                    .zip(outcome.parts())
                    .filter(|&(_, wanted)| wanted)
                    .flat_map(|(spans, _)| spans)
                    .collect()
            }
        }
    }
}
