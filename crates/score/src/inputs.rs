//! What an evaluation is given.

use std::{collections::BTreeMap, fmt};

use fallscope_core::{Annotations, FrameRate};
use serde::{Deserialize, Serialize};

/// The labels of one file or model run.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// Where they come from, for messages.
    pub path: &'a str,
    /// The labels.
    pub labels: &'a Annotations,
}

/// One set of predictions, whose recordings may be spread over several files.
#[derive(Clone, Debug, Default)]
pub struct Submission<'a> {
    /// What the report calls it.
    pub name: String,
    /// How it was made, such as a model's settings.
    pub description: Option<String>,
    /// The predictions.
    pub sources: Vec<Source<'a>>,
    /// The truth that its own files carry, row for row, which is checked against the one that is scored.
    pub own_truth: Vec<Source<'a>>,
}

/// What is known apart from the labels.
#[derive(Clone, Debug, Default)]
pub struct Context {
    /// What poses or a `recordings.csv` say, by recording.
    pub recordings: BTreeMap<String, Known>,
    /// The splits to choose from and to group by.
    pub splits: Vec<Split>,
}

/// What is known of one recording.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Known {
    /// Its length.
    pub frames: Option<usize>,
    /// Its stated rate.
    pub fps: Option<FrameRate>,
    /// Who is shown.
    pub subject: Option<String>,
}

/// A named list of recordings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// Its name.
    pub name: String,
    /// Its recordings, which match with or without an extension.
    pub recordings: Vec<String>,
}

/// One file behind a report.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct InputFile {
    /// What it gave.
    pub role: Role,
    /// Its name, without folders.
    pub name: String,
    /// The SHA-256 of its bytes, in hexadecimal.
    pub sha256: String,
}

/// What a file gives to an evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The labels that are taken as right.
    Truth,
    /// The labels that are scored.
    Predictions,
    /// Poses, weights, a split or class names.
    Context,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Truth => "truth",
            Self::Predictions => "predictions",
            Self::Context => "context",
        })
    }
}
