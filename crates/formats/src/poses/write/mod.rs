//! Writers of poses. Each takes one recording at a time, so that memory does not grow with their number.

mod dataset;
mod record;
mod table;

use std::io::{self, Write};

use fallscope_core::{LabelSet, Recording, Timeline, Track};

pub use self::dataset::write_dataset;
use crate::labels::Split;

/// A recording to write, with its labels.
#[derive(Clone, Debug)]
pub struct Labelled {
    /// The poses.
    pub recording: Recording,
    /// As long as the recording, in the classes that the writer is given.
    pub labels: Option<Timeline>,
}

/// The formats that hold everything in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The pickle of SAFER-Activities, MMAction2 and PYSKL.
    Pickle,
    /// The same fields as NumPy arrays.
    Npz,
    /// A wide table.
    Csv,
}

/// Writes one file. Only a pickle has a place for `splits`.
pub fn write(
    format: Format,
    recordings: impl ExactSizeIterator<Item = io::Result<Labelled>>,
    classes: &LabelSet,
    splits: &[Split],
    out: impl Write,
) -> io::Result<()> {
    match format {
        Format::Pickle => record::write_pickle(recordings, classes, splits, out),
        Format::Npz => record::write_npz(recordings, classes, out),
        Format::Csv => table::write(recordings, classes, out),
    }
}

/// People in slots that span the whole recording, as arrays have them.
struct Slots {
    /// People, frames, joints and dims.
    shape: [usize; 4],
    /// Shaped as `shape`.
    coords: Vec<f32>,
    /// Shaped as `shape` without its last axis. A missing joint has 0, and one that had none has 1.
    confidence: Vec<f32>,
}

impl Slots {
    /// The first track has a slot to itself. The others share slots where they do not overlap.
    fn new(tracks: &[Track], frames: usize, dims: usize, missing: f32) -> Self {
        let joints = tracks.first().map_or(0, |track| track.joints);
        let mut slots = Self { shape: [0, frames, joints, dims], coords: Vec::new(), confidence: Vec::new() };
        let mut order: Vec<_> = tracks.iter().collect();
        order.get_mut(1..).into_iter().for_each(|others| others.sort_by_key(|track| track.start));
        let mut ends: Vec<usize> = Vec::new();
        for track in order {
            let slot = (1..ends.len()).find(|&slot| ends[slot] <= track.start).unwrap_or(ends.len());
            ends.resize(ends.len().max(slot + 1), 0);
            ends[slot] = track.span().end;
            slots.shape[0] = ends.len();
            slots.coords.resize(ends.len() * frames * joints * dims, missing);
            slots.confidence.resize(ends.len() * frames * joints, 0.0);
            let first = (slot * frames + track.start) * joints;
            for (index, joint) in track.coords.chunks_exact(dims).enumerate().filter(|(_, joint)| !joint[0].is_nan()) {
                slots.coords[(first + index) * dims..][..dims].copy_from_slice(joint);
                slots.confidence[first + index] = track.confidence.as_ref().map_or(1.0, |all| all[index]);
            }
        }
        slots
    }
}

/// Whether a file should have confidences: 2D readers expect them, and 3D ones only take what there is.
fn has_confidence(recording: &Recording) -> bool {
    recording.poses.space.dims() == 2 || recording.poses.tracks.iter().any(|track| track.confidence.is_some())
}
