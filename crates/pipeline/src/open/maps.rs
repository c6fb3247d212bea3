//! An activity map opens as a recording in which nobody is seen, with its file beside it for the model.

use fallscope_core::{Poses, Recording, Space};
use fallscope_formats::{Input, map::MapFile};

use super::{FileSummary, Hints, Library, RecordingSummary, listing::Listing};

/// An activity map among the opened files.
#[derive(Clone, Debug)]
pub struct OpenMap {
    /// The name of its recording.
    pub recording: String,
    /// The name of the model that made it.
    pub model: String,
    /// Its file.
    pub input: Input,
}

impl Listing {
    /// `walk.map.npy` is of the recording `walk`, unless that name is taken.
    pub(super) fn add_map(
        &mut self,
        (file, input): (&MapFile, &Input),
        is_taken: impl Fn(&str) -> bool,
        hints: &Hints,
        summary: &mut FileSummary,
    ) -> &'static str {
        let name = input.stem().trim_suffix(".map");
        let is_taken = is_taken(name) || self.maps.iter().any(|map| map.recording == name);
        let (name, path) = (if is_taken { &input.path } else { name }.to_owned(), input.path.clone());
        self.maps.push(OpenMap { recording: name.clone(), model: file.note.model.clone(), input: input.clone() });
        let fps = hints.fps.or(Some(file.note.fps));
        let recording = RecordingSummary { name, path, frames: file.frames(), fps, ..RecordingSummary::default() };
        summary.recordings.push(recording.clone());
        self.recordings.push(recording);
        self.plans.push(None);
        "activity-map"
    }
}

impl Library {
    /// The activity maps, each of which is also one of [`Library::recordings`].
    pub fn maps(&self) -> &[OpenMap] {
        &self.listing.maps
    }
}

/// The recording of a map.
pub(super) fn without_poses(summary: &RecordingSummary) -> Recording {
    let poses = Poses { layout: None, space: Space::World, tracks: Vec::new() };
    Recording {
        name: summary.name.clone(),
        frames: summary.frames,
        fps: summary.fps,
        subject: None,
        poses,
        lifted: None,
    }
}
