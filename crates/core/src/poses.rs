//! Recordings of people's joints.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{FrameRate, Layout, ParseError, Span};

/// The poses of one video or capture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    /// The file's own id for it, else the file's stem.
    pub name: String,
    /// Its length, frames with nobody in them included.
    pub frames: usize,
    /// Its rate, where the file or the user states one.
    pub fps: Option<FrameRate>,
    /// Who is shown.
    pub subject: Option<String>,
    /// The people in it.
    pub poses: Poses,
    /// 3D poses that were estimated from 2D `poses`, as in SAFER's `keypoint_3d`.
    pub lifted: Option<Poses>,
}

impl Recording {
    /// The stated rate, else the assumed one.
    pub fn rate(&self) -> FrameRate {
        self.fps.unwrap_or(FrameRate::ASSUMED)
    }
}

/// People whose joints share a layout and a space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Poses {
    /// Which joint is which; `None` while that is open.
    pub layout: Option<Layout>,
    /// What the coordinates measure.
    pub space: Space,
    /// One for each person, the main person first.
    pub tracks: Vec<Track>,
}

/// What coordinates measure.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Space {
    /// 2D: x to the right and y down from the top left of an image, whose size may be unknown.
    Pixels(Option<ImageSize>),
    /// 3D: metres, y up, right-handed.
    World,
    /// 3D in a lifter's own units: x to the right, y down, z away from the camera.
    Camera,
}

impl Space {
    /// Coordinates for each joint.
    pub const fn dims(self) -> usize {
        match self {
            Self::Pixels(_) => 2,
            Self::World | Self::Camera => 3,
        }
    }
}

/// One person along a recording.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track {
    /// The recording's frame at which `coords` begins.
    pub start: usize,
    /// Joints in a frame.
    pub joints: usize,
    /// Coordinates for each joint: 2 or 3.
    pub dims: usize,
    /// Shaped (frame, joint, dim). All of a missing joint's coordinates are NaN.
    pub coords: Vec<f32>,
    /// Shaped (frame, joint), as the file wrote it: it can exceed 1 or be NaN.
    pub confidence: Option<Vec<f32>>,
}

impl Track {
    /// The recording's frames that the track covers.
    pub fn span(&self) -> Span {
        Span::new(self.start, self.start + self.coords.len() / (self.joints * self.dims).max(1))
    }

    /// The (joint, dim) coordinates at a frame of the recording, if the track covers it.
    pub fn pose(&self, frame: usize) -> Option<&[f32]> {
        let width = self.joints * self.dims;
        let first = frame.checked_sub(self.start)? * width;
        self.coords.get(first..first + width)
    }

    /// Each frame's (joint, dim) coordinates in turn.
    pub fn poses(&self) -> impl ExactSizeIterator<Item = &[f32]> + Clone {
        self.coords.chunks_exact((self.joints * self.dims).max(1))
    }

    /// Whether any joint was seen at a frame of the recording.
    pub fn is_seen(&self, frame: usize) -> bool {
        self.pose(frame).is_some_and(|pose| pose.iter().any(|value| !value.is_nan()))
    }
}

/// An image's size in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageSize {
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

impl ImageSize {
    /// The size of the SAFER-Activities frames.
    pub const SAFER: Self = Self { width: 1920, height: 1080 };
}

impl FromStr for ImageSize {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let side = |part: &str| part.trim().parse().ok().filter(|&pixels| pixels > 0);
        text.split_once(['x', 'X', '×'])
            .and_then(|(width, height)| Some(Self { width: side(width)?, height: side(height)? }))
            .ok_or_else(|| ParseError::new(text, "an image size such as 1920x1080"))
    }
}

impl fmt::Display for ImageSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}
