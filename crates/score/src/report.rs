//! Everything that an evaluation found, as plain values. The field names are the keys of a saved JSON report.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use crate::{
    Agreement, ClaimCheck, ClassStatistics, CurvePoint, Detection, InputFile, Leaderboard, Place, Protocol, Published,
    Scores, Settings,
};

/// The result of an evaluation. The same inputs and settings give the same report on every platform.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The program and its version.
    pub software: String,
    /// The rules of every score outside [`Scored::protocols`].
    pub protocol: Protocol,
    /// The choices that were made.
    pub settings: Settings,
    /// The split that was scored.
    pub split: Option<String>,
    /// The files that were read, which whoever read them fills in.
    pub inputs: Vec<InputFile>,
    /// What the truth holds.
    pub truth_statistics: Vec<ClassStatistics>,
    /// At least one, in the order given.
    pub submissions: Vec<Scored>,
    /// The submissions in order of merit, where there are several or intervals were asked for.
    pub leaderboard: Option<Leaderboard>,
    /// What the SAFER-Activities paper reports for this data.
    pub published: Option<Published>,
}

/// The scores of one submission.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scored {
    /// What it is called.
    pub name: String,
    /// How it was made.
    pub description: Option<String>,
    /// Over all recordings.
    #[serde(flatten)]
    pub scores: Scores,
    /// Each class that is true or predicted anywhere, pooled over the recordings.
    pub classes: Vec<ClassScores>,
    /// What each true class was taken for.
    pub confusion: Confusion,
    /// Fall events by threshold, where there are probabilities.
    pub fall_curve: Vec<CurvePoint>,
    /// Each recording, by name.
    pub recordings: Vec<RecordingScores>,
    /// Each subject, camera and split, where there are several.
    pub groups: Vec<Group>,
    /// The same predictions under each protocol, the report's own first.
    pub protocols: Vec<ProtocolScores>,
    /// Which protocols give the claimed figure.
    pub claim: Option<ClaimCheck>,
    /// The two sides as annotators.
    pub agreement: Option<Agreement>,
    /// How the truth in the submission's own files compares with the one that was scored.
    pub own_truth: Option<Disagreement>,
    /// How it was brought to the truth.
    pub alignment: Alignment,
    /// What a reader of the scores should know.
    pub notes: Vec<String>,
}

/// The scores of one class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassScores {
    /// The class.
    pub name: String,
    /// Its true rows.
    pub support: u64,
    /// Its rows' counts and scores.
    #[serde(flatten)]
    pub frames: Detection,
    /// Whether the macro scores count it.
    pub averaged: bool,
    /// Its segments, by threshold in percent.
    pub segmental: BTreeMap<String, Detection>,
}

/// Rows by true and predicted class, both in the order of [`Scored::classes`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Confusion {
    /// Shaped (true class, predicted class).
    pub counts: Vec<Vec<u64>>,
    /// For each true class, its rows without a prediction.
    pub unpredicted: Vec<u64>,
}

/// The scores of one recording.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordingScores {
    /// The truth's name for it.
    pub name: String,
    /// Its scores.
    #[serde(flatten)]
    pub scores: Scores,
}

/// What recordings can have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grouping {
    /// Who is shown.
    Subject,
    /// Which camera took them.
    Camera,
    /// A split that lists them.
    Split,
}

impl Grouping {
    /// Every grouping.
    pub const ALL: [Self; 3] = [Self::Subject, Self::Camera, Self::Split];
}

impl fmt::Display for Grouping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Subject => "subject",
            Self::Camera => "camera",
            Self::Split => "split",
        })
    }
}

/// The scores of the recordings that have one thing in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// What kind of thing.
    pub by: Grouping,
    /// Which.
    pub name: String,
    /// How many recordings.
    pub recordings: usize,
    /// Their scores.
    #[serde(flatten)]
    pub scores: Scores,
}

/// The scores under one protocol.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProtocolScores {
    /// The rules.
    pub protocol: Protocol,
    /// The scores.
    #[serde(flatten)]
    pub scores: Scores,
    /// Each class's frame F1, by name.
    pub class_f1: BTreeMap<String, f64>,
}

/// Two truths compared row by row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Disagreement {
    /// The rows that were compared.
    pub rows: u64,
    /// Those that differ.
    pub differing: u64,
    /// The first run that differs.
    pub first: Option<Place>,
}

/// What was done to compare a submission with the truth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alignment {
    /// Frames by which the predictions were moved later.
    pub offset: i64,
    /// The span of the windows behind the predictions.
    pub window: Option<usize>,
    /// The map that renamed the truth's classes.
    pub truth_map: Option<String>,
    /// What each of the truth's names was scored as.
    pub truth_classes: Vec<ClassPair>,
    /// The map that renamed the predicted classes.
    pub predicted_map: Option<String>,
    /// What each predicted name was scored as.
    pub predicted_classes: Vec<ClassPair>,
}

/// One row of a class map.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClassPair {
    /// The file's name.
    pub from: String,
    /// The class that it was scored as.
    pub to: String,
}
