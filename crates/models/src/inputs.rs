//! A sliding network's inputs for a stretch of windows.

use fallscope_formats::{Input, npy};

use crate::{
    Card, Error, Footage, PoseInput, features,
    networks::{
        WINDOW,
        rgb::{Rows, Visual},
        skeleton::Dims,
    },
    tcn,
};

/// Evenly spaced windows, in frames at the model's rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Windows {
    /// The first window's first frame, which can lie before the recording.
    pub first: isize,
    /// How many.
    pub count: usize,
    /// The distance between their starts.
    pub hop: usize,
}

impl Windows {
    /// The first frame of a window.
    pub fn start(self, window: usize) -> isize {
        self.first + (window * self.hop) as isize
    }

    /// The same windows in stretches of at most `count`.
    pub fn stretches(self, count: usize) -> impl Iterator<Item = Self> {
        let from = move |done| Self { first: self.start(done), count: count.min(self.count - done), hop: self.hop };
        (0..self.count).step_by(count).map(from)
    }

    /// The frames from the first window's start to the last window's end.
    fn frames(self, span: usize) -> std::ops::Range<isize> {
        self.first..self.start(self.count.saturating_sub(1)) + span as isize
    }
}

/// One input of a network for many windows: position `i` of window `w` is row `w·hop + i·step`.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// The rows, one after another.
    pub rows: Vec<f32>,
    /// Rows between windows.
    pub hop: usize,
    /// Rows between a window's positions.
    pub step: usize,
}

/// What an image or video backbone made of a recording: one row for each frame.
#[derive(Clone, Debug, PartialEq)]
pub struct VisualFeatures {
    width: usize,
    rows: Rows,
    values: Vec<f32>,
}

impl VisualFeatures {
    /// Reads a (frame, value) `.npy` file, and checks that it is what the network reads.
    pub fn read(file: &Input, wanted: Visual) -> Result<Self, Error> {
        let unsuited = |problem: String| Err(Error::Unsuited(format!("{}: {problem}", file.path)));
        let array = npy::read(file)?;
        if !matches!(array.shape[..], [frames, width] if frames > 0 && width == wanted.width) {
            return unsuited(format!("its shape is {:?}, but the model reads (frames, {})", array.shape, wanted.width));
        }
        let features = Self { width: wanted.width, rows: wanted.rows, values: array.to_f32()? };
        if let Some(position) = features.values.iter().position(|value| !value.is_finite()) {
            return unsuited(format!("row {} holds a value that is not a finite number", position / wanted.width));
        }
        if wanted.rows != Rows::First && features.describes_windows() {
            return unsuited("its rows describe whole windows, as VideoMAE's do; pass --feature-rows first".into());
        }
        Ok(features)
    }

    fn frames(&self) -> usize {
        self.values.len() / self.width
    }

    /// A file of windows has zeros for exactly those frames at which no whole window starts.
    fn describes_windows(&self) -> bool {
        let rows = self.values.chunks_exact(self.width).rev();
        rows.take_while(|row| row.iter().all(|&value| value == 0.0)).count() == WINDOW - 1
    }

    /// The rows that these windows read.
    pub fn series(&self, footage: &Footage, windows: Windows) -> Series {
        let (count, offset, step) = self.rows.count_offset_step();
        let last = self.frames().saturating_sub(if self.describes_windows() { WINDOW } else { 1 });
        let row = |frame: isize| (footage.source(frame + offset as isize).round() as usize).min(last);
        let mut values = Vec::new();
        for frame in windows.frames((count - 1) * step + 1) {
            values.extend_from_slice(&self.values[row(frame) * self.width..][..self.width]);
        }
        Series { rows: values, hop: windows.hop, step }
    }
}

impl Card {
    /// The inputs of the sliding network, in order. Panics without `visual` if the network reads it.
    pub fn inputs(&self, footage: &Footage, visual: Option<&VisualFeatures>, windows: Windows) -> Vec<Series> {
        let visual = self.architecture.visual_input().map(|_| visual.expect("features for a visual network"));
        self.pose_series(footage, windows).into_iter().chain(visual.map(|rows| rows.series(footage, windows))).collect()
    }

    /// The first of those inputs, if the network reads poses.
    pub fn pose_series(&self, footage: &Footage, windows: Windows) -> Option<Series> {
        let (frames, hop, step) = (self.architecture.frames(), windows.hop, self.stride);
        self.architecture.pose_input().map(|input| {
            let clip = footage.clip(windows.frames(self.span()));
            match input {
                PoseInput::Channels(channels) => Series { rows: features::channels(&clip, channels, step), hop, step },
                PoseInput::Skeleton(_) => Series { rows: features::skeleton(&clip), hop, step },
                PoseInput::Steps => Series { rows: tcn::rows(&clip), hop, step },
                PoseInput::Map(_) => Series { rows: clip.coords, hop, step },
                PoseInput::Heatmaps => {
                    let starts = (0..windows.count).map(|window| window * hop);
                    Series { rows: features::heatmap_joints(&clip, starts, frames, step), hop: frames, step: 1 }
                }
            }
        })
    }

    /// How many windows to prepare at once, so that their inputs take a few megabytes.
    pub fn windows_at_once(&self, hop: usize) -> usize {
        let own_rows = self.architecture.pose_input() == Some(PoseInput::Heatmaps);
        let frames = if own_rows {
            512
        } else if self.architecture.visual_input().is_some() {
            2048
        } else {
            16_384
        };
        (frames / hop).max(1)
    }

    /// Whether the benchmark's scorer gets NaN for the window that starts at this frame of the recording, and so takes
    /// the first class. It passes a NaN score on to the 2D graph networks and PoseC3D.
    pub fn is_spoiled(&self, footage: &Footage, start: usize) -> bool {
        let reads_scores =
            matches!(self.architecture.pose_input(), Some(PoseInput::Skeleton(Dims::Two) | PoseInput::Heatmaps));
        let track = footage.track();
        let (true, Some(scores)) = (reads_scores, &track.confidence) else { return false };
        (start..start + self.span()).step_by(self.stride).filter(|&frame| track.span().contains(frame)).any(|frame| {
            scores[(frame - track.start) * track.joints..][..track.joints].iter().any(|score| score.is_nan())
        })
    }
}
