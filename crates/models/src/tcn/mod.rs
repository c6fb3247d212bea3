//! The default model: a temporal convolutional network that labels every moment of a recording in one pass.
//!
//! Poses are taken 15 times a second ([`poses`]), described in units of the body's size ([`Features`]), run through
//! the network as they are and as a mirror shows them, and decoded. [`Stream`] does all that, live or on a file.

mod decoder;
mod features;
mod poses;
mod stream;

use fallscope_core::FrameRate;
use fallscope_graph::{Builder, Taps, Value};
use serde::{Deserialize, Serialize};

pub use self::{
    features::{CHANNELS, Features, JOINTS, NOBODY, Pose, body_size, mirrored},
    poses::{VIEWS, between, rows, track, views},
    stream::{Labelled, PATIENCE, Stream},
};

/// The steps that the network takes in a second.
pub const RATE: FrameRate = FrameRate::new(15.0).expect("a rate within the range");

/// The sizes of the network.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tcn {
    /// Channels in each block.
    pub width: usize,
    /// Each block's distance between its three taps, in steps.
    pub dilations: Vec<usize>,
    /// The most steps that it may look ahead. Blocks are centred until these are used up, and then only look back.
    pub ahead: usize,
}

impl Tcn {
    /// The steps that one output depends on.
    pub fn window(&self) -> usize {
        1 + 2 * self.dilations.iter().sum::<usize>()
    }

    /// The steps of a window that come after the one that it labels.
    pub fn look_ahead(&self) -> usize {
        self.ahead.min(self.window() / 2)
    }

    /// The logits of several steps in a row, as (steps, classes). Nothing is padded, so neighbouring steps share all
    /// their work.
    pub fn logits<'g>(&self, graph: &'g Builder, classes: usize, steps: usize) -> Value<'g> {
        let input = graph.input("poses", &[self.window() - 1 + steps, CHANNELS]);
        let mut x = input.linear("pose.0", 2 * self.width).relu().linear("pose.1", self.width);
        let mut spare = self.ahead;
        for (block, &dilation) in self.dilations.iter().enumerate() {
            let y = x.conv(format!("blocks.{block}.conv"), self.width, &[Taps::unpadded(3).dilated(dilation)]).relu();
            let ahead = dilation.min(spare);
            spare -= ahead;
            let now = x.slice(0, 2 * dilation - ahead..x.shape()[0] - ahead);
            x = now + y.linear(format!("blocks.{block}.mix"), self.width);
        }
        x.relu().linear("head", classes)
    }
}
