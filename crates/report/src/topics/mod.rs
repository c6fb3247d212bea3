//! What a report shows, topic by topic.

mod classes;
mod comparison;
mod errors;
mod falls;
mod provenance;
mod summary;
mod timelines;

use std::str::FromStr;

pub use errors::error_table;
use fallscope_core::ParseError;
use fallscope_score::Evaluation;
use serde::{Deserialize, Serialize};

use crate::{Figure, Table};

/// One topic of a report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    /// The topic's name for scripts and anchors.
    pub id: String,
    /// Its heading.
    pub title: String,
    /// The submission that it is about; `None` if it is about all.
    pub submission: Option<String>,
    /// Its content.
    pub blocks: Vec<Block>,
}

/// One part of a section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Block {
    /// A table.
    Table(Table),
    /// A figure, which formats without pictures leave out.
    Figure(Figure),
    /// A few sentences that a reader should not miss. Names stand in backticks.
    Note(String),
}

/// The topics, in the order of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "`title` says it")]
pub enum Topic {
    Leaderboard,
    Summary,
    Agreement,
    Classes,
    Confusion,
    Falls,
    Protocols,
    Published,
    Errors,
    Recordings,
    Timelines,
    Statistics,
    Alignment,
    Inputs,
}

impl Topic {
    /// Every topic.
    pub const ALL: [Self; 14] = [
        Self::Leaderboard,
        Self::Summary,
        Self::Agreement,
        Self::Classes,
        Self::Confusion,
        Self::Falls,
        Self::Protocols,
        Self::Published,
        Self::Errors,
        Self::Recordings,
        Self::Timelines,
        Self::Statistics,
        Self::Alignment,
        Self::Inputs,
    ];

    /// Its name for scripts and anchors, and its heading.
    pub const fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Leaderboard => ("leaderboard", "Leaderboard"),
            Self::Summary => ("summary", "Summary"),
            Self::Agreement => ("agreement", "Agreement"),
            Self::Classes => ("classes", "Per class"),
            Self::Confusion => ("confusion", "Confusion"),
            Self::Falls => ("falls", "Falls"),
            Self::Protocols => ("protocols", "Protocols"),
            Self::Published => ("published", "Published results"),
            Self::Errors => ("errors", "Errors"),
            Self::Recordings => ("recordings", "Recordings"),
            Self::Timelines => ("timelines", "Timelines"),
            Self::Statistics => ("statistics", "The truth"),
            Self::Alignment => ("alignment", "Alignment"),
            Self::Inputs => ("inputs", "Inputs and rules"),
        }
    }

    /// Whether it is about all submissions at once.
    const fn is_shared(self) -> bool {
        matches!(self, Self::Leaderboard | Self::Published | Self::Timelines | Self::Statistics | Self::Inputs)
    }

    /// What there is to show of one submission; `None` if nothing.
    pub fn section(self, evaluation: &Evaluation, submission: usize) -> Option<Section> {
        let (report, scored) = (&evaluation.report, &evaluation.report.submissions[submission]);
        let blocks = match self {
            Self::Leaderboard => comparison::leaderboard(report),
            Self::Summary => summary::summary(report, scored),
            Self::Agreement => comparison::agreement(scored),
            Self::Classes => classes::per_class(report, scored),
            Self::Confusion => classes::confusion(report, scored),
            Self::Falls => falls::falls(report, scored),
            Self::Protocols => summary::protocols(report, scored),
            Self::Published => comparison::published(report),
            Self::Errors => errors::errors(evaluation, submission),
            Self::Recordings => summary::recordings(report, scored),
            Self::Timelines => timelines::timelines(evaluation),
            Self::Statistics => classes::statistics(report),
            Self::Alignment => provenance::alignment(scored),
            Self::Inputs => provenance::inputs(report),
        };
        let (id, title) = self.names();
        let submission = (!self.is_shared()).then(|| scored.name.clone());
        (!blocks.is_empty()).then(|| Section { id: id.into(), title: title.into(), submission, blocks })
    }
}

impl FromStr for Topic {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let ids = Self::ALL.map(|topic| topic.names().0);
        let found = Self::ALL.into_iter().find(|topic| topic.names().0 == text);
        found.ok_or_else(|| ParseError::new(text, format!("one of {}", ids.join(", "))))
    }
}

/// Every topic of one submission but the timelines, which the page draws live.
pub fn sections(evaluation: &Evaluation, submission: usize) -> Vec<Section> {
    let topics = Topic::ALL.into_iter().filter(|&topic| topic != Topic::Timelines);
    topics.filter_map(|topic| topic.section(evaluation, submission)).collect()
}

/// These topics in the order of a report, each for every submission in turn.
pub fn chosen_sections(evaluation: &Evaluation, topics: &[Topic]) -> Vec<Section> {
    let of_topic = |topic: Topic| {
        let submissions = if topic.is_shared() { 1 } else { evaluation.report.submissions.len() };
        (0..submissions).filter_map(move |submission| topic.section(evaluation, submission))
    };
    Topic::ALL.into_iter().filter(|topic| topics.contains(topic)).flat_map(of_topic).collect()
}
