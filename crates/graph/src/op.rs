//! The operations. [`crate::evaluate`] defines exactly what each computes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Einsum, Tensor};

/// What both norms add to the variance.
pub const NORM_EPSILON: f32 = 1e-5;
/// The width of a joint's blob in a heatmap, in cells.
pub const HEATMAP_SIGMA: f64 = 0.6;
/// Joints below this score are left out of heatmaps.
pub const HEATMAP_MIN_SCORE: f32 = 0.001;

/// One step of a network. Operands are listed in order.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    /// The graph's input of this number.
    Input(usize),
    /// The weights' tensor of this key.
    Param(String),
    /// A fixed tensor.
    Constant(Arc<Tensor>),
    /// `x`, `weight` and perhaps `bias`: cross-correlation over all axes of `x` but the last, with one [`Taps`] for each,
    /// and zeros outside. The weight's elements are ordered (out, in, taps…), whatever its shape. A linear layer is a
    /// convolution whose taps are all [`Taps::POINT`].
    Conv(Vec<Taps>),
    /// `x`: the maximum over the taps that lie inside, with one [`Taps`] for each axis but the last.
    MaxPool(Vec<Taps>),
    /// `x`, `weight`, `bias`, `mean`, `variance`, the last four along this axis. Training uses the batch's statistics.
    BatchNorm(usize),
    /// `x`, `weight`, `bias`: over the last axis.
    LayerNorm,
    /// `a`, `b`: a sum of products, which is graph mixing and both halves of attention.
    Einsum(Einsum),
    /// `x`: element by element.
    Unary(Unary),
    /// `a`, `b`, of one rank: element by element, with axes of length 1 broadcast.
    Binary(Binary),
    /// `x`: reduces this axis to length 1.
    Reduce(Reduce, usize),
    /// `x`: along this axis.
    Softmax(usize),
    /// Any number of operands, joined along this axis.
    Concat(usize),
    /// `x`: picks positions along this axis; `None` gives zeros.
    Gather(usize, Vec<Option<usize>>),
    /// `x`: the same elements in the node's shape.
    Reshape,
    /// `x`: axis `i` of the result is axis `order[i]`.
    Permute(Vec<usize>),
    /// `x`: in training, zeroes each element with this probability and scales up the rest. Otherwise nothing.
    Dropout(f32),
    /// `similarity` (…, n, n): links each row to the columns that reach its k-th largest value, duplicates counted,
    /// and divides link (i, j) by √(links of row i · links of row j).
    Neighbours(usize),
    /// `points` (frame, point, 4) as x, y, z, weight, and `basis` (row, point, 3) -> (frame, row): the weighted sum, over
    /// the points, of the Euclidean distance to the row's. The basis depends on no input.
    Distances,
    /// `joints` (frame, joint, 3) as x, y, score -> (frame, row, column, joint): a small Gaussian blob for each joint.
    Heatmaps {
        /// Rows and columns.
        side: usize,
        /// Whether the columns are reversed after drawing.
        flipped: bool,
    },
}

/// Which positions along one axis a convolution or pool reads: output `t` reads `stride·t + dilation·i − padding`
/// for `i` below `size`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Taps {
    /// Positions read.
    pub size: usize,
    /// Distance between outputs.
    pub stride: usize,
    /// Distance between the positions read.
    pub dilation: usize,
    /// Positions imagined before the first and after the last.
    pub padding: usize,
}

impl Taps {
    /// Each position on its own.
    pub const POINT: Self = Self::unpadded(1);

    /// An odd number of taps around the output's position, padded so that the length stays.
    pub const fn centred(size: usize) -> Self {
        Self { size, stride: 1, dilation: 1, padding: size / 2 }
    }

    /// Taps that never leave the axis.
    pub const fn unpadded(size: usize) -> Self {
        Self { size, stride: 1, dilation: 1, padding: 0 }
    }

    /// The same taps at every `stride`-th position.
    pub const fn strided(self, stride: usize) -> Self {
        Self { stride, ..self }
    }

    /// The same taps, and their padding, spread out.
    pub const fn dilated(self, dilation: usize) -> Self {
        Self { dilation, padding: self.padding * dilation, ..self }
    }

    /// The outputs along an axis of this length.
    pub const fn outputs(self, length: usize) -> usize {
        (length + 2 * self.padding - self.dilation * (self.size - 1) - 1) / self.stride + 1
    }

    /// The position that `tap` of `output` reads, if it lies inside `length`.
    pub fn source(self, output: usize, tap: usize, length: usize) -> Option<usize> {
        (output * self.stride + tap * self.dilation).checked_sub(self.padding).filter(|&position| position < length)
    }
}

/// A function of one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Unary {
    /// `max(x, 0)`.
    Relu,
    /// `x/2 · (1 + erf(x/√2))`.
    Gelu,
    /// The hyperbolic tangent.
    Tanh,
    /// `1 / (1 + e^−x)`.
    Sigmoid,
}

impl Unary {
    /// The function's value.
    pub fn apply(self, x: f32) -> f32 {
        match self {
            Self::Relu => x.max(0.0),
            Self::Gelu => 0.5 * x * (1.0 + libm::erff(x * std::f32::consts::FRAC_1_SQRT_2)),
            Self::Tanh => libm::tanhf(x),
            Self::Sigmoid => 1.0 / (1.0 + libm::expf(-x)),
        }
    }
}

/// A function of two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// `a + b`.
    Add,
    /// `a − b`.
    Sub,
    /// `a · b`.
    Mul,
}

impl Binary {
    /// The function's value.
    pub fn apply(self, a: f32, b: f32) -> f32 {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
        }
    }
}

/// A summary of one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduce {
    /// The arithmetic mean.
    Mean,
    /// `log Σ exp`.
    LogSumExp,
}
