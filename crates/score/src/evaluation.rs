//! Scores submissions against the truth.

use std::collections::BTreeMap;

use fallscope_core::{ClassId, FrameRate, LabelSet, Timeline, vocabulary::is_no_label};
use serde::{Deserialize, Serialize};

use crate::{
    Agreement, ClassScores, Confusion, Context, Disagreement, Group, Grouping, Leaderboard, Metric, Problem, Protocol,
    ProtocolName, Published, RecordingScores, Report, ScoreError, Scored, Settings, Source, Submission, Windows,
    align::{Aligned, Comparison, Recording, align},
    claim::Claim,
    metrics::{curve::curve, statistics::statistics, tolerance::forgiven},
    rows::pieces,
    tally::{Rules, Tally},
    variants,
    words::{counted, listed, number},
};

/// A report with the timelines behind it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    /// The scores.
    pub report: Report,
    /// The classes of the timelines.
    pub classes: LabelSet,
    /// Shaped (submission, recording).
    pub(crate) recordings: Vec<Vec<Recording>>,
}

/// The two sides of one recording as they were scored, in the frames of its poses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timelines {
    /// What the predictions, and so the poses of a model's run, call the recording.
    pub predicted_name: String,
    /// Who is shown.
    pub subject: Option<String>,
    /// Which camera took it.
    pub camera: Option<String>,
    /// The true labels, before any tolerance rewrites them.
    pub truth: Timeline,
    /// The predicted labels.
    pub predicted: Timeline,
    /// The rate of these frames.
    pub fps: Option<FrameRate>,
}

impl Evaluation {
    pub(crate) fn rules(&self) -> Rules<'_> {
        Rules::new(&self.report.protocol, &self.classes)
    }

    /// The timelines of one recording, by its position in [`Scored::recordings`].
    pub fn timelines(&self, submission: usize, recording: usize) -> Timelines {
        let recording = &self.recordings[submission][recording];
        let rows = self.rules().rows(recording);
        let length = recording.truth.frames();
        let in_frames = |side: &Timeline| {
            let mut frames = Timeline::default();
            let ends = side.runs().map(|(span, label)| (label, rows.frames.start + span.end));
            for (label, end) in [(None, rows.frames.start.min(length))].into_iter().chain(ends).chain([(None, length)])
            {
                frames.push(label, recording.pose_frame(end) - frames.frames());
            }
            frames
        };
        let fps = recording.pose_fps.or(recording.fps);
        Timelines {
            predicted_name: recording.predicted_name.clone(),
            subject: recording.subject.clone(),
            camera: recording.camera.clone(),
            truth: in_frames(&rows.truth),
            predicted: in_frames(&rows.predicted),
            fps,
        }
    }
}

/// Aligns each submission with the truth and scores it.
pub fn evaluate(
    truth: &[Source],
    submissions: &[Submission],
    context: &Context,
    settings: &Settings,
) -> Result<Evaluation, ScoreError> {
    let settings = settings.checked()?;
    let claim = settings.claim.as_deref().map(str::parse::<Claim>).transpose()?;
    let comparison = align(truth, submissions, context, &settings)?;
    let protocol = effective(&settings.protocol, &comparison)?;
    let rules = Rules::new(&protocol, &comparison.classes);

    let (mut scored, mut tallies) = (Vec::new(), Vec::new());
    for (submission, aligned) in submissions.iter().zip(&comparison.submissions) {
        let own: Vec<_> = aligned.recordings.iter().map(|recording| rules.tally(recording)).collect();
        let scoring =
            Scoring { aligned, classes: &comparison.classes, rules: &rules, total: Tally::sum(&own), tallies: &own };
        scored.push(scoring.scored(submission, claim.as_ref(), &settings)?);
        tallies.push(own);
    }
    let metric = settings.rank_by.unwrap_or(if protocol.falls_only { Metric::FallF1 } else { Metric::MacroF1 });
    if !Metric::all(&protocol.thresholds).contains(&metric) {
        let message = format!("{metric} is not computed; add its threshold with `--thresholds`");
        return Err(Problem::Setting { message }.into());
    }
    let ranked = submissions.len() > 1 || settings.intervals;
    let report = Report {
        software: concat!("Fallscope ", env!("CARGO_PKG_VERSION")).into(),
        split: comparison.split.clone(),
        inputs: Vec::new(),
        truth_statistics: statistics(&comparison.submissions[0].recordings, &comparison.classes),
        submissions: scored,
        leaderboard: ranked.then(|| Leaderboard::new(&tallies, &rules, metric, settings.seed)),
        published: Published::find(&comparison, &protocol),
        protocol: protocol.clone(),
        settings,
    };
    let recordings = comparison.submissions.into_iter().map(|aligned| aligned.recordings).collect();
    Ok(Evaluation { report, classes: comparison.classes, recordings })
}

/// The protocol with the span that the predictions have, once its background classes are known to exist.
fn effective(protocol: &Protocol, comparison: &Comparison) -> Result<Protocol, ScoreError> {
    let customary = Protocol::named(ProtocolName::MsTcn).background;
    let exists =
        |name: &&String| customary.contains(name) || is_no_label(name) || comparison.classes.find(name).is_some();
    if let Some(name) = protocol.background.iter().find(|name| !exists(name)) {
        return Err(Problem::Background { name: name.clone(), classes: comparison.classes.names().to_vec() }.into());
    }
    let span = comparison.submissions[0].alignment.window;
    let shared = span.filter(|_| comparison.submissions.iter().all(|aligned| aligned.alignment.window == span));
    let windows = protocol.windows.map(|windows| Windows { span: shared.unwrap_or(windows.span), ..windows });
    Ok(Protocol { windows, ..protocol.clone() })
}

/// One submission, counted.
struct Scoring<'a> {
    aligned: &'a Aligned,
    classes: &'a LabelSet,
    rules: &'a Rules<'a>,
    tallies: &'a [Tally],
    total: Tally,
}

impl Scoring<'_> {
    fn scored(
        &self,
        submission: &Submission,
        claim: Option<&Claim>,
        settings: &Settings,
    ) -> Result<Scored, ScoreError> {
        let (rules, recordings) = (self.rules, &self.aligned.recordings);
        let scores = rules.scores(&self.total);
        if scores.frames == 0 {
            let short = rules.protocol.windows.filter(|_| scores.unlabelled == 0);
            let hint = short.map(|windows| format!("; the recordings are shorter than a window of {}", windows.span));
            return Err(Problem::NothingLabelled { hint: hint.unwrap_or_default() }.into());
        }
        let under = |protocols: Vec<Protocol>| {
            variants::score_each(&protocols, recordings, self.classes, (rules.protocol, &self.total))
        };
        let protocols = under(variants::side_by_side(rules.protocol));
        let each = recordings.iter().zip(self.tallies);
        let own_truth = self.disagreement();
        Ok(Scored {
            name: submission.name.clone(),
            description: submission.description.clone(),
            classes: self.classes(),
            confusion: self.confusion(),
            fall_curve: curve(recordings, rules),
            recordings: each
                .map(|(r, tally)| RecordingScores { name: r.name.clone(), scores: rules.scores(tally) })
                .collect(),
            groups: Grouping::ALL.into_iter().flat_map(|by| self.groups(by)).collect(),
            claim: claim
                .map(|claim| claim.check(&protocols, || under(variants::further(rules.protocol, self.classes)))),
            protocols,
            agreement: settings.agreement.map(|tolerance| Agreement::new(recordings, &rules.falls, tolerance)),
            notes: self.notes(own_truth.as_ref()),
            own_truth,
            alignment: self.aligned.alignment.clone(),
            scores,
        })
    }

    fn classes(&self) -> Vec<ClassScores> {
        let scores = self.total.classes.iter().filter_map(|(class, counts)| {
            let (frames, averaged) = self.rules.class_scores(counts.frames);
            let (name, segmental) = (self.classes.name((*class)?).into(), self.rules.segmental(&counts.segments));
            Some(ClassScores { name, support: frames.tp + frames.fn_, frames, averaged, segmental })
        });
        scores.collect()
    }

    fn confusion(&self) -> Confusion {
        let shown: Vec<ClassId> = self.total.classes.keys().flatten().copied().collect();
        let position = |class: Option<ClassId>| shown.binary_search(&class?).ok();
        let mut confusion =
            Confusion { counts: vec![vec![0; shown.len()]; shown.len()], unpredicted: vec![0; shown.len()] };
        for recording in &self.aligned.recordings {
            for piece in forgiven(&self.rules.rows(recording).pieces(), self.rules.protocol.tolerance) {
                let Some(truth) = position(piece.truth) else { continue };
                let cell = position(piece.predicted).map(|predicted| &mut confusion.counts[truth][predicted]);
                *cell.unwrap_or(&mut confusion.unpredicted[truth]) += piece.span.len() as u64;
            }
        }
        confusion
    }

    fn groups(&self, by: Grouping) -> Vec<Group> {
        let mut members: BTreeMap<&String, Vec<&Tally>> = BTreeMap::new();
        for (recording, tally) in self.aligned.recordings.iter().zip(self.tallies) {
            recording.groups(by).iter().for_each(|name| members.entry(name).or_default().push(tally));
        }
        if members.values().all(|tallies| tallies.len() == self.tallies.len()) {
            return Vec::new();
        }
        let group = |(name, tallies): (&String, Vec<&Tally>)| Group {
            by,
            name: name.clone(),
            recordings: tallies.len(),
            scores: self.rules.scores(&Tally::sum(tallies)),
        };
        members.into_iter().map(group).collect()
    }

    /// Compares the submission's own truth with the rows that the scored truth gives for the same windows or frames.
    fn disagreement(&self) -> Option<Disagreement> {
        let mut found = None;
        for recording in &self.aligned.recordings {
            let Some(own) = &recording.own_truth else { continue };
            let vote = self.rules.protocol.windows.and_then(|windows| windows.vote);
            let protocol =
                Protocol { windows: recording.span.map(|span| Windows { span, vote }), ..self.rules.protocol.clone() };
            let rows = Rules::new(&protocol, self.classes).rows(recording);
            let sum = found.get_or_insert(Disagreement { rows: 0, differing: 0, first: None });
            sum.rows += rows.frames.len() as u64;
            for piece in pieces(&rows.truth, &own.slice(rows.frames)).iter().filter(|p| p.truth != p.predicted) {
                sum.differing += piece.span.len() as u64;
                sum.first.get_or_insert_with(|| recording.place(&rows, piece.span));
            }
        }
        found
    }

    fn notes(&self, own_truth: Option<&Disagreement>) -> Vec<String> {
        let (mut notes, alignment) = (self.aligned.notes.clone(), &self.aligned.alignment);
        if let Some(Disagreement { rows, differing, first: Some(first) }) = own_truth {
            notes.push(format!(
                "The truth inside the predictions disagrees with the given truth in {} of {}, first at frame {} of `{}`. \
                 The given truth was scored.",
                number(*differing),
                counted(*rows, "row"),
                first.span.start,
                first.recording
            ));
        }
        for (side, map) in [("true", &alignment.truth_map), ("predicted", &alignment.predicted_map)] {
            notes.extend(map.as_ref().map(|map| format!("The {side} classes went through the map `{map}`.")));
        }
        if alignment.offset != 0 {
            let way = if alignment.offset < 0 { "earlier" } else { "later" };
            notes.push(format!(
                "The predictions were moved {} {way}.",
                counted(alignment.offset.unsigned_abs(), "frame")
            ));
        }
        let windowed = self.aligned.recordings.iter().find_map(|recording| Some((recording.span?, recording.voted)));
        match windowed.filter(|&(span, _)| self.rules.protocol.windows.is_none_or(|windows| windows.span != span)) {
            Some((span, false)) if self.rules.protocol.windows.is_none() => notes.push(format!(
                "Each prediction labels the centre of a window of {span} frames, so the first {} and last {} frames of \
                 a recording are missed. `--protocol safer` scores only the windows.",
                crate::align::margins(span).0,
                crate::align::margins(span).1
            )),
            Some((span, _)) => notes.push(format!("The rows are windows of {span} frames, each at its centre frame.")),
            None => {}
        }
        let true_classes =
            self.total.classes.iter().filter(|(_, counts)| counts.frames.fn_ > 0).filter_map(|(class, _)| *class);
        let lacked: Vec<_> =
            true_classes.filter(|class| !self.aligned.offered.contains(class)).map(|c| self.classes.name(c)).collect();
        if !lacked.is_empty() {
            notes.push(format!("True classes that the predictions lack, which score 0: {}.", listed(&lacked)));
        }
        if self.total.edit_skipped {
            notes.push("A recording has too many segments on both sides for an edit score.".into());
        }
        notes
    }
}
