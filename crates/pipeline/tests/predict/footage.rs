//! Footage that is not like the benchmark's.

use std::{assert_matches, num::NonZeroUsize, ops::ControlFlow};

use fallscope_core::{FrameRate, ImageSize, JointMap, Layout, Recording, Space, Span, Track};
use fallscope_pipeline::predict::{Error, Options, Prediction};
use fallscope_score::ProtocolName;
use fallscope_testkit::assert_close;
use pollster::block_on;

use crate::{CPU, golden, predict, predictor};

const CLASSES: usize = 15;

fn under(protocol: ProtocolName) -> Options {
    Options { protocol, ..Options::default() }
}

fn labelled(folder: &str, recording: &Recording) -> Prediction {
    predict(&predictor(&CPU, folder), recording, Options::default()).unwrap()
}

fn changed(change: impl FnOnce(&mut Recording)) -> Recording {
    let mut recording = golden::recording("cnn1d");
    change(&mut recording);
    recording
}

fn rows(prediction: &Prediction, frames: impl Iterator<Item = usize>) -> Vec<f32> {
    frames.flat_map(|frame| prediction.probabilities.values[frame * CLASSES..][..CLASSES].to_vec()).collect()
}

#[test]
fn a_frame_gets_the_window_that_is_centred_on_it() {
    let recording = golden::recording("stgcnpp_mini");
    let prediction = labelled("stgcnpp_mini", &recording);
    assert_close(&rows(&prediction, 24..41), &golden::array("stgcnpp_mini", "probs").unwrap().data, 1e-4, "centres");
    assert!(prediction.rows.labels().all(|label| label.is_some()));
    assert_eq!((prediction.rows.frames(), prediction.inferred), (64, vec![Span::new(20, 21)]));
}

#[test]
fn another_image_size_gives_the_same_probabilities() {
    let small = changed(|recording| {
        recording.poses.space = Space::Pixels(Some(ImageSize { width: 320, height: 240 }));
        let coords = recording.poses.tracks[0].coords.as_chunks_mut().0;
        coords.iter_mut().for_each(|[x, y]| (*x, *y) = (*x / 6.0, *y / 4.5));
    });
    let [ours, expected] = [small, golden::recording("cnn1d")].map(|recording| labelled("cnn1d_tiny", &recording));
    assert_close(&ours.probabilities.values, &expected.probabilities.values, 1e-4, "320x240");
}

#[test]
fn twice_the_frame_rate_gives_the_same_probabilities() {
    let fast = changed(|recording| {
        let track = &mut recording.poses.tracks[0];
        track.coords = track.coords.chunks(34).flat_map(|pose| pose.repeat(2)).collect();
        (track.confidence, recording.frames, recording.fps) = (None, 128, FrameRate::new(50.0));
    });
    let [ours, expected] = [fast, golden::recording("cnn1d")].map(|recording| labelled("cnn1d_tiny", &recording));
    assert_close(&rows(&ours, (42..128).step_by(2)), &rows(&expected, 21..64), 1e-5, "50 fps");
}

#[test]
fn another_layout_gives_the_same_probabilities() {
    let openpose = changed(|recording| {
        let track = JointMap::new(Layout::Coco17, Layout::Body25.joints()).apply(&recording.poses.tracks[0]);
        (recording.poses.layout, recording.poses.tracks[0]) = (Some(Layout::Body25), track);
    });
    let [ours, expected] = [openpose, golden::recording("cnn1d")].map(|recording| labelled("stgcnpp_mini", &recording));
    assert_eq!(ours.probabilities, expected.probabilities);
}

#[test]
fn clips_shorter_than_a_window_are_labelled_and_have_no_benchmark_rows() {
    let predictor = predictor(&CPU, "cnn1d_tiny");
    for frames in [0, 1, 7, 47] {
        let clip = changed(|recording| recording.frames = frames);
        let prediction = predict(&predictor, &clip, Options::default()).unwrap();
        assert_eq!(prediction.rows.labels().flatten().count(), frames);
        for protocol in [ProtocolName::Safer, ProtocolName::Imvia] {
            assert_eq!(predict(&predictor, &clip, under(protocol)).unwrap().rows.frames(), 0);
        }
    }
}

#[test]
fn frames_before_a_person_enters_and_a_recording_of_nobody_have_no_labels() {
    let late = changed(|recording| (recording.poses.tracks[0].start, recording.frames) = (100, 164));
    let prediction = labelled("cnn1d_tiny", &late);
    assert_eq!(prediction.rows.labels().position(|label| label.is_some()), Some(100));
    assert_eq!(prediction.probabilities.rows().len(), 164);

    let nobody = labelled("cnn1d_tiny", &changed(|recording| recording.poses.tracks.clear()));
    assert_eq!((nobody.rows.frames(), nobody.rows.segments().len()), (64, 0));
}

#[test]
fn a_hop_computes_some_frames_exactly_and_blends_those_between() {
    let (predictor, recording) = (predictor(&CPU, "cnn1d_tiny"), golden::recording("cnn1d"));
    let dense = predict(&predictor, &recording, Options::default()).unwrap();
    let hop = NonZeroUsize::new(4).unwrap();
    let sparse = predict(&predictor, &recording, Options { hop, ..Options::default() }).unwrap();
    assert_close(&rows(&sparse, (24..64).step_by(4)), &rows(&dense, (24..64).step_by(4)), 1e-5, "computed");
    let midway: Vec<f32> = rows(&dense, 24..25).iter().zip(rows(&dense, 28..29)).map(|(a, b)| (a + b) / 2.0).collect();
    assert_close(&rows(&sparse, 26..27), &midway, 1e-5, "blended");
}

#[test]
fn a_nan_score_forces_the_first_class_only_under_the_benchmarks_rules() {
    let spoiled = changed(|recording| recording.poses.tracks[0].confidence.as_mut().unwrap()[60 * 17] = f32::NAN);
    let predictor = predictor(&CPU, "stgcnpp_mini");
    let clean = predict(&predictor, &golden::recording("cnn1d"), Options::default()).unwrap();
    assert_eq!(predict(&predictor, &spoiled, Options::default()).unwrap().rows, clean.rows);
    let rows = predict(&predictor, &spoiled, under(ProtocolName::Safer)).unwrap().rows;
    assert_eq!(
        rows.labels().map(|label| label.unwrap().0 == 0).collect::<Vec<_>>(),
        (0..17).map(|row| row >= 13).collect::<Vec<_>>()
    );
}

#[test]
fn a_3d_model_takes_2d_poses_through_a_lifter_and_otherwise_says_so() {
    let (predictor, clip) = (predictor(&CPU, "dgstgcn_3d"), changed(|recording| recording.frames = 3));
    assert!(predict(&predictor, &clip, Options::default()).unwrap_err().to_string().contains("--lifter"));
    let predictor = block_on(predictor.with_lifter(&golden::model("motionagformer_mini"))).unwrap();
    let prediction = predict(&predictor, &clip, Options::default()).unwrap();
    assert_eq!(prediction.rows.labels().flatten().count(), 3);
    assert_eq!(prediction.notes, ["the poses were lifted to 3D by motionagformer_mini"]);
}

#[test]
fn sensor_poses_in_metres_suit_2d_and_3d_models_wherever_the_person_stands() {
    let standing_at = |x: f32| {
        changed(|recording| {
            let coords =
                (0..3 * 25).flat_map(|joint| [x + (joint % 3) as f32 * 0.1, (joint % 25) as f32 * 0.07, 2.0]).collect();
            recording.poses.tracks = vec![Track { start: 0, joints: 25, dims: 3, coords, confidence: None }];
            (recording.frames, recording.poses.layout, recording.poses.space) =
                (3, Some(Layout::Kinect25), Space::World);
        })
    };
    for folder in ["cnn1d_tiny", "dgstgcn_3d"] {
        let [near, far] = [0.0, 9.0].map(|x| labelled(folder, &standing_at(x)));
        assert_eq!(near.rows.labels().flatten().count(), 3);
        assert_close(&near.probabilities.values, &far.probabilities.values, 1e-4, folder);
    }
}

#[test]
fn a_visual_model_without_its_features_names_the_file() {
    let problem =
        predict(&predictor(&CPU, "rgb_meanpool"), &golden::recording("cnn1d"), Options::default()).unwrap_err();
    assert!(problem.to_string().contains("there is no cnn1d.npy; --features"), "{problem}");
}

#[test]
fn breaking_off_cancels() {
    let (predictor, recording) = (predictor(&CPU, "cnn1d_tiny"), golden::recording("cnn1d"));
    let run = predictor.predict(&recording, None, Options::default(), async |_| ControlFlow::Break(()));
    assert_matches!(block_on(run), Err(Error::Cancelled));
}
