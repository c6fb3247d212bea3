//! Activity maps of the committed samples, and labels from a map alone.

use std::ops::ControlFlow;

use fallscope_core::{JointMap, Layout, Recording, vocabulary::is_fall};
use fallscope_pipeline::{
    evaluate::{Roles, Settings},
    maps::{self, Map, SIDE},
    open::{Hints, Input, Library, gather},
    predict::{Batch, Dims, Engine, Error, Options, Prediction, Predictor, bundled_model},
};
use fallscope_testkit::{assert_close, fixture};
use pollster::block_on;

use crate::{CPU, GPU};

fn samples(folder: &str) -> Library {
    Library::open(gather(&[fixture("../../www/samples").join(folder)]).0, Hints::default())
}

fn solid() -> Recording {
    samples("gmdcsa24-3d").load(0).unwrap()
}

fn flat(name: &str) -> Recording {
    let library = samples("gmdcsa24");
    library.load(library.find(name).unwrap()).unwrap()
}

fn model(engine: &Engine, name: &str) -> Predictor {
    block_on(Predictor::new(engine, bundled_model(Some(name)).unwrap())).unwrap()
}

fn map(predictor: &Predictor, recording: &Recording) -> Map {
    block_on(predictor.map(recording, None, 0)).unwrap().unwrap().0
}

fn label(predictor: &Predictor, recording: &Recording, file: Option<&Input>) -> Result<Prediction, Error> {
    block_on(predictor.predict(recording, file, Options::default(), async |_| ControlFlow::Continue(())))
}

#[test]
fn the_cpu_and_the_shader_give_the_plain_map_and_the_same_probabilities() {
    for (name, recording, dims) in
        [("activity-map-3d", solid(), Dims::Three), ("activity-map-2d", flat("subject3-fall-20"), Dims::Two)]
    {
        let [cpu, gpu] = [&*CPU, &*GPU].map(|engine| model(engine, name));
        let poses = maps::aligned(&recording, 0, dims).unwrap().0;
        let plain = maps::plain_distances(&poses, &cpu.model().basis().unwrap().poses());
        assert_eq!(plain.len(), recording.frames * SIDE);
        assert_close(&map(&cpu, &recording).values, &plain, 1e-6, name);
        assert_close(&map(&gpu, &recording).values, &plain, 1e-5, name);
        let [cpu, gpu] = [cpu, gpu].map(|own| label(&own, &recording, None).unwrap().probabilities.values);
        assert_close(&gpu, &cpu, 2e-3, name);
    }
}

#[test]
fn a_map_depends_on_neither_size_nor_place() {
    for (name, recording) in [("activity-map-3d", solid()), ("activity-map-2d", flat("subject2-fall-13"))] {
        let (predictor, mut moved) = (model(&CPU, name), recording.clone());
        moved.poses.tracks[0].coords.iter_mut().for_each(|value| *value = *value * 1.7 + 3.0);
        assert_close(&map(&predictor, &moved).values, &map(&predictor, &recording).values, 1e-5, name);
    }
}

#[test]
fn every_layout_of_one_body_gives_nearly_the_same_map() {
    let (predictor, recording) = (model(&CPU, "activity-map-3d"), solid());
    for layout in Layout::ALL {
        let mut other = recording.clone();
        other.poses.tracks[0] = JointMap::new(Layout::Mediapipe33, layout.joints()).apply(&recording.poses.tracks[0]);
        other.poses.layout = Some(layout);
        assert_close(&map(&predictor, &other).values, &map(&predictor, &recording).values, 0.01, layout.name());
    }
}

#[test]
fn each_bundled_model_finds_its_samples_fall() {
    for (name, recording) in [("activity-map-3d", solid()), ("activity-map-2d", flat("subject2-fall-13"))] {
        let prediction = label(&model(&CPU, name), &recording, None).unwrap();
        let classes: Vec<_> = prediction.rows.segments().iter().map(|own| prediction.classes.name(own.class)).collect();
        assert!(classes.iter().any(|class| is_fall(class)) && !is_fall(classes[0]), "{name}: {classes:?}");
    }
}

#[test]
fn a_map_alone_gives_the_labels_of_its_poses_gaps_included() {
    let (predictor, mut recording) = (model(&CPU, "activity-map-2d"), flat("subject2-fall-12"));
    let width = recording.poses.tracks[0].joints * 2;
    recording.poses.tracks[0].coords[20 * width..50 * width].fill(f32::NAN);
    let bytes = maps::to_npy(&map(&predictor, &recording), predictor.model());
    let library = Library::open(vec![Input::from_bytes("subject2-fall-12.map.npy", bytes)], Hints::default());
    let batch = Batch::new(&library, &Roles::default(), &Settings::default()).unwrap();
    let (bare, file) = (library.load(0).unwrap(), batch.features("subject2-fall-12"));
    assert_eq!((maps::maker(&library), bare.poses.tracks.len()), (Some("activity-map-2d"), 0));

    let (from_map, from_poses) =
        (label(&predictor, &bare, file).unwrap(), label(&predictor, &recording, None).unwrap());
    assert_eq!((&from_map.rows, from_map.fps, from_map.rows.at(35)), (&from_poses.rows, from_poses.fps, None));
    assert_close(&from_map.probabilities.values, &from_poses.probabilities.values, 0.0, "probabilities");
    for other in ["activity-map-3d", "tcn", "cnn1d"] {
        let error = label(&model(&CPU, other), &bare, file).unwrap_err().to_string();
        assert!(error.contains("choose the model `activity-map-2d`"), "{error}");
    }
}

#[test]
fn the_3d_model_names_the_one_for_2d_poses_and_that_one_reads_both() {
    let error = label(&model(&CPU, "activity-map-3d"), &flat("subject2-fall-13"), None).unwrap_err().to_string();
    assert!(error.contains("activity-map-2d"), "{error}");
    let prediction = label(&model(&CPU, "activity-map-2d"), &solid(), None).unwrap();
    assert!(prediction.notes.iter().any(|note| note.contains("virtual camera")) && prediction.rows.at(9).is_some());
}
