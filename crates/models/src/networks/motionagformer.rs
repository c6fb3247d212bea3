//! MotionAGFormer: lifts a clip of 2D Human3.6M joints to 3D, through attention and graph streams side by side.

use fallscope_graph::{Builder, Init, Tensor, Value};
use serde::{Deserialize, Serialize};

use super::{
    JOINTS,
    attention::{Among, attend},
};

/// The joints that each joint reads in the spatial graph. The weights were trained with 4, 11 and 14 reading a joint
/// that does not read them.
#[rustfmt::skip]
const READS: [&[usize]; JOINTS] = [
    &[1, 7], &[0, 2], &[1, 3], &[2], &[0, 5], &[4, 6], &[5], &[0, 8], &[7, 9], &[8, 10], &[9], &[8, 12], &[11, 13],
    &[12], &[8, 15], &[14, 16], &[15],
];

/// The sizes of a MotionAGFormer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MotionAgFormer {
    /// Layers.
    pub layers: usize,
    /// Channels for each joint.
    pub width: usize,
    /// Frames in a clip.
    pub frames: usize,
}

impl MotionAgFormer {
    /// (t, v, 3) as x, y, score -> (t, v, 3) as x, y, z
    pub(crate) fn poses<'g>(&self, graph: &'g Builder) -> Value<'g> {
        let embedded = graph.input("poses", &[self.frames, JOINTS, 3]).linear("joints_embed", self.width);
        let mut x = embedded + graph.param("pos_embed", &[1, JOINTS, self.width], Init::Fill(0.0));
        for layer in 0..self.layers {
            let stream = |name: &str, mixer: Mixer| {
                let spatial = block(x, &format!("layers.{layer}.{name}_spatial"), mixer, Among::Joints);
                block(spatial, &format!("layers.{layer}.{name}_temporal"), mixer, Among::Frames)
            };
            let (attended, mixed) = (stream("att", attention_mixer), stream("graph", graph_mixer));
            let shares = graph.concat(2, &[attended, mixed]).linear(format!("layers.{layer}.fusion"), 2).softmax(2);
            x = attended * shares.slice(2, 0..1) + mixed * shares.slice(2, 1..2);
        }
        x.layer_norm("norm").linear("rep_logit.fc", 512).tanh().linear("head", 3)
    }
}

type Mixer = for<'g> fn(Value<'g>, &str, Among) -> Value<'g>;

fn block<'g>(x: Value<'g>, key: &str, mixer: Mixer, among: Among) -> Value<'g> {
    let width = x.channels();
    let scale = |number: u8| x.graph.param(format!("{key}.layer_scale_{number}"), &[width], Init::Fill(1e-5));
    let x = x + mixer(x.layer_norm(format!("{key}.norm1")), &format!("{key}.mixer"), among) * scale(1);
    let widened = x.layer_norm(format!("{key}.norm2")).linear(format!("{key}.mlp.fc1"), 4 * width).gelu();
    x + widened.linear(format!("{key}.mlp.fc2"), width) * scale(2)
}

fn attention_mixer<'g>(z: Value<'g>, key: &str, among: Among) -> Value<'g> {
    attend(z.linear_unbiased(format!("{key}.qkv"), 3 * z.channels()), among).linear(format!("{key}.proj"), z.channels())
}

fn graph_mixer<'g>(z: Value<'g>, key: &str, among: Among) -> Value<'g> {
    let [own, sent] = ["U", "V"].map(|name| z.linear(format!("{key}.{name}"), z.channels()));
    let (received, axis) = match among {
        Among::Frames => (sent.einsum("svc,vts->tvc", z.einsum("tvc,svc->vts", z).neighbours(2)), 0),
        Among::Joints => {
            let links = Tensor::from_fn(&[JOINTS, JOINTS], |at| {
                let (reader, source) = (READS[at[0]], READS[at[1]]);
                f32::from(reader.contains(&at[1])) / ((reader.len() * source.len()) as f32).sqrt()
            });
            (sent.einsum("twc,vw->tvc", z.graph.constant(links)), 1)
        }
    };
    (z + (received + own).batch_norm_along(format!("{key}.batch_norm"), axis)).relu()
}
