//! The closed list of network operations, their plain evaluator, and ONNX export.
//!
//! A network is a function that builds a [`Graph`] through a [`Builder`]. Shapes are those of one sample: there is no
//! batch axis, and channels come last. A node that depends on no input is the same for every sample.

mod builder;
mod einsum;
pub mod evaluate;
mod graph;
mod layers;
pub mod onnx;
mod op;
mod tensor;

pub use builder::{Builder, Value};
pub use einsum::Einsum;
pub use graph::{Graph, Init, Misfit, Node, NodeId, Param, Weights};
pub use op::{Binary, HEATMAP_MIN_SCORE, HEATMAP_SIGMA, NORM_EPSILON, Op, Reduce, Taps, Unary};
pub use tensor::{Tensor, strides};
