//! Poses as a file has them, before anything is assumed.

use std::sync::Arc;

use fallscope_core::{Annotations, FrameRate, ImageSize, Joint, Layout, limits, tracking::Sighting};

use super::{Axes, Third, Units, Up};
use crate::{Array, Error, Result, Warning, labels::Split};

/// What one pose file holds.
#[derive(Clone, Debug, Default)]
pub struct PoseFile {
    /// The name that `inspect` prints.
    pub format: &'static str,
    /// Its recordings.
    pub clips: Vec<Clip>,
    /// The frame labels that it carries.
    pub truth: Option<Annotations>,
    /// Whether nothing showed which of SAFER's two class lists the truth's ids refer to.
    pub truth_is_guessed: bool,
    /// The subsets that it puts its recordings in.
    pub splits: Vec<Split>,
    /// Whether it is one frame, of a recording that has a file for each.
    pub is_one_frame: bool,
    /// What was left out, or looks wrong.
    pub warnings: Vec<Warning>,
    /// The recordings that cannot be read, though others can.
    pub failures: Vec<Error>,
}

impl PoseFile {
    /// Whether nobody at all was found.
    pub fn is_empty(&self) -> bool {
        self.clips.iter().all(|clip| matches!(&clip.body, Body::Parsed(detections) if detections.sightings.is_empty()))
    }

    pub(super) fn new(format: &'static str, clips: Vec<Clip>) -> Self {
        Self { format, clips, ..Self::default() }
    }
}

/// One recording, or an array that may hold several.
#[derive(Clone, Debug)]
pub struct Clip {
    /// The file's own id for it, else the file's stem.
    pub name: String,
    /// What the file, or its format, says of it.
    pub stated: Stated,
    pub(super) body: Body,
    /// SAFER's `keypoint_3d`, shaped (person, frame, 17, 3).
    pub(super) lifted: Option<Array>,
}

impl Clip {
    pub(super) fn new(name: impl Into<String>, stated: Stated, detections: Detections) -> Self {
        Self { name: name.into(), stated, body: Body::Parsed(Arc::new(detections)), lifted: None }
    }

    /// A named array about which nothing else is known.
    pub(super) fn bare((name, coords): (String, Array)) -> Self {
        Self { name, stated: Stated::default(), body: Body::Stored { coords, scores: None, axes: None }, lifted: None }
    }
}

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "there is one for each recording")]
pub(super) enum Body {
    Parsed(Arc<Detections>),
    /// Still in the file. `axes` is what the format prescribes.
    Stored {
        coords: Array,
        scores: Option<Array>,
        axes: Option<Axes>,
    },
}

/// What is known of a recording without looking at its poses.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stated {
    /// The frame rate.
    pub fps: Option<FrameRate>,
    /// The image's size.
    pub size: Option<ImageSize>,
    /// Who is shown.
    pub subject: Option<String>,
    /// The length, which may reach past the last detection.
    pub frames: Option<usize>,
    /// The order of the joints.
    pub layout: Option<Layout>,
    /// The layouts that the format usually has. One of them stands unless the poses clearly suit another.
    pub(super) usual: &'static [Layout],
    /// The joints, where the file names them.
    pub(super) joints: Option<Vec<Joint>>,
    pub(super) third: Option<Third>,
    /// Whether the third number is called z, so that it is no confidence.
    pub(super) third_is_z: bool,
    /// Whether x and y are places in an image, so that the third number is no depth.
    pub(super) is_in_image: bool,
    /// Whether a dataset's `recordings.csv` lists it.
    pub(super) is_in_dataset: bool,
    pub(super) up: Option<Up>,
    pub(super) units: Option<Units>,
    /// Whether a joint at the origin is really there.
    pub(super) never_missing: bool,
}

impl Stated {
    /// Takes the joints from their names, if any of them is known.
    pub(super) fn name_joints<S: AsRef<str>>(&mut self, names: &[S]) {
        let is_numbered = |name: &S| name.as_ref().ends_with(|c: char| c.is_ascii_digit());
        let joints = Joint::from_names(names);
        if !names.iter().all(is_numbered) || joints.iter().any(|&joint| joint != Joint::Other) {
            self.joints = Some(joints);
        }
    }
}

/// The most joints in a pose. MediaPipe Holistic has 543.
pub(super) const JOINTS: usize = 1024;

/// Every person that was found in any frame.
#[derive(Clone, Debug, Default)]
pub(super) struct Detections {
    pub joints: usize,
    /// Numbers for each joint: x, y, then z, confidence or both.
    pub channels: usize,
    /// One more than the last frame that the file mentions, with or without people.
    pub frames: usize,
    pub sightings: Vec<Sighting>,
    /// Shaped (sighting, joint, channel).
    pub values: Vec<f32>,
}

impl Detections {
    /// Notes that the recording reaches `frame`.
    #[inline]
    pub fn reach(&mut self, frame: u64) -> Result<usize> {
        if frame >= limits::FRAMES as u64 {
            let error = Error::over_limit(format!("a frame is numbered {frame}"), limits::FRAMES);
            return Err(error.remedy("number the frames from 0"));
        }
        self.frames = self.frames.max(frame as usize + 1);
        Ok(frame as usize)
    }

    /// Adds a person with `channels` numbers for each joint. One with no joints only marks the frame.
    pub fn push(&mut self, frame: u64, id: Option<u64>, channels: usize, values: &[f32]) -> Result<()> {
        let frame = self.reach(frame)?;
        if values.is_empty() {
            return Ok(());
        }
        if !(2..=4).contains(&channels) || !values.len().is_multiple_of(channels) || values.len() / channels > JOINTS {
            return Err(Error::new(format!(
                "{} numbers are not a skeleton of {channels} for each joint",
                values.len()
            )));
        }
        let joints = values.len() / channels;
        if self.sightings.is_empty() {
            (self.joints, self.channels) = (joints, channels);
        } else if (joints, channels) != (self.joints, self.channels) {
            let (usual_joints, usual_channels) = (self.joints, self.channels);
            return Err(Error::new(format!(
                "a person has {joints} joints of {channels} numbers, and those before have {usual_joints} of {usual_channels}"
            )));
        }
        self.sightings.push(Sighting { frame, id });
        self.values.extend_from_slice(values);
        Ok(())
    }

    /// Pads with missing joints whichever is shorter, `values` or the people so far, for a format that can skip joints.
    pub fn widen(&mut self, values: &mut Vec<f32>, channels: usize) -> Result<()> {
        let width = self.joints * self.channels;
        if channels == self.channels && values.len() > width {
            if self.sightings.len() * (values.len() - width) > 1 << 20 {
                return Err(Error::new("a person has joints that the many before have not"));
            }
            let padded = |row: &[f32]| {
                row.iter().copied().chain(std::iter::repeat(f32::NAN)).take(values.len()).collect::<Vec<_>>()
            };
            (self.values, self.joints) = (self.rows().flat_map(padded).collect(), values.len() / channels);
        } else if channels == self.channels {
            values.resize(width, f32::NAN);
        }
        Ok(())
    }

    /// Each person's (joint, channel) numbers in turn.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact((self.joints * self.channels).max(1))
    }
}
