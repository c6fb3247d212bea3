//! SE-ResNetV2: a pre-activation ResNet on a 32 x 32 window of the map, with squeeze-and-excitation.

use fallscope_graph::{Builder, Init, Taps, Value};
use serde::{Deserialize, Serialize};

use super::{Basis, SIDE};
use crate::networks::{Form, skeleton::Dims};

/// The sizes of an activity-map model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActivityMap {
    /// Whether it maps poses in space or in a picture.
    pub dims: Dims,
    /// The starting filters. Each stage after the first doubles them.
    pub width: usize,
    /// Whether a squeeze-and-excitation unit follows each block.
    pub se: bool,
    /// Whether the stem is also shown the map's change from frame to frame, which the paper's is not.
    #[serde(default)]
    pub motion: bool,
    /// A frame's probabilities are the mean of its own window's and of this many on each side. The paper has none.
    #[serde(default)]
    pub smooth: u8,
    /// How many poses the basis is chosen from.
    pub candidates: usize,
}

/// A convolution with Xavier's uniform start.
fn conv<'g>(x: Value<'g>, key: &str, outputs: usize, taps: &[Taps], biased: bool) -> Value<'g> {
    let shape: Vec<usize> = [outputs, x.channels()].into_iter().chain(taps.iter().map(|taps| taps.size)).collect();
    let fans = (shape[0] + shape[1]) * shape[2..].iter().product::<usize>();
    let weight = x.graph.param(format!("{key}.weight"), &shape, Init::Uniform((6.0 / fans as f32).sqrt()));
    x.conv_by(weight, biased.then(|| x.graph.param(format!("{key}.bias"), &[outputs], Init::Fill(0.0))), taps)
}

/// 3 x 3 taps, or as many as the picture has positions where it has fewer.
fn taps(x: Value<'_>, stride: usize) -> [Taps; 2] {
    let side = x.shape()[0];
    [if side == 1 || side == stride { Taps::unpadded(side) } else { Taps::centred(3).strided(stride) }; 2]
}

/// Scales each channel by a gate that is worked out from all channels' means.
fn excite<'g>(x: Value<'g>, key: &str) -> Value<'g> {
    let squeezed = conv(x.channel_means(), &format!("{key}.squeeze"), x.channels().div_ceil(4), &[], true).relu();
    x * conv(squeezed, &format!("{key}.excite"), x.channels(), &[], true).sigmoid()
}

impl ActivityMap {
    /// The logits (classes) of a window, which is (t, row), or for export a picture (1, row, t).
    pub(crate) fn logits<'g>(&self, graph: &'g Builder, classes: usize, form: Form) -> Value<'g> {
        Basis::declare(graph, self.candidates);
        let mut x = match form {
            Form::Sliding => graph.input("map", &[SIDE, SIDE, 1]),
            Form::Reference => graph.input("map", &[1, SIDE, SIDE]).permute(&[2, 1, 0]),
        };
        if self.motion {
            // In body heights a frame, a fall changes the map ten times as fast as walking does. One gain for each.
            let (now, before) = (x.slice(0, 1..SIDE), x.slice(0, 0..SIDE - 1));
            let change = now - before;
            x = graph.concat(2, &[now * 4.0, (change * 20.0).tanh(), (change * 120.0).tanh()]);
        }
        x = conv(x, "stem", self.width, &taps(x, 2), true); // (16, 16, width)
        x = x.max_pool(&[Taps::unpadded(2).strided(2); 2]);
        for stage in 0..4 {
            x = self.block(x, stage); // (8 >> stage, 8 >> stage, width << stage)
        }
        conv(x.batch_norm("norm").relu().channel_means(), "head", classes, &[], true)
    }

    fn block<'g>(&self, x: Value<'g>, stage: usize) -> Value<'g> {
        let key = |part: &str| format!("stage{}.{part}", stage + 1);
        let (width, stride) = (self.width << stage, if stage == 0 { 1 } else { 2 });
        let ready = x.batch_norm(key("norm1")).relu();
        let mut y = conv(ready, &key("conv1"), width, &taps(x, stride), false).batch_norm(key("norm2")).relu();
        y = conv(y, &key("conv2"), width, &taps(y, 1), false);
        if self.se {
            y = excite(y, &key("se"));
        }
        y + if stage == 0 { x } else { conv(ready, &key("shortcut"), width, &[Taps::POINT.strided(2); 2], false) }
    }
}
