//! Exported networks, run by ONNX Runtime.

use std::{fs, process::Command};

use fallscope_core::FrameRate;
use fallscope_formats::{Input, npy};
use fallscope_graph::{Op, Tensor, evaluate, onnx};
use fallscope_models::{Footage, Form, Model, Rules, Windows, activity_map, bundled};
use fallscope_testkit::{assert_close, skip};

use crate::golden::{array, model, recording};

/// One of each architecture, and each variant that has layers of its own.
const FOLDERS: [&str; 15] = [
    "cnn1d",
    "cnn1d_segment",
    "cnn1d_neck_only",
    "stgcnpp_2d",
    "dgstgcn_3d",
    "msg3d_2d",
    "posec3d",
    "rgb_meanpool",
    "rgb_linear",
    "rgb_transformer",
    "fusion_concat",
    "fusion_moddrop",
    "fusion_qmf",
    "fusion_mmcl",
    "motionagformer_mini",
];

/// A batch of two: the reference's first window twice, or PoseC3D's plain view of it twice.
fn inputs(folder: &str) -> Vec<Tensor> {
    let mut inputs: Vec<_> =
        ["window0", "window0_features"].into_iter().filter_map(|name| array(folder, name)).collect();
    if folder == "posec3d" {
        let footage = Footage::in_pixels(&recording(folder), 0, FrameRate::SAFER, Rules::Benchmark).unwrap();
        let rows = model(folder).card().inputs(&footage, None, Windows { first: 0, count: 1, hop: 1 }).remove(0).rows;
        let draw = Op::Heatmaps { side: 64, flipped: false };
        let maps = evaluate::op(&draw, &[&Tensor::new([48, 17, 3], rows)], &[48, 64, 64, 17]);
        inputs.push(Tensor::new([1, 17, 48, 64, 64], maps.permuted(&[3, 0, 1, 2]).data));
    }
    inputs.into_iter().map(|one| Tensor::new([&[2], &one.shape[1..]].concat(), one.data.repeat(2))).collect()
}

#[test]
fn onnx_runtime_gives_the_reference_output_for_every_exported_network() {
    let Some(python) = std::env::var_os("FALLSCOPE_PYTHON") else {
        return skip("a Python with onnxruntime; set FALLSCOPE_PYTHON");
    };
    let files = tempfile::tempdir().unwrap();
    let path = |name: String| files.path().join(name);
    for folder in FOLDERS {
        let model = model(folder);
        fs::write(
            path(format!("{folder}.onnx")),
            onnx::export(&model.card().graph(Form::Reference), model.weights(), &[]),
        )
        .unwrap();
        for (number, input) in inputs(folder).iter().enumerate() {
            fs::write(path(format!("{folder}.{number}.npy")), npy::write(&input.shape, &input.data)).unwrap();
        }
    }
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/run_onnx.py");
    assert!(Command::new(python).arg(script).arg(files.path()).status().unwrap().success());
    for folder in FOLDERS {
        let output = npy::read(&Input::open(&path(format!("{folder}.out.npy"))).unwrap()).unwrap().to_f32().unwrap();
        let expected = array(folder, "logits").or_else(|| array(folder, "output0")).unwrap().data;
        assert_close(&output, &expected[..output.len() / 2].repeat(2), 1e-4, folder);
    }
}

#[test]
fn onnx_runtime_agrees_on_activity_maps_and_their_network() {
    let Some(python) = std::env::var_os("FALLSCOPE_PYTHON") else {
        return skip("a Python with onnxruntime; set FALLSCOPE_PYTHON");
    };
    let model = Model::from_bytes(bundled::find("activity-map-3d").unwrap().bytes).unwrap();
    let graphs = [activity_map::graph(&model.basis().unwrap().poses()), model.card().graph(Form::Reference)];
    let files = tempfile::tempdir().unwrap();
    let mut expected = Vec::new();
    for (number, graph) in graphs.iter().enumerate() {
        let shape = &graph.nodes[graph.inputs[0].1].shape;
        let input = Tensor::from_fn(shape, |at| 0.3 + 0.2 * (at[1] as f32 * 0.3 + at[2] as f32 * 0.05).sin());
        fs::write(files.path().join(format!("{number}.onnx")), onnx::export(graph, model.weights(), &[])).unwrap();
        let batch = npy::write(&[&[2], &shape[..]].concat(), &input.data.repeat(2));
        fs::write(files.path().join(format!("{number}.0.npy")), batch).unwrap();
        expected.push(evaluate::graph(graph, model.weights(), &[input]).remove(0).data.repeat(2));
    }
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/run_onnx.py");
    assert!(Command::new(python).arg(script).arg(files.path()).status().unwrap().success());
    for (number, expected) in expected.iter().enumerate() {
        let file = Input::open(&files.path().join(format!("{number}.out.npy"))).unwrap();
        assert_close(&npy::read(&file).unwrap().to_f32().unwrap(), expected, 1e-4, "output");
    }
}
