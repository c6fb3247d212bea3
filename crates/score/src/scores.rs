//! The figures that describe any set of recordings. Each is a fraction, and 0/0 is `None`.

use std::{collections::BTreeMap, fmt, ops::AddAssign, str::FromStr};

use fallscope_core::{LabelSet, ParseError};
use serde::{Deserialize, Serialize};

use crate::{Overlap, metrics::ratio};

/// Things found, wrongly reported and missed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Found.
    pub tp: u64,
    /// Wrongly reported.
    pub fp: u64,
    /// Missed.
    pub fn_: u64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        *self = Self { tp: self.tp + other.tp, fp: self.fp + other.fp, fn_: self.fn_ + other.fn_ };
    }
}

/// [`Counts`] with their scores.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detection {
    /// Found.
    pub tp: u64,
    /// Wrongly reported.
    pub fp: u64,
    /// Missed.
    #[serde(rename = "fn")]
    pub fn_: u64,
    /// The share of what was reported that is right.
    pub precision: Option<f64>,
    /// The share of what is there that was found.
    pub recall: Option<f64>,
    /// `2 TP / (2 TP + FP + FN)`.
    pub f1: Option<f64>,
}

impl From<Counts> for Detection {
    fn from(Counts { tp, fp, fn_ }: Counts) -> Self {
        Self {
            tp,
            fp,
            fn_,
            precision: ratio(tp, tp + fp),
            recall: ratio(tp, tp + fn_),
            f1: ratio(2 * tp, 2 * tp + fp + fn_),
        }
    }
}

/// Falls as events.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FallEvents {
    /// The events' counts and scores.
    #[serde(flatten)]
    pub events: Detection,
    /// The share of predicted fall frames that are falls. Events alone reward one endless alarm.
    pub frame_precision: Option<f64>,
    /// False alarms in an hour of recording, where every rate is known.
    pub false_alarms_per_hour: Option<f64>,
    /// The median time from a fall's start to its alarm's, in frames. An early alarm is negative.
    pub delay_frames: Option<f64>,
    /// The same in seconds, where every rate is known.
    pub delay_seconds: Option<f64>,
}

/// The scores of some recordings under one protocol.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    /// The rows that were scored.
    pub frames: u64,
    /// The rows without a true label, which were not.
    pub unlabelled: u64,
    /// The share of scored rows that have a prediction.
    pub coverage: Option<f64>,
    /// The share of scored rows that are right.
    pub accuracy: Option<f64>,
    /// The mean of the classes' precisions.
    pub macro_precision: Option<f64>,
    /// The mean of the classes' recalls.
    pub macro_recall: Option<f64>,
    /// The mean of the classes' F1.
    pub macro_f1: Option<f64>,
    /// Segments, by threshold in percent. The counts are pooled under every protocol.
    pub segmental: BTreeMap<String, Detection>,
    /// The mean edit score of the recordings.
    pub edit: Option<f64>,
    /// Falls as events.
    pub fall_events: FallEvents,
}

impl Scores {
    /// One of the figures.
    pub fn get(&self, metric: Metric) -> Option<f64> {
        match metric {
            Metric::MacroF1 => self.macro_f1,
            Metric::Accuracy => self.accuracy,
            Metric::Segmental(threshold) => self.segmental.get(&threshold.to_string())?.f1,
            Metric::Edit => self.edit,
            Metric::FallF1 => self.fall_events.events.f1,
        }
    }
}

/// A figure that papers report. It is stored and parsed as it is displayed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Metric {
    /// The mean of the classes' frame F1.
    MacroF1,
    /// Frame accuracy.
    Accuracy,
    /// Segmental F1 at a threshold.
    Segmental(Overlap),
    /// The edit score.
    Edit,
    /// The F1 of fall events.
    FallF1,
}

impl Metric {
    /// Every metric, with segmental F1 at these thresholds.
    pub fn all(thresholds: &[Overlap]) -> Vec<Self> {
        let segmental = thresholds.iter().copied().map(Self::Segmental);
        [Self::MacroF1, Self::Accuracy].into_iter().chain(segmental).chain([Self::Edit, Self::FallF1]).collect()
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MacroF1 => f.write_str("Macro F1"),
            Self::Accuracy => f.write_str("Accuracy"),
            Self::Segmental(threshold) => write!(f, "F1@{threshold}"),
            Self::Edit => f.write_str("Edit"),
            Self::FallF1 => f.write_str("Fall F1"),
        }
    }
}

impl FromStr for Metric {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let key = LabelSet::key(text);
        let segmental = key.strip_prefix("f1@").and_then(|threshold| threshold.parse().ok()).map(Self::Segmental);
        let found = segmental.or(Self::all(&[]).into_iter().find(|metric| LabelSet::key(&metric.to_string()) == key));
        found.ok_or_else(|| ParseError::new(text, "one of macro-f1, accuracy, f1@N, edit and fall-f1"))
    }
}

impl TryFrom<String> for Metric {
    type Error = ParseError;

    fn try_from(text: String) -> Result<Self, ParseError> {
        text.parse()
    }
}

impl From<Metric> for String {
    fn from(metric: Metric) -> String {
        metric.to_string()
    }
}
