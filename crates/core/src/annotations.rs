//! Labels as a file or a model gives them, before they are aligned with anything.

use serde::{Deserialize, Serialize};

use crate::{ClassId, FrameRate, LabelSet, Timeline};

/// The labels of one file or one model run: truth and predictions alike.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Annotations {
    /// The classes that the marks refer to.
    pub classes: LabelSet,
    /// What frames without a mark mean, where the format says.
    pub gaps: Option<Gaps>,
    /// One entry for each recording and tier.
    pub recordings: Vec<Annotated>,
}

/// What a frame without a mark means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Gaps {
    /// Somebody looked and saw none of the marked classes.
    Other,
    /// Nothing is known, so the frame is not scored.
    Unlabelled,
}

/// The labels of one recording, on one tier.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Annotated {
    /// The file's own id for the recording, else the file's stem.
    pub name: String,
    /// The tier or observed subject, where a file keeps several side by side.
    pub tier: Option<String>,
    /// Who is shown.
    pub subject: Option<String>,
    /// Which camera took it.
    pub camera: Option<String>,
    /// The rate of the frames that the marks count.
    pub fps: Option<FrameRate>,
    /// The recording's length, where it is stated apart from the marks.
    pub frames: Option<usize>,
    /// The labels.
    pub marks: Marks,
    /// One row for each entry of dense or windowed marks.
    pub probabilities: Option<Probabilities>,
}

impl Annotated {
    /// Labels about which nothing else is known.
    pub fn new(name: impl Into<String>, marks: Marks) -> Self {
        Self { name: name.into(), marks, ..Self::default() }
    }
}

/// Labels in the unit that their source uses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Marks {
    /// One entry a frame from frame 0, which fixes the length.
    Dense(Timeline),
    /// One entry for each position of a sliding window, as in the SAFER benchmark.
    Windows {
        /// Entry `i` labels the window that starts at frame `i`.
        rows: Timeline,
        /// The frames that a window spans, where known.
        span: Option<usize>,
    },
    /// Spans of frames counted from 0, in any order.
    Frames(Vec<Mark<usize>>),
    /// Spans in seconds, in any order.
    Seconds(Vec<Mark<f64>>),
}

impl Default for Marks {
    fn default() -> Self {
        Self::Frames(Vec::new())
    }
}

impl Marks {
    /// The number of spans as the source writes them; runs, for one label a frame.
    pub fn segments(&self) -> usize {
        match self {
            Self::Dense(rows) | Self::Windows { rows, .. } => rows.segments().len(),
            Self::Frames(marks) => marks.len(),
            Self::Seconds(marks) => marks.len(),
        }
    }
}

/// One labelled span, `start..end`, with the end not included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark<T> {
    /// Where it begins.
    pub start: T,
    /// Where it is over.
    pub end: T,
    /// Its class.
    pub class: ClassId,
    /// The line or entry of the file that holds it, from 1, for messages.
    pub line: usize,
}

/// Class probabilities, shaped (row, class). A row without a prediction is NaN.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Probabilities {
    /// The number of columns, in the order of the label set.
    pub classes: usize,
    /// The rows, one after another.
    pub values: Vec<f32>,
}

impl Probabilities {
    /// Each row in turn.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.values.chunks_exact(self.classes.max(1))
    }

    /// The likeliest class of a row; the lowest wins a tie. `None` if any value is NaN.
    pub fn best(row: &[f32]) -> Option<ClassId> {
        let best = (0..row.len()).reduce(|best, class| if row[class] > row[best] { class } else { best })?;
        (!row.iter().any(|p| p.is_nan())).then_some(ClassId(best as u16))
    }
}
