//! The two sides as two annotators, neither of whom is right.

use fallscope_core::{ClassId, FrameRate, Timeline};
use serde::{Deserialize, Serialize};

use super::median;
use crate::{Counts, Detection, align::Recording, rows::pieces};

/// How far two sets of labels agree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agreement {
    /// The frames that both label.
    pub frames: u64,
    /// Cohen's kappa over those frames, from -1 to 1.
    pub kappa: Option<f64>,
    /// The same for fall against no fall.
    pub fall_kappa: Option<f64>,
    /// How far apart two boundaries may be and still agree.
    pub tolerance_ms: u32,
    /// Boundaries, of whatever classes, matched one to one.
    pub boundaries: Detection,
    /// The median distance from a boundary to the other side's nearest, where that is within the tolerance.
    pub median_deviation_ms: Option<f64>,
    /// The rate that was assumed for recordings without one.
    pub assumed_fps: Option<FrameRate>,
}

/// The counts behind Cohen's kappa.
struct Kappa {
    agreed: u64,
    /// For each class, the frames that each side gives it.
    margins: Vec<[u64; 2]>,
}

impl Kappa {
    fn new(classes: usize) -> Self {
        Self { agreed: 0, margins: vec![[0; 2]; classes] }
    }

    fn add(&mut self, first: usize, second: usize, frames: u64) {
        self.agreed += if first == second { frames } else { 0 };
        self.margins[first][0] += frames;
        self.margins[second][1] += frames;
    }

    fn frames(&self) -> u64 {
        self.margins.iter().map(|margin| margin[0]).sum()
    }

    fn get(&self) -> Option<f64> {
        let frames = i128::from(self.frames());
        let chance: i128 = self.margins.iter().map(|&[a, b]| i128::from(a) * i128::from(b)).sum();
        let room = frames * frames - chance;
        (room > 0).then(|| (i128::from(self.agreed) * frames - chance) as f64 / room as f64)
    }
}

/// The frames at which the label changes.
fn boundaries(timeline: &Timeline) -> Vec<usize> {
    timeline.runs().skip(1).map(|(span, _)| span.start).collect()
}

/// The most pairs that can be made. On a line, pairing the earliest two that are close enough is never worse.
fn matched(first: &[usize], second: &[usize], close: impl Fn(usize) -> bool) -> u64 {
    let (mut a, mut b, mut pairs) = (0, 0, 0);
    while let (Some(&x), Some(&y)) = (first.get(a), second.get(b)) {
        let paired = close(x.abs_diff(y));
        (a, b, pairs) = (a + usize::from(paired || x < y), b + usize::from(paired || y < x), pairs + u64::from(paired));
    }
    pairs
}

fn nearest<'a>(from: &'a [usize], to: &'a [usize]) -> impl Iterator<Item = usize> + 'a {
    from.iter().filter_map(|&frame| {
        let after = to.partition_point(|&other| other < frame);
        to.iter().skip(after.saturating_sub(1)).take(2).map(|other| other.abs_diff(frame)).min()
    })
}

impl Agreement {
    pub(crate) fn new(recordings: &[Recording], falls: &[bool], tolerance_ms: u32) -> Self {
        let (mut all, mut fall) = (Kappa::new(falls.len()), Kappa::new(2));
        let (mut counts, mut deviations) = (Counts::default(), Vec::new());
        let is_fall = |class: ClassId| usize::from(falls[class.index()]);
        for recording in recordings {
            for piece in pieces(&recording.truth, &recording.predicted) {
                let Some((first, second)) = piece.truth.zip(piece.predicted) else { continue };
                all.add(first.index(), second.index(), piece.span.len() as u64);
                fall.add(is_fall(first), is_fall(second), piece.span.len() as u64);
            }
            let rate = recording.fps.unwrap_or(FrameRate::ASSUMED);
            let milliseconds = |frames: usize| frames as f64 * 1000.0 / rate.get();
            let close = |frames: usize| milliseconds(frames) <= f64::from(tolerance_ms);
            let (first, second) = (boundaries(&recording.truth), boundaries(&recording.predicted));
            let tp = matched(&first, &second, close);
            counts += Counts { tp, fp: second.len() as u64 - tp, fn_: first.len() as u64 - tp };
            let distances = nearest(&first, &second).chain(nearest(&second, &first));
            deviations.extend(distances.filter(|&frames| close(frames)).map(milliseconds));
        }
        Self {
            frames: all.frames(),
            kappa: all.get(),
            fall_kappa: fall.get(),
            tolerance_ms,
            boundaries: counts.into(),
            median_deviation_ms: median(deviations),
            assumed_fps: recordings.iter().any(|recording| recording.fps.is_none()).then_some(FrameRate::ASSUMED),
        }
    }
}
