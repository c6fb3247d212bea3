//! Each operation, in shapes that fill no tile and no vector.

use fallscope_engine::Feed;
use fallscope_graph::{Builder, Init, Taps, Value};

use crate::harness::{Case, noise};

fn param<'g>(x: Value<'g>, shape: &[usize]) -> Value<'g> {
    x.graph.param(format!("{shape:?}"), shape, Init::Fill(0.0))
}

#[test]
fn linear_layers_of_any_width() {
    for (inputs, outputs) in [(1, 1), (3, 7), (8, 16), (21, 23), (12, 42)] {
        Case::new(&[7, inputs], |x| x.linear("a", outputs)).check(7, 1, 3);
    }
    Case::new(&[9], |x| x.linear_unbiased("a", 5)).check_both();
}

#[test]
fn convolutions_with_padding_stride_and_dilation() {
    let centred = Taps::centred(3);
    let wide_padding = Taps { padding: 3, ..centred };
    for taps in [centred.dilated(4), centred.strided(2), Taps::unpadded(4), Taps::POINT.strided(2), wide_padding] {
        Case::new(&[13, 3, 10], |x| x.conv("a", 12, &[taps, Taps::POINT])).check_both();
    }
    Case::new(&[4, 7, 6, 4], |x| x.conv("a", 8, &[centred, centred.strided(2), Taps::centred(5)])).check_both();
    Case::new(&[6, 5, 4], |x| x.conv("a", 9, &[Taps::unpadded(2), Taps::unpadded(3)]).dense("b", 3)).check_both();
}

#[test]
fn small_pictures_are_convolved_across_many_windows() {
    let taps = [Taps::centred(3).strided(2); 2];
    let case = Case::new(&[7, 8, 3], |x| x.conv("a", 16, &taps).relu().conv("b", 21, &taps));
    for windows in [12, 29] {
        case.check(7, 1, windows);
        case.check(1, 1, windows);
    }
}

#[test]
fn single_channels_are_worked_on_and_joined() {
    let case = Case::new(&[6, 11, 1], |x| {
        let change = x.slice(0, 1..6) - x.slice(0, 0..5);
        x.graph.concat(2, &[x.slice(0, 1..6) * 4.0, (change * 3.0).tanh(), change.batch_norm("a")])
    });
    case.check_both();
}

#[test]
fn pools_ignore_padding() {
    let taps = [Taps::centred(3).strided(2), Taps::centred(3)];
    Case::new(&[9, 5, 11], |x| x.max_pool(&taps).batch_norm("a")).check_both();
    Case::new(&[9, 4, 5], |x| x.permute(&[0, 2, 1]).max_pool(&[taps[0], Taps::POINT])).check_both();
}

#[test]
fn norms_along_any_axis() {
    Case::new(&[5, 3, 11], |x| (x.batch_norm_along("a", 0).relu().batch_norm_along("b", 1) + x).layer_norm("c"))
        .check_both();
    Case::new(&[2, 64], |x| (x + param(x, &[1]) * 9.0).layer_norm("c")).check_both();
}

#[test]
fn activations_hold_far_from_zero() {
    for factor in [0.01, 4.0, 200.0] {
        Case::new(&[5, 13], |x| x.graph.concat(1, &[(x * factor).gelu(), (x * factor).tanh()])).check(5, 1, 3);
        Case::new(&[5, 13], |x| (x * factor).sigmoid() + (x * factor).linear("a", 13).sigmoid() * 0.01).check(5, 1, 3);
    }
    Case::new(&[5, 13], |x| x.linear("a", 19).gelu().linear("b", 6).tanh()).check_both();
}

#[test]
fn arithmetic_broadcasts_either_operand() {
    Case::new(&[4, 3, 5], |x| (x.mean(1) - x.mean(2)) * x + param(x, &[3, 1])).check_both();
    Case::new(&[4, 3, 5], |x| (param(x, &[4, 1, 5]) - x) * (x - param(x, &[5])) * x.mean(0)).check_both();
    Case::new(&[2, 3, 2, 3, 2, 3], |x| x.permute(&[5, 4, 3, 2, 1, 0]).relu()).check_both();
}

#[test]
fn softmax_and_reductions_along_any_axis() {
    for axis in 0..3 {
        Case::new(&[5, 4, 19], |x| (x * 30.0).softmax(axis) + (x * 100.0).log_sum_exp(axis) * 0.01 + x.mean(axis))
            .check_both();
    }
}

#[test]
fn graph_mixing() {
    Case::new(&[4, 7, 3, 10], |x| x.einsum("tvkc,kvw->twc", param(x, &[3, 7, 7])).batch_norm("a")).check_both();
    Case::new(&[4, 7, 3], |x| x.einsum("tvc,kvu->tukc", param(x, &[5, 7, 7]))).check_both();
    for channels in [3, 12] {
        Case::new(&[7, 5, 2, channels], |x| x.einsum("tvkc,vwkc->twkc", x.slice(0, 1..6))).check_both();
    }
    Case::new(&[7, 5, 6], |x| x.einsum("tvc,vwc->twc", param(x, &[5, 4, 6]))).check_both();
    Case::new(&[3, 5], |x| x.einsum("ta,tb->tab", x.relu())).check_both();
}

#[test]
fn attention() {
    Case::new(&[9, 3, 16], |x| {
        let all = x.linear("qkv", 48);
        let [q, k, v] = [0, 16, 32].map(|first| all.slice(2, first..first + 16).reshape(&[9, 3, 2, 8]));
        let over_time = (q.einsum("tvhd,svhd->vhts", k) * 0.3).softmax(3).einsum("vhts,svhd->tvhd", v);
        over_time + q.einsum("tvhd,twhd->thvw", k).softmax(3).einsum("thvw,twhd->tvhd", v)
    })
    .check_both();
}

#[test]
fn gathers_joins_and_reshapes() {
    for axis in 0..3 {
        let picks = [Some(3), None, Some(0), Some(3)];
        Case::new(&[6, 5, 7], |x| {
            let parts = [x.gather(axis, picks), x.gather(axis, [0, 2, 4].map(Some)), x.gather(axis, [Some(1); 2])];
            x.graph.concat(axis, &parts).dropout(0.5)
        })
        .check_both();
    }
    Case::new(&[6, 4, 5], |x| x.permute(&[2, 0, 1]).reshape(&[10, 12]).slice(1, 2..8).reshape(&[5, 12])).check_both();
    Case::new(&[6, 4], |x| x).check_both();
}

#[test]
fn neighbours_link_all_ties() {
    let case = Case::new(&[3, 9, 9], |x| x.neighbours(2));
    let rows: Vec<f32> = noise(2, 2 * 243).iter().map(|value| (value * 4.0).round()).collect();
    case.compare(&[Feed { rows: &rows, hop: 3, step: 1 }], 2, 0..2);
}

#[test]
fn distances_to_a_basis_of_any_size() {
    for (points, rows) in [(1, 1), (5, 13), (17, 32)] {
        Case::new(&[6, points, 4], |x| x.distances(param(x, &[rows, points, 3]))).check_both();
    }
}

/// Joints inside and outside a 12 x 12 map, many where a blob gains or loses a cell.
pub fn joints(count: usize) -> Vec<f32> {
    let edges =
        [0.2, 0.199_999_99, 0.8, 0.799_999_95, 3.2, 3.8, 7.2, 7.8, -0.8, -1.8, -2.2, -2.8, -2.9, 12.8, 13.9, 1e9];
    let joint = |(i, own): (usize, &[f32])| {
        let (edge, free) = (edges[i / 2 % edges.len()], own[0] * 7.0 + 6.0);
        let score = if i % 7 == 6 { 0.000_9 } else { own[1].abs() };
        if i % 2 == 0 { [edge, free, score] } else { [free, edge, score] }
    };
    noise(3, 2 * count).chunks(2).enumerate().flat_map(joint).collect()
}

#[test]
fn heatmaps_have_exactly_the_defined_cells() {
    for flipped in [false, true] {
        let case = Case::new(&[4, 5, 3], |x| x.heatmaps(12, flipped));
        case.compare(&[Feed { rows: &joints(80), hop: 4, step: 1 }], 4, 0..4);
    }
}

#[test]
fn inputs_have_their_own_hops_and_may_be_unused() {
    let graph = Builder::default();
    let [a, b, _] = ["a", "b", "c"].map(|name| graph.input(name, &[6, 4]));
    graph.output("y", a.linear("a", 3) + b.linear("b", 3));
    let (case, rows) = (Case::of(graph.finish()), noise(4, 400));
    for (hop, step) in [(1, 1), (2, 1), (1, 2), (6, 1), (0, 1)] {
        let first = Feed { rows: &rows, hop: 1, step: 1 };
        case.compare(&[first, Feed { rows: &rows[40..], hop, step }, first], 7, 0..7);
    }
}
