//! What people call the columns of a label table, and the times that they write in them.

use fallscope_core::FrameRate;

use super::{
    LabelError, Reading,
    builder::{Builder, Key, frame_count},
    file::File,
};
use crate::table::{Row, TableError, key};

// Each list holds column keys, the most telling first.
#[rustfmt::skip]
pub(super) const RECORDING: &[&str] = &[
    "recording", "recordingid", "recordingname", "video", "videoid", "videoname", "videofile", "videopath", "clip",
    "clipid", "clipname", "framedir", "sequence", "sequencename", "file", "filename", "path", "media", "name", "trial",
];
#[rustfmt::skip]
pub(super) const LABEL: &[&str] = &[
    "labelname", "classname", "actionname", "activityname", "label", "labels", "class", "action", "activity",
    "eventlabel", "actionlabel", "activitylabel", "behavior", "behaviour", "annotation", "event", "category", "state",
    "tag", "labelid", "classid", "actionid", "activityid",
];
#[rustfmt::skip]
pub(super) const PREDICTED: &[&str] = &[
    "predictedlabel", "predictedclass", "predlabel", "predclass", "predicted", "prediction", "predictions", "pred", "ypred",
];
pub(super) const TRUTH: &[&str] =
    &["truelabel", "trueclass", "gtlabel", "groundtruth", "truth", "gt", "ytrue", "true", "actual", "target"];
pub(super) const FRAME: &[&str] =
    &["frame", "frameindex", "frameidx", "frameid", "framenumber", "framenum", "frameno", "framenr"];

/// The unit of a column of positions along a recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unit {
    Frames,
    Seconds,
    Milliseconds,
    Unstated,
}

impl Unit {
    /// From what is left of a column's key beside a word such as `start`.
    pub fn named(word: &str) -> Option<Self> {
        match word.strip_prefix("timestamp").or(word.strip_prefix("time")).unwrap_or(word) {
            _ if word.is_empty() => Some(Self::Unstated),
            "" | "t" | "s" | "sec" | "secs" | "second" | "seconds" | "ssmsec" | "hhmmss" | "hhmmssms" => {
                Some(Self::Seconds)
            }
            "ms" | "msec" | "millis" | "milliseconds" => Some(Self::Milliseconds),
            "f" | "frames" | "index" | "idx" => Some(Self::Frames),
            word => FRAME.contains(&word).then_some(Self::Frames),
        }
    }

    /// A cell of this unit, in seconds.
    pub fn seconds(self, row: &Row, column: usize) -> Result<f64, TableError> {
        let cell = row.cell(column);
        let seconds = if cell.contains(':') {
            clock(cell)
        } else if let Some(number) = cell.strip_suffix('s').filter(|_| self != Self::Milliseconds) {
            number.trim().replace(',', ".").parse().ok()
        } else {
            row.number(column)?.map(|number| if self == Self::Milliseconds { number / 1000.0 } else { number })
        };
        seconds
            .filter(|seconds| seconds.is_finite())
            .ok_or_else(|| row.expected(column, "a time such as 62.5 or 00:01:02.5"))
    }
}

/// `H:M:S` or `M:S`, in seconds.
pub(super) fn clock(text: &str) -> Option<f64> {
    let (whole, seconds) = text.rsplit_once(':')?;
    let (hours, minutes) = whole.split_once(':').unwrap_or(("0", whole));
    let seconds =
        seconds.trim().replace(',', ".").parse::<f64>().ok().filter(|seconds| (0.0..=60.0).contains(seconds))?;
    let [hours, minutes] = [hours, minutes].map(|part| part.trim().parse::<u32>().ok().map(f64::from));
    Some(3600.0 * hours? + 60.0 * minutes? + seconds)
}

/// The column that labels a row: the prediction, where there is a truth too.
pub(super) fn label(header: &Row) -> Option<usize> {
    [PREDICTED, LABEL, TRUTH].into_iter().find_map(|keys| header.column(keys))
}

/// The columns that say which recording a row is about, and what is known of that recording.
#[derive(Clone, Copy, Default)]
pub(super) struct About {
    pub recording: Option<usize>,
    pub tier: Option<usize>,
    pub subject: Option<usize>,
    pub camera: Option<usize>,
    pub fps: Option<usize>,
    pub frames: Option<usize>,
    pub split: Option<usize>,
}

impl About {
    pub fn of(header: &Row) -> Self {
        Self {
            recording: header.column(RECORDING),
            tier: header.column(&["tier", "annotator", "rater", "coder", "track", "trackid"]),
            subject: header.column(&["subject", "subjectid", "participant", "person", "personid"]),
            camera: header.column(&["camera", "cam", "cameraid", "view"]),
            fps: header.column(&["fps", "framerate"]),
            frames: header.column(&["totalframes", "videoframes"]),
            split: header.column(&["split", "subset"]),
        }
    }

    pub fn has(&self, column: usize) -> bool {
        [self.recording, self.tier, self.subject, self.camera, self.fps, self.frames, self.split]
            .contains(&Some(column))
    }

    /// The row's entry. A table without a recording column is about `stem`.
    #[inline]
    pub fn entry(&self, row: &Row, stem: &str, builder: &mut Builder) -> Result<usize, LabelError> {
        let part = |column: Option<usize>| column.map_or("", |column| row.name(column));
        let name = self.recording.map_or(stem, |column| row.name(column));
        if let Some(column) = self.recording.filter(|_| name.is_empty()) {
            return Err(row.expected(column, "the recording's name").into());
        }
        let known = builder.annotations.recordings.len();
        let entry =
            builder.entry(Key { name, tier: part(self.tier), subject: part(self.subject), camera: part(self.camera) });
        if entry == known {
            let filled = |column: Option<usize>| column.filter(|&column| !row.cell(column).is_empty());
            builder.at(entry).fps = filled(self.fps).map(|column| rate(row, column)).transpose()?.flatten();
            if let Some(column) = filled(self.frames) {
                builder.at(entry).frames = Some(frame_count(row.whole(column)?, row.line())?);
            }
            if let Some(column) = filled(self.split) {
                builder.add_to_split(row.name(column), name);
            }
        }
        Ok(entry)
    }
}

fn rate(row: &Row, column: usize) -> Result<Option<FrameRate>, TableError> {
    let rate = match row.number(column) {
        Ok(None) => return Ok(None),
        Ok(Some(fps)) => FrameRate::new(fps),
        Err(_) => row.cell(column).parse().ok(),
    };
    rate.map(Some).ok_or_else(|| row.expected(column, "a frame rate such as 25 or 30000/1001"))
}

/// The last resort: says what a table lacks that has labels, or that has only recordings and frames.
pub(super) fn explain_missing(file: &File) -> Reading {
    let lacks_labels = |row: &Row| row.column(FRAME).and(row.column(RECORDING)).filter(|_| row.width() <= 3);
    if let Some((header, _)) = file.preview().find(lacks_labels) {
        return Err(header.error("the table has frames but no `label` column").into());
    }
    let is_header = |row: &Row| row.width() > 1 && row.cells().all(|cell| key(cell).parse::<u64>().is_err());
    let Some((header, _)) = file.preview().find(|row| label(row).filter(|_| is_header(row))) else { return Ok(None) };
    let remedy = "add a `frame` column, or `first_frame` and `last_frame`, or `start_time` and `end_time`";
    Err(header.error(format!("the table has labels but does not say when they apply; {remedy}")).into())
}
