//! The rows that a protocol scores: every frame of a recording, or one for each position of a window.

use std::borrow::Cow;

use fallscope_core::{ClassId, Span, Timeline};

use crate::{
    Protocol, Windows,
    align::{Recording, margins},
};

/// A run over which neither side changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    pub span: Span,
    pub truth: Option<ClassId>,
    pub predicted: Option<ClassId>,
}

/// Cuts two timelines of one length wherever either changes.
pub(crate) fn pieces(truth: &Timeline, predicted: &Timeline) -> Vec<Piece> {
    let mut pieces = Vec::with_capacity(truth.segments().len() + predicted.segments().len());
    let (mut runs, mut start) = (predicted.runs(), 0);
    let mut run = runs.next();
    for (outer, truth) in truth.runs() {
        while let Some((inner, predicted)) = run.filter(|_| start < outer.end) {
            let end = inner.end.min(outer.end);
            pieces.push(Piece { span: Span::new(start, end), truth, predicted });
            start = end;
            if end == inner.end {
                run = runs.next();
            }
        }
    }
    pieces
}

/// A label's place in a table by class, where no label has the first.
pub(crate) fn slot(label: Option<ClassId>) -> usize {
    label.map_or(0, |class| class.index() + 1)
}

/// One recording as a protocol sees it.
pub(crate) struct Rows<'a> {
    pub truth: Cow<'a, Timeline>,
    pub predicted: Cow<'a, Timeline>,
    /// The frames that the rows stand for.
    pub frames: Span,
}

impl<'a> Rows<'a> {
    pub fn new(recording: &'a Recording, protocol: &Protocol, falls: &[bool]) -> Self {
        let Recording { truth, predicted, voted, .. } = recording;
        let Some(span) =
            recording.span.filter(|_| *voted || protocol.windows.is_some()).or(protocol.windows.map(|w| w.span))
        else {
            return Self {
                truth: Cow::Borrowed(truth),
                predicted: Cow::Borrowed(predicted),
                frames: Span::new(0, truth.frames()),
            };
        };
        let first = margins(span).0;
        let frames = Span::new(first, first + (truth.frames() + 1).saturating_sub(span));
        let voters = Windows { span, vote: protocol.windows.and_then(|windows| windows.vote) }.vote().frames(span);
        let truth = match (voted, protocol.falls_only && span == Windows::LIVE_SPAN) {
            (true, _) => truth.slice(frames),
            (false, true) => vote(&without_first_frames(truth, falls), &voters, frames.len()),
            (false, false) => vote(truth, &voters, frames.len()),
        };
        Self { truth: Cow::Owned(truth), predicted: Cow::Owned(predicted.slice(frames)), frames }
    }

    pub fn pieces(&self) -> Vec<Piece> {
        pieces(&self.truth, &self.predicted)
    }
}

/// The live ImViA loop counts a fall from the frame after its first, which keeps the label before it.
fn without_first_frames(truth: &Timeline, falls: &[bool]) -> Timeline {
    let (mut later, mut before) = (Timeline::default(), None);
    for (span, label) in truth.runs() {
        let kept = usize::from(label.is_some_and(|class| falls[class.index()]));
        later.push(before, kept);
        later.push(label, span.len() - kept);
        before = label;
    }
    later
}

/// The commonest label among the frames `row + voters` for each row; a tie goes to the one that occurs first.
fn vote(truth: &Timeline, voters: &[usize], rows: usize) -> Timeline {
    let runs: Vec<_> = truth.runs().collect();
    let advance = |run: &mut usize, frame: usize| {
        *run += runs[*run..].iter().take_while(|(span, _)| span.end <= frame).count();
        runs[*run]
    };
    // Among an odd number of evenly spaced voters, a run this long has the majority whenever it has the middle one.
    let middle = voters.len() / 2;
    let decisive = (voters.len() % 2 == 1).then(|| (middle + 1) * (voters[middle] - voters[middle.saturating_sub(1)]));

    let (mut voted, mut at) = (Timeline::default(), vec![0; voters.len()]);
    while voted.frames() < rows {
        let row = voted.frames();
        let (span, label) = advance(&mut at[middle], row + voters[middle]);
        if decisive.is_some_and(|frames| span.len() >= frames) {
            voted.push(label, (span.end - voters[middle]).min(rows) - row);
            continue;
        }
        // The outcome holds until some voter reaches the end of its run.
        let ends = at.iter_mut().zip(voters).map(|(run, voter)| advance(run, row + voter).0.end - voter);
        let end = ends.fold(rows, usize::min);
        let ballots = || at.iter().map(|&run| runs[run].1);
        let winner = ballots().rev().max_by_key(|&label| ballots().filter(|&other| other == label).count());
        voted.push(winner.flatten(), end - row);
    }
    voted
}
