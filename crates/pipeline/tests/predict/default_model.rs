//! The bundled default model, live and on files.

use fallscope_core::{FrameRate, Recording, Space};
use fallscope_pipeline::predict::{Architecture, Model, Options, Prediction, Predictor, bundled, tcn};
use fallscope_score::ProtocolName;
use pollster::block_on;

use crate::{CPU, golden, predict};

fn default_model() -> Predictor {
    block_on(Predictor::new(&CPU, Model::from_bytes(bundled::ALL[0].bytes).unwrap())).unwrap()
}

/// A figure that stands for two seconds, topples sideways in one and lies for three, with nobody seen from `lost` on.
fn toppling(fps: f64, lost: f64) -> Recording {
    const ACROSS: [f32; 17] = [0., 3., -3., 7., -7., 18., -18., 23., -23., 24., -24., 11., -11., 11., -11., 11., -11.];
    const UP: [f32; 17] = [160., 163., 163., 161., 161., 140., 140., 112., 112., 87., 87., 90., 90., 48., 48., 8., 8.];
    let mut recording = golden::recording("cnn1d");
    (recording.frames, recording.fps) = ((6.0 * fps) as usize, FrameRate::new(fps));
    let pose = |frame: usize| {
        let time = frame as f64 / fps;
        let (sin, cos) = (((time - 2.0).clamp(0.0, 1.0).powi(2) * 1.55) as f32).sin_cos();
        let seen = if time < lost { 1.0 } else { f32::NAN };
        ACROSS
            .into_iter()
            .zip(UP)
            .flat_map(move |(x, up)| [200.0 + x * cos + up * sin, 300.0 + x * sin - up * cos].map(|v| v * seen))
    };
    let track = &mut recording.poses.tracks[0];
    (track.coords, track.confidence) = ((0..recording.frames).flat_map(pose).collect(), None);
    recording
}

fn labelled(recording: &Recording) -> Prediction {
    predict(&default_model(), recording, Options::default()).unwrap()
}

fn label_at(prediction: &Prediction, seconds: f64) -> &str {
    prediction.label_at(prediction.fps.frames(seconds)).map_or("", |class| prediction.classes.name(class))
}

#[test]
fn the_default_is_small_enough_to_load_at_once() {
    assert!(bundled::ALL[0].bytes.len() < 400_000);
}

#[test]
fn a_fall_is_found_at_any_frame_rate() {
    for fps in [7.5, 15.0, 29.97, 120.0] {
        let prediction = labelled(&toppling(fps, f64::INFINITY));
        assert_eq!([1.0, 2.8, 5.0].map(|time| label_at(&prediction, time)), ["stand", "fall", "lie_down"], "{fps} fps");
    }
}

#[test]
fn a_fall_is_found_when_the_pose_is_lost_on_the_way_down() {
    let prediction = labelled(&toppling(25.0, 2.8));
    assert_eq!([2.7, 3.0, 5.0].map(|time| label_at(&prediction, time)), ["fall", "fall", "lie_down"]);
}

#[test]
fn vanishing_is_no_fall() {
    let prediction = labelled(&toppling(25.0, 1.9));
    assert!(prediction.rows.labels().all(|label| label != prediction.classes.find("fall")));
}

#[test]
fn a_mirror_and_another_image_size_change_no_label() {
    let original = toppling(25.0, f64::INFINITY);
    let mut changed = original.clone();
    let swapped = original.poses.layout.unwrap().mirror();
    let poses = original.poses.tracks[0].coords.as_chunks::<2>().0.chunks(17);
    let mirrored =
        poses.flat_map(|pose| swapped.iter().flat_map(|&joint| [4000.0 - 4.0 * pose[joint][0], 4.0 * pose[joint][1]]));
    (changed.poses.tracks[0].coords, changed.poses.space) = (mirrored.collect(), Space::Pixels(None));
    assert_eq!(labelled(&changed).rows, labelled(&original).rows);
}

#[test]
fn streamed_labels_equal_the_whole_files_and_trail_by_at_most_a_second_and_a_half() {
    let predictor = default_model();
    let Architecture::Tcn(network) = &predictor.card().architecture else { panic!("the default is the TCN") };
    for fps in [12.0, 25.0, 30.0] {
        let recording = toppling(fps, f64::INFINITY);
        let track = tcn::track(&recording.poses, 0).unwrap();
        let mut stream = tcn::Stream::new(network, &predictor.card().classes, recording.rate());
        assert!(stream.delay() <= 1.5);
        let mut labels = Vec::new();
        for frame in 0..recording.frames {
            stream.push(tcn::views(&track, recording.poses.space, frame));
            labels.extend(block_on(predictor.advance(&mut stream)).unwrap().labels);
            assert!(
                (frame - labels.len().min(frame)) as f64 <= stream.delay() * fps + 1.0,
                "frame {frame} at {fps} fps"
            );
        }
        stream.end();
        labels.extend(block_on(predictor.advance(&mut stream)).unwrap().labels);
        assert_eq!(labelled(&recording).rows, labels.into_iter().map(Some).collect(), "{fps} fps");
    }
}

#[test]
fn recordings_of_any_length_get_a_row_for_each_frame_or_window() {
    let predictor = default_model();
    for (frames, fps, windows) in [(0, 25.0, 0), (1, 25.0, 0), (3, 0.01, 0), (48, 10_000.0, 1), (150, 25.0, 103)] {
        let mut recording = Recording { frames, fps: FrameRate::new(fps), ..toppling(25.0, f64::INFINITY) };
        recording.poses.tracks[0].coords.truncate(frames * 34);
        for (protocol, rows) in [(ProtocolName::Strict, frames), (ProtocolName::Safer, windows)] {
            let prediction = predict(&predictor, &recording, Options { protocol, ..Options::default() }).unwrap();
            assert_eq!((prediction.rows.frames(), prediction.probabilities.rows().len()), (rows, rows));
        }
    }
}
