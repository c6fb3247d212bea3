//! A layer: one main operation, then a scale, a shift, an addend and an activation.

use std::sync::Arc;

use fallscope_graph::{Binary, Einsum, NORM_EPSILON, Node, Op, Reduce, Taps, Tensor, Unary};
use serde::{Deserialize, Serialize};

use crate::{Error, plan::Line};

/// What a layer reads.
#[derive(Clone, Debug)]
pub enum Source {
    Layer(usize),
    Constant(Arc<Tensor>),
}

/// A layer's main operation. Those that are not explained are the graph's.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Input(usize),
    /// Its operand, broadcast: all the work is in the finish.
    Copy,
    /// `x`, `weight`. Padding counts only before the first position: the layer's shape says where outputs end.
    Conv(Vec<Taps>),
    MaxPool(Vec<Taps>),
    /// `joints` and, unless the heatmaps themselves are wanted, `weight`.
    Splat(Splat),
    Einsum(Einsum),
    Distances,
    /// A function of each line along this axis.
    Lines(Line, usize),
    Mean(usize),
    Neighbours(usize),
    Concat(usize),
    Gather(usize, Vec<Option<usize>>),
    Reshape,
    Permute(Vec<usize>),
}

/// A convolution of heatmaps that are never drawn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Splat {
    pub side: usize,
    pub flipped: bool,
    /// Along rows and columns, without stride or dilation.
    pub taps: [Taps; 2],
}

/// `activation(value · scale + shift + addend)`. The operands have the value's rank and are broadcast.
#[derive(Clone, Debug)]
pub struct Finish<T> {
    pub scale: Option<T>,
    pub shift: Option<T>,
    pub addend: Option<T>,
    pub activation: Option<Unary>,
}

#[derive(Clone, Debug)]
pub struct Layer {
    pub kind: Kind,
    pub operands: Vec<Source>,
    pub finish: Finish<Source>,
    pub shape: Vec<usize>,
}

impl<T> Finish<T> {
    pub const NONE: Self = Self { scale: None, shift: None, addend: None, activation: None };

    pub fn operands(&self) -> impl Iterator<Item = &T> {
        [&self.scale, &self.shift, &self.addend].into_iter().flatten()
    }

    pub fn map<U>(&self, mut change: impl FnMut(&T) -> U) -> Finish<U> {
        let [scale, shift, addend] = [&self.scale, &self.shift, &self.addend].map(|own| own.as_ref().map(&mut change));
        Finish { scale, shift, addend, activation: self.activation }
    }
}

impl Source {
    pub fn new(shape: &[usize], data: Vec<f32>) -> Self {
        Self::Constant(Arc::new(Tensor::new(shape, data)))
    }

    pub fn constant(&self) -> Option<&Tensor> {
        match self {
            Self::Layer(_) => None,
            Self::Constant(tensor) => Some(tensor),
        }
    }
}

impl Layer {
    /// The layer that computes a node other than a parameter, a constant or a dropout.
    pub fn new(node: &Node, mut operands: Vec<Source>) -> Result<Self, Error> {
        let rank = node.shape.len();
        let along = |axis: usize, data: Vec<f32>| {
            let shape: Vec<usize> = (0..rank).map(|own| if own == axis { data.len() } else { 1 }).collect();
            Some(Source::new(&shape, data))
        };
        let mut finish = Finish::NONE;
        let kind = match &node.op {
            Op::Param(_) | Op::Constant(_) | Op::Dropout(_) => unreachable!("{:?} computes nothing", node.op),
            Op::Input(number) => Kind::Input(*number),
            Op::Conv(taps) => {
                finish.shift = parameters(&operands)?.get(1).and_then(|bias| along(rank - 1, bias.to_vec()));
                operands.truncate(2);
                Kind::Conv(taps.clone())
            }
            Op::BatchNorm(axis) => {
                let (scale, shift) = fold_norm(&parameters(&operands)?);
                (finish.scale, finish.shift) = (along(*axis, scale), along(*axis, shift));
                operands.truncate(1);
                Kind::Copy
            }
            Op::LayerNorm => {
                let own = parameters(&operands)?;
                (finish.scale, finish.shift) = (along(rank - 1, own[0].to_vec()), along(rank - 1, own[1].to_vec()));
                operands.truncate(1);
                Kind::Lines(Line::Standardise, rank - 1)
            }
            Op::Unary(function) => {
                finish.activation = Some(*function);
                Kind::Copy
            }
            Op::Binary(function) => {
                let subtracts = *function == Binary::Sub;
                if subtracts || operands[0].constant().is_some() {
                    operands.swap(0, 1);
                }
                if subtracts {
                    finish.scale = along(0, vec![-1.0]);
                }
                match (function, operands.remove(1)) {
                    (Binary::Mul, other) => finish.scale = Some(other),
                    (_, other @ Source::Constant(_)) => finish.shift = Some(other),
                    (_, other) => finish.addend = Some(other),
                }
                Kind::Copy
            }
            Op::Heatmaps { side, flipped } => {
                Kind::Splat(Splat { side: *side, flipped: *flipped, taps: [Taps::POINT; 2] })
            }
            Op::Distances => parameters(&operands).map(|_| Kind::Distances)?,
            Op::MaxPool(taps) => Kind::MaxPool(taps.clone()),
            Op::Einsum(sum) => Kind::Einsum(sum.clone()),
            Op::Reduce(Reduce::Mean, axis) => Kind::Mean(*axis),
            Op::Reduce(Reduce::LogSumExp, axis) => Kind::Lines(Line::LogSumExp, *axis),
            Op::Softmax(axis) => Kind::Lines(Line::Softmax, *axis),
            Op::Neighbours(count) => Kind::Neighbours(*count),
            Op::Concat(axis) => Kind::Concat(*axis),
            Op::Gather(axis, positions) => Kind::Gather(*axis, positions.clone()),
            Op::Reshape => Kind::Reshape,
            Op::Permute(order) => Kind::Permute(order.clone()),
        };
        Ok(Self { kind, operands, finish, shape: node.shape.clone() })
    }

    /// The operands, then those of the finish.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.operands.iter().chain(self.finish.operands())
    }

    pub fn is_constant(&self) -> bool {
        !self.operands.is_empty() && self.sources().all(|source| source.constant().is_some())
    }
}

/// The values of all operands but the first.
fn parameters(operands: &[Source]) -> Result<Vec<&[f32]>, Error> {
    let values = operands[1..].iter().map(|operand| operand.constant().map(|tensor| &tensor.data[..]));
    values.collect::<Option<_>>().ok_or(Error::Unsupported("a layer whose weights depend on an input"))
}

/// A batch norm's weight, bias, mean and variance as a scale and a shift.
fn fold_norm(parameters: &[&[f32]]) -> (Vec<f32>, Vec<f32>) {
    let channel = |i: usize| {
        let [weight, bias, mean, variance] = [0, 1, 2, 3].map(|own| f64::from(parameters[own][i]));
        let scale = weight / (variance + f64::from(NORM_EPSILON)).sqrt();
        (scale as f32, (bias - mean * scale) as f32)
    };
    (0..parameters[0].len()).map(channel).unzip()
}
