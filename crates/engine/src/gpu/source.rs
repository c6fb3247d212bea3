//! A step's shader: its shapes as constants, a way to read or write each operand, and its kernel.
//!
//! With constant shapes a driver turns divisions into multiplications and drops the branches that a step does not take.

use std::fmt::Write;

use fallscope_graph::{HEATMAP_MIN_SCORE, HEATMAP_SIGMA, NORM_EPSILON, Taps, Unary};

use super::PANEL;
use crate::plan::{Axis, Kernel, Line, MOST_AXES, OUT, ROLES, Step, WEIGHT, X};

const WORKGROUP_SIZE: usize = 64;
const NAMES: [&str; ROLES] = ["out", "x", "weight", "scale", "shift", "addend"];

/// The rows and the vectors of columns that one invocation computes.
fn tile(step: &Step) -> (usize, usize) {
    let vectors = step.width().div_ceil(4);
    match step.kernel {
        Kernel::Product(_) => {
            let rows = Axis::total(&step.rows);
            let tall = !rows.is_fixed() || rows.first.next_multiple_of(8) * 10 <= rows.first.next_multiple_of(4) * 11;
            (if tall { 8 } else { 4 }, if vectors % 2 == 0 || vectors > 8 { 2 } else { 1 })
        }
        Kernel::Lines(..) => (1, vectors),
        Kernel::Map | Kernel::Splat(..) => (1, 1),
    }
}

pub fn workgroups(step: &Step, windows: usize) -> usize {
    let (rows, vectors) = tile(step);
    let tiles = Axis::total(&step.rows).at(windows).div_ceil(rows) * step.width().div_ceil(4 * vectors);
    (Axis::total(&step.batch).at(windows) * tiles).div_ceil(WORKGROUP_SIZE)
}

pub fn of(step: &Step) -> String {
    let mut source = String::new();
    let mut set = |name: &str, value: String| _ = writeln!(source, "const {name} = {value};");
    let number = |value: usize| format!("{value}u");

    for (name, axes) in [("BATCHES", &step.batch), ("ROWS", &step.rows)] {
        let (total, lengths) = (Axis::total(axes), vector(axes, 1, |axis| axis.length.first));
        set(name, format!("Axes({}u, {}u, {}u, {lengths})", total.first, total.each, total.granule));
    }
    let along = |unused: usize, value: fn(Taps) -> usize| vector(&step.rows, unused, |axis| value(axis.taps().0));
    set("TAP_SIZES", along(1, |taps| taps.size));
    set("TAP_STRIDES", along(1, |taps| taps.stride));
    set("TAP_DILATIONS", along(1, |taps| taps.dilation));
    set("TAP_PADDINGS", along(0, |taps| taps.padding));
    set("TAP_LIMITS", vector(&step.rows, 1, |axis| axis.taps().1.min(u32::MAX as usize)));
    set("TAP_DISTANCES", vector(&step.rows, 0, |axis| axis.reach.map_or(0, |reach| reach.stride)));
    set("TAPS_LEAVE", step.rows.iter().any(Axis::leaves).to_string());
    let (rows, vectors) = tile(step);
    let sizes = [("TAPS", step.tap_count()), ("COLUMNS", step.width()), ("TILE_ROWS", rows), ("TILE_VECTORS", vectors)];
    sizes.into_iter().chain([("WORKGROUP_SIZE", WORKGROUP_SIZE)]).for_each(|(name, value)| set(name, number(value)));
    let activation = step.activation.map_or("NONE", |own| match own {
        Unary::Relu => "RELU",
        Unary::Gelu => "GELU",
        Unary::Tanh => "TANH",
    });
    set("ACTIVATION", activation.into());

    let kernel = match step.kernel {
        Kernel::Map => include_str!("shaders/map.wgsl"),
        Kernel::Product(product) => {
            set("DEPTH", number(product.depth));
            set("X_STRIDE", number(product.x_stride));
            set("WEIGHT_STRIDE", number(product.weight_stride));
            set("PANEL", number(PANEL));
            set("PANEL_STRIDE", number(product.panel_stride));
            set("LANEWISE", (step.columns.strides[X] != 0).to_string());
            include_str!("shaders/product.wgsl")
        }
        Kernel::Lines(line, length) => {
            let (function, links) = match line {
                Line::Softmax => ("SOFTMAX", 0),
                Line::Standardise => ("STANDARDISE", 0),
                Line::Links(count) => ("LINKS", count),
                Line::LogSumExp => ("LOG_SUM_EXP", 0),
                Line::Max => ("MAX", 0),
            };
            set("FUNCTION", function.into());
            set("LINK_COUNT", number(links));
            set("LENGTH", number(length));
            set("EPSILON", format!("{NORM_EPSILON:e}f"));
            include_str!("shaders/lines.wgsl")
        }
        Kernel::Splat(splat, joints) => {
            let [rows, columns] = splat.taps;
            set("JOINTS", number(joints));
            set("SIDE", splat.side.to_string());
            set("FLIPPED", splat.flipped.to_string());
            set("SIZE", format!("vec2i({}, {})", columns.size, rows.size));
            set("PADDING", format!("vec2i({}, {})", columns.padding, rows.padding));
            set("MIN_SCORE", format!("{HEATMAP_MIN_SCORE:e}f"));
            set("SIGMA", format!("{HEATMAP_SIGMA:e}"));
            include_str!("shaders/splat.wgsl")
        }
    };
    source.extend((0..ROLES).map(|role| operand(step, role)));
    source + include_str!("shaders/common.wgsl") + kernel
}

/// Declares an operand and the functions that reach it.
fn operand(step: &Step, role: usize) -> String {
    let first = step.operands[role].map(|(_, offset)| offset);
    // How far apart the four values of one load are, how many follow one another, and what else moves the address.
    let (mut lane, mut run, mut moves) = (step.columns.strides[role], step.width(), vec![first.unwrap_or(0)]);
    match (step.kernel, role) {
        (Kernel::Product(own), X) if lane == 0 => (lane, run) = (own.x_stride, own.depth),
        (Kernel::Product(own), X) => moves.push(own.x_stride),
        (Kernel::Product(own), WEIGHT) => moves.extend([own.weight_stride, own.panel_stride]),
        (Kernel::Lines(_, length), X) => (lane, run) = (1, length),
        (Kernel::Splat(..), X) => (lane, moves) = (1, vec![3]),
        (Kernel::Splat(..), WEIGHT) => moves.push(run),
        _ => {}
    }
    for axis in step.batch.iter().chain(&step.rows) {
        moves.extend([axis.strides[role], axis.reach.filter(|_| role == X).map_or(0, |reach| reach.stride)]);
    }
    let aligned = lane == 1 && moves.iter().all(|distance| distance % 4 == 0);
    let template = match first {
        None => include_str!("shaders/absent.wgsl"),
        Some(_) if role == OUT && aligned && run % 4 == 0 => include_str!("shaders/write_vectors.wgsl"),
        Some(_) if role == OUT => include_str!("shaders/write_values.wgsl"),
        Some(_) if aligned => include_str!("shaders/read_vectors.wgsl"),
        Some(_) => include_str!("shaders/read_values.wgsl"),
    };
    let [batch, rows] = [&step.batch, &step.rows].map(|axes| vector(axes, 0, |axis| axis.strides[role]));
    let (name, column) = (NAMES[role], step.columns.strides[role]);
    let fields = format!("{}, {}u, {batch}, {rows}, {column}u, {lane}u", first.is_some(), first.unwrap_or(0));
    let template = template.replace("OPERAND", &name.to_uppercase()).replace("_operand", &format!("_{name}"));
    format!("const {} = Operand({fields});\n{}", name.to_uppercase(), template.replace("BINDING", &role.to_string()))
}

/// One number for each axis, outermost first.
fn vector(axes: &[Axis], unused: usize, value: impl Fn(&Axis) -> usize) -> String {
    let [x, y, z, w]: [usize; MOST_AXES] = std::array::from_fn(|axis| axes.get(axis).map_or(unused, &value));
    format!("vec4u({x}, {y}, {z}, {w})")
}
