//! Multi-head self-attention.

use fallscope_graph::Value;

/// Heads in every attention layer of these networks.
pub(crate) const HEADS: usize = 8;

/// Which axis of a (t, v, c) value exchanges information.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Among {
    /// One joint's frames.
    Frames,
    /// One frame's joints.
    Joints,
}

/// (t, v, 3c), with query, key and value stacked -> (t, v, c)
pub(super) fn attend(stacked: Value<'_>, among: Among) -> Value<'_> {
    let (frames, joints, width) = (stacked.shape()[0], stacked.shape()[1], stacked.channels() / 3);
    let [query, key, value] = [0, 1, 2].map(|part| {
        stacked.slice(2, part * width..(part + 1) * width).reshape(&[frames, joints, HEADS, width / HEADS])
    });
    let (compare, blend) = match among {
        Among::Frames => ("tvhd,svhd->vhts", "vhts,svhd->tvhd"),
        Among::Joints => ("tvhd,twhd->thvw", "thvw,twhd->tvhd"),
    };
    let scaled = query * ((width / HEADS) as f32).sqrt().recip();
    scaled.einsum(compare, key).softmax(3).einsum(blend, value).reshape(&[frames, joints, width])
}
