//! Runs a model on recordings.

mod batch;
mod choose;
mod exported;
mod gaps;
mod lift;
mod live;
#[cfg(not(target_arch = "wasm32"))]
mod parallel;
mod prediction;
mod predictor;
mod results;
mod slide;
mod steps;

use std::num::NonZeroUsize;

pub use batch::{Batch, Shard, time_left};
#[cfg(not(target_arch = "wasm32"))]
pub use choose::bundled_model;
pub use choose::{Models, open_checkpoint};
pub use exported::{Exported, exported_windows};
use fallscope_core::Probabilities;
pub use fallscope_engine::{Backend, Choice, Engine, Options as EngineOptions, helpers};
pub use fallscope_models::{
    Architecture, Card, Model, bundled,
    checkpoint::{Opened, Setting, Source, Stated},
    networks::{cnn1d::Channels, rgb::Rows, skeleton::Dims},
    tcn,
};
use fallscope_score::ProtocolName;
#[cfg(not(target_arch = "wasm32"))]
pub use parallel::Report;
pub use prediction::Prediction;
pub use predictor::Predictor;
pub use results::{FRAME_HEADER, onnx, probabilities_npy, result_pickle, write_frame_rows};
use serde::{Deserialize, Serialize};

/// How to run a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// `safer` and `imvia` give the benchmark's rows. The others give one row a frame.
    pub protocol: ProtocolName,
    /// Whose track, 0 being the main person's.
    pub person: usize,
    /// Only every so many windows are computed, and the probabilities between them interpolated.
    pub hop: NonZeroUsize,
}

impl Default for Options {
    fn default() -> Self {
        Self { protocol: ProtocolName::Strict, person: 0, hop: NonZeroUsize::MIN }
    }
}

/// How far the work on one recording is.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// The share that is done, from 0 to 1.
    pub share: f64,
    /// The rows so far, before gaps are dealt with. Row `i` is of frame `first_frame + i`.
    pub probabilities: &'a Probabilities,
    /// The frame of the first row.
    pub first_frame: usize,
}

/// Why there is no prediction.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A model file cannot be used.
    #[error("{path}: {problem}")]
    File {
        /// The file.
        path: String,
        /// What is wrong with it.
        problem: Box<fallscope_models::Error>,
    },
    /// The model cannot run on this recording.
    #[error(transparent)]
    Model(#[from] fallscope_models::Error),
    /// A file cannot be read.
    #[error(transparent)]
    Read(#[from] fallscope_formats::Error),
    /// The processor failed.
    #[error(transparent)]
    Engine(#[from] fallscope_engine::Error),
    /// The recordings to predict cannot be told, or the truth does not fit them.
    #[error(transparent)]
    Score(#[from] crate::evaluate::EvaluateError),
    /// What was asked for does not go together.
    #[error("{0}")]
    Request(String),
    /// The progress callback broke off.
    #[error("cancelled")]
    Cancelled,
}
