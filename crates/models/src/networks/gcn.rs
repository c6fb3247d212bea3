//! ST-GCN++ and DG-STGCN: ten blocks that mix joints along a graph and then frames at several scales.

use std::sync::Arc;

use fallscope_graph::{Builder, Init, Taps, Value};

use super::{
    Form, JOINTS, adjacency,
    skeleton::{Skeleton, in_time, narrowed, projection},
};

/// DG-STGCN's groups of channels, each with a graph of its own.
pub(crate) const GROUPS: usize = 8;

/// Where a block's graph comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mixing {
    /// ST-GCN++: learned, and the same for every window.
    Fixed,
    /// DG-STGCN: computed from the window.
    Dynamic,
}

pub(crate) fn logits<'g>(graph: &'g Builder, sizes: Skeleton, mixing: Mixing, classes: usize, form: Form) -> Value<'g> {
    sizes.logits(graph, classes, form, false, |mut x| {
        for (block, factor) in [1, 1, 1, 1, 2, 2, 2, 4, 4, 4].into_iter().enumerate() {
            let (key, width) = (format!("backbone.gcn.{block}"), sizes.width * factor);
            let stride = if block == 4 || block == 7 { 2 } else { 1 };
            let y = temporal(spatial(x, &format!("{key}.gcn"), width, mixing), &format!("{key}.tcn"), stride, mixing);
            x = if block == 0 { y } else { y + projection(x, &key, width, stride) }.relu();
        }
        x
    })
}

/// (t, v, c) -> (t, v, width)
fn spatial<'g>(x: Value<'g>, key: &str, width: usize, mixing: Mixing) -> Value<'g> {
    let frames = x.shape()[0];
    let y = match mixing {
        Mixing::Fixed => {
            let start = Init::Values(Arc::new(adjacency::spatial()));
            let links = x.graph.param(format!("{key}.A"), &[3, JOINTS, JOINTS], start);
            let u = x.pointwise(format!("{key}.conv"), 3 * width).reshape(&[frames, JOINTS, 3, width]);
            u.einsum("tvkc,kvw->twc", links)
        }
        Mixing::Dynamic => {
            let u = narrowed(x, &format!("{key}.pre"), width).reshape(&[frames, JOINTS, GROUPS, width / GROUPS]);
            let z = u.einsum("tvkc,vwkc->twkc", dynamic_links(x, key, width));
            z.reshape(&[frames, JOINTS, width]).pointwise(format!("{key}.post"), width)
        }
    };
    let y = y.batch_norm(format!("{key}.bn"));
    let down = || x.pointwise(format!("{key}.down.0"), width).batch_norm(format!("{key}.down.1"));
    (y + if x.channels() == width { x } else { down() }).relu()
}

/// (t, v, c) -> (source, target, group, channel of the group)
fn dynamic_links<'g>(x: Value<'g>, key: &str, width: usize) -> Value<'g> {
    let (mean, group) = (x.mean(0), width / GROUPS);
    let [a, b] = [1, 2].map(|n| mean.pointwise(format!("{key}.conv{n}"), width).reshape(&[JOINTS, GROUPS, group]));
    // The reference keeps a weight for each group and uses the first for all.
    let [alpha, beta] =
        ["alpha", "beta"].map(|name| x.graph.param(format!("{key}.{name}"), &[GROUPS], Init::Fill(0.0)).slice(0, 0..1));
    let learned = x.graph.param(format!("{key}.A"), &[GROUPS, JOINTS, JOINTS], Init::Normal(0.04, 0.02));
    let by_group = a.einsum("vkc,wkc->vwk", b).softmax(0) * beta + learned.permute(&[1, 2, 0]);
    let by_channel = (a.reshape(&[JOINTS, 1, GROUPS, group]) - b).tanh() * alpha;
    by_channel + by_group.reshape(&[JOINTS, JOINTS, GROUPS, 1])
}

/// (t, v, c) -> (t / stride, v, c)
fn temporal<'g>(x: Value<'g>, key: &str, stride: usize, mixing: Mixing) -> Value<'g> {
    let y = match mixing {
        Mixing::Fixed => branches(x, key, stride),
        Mixing::Dynamic => {
            // The joints' mean goes along as one more joint, and is then added to each. The reference sizes the
            // weights for 25 joints.
            let y = branches(x.graph.concat(1, &[x, x.mean(1)]), key, stride);
            let shares = x.graph.param(format!("{key}.add_coeff"), &[25], Init::Fill(0.0)).slice(0, 0..JOINTS);
            y.slice(1, 0..JOINTS) + y.slice(1, JOINTS..JOINTS + 1) * shares.reshape(&[JOINTS, 1])
        }
    };
    y.batch_norm(format!("{key}.transform.0"))
        .relu()
        .pointwise(format!("{key}.transform.2"), x.channels())
        .batch_norm(format!("{key}.bn"))
}

/// Four dilations, a pool and a plain path, side by side. The first takes the channels that six do not divide.
fn branches<'g>(x: Value<'g>, key: &str, stride: usize) -> Value<'g> {
    let (narrow, taps) = (x.channels() / 6, Taps::centred(3).strided(stride));
    let branch = |number: usize| {
        let key = format!("{key}.branches.{number}");
        let width = if number == 0 { x.channels() - 5 * narrow } else { narrow };
        match number {
            0..4 => narrowed(x, &key, width).conv(format!("{key}.3.conv"), width, &in_time(taps.dilated(number + 1))),
            4 => narrowed(x, &key, width).max_pool(&in_time(taps)),
            _ => x.conv(key, width, &in_time(Taps::POINT.strided(stride))),
        }
    };
    x.graph.concat(2, &[0, 1, 2, 3, 4, 5].map(branch))
}
