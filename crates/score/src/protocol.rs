//! The rules of scoring, as one value that every report carries.

use std::{fmt, str::FromStr};

use fallscope_core::{FrameRate, LabelSet, ParseError};
use serde::{Deserialize, Serialize};

/// The published sets of rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProtocolName {
    /// Every labelled frame counts, with no tolerance.
    #[default]
    Strict,
    /// The released scorer of SAFER-Activities.
    Safer,
    /// MS-TCN's `eval.py`: pooled, with `background` left out of segments.
    MsTcn,
    /// Lea et al., 2017: scores for each recording, then their mean.
    #[serde(rename = "tcn-2017")]
    Tcn2017,
    /// SAFER-Activities' cross-dataset test on ImViA (Le2i): falls alone, as events.
    Imvia,
}

impl ProtocolName {
    /// Every protocol.
    pub const ALL: [Self; 5] = [Self::Strict, Self::Safer, Self::MsTcn, Self::Tcn2017, Self::Imvia];

    /// Its name on the command line and in reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Strict => "strict",
            Self::Safer => "safer",
            Self::MsTcn => "ms-tcn",
            Self::Tcn2017 => "tcn-2017",
            Self::Imvia => "imvia",
        }
    }
}

impl FromStr for ProtocolName {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let found = Self::ALL.into_iter().find(|name| LabelSet::key(name.name()) == LabelSet::key(text));
        found.ok_or_else(|| ParseError::new(text, "one of strict, safer, ms-tcn, tcn-2017 and imvia"))
    }
}

impl fmt::Display for ProtocolName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The rules of scoring: a published set, with any of its settings changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Protocol {
    /// The set that it starts from.
    pub name: ProtocolName,
    /// Scores one row for each position of a sliding window, in place of every frame.
    pub windows: Option<Windows>,
    /// A prediction is right if the truth has its class within this many rows.
    pub tolerance: usize,
    /// The classes that the macro scores average.
    pub class_set: ClassSet,
    /// How recordings are brought together.
    pub averaging: Averaging,
    /// Classes that are left out of segments. Their frames still count.
    pub background: Vec<String>,
    /// The overlaps at which segments are matched, rising.
    pub thresholds: Vec<Overlap>,
    /// What segment and edit scores do with unlabelled truth.
    pub unlabelled: Unlabelled,
    /// A predicted fall this many rows from a true one still finds it.
    pub event_tolerance: usize,
    /// The longest fall event in rows; a longer run is cut.
    pub event_limit: Option<usize>,
    /// Whether every class but a fall counts as `other`, unlabelled frames too.
    pub falls_only: bool,
}

impl Default for Protocol {
    fn default() -> Self {
        Self::named(ProtocolName::Strict)
    }
}

impl Protocol {
    /// The rules as they were published.
    pub fn named(name: ProtocolName) -> Self {
        let strict = Self {
            name,
            windows: None,
            tolerance: 0,
            class_set: ClassSet::Truth,
            averaging: Averaging::Pooled,
            background: Vec::new(),
            thresholds: vec![Overlap(0.1), Overlap(0.25), Overlap(0.5)],
            unlabelled: Unlabelled::Dropped,
            event_tolerance: 15,
            event_limit: None,
            falls_only: false,
        };
        let windows = |span| Some(Windows { span, vote: None });
        let event_limit = Some(300);
        match name {
            ProtocolName::Strict => strict,
            ProtocolName::Safer => {
                Self { windows: windows(Windows::SPAN), tolerance: 5, class_set: ClassSet::Seen, event_limit, ..strict }
            }
            ProtocolName::MsTcn => Self { background: vec!["background".into()], ..strict },
            ProtocolName::Tcn2017 => Self { averaging: Averaging::PerRecording, ..strict },
            ProtocolName::Imvia => {
                Self { windows: windows(Windows::LIVE_SPAN), event_limit, falls_only: true, ..strict }
            }
        }
    }

    /// The rate of the data that the protocol was made for.
    pub(crate) fn rate(&self) -> Option<FrameRate> {
        self.windows.map(|_| FrameRate::SAFER)
    }

    /// Each rule in a few words, under its heading.
    pub fn rules(&self) -> Vec<(&'static str, String)> {
        let thresholds: Vec<_> = self.thresholds.iter().map(Overlap::to_string).collect();
        let background = if self.background.is_empty() { "none".into() } else { self.background.join(", ") };
        let class_set = match self.class_set {
            ClassSet::Truth => "the truth's classes",
            ClassSet::Seen => "true and predicted classes",
        };
        let averaging = match self.averaging {
            Averaging::Pooled => "pooled",
            Averaging::PerRecording => "mean over recordings",
        };
        let cut = self.event_limit.map_or_else(|| "never cut".into(), |rows| format!("cut at {rows}"));
        vec![
            ("rows", self.windows.map_or_else(|| "every frame".into(), |windows| windows.to_string())),
            ("tolerance", self.tolerance.to_string()),
            ("classes", if self.falls_only { "fall and other" } else { class_set }.into()),
            ("averaging", averaging.into()),
            ("background", background),
            ("IoU", thresholds.join("/")),
            ("unlabelled", self.unlabelled.to_string()),
            ("falls", format!("within {}, {cut}", self.event_tolerance)),
        ]
    }
}

/// The name, followed by the rules that differ from the published ones.
impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let published = Self::named(self.name).rules();
        let changed = self.rules().into_iter().filter(|rule| !published.contains(rule));
        let changes: Vec<_> = changed.map(|(heading, rule)| format!("{heading}: {rule}")).collect();
        if changes.is_empty() { self.name.fmt(f) } else { write!(f, "{} ({})", self.name, changes.join("; ")) }
    }
}

/// Rows that are the positions of a sliding window. A row stands for the window's centre frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Windows {
    /// The frames that a window spans, unless the predictions say otherwise.
    pub span: usize,
    /// Which frames give a window its true label; `None` leaves it to the span.
    pub vote: Option<Vote>,
}

impl Windows {
    /// SAFER's window.
    pub const SPAN: usize = 48;
    /// SAFER's window at temporal stride 3.
    pub const STRIDED_SPAN: usize = 144;
    /// The live ImViA loop writes its first row after this many frames.
    pub const LIVE_SPAN: usize = 49;

    /// The vote: the stated one, else the one that most of the benchmark's models use at this span.
    pub fn vote(self) -> Vote {
        self.vote.unwrap_or(match self.span {
            Self::STRIDED_SPAN => Vote::FIFTEEN,
            Self::LIVE_SPAN => Vote::CENTRE,
            _ => Vote::FIVE,
        })
    }
}

impl fmt::Display for Windows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "windows of {}, vote {}", self.span, self.vote())
    }
}

/// The frames around a window's centre whose commonest label is the window's. A tie goes to the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vote {
    /// How many frames vote.
    pub count: u8,
    /// From one voting frame to the next.
    pub step: u8,
}

impl Vote {
    /// The centre frame alone.
    pub const CENTRE: Self = Self { count: 1, step: 1 };
    /// SAFER's models at stride 1.
    pub const FIVE: Self = Self { count: 5, step: 1 };
    /// SAFER's CNN1D at stride 3.
    pub const STRIDED: Self = Self { count: 5, step: 3 };
    /// SAFER's graph networks and PoseC3D at stride 3.
    pub const FIFTEEN: Self = Self { count: 15, step: 1 };

    /// The voting frames of a window that starts at 0, rising. There is at least one.
    pub(crate) fn frames(self, span: usize) -> Vec<usize> {
        let step = usize::from(self.step).clamp(1, span);
        let entries = span / step;
        let count = usize::from(self.count).clamp(1, entries);
        (0..count).map(|index| (entries / 2 - count / 2 + index) * step).collect()
    }
}

impl FromStr for Vote {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let number = |part: &str| part.trim().parse().ok().filter(|&number| number > 0);
        let (count, step) = text.split_once('x').unwrap_or((text, "1"));
        let vote = number(count).zip(number(step)).map(|(count, step)| Self { count, step });
        vote.ok_or_else(|| ParseError::new(text, "a number of frames, such as 15, or 5x3 for five frames three apart"))
    }
}

impl fmt::Display for Vote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.step == 1 { self.count.fmt(f) } else { write!(f, "{}x{}", self.count, self.step) }
    }
}

/// The classes that the macro scores average.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ClassSet {
    /// Those with a true frame. 0/0 is undefined and left out.
    Truth,
    /// Those with a true or a predicted frame. A precision or recall of 0/0 is 1, as in SAFER's scorer.
    Seen,
}

/// How recordings are brought together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Averaging {
    /// Counts are summed, then scored.
    Pooled,
    /// Each recording is scored, and the scores are averaged.
    PerRecording,
}

/// What segment and edit scores do with unlabelled truth. Frame scores always leave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unlabelled {
    /// Removed from both sides, so that what lies around it touches.
    Dropped,
    /// Background on both sides.
    Masked,
    /// Background in the truth alone, so that a prediction there can be false.
    Background,
}

impl FromStr for Unlabelled {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let found = [Self::Dropped, Self::Masked, Self::Background].into_iter().find(|rule| rule.to_string() == text);
        found.ok_or_else(|| ParseError::new(text, "one of dropped, masked and background"))
    }
}

impl fmt::Display for Unlabelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dropped => "dropped",
            Self::Masked => "masked",
            Self::Background => "background",
        })
    }
}

/// An intersection over union that two segments must reach, above 0 and at most 1. It is shown in percent.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Overlap(f64);

impl Overlap {
    /// As a fraction.
    pub const fn get(self) -> f64 {
        self.0
    }
}

/// A number above 1 is a percentage.
impl TryFrom<f64> for Overlap {
    type Error = ParseError;

    fn try_from(number: f64) -> Result<Self, ParseError> {
        let fraction = if number > 1.0 { (number * 100.0).round() } else { (number * 1e4).round() } / 1e4;
        let overlap = (fraction > 0.0 && fraction <= 1.0).then_some(Self(fraction));
        overlap.ok_or_else(|| ParseError::new(&number.to_string(), "an overlap such as 0.25 or 25"))
    }
}

impl From<Overlap> for f64 {
    fn from(overlap: Overlap) -> f64 {
        overlap.0
    }
}

impl FromStr for Overlap {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let number = text.trim().parse::<f64>().map_err(|_| ParseError::new(text, "an overlap such as 0.25 or 25"))?;
        number.try_into()
    }
}

impl fmt::Display for Overlap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ((self.0 * 1e4).round() / 100.0).fmt(f)
    }
}
