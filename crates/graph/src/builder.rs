//! Builds a graph and works out its shapes. A shape that does not fit is a fault of the network's code, and panics.

use std::{cell::RefCell, fmt::Display, ops, ops::Range, sync::Arc};

use crate::{Binary, Einsum, Graph, Init, Node, NodeId, Op, Param, Reduce, Taps, Tensor, Unary};

/// A graph under construction.
#[derive(Default)]
pub struct Builder(RefCell<Graph>);

/// A node of a graph under construction. Its methods add the nodes that follow it.
#[derive(Clone, Copy)]
pub struct Value<'g> {
    /// The graph that it belongs to.
    pub graph: &'g Builder,
    id: NodeId,
}

impl Builder {
    pub(crate) fn push(&self, op: Op, operands: &[Value<'_>], shape: Vec<usize>) -> Value<'_> {
        let nodes = &mut self.0.borrow_mut().nodes;
        nodes.push(Node { op, operands: operands.iter().map(|value| value.id).collect(), shape });
        Value { graph: self, id: nodes.len() - 1 }
    }

    /// The next input.
    pub fn input(&self, name: &str, shape: &[usize]) -> Value<'_> {
        let number = self.0.borrow().inputs.len();
        let input = self.push(Op::Input(number), &[], shape.to_vec());
        self.0.borrow_mut().inputs.push((name.to_owned(), input.id));
        input
    }

    /// Makes `value` the next output.
    pub fn output(&self, name: &str, value: Value<'_>) {
        self.0.borrow_mut().outputs.push((name.to_owned(), value.id));
    }

    /// A trained tensor of the weights. Layers that name one key share it.
    pub fn param(&self, key: impl Display, shape: &[usize], init: Init) -> Value<'_> {
        self.declare(Param { key: key.to_string(), shape: shape.to_vec(), init, trained: true })
    }

    /// A tensor of the weights that gradients do not change.
    pub fn buffer(&self, key: impl Display, shape: &[usize], init: Init) -> Value<'_> {
        self.declare(Param { key: key.to_string(), shape: shape.to_vec(), init, trained: false })
    }

    fn declare(&self, param: Param) -> Value<'_> {
        let value = self.push(Op::Param(param.key.clone()), &[], param.shape.clone());
        let params = &mut self.0.borrow_mut().params;
        match params.iter().find(|known| known.key == param.key) {
            Some(known) => assert_eq!(known.shape, param.shape, "the shape of {}", param.key),
            None => params.push(param),
        }
        value
    }

    /// A tensor that is part of the architecture.
    pub fn constant(&self, tensor: Tensor) -> Value<'_> {
        let shape = tensor.shape.clone();
        self.push(Op::Constant(Arc::new(tensor)), &[], shape)
    }

    /// Joins values along an axis.
    pub fn concat(&self, axis: usize, parts: &[Value<'_>]) -> Value<'_> {
        let shape = parts[0].shape_with(axis, parts.iter().map(|part| part.shape()[axis]).sum());
        assert!(parts.iter().all(|part| part.shape_with(axis, shape[axis]) == shape), "parts of {shape:?}");
        self.push(Op::Concat(axis), parts, shape)
    }

    /// The finished graph.
    pub fn finish(self) -> Graph {
        self.0.into_inner()
    }
}

impl Value<'_> {
    /// The shape for one sample.
    pub fn shape(self) -> Vec<usize> {
        self.graph.0.borrow().nodes[self.id].shape.clone()
    }

    /// The position of the last axis, which holds the channels.
    pub fn last_axis(self) -> usize {
        self.shape().len() - 1
    }

    /// The length of the last axis.
    pub fn channels(self) -> usize {
        self.shape()[self.last_axis()]
    }

    fn shape_with(self, axis: usize, length: usize) -> Vec<usize> {
        let mut shape = self.shape();
        shape[axis] = length;
        shape
    }

    pub(crate) fn shape_after(self, taps: &[Taps], channels: usize) -> Vec<usize> {
        assert_eq!(taps.len(), self.last_axis(), "taps for {:?}", self.shape());
        taps.iter().zip(self.shape()).map(|(taps, length)| taps.outputs(length)).chain([channels]).collect()
    }

    fn then(self, op: Op, shape: Vec<usize>) -> Self {
        self.graph.push(op, &[self], shape)
    }

    /// See [`Unary::Relu`].
    pub fn relu(self) -> Self {
        self.then(Op::Unary(Unary::Relu), self.shape())
    }

    /// See [`Unary::Gelu`].
    pub fn gelu(self) -> Self {
        self.then(Op::Unary(Unary::Gelu), self.shape())
    }

    /// See [`Unary::Tanh`].
    pub fn tanh(self) -> Self {
        self.then(Op::Unary(Unary::Tanh), self.shape())
    }

    /// See [`Unary::Sigmoid`].
    pub fn sigmoid(self) -> Self {
        self.then(Op::Unary(Unary::Sigmoid), self.shape())
    }

    /// See [`Op::Dropout`].
    pub fn dropout(self, probability: f32) -> Self {
        self.then(Op::Dropout(probability), self.shape())
    }

    /// See [`Op::MaxPool`].
    pub fn max_pool(self, taps: &[Taps]) -> Self {
        self.then(Op::MaxPool(taps.to_vec()), self.shape_after(taps, self.channels()))
    }

    /// The mean along an axis, which stays with length 1.
    pub fn mean(self, axis: usize) -> Self {
        self.then(Op::Reduce(Reduce::Mean, axis), self.shape_with(axis, 1))
    }

    /// Each channel's mean over all other axes, which go.
    pub fn channel_means(self) -> Self {
        let channels = self.channels();
        self.reshape(&[self.shape().iter().product::<usize>() / channels, channels]).mean(0).reshape(&[channels])
    }

    /// `log Σ exp` along an axis, which stays with length 1.
    pub fn log_sum_exp(self, axis: usize) -> Self {
        self.then(Op::Reduce(Reduce::LogSumExp, axis), self.shape_with(axis, 1))
    }

    /// See [`Op::Softmax`].
    pub fn softmax(self, axis: usize) -> Self {
        self.then(Op::Softmax(axis), self.shape())
    }

    /// See [`Op::Gather`].
    pub fn gather(self, axis: usize, positions: impl IntoIterator<Item = Option<usize>>) -> Self {
        let positions: Vec<_> = positions.into_iter().collect();
        assert!(positions.iter().flatten().all(|&position| position < self.shape()[axis]), "positions within the axis");
        let shape = self.shape_with(axis, positions.len());
        self.then(Op::Gather(axis, positions), shape)
    }

    /// Consecutive positions along an axis.
    pub fn slice(self, axis: usize, positions: Range<usize>) -> Self {
        if positions == (0..self.shape()[axis]) { self } else { self.gather(axis, positions.map(Some)) }
    }

    /// See [`Op::Reshape`].
    pub fn reshape(self, shape: &[usize]) -> Self {
        let own = self.shape();
        assert_eq!(own.iter().product::<usize>(), shape.iter().product(), "{own:?} as {shape:?}");
        if own == shape { self } else { self.then(Op::Reshape, shape.to_vec()) }
    }

    /// See [`Op::Permute`].
    pub fn permute(self, order: &[usize]) -> Self {
        let own = self.shape();
        self.then(Op::Permute(order.to_vec()), order.iter().map(|&axis| own[axis]).collect())
    }

    /// See [`Op::Neighbours`].
    pub fn neighbours(self, count: usize) -> Self {
        self.then(Op::Neighbours(count), self.shape())
    }

    /// See [`Op::Heatmaps`].
    pub fn heatmaps(self, side: usize, flipped: bool) -> Self {
        let own = self.shape();
        self.then(Op::Heatmaps { side, flipped }, vec![own[0], side, side, own[1]])
    }

    /// See [`Op::Distances`].
    pub fn distances(self, basis: Self) -> Self {
        let (own, other) = (self.shape(), basis.shape());
        assert!(own[1..] == [other[1], 4] && other[2..] == [3], "distances of {own:?} to {other:?}");
        self.graph.push(Op::Distances, &[self, basis], vec![own[0], other[0]])
    }

    /// See [`Einsum`].
    pub fn einsum(self, formula: &str, other: Self) -> Self {
        let (sum, a, b) = (Einsum::new(formula), self.shape(), other.shape());
        assert_eq!((sum.a.len(), sum.b.len()), (a.len(), b.len()), "{formula} of {a:?} and {b:?}");
        sum.lengths(&sum.summed(), &a, &b);
        let shape = sum.lengths(&sum.out, &a, &b);
        self.graph.push(Op::Einsum(sum), &[self, other], shape)
    }

    /// An operand of lower rank gains leading axes of length 1.
    fn binary(self, function: Binary, other: Self) -> Self {
        let rank = self.shape().len().max(other.shape().len());
        let [a, b] = [self, other].map(|x| x.reshape(&[vec![1; rank - x.shape().len()], x.shape()].concat()));
        let broadcast = |(m, n): (usize, usize)| {
            assert!(m == n || m == 1 || n == 1, "{function:?} of {:?} and {:?}", a.shape(), b.shape());
            m.max(n)
        };
        self.graph.push(Op::Binary(function), &[a, b], a.shape().into_iter().zip(b.shape()).map(broadcast).collect())
    }
}

impl ops::Add for Value<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.binary(Binary::Add, other)
    }
}

impl ops::Sub for Value<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.binary(Binary::Sub, other)
    }
}

impl ops::Mul for Value<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.binary(Binary::Mul, other)
    }
}

impl ops::Mul<f32> for Value<'_> {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        self * self.graph.constant(Tensor::filled(&vec![1; self.shape().len()], factor))
    }
}
