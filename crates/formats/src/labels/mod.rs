//! Label files: truth, predictions, and the lists that go with them.
//!
//! A reader states what its file says, in the file's own unit. Turning seconds into frames, settling overlaps and
//! choosing a tier are the scorer's work.

mod activitynet;
mod array;
mod boris;
mod builder;
mod columns;
mod cvat;
mod elan;
mod file;
mod frame_table;
mod headerless;
mod imvia;
mod json;
mod label_studio;
mod le2i;
mod lines;
mod lists;
mod safer_csv;
mod safer_result;
mod sample_table;
mod span_table;
mod write;
mod xml;

use std::fmt;

use fallscope_core::Annotations;

use self::file::File;
pub(crate) use self::file::split_lines;
pub use self::{
    array::{from_array, from_logits},
    lists::read_split,
    safer_result::{from_pickle, write_result},
    write::{FRAME_HEADER, write_frame_rows, write_frames, write_segments},
};
use crate::table::{Preview, TableError};

/// What one label file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelFile {
    /// How it was written.
    pub format: Format,
    /// What it says.
    pub content: Content,
    /// What was assumed or left out.
    pub warnings: Vec<String>,
}

/// The three things that a label file can be.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// Labels along recordings.
    Labels {
        /// The labels; the predictions, in a file that has its truth too.
        annotations: Annotations,
        /// The truth that a file of predictions carries beside them.
        truth: Option<Annotations>,
        /// The subsets that the file puts its recordings in.
        splits: Vec<Split>,
    },
    /// A list of recordings.
    Split(Split),
    /// Class ids with their names, for [`Annotations::renamed`].
    ClassNames(Vec<(String, String)>),
}

/// A named subset of recordings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// Its name, or the stem of the file that lists it.
    pub name: String,
    /// Its recordings as written, which may be with an extension.
    pub recordings: Vec<String>,
}

/// The label formats. `docs/label-formats.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant is its format's name")]
pub enum Format {
    ActivityNet,
    Array,
    Boris,
    BorisProject,
    ClassNames,
    Cvat,
    Elan,
    FrameCsv,
    Imvia,
    LabelStudio,
    Le2i,
    Lines,
    MsTcnResult,
    OmniFall,
    OnsetOffset,
    SaferCsv,
    SaferResult,
    SegmentCsv,
    SplitList,
    TimeCsv,
    UrFall,
}

impl Format {
    /// The name that `inspect` prints.
    pub const fn name(self) -> &'static str {
        match self {
            Self::ActivityNet => "activitynet",
            Self::Array => "npy-labels",
            Self::Boris => "boris",
            Self::BorisProject => "boris-project",
            Self::ClassNames => "class-names",
            Self::Cvat => "cvat",
            Self::Elan => "elan",
            Self::FrameCsv => "frame-csv",
            Self::Imvia => "imvia-csv",
            Self::LabelStudio => "label-studio",
            Self::Le2i => "le2i",
            Self::Lines => "label-lines",
            Self::MsTcnResult => "ms-tcn-result",
            Self::OmniFall => "omnifall",
            Self::OnsetOffset => "onset-offset",
            Self::SaferCsv => "safer-csv",
            Self::SaferResult => "safer-result",
            Self::SegmentCsv => "segment-csv",
            Self::SplitList => "split-list",
            Self::TimeCsv => "time-csv",
            Self::UrFall => "ur-fall",
        }
    }
}

/// A fault in a file that is a label file. The caller names the file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct LabelError {
    /// Where it is, from 1, in a format that has lines.
    pub line: Option<usize>,
    /// The cause, and the remedy where there is one.
    pub problem: String,
}

impl LabelError {
    pub(crate) fn new(problem: impl Into<String>) -> Self {
        Self { line: None, problem: problem.into() }
    }

    fn at(line: usize, problem: impl Into<String>) -> Self {
        Self { line: Some(line), problem: problem.into() }
    }
}

impl fmt::Display for LabelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.problem),
            None => f.write_str(&self.problem),
        }
    }
}

impl From<TableError> for LabelError {
    fn from(error: TableError) -> Self {
        Self::at(error.line, error.problem)
    }
}

impl From<serde_json::Error> for LabelError {
    fn from(error: serde_json::Error) -> Self {
        let problem = error.to_string();
        let cause = problem.rsplit_once(" at line ").map_or(problem.as_str(), |(cause, _)| cause);
        let cause = if error.is_eof() { "the file is cut short" } else { cause };
        Self::at(error.line(), format!("{cause} (column {})", error.column()))
    }
}

/// A reader's answer; `Ok(None)` is "not my format".
type Reading = Result<Option<LabelFile>, LabelError>;
type Reader = fn(&File) -> Reading;

/// The tables, those with the most particular columns first.
const TABLES: [Reader; 7] = [
    boris::read_table,
    imvia::read,
    safer_csv::read,
    span_table::read,
    frame_table::read,
    sample_table::read,
    headerless::read,
];

/// Reads a text file of labels, recognising its format by content. `Ok(None)` means that it is no label file.
///
/// `path` only names recordings that the file does not name.
pub fn read(path: &str, bytes: &[u8]) -> Result<Option<LabelFile>, LabelError> {
    let Some(file) = File::of_text(path, bytes)? else { return Ok(None) };
    let first_of = |readers: &[Reader], file: &File| readers.iter().find_map(|read| read(file).transpose());
    let markup: &[Reader] = match file.bytes.trim_ascii_start().first() {
        Some(b'<') => &[elan::read, cvat::read],
        Some(b'{' | b'[') => &[label_studio::read, activitynet::read, boris::read_project],
        _ => &[],
    };
    let spaced_table = || {
        let head = &file.bytes[..file.bytes.len().min(Preview::BYTES / 16)];
        head.contains(&b' ').then(|| first_of(&TABLES, &file.with_bytes(&file::spaces_to_tabs(head))))??.ok();
        first_of(&TABLES, &file.with_bytes(&file::spaces_to_tabs(file.bytes)))
    };
    first_of(markup, &file)
        .or_else(|| first_of(&[lines::read_result, le2i::read], &file))
        .or_else(|| first_of(&TABLES, &file))
        .or_else(spaced_table)
        .or_else(|| first_of(&[lists::read, lines::read, columns::explain_missing], &file))
        .transpose()
}
