//! MS-G3D: three stages, each a space-then-time path beside two paths that mix a few frames' joints at once.

use std::sync::Arc;

use fallscope_graph::{Builder, Init, Taps, Value};

use super::{
    Form, JOINTS, adjacency,
    skeleton::{Skeleton, in_time, narrowed, projection},
};

pub(crate) fn logits(graph: &Builder, sizes: Skeleton, classes: usize, form: Form) -> Value<'_> {
    sizes.logits(graph, classes, form, true, |mut x| {
        for (stage, embedding, width, stride) in [(1, 1, 1, 1), (2, 1, 2, 2), (3, 2, 4, 2)] {
            let (embedding, width) = (embedding * sizes.width, width * sizes.width);
            let mut y = graph_unit(x, &format!("backbone.sgcn{stage}.0"), 13, embedding);
            y = temporal_unit(y, &format!("backbone.sgcn{stage}.1"), width, stride).relu();
            y = temporal_unit(y, &format!("backbone.sgcn{stage}.2"), width, 1);
            for (unit, frames) in [3, 5].into_iter().enumerate() {
                let key = format!("backbone.gcn3d{stage}.gcn3d.{unit}");
                y = y + window_unit(x, &key, Taps::centred(frames).strided(stride), embedding, width);
            }
            x = temporal_unit(y.relu(), &format!("backbone.tcn{stage}"), width, 1).relu();
        }
        x
    })
}

/// (t, node, c) -> (t, node, width)
fn graph_unit<'g>(x: Value<'g>, key: &str, scales: usize, width: usize) -> Value<'g> {
    let (frames, nodes) = (x.shape()[0], x.shape()[1]);
    let fixed = Init::Values(Arc::new(adjacency::scales(scales, nodes / JOINTS)));
    let links = x.graph.param(format!("{key}.PA"), &[scales, nodes, nodes], Init::Uniform(1e-6))
        + x.graph.buffer(format!("{key}.A"), &[scales, nodes, nodes], fixed);
    let mixed = x.einsum("tvc,kvu->tukc", links).reshape(&[frames, nodes, scales * x.channels()]);
    narrowed(mixed, &format!("{key}.mlp.layers"), width)
}

/// (t, v, c) -> (t / stride, v, width): the joints of the frames under `taps` form one graph.
fn window_unit<'g>(x: Value<'g>, key: &str, taps: Taps, embedding: usize, width: usize) -> Value<'g> {
    let length = x.shape()[0];
    let frames = taps.outputs(length);
    let sources = (0..frames).flat_map(|frame| (0..taps.size).map(move |tap| taps.source(frame, tap, length)));
    let stacked = x.gather(0, sources).reshape(&[frames, taps.size * JOINTS, x.channels()]);
    graph_unit(stacked, &format!("{key}.gcn3d.1"), 6, embedding)
        .reshape(&[frames, taps.size, JOINTS, embedding])
        .conv(format!("{key}.out_conv"), width, &[Taps::POINT, Taps::unpadded(taps.size), Taps::POINT])
        .reshape(&[frames, JOINTS, width])
        .batch_norm(format!("{key}.out_bn"))
}

/// (t, v, c) -> (t / stride, v, width), before its activation.
fn temporal_unit<'g>(x: Value<'g>, key: &str, width: usize, stride: usize) -> Value<'g> {
    let (narrow, taps) = (width / 6, Taps::centred(3).strided(stride));
    let branch = |number: usize| {
        let key = format!("{key}.branches.{number}");
        match number {
            0..4 => narrowed(x, &key, narrow)
                .conv(format!("{key}.3.conv"), narrow, &in_time(taps.dilated(number + 1)))
                .batch_norm(format!("{key}.3.bn")),
            4 => narrowed(x, &key, narrow).max_pool(&in_time(taps)).batch_norm(format!("{key}.4")),
            _ => {
                x.conv(format!("{key}.0"), narrow, &in_time(Taps::POINT.strided(stride))).batch_norm(format!("{key}.1"))
            }
        }
    };
    x.graph.concat(2, &[0, 1, 2, 3, 4, 5].map(branch)) + projection(x, key, width, stride)
}
