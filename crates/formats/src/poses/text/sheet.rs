//! What all pose tables share: the columns that say whose pose a row is and when, and the recordings that result.

use std::collections::{BTreeMap, HashMap};

use fallscope_core::{Annotated, Annotations, ClassId, FrameRate, ImageSize, LabelSet, Marks, Timeline};

use super::{columns::*, timing};
use crate::{
    Error, Input, Result,
    poses::{Clip, Detections, PoseFile, Stated, frames::trailing_number},
    table::Row,
};

/// Whose pose a row is, and when.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub recording: usize,
    /// The frame; without a column for it, the count of the row's time or of the row.
    pub frame: u64,
    pub person: Option<u64>,
}

/// One recording of a table.
#[derive(Default)]
pub struct Part {
    name: String,
    stated: Stated,
    pub detections: Detections,
    /// The time of each count, where there is no column of frames; otherwise the first and the last, with their frames.
    times: Vec<(u64, f64)>,
    last_time: String,
    /// The frames counted so far, where there is no column of them.
    rows: u64,
    labels: BTreeMap<u64, ClassId>,
}

/// A table's recordings, as its rows are read.
#[derive(Default)]
pub struct Sheet {
    pub frame: Option<usize>,
    time: Option<usize>,
    person: Option<usize>,
    recording: Option<usize>,
    label: Option<usize>,
    /// The columns `fps`, `width` and `height`, which are read from a recording's first row.
    facts: [Option<usize>; 3],
    pub parts: Vec<Part>,
    names: HashMap<String, usize>,
    current: usize,
    people: HashMap<String, u64>,
    last_person: (String, u64),
    classes: LabelSet,
    /// The last label and its class, since most rows repeat it.
    last_label: (String, Option<ClassId>),
}

impl Sheet {
    pub fn new(header: &Row) -> Self {
        Self {
            frame: header.column(&FRAME),
            time: header.column(&TIME),
            person: header.column(&PERSON),
            recording: header.column(&RECORDING),
            label: header.column(&LABEL),
            facts: [&["fps"][..], &["imagewidth", "framewidth"], &["imageheight", "frameheight"]]
                .map(|keys| header.column(keys)),
            ..Self::default()
        }
    }

    /// Whether rows say when they are.
    pub fn has_clock(&self) -> bool {
        self.frame.or(self.time).is_some()
    }

    /// Reads the row's place, and notes its time and label.
    #[inline(always)]
    pub fn place(&mut self, row: &Row) -> Result<Place> {
        let name = self.recording.map_or("", |column| row.name(column));
        if self.parts.get(self.current).is_none_or(|part| self.recording.is_some() && part.name != name) {
            self.enter(name, row)?;
        }
        let part = &mut self.parts[self.current];
        let frame = match (self.frame, self.time) {
            (Some(column), time) => {
                let frame = row.whole(column).or_else(|error| image_number(row.cell(column)).ok_or(error))?;
                // Here times only give the rate, so one that is no number, such as a date, is passed over.
                if let Some(time) = time.and_then(|column| row.number(column).ok().flatten()) {
                    part.times.truncate(1);
                    part.times.push((frame, time));
                }
                frame
            }
            (None, Some(column)) => part.count_time(row, column)?,
            (None, None) => part.count_row(),
        };
        part.detections.reach(frame).map_err(|error| at(row, error))?;
        if let Some(label) = self.label.map(|column| row.name(column)).filter(|label| !label.is_empty()) {
            if self.last_label.0 != label {
                self.last_label =
                    (label.to_owned(), Some(self.classes.insert(label).map_err(|error| row.error(error.to_string()))?));
            }
            part.labels.extend(self.last_label.1.map(|class| (frame, class)));
        }
        let person = self.person.map(|column| row.cell(column)).filter(|cell| !cell.is_empty());
        Ok(Place { recording: self.current, frame, person: person.map(|cell| self.number_of(cell)) })
    }

    fn number_of(&mut self, person: &str) -> u64 {
        if self.last_person.0 != person {
            let next = self.people.len() as u64;
            self.last_person = (person.to_owned(), *self.people.entry(person.to_owned()).or_insert(next));
        }
        self.last_person.1
    }

    fn enter(&mut self, name: &str, row: &Row) -> Result<()> {
        self.current = *self.names.entry(name.to_owned()).or_insert(self.parts.len());
        if self.current == self.parts.len() {
            let [fps, width, height] = self.facts.map(|column| column.map_or(Ok(None), |column| row.number(column)));
            let sides = width?.zip(height?).filter(|&(width, height)| width >= 1.0 && height >= 1.0);
            let size = sides.map(|(width, height)| ImageSize { width: width as u32, height: height as u32 });
            let stated = Stated { fps: fps?.and_then(FrameRate::new), size, ..Stated::default() };
            self.parts.push(Part { name: name.to_owned(), stated, ..Part::default() });
        }
        Ok(())
    }

    /// The file. `stated` is what the header says of every recording.
    pub fn finish(self, format: &'static str, input: &Input, stated: &Stated) -> Result<PoseFile> {
        if self.parts.is_empty() {
            return Err(Error::new("the table has a header and no rows"));
        }
        let mut file = PoseFile::new(format, Vec::new());
        let mut truth = Annotations { classes: self.classes, ..Annotations::default() };
        for mut part in self.parts {
            if self.frame.is_none() && part.times.len() as u64 == part.rows {
                part.renumber_by_time()?;
            }
            let name = if part.name.is_empty() { input.stem() } else { &part.name };
            let timed = part.times.first().zip(part.times.last());
            let fps = part.stated.fps.or_else(|| timed.and_then(|(&first, &last)| timing::rate(first, last)));
            if !part.labels.is_empty() {
                let mut timeline = Timeline::default();
                for (&frame, &class) in &part.labels {
                    timeline.push(None, frame as usize - timeline.frames());
                    timeline.push(Some(class), 1);
                }
                timeline.push(None, part.detections.frames - timeline.frames());
                truth.recordings.push(Annotated { fps, ..Annotated::new(name, Marks::Dense(timeline)) });
            }
            file.clips.push(Clip::new(name, Stated { fps, size: part.stated.size, ..stated.clone() }, part.detections));
        }
        // A detector's `class` column says only that this is a person.
        let is_detectors =
            matches!(truth.classes.names(), [only] if only == "0" || only.eq_ignore_ascii_case("person"));
        file.truth = Some(truth).filter(|truth| !truth.recordings.is_empty() && !is_detectors);
        Ok(file)
    }
}

impl Part {
    fn count_row(&mut self) -> u64 {
        self.rows += 1;
        self.rows - 1
    }

    /// Rows with one time are one frame. A date or a time of day tells frames apart and no more.
    fn count_time(&mut self, row: &Row, column: usize) -> Result<u64> {
        let cell = row.cell(column);
        if self.rows > 0 && cell == self.last_time {
            return Ok(self.rows - 1);
        }
        if !cell.contains(':') {
            self.times.push((self.rows, row.number(column)?.ok_or_else(|| row.expected(column, "a time"))?));
        }
        cell.clone_into(&mut self.last_time);
        Ok(self.count_row())
    }

    fn renumber_by_time(&mut self) -> Result<()> {
        let frames = timing::frames(&self.times.iter().map(|timed| timed.1).collect::<Vec<_>>());
        self.detections.reach(frames.last().copied().unwrap_or(0))?;
        self.detections.sightings.iter_mut().for_each(|sighting| sighting.frame = frames[sighting.frame] as usize);
        self.labels = self.labels.iter().map(|(&count, &class)| (frames[count as usize], class)).collect();
        self.times.iter_mut().zip(frames).for_each(|(timed, frame)| timed.0 = frame);
        Ok(())
    }
}

/// The number in a cell such as `frame_0012.jpg`.
fn image_number(cell: &str) -> Option<u64> {
    cell.contains(char::is_alphabetic).then(|| trailing_number(cell))?.map(|(_, number)| number)
}

/// Places an error on a row's line.
pub fn at(row: &Row, error: Error) -> Error {
    error.at(format!("line {}", row.line()))
}

/// Refuses a table whose last line has no line end and fewer cells than `full`: its last number may be half there.
pub fn check_ending(input: &Input, full: &Row) -> Result<()> {
    let length = input.len().min(64 << 10);
    let tail = input.slice(input.len() - length, length)?.bytes()?;
    let last = tail.rsplit(|byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or_default().trim_ascii();
    let cells = 1 + last.iter().filter(|&&byte| byte == full.delimiter()).count();
    if cells > 1 && cells < full.width() { Err(Error::cut_short(input.len())) } else { Ok(()) }
}
