//! Why scoring stopped, and the settings that would let it go on.

use std::fmt;

use fallscope_core::{Ends, FrameRate, Gaps, ParseError, TooManyClasses, limits};
use serde::{Deserialize, Serialize};

use crate::{
    ClassMap, Overlaps, Role, Settings,
    words::{counted, listed, number},
};

/// A problem with its likely remedies, the likeliest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScoreError {
    /// What is wrong.
    pub problem: Box<Problem>,
    /// Changes of the settings that answer it. Each is a decision, so none is made unasked.
    pub remedies: Vec<Remedy>,
}

impl std::error::Error for ScoreError {}

impl fmt::Display for ScoreError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.problem.fmt(f)?;
        self.remedies.iter().try_for_each(|remedy| write!(f, "\n  {remedy}: {}", remedy.explain()))
    }
}

impl From<Problem> for ScoreError {
    fn from(problem: Problem) -> Self {
        problem.with([])
    }
}

impl From<ParseError> for ScoreError {
    fn from(error: ParseError) -> Self {
        Problem::Setting { message: error.to_string() }.into()
    }
}

impl From<TooManyClasses> for ScoreError {
    fn from(_: TooManyClasses) -> Self {
        Problem::TooManyClasses.into()
    }
}

/// What keeps the truth and the predictions from being compared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Problem {
    #[error("{message}")]
    Setting { message: String },
    #[error("there are no {} to score", if *role == Role::Truth { "true labels" } else { "predictions" })]
    Empty { role: Role },
    #[error("no frame that would be scored has a true label{hint}")]
    NothingLabelled { hint: String },
    #[error("the truth and the predictions have more than {} classes between them", limits::CLASSES)]
    TooManyClasses,
    #[error("{path}: `{recording}` runs past the limit of {} frames", number(limits::FRAMES as u64))]
    TooLong { path: String, recording: String },
    #[error("{path} keeps labels on the tiers {}; choose one", listed(tiers))]
    Tiers { path: String, tiers: Vec<String> },
    #[error("{first} and {second} give different labels for `{recording}`; keep one of them")]
    Repeated { recording: String, first: String, second: String },
    #[error("{path}: in `{recording}`, {first} and {second} both cover frame {frame}")]
    Conflict { path: String, recording: String, first: String, second: String, frame: usize },
    #[error("there is no split `{name}`; {}", if known.is_empty() { "give a file that lists its recordings".into() } else { format!("the splits are {}", listed(known)) })]
    UnknownSplit { name: String, known: Vec<String> },
    #[error("the split `{name}` names none of the truth's recordings, which are {}", listed(recordings))]
    EmptySplit { name: String, recordings: Vec<String> },
    #[error("the truth has {} and {submission} has {predicted}.{}{}", counted(*truth, "recording"), sentence("Not predicted", missing), sentence("Not in the truth", extra))]
    Recordings { submission: String, truth: usize, predicted: usize, missing: Vec<String>, extra: Vec<String> },
    #[error("{path}: `{recording}` has {truth} frames in the truth and {predicted} in the predictions")]
    Lengths { path: String, recording: String, truth: usize, predicted: usize },
    #[error("{path}: the labels of `{recording}` run to frame {end}, but it has {frames} frames")]
    PastTheEnd { path: String, recording: String, end: usize, frames: usize },
    #[error("{path}: the frame rate of `{recording}` is needed to compare the labels; state it with `--fps N`")]
    NoRate { path: String, recording: String },
    #[error("the truth marks only `{class}`, and does not say what the other frames are")]
    OneClass { class: String },
    #[error(
        "the classes of {submission} ({}) do not meet the truth's ({}); pair them with `--map OLD=NEW`",
        listed(predicted),
        listed(truth)
    )]
    Classes { submission: String, truth: Vec<String>, predicted: Vec<String> },
    #[error("the classes of the truth and of {submission} can be read in ways that score differently; choose a map")]
    Vocabularies { submission: String },
    #[error("the background class `{name}` is none of the classes, which are {}", listed(classes))]
    Background { name: String, classes: Vec<String> },
}

fn sentence(lead: &str, names: &[String]) -> String {
    if names.is_empty() { String::new() } else { format!(" {lead}: {}.", listed(names)) }
}

impl Problem {
    pub(crate) fn with(self, remedies: impl IntoIterator<Item = Remedy>) -> ScoreError {
        ScoreError { problem: Box::new(self), remedies: remedies.into_iter().collect() }
    }
}

/// One change of the [`Settings`]. It is displayed as the command line writes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "`explain` says it")]
pub enum Remedy {
    Tier(Role, String),
    Overlaps(Overlaps),
    Split(String),
    Common,
    Fps(FrameRate),
    Rates { truth: FrameRate, predicted: FrameRate },
    Window(usize),
    Offset(i64),
    Trim,
    Gaps(Gaps),
    Map(Role, String),
}

impl Remedy {
    /// What it means.
    pub fn explain(&self) -> String {
        match self {
            Self::Tier(role, tier) => format!("take `{tier}` as the {role}"),
            Self::Overlaps(Overlaps::First) => "of overlapping spans, the one listed first counts".into(),
            Self::Overlaps(Overlaps::Last) => "of overlapping spans, the one listed last counts".into(),
            Self::Split(name) => format!("score the recordings of `{name}`"),
            Self::Common => "score only the recordings that both have".into(),
            Self::Fps(fps) => format!("the recording has {fps} frames a second"),
            Self::Rates { truth, predicted } => {
                format!("the lengths fit truth at {truth} and predictions at {predicted} frames a second")
            }
            Self::Window(span) => format!("each prediction labels the centre of a window of {span} frames"),
            Self::Offset(frames) if *frames < 0 => format!("the predictions begin {} early", counted(-frames, "frame")),
            Self::Offset(frames) => format!("the predictions begin {} into the truth", counted(*frames, "frame")),
            Self::Trim => "both begin together: drop what is left over, and count what is lacking as missed".into(),
            Self::Gaps(Gaps::Other) => "they are something else, so a prediction there is a false alarm".into(),
            Self::Gaps(Gaps::Unlabelled) => "nobody looked at them, so they are not scored".into(),
            Self::Map(_, name) if name == ClassMap::NONE => "classes of one name are the same class".into(),
            Self::Map(role, name) => format!("rename the classes of the {role} by the built-in map `{name}`"),
        }
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |name: &str| match name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
            true => name.to_owned(),
            false => format!("'{}'", name.replace('\'', r"'\''")),
        };
        match self {
            Self::Tier(Role::Truth, tier) => write!(f, "--truth-tier {}", quoted(tier)),
            Self::Tier(_, tier) => write!(f, "--pred-tier {}", quoted(tier)),
            Self::Overlaps(Overlaps::First) => f.write_str("--overlaps first"),
            Self::Overlaps(Overlaps::Last) => f.write_str("--overlaps last"),
            Self::Split(name) => write!(f, "--split {}", quoted(name)),
            Self::Common => f.write_str("--common"),
            Self::Fps(fps) => write!(f, "--fps {fps}"),
            Self::Rates { truth, predicted } => write!(f, "--truth-fps {truth} --pred-fps {predicted}"),
            Self::Window(span) => write!(f, "--window {span}"),
            Self::Offset(frames) => write!(f, "--offset {frames}"),
            Self::Trim => f.write_str("--trim"),
            Self::Gaps(Gaps::Other) => f.write_str("--gaps other"),
            Self::Gaps(Gaps::Unlabelled) => f.write_str("--gaps unlabelled"),
            Self::Map(Role::Truth, name) => write!(f, "--truth-map {name}"),
            Self::Map(_, name) => write!(f, "--map {name}"),
        }
    }
}

impl Settings {
    /// The choices of alignment, as the command line writes them.
    pub fn choices(&self) -> Vec<String> {
        let tier = |role| self.side(role).tier.clone().map(|tier| Remedy::Tier(role, tier));
        let remedies = [
            self.split.clone().map(Remedy::Split),
            self.common.then_some(Remedy::Common),
            tier(Role::Truth),
            tier(Role::Predictions),
            self.fps.map(Remedy::Fps),
            self.window.map(Remedy::Window),
            (self.offset != 0).then_some(Remedy::Offset(self.offset)),
            self.trim.then_some(Remedy::Trim),
            self.gaps.map(Remedy::Gaps),
            self.overlaps.map(Remedy::Overlaps),
        ];
        let sides = [("truth", &self.truth), ("pred", &self.predicted)].into_iter().flat_map(|(name, side)| {
            let ends = side.ends.map(|ends| if ends == Ends::Included { "included" } else { "excluded" });
            [side.fps.map(|fps| format!("--{name}-fps {fps}")), ends.map(|ends| format!("--{name}-ends {ends}"))]
        });
        remedies.into_iter().flatten().map(|remedy| remedy.to_string()).chain(sides.flatten()).collect()
    }

    /// Takes a remedy.
    pub fn apply(&mut self, remedy: &Remedy) {
        match remedy.clone() {
            Remedy::Tier(role, tier) => self.side_mut(role).tier = Some(tier),
            Remedy::Overlaps(overlaps) => self.overlaps = Some(overlaps),
            Remedy::Split(name) => self.split = Some(name),
            Remedy::Common => self.common = true,
            Remedy::Fps(fps) => self.fps = Some(fps),
            Remedy::Rates { truth, predicted } => (self.truth.fps, self.predicted.fps) = (Some(truth), Some(predicted)),
            Remedy::Window(span) => self.window = Some(span),
            Remedy::Offset(frames) => self.offset = frames,
            Remedy::Trim => self.trim = true,
            Remedy::Gaps(gaps) => self.gaps = Some(gaps),
            Remedy::Map(role, name) => self.side_mut(role).map = ClassMap::named(&name),
        }
    }
}
