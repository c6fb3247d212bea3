//! Each rewrite gives the evaluator's numbers, and saves the work that it should.

use fallscope_engine::Feed;
use fallscope_graph::{Taps, Tensor, Value};

use crate::{harness::Case, operations::joints};

/// Two centred convolutions and a dense layer, on a window whose last row is masked.
pub fn windowed(x: Value<'_>) -> Value<'_> {
    let frames = x.shape()[0];
    let mask = Tensor::from_fn(&x.shape(), |index| f32::from(index[0] + 1 < frames || index[1] % 4 < 2));
    let x = (x * x.graph.constant(mask)).conv("a", 8, &[Taps::centred(3)]).batch_norm("b").relu();
    x.conv("c", 32, &[Taps::centred(3)]).batch_norm("d").relu().dense("e", 48).relu().linear("f", 5)
}

#[test]
fn norms_residuals_and_activations_cost_no_step_of_their_own() {
    let case = Case::new(&[6, 8], |x| (x + x.linear("a", 8).batch_norm("b").dropout(0.1) * 0.5).relu());
    assert_eq!(case.check(6, 1, 3), 6 * 8 * 8);
}

#[test]
fn a_value_with_two_readers_is_not_fused_away() {
    Case::new(&[6, 8], |x| {
        let y = x.linear("a", 8);
        ((y.relu() + y).batch_norm("b") + x + y).batch_norm_along("c", 0) * x
    })
    .check_both();
}

#[test]
fn a_norm_before_padding_stays_before_it() {
    Case::new(&[6, 4], |x| x.batch_norm("a").conv("b", 4, &[Taps::centred(3)]).batch_norm_along("c", 0)).check_both();
}

#[test]
fn constant_and_unused_branches_cost_nothing() {
    let case = Case::new(&[6, 8], |x| {
        x.linear("unused", 64);
        let zeros = x.graph.constant(Tensor::filled(&[6, 8], 0.0));
        x.linear("a", 4) + zeros.linear("a", 4).relu().conv("b", 4, &[Taps::centred(3)]).softmax(1)
    });
    assert_eq!(case.check(6, 1, 3), 6 * 8 * 4);
    Case::new(&[2, 2], |x| x.graph.constant(Tensor::filled(&[3, 2], 0.5)).linear("a", 3)).check_both();
}

#[test]
fn only_rows_near_the_edges_are_a_windows_own() {
    let case = Case::new(&[24, 12], windowed);
    // Four rows of the first convolution, six of the second, and both linear layers; the rest is copying.
    let needed = 4 * 36 * 8 + 6 * 24 * 32 + 24 * 32 * 48 + 48 * 5;
    assert!(case.check(1, 1, 300) < needed + 600);
    for (hop, step, windows) in [(1, 1, 1), (1, 3, 40), (2, 3, 9), (3, 3, 9), (5, 1, 9), (21, 1, 4), (50, 3, 3)] {
        case.check(hop, step, windows);
    }
}

#[test]
fn unpadded_dilated_layers_are_one_pass_along_the_recording() {
    let case = Case::new(&[15, 8], |x| {
        [1, 2, 4].into_iter().fold(x, |x, dilation| {
            let y = x.conv(format!("a{dilation}"), 8, &[Taps::unpadded(3).dilated(dilation)]).relu();
            x.slice(0, dilation..dilation + y.shape()[0]) + y.linear(format!("b{dilation}"), 8)
        })
    });
    assert!(case.check(1, 1, 1000) < 3 * 4 * 64 + 10);
    case.check(1, 3, 20);
    case.check(4, 1, 20);
}

#[test]
fn branches_with_different_reaches_and_strides_share() {
    let case = Case::new(&[20, 3, 4], |x| {
        [1, 2].into_iter().fold(x, |x, stride| {
            let taps = |dilation| [Taps::centred(3).dilated(dilation).strided(stride), Taps::POINT];
            let [near, far] = [1, 2].map(|dilation| x.conv(format!("a{stride}{dilation}"), 3, &taps(dilation)));
            let skip = x.conv(format!("b{stride}"), 6 + x.channels(), &[Taps::POINT.strided(stride), Taps::POINT]);
            (x.graph.concat(2, &[near, far, x.max_pool(&taps(1))]).batch_norm(stride) + skip).relu()
        })
    });
    assert!(case.check(1, 1, 60) < case.check(20, 1, 2) * 6 / 10);
    case.check(2, 3, 7);
}

#[test]
fn a_long_convolution_goes_through_the_frequency_domain() {
    let case = Case::new(&[48, 12], windowed);
    let direct = case.check(1, 1, 399);
    assert!(case.check(1, 1, 1000) < direct * 6 / 10);
    assert!(case.check(1, 3, 1100) < direct * 6 / 10);
    Case::new(&[40, 32], |x| x.conv("a", 40, &[Taps::unpadded(40)]).batch_norm("b").relu()).check(1, 1, 500);
}

#[test]
fn a_huge_row_does_not_disturb_windows_that_lack_it() {
    let case = Case::new(&[48, 12], windowed);
    let mut rows = case.rows(1, 1, 500);
    rows[60 * 12..61 * 12].fill(1e6);
    case.compare(&[Feed { rows: &rows, hop: 1, step: 1 }], 500, (0..10).chain(61..70));
}

#[test]
fn a_picture_smaller_than_the_taps_multiplies_no_padding() {
    let case = Case::new(&[2, 2, 8], |x| (x.conv("a", 8, &[Taps::centred(3); 2]).batch_norm("b") + x).relu());
    assert_eq!(case.check(2, 1, 7), 4 * 4 * 8 * 8);
    Case::new(&[3, 5], |x| x.conv("a", 6, &[Taps::centred(5).strided(2)])).check_both();
}

#[test]
fn a_small_picture_takes_winograds_form_in_place_of_sharing() {
    let case = Case::new(&[4, 8, 16], |x| x.conv("a", 16, &[Taps::centred(3); 2]));
    assert_eq!(Case { tolerance: 1e-4, ..case }.check(1, 1, 9), 4 * 8 * 9 * 16 * 16 / 4);
}

#[test]
fn three_taps_along_one_or_two_axes_take_winograds_form() {
    let (three, point) = (Taps::centred(3), Taps::POINT);
    let mut case = Case::new(&[3, 8, 20, 33], |x| (x.conv("a", 33, &[point, three, three]).batch_norm("b") + x).relu());
    // Its transforms cancel large terms, which costs a digit.
    case.tolerance = 1e-4;
    assert!(case.check(3, 1, 2) <= case.graph.multiply_adds() / 4);
    let case =
        Case::new(&[10, 7, 32], |x| x.conv("a", 44, &[Taps::unpadded(3), point]).gelu().conv("b", 32, &[three, point]));
    assert!(case.check(10, 1, 3) <= case.graph.multiply_adds() / 2);
}

#[test]
fn large_tensors_are_taken_a_few_frames_at_a_time() {
    let case = Case::new(&[23, 256, 2], |x| {
        let (level, overall) = (x.mean(2), x.mean(0).mean(2));
        let wide = (x.linear("a", 256).tanh() + level).relu().batch_norm_along("b", 0).gelu() * overall;
        wide.max_pool(&[Taps::POINT, Taps::centred(3).strided(32)])
    });
    case.check(23, 1, 1);
}

#[test]
fn narrow_convolutions_of_one_input_become_one() {
    Case::new(&[6, 3, 8], |x| {
        let [a, b, c] = [3, 5, 2].map(|width| x.pointwise(width, width));
        x.graph.concat(
            2,
            &[(a * 2.0).relu(), c, b.batch_norm("b").relu().max_pool(&[Taps::centred(3); 2]), x.linear("d", 1)],
        )
    })
    .check_both();
}

#[test]
fn a_stem_reads_joints_in_place_of_heatmaps() {
    for (flipped, channels) in [(false, 8), (true, 6)] {
        let taps = [Taps::POINT, Taps::centred(7), Taps::centred(5)];
        let case = Case::new(&[4, 5, 3], |x| x.heatmaps(12, flipped).conv("a", channels, &taps).batch_norm("b").relu());
        let work = case.compare(&[Feed { rows: &joints(80), hop: 4, step: 1 }], 4, 0..4);
        assert!(work < case.graph.multiply_adds() / 100);
    }
}
