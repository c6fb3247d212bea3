//! Brings one recording's predictions to the truth's frames: rate, windows, offset and length.

use std::collections::{BTreeMap, BTreeSet};

use fallscope_core::{FrameRate, Gaps, Marks, Span, Timeline, limits};

use super::{
    lengths::{self, SURPLUS},
    side::Entry,
    spans::Reader,
};
use crate::{Known, Problem, Remedy, ScoreError, Settings, Windows, words::counted};

/// What was done to make the recordings of a submission fit.
#[derive(Default)]
pub(super) struct Adjustments {
    /// For each thing that was done: to how many frames, in how many recordings.
    counts: BTreeMap<&'static str, (u64, usize)>,
    remarks: BTreeSet<String>,
}

impl Adjustments {
    fn count(&mut self, what: &'static str, frames: usize) {
        if frames > 0 {
            let (all, recordings) = self.counts.entry(what).or_default();
            (*all, *recordings) = (*all + frames as u64, *recordings + 1);
        }
    }

    pub fn notes(self) -> impl Iterator<Item = String> {
        let note = |(what, (frames, recordings)): (&str, (u64, usize))| {
            format!("{what}: {} in {}.", counted(frames, "frame"), counted(recordings, "recording"))
        };
        self.remarks.into_iter().chain(self.counts.into_iter().map(note))
    }
}

/// The way from the predictions' rows to the truth's frames.
#[derive(Default)]
pub(super) struct Placement {
    /// Frames before the first row and after the last, where the rows are windows.
    margins: (usize, usize),
    /// From the predictions' rate to the truth's.
    rates: Option<(FrameRate, FrameRate)>,
    /// Frames for which the last label is held, to make up for the rounding of a converted length.
    hold: usize,
    offset: i64,
    frames: usize,
}

impl Placement {
    pub fn apply(&self, rows: &Timeline) -> Timeline {
        let convert = |frame: usize| self.rates.map_or(frame, |(from, to)| to.frames(from.seconds(frame)));
        let place = |row: usize| {
            let held = if row == rows.frames() { self.hold } else { 0 };
            let frame = convert(row + self.margins.0).saturating_add(held) as i64;
            frame.saturating_add(self.offset).clamp(0, self.frames as i64) as usize
        };
        let mut placed = Timeline::default();
        for segment in rows.segments() {
            let (start, end) = (place(segment.span.start), place(segment.span.end));
            placed.push(None, start - placed.frames());
            placed.push(Some(segment.class), end - start);
        }
        placed.push(None, self.frames - placed.frames());
        placed
    }
}

/// One recording's two sides, frame for frame.
pub(super) struct Fitted {
    pub truth: Timeline,
    pub predicted: Timeline,
    pub placement: Placement,
    /// The rate of these frames.
    pub fps: Option<FrameRate>,
    /// The rate of the poses, where it is another.
    pub pose_fps: Option<FrameRate>,
    /// Whether spans were predicted after the truth's last.
    pub outlasts: bool,
}

/// The frames before a window's centre and after it.
pub(crate) fn margins(span: usize) -> (usize, usize) {
    (span / 2, span - 1 - span / 2)
}

fn own_length(entry: &Entry) -> Option<usize> {
    if let Marks::Dense(frames) = &entry.labels.marks { Some(frames.frames()) } else { entry.labels.frames }
}

/// The span of the windows behind these predictions, where they state it or their length shows one of SAFER's.
pub(super) fn window_span(truth: &Entry, predicted: &Entry, known: &Known, settings: &Settings) -> Option<usize> {
    let frames = own_length(truth).or(known.frames);
    let live = settings.protocol.falls_only.then_some(Windows::LIVE_SPAN);
    let mut spans = [Windows::SPAN, Windows::STRIDED_SPAN].into_iter().chain(live);
    let of_rows = |rows: &Timeline, span: usize| rows.frames() > 0 && Some(rows.frames() + span - 1) == frames;
    match (&predicted.labels.marks, &truth.labels.marks) {
        (Marks::Windows { span: Some(span), .. }, _) | (_, Marks::Windows { span: Some(span), .. }) => Some(*span),
        (Marks::Windows { rows, .. }, _) => spans.find(|&span| of_rows(rows, span)),
        (Marks::Dense(rows), _) if settings.protocol.windows.is_some() => {
            spans.find(|&span| of_rows(rows, span) || is_centred(rows, span, frames))
        }
        _ => None,
    }
}

/// Whether these are windows written at their centre frames, as `predict --protocol safer` writes them.
fn is_centred(rows: &Timeline, span: usize, frames: Option<usize>) -> bool {
    let (before, after) = margins(span);
    rows.segments().first().is_some_and(|first| first.span.start == before)
        && frames.is_none_or(|frames| rows.frames() + after == frames)
}

/// One recording to fit.
pub(super) struct Fitting<'a> {
    pub truth: Reader<'a>,
    pub predicted: Reader<'a>,
    pub known: &'a Known,
    pub settings: &'a Settings,
    /// The span of any windows.
    pub span: usize,
}

impl Fitting<'_> {
    pub fn fit(&self, adjustments: &mut Adjustments) -> Result<Fitted, ScoreError> {
        let (fps, from, pose_fps) = self.rates(adjustments)?;
        let rate = fps.unwrap_or(FrameRate::ASSUMED);
        let (mut truth, rows) = (self.truth.timeline(rate)?, self.predicted.timeline(rate)?);
        let mut stated = own_length(&self.truth.entry);
        if let Marks::Windows { .. } = self.truth.entry.labels.marks {
            let frames = truth.frames() + self.span - 1;
            stated = (truth.frames() > 0).then_some(frames);
            truth = Placement { margins: margins(self.span), frames: stated.unwrap_or(0), ..Placement::default() }
                .apply(&truth);
        }
        let convert =
            |frames: usize, from: Option<FrameRate>| from.map_or(frames, |from| rate.frames(from.seconds(frames)));
        let poses = self.known.frames.map(|frames| convert(frames, pose_fps));

        let margins = self.margins(&rows, stated.or(poses));
        let unwindowed = self.predicted.entry.has_spans();
        let length = convert(margins.0 + rows.frames() + margins.1, from);
        // An empty list of windows says nothing of the length.
        let predicted = (!unwindowed && (rows.frames() > 0 || margins == (0, 0))).then_some(length);
        if length > limits::FRAMES {
            return Err(self.predicted.too_long());
        }
        let slack = from.map_or(0, |from| lengths::rounding(from, rate));
        let shifted = |length: usize| length.saturating_add_signed(self.settings.offset as isize);
        let measured = poses.or(predicted.map(|length| length.max(shifted(length))));

        let fixed = self.truth_length(stated, measured, &truth, rate, slack, adjustments)?;
        let open_end =
            if super::gaps(&self.truth.entry, self.settings) == Some(Gaps::Other) { shifted(length) } else { 0 };
        let frames = fixed.unwrap_or(truth.frames().max(open_end));
        if frames > limits::FRAMES {
            return Err(self.truth.too_long());
        }
        let fits =
            |length: usize| length <= frames + slack.max(SURPLUS) && (predicted.is_none() || length + slack >= frames);
        let empty = predicted.is_none() && !unwindowed;
        if fixed.is_some() && !empty && !fits(length) && !fits(shifted(length)) && !self.settings.trim {
            let (path, recording) = (self.predicted.entry.path.into(), self.truth.entry.name().into());
            let problem = Problem::Lengths { path, recording, truth: frames, predicted: length };
            return Err(problem.with(lengths::remedies(frames, length, fps)));
        }

        let lacking = frames.saturating_sub(shifted(length));
        let hold = if predicted.is_some() && lacking <= slack && margins == (0, 0) { lacking } else { 0 };
        let surplus = if empty { 0 } else { shifted(length).saturating_sub(frames) };
        match fixed {
            Some(_) => adjustments.count("Surplus predictions at the end were dropped", surplus),
            None => adjustments.count("Predictions after the truth's last span were not scored", surplus),
        }
        if predicted.is_some() {
            adjustments.count("Where the predictions end early, the rest is missed", lacking - hold);
        }
        let placement =
            Placement { margins, rates: from.map(|from| (from, rate)), hold, offset: self.settings.offset, frames };
        Ok(Fitted {
            truth: truth.slice(Span::new(0, frames)),
            predicted: placement.apply(&rows),
            placement,
            fps,
            pose_fps,
            outlasts: fixed.is_none() && surplus > 0,
        })
    }

    /// The rate of the scored frames; then those of the predictions and of the poses, where they are another.
    fn rates(&self, adjustments: &mut Adjustments) -> Result<Rates, ScoreError> {
        let (truth, predicted, settings) = (self.truth.entry, self.predicted.entry, self.settings);
        let timed = |entry: &Entry| matches!(entry.labels.marks, Marks::Seconds(_));
        let video = self.known.fps.or(settings.fps);
        let from = settings.predicted.fps.or(predicted.labels.fps).or(video).filter(|_| !timed(&predicted));
        let own = match timed(&truth) {
            true => from.or(video).or(truth.labels.fps),
            false => truth.labels.fps.or(video).or(predicted.labels.fps),
        };
        let voted = matches!(truth.labels.marks, Marks::Windows { .. }).then_some(FrameRate::SAFER);
        let mut fps = settings.truth.fps.or(own).or(settings.protocol.rate()).or(voted);
        if fps.is_none() && timed(&truth) && timed(&predicted) {
            fps = Some(FrameRate::ASSUMED);
            adjustments
                .remarks
                .insert(format!("No rate is stated, so times are scored at {} fps.", FrameRate::ASSUMED));
        }
        if fps.is_none() && (timed(&truth) || timed(&predicted) || from.is_some()) {
            return Err(self.no_rate());
        }
        // Two sides that count the same frames have one rate, whatever their files round it to.
        let agree = own_length(&truth).zip(own_length(&predicted)).is_some_and(|(t, p)| (t..=t + SURPLUS).contains(&p));
        let same_frames = agree && !timed(&truth) && settings.truth.fps.is_none() && settings.predicted.fps.is_none();
        let other = |rate: Option<FrameRate>| rate.filter(|_| rate != fps && !same_frames);
        if let Some((from, to)) = other(from).zip(fps) {
            let user = settings.truth.fps.or(settings.predicted.fps).is_some();
            let rates = if user { format!(", from {from} to {to} fps") } else { String::new() };
            adjustments.remarks.insert(format!("Predictions were brought to the truth's frame rate{rates}."));
        }
        Ok((fps, other(from), other(video.or(from).filter(|_| self.known.frames.is_some()))))
    }

    fn no_rate(&self) -> ScoreError {
        let sides = [(self.truth.entry, self.predicted.entry), (self.predicted.entry, self.truth.entry)];
        let fitting = sides.iter().find_map(|(timed, counted)| {
            let Marks::Seconds(marks) = &timed.labels.marks else { return None };
            let seconds = timed.labels.seconds.unwrap_or(marks.iter().map(|mark| mark.end).fold(0.0, f64::max));
            lengths::rate_of(own_length(counted).or(self.known.frames)?, seconds)
        });
        let entry = self.truth.entry;
        Problem::NoRate { path: entry.path.into(), recording: entry.name().into() }.with(fitting.map(Remedy::Fps))
    }

    /// The frames before the predictions' first row and after their last.
    fn margins(&self, rows: &Timeline, frames: Option<usize>) -> (usize, usize) {
        let voted = matches!(self.truth.entry.labels.marks, Marks::Windows { .. });
        let stated = self.settings.window.is_some();
        let expected = stated || voted || self.settings.protocol.windows.is_some();
        let of_windows = frames.map_or(stated, |frames| {
            (frames..=frames + SURPLUS).contains(&(rows.frames() + self.span - 1)) && rows.frames() < frames
        });
        match self.predicted.entry.labels.marks {
            Marks::Windows { .. } => margins(self.span),
            Marks::Dense(_) if expected && is_centred(rows, self.span, frames) => (0, margins(self.span).1),
            Marks::Dense(_) if expected && of_windows => margins(self.span),
            _ => (0, 0),
        }
    }

    /// The recording's length, unless only the truth's last end tells it.
    fn truth_length(
        &self,
        stated: Option<usize>,
        measured: Option<usize>,
        truth: &Timeline,
        rate: FrameRate,
        slack: usize,
        adjustments: &mut Adjustments,
    ) -> Result<Option<usize>, ScoreError> {
        let entry = self.truth.entry;
        if !entry.has_spans() {
            return Ok(stated.or(measured));
        }
        // A labelling tool's count or duration gives way to the poses' length where the two are close.
        let timed = entry.labels.seconds.map(|seconds| (rate.frames(seconds), rate.frames(1.0)));
        let length = match (stated.map(|frames| (frames, SURPLUS)).or(timed), measured) {
            (Some((stated, close)), Some(measured)) if stated.abs_diff(measured) <= close => Some(measured),
            (stated, measured) => stated.map(|(frames, _)| frames).or(measured),
        };
        let Some(frames) = length.filter(|&frames| frames < truth.frames()) else { return Ok(length) };
        let (end, in_seconds) = (truth.frames(), matches!(entry.labels.marks, Marks::Seconds(_)));
        if end - frames <= if in_seconds { SURPLUS } else { slack } {
            adjustments.count("True labels that round to after the end were dropped", end - frames);
            return Ok(length);
        }
        if self.settings.trim {
            return Ok(Some(end));
        }
        let problem = Problem::PastTheEnd { path: entry.path.into(), recording: entry.name().into(), end, frames };
        let remedies = lengths::remedies(end, frames, None).into_iter();
        Err(problem.with(
            remedies.filter(|remedy| {
                self.known.frames.is_none() || !matches!(remedy, Remedy::Window(_) | Remedy::Offset(_))
            }),
        ))
    }
}

type Rates = (Option<FrameRate>, Option<FrameRate>, Option<FrameRate>);
