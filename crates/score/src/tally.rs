//! Counts one recording under a protocol, and turns any sum of such counts into scores.

use std::collections::BTreeMap;

use fallscope_core::{ClassId, LabelSet, Span, Timeline, vocabulary::is_fall};

use crate::{
    Averaging, ClassSet, Counts, Detection, FallEvents, Protocol, Scores,
    align::Recording,
    metrics::{
        edit,
        events::{Events, clusters},
        median, ratio,
        segments::Segments,
        tolerance::forgive,
    },
    rows::{Piece, Rows, slot},
};

/// A protocol with the classes that it is applied to.
pub(crate) struct Rules<'a> {
    pub protocol: &'a Protocol,
    /// By class.
    pub background: Vec<bool>,
    /// By class.
    pub falls: Vec<bool>,
}

/// The counts of one class.
#[derive(Clone, Debug, Default)]
pub(crate) struct ClassTally {
    pub frames: Counts,
    /// By threshold.
    pub segments: Vec<Counts>,
}

/// A running mean that passes over what is undefined.
#[derive(Clone, Copy, Debug, Default)]
struct Mean {
    sum: f64,
    count: u32,
}

impl Mean {
    fn of(values: impl IntoIterator<Item = Option<f64>>) -> Self {
        values.into_iter().flatten().fold(Self::default(), |mean, sum| mean.and(Self { sum, count: 1 }))
    }

    fn and(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, count: self.count + other.count }
    }

    fn get(self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / f64::from(self.count))
    }
}

/// The counts of one or more recordings.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    /// `None` holds the rows and runs without a prediction, as false positives.
    pub classes: BTreeMap<Option<ClassId>, ClassTally>,
    unlabelled: u64,
    falls: Counts,
    /// For each fall that was found, its alarm's delay in rows and in seconds.
    delays: Vec<(f64, f64)>,
    seconds: f64,
    /// Whether some recording has no rate.
    untimed: bool,
    edit: Mean,
    /// Whether some recording has too many segments for an edit score.
    pub edit_skipped: bool,
    /// The recordings' own scores, in the order of [`averaged`].
    means: Vec<Mean>,
}

/// The scores that [`Averaging::PerRecording`] takes the mean of.
fn averaged(scores: &mut Scores) -> impl Iterator<Item = &mut Option<f64>> {
    let segmental = scores.segmental.values_mut().flat_map(|at| [&mut at.precision, &mut at.recall, &mut at.f1]);
    [&mut scores.accuracy, &mut scores.macro_precision, &mut scores.macro_recall, &mut scores.macro_f1]
        .into_iter()
        .chain(segmental)
}

impl Tally {
    fn class(&mut self, class: Option<ClassId>, thresholds: usize) -> &mut ClassTally {
        let empty = || ClassTally { frames: Counts::default(), segments: vec![Counts::default(); thresholds] };
        self.classes.entry(class).or_insert_with(empty)
    }

    pub fn sum<'a>(tallies: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::default();
        for tally in tallies {
            for (&class, counts) in &tally.classes {
                let total = sum.class(class, counts.segments.len());
                total.frames += counts.frames;
                total.segments.iter_mut().zip(&counts.segments).for_each(|(total, &counts)| *total += counts);
            }
            sum.unlabelled += tally.unlabelled;
            sum.falls += tally.falls;
            sum.delays.extend(&tally.delays);
            sum.seconds += tally.seconds;
            sum.untimed |= tally.untimed;
            sum.edit = sum.edit.and(tally.edit);
            sum.edit_skipped |= tally.edit_skipped;
            sum.means.resize(tally.means.len(), Mean::default());
            sum.means.iter_mut().zip(&tally.means).for_each(|(total, &mean)| *total = total.and(mean));
        }
        sum
    }
}

impl<'a> Rules<'a> {
    pub fn new(protocol: &'a Protocol, classes: &LabelSet) -> Self {
        let mut background = vec![false; classes.len()];
        protocol.background.iter().filter_map(|name| classes.find(name)).for_each(|id| background[id.index()] = true);
        Self { protocol, background, falls: classes.names().iter().map(|name| is_fall(name)).collect() }
    }

    /// Whether both count alike but for their tolerance, though they may score the counts differently.
    pub fn counts_like(&self, other: &Self) -> bool {
        let counting = |protocol: &Protocol| Protocol {
            name: self.protocol.name,
            averaging: Averaging::Pooled,
            background: Vec::new(),
            tolerance: 0,
            ..protocol.clone()
        };
        self.background == other.background && counting(self.protocol) == counting(other.protocol)
    }

    pub fn rows<'r>(&self, recording: &'r Recording) -> Rows<'r> {
        Rows::new(recording, self.protocol, &self.falls)
    }

    pub fn segments(&self, pieces: &[Piece]) -> Segments {
        Segments::new(pieces, self.protocol.unlabelled, &self.background)
    }

    pub fn fall_clusters(&self, rows: &Timeline) -> Vec<Span> {
        clusters(rows, |class| self.falls[class.index()], self.protocol)
    }

    pub fn events(&self, rows: &Rows) -> Events {
        Events::new(&self.fall_clusters(&rows.truth), &self.fall_clusters(&rows.predicted), self.protocol)
    }

    /// Visits the rows that frame scores count.
    pub fn scored(&self, pieces: &[Piece], visit: impl FnMut(Piece)) {
        forgive(pieces, self.protocol.tolerance, self.falls.len(), visit);
    }

    /// Counts a recording at each of several tolerances, which share all but their frame counts. `visit` is shown
    /// the rows that each counts.
    pub fn tally(&self, recording: &Recording, tolerances: &[usize], mut visit: impl FnMut(Piece)) -> Vec<Tally> {
        let rows = self.rows(recording);
        let pieces = rows.pieces();
        let labelled: usize = rows.truth.segments().iter().map(|run| run.span.len()).sum();
        let mut shared =
            Tally { unlabelled: (rows.frames.len() - labelled) as u64, ..self.tally_falls(recording, &rows) };

        let (segments, slots) = (self.segments(&pieces), self.falls.len() + 1);
        let by_threshold: Vec<_> = self.protocol.thresholds.iter().map(|&at| segments.counts(at, slots)).collect();
        if labelled > 0 {
            let score = edit::score(&segments.truth, &segments.predicted);
            (shared.edit, shared.edit_skipped) = (Mean::of([score]), score.is_none());
        }

        let at_tolerance = |&tolerance: &usize| {
            let mut frames = vec![Counts::default(); slots];
            forgive(&pieces, tolerance, self.falls.len(), |piece| {
                let rows = piece.span.len() as u64;
                let right = rows * u64::from(piece.truth == piece.predicted);
                frames[slot(piece.truth)] += Counts { tp: right, fp: 0, fn_: rows - right };
                frames[slot(piece.predicted)].fp += rows - right;
                visit(piece);
            });
            let labels = [None].into_iter().chain((0..).map(|id| Some(ClassId(id)))).zip(frames);
            let occurs =
                |&(label, frames): &(_, Counts)| [frames, by_threshold[0][slot(label)]] != [Counts::default(); 2];
            let class = |(label, frames)| {
                (
                    label,
                    ClassTally { frames, segments: by_threshold.iter().map(|counts| counts[slot(label)]).collect() },
                )
            };
            let mut tally = Tally { classes: labels.filter(occurs).map(class).collect(), ..shared.clone() };
            tally.means = averaged(&mut self.pooled(&tally)).map(|score| Mean::of([*score])).collect();
            tally
        };
        tolerances.iter().map(at_tolerance).collect()
    }

    fn tally_falls(&self, recording: &Recording, rows: &Rows) -> Tally {
        let (events, rate) = (self.events(rows), recording.fps.map_or(f64::INFINITY, |fps| fps.get()));
        let delays = events.found.iter().map(|(fall, alarm)| *alarm as f64 - fall.start as f64);
        Tally {
            falls: events.counts(),
            delays: delays.map(|rows| (rows, rows / rate)).collect(),
            seconds: rows.frames.len() as f64 / rate,
            untimed: recording.fps.is_none(),
            ..Tally::default()
        }
    }

    /// One class's frame scores, and whether they count in the macro means.
    pub fn class_scores(&self, counts: Counts) -> (Detection, bool) {
        let scores = Detection::from(counts);
        match self.protocol.class_set {
            ClassSet::Seen if scores.f1.is_some() => (
                Detection { precision: scores.precision.or(Some(1.0)), recall: scores.recall.or(Some(1.0)), ..scores },
                true,
            ),
            ClassSet::Seen | ClassSet::Truth => (scores, scores.recall.is_some()),
        }
    }

    /// Segment counts by their threshold's name.
    pub fn segmental(&self, counts: &[Counts]) -> BTreeMap<String, Detection> {
        self.protocol
            .thresholds
            .iter()
            .zip(counts)
            .map(|(threshold, &counts)| (threshold.to_string(), counts.into()))
            .collect()
    }

    pub fn scores(&self, tally: &Tally) -> Scores {
        let mut scores = self.pooled(tally);
        if self.protocol.averaging == Averaging::PerRecording {
            averaged(&mut scores).zip(&tally.means).for_each(|(score, mean)| *score = mean.get());
        }
        scores
    }

    fn pooled(&self, tally: &Tally) -> Scores {
        let (mut all, mut fall, mut averaged) = (Counts::default(), Counts::default(), Vec::new());
        let mut segments = vec![Counts::default(); self.protocol.thresholds.len()];
        for (class, counts) in &tally.classes {
            segments.iter_mut().zip(&counts.segments).for_each(|(total, &counts)| *total += counts);
            let Some(class) = class else { continue };
            all += counts.frames;
            if self.falls[class.index()] {
                fall += counts.frames;
            }
            let (scores, counted) = self.class_scores(counts.frames);
            averaged.extend(counted.then_some(scores));
        }
        let frames = all.tp + all.fn_;
        let mean = |score: fn(&Detection) -> Option<f64>| Mean::of(averaged.iter().map(score)).get();
        let timed = !tally.untimed && tally.seconds > 0.0;
        Scores {
            frames,
            unlabelled: tally.unlabelled,
            coverage: ratio(all.tp + all.fp, frames),
            accuracy: ratio(all.tp, frames),
            macro_precision: mean(|scores| scores.precision),
            macro_recall: mean(|scores| scores.recall),
            macro_f1: mean(|scores| scores.f1),
            segmental: self.segmental(&segments),
            edit: tally.edit.get().filter(|_| !tally.edit_skipped),
            fall_events: FallEvents {
                events: tally.falls.into(),
                frame_precision: Detection::from(fall).precision,
                false_alarms_per_hour: timed.then(|| tally.falls.fp as f64 * 3600.0 / tally.seconds),
                delay_frames: median(tally.delays.iter().map(|delay| delay.0).collect()),
                delay_seconds: median(tally.delays.iter().map(|delay| delay.1).collect()).filter(|_| timed),
            },
        }
    }
}
