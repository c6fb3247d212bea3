//! Loads a folder of golden vectors.

use std::sync::Arc;

use fallscope_core::{FrameRate, ImageSize, Layout, Poses, Recording, Space, Track};
use fallscope_formats::{Input, npy};
use fallscope_graph::{Tensor, Weights};
use fallscope_models::{
    Model,
    checkpoint::{self, Stated},
    networks::rgb::Rows,
};
use fallscope_testkit::{fixture, golden_weights};

/// A file under `tests/fixtures/golden`, if there is one.
pub fn file(path: &str) -> Option<Input> {
    Input::open(&fixture("golden").join(path)).ok()
}

pub fn array(folder: &str, name: &str) -> Option<Tensor> {
    let array = npy::read(&file(&format!("{folder}/{name}.npy"))?).unwrap();
    Some(Tensor::new(array.shape.clone(), array.to_f32().unwrap()))
}

pub fn weights(folder: &str) -> Weights {
    golden_weights(folder).map(|(key, shape, values)| (key, Arc::new(Tensor::new(shape, values)))).collect()
}

/// The folder's model. Its name marks those for 3D poses.
pub fn model(folder: &str) -> Model {
    let stride = folder.ends_with("stride3").then_some(3);
    let feature_rows = ["rgb_linear", "fusion_concat"].contains(&folder).then_some(Rows::First);
    checkpoint::import(folder, weights(folder), Stated { stride, feature_rows, ..Stated::default() }).unwrap().model
}

/// Joints of (1, frame, joint, dim) as a reader gives them, with zeros as missing.
pub fn track(mut joints: Tensor, scores: Option<Tensor>) -> Track {
    let dims = joints.shape[joints.shape.len() - 1];
    if dims == 2 {
        joints
            .data
            .as_chunks_mut()
            .0
            .iter_mut()
            .filter(|joint| **joint == [0.0; 2])
            .for_each(|joint| *joint = [f32::NAN; 2]);
    }
    Track { start: 0, joints: 17, dims, coords: joints.data, confidence: scores.map(|scores| scores.data) }
}

/// The folder's input. The RGB heads have none but their features, and borrow CNN1D's.
pub fn recording(folder: &str) -> Recording {
    let flat = |folder| Some(track(array(folder, "keypoint")?, array(folder, "keypoint_score")));
    let (layout, space, track) = match (flat(folder), array(folder, "keypoint_3d")) {
        (None, Some(joints)) => (Layout::H36m17, Space::Camera, track(joints, None)),
        (own, _) => (Layout::Coco17, Space::Pixels(Some(ImageSize::SAFER)), own.or_else(|| flat("cnn1d")).unwrap()),
    };
    let (frames, poses) = (track.span().len(), Poses { layout: Some(layout), space, tracks: vec![track] });
    Recording { name: folder.into(), frames, fps: Some(FrameRate::SAFER), subject: None, poses, lifted: None }
}
