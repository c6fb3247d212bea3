//! [`Hints`] as the command-line programs take them.

use fallscope_core::{FrameRate, ImageSize, Layout, vocabulary::Vocabulary};

use super::{Axes, Hints, Person, Third, Units, Up};

/// What the files do not state.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct HintFlags {
    /// Frames a second, such as 25, 29.97 or 30000/1001
    #[arg(long, value_name = "N")]
    fps: Option<FrameRate>,
    /// The size of the image that 2D poses were found in
    #[arg(long, value_name = "WxH")]
    size: Option<ImageSize>,
    /// The order of the joints: coco17, coco18, body25, halpe26, coco133, mediapipe33, h36m17, kinect20, kinect25 or
    /// azure32
    #[arg(long, value_name = "L")]
    layout: Option<Layout>,
    /// An array's axes, such as TVC or CTVM: N recordings, M people, T frames, V joints, C channels
    #[arg(long)]
    axes: Option<Axes>,
    /// What a joint's third number is: confidence, depth or ignore
    #[arg(long)]
    third: Option<Third>,
    /// Which way is up: x, -x, y, -y, z or -z
    #[arg(long, allow_hyphen_values = true, value_name = "AXIS")]
    up: Option<Up>,
    /// What coordinates count: pixels, normalised or centred in 2D; m, cm, mm, in or body in 3D
    #[arg(long)]
    units: Option<Units>,
    /// Whom to follow: a number, from 1 for the main person, or `all`
    #[arg(long, value_name = "N")]
    person: Option<Person>,
    /// SAFER's class list, where a checkpoint or a pickle does not show it: normal or wheelchair
    #[arg(long, value_name = "SUBSET")]
    labels: Option<Vocabulary>,
}

impl HintFlags {
    /// What they state.
    pub fn hints(&self) -> Hints {
        let Self { fps, size, layout, axes, third, up, units, person, labels } = self.clone();
        Hints { fps, size, layout, axes, third, up, units, person, labels }
    }
}
