//! Emits ONNX nodes, and moves axes only when a node needs them elsewhere.
//!
//! Our tensors have their channels last and ONNX's convolutions want them first. Each value therefore keeps whatever
//! order its producer gave it, so that a run of convolutions has no transpose in it.

use super::proto::{self, Attribute};
use crate::Tensor;

/// A node's result as an ONNX tensor, whose axis 0 is the batch.
#[derive(Clone)]
pub struct Placed {
    name: String,
    /// The ONNX tensor's shape after the batch. A reshape changes only `shape` and `order`, until somebody reads it.
    dims: Vec<usize>,
    /// The node's shape.
    pub shape: Vec<usize>,
    /// The node's axes, outermost in memory first.
    pub order: Vec<usize>,
}

pub fn in_order<T: Copy>(values: &[T], order: &[usize]) -> Vec<T> {
    order.iter().map(|&axis| values[axis]).collect()
}

impl Placed {
    pub fn new(name: String, shape: &[usize], order: Vec<usize>) -> Self {
        Self { name, dims: in_order(shape, &order), shape: shape.to_vec(), order }
    }

    /// The same elements in the same order, under other axes.
    pub fn viewed(self, shape: &[usize], order: Vec<usize>) -> Self {
        Self { shape: shape.to_vec(), order, ..self }
    }

    /// Where an axis of the node is, the batch counted.
    pub fn position(&self, axis: usize) -> usize {
        1 + self.order.iter().position(|&own| own == axis).expect("an axis of the value")
    }
}

#[derive(Default)]
pub struct Writer {
    pub graph: proto::Graph,
}

impl Writer {
    pub fn node(&mut self, op: &str, inputs: &[&str], attribute: Vec<Attribute>) -> String {
        let name = format!("{op}_{}", self.graph.node.len());
        let input = inputs.iter().map(|&input| input.to_owned()).collect();
        self.graph.node.push(proto::Node { input, output: vec![name.clone()], op_type: op.into(), attribute });
        name
    }

    fn initializer(&mut self, shape: &[usize], data_type: i32, raw_data: Vec<u8>) -> String {
        let name = format!("constant_{}", self.graph.initializer.len());
        let dims = shape.iter().map(|&length| length as i64).collect();
        self.graph.initializer.push(proto::Tensor { dims, data_type, name: name.clone(), raw_data });
        name
    }

    pub fn floats(&mut self, shape: &[usize], values: &[f32]) -> String {
        self.initializer(shape, proto::FLOAT, values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    pub fn ints(&mut self, values: &[usize]) -> String {
        let bytes = values.iter().flat_map(|&value| (value as i64).to_le_bytes()).collect();
        self.initializer(&[values.len()], proto::INT64, bytes)
    }

    /// A tensor with its axes in `order`, and no batch axis.
    pub fn constant(&mut self, tensor: &Tensor, order: &[usize]) -> String {
        let tensor = tensor.permuted(order);
        self.floats(&tensor.shape, &tensor.data)
    }

    /// The value's elements, as they lie, under these lengths after the batch.
    pub fn shaped(&mut self, value: &Placed, dims: &[usize]) -> String {
        if value.dims == dims {
            return value.name.clone();
        }
        // A length of 0 keeps the input's.
        let target = self.ints(&[&[0], dims].concat());
        self.node("Reshape", &[&value.name, &target], vec![])
    }

    /// The value with its elements in the order of these axes.
    pub fn moved(&mut self, value: &Placed, order: &[usize]) -> Placed {
        let long = |order: &[usize]| order.iter().copied().filter(|&axis| value.shape[axis] > 1).collect::<Vec<_>>();
        if long(&value.order) == long(order) {
            return value.clone().viewed(&value.shape, order.to_vec());
        }
        let source = self.named(value);
        let permutation = [0].into_iter().chain(order.iter().map(|&axis| value.position(axis)));
        Placed::new(
            self.node("Transpose", &[&source], vec![Attribute::ints("perm", permutation)]),
            &value.shape,
            order.to_vec(),
        )
    }

    /// The tensor that has the value's axes in its own order.
    pub fn named(&mut self, value: &Placed) -> String {
        self.shaped(value, &in_order(&value.shape, &value.order))
    }

    /// The tensor that has the value's axes in this order.
    pub fn arranged(&mut self, value: &Placed, order: &[usize]) -> String {
        let moved = self.moved(value, order);
        self.named(&moved)
    }

    /// The value in another shape. Only axes that merge have to be brought together.
    pub fn reshaped(&mut self, value: &Placed, shape: &[usize]) -> Placed {
        // Runs of old and of new axes that hold the same elements. Axes of length 1 join the run at hand.
        let mut runs: Vec<(Vec<usize>, Vec<usize>)> = Vec::new();
        let (mut old, mut new) = (0, 0);
        while old < value.shape.len() || new < shape.len() {
            let (first_old, first_new, mut have, mut want) = (old, new, 1, 1);
            while (have == 1 || have != want) && (old < value.shape.len() || new < shape.len()) {
                if old < value.shape.len() && (have <= want || new == shape.len()) {
                    (have, old) = (have * value.shape[old], old + 1);
                } else {
                    (want, new) = (want * shape[new], new + 1);
                }
            }
            runs.push(((first_old..old).collect(), (first_new..new).collect()));
        }
        runs.sort_by_key(|(old, _)| old.last().map(|&axis| value.position(axis)));
        let (old, new): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
        self.moved(value, &old.concat()).viewed(shape, new.concat())
    }
}
