//! Scores submissions against the truth.

use fallscope_core::{FrameRate, LabelSet, Timeline, vocabulary::is_no_label};
use serde::{Deserialize, Serialize};

use crate::{
    Context, Leaderboard, Metric, Problem, Protocol, ProtocolName, Published, Report, ScoreError, Settings, Source,
    Submission, Windows,
    align::{Comparison, Recording, align},
    claim::Claim,
    metrics::statistics::statistics,
    scoring::Scoring,
    tally::Rules,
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

    /// The timelines of one recording, by its position in [`Scored::recordings`](crate::Scored::recordings).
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
        let scoring = Scoring::new(aligned, &comparison.classes, &rules);
        scored.push(scoring.scored(submission, claim.as_ref(), &settings)?);
        tallies.push(scoring.tallies);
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
