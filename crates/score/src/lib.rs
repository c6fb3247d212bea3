//! Alignment, metrics and protocols for frame-level predictions.
//!
//! [`evaluate`] brings the truth and each submission to the same recordings, classes and frames (`align`), turns each
//! recording into the rows that a [`Protocol`] scores (`rows`), counts (`metrics`, `tally`) and sums the counts into a
//! [`Report`]. Every step works on runs of one label, so time follows the number of changes, not of frames.

mod align;
mod claim;
mod class_map;
mod evaluation;
mod inputs;
mod leaderboard;
mod metrics;
pub mod pose_quality;
mod problem;
mod protocol;
mod published;
mod report;
mod rows;
mod scores;
mod scoring;
mod selection;
mod settings;
mod tally;
mod variants;
pub mod words;

pub use align::members::split_members;
pub use claim::{ClaimCheck, ClaimedFigure};
pub use class_map::ClassMap;
pub use evaluation::{Evaluation, Timelines, evaluate};
pub use inputs::{Context, InputFile, Known, Role, Source, Split, Submission};
pub use leaderboard::{Difference, Interval, Leaderboard, Standing};
pub use metrics::{agreement::Agreement, curve::CurvePoint, segments::Reason, statistics::ClassStatistics};
pub use problem::{Problem, Remedy, ScoreError};
pub use protocol::{Averaging, ClassSet, Overlap, Protocol, ProtocolName, Unlabelled, Vote, Windows};
pub use published::{Published, PublishedRow};
pub use report::{
    Alignment, ClassPair, ClassScores, Confusion, Disagreement, Group, Grouping, ProtocolScores, RecordingScores,
    Report, Scored,
};
pub use scores::{Counts, Detection, FallEvents, Metric, Scores};
pub use selection::{Outcome, Place, SegmentError, Selection};
pub use settings::{Overlaps, Settings, SideSettings};
