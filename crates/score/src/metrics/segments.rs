//! Segments and their greedy matching, as in MS-TCN.

use std::{collections::BTreeMap, fmt};

use fallscope_core::{ClassId, Span};
use serde::{Deserialize, Serialize};

use crate::{
    Counts, Overlap, Unlabelled,
    rows::{Piece, slot},
};

/// A maximal run of one side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    /// `None` is a run without a prediction, which matches nothing.
    pub class: Option<ClassId>,
    /// Where it lies once dropped rows are gone.
    scored: Span,
    /// Where it lies among all rows.
    pub rows: Span,
}

/// The segments of one recording.
pub(crate) struct Segments {
    pub truth: Vec<Run>,
    pub predicted: Vec<Run>,
    /// For each predicted segment, the true one of its class that it overlaps most, and by how much.
    best: Vec<Option<(usize, f64)>>,
}

/// Why a segment is false or missed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// The other side has its class there, but the two overlap too little.
    LittleOverlap,
    /// One true segment was predicted as several.
    Fragment,
    /// The other side does not have its class there.
    WrongClass,
    /// Nothing was predicted there.
    NoPrediction,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LittleOverlap => "too little overlap",
            Self::Fragment => "fragment",
            Self::WrongClass => "wrong class",
            Self::NoPrediction => "no prediction",
        })
    }
}

/// A false or missed segment.
pub(crate) struct Fault {
    pub run: Run,
    pub missed: bool,
    pub reason: Reason,
    /// The most that it overlaps a segment of its class.
    pub overlap: f64,
    /// What the other side has there most, for a wrong class.
    pub instead: Option<ClassId>,
}

fn extend(runs: &mut Vec<Run>, run: Run) {
    match runs.last_mut() {
        Some(last) if last.class == run.class && last.scored.end == run.scored.start => {
            (last.scored.end, last.rows.end) = (run.scored.end, run.rows.end);
        }
        _ => runs.push(run),
    }
}

impl Segments {
    pub fn new(pieces: &[Piece], unlabelled: Unlabelled, background: &[bool]) -> Self {
        let (mut truth, mut predicted, mut kept) =
            (Vec::with_capacity(pieces.len()), Vec::with_capacity(pieces.len()), 0);
        let counts = |class: Option<ClassId>| class.is_some_and(|class| !background[class.index()]);
        for piece in pieces.iter().filter(|piece| piece.truth.is_some() || unlabelled != Unlabelled::Dropped) {
            let (scored, rows) = (Span::new(kept, kept + piece.span.len()), piece.span);
            kept = scored.end;
            if counts(piece.truth) {
                extend(&mut truth, Run { class: piece.truth, scored, rows });
            }
            let shows = match piece.truth {
                Some(_) => piece.predicted.is_none() || counts(piece.predicted),
                None => unlabelled == Unlabelled::Background && counts(piece.predicted),
            };
            if shows {
                extend(&mut predicted, Run { class: piece.predicted, scored, rows });
            }
        }
        let mut segments = Self { best: Vec::new(), truth, predicted };
        let mut best = vec![None; segments.predicted.len()];
        for (truth, predicted, overlap) in segments.overlaps() {
            if best[predicted].is_none_or(|(_, most)| overlap > most) {
                best[predicted] = Some((truth, overlap));
            }
        }
        segments.best = best;
        segments
    }

    /// Each true and predicted segment of one class that share a row, with their intersection over union.
    fn overlaps(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let (mut t, mut p) = (0, 0);
        std::iter::from_fn(move || {
            loop {
                let (at, truth, predicted) = ((t, p), self.truth.get(t)?, self.predicted.get(p)?);
                let (a, b) = (truth.scored, predicted.scored);
                *(if a.end <= b.end { &mut t } else { &mut p }) += 1;
                let shared = a.intersect(b).len();
                if shared > 0 && truth.class == predicted.class {
                    return Some((at.0, at.1, shared as f64 / (a.len() + b.len() - shared) as f64));
                }
            }
        })
    }

    /// Whether each true segment is found, and whether each predicted one is right.
    pub fn matched(&self, threshold: Overlap) -> (Vec<bool>, Vec<bool>) {
        let mut found = vec![false; self.truth.len()];
        let take = |best: &Option<(usize, f64)>| {
            best.is_some_and(|(truth, overlap)| {
                overlap >= threshold.get() && !std::mem::replace(&mut found[truth], true)
            })
        };
        let right = self.best.iter().map(take).collect();
        (found, right)
    }

    /// The segments found, false and missed, by [`slot`].
    pub fn counts(&self, threshold: Overlap, slots: usize) -> Vec<Counts> {
        let ((found, right), mut counts) = (self.matched(threshold), vec![Counts::default(); slots]);
        for (run, found) in self.truth.iter().zip(found) {
            counts[slot(run.class)] += Counts { tp: found.into(), fp: 0, fn_: (!found).into() };
        }
        for (run, right) in self.predicted.iter().zip(right) {
            counts[slot(run.class)].fp += u64::from(!right);
        }
        counts
    }

    /// The missed and the false segments, in order of time.
    pub fn faults(&self, threshold: Overlap, pieces: &[Piece]) -> Vec<Fault> {
        let (found, right) = self.matched(threshold);
        // For each true segment: how many predicted ones of its class overlap it, and the most that one does.
        let mut parts = vec![(0, 0.0); self.truth.len()];
        for (truth, _, overlap) in self.overlaps() {
            parts[truth] = (parts[truth].0 + 1, overlap.max(parts[truth].1));
        }
        let fault = |run: Run, missed: bool, (count, overlap): (usize, f64)| {
            let instead = (count == 0).then(|| commonest(pieces, run.rows, missed)).flatten();
            let reason = match count {
                0 if run.class.is_none() || (missed && instead.is_none()) => Reason::NoPrediction,
                0 => Reason::WrongClass,
                1 => Reason::LittleOverlap,
                _ => Reason::Fragment,
            };
            Fault { run, missed, reason, overlap, instead }
        };
        let missed = (0..found.len()).filter(|&t| !found[t]).map(|t| fault(self.truth[t], true, parts[t]));
        let wrong = (0..right.len()).filter(|&p| !right[p]).map(|p| {
            fault(self.predicted[p], false, self.best[p].map_or((0, 0.0), |(truth, overlap)| (parts[truth].0, overlap)))
        });
        let mut faults: Vec<_> = missed.chain(wrong).collect();
        faults.sort_by_key(|fault| fault.run.rows.start);
        faults
    }
}

/// The label that the predictions, or else the truth, have most on the labelled ones of `rows`.
fn commonest(pieces: &[Piece], rows: Span, of_predictions: bool) -> Option<ClassId> {
    let inside = pieces[pieces.partition_point(|piece| piece.span.end <= rows.start)..].iter();
    let mut frames = BTreeMap::new();
    for piece in inside.take_while(|piece| piece.span.start < rows.end).filter(|piece| piece.truth.is_some()) {
        *frames.entry(if of_predictions { piece.predicted } else { piece.truth }).or_insert(0) += piece.span.len();
    }
    frames.into_iter().max_by_key(|&(_, frames)| frames)?.0
}
