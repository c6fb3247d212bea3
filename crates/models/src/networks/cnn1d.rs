//! CNN1D: a few convolutions along time over all joints' coordinates, then two dense layers.

use std::{fmt, str::FromStr};

use fallscope_core::ParseError;
use fallscope_graph::{Builder, Taps, Tensor, Value};
use serde::{Deserialize, Serialize};

use super::{Form, JOINTS, WINDOW};

/// What CNN1D is told about each joint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Channels {
    /// Its position from the neck in body heights, and its motion to the next frame.
    NeckMotion,
    /// That position alone.
    Neck,
    /// Its pixel position over the image's width.
    Pixels,
}

impl Channels {
    /// Values in a frame.
    pub const fn count(self) -> usize {
        JOINTS * if matches!(self, Self::NeckMotion) { 4 } else { 2 }
    }
}

impl fmt::Display for Channels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::NeckMotion => "neck-motion",
            Self::Neck => "neck",
            Self::Pixels => "pixels",
        })
    }
}

impl FromStr for Channels {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let known = [Self::Neck, Self::Pixels].into_iter().find(|channels| channels.to_string() == text);
        known.ok_or_else(|| ParseError::new(text, "`neck` or `pixels`"))
    }
}

/// The sizes of a CNN1D.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cnn1d {
    /// Its input.
    pub channels: Channels,
    /// Frames in a window.
    pub frames: usize,
    /// The output channels of each convolution.
    pub convs: Vec<usize>,
    /// The width of the layer before the logits.
    pub hidden: usize,
    /// Whether the last two layers act on each frame (the "segment" variant) instead of on the whole window.
    #[serde(default)]
    pub per_frame: bool,
}

impl Cnn1d {
    /// The benchmark's network for the non-wheelchair set.
    pub fn standard() -> Self {
        Self { channels: Channels::NeckMotion, frames: WINDOW, convs: vec![32, 64], hidden: 128, per_frame: false }
    }

    /// The input, as (t, c).
    pub(crate) fn input<'g>(&self, graph: &'g Builder, form: Form) -> Value<'g> {
        let shape = [self.frames, self.channels.count()];
        match (form, self.channels) {
            (Form::Reference, _) => graph.input("poses", &[shape[1], shape[0]]).permute(&[1, 0]),
            (Form::Sliding, Channels::NeckMotion) => {
                // A window's last frame has no next frame to move to.
                let known = Tensor::from_fn(&shape, |at| f32::from(at[0] + 1 < self.frames || at[1] % 4 < 2));
                graph.input("poses", &shape) * graph.constant(known)
            }
            (Form::Sliding, _) => graph.input("poses", &shape),
        }
    }

    /// (t, c) -> (hidden), or (t, hidden) for each frame. Keys start with `prefix`.
    pub(crate) fn encode<'g>(&self, mut x: Value<'g>, prefix: &str) -> Value<'g> {
        let unit = |x: Value<'g>, number: usize, width: usize, kernel: usize| {
            x.conv(format!("{prefix}conv{number}"), width, &[Taps::centred(kernel)])
                .batch_norm(format!("{prefix}bn{number}"))
                .relu()
        };
        for (index, &width) in self.convs.iter().enumerate() {
            x = unit(x, index + 1, width, 3);
        }
        if self.per_frame {
            unit(x, self.convs.len() + 1, self.hidden, 1)
        } else {
            x.dense(format!("{prefix}fc1"), self.hidden).relu()
        }
    }

    /// The logits: (classes), or (t, classes) for each frame.
    pub(crate) fn logits<'g>(&self, graph: &'g Builder, classes: usize, form: Form) -> Value<'g> {
        let code = self.encode(self.input(graph, form), "");
        if self.per_frame {
            code.pointwise(format!("conv{}", self.convs.len() + 2), classes)
        } else {
            code.linear("fc2", classes)
        }
    }
}
