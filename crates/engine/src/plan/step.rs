//! One call of a kernel. Its output is indexed by batch axes, row axes and one axis of columns.

use fallscope_graph::{Taps, Unary};
use serde::{Deserialize, Serialize};

use super::{Count, Place, winograd};
use crate::network::Splat;

/// The most batch axes, and the most row axes, of a step.
pub const MOST_AXES: usize = 4;

/// The number of operands that a step can have. The constants below are their positions.
pub const ROLES: usize = 6;
pub const OUT: usize = 0;
pub const X: usize = 1;
pub const WEIGHT: usize = 2;
pub const SCALE: usize = 3;
pub const SHIFT: usize = 4;
pub const ADDEND: usize = 5;

/// Computes a value for each output, which is then written as `activation(value · scale + shift + addend)`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kernel {
    /// The largest `x` over the taps that lie inside: a pool or, without taps, element-wise work.
    Map,
    Product(Product),
    /// A convolution whose weight holds a matrix for each of Winograd's points, this far apart. It has no batch axes.
    Winograd(Product, usize),
    /// A function of each row of `x`, which has this length and is contiguous.
    Lines(Line, usize),
    /// `x` is this many contiguous joints for each batch, the two row axes are the image's, and the weight is
    /// (tap row, tap column, joint, column).
    Splat(Splat, usize),
    /// Each row of `x` is this many contiguous points with their weights, and the weight is (point, coordinate, column).
    Distances(usize),
}

/// The sum of `x · weight` over taps and depth. The weight is the same for all rows, and scale and shift also for all
/// batches. Columns are contiguous, except that `x` usually has one value for them all.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Product {
    /// Terms for each tap.
    pub depth: usize,
    /// The distance between terms in `x`.
    pub x_stride: usize,
    /// The distance between terms in the weight, where the taps follow one another.
    pub weight_stride: usize,
    /// The distance in the weight between one panel of columns and the next.
    pub panel_stride: usize,
}

/// A function of a line of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Line {
    Softmax,
    /// To mean 0 and variance 1.
    Standardise,
    /// 1/√(their number) for the values that reach the k-th largest, and 0 for the others.
    Links(usize),
    /// Gives one value.
    LogSumExp,
    /// Gives one value.
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// Only the first of the batch axes or of the row axes can grow with the windows.
    pub length: Count,
    pub strides: [usize; ROLES],
    /// Only row axes have one.
    pub reach: Option<Reach>,
}

/// The positions of `x` that each output along an axis reads.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reach {
    pub taps: Taps,
    /// The positions that exist.
    pub length: usize,
    /// The distance between them.
    pub stride: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub kernel: Kernel,
    /// Where each operand starts.
    pub operands: [Option<(Place, usize)>; ROLES],
    pub batch: Vec<Axis>,
    pub rows: Vec<Axis>,
    pub columns: Axis,
    pub activation: Option<Unary>,
}

impl Axis {
    /// This axis and the next as one, if every operand steps through them evenly.
    pub fn merged(&self, inner: &Self) -> Option<Self> {
        let length = inner.length.first;
        let even = self.strides.iter().zip(inner.strides).all(|(&outer, inner)| outer == inner * length);
        let plain = inner.length.is_fixed() && self.reach.is_none() && inner.reach.is_none();
        (even && plain).then(|| Self { length: self.length.times(length), ..*inner })
    }

    /// The taps along the axis, and how many positions they may read.
    pub fn taps(&self) -> (Taps, usize) {
        self.reach.map_or((Taps::POINT, usize::MAX), |reach| (reach.taps, reach.length))
    }

    /// Whether some output along the axis has a tap outside.
    pub fn leaves(&self) -> bool {
        let (taps, length) = self.taps();
        taps.padding > 0 || taps.source(self.length.first - 1, taps.size - 1, length).is_none()
    }

    /// The number of combinations of these axes.
    pub fn total(axes: &[Self]) -> Count {
        let Some((first, rest)) = axes.split_first() else { return Count::fixed(1) };
        rest.iter().fold(first.length, |total, axis| total.times(axis.length.first))
    }
}

impl Step {
    pub fn width(&self) -> usize {
        self.columns.length.first
    }

    pub fn tap_count(&self) -> usize {
        self.rows.iter().map(|axis| axis.taps().0.size).product()
    }

    /// Multiply-adds, counting one for each element-wise result.
    pub fn work(&self, windows: usize) -> u64 {
        let per_row = match self.kernel {
            Kernel::Product(product) => self.width() * self.tap_count() * product.depth,
            Kernel::Winograd(product, _) => {
                let (points, outputs) = winograd::tile(self);
                self.width() * product.depth * points / outputs
            }
            Kernel::Map | Kernel::Splat(..) => self.width() * self.tap_count(),
            Kernel::Lines(_, length) => length,
            Kernel::Distances(points) => 4 * points * self.width(),
        };
        Axis::total(&self.batch).at(windows) as u64 * Axis::total(&self.rows).at(windows) as u64 * per_row as u64
    }

    /// How far past its start the last element that an operand needs lies.
    pub fn extent(&self, role: usize, windows: usize, panel: usize) -> usize {
        let along = |axis: &Axis| match axis.reach {
            Some(reach) if role == X => (reach.length - 1) * reach.stride,
            _ => (axis.length.at(windows) - 1) * axis.strides[role],
        };
        let last = self.width() - 1;
        let within = match (self.kernel, role) {
            (Kernel::Product(own) | Kernel::Winograd(own, _), X) => {
                along(&self.columns) + (own.depth - 1) * own.x_stride
            }
            (Kernel::Product(own), WEIGHT) => {
                last / panel * own.panel_stride + last % panel + (self.tap_count() * own.depth - 1) * own.weight_stride
            }
            (Kernel::Winograd(_, point_stride), WEIGHT) => winograd::tile(self).0 * point_stride - 1,
            (Kernel::Lines(_, length), X) => length - 1,
            (Kernel::Distances(points), X) => 4 * points - 1,
            (Kernel::Distances(points), WEIGHT) => 3 * points * self.width() - 1,
            (Kernel::Splat(_, joints), X) => 3 * joints - 1,
            (Kernel::Splat(own, joints), WEIGHT) => own.taps[0].size * own.taps[1].size * joints * self.width() - 1,
            _ => along(&self.columns),
        };
        within + self.batch.iter().chain(&self.rows).map(along).sum::<usize>()
    }
}
