use fallscope_core::FrameRate;
use fallscope_graph::Tensor;
use fallscope_models::{Footage, Lifting, Rules, VisualFeatures, Windows, live, networks::adjacency};
use fallscope_testkit::assert_close;

use crate::golden::{array, file, model, recording, track};

/// Each input of the first window, as (position, rest).
fn first_window(folder: &str) -> Vec<Tensor> {
    let (model, recording) = (model(folder), recording(folder));
    let card = model.card();
    let footage = Footage::in_depth(&recording, 0, FrameRate::SAFER, Rules::Benchmark).unwrap();
    let footage =
        footage.unwrap_or_else(|| Footage::in_pixels(&recording, 0, FrameRate::SAFER, Rules::Benchmark).unwrap());
    let read = |wanted| VisualFeatures::read(&file(&format!("{folder}/features.npy")).unwrap(), wanted).unwrap();
    let visual = card.architecture.visual_input().map(read);
    let graph = card.graph(fallscope_models::Form::Sliding);
    let inputs = card.inputs(&footage, visual.as_ref(), Windows { first: 0, count: 1, hop: 1 });
    let cut = |(series, (_, node)): (&fallscope_models::Series, &(String, usize))| {
        let shape = &graph.nodes[*node].shape;
        let width = shape[1..].iter().product();
        let rows = series.rows.chunks(width).step_by(series.step).take(shape[0]);
        Tensor::new([shape[0], width], rows.flatten().copied().collect())
    };
    inputs.iter().zip(&graph.inputs).map(cut).collect()
}

#[test]
fn cnn1d_channels_match_the_reference_bit_for_bit() {
    for folder in ["cnn1d", "cnn1d_stride3", "cnn1d_neck_only"] {
        let ours = first_window(folder).remove(0);
        let expected = Tensor::new([ours.shape[1], 48], array(folder, "window0").unwrap().data).permuted(&[1, 0]);
        // The network, not the preprocessing, zeroes the last frame's motion.
        let known = 47 * ours.shape[1];
        assert_close(&ours.data[..known], &expected.data[..known], 0.0, folder);
    }
}

#[test]
fn graph_inputs_match_the_reference_bit_for_bit() {
    for folder in ["stgcnpp_mini", "stgcnpp_2d_stride3", "dgstgcn_3d"] {
        assert_close(
            &first_window(folder)[0].data,
            &array(folder, "window0").unwrap().data[..48 * 17 * 3],
            0.0,
            folder,
        );
    }
}

#[test]
fn heatmap_cells_match_the_reference_bit_for_bit() {
    let cells: Vec<f32> = first_window("posec3d")[0].data.chunks(3).flat_map(|joint| [joint[0], joint[1]]).collect();
    assert_close(&cells, &array("posec3d", "window0_keypoint64").unwrap().data, 0.0, "posec3d");
}

#[test]
fn windows_read_the_reference_feature_rows() {
    for folder in ["rgb_meanpool", "rgb_linear", "fusion_concat_tiny"] {
        assert_eq!(
            first_window(folder).pop().unwrap().data,
            array(folder, "window0_features").unwrap().data,
            "{folder}"
        );
    }
}

#[test]
fn the_lifter_is_given_the_reference_clip() {
    let folder = "motionagformer_mini";
    let input = Lifting::new(&recording(folder).poses.tracks[0], 27, Rules::Benchmark).input(0).unwrap();
    assert_close(&input[..27 * 17 * 3], &array(folder, "window0").unwrap().data, 1e-6, folder);
}

#[test]
fn starting_graphs_are_the_references() {
    let cases = [
        ("spatial", adjacency::spatial()),
        ("msg3d_scales13", adjacency::scales(13, 1)),
        ("msg3d_window3", adjacency::scales(6, 3)),
        ("msg3d_window5", adjacency::scales(6, 5)),
    ];
    for (name, ours) in cases {
        assert_close(&ours.data, &array("graphs", name).unwrap().data, 1e-7, name);
    }
}

#[test]
fn the_live_loop_smooths_as_the_reference_does() {
    let raw = array("protocol", "smoothing_input").unwrap().data;
    let joints = Tensor::new([100, 17, 2], raw.chunks(3).flat_map(|joint| [joint[0], joint[1]]).collect());
    let person = track(joints, Some(Tensor::new([100, 17], raw.chunks(3).map(|joint| joint[2]).collect())));
    let blocks: Vec<_> = (0..9).map(|block| live::smoothed_block(&person, block * 10)).collect();
    let ours = Tensor::from_fn(&[90, 17, 3], |at| blocks[at[0] / 10][at[1]][at[2]][at[0] % 10] as f32);
    assert_close(&ours.data, &array("protocol", "smoothing_output").unwrap().data, 1e-3, "smoothing");
}

#[test]
fn a_person_who_is_away_for_a_block_joins_the_queue_again_after_it() {
    let mut person = recording("cnn1d").poses.tracks.remove(0);
    person.coords[10 * 34..18 * 34].fill(f32::NAN);
    let expected: Vec<usize> = (0..10).chain(20..54).collect();
    assert_eq!(live::queue(&person, 64).frames, expected);
}
