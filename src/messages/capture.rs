//! What the page tells the worker while poses are estimated from a video or the camera.

use fallscope_core::{FrameRate, ImageSize};
use serde::{Deserialize, Serialize};

use super::{Floats, Opening, PageFile};

/// What the name of a camera's recording starts with.
pub const CAMERA: &str = "camera";

/// One step of a capture.
#[derive(Debug, Serialize, Deserialize)]
pub enum Step {
    /// Forgets any earlier capture. The file holds the model that labels poses as they come.
    Start(PageFile),
    /// Begins a recording, whose file will have this path and an extension.
    Take { path: String, fps: FrameRate, size: ImageSize },
    /// What was found so many seconds into it, as (joint, 3). [`super::Event::Live`] follows once it has a label.
    Pose(f64, Floats),
    /// Ends the capture. [`super::Event::Captured`] follows.
    End,
}

/// Files that are waiting to be opened until their videos have poses.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Waiting {
    pub files: Vec<PageFile>,
    pub how: Opening,
    /// Those of the files whose poses are wanted.
    pub videos: Vec<PageFile>,
}
