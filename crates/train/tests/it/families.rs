//! Each family learns to tell standing from lying, as judged by the engine on a subject that it has not seen.

use std::{num::NonZeroUsize, ops::ControlFlow};

use fallscope_formats::Input;
use fallscope_pipeline::{
    open::{Hints, Library, gather},
    predict::{Choice, Engine, Options, Predictor},
};
use pollster::block_on;

use crate::{CNN1D, WINDOWS, Workshop};

const VISUAL: &str = "width = 8, rows = { spaced = 4 }";
const SCENES: &str = "[sampling.scenes]\nsamples = 16\nlabels = 8\ncameras = 0.0\nacting = 0.0\nfaults = 0.1";

fn learns(top: &str, architecture: &str, sampling: &str, flags: &str) {
    let shop = Workshop::new();
    shop.recipe(top, architecture, sampling);
    let (model, said) = shop.trained(&format!("--test-subjects s3 --features features {flags}"));
    let library = Library::open(gather(&[shop.path("data")]).0, Hints::default());
    let predictor = block_on(Predictor::new(&block_on(Engine::new(Choice::Cpu)).unwrap(), model)).unwrap();
    for class in ["stand", "lie_down"] {
        let name = format!("{class}-3-cam2");
        let recording = library.load(library.find(&name).unwrap()).unwrap();
        let features = Input::open(&shop.path(&format!("features/{name}.npy"))).unwrap();
        let options = Options { hop: NonZeroUsize::new(30).unwrap(), ..Options::default() };
        let prediction = predictor.predict(&recording, Some(&features), options, async |_| ControlFlow::Continue(()));
        let prediction = block_on(prediction).unwrap();
        let right = prediction.rows.labels().filter(|&label| label == prediction.classes.find(class)).count();
        assert!(right > recording.frames * 9 / 10, "{architecture}: {right} frames of {class}\n{said}");
    }
}

fn graph_network_learns(family: &str, width: usize) {
    let architecture = format!("family = '{family}'\nwidth = {width}\ndims = '2'\nsecond_person = false");
    learns("epochs = 10\nbatch = 4", &architecture, "[sampling.windows]\ngroup = 80", "");
}

#[test]
fn cnn1d() {
    learns("epochs = 40\nbatch = 8", CNN1D, WINDOWS, "");
    learns("epochs = 40\nbatch = 8", &format!("{CNN1D}\nper_frame = true"), WINDOWS, "");
    learns("epochs = 40\nbatch = 8\nstride = 2", CNN1D, WINDOWS, "");
    learns("epochs = 60\nbatch = 16", CNN1D, SCENES, "");
}

#[test]
fn cnn1d_on_burn_wgpu() {
    learns("epochs = 25\nbatch = 16", CNN1D, WINDOWS, "--backend gpu");
}

#[test]
fn tcn() {
    learns("epochs = 15\nbatch = 16", "family = 'tcn'\nwidth = 8\ndilations = [1, 2]\nahead = 1", SCENES, "");
}

#[test]
fn stgcnpp() {
    graph_network_learns("stgcnpp", 6);
}

#[test]
fn dgstgcn() {
    graph_network_learns("dgstgcn", 8);
}

#[test]
fn msg3d() {
    graph_network_learns("msg3d", 6);
}

#[test]
#[ignore = "takes minutes"]
fn posec3d() {
    let architecture = "family = 'posec3d'\nwidth = 2\nblocks = [1, 1, 1]";
    learns("epochs = 30\nbatch = 4", architecture, "[sampling.windows]\ngroup = 80", "");
}

#[test]
fn rgb_heads() {
    learns("epochs = 15\nbatch = 8", "family = 'meanpool'\nwidth = 8\nrows = 'centre'", WINDOWS, "");
    let transformer = format!("family = 'transformer'\nlayers = 1\nhidden = 8\nvisual = {{ {VISUAL} }}");
    learns("epochs = 15\nbatch = 8", &transformer, WINDOWS, "");
}

#[test]
fn fusions() {
    let encoder = "channels = 'neck-motion', frames = 48, convs = [4], hidden = 8";
    for method in ["concat", "mod-drop", "qmf", "ogm-ge", "mmcl"] {
        let parts = format!("encoder = {{ {encoder} }}\nvisual = {{ {VISUAL} }}");
        learns(
            "epochs = 40\nbatch = 8",
            &format!("family = 'fusion'\nmethod = '{method}'\nwidth = 8\n{parts}"),
            WINDOWS,
            "",
        );
    }
}
