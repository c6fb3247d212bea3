//! Models on recordings: against the reference implementation's outputs, and on footage of other shapes.

mod default_model;
mod exactness;
mod footage;
#[path = "../../../models/tests/it/golden.rs"]
mod golden;
mod maps;

use std::{ops::ControlFlow, sync::LazyLock};

use fallscope_core::Recording;
use fallscope_pipeline::predict::{Choice, Engine, Error, Options, Prediction, Predictor};
use pollster::block_on;

static CPU: LazyLock<Engine> = LazyLock::new(|| block_on(Engine::new(Choice::Cpu)).unwrap());
static GPU: LazyLock<Engine> = LazyLock::new(|| block_on(Engine::new(Choice::Gpu)).unwrap());

fn predictor(engine: &Engine, folder: &str) -> Predictor {
    block_on(Predictor::new(engine, golden::model(folder))).unwrap()
}

fn predict(predictor: &Predictor, recording: &Recording, options: Options) -> Result<Prediction, Error> {
    let features = golden::file(&format!("{}/features.npy", recording.name));
    block_on(predictor.predict(recording, features.as_ref(), options, async |_| ControlFlow::Continue(())))
}
