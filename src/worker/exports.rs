//! The files that the worker writes.

use fallscope_core::{FrameRate, LabelSet, Marks, Recording};
use fallscope_formats::{
    labels::{FRAME_HEADER, write_frame_rows, write_segments},
    poses::write,
};
use fallscope_pipeline::evaluate::inputs;
use fallscope_report::{Format, Topic};
use gloo::file::Blob;

use super::{scoring::table, session::Session};
use crate::{
    logic::edit::safer_csv,
    messages::{Event, Export, NO_MAP, PageFile, PoseFormat},
};

const NO_SCORES: &str = "There are no scores to save yet.";

/// The event that has the page save a file.
pub fn file(path: String, contents: &[u8]) -> Event {
    Event::File(PageFile { path, blob: Blob::new(contents).into() })
}

/// A recording as a file, at `stem` with the format's extension.
pub fn pose_file(stem: &str, recording: Recording, format: PoseFormat) -> Result<PageFile, String> {
    let (format, extension) = match format {
        PoseFormat::Npz => (write::Format::Npz, "npz"),
        PoseFormat::Pickle => (write::Format::Pickle, "pkl"),
        PoseFormat::Csv => (write::Format::Csv, "csv"),
    };
    let (only, mut bytes) = (std::iter::once(Ok(write::Labelled { recording, labels: None })), Vec::new());
    write::write(format, only, &LabelSet::default(), &[], &mut bytes).map_err(|error| error.to_string())?;
    Ok(PageFile { path: format!("{stem}.{extension}"), blob: Blob::new(&*bytes).into() })
}

impl Session {
    /// The event that carries an export.
    pub fn export(&mut self, export: Export) -> Result<Event, String> {
        match export {
            Export::Report(format) => Ok(file(format!("report.{}", format.names().1), self.report(format)?.as_bytes())),
            Export::Predictions => {
                let mut bytes = format!("{}\n", FRAME_HEADER.trim_end()).into_bytes();
                let mut recordings = self.runs.recordings().peekable();
                recordings.peek().ok_or("No model has run yet.")?;
                recordings
                    .try_for_each(|(entry, classes)| write_frame_rows(&entry, classes, &mut bytes))
                    .map_err(|error| error.to_string())?;
                Ok(file("predictions.csv".into(), &bytes))
            }
            Export::Poses(format) => {
                let index = self.entry().and_then(|entry| entry.poses).ok_or("There are no poses to save.")?;
                let recording = self.library.load(index).map_err(|error| error.to_string())?;
                pose_file(&recording.name.clone(), recording, format).map(Event::File)
            }
            Export::Truth => {
                let truth = Some(self.plain_truth()?)
                    .filter(|truth| !truth.recordings.is_empty())
                    .ok_or("There is no truth to save.")?;
                let mut bytes = Vec::new();
                write_segments(&truth, &mut bytes).map_err(|error| error.to_string())?;
                Ok(file("labels.csv".into(), &bytes))
            }
            Export::SaferTruth => {
                let (truth, name) = (self.plain_truth()?, self.entry().map(|entry| &entry.name));
                let entry = truth.recordings.iter().find(|entry| Some(&entry.name) == name);
                let Some((entry, Marks::Dense(labels))) = entry.map(|entry| (entry, &entry.marks)) else {
                    return Err("This recording has no truth to save.".into());
                };
                let text = safer_csv(
                    labels,
                    &truth.classes,
                    entry.fps.unwrap_or(FrameRate::ASSUMED),
                    fallscope_formats::table::escape,
                );
                Ok(file(format!("{}.csv", entry.name), text.as_bytes()))
            }
            Export::Map => self.export_map().ok_or(NO_MAP.into()),
            Export::Confusion { svg } => {
                let table = self.blocks(Topic::Confusion).into_iter().find_map(table).ok_or(NO_SCORES)?;
                Ok(Event::Matrix { table: Box::new(table), svg })
            }
        }
    }

    /// The report as the command line writes it. Only now are the files hashed, which takes seconds for gigabytes.
    fn report(&mut self, format: Format) -> Result<String, String> {
        if let Some(report) = &self.pose_report {
            return Ok(format.render_poses(report));
        }
        let evaluation = self.evaluation.as_mut().ok_or(NO_SCORES)?;
        evaluation.report.inputs = inputs(&self.library, &self.roles).map_err(|error| error.to_string())?;
        Ok(format.render(evaluation))
    }
}
