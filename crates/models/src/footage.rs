//! One person of a recording, brought to a model's joints, coordinates and frame rate.

use std::ops::Range;

use fallscope_core::{FrameRate, ImageSize, Joint, JointMap, Layout, Poses, Recording, Space, Track};

use crate::{Error, framing};

/// Whose rules apply where ours and the SAFER benchmark's differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rules {
    /// Right for any footage.
    Ours,
    /// The benchmark's, with those of its faults that change a published score. What a file does not state is as in
    /// the benchmark's own files.
    Benchmark,
}

/// A person as a model sees them. Frames here are at the model's rate, with frame 0 at the recording's start.
#[derive(Clone, Debug)]
pub struct Footage {
    /// At the recording's rate.
    track: Track,
    /// Where the person is seen, if `track` has had its gaps filled.
    presence: Option<Track>,
    /// The recording's length.
    frames: usize,
    /// The recording's frames for each of the model's.
    pace: f64,
    /// What had to be assumed or estimated.
    pub notes: Vec<String>,
}

/// Scores above this are on another scale than 0 to 1, such as percent. Those on it pass 1 only slightly.
const HIGHEST_USUAL_SCORE: f32 = 2.0;

impl Footage {
    /// A person as COCO joints in the benchmark's 1920 x 1080 frame, at `fps`. 3D poses are seen through a camera.
    pub fn in_pixels(recording: &Recording, person: usize, fps: FrameRate, rules: Rules) -> Result<Self, Error> {
        let (mut track, mut notes) = mapped(&recording.poses, person, Layout::Coco17)?;
        track = match recording.poses.space {
            Space::Pixels(Some(size)) => framing::stretch(track, size, rules == Rules::Ours),
            Space::Pixels(None) => {
                let size = if rules == Rules::Ours { framing::likely_size(&track) } else { ImageSize::SAFER };
                notes.push(format!("the image size is taken to be {size}; --size states it"));
                framing::stretch(track, size, true)
            }
            space => {
                notes.push("the model reads 2D poses, so it is shown the 3D ones through a virtual camera".into());
                framing::project(track, space)
            }
        };
        if let Some(scores) = &mut track.confidence {
            let highest = scores.iter().copied().filter(|score| score.is_finite()).fold(0.0, f32::max);
            if highest > HIGHEST_USUAL_SCORE && rules == Rules::Ours {
                scores.iter_mut().for_each(|score| *score /= highest);
            }
        }
        Ok(Self { notes, ..Self::new(track, recording.frames, Self::rate_of(recording, rules), fps) })
    }

    /// A person as a lifter gives them, at `fps`; `None` if the recording has only 2D poses.
    pub fn in_depth(recording: &Recording, person: usize, fps: FrameRate, rules: Rules) -> Result<Option<Self>, Error> {
        let poses = recording.lifted.as_ref().unwrap_or(&recording.poses);
        if poses.space.dims() == 2 {
            return Ok(None);
        }
        let (mut track, mut notes) = mapped(poses, person, Layout::H36m17)?;
        if poses.space == Space::World {
            notes.push("the model was trained on lifted poses, so these are centred and scaled like those".into());
            track = framing::as_lifted(track);
        }
        Ok(Some(Self { notes, ..Self::new(track, recording.frames, Self::rate_of(recording, rules), fps) }))
    }

    /// A track that already has the model's joints and coordinates, in a recording of `frames` at rate `from`.
    pub fn new(track: Track, frames: usize, from: FrameRate, to: FrameRate) -> Self {
        Self { track, presence: None, frames, pace: from.get() / to.get(), notes: Vec::new() }
    }

    /// The same recording with other joints for the person, such as lifted ones.
    pub fn with_track(self, track: Track) -> Self {
        Self { track, ..self }
    }

    /// The same footage, whose gaps are those of `presence`.
    pub(crate) fn seen_as(self, presence: Track) -> Self {
        Self { presence: Some(presence), ..self }
    }

    /// A track that is seen in just the frames in which the person is.
    pub fn presence(&self) -> &Track {
        self.presence.as_ref().unwrap_or(&self.track)
    }

    /// The rate that a recording is taken to have.
    pub fn rate_of(recording: &Recording, rules: Rules) -> FrameRate {
        if rules == Rules::Ours { recording.rate() } else { recording.fps.unwrap_or(FrameRate::SAFER) }
    }

    /// The person at the recording's own rate.
    pub fn track(&self) -> &Track {
        &self.track
    }

    /// The recording's frames for each of the model's.
    pub fn pace(&self) -> f64 {
        self.pace
    }

    /// Where a frame of the model lies in the recording. Before the start and after the end, time stands still.
    pub fn source(&self, frame: isize) -> f64 {
        (frame as f64 * self.pace).clamp(0.0, self.frames.saturating_sub(1) as f64)
    }

    /// The person in these frames of the model, as a track that starts at 0 and has scores.
    /// Between two frames a joint moves in a straight line; if one of them lacks it, the nearer one holds.
    pub fn clip(&self, frames: Range<isize>) -> Track {
        let Track { joints, dims, .. } = self.track;
        let (absent, unsure, sure) = (vec![f32::NAN; joints * dims], vec![0.0; joints], vec![1.0; joints]);
        let at = |frame: usize| match (self.track.pose(frame), &self.track.confidence) {
            (Some(pose), Some(scores)) => (pose, &scores[(frame - self.track.start) * joints..][..joints]),
            (Some(pose), None) => (pose, &sure[..]),
            (None, _) => (&absent[..], &unsure[..]),
        };
        let mut coords = Vec::with_capacity(frames.len() * joints * dims);
        let mut confidence = Vec::with_capacity(frames.len() * joints);
        for frame in frames {
            let time = self.source(frame);
            let (before, share) = (time as usize, (time - (time as usize) as f64) as f32);
            let (near, far) = if share <= 0.5 { (before, before + 1) } else { (before + 1, before) };
            let (pose, scores) = at(near);
            confidence.extend_from_slice(scores);
            if share == 0.0 {
                coords.extend_from_slice(pose);
                continue;
            }
            let weight = share.min(1.0 - share);
            coords.extend(pose.iter().zip(at(far).0).map(|(&a, &b)| if b.is_nan() { a } else { a + (b - a) * weight }));
        }
        Track { start: 0, joints, dims, coords, confidence: Some(confidence) }
    }
}

/// A person in the wanted layout, with a note on the joints that had to be estimated.
pub(crate) fn mapped(poses: &Poses, person: usize, to: Layout) -> Result<(Track, Vec<String>), Error> {
    mapped_to(poses, person, to.joints())
}

/// The same for any joints.
pub(crate) fn mapped_to(poses: &Poses, person: usize, to: &[Joint]) -> Result<(Track, Vec<String>), Error> {
    let Some(track) = poses.tracks.get(person) else {
        if person > 0 {
            return Err(Error::Unsuited(format!("there is no person {person}, only {}", poses.tracks.len())));
        }
        let (joints, dims) = (to.len(), poses.space.dims());
        return Ok((Track { start: 0, joints, dims, coords: Vec::new(), confidence: None }, Vec::new()));
    };
    let from = poses.layout.ok_or_else(|| {
        Error::Unsuited(format!(
            "its {} joints are in no known order; if they are a human body's, --layout names it",
            track.joints
        ))
    })?;
    if from.joints() == to {
        return Ok((track.clone(), Vec::new()));
    }
    let map = JointMap::new(from, to);
    let count = map.derived().len();
    let note = (count > 0)
        .then(|| format!("{from} lacks {count} of the model's joints, so they are estimated from its others"));
    Ok((map.apply(track), note.into_iter().collect()))
}

#[cfg(test)]
mod tests {
    use fallscope_testkit::assert_close;

    use super::*;

    fn clip(values: &[f32], from: f64, frames: Range<isize>) -> Vec<f32> {
        let track = Track { start: 0, joints: 1, dims: 1, coords: values.to_vec(), confidence: None };
        Footage::new(track, values.len(), FrameRate::new(from).unwrap(), FrameRate::SAFER).clip(frames).coords
    }

    #[test]
    fn the_first_and_last_frames_hold_beyond_the_ends() {
        assert_eq!(clip(&[1., 2.], 25.0, -2..4), [1., 1., 1., 2., 2., 2.]);
    }

    #[test]
    fn another_rate_is_interpolated_but_never_across_a_gap() {
        let nan = f32::NAN;
        let expected = [0., 4., 8., 10., nan, nan, nan, 30.];
        assert_close(&clip(&[0., 10., nan, 30.], 10.0, 0..8), &expected, 1e-5, "10 fps at 25");
    }
}
