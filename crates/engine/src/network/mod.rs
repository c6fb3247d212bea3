//! A graph after the rewrites that hold for every processor and every run: only what the output needs, with whatever
//! depends on no input computed, and with element-wise work fused into the layer before it.

mod fuse;
mod layer;
mod siblings;

use std::sync::Arc;

use fallscope_graph::{Graph, Op, Weights};

pub use layer::{Finish, Kind, Layer, Source, Splat};

use crate::{Error, cpu::Cpu};

pub struct Network {
    /// Each after its operands. Those that were fused into a later one are `None`.
    pub layers: Vec<Option<Layer>>,
    pub input_shapes: Vec<Vec<usize>>,
    pub output: Source,
    pub output_shape: Vec<usize>,
}

impl Network {
    pub fn new(graph: &Graph, weights: &Weights, cpu: Cpu) -> Result<Self, Error> {
        graph.check(weights)?;
        let &[(_, output)] = &graph.outputs[..] else {
            return Err(Error::Unsupported("a graph without exactly one output"));
        };
        if graph.nodes.iter().any(|node| node.shape.is_empty() || node.shape.contains(&0)) {
            return Err(Error::Unsupported("a tensor without axes or without elements"));
        }
        let mut readers = readers(graph, output);
        let mut sources: Vec<Option<Source>> = vec![None; graph.nodes.len()];
        let mut layers = Vec::new();
        for (id, node) in graph.nodes.iter().enumerate() {
            if readers[id] == 0 {
                continue;
            }
            let read = |&operand: &usize| {
                readers[operand] -= 1;
                if readers[operand] == 0 { sources[operand].take() } else { sources[operand].clone() }
            };
            let mut operands: Vec<Source> = node.operands.iter().filter_map(read).collect();
            sources[id] = Some(match &node.op {
                Op::Param(key) => Source::Constant(weights[key].clone()),
                Op::Constant(tensor) => Source::Constant(tensor.clone()),
                Op::Dropout(_) => operands.remove(0),
                _ => match Layer::new(node, operands)? {
                    layer if layer.is_constant() => Source::Constant(Arc::new(cpu.constant(layer)?)),
                    layer => {
                        layers.push(Some(layer));
                        Source::Layer(layers.len() - 1)
                    }
                },
            });
        }
        let mut network = Self {
            layers,
            input_shapes: graph.inputs.iter().map(|&(_, id)| graph.nodes[id].shape.clone()).collect(),
            output: sources[output].take().expect("the output has a reader"),
            output_shape: graph.nodes[output].shape.clone(),
        };
        fuse::fuse(&mut network);
        siblings::merge(&mut network);
        Ok(network)
    }

    /// The network of one layer that reads only constants.
    pub fn of(layer: Layer) -> Self {
        let output_shape = layer.shape.clone();
        Self { layers: vec![Some(layer)], input_shapes: Vec::new(), output: Source::Layer(0), output_shape }
    }
}

/// How often each node is read on the way to `output`, which the caller reads.
fn readers(graph: &Graph, output: usize) -> Vec<usize> {
    let mut readers = vec![0; graph.nodes.len()];
    readers[output] = 1;
    for (id, node) in graph.nodes.iter().enumerate().rev() {
        if readers[id] > 0 {
            node.operands.iter().for_each(|&operand| readers[operand] += 1);
        }
    }
    readers
}
