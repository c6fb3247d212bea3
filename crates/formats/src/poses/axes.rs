//! The axes of an array of poses, and reading frames through them.

use std::{fmt, ops::Range, str::FromStr};

use fallscope_core::{Layout, ParseError, limits, tracking::Sighting};
use serde::{Deserialize, Serialize};

use super::{Detections, clip::JOINTS};
use crate::{Array, Error, Result, array::transpose, shape_text};

/// What each axis of an array counts, one letter each: `N` recordings, `M` people, `T` frames, `V` joints and `C` a
/// joint's numbers. With one letter more than the array has axes, the last two share the last axis.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Axes(String);

/// The orders in use, the commonest first among those of one length.
const USUAL: [&str; 18] = [
    "VC", "TVC", "CTV", "TCV", "VCT", "VTC", "CVT", "MTVC", "TMVC", "CTVM", "NTVC", "NCTV", "TVCM", "NCTVM", "NMTVC",
    "NTMVC", "NMCTV", "NTVCM",
];

/// More slots than this on the first axis are recordings; benchmarks keep two people, and PoseC3D's up to about ten.
const LIKELY_PEOPLE: usize = 10;

/// The lengths of the five axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Extents {
    pub recordings: usize,
    pub people: usize,
    pub frames: usize,
    pub joints: usize,
    pub channels: usize,
}

fn is_known_count(joints: usize) -> bool {
    Layout::ALL.iter().any(|layout| layout.joints().len() == joints)
}

impl Axes {
    pub(super) fn new(letters: &str) -> Self {
        Self(letters.to_owned())
    }

    /// The shapes that `shape` can have under these letters: itself, or itself with the last axis split.
    fn unfolded(&self, shape: &[usize]) -> Vec<Vec<usize>> {
        match shape.split_last() {
            _ if self.0.len() == shape.len() => vec![shape.to_vec()],
            Some((&width, outer)) if self.0.len() == shape.len() + 1 => {
                let channels = (2..=4).filter(|&channels| width % channels == 0 && is_known_count(width / channels));
                let split = |channels| match self.0.as_bytes() {
                    [.., b'V', b'C'] => Some([outer, &[width / channels, channels]].concat()),
                    [.., b'C', b'V'] => Some([outer, &[channels, width / channels]].concat()),
                    _ => None,
                };
                channels.filter_map(split).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The ways to see `array` through these letters.
    pub(super) fn views(&self, array: &Array) -> Vec<View> {
        let view = |shape| View { array: array.clone(), axes: self.clone(), shape };
        self.unfolded(&array.shape)
            .into_iter()
            .map(view)
            .filter(|view| (2..=4).contains(&view.extents().channels))
            .collect()
    }

    /// The usual ways to see an array as poses. Those with a known number of joints shut out the others.
    pub(super) fn guesses(array: &Array) -> Vec<View> {
        let all = USUAL.iter().flat_map(|letters| Self::new(letters).views(array));
        let mut views: Vec<_> = all.filter(View::is_usual).collect();
        if views.iter().any(|view| is_known_count(view.extents().joints)) {
            views.retain(|view| is_known_count(view.extents().joints));
        } else {
            views.retain(|view| view.shape.len() == array.shape.len() && view.shape.len() > 2);
            views.truncate(1);
        }
        views
    }
}

/// An array with its axes named.
#[derive(Clone, Debug)]
pub(super) struct View {
    array: Array,
    pub axes: Axes,
    /// One length for each letter.
    shape: Vec<usize>,
}

impl View {
    fn length(&self, letter: char) -> usize {
        self.axes.0.find(letter).map_or(1, |axis| self.shape[axis])
    }

    pub fn extents(&self) -> Extents {
        let [recordings, people, frames, joints, channels] = ['N', 'M', 'T', 'V', 'C'].map(|axis| self.length(axis));
        Extents { recordings, people, frames, joints, channels }
    }

    fn is_usual(&self) -> bool {
        let Extents { recordings, people, frames, .. } = self.extents();
        match self.axes.0.as_str() {
            "MTVC" => people <= LIKELY_PEOPLE.min(frames),
            "TMVC" => people < frames && people <= LIKELY_PEOPLE,
            "NTVC" => recordings > LIKELY_PEOPLE && frames > LIKELY_PEOPLE,
            "NMTVC" | "NTMVC" => people <= frames.min(limits::PEOPLE),
            // A split last axis is usual only as rows of frames.
            letters if letters.len() > self.array.shape.len() => matches!(letters, "TVC" | "TCV"),
            _ => people <= limits::PEOPLE,
        }
    }

    /// Refuses an array that is empty or past the limits.
    pub fn check(&self) -> Result<()> {
        let Extents { recordings, people, frames, joints, .. } = self.extents();
        if frames > limits::FRAMES {
            Err(Error::over_limit(format!("the recording has {frames} frames"), limits::FRAMES))
        } else if people > limits::PEOPLE {
            Err(Error::over_limit(format!("the recording has {people} people in a frame"), limits::PEOPLE))
        } else if joints > JOINTS {
            Err(Error::over_limit(format!("a pose has {joints} joints"), JOINTS))
        } else if recordings == 0 || frames == 0 || (people == 0 && recordings > 1) || (joints == 0 && people > 0) {
            Err(Error::new(format!("the array is empty: its shape is {}", shape_text(&self.array.shape))))
        } else {
            Ok(())
        }
    }

    /// The same view with its bytes at hand, if reaching them is dear.
    pub fn decoded(&self) -> Result<Self> {
        Ok(Self { array: self.array.decoded()?, ..self.clone() })
    }

    /// The view of confidences that have these axes but for `C`; `None` if their shape is another.
    pub fn scores(&self, scores: &Array) -> Option<Self> {
        let shape = self.axes.0.chars().zip(&self.shape).map(|(axis, &length)| if axis == 'C' { 1 } else { length });
        let shape: Vec<_> = shape.collect();
        Some(Self { array: scores.reshaped(&shape)?, axes: self.axes.clone(), shape })
    }

    /// Some frames of one recording, shaped (frame, person, joint, channel).
    fn values(&self, recording: usize, frames: Range<usize>) -> Result<Vec<f32>> {
        let cut = |(axis, &length): (char, &usize)| match axis {
            'N' => recording..recording + 1,
            'T' => frames.clone(),
            _ => 0..length,
        };
        let mut ranges: Vec<_> = self.axes.0.chars().zip(&self.shape).map(cut).collect();
        let shape: Vec<_> = ranges.iter().map(Range::len).collect();
        if ranges.len() > self.array.shape.len() {
            ranges.truncate(ranges.len() - 2);
            ranges.extend(self.array.whole().pop());
        }
        let order: Vec<_> = "NTMVC".chars().filter_map(|axis| self.axes.0.find(axis)).collect();
        Ok(transpose(self.array.select(&ranges)?, &shape, &order))
    }

    /// Some frames of one recording, with `scores` as a last channel. A person's slot is their id.
    pub fn detections(&self, scores: Option<&Self>, recording: usize, frames: Range<usize>) -> Result<Detections> {
        let Extents { people, joints, mut channels, .. } = self.extents();
        let mut values = self.values(recording, frames.clone())?;
        if let Some(scores) = scores {
            let scores = scores.values(recording, frames.clone())?;
            let mut joined = Vec::with_capacity(values.len() + scores.len());
            for (joint, score) in values.chunks_exact(channels).zip(scores) {
                joined.extend(joint.iter().copied().chain([score]));
            }
            (values, channels) = (joined, channels + 1);
        }
        let slots = |frame| (0..people as u64).map(move |slot| Sighting { frame, id: Some(slot) });
        Ok(Detections { joints, channels, frames: frames.end, sightings: frames.flat_map(slots).collect(), values })
    }
}

impl FromStr for Axes {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let letters = text.to_uppercase().replace([',', ' ', '(', ')'], "");
        let once = |letter| letters.matches(letter).count() == 1;
        if letters.chars().all(|letter| "NMTVC".contains(letter) && once(letter)) && once('V') && once('C') {
            return Ok(Self(letters));
        }
        let expected = "an order of axes such as TVC or CTVM (N recordings, M people, T frames, V joints, C channels)";
        Err(ParseError::new(text, expected))
    }
}

impl TryFrom<String> for Axes {
    type Error = ParseError;

    fn try_from(text: String) -> Result<Self, ParseError> {
        text.parse()
    }
}

impl From<Axes> for String {
    fn from(axes: Axes) -> Self {
        axes.0
    }
}

impl fmt::Display for Axes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
