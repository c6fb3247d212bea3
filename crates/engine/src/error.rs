//! What can go wrong.

use fallscope_graph::Misfit;

/// Why the engine cannot start, compile or run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The GPU was asked for, and cannot be used or stopped working.
    #[error("{0}; choose the backend `auto` or `cpu`")]
    Gpu(String),
    /// The weights do not fit the graph.
    #[error("the weights do not fit the network: {0}")]
    Weights(#[from] Misfit),
    /// The graph is of a kind that no kernel covers.
    #[error("the engine cannot run {0}")]
    Unsupported(&'static str),
    /// The feeds do not fit the graph's inputs.
    #[error("the input does not fit the network: {0}")]
    Feed(String),
}
