//! Frame rates and spans of frames. Frames count from 0.

use std::{fmt, ops::Range, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::ParseError;

/// Frames a second, from 0.01 to 10,000.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct FrameRate(f64);

impl FrameRate {
    /// The rate of the SAFER-Activities recordings.
    pub const SAFER: Self = Self(25.0);
    /// What a recording is taken to have when nothing states its rate.
    pub const ASSUMED: Self = Self(30.0);

    /// `None` outside the range.
    pub const fn new(fps: f64) -> Option<Self> {
        if fps >= 0.01 && fps <= 10_000.0 { Some(Self(fps)) } else { None }
    }

    /// Frames a second.
    pub const fn get(self) -> f64 {
        self.0
    }

    /// How long `frames` last; also the time at which that frame starts.
    pub fn seconds(self, frames: usize) -> f64 {
        frames as f64 / self.0
    }

    /// The frame boundary nearest to a time; a half rounds up. This is the one rule by which times become frames.
    pub fn frames(self, seconds: f64) -> usize {
        // The slack keeps a half that binary fractions put just below .5, such as 0.58 s at 25 fps, a half.
        (seconds * self.0 + 0.5 + 1e-7).floor() as usize
    }

    fn invalid(text: &str) -> ParseError {
        ParseError::new(text, "a frame rate from 0.01 to 10000, such as 25, 29.97 or 30000/1001")
    }
}

impl FromStr for FrameRate {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let number = |part: &str| part.trim().parse::<f64>().ok();
        let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
        number(frames).zip(number(seconds)).and_then(|(f, s)| Self::new(f / s)).ok_or_else(|| Self::invalid(text))
    }
}

impl TryFrom<f64> for FrameRate {
    type Error = ParseError;

    fn try_from(fps: f64) -> Result<Self, ParseError> {
        Self::new(fps).ok_or_else(|| Self::invalid(&fps.to_string()))
    }
}

impl From<FrameRate> for f64 {
    fn from(rate: FrameRate) -> f64 {
        rate.0
    }
}

impl fmt::Display for FrameRate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ((self.0 * 1000.0).round() / 1000.0).fmt(f)
    }
}

/// The frames `start..end`: the end is not included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    /// The first frame.
    pub start: usize,
    /// One past the last frame.
    pub end: usize,
}

impl Span {
    /// The frames `start..end`.
    pub const fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// The number of frames.
    pub const fn len(self) -> usize {
        self.end.saturating_sub(self.start)
    }

    /// Whether there are no frames.
    pub const fn is_empty(self) -> bool {
        self.end <= self.start
    }

    /// Whether `frame` lies inside.
    pub const fn contains(self, frame: usize) -> bool {
        self.start <= frame && frame < self.end
    }

    /// The frames in both; empty if there are none.
    pub fn intersect(self, other: Self) -> Self {
        let start = self.start.max(other.start);
        Self::new(start, self.end.min(other.end).max(start))
    }

    /// The frames as a range.
    pub const fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_are_read_as_numbers_or_fractions() {
        assert_eq!("29.97".parse::<FrameRate>().unwrap().get(), 29.97);
        assert_eq!("30000/1001".parse::<FrameRate>().unwrap().get(), 30000.0 / 1001.0);
        for bad in ["", "0", "-25", "NaN", "inf", "25/0", "fast"] {
            assert!(bad.parse::<FrameRate>().is_err(), "{bad}");
        }
    }

    #[test]
    fn times_round_to_the_nearest_boundary_and_halves_go_up() {
        for (seconds, frames) in [(0.0, 0), (0.019, 0), (0.02, 1), (0.58, 15), (1.0, 25)] {
            assert_eq!(FrameRate::SAFER.frames(seconds), frames, "{seconds}");
        }
    }

    #[test]
    fn disjoint_spans_have_an_empty_intersection() {
        assert_eq!(Span::new(2, 9).intersect(Span::new(5, 20)), Span::new(5, 9));
        assert!(Span::new(2, 4).intersect(Span::new(7, 9)).is_empty());
    }
}
