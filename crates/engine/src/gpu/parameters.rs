//! A step's shapes as its shader reads them, and how it is split among invocations.

use fallscope_graph::{Taps, Unary};

use super::blocks::Block;
use crate::plan::{Axis, Kernel, MOST_AXES, ROLES, Step, X};

pub const WORKGROUP_SIZE: usize = 64;
/// The room for one step, in 32-bit words: a multiple of the 256 bytes to which bindings are aligned.
pub const WORDS: usize = 128;

/// The rows and columns that one invocation computes.
pub fn tile(step: &Step) -> (usize, usize) {
    match step.kernel {
        Kernel::Product(_) | Kernel::Winograd(..) => (8, 8),
        Kernel::Lines(..) => (1, step.width()),
        Kernel::Map | Kernel::Splat(..) | Kernel::Distances(_) => (1, 4),
    }
}

/// The invocations, or else the blocks, along batches, rows and columns.
fn tiles(step: &Step, windows: usize, block: Option<Block>) -> [usize; 3] {
    let (rows, columns) = block.map_or(tile(step), |own| (own.rows(), own.columns()));
    [
        Axis::total(&step.batch).at(windows),
        Axis::total(&step.rows).at(windows).div_ceil(rows),
        step.width().div_ceil(columns),
    ]
}

pub fn workgroups(step: &Step, windows: usize, block: Option<Block>) -> usize {
    tiles(step, windows, block).iter().product::<usize>().div_ceil(if block.is_some() { 1 } else { WORKGROUP_SIZE })
}

/// The distance between the four values of one read.
pub fn lane(step: &Step, role: usize) -> usize {
    match (step.kernel, role) {
        (Kernel::Product(own), X) if step.columns.strides[X] == 0 => own.x_stride,
        (Kernel::Lines(..) | Kernel::Splat(..) | Kernel::Distances(_), X) => 1,
        _ => step.columns.strides[role],
    }
}

/// The fields of `Step` in common.wgsl.
pub fn of(step: &Step, windows: usize, block: Option<Block>) -> [u32; WORDS] {
    let mut fields = Vec::with_capacity(WORDS);
    for role in 0..ROLES {
        let first = step.operands[role].map(|(_, offset)| offset);
        fields.extend([&step.batch, &step.rows].map(|axes| vector(axes, 0, |axis| axis.strides[role])).concat());
        fields.extend([first.unwrap_or(0), step.columns.strides[role], lane(step, role), first.is_some().into()]);
    }
    fields.extend([&step.batch, &step.rows].map(|axes| vector(axes, 1, |axis| axis.length.at(windows))).concat());
    let along = |unused: usize, value: fn(Taps) -> usize| vector(&step.rows, unused, |axis| value(axis.taps().0));
    fields.extend([along(1, |taps| taps.size), along(1, |taps| taps.stride)].concat());
    fields.extend([along(1, |taps| taps.dilation), along(0, |taps| taps.padding)].concat());
    fields.extend(vector(&step.rows, 1, |axis| axis.taps().1));
    fields.extend(vector(&step.rows, 0, |axis| axis.reach.map_or(0, |reach| reach.stride)));
    fields.extend(tiles(step, windows, block));
    let activation = step.activation.map_or(0, |own| match own {
        Unary::Relu => 1,
        Unary::Gelu => 2,
        Unary::Tanh => 3,
        Unary::Sigmoid => 4,
    });
    fields.extend([Axis::total(&step.rows).at(windows), step.width(), step.tap_count(), activation]);
    match step.kernel {
        Kernel::Product(own) => fields.extend([own.depth, own.x_stride, own.weight_stride, own.panel_stride]),
        Kernel::Lines(_, depth) | Kernel::Splat(_, depth) | Kernel::Distances(depth) => fields.push(depth),
        Kernel::Map | Kernel::Winograd(..) => {}
    }
    std::array::from_fn(|field| fields.get(field).map_or(0, |&value| u32::try_from(value).unwrap_or(u32::MAX)))
}

/// One number for each axis, outermost first.
fn vector(axes: &[Axis], unused: usize, value: impl Fn(&Axis) -> usize) -> [usize; MOST_AXES] {
    std::array::from_fn(|axis| axes.get(axis).map_or(unused, &value))
}
