//! Everything that a user can decide about an evaluation.

use fallscope_core::{Ends, FrameRate, Gaps, ParseError, limits};
use serde::{Deserialize, Serialize};

use crate::{ClassMap, Metric, Protocol, Role};

/// The protocol, the choices that alignment needs, and what to work out besides the scores.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The rules of scoring.
    pub protocol: Protocol,
    /// How to read the truth.
    pub truth: SideSettings,
    /// How to read the predictions.
    pub predicted: SideSettings,
    /// The recordings' rate, where nothing else states it.
    pub fps: Option<FrameRate>,
    /// Frames by which the predictions are moved later.
    pub offset: i64,
    /// The predictions are one row for each position of a window of this many frames.
    pub window: Option<usize>,
    /// Fits predictions of another length to the truth: the surplus is dropped, and what is lacking is missed.
    pub trim: bool,
    /// What the truth's unmarked frames mean.
    pub gaps: Option<Gaps>,
    /// Which of two overlapping spans of different classes counts.
    pub overlaps: Option<Overlaps>,
    /// The split to score, by its name in the [`Context`](crate::Context).
    pub split: Option<String>,
    /// Scores only the recordings that have both truth and predictions.
    pub common: bool,
    /// A figure to look for among the protocols, as it was printed: `83.8`, `0.747` or `f1@10=68.0`.
    pub claim: Option<String>,
    /// What orders the leaderboard; by default macro F1, or the falls' F1 where only falls are scored.
    pub rank_by: Option<Metric>,
    /// Gives a single submission the leaderboard's intervals.
    pub intervals: bool,
    /// Seeds the bootstrap and the paired test.
    pub seed: u32,
    /// Compares the two sides as annotators, whose boundaries agree within this many milliseconds.
    pub agreement: Option<u32>,
}

/// How to read one side.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SideSettings {
    /// The rate of the frames that it counts.
    pub fps: Option<FrameRate>,
    /// The tier or subject to take, where a file has several.
    pub tier: Option<String>,
    /// Whether its spans of frames include their end, where a file does not say.
    pub ends: Option<Ends>,
    /// Classes to rename. The others go through the built-in map that the two vocabularies call for.
    pub map: Option<ClassMap>,
}

/// Which of two overlapping spans counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Overlaps {
    /// The one that its file lists first.
    First,
    /// The one that its file lists last.
    Last,
}

impl Settings {
    /// The usual tolerance of [`Settings::agreement`], that of the SAFER-Activities paper.
    pub const AGREEMENT_MS: u32 = 500;

    /// The settings of one side.
    pub fn side(&self, role: Role) -> &SideSettings {
        if role == Role::Truth { &self.truth } else { &self.predicted }
    }

    /// The settings of one side, to change.
    pub fn side_mut(&mut self, role: Role) -> &mut SideSettings {
        if role == Role::Truth { &mut self.truth } else { &mut self.predicted }
    }

    /// The same settings with the thresholds in order, once every number is known to be in range.
    pub(crate) fn checked(&self) -> Result<Self, ParseError> {
        let protocol = &self.protocol;
        let most = limits::FRAMES as u64;
        let frames = |count: Option<usize>| count.map(|count| count as u64);
        let ranges = [
            ("an offset", Some(self.offset.unsigned_abs()), 0, most),
            ("a window", frames(self.window), 1, most),
            ("a window", frames(protocol.windows.map(|windows| windows.span)), 1, most),
            ("a tolerance", frames(Some(protocol.tolerance)), 0, most),
            ("a tolerance", frames(Some(protocol.event_tolerance)), 0, most),
            ("an event length", frames(protocol.event_limit), 1, most),
            ("a number of thresholds", frames(Some(protocol.thresholds.len())), 1, 20),
        ];
        for (what, value, least, most) in ranges {
            if let Some(value) = value.filter(|value| !(least..=most).contains(value)) {
                return Err(ParseError::new(&value.to_string(), format!("{what} from {least} to {most}")));
            }
        }
        let mut checked = self.clone();
        checked.protocol.thresholds.sort_by(|a, b| a.get().total_cmp(&b.get()));
        checked.protocol.thresholds.dedup();
        Ok(checked)
    }
}
