//! Poses, time and labels: the values that all of Fallscope shares.

pub mod accents;
pub mod anatomy;
mod annotations;
mod joint;
mod joint_names;
pub mod keypoints;
mod labels;
mod layout;
pub mod limits;
mod mapping;
mod poses;
mod time;
mod timeline;
pub mod tracking;
pub mod vocabulary;

pub use annotations::{Annotated, Annotations, Clock, Ends, Gaps, Mark, Marks, Probabilities};
pub use joint::{Joint, Side};
pub use labels::{ClassId, LabelSet, TooManyClasses};
pub use layout::Layout;
pub use mapping::JointMap;
pub use poses::{ImageSize, Poses, Recording, Space, Track};
pub use time::{FrameRate, Span};
pub use timeline::{Segment, Timeline};
pub use vocabulary::Vocabulary;

/// Text that does not spell the value that it should.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is not {expected}")]
pub struct ParseError {
    /// What was written.
    pub text: String,
    /// What belongs there, with an example.
    pub expected: String,
}

impl ParseError {
    /// Says that `text` is not `expected`.
    pub fn new(text: &str, expected: impl Into<String>) -> Self {
        Self { text: text.to_owned(), expected: expected.into() }
    }
}
