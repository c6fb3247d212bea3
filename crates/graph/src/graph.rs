//! A built network and the weights that it asks for.

use std::{collections::BTreeMap, sync::Arc};

use crate::{Op, Tensor};

/// Tensors by their checkpoint key.
pub type Weights = BTreeMap<String, Arc<Tensor>>;

/// A node's position in [`Graph::nodes`].
pub type NodeId = usize;

/// An operation applied to earlier nodes.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// What it computes.
    pub op: Op,
    /// What it reads.
    pub operands: Vec<NodeId>,
    /// Its result's shape for one sample.
    pub shape: Vec<usize>,
}

/// A network.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    /// Each after its operands.
    pub nodes: Vec<Node>,
    /// The inputs' names and nodes.
    pub inputs: Vec<(String, NodeId)>,
    /// The outputs' names and nodes.
    pub outputs: Vec<(String, NodeId)>,
    /// The tensors that the weights must hold, in order of first use.
    pub params: Vec<Param>,
}

/// A tensor of the weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    /// Its key in a checkpoint.
    pub key: String,
    /// Its shape in a checkpoint.
    pub shape: Vec<usize>,
    /// Its value before training.
    pub init: Init,
    /// Whether gradients change it. A batch norm's statistics and a fixed adjacency are not trained.
    pub trained: bool,
}

/// How a parameter starts.
#[derive(Clone, Debug, PartialEq)]
pub enum Init {
    /// One value throughout.
    Fill(f32),
    /// Uniform between minus and plus this bound.
    Uniform(f32),
    /// Normal, with this mean and standard deviation.
    Normal(f32, f32),
    /// These values.
    Values(Arc<Tensor>),
}

/// The first way in which weights do not fit a graph.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Misfit {
    /// A tensor is absent.
    #[error("`{0}` is missing")]
    Missing(String),
    /// A tensor has another shape.
    #[error("`{key}` has shape {found:?}, but the network needs {expected:?}")]
    Shape {
        /// The tensor's key.
        key: String,
        /// Its shape in the weights.
        found: Vec<usize>,
        /// Its shape in the graph.
        expected: Vec<usize>,
    },
    /// A tensor holds NaN or an infinity.
    #[error("`{0}` holds a value that is not a finite number")]
    NotFinite(String),
}

impl Graph {
    /// Checks that every parameter is there, in its shape, and finite.
    pub fn check(&self, weights: &Weights) -> Result<(), Misfit> {
        self.params.iter().try_for_each(|Param { key, shape, .. }| match weights.get(key) {
            None => Err(Misfit::Missing(key.clone())),
            Some(tensor) if tensor.shape != *shape => {
                Err(Misfit::Shape { key: key.clone(), found: tensor.shape.clone(), expected: shape.clone() })
            }
            Some(tensor) if !tensor.data.iter().all(|value| value.is_finite()) => Err(Misfit::NotFinite(key.clone())),
            Some(_) => Ok(()),
        })
    }

    /// The number of trained values.
    pub fn parameter_count(&self) -> usize {
        self.params.iter().filter(|param| param.trained).map(|param| param.shape.iter().product::<usize>()).sum()
    }

    /// For each node, whether it depends on an input and so differs between samples.
    pub fn varying(&self) -> Vec<bool> {
        let mut varying = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            varying.push(matches!(node.op, Op::Input(_)) || node.operands.iter().any(|&operand| varying[operand]));
        }
        varying
    }

    /// The multiply-adds of one sample's convolutions and sums of products, with no work shared between samples.
    pub fn multiply_adds(&self) -> u64 {
        let count = |lengths: &[usize]| lengths.iter().map(|&length| length as u64).product::<u64>();
        let cost = |node: &Node| {
            let operand = |position: usize| &self.nodes[node.operands[position]].shape;
            match &node.op {
                Op::Conv(_) => count(&node.shape) * count(&operand(1)[1..]),
                Op::Einsum(sum) => count(&node.shape) * count(&sum.lengths(&sum.summed(), operand(0), operand(1))),
                _ => 0,
            }
        };
        self.nodes.iter().zip(self.varying()).filter(|&(_, varying)| varying).map(|(node, _)| cost(node)).sum()
    }

    /// The same network with only the named output. Nodes that it no longer needs stay, unused.
    pub fn with_output(mut self, name: &str) -> Self {
        self.outputs.retain(|(own, _)| own == name);
        assert_eq!(self.outputs.len(), 1, "an output named {name}");
        self
    }
}
