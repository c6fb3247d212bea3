//! From paths and flags to a [`Library`].

use std::{
    io::{IsTerminal, stderr},
    ops::ControlFlow,
    path::PathBuf,
    time::{Duration, Instant},
};

use fallscope_core::{FrameRate, ImageSize, Layout, vocabulary::Vocabulary};
use fallscope_pipeline::open::{Axes, Hints, Library, Person, Progress, Third, Units, Up, gather};

/// What the files do not state.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "What the files do not state")]
pub struct InputArgs {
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
    pub labels: Option<Vocabulary>,
}

impl InputArgs {
    /// Opens files, folders and archives, with progress on a terminal. What fails is among the library's errors.
    pub fn open(&self, paths: &[PathBuf]) -> Library {
        let Self { fps, size, layout, axes, third, up, units, person, labels } = self.clone();
        let hints = Hints { fps, size, layout, axes, third, up, units, person, labels };
        let (inputs, failures) = gather(paths);
        let (mut shown, mut has_drawn) = (Instant::now(), false);
        let report = async |Progress { done, total, .. }| {
            if shown.elapsed() > Duration::from_millis(200) && stderr().is_terminal() {
                eprint!("\ropening: {:.0}%", 100.0 * done as f64 / total.max(1) as f64);
                (shown, has_drawn) = (Instant::now(), true);
            }
            ControlFlow::Continue(())
        };
        let mut library = pollster::block_on(Library::open_with(inputs, hints, report)).unwrap_or_default();
        if has_drawn {
            eprint!("\r\x1b[K");
        }
        library.add_failures(failures);
        library
    }
}
