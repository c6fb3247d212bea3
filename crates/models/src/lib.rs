//! Each architecture, its preprocessing, checkpoint import and the bundled weights.

pub mod activity_map;
mod architecture;
pub mod bundled;
pub mod checkpoint;
mod exported;
pub mod features;
mod footage;
mod framing;
mod inputs;
mod lifting;
pub mod live;
mod model;
pub mod networks;
mod recognise;
pub mod sights;
pub mod tcn;
pub mod training;

pub use architecture::{Architecture, LOGITS, PROBABILITIES, PoseInput};
pub use footage::{Footage, Rules};
pub use inputs::{Series, VisualFeatures, Windows};
pub use lifting::Lifting;
pub use model::{Card, Model, Precision};
pub use networks::Form;

/// Why a model cannot be loaded, or cannot run on a recording.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file is not readable as what it is.
    #[error(transparent)]
    File(#[from] fallscope_formats::Error),
    /// The file is no safetensors file.
    #[error("this is no complete safetensors file ({0})")]
    Safetensors(#[from] safetensors::SafeTensorError),
    /// A model file's description of itself is missing or wrong.
    #[error("the model's `{field}` is not usable: {problem}")]
    Metadata {
        /// The entry.
        field: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// A model file from a later Fallscope.
    #[error("the model file has format version {0}, which needs a newer Fallscope")]
    Version(String),
    /// No key marks a known network.
    #[error("these weights are of no network that Fallscope knows (first key: `{0}`)")]
    Unknown(String),
    /// The weights look like a known network, but differ from it.
    #[error("these weights do not fit {network}: {problem}")]
    Misfit {
        /// The network that they look like.
        network: String,
        /// The first difference.
        problem: String,
    },
    /// The recording lacks something that the model needs.
    #[error("{0}")]
    Unsuited(String),
}
