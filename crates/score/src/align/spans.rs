//! Turns one entry's marks into a timeline of the scored classes.

use std::{borrow::Cow, collections::BTreeSet};

use fallscope_core::{ClassId, Clock, Ends, FrameRate, Mark, Marks, Span, Timeline, limits};

use super::{
    classes::Renaming,
    side::{Entry, Side},
};
use crate::{Overlaps, Problem, Remedy, ScoreError};

/// Spans in seconds that overlap or part by no more than this were meant to touch.
const TOUCHING_SECONDS: f64 = 0.001 + 1e-9;

/// An entry with all that it takes to read it.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub entry: Entry<'a>,
    pub side: &'a Side<'a>,
    pub renaming: &'a Renaming,
    pub ends: Option<Ends>,
    pub overlaps: Option<Overlaps>,
}

impl Reader<'_> {
    /// The scored class of one of the file's.
    pub fn class(&self, class: ClassId) -> Option<ClassId> {
        self.renaming.ids[self.side.ids(&self.entry)[class.index()].index()]
    }

    /// The rows or frames from 0 to the last that is marked. `fps` turns seconds into frames.
    pub fn timeline(&self, fps: FrameRate) -> Result<Timeline, ScoreError> {
        let marks = match &self.entry.labels.marks {
            Marks::Dense(rows) | Marks::Windows { rows, .. } => return Ok(rows.map(|label| self.class(label?))),
            Marks::Frames(marks) => self.with_ends(marks),
            Marks::Seconds(marks) => in_frames(marks, self.entry.labels.clock, fps).into(),
        };
        if marks.iter().any(|mark| mark.end > limits::FRAMES) {
            return Err(self.too_long());
        }
        self.paint(&marks)
    }

    pub fn too_long(&self) -> ScoreError {
        Problem::TooLong { path: self.entry.path.into(), recording: self.entry.name().into() }.into()
    }

    /// The marks under the user's convention for ends, where the reader had to assume one.
    fn with_ends<'m>(&self, marks: &'m [Mark<usize>]) -> Cow<'m, [Mark<usize>]> {
        let shift = match (self.entry.file.ends, self.ends) {
            (Some(Ends::Included), Some(Ends::Excluded)) => -1,
            (Some(Ends::Excluded), Some(Ends::Included)) => 1,
            _ => return marks.into(),
        };
        marks.iter().map(|&mark| Mark { end: mark.end.saturating_add_signed(shift), ..mark }).collect()
    }

    /// Sweeps over the marks' ends, keeping those that are open in order of precedence.
    fn paint(&self, marks: &[Mark<usize>]) -> Result<Timeline, ScoreError> {
        let priorities = &self.entry.labels.priorities;
        let mut ranked: Vec<usize> = (0..marks.len()).filter(|&index| marks[index].start < marks[index].end).collect();
        match self.overlaps {
            Some(Overlaps::Last) => ranked.reverse(),
            None if !priorities.is_empty() => ranked.sort_by(|&a, &b| priorities[b].total_cmp(&priorities[a])),
            Some(Overlaps::First) | None => {}
        }
        let settled = self.overlaps.is_some() || !priorities.is_empty();
        let ranked: Vec<_> = ranked.into_iter().map(|index| marks[index]).collect();
        let edges =
            ranked.iter().enumerate().flat_map(|(rank, mark)| [(mark.start, true, rank), (mark.end, false, rank)]);
        let mut edges: Vec<_> = edges.collect();
        edges.sort_unstable();

        let (mut timeline, mut open) = (Timeline::default(), BTreeSet::<usize>::new());
        for (frame, opens, rank) in edges {
            let winner = open.first().map(|&rank| ranked[rank]);
            timeline.push(winner.and_then(|mark| self.class(mark.class)), frame - timeline.frames());
            if !opens {
                open.remove(&rank);
                continue;
            }
            let mark = ranked[rank];
            if let Some(rival) = winner.filter(|rival| !settled && self.class(rival.class) != self.class(mark.class)) {
                return Err(self.conflict(rival, mark));
            }
            open.insert(rank);
        }
        Ok(timeline)
    }

    fn conflict(&self, first: Mark<usize>, second: Mark<usize>) -> ScoreError {
        let describe =
            |mark: Mark<usize>| format!("`{}` (line {})", self.entry.file.classes.name(mark.class), mark.line);
        let problem = Problem::Conflict {
            path: self.entry.path.into(),
            recording: self.entry.name().into(),
            first: describe(first),
            second: describe(second),
            frame: second.start,
        };
        problem.with([Remedy::Overlaps(Overlaps::First), Remedy::Overlaps(Overlaps::Last)])
    }
}

fn in_frames(marks: &[Mark<f64>], clock: Clock, fps: FrameRate) -> Vec<Mark<usize>> {
    let mut ends: Vec<f64> = marks.iter().map(|mark| mark.end).collect();
    ends.sort_unstable_by(f64::total_cmp);
    let convert = |mark: &Mark<f64>| {
        // Times a hair apart can round to different frames, so a start takes the time of the end that it touches.
        let near = ends.get(ends.partition_point(|&end| end < mark.start - TOUCHING_SECONDS));
        let touched = near.filter(|&&end| end <= mark.start + TOUCHING_SECONDS && clock == Clock::Nearest);
        let Span { start, end } = clock.span(fps, touched.copied().unwrap_or(mark.start), mark.end);
        Mark { start, end, class: mark.class, line: mark.line }
    };
    marks.iter().map(convert).collect()
}
