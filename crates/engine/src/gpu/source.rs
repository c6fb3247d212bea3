//! A step's shader: a way to read or write each operand, and its kernel.
//!
//! Shapes are no part of it. Compiling a shader can take a driver a tenth of a second, so the hundreds of steps of a
//! network share about ten.

use std::fmt::Write;

use fallscope_graph::{HEATMAP_MIN_SCORE, HEATMAP_SIGMA, NORM_EPSILON, Unary};

use super::{
    TARGET,
    blocks::{Block, MOST_TAPS},
    parameters::{WORKGROUP_SIZE, lane, tile},
};
use crate::plan::{ADDEND, Axis, Kernel, Line, OUT, ROLES, SCALE, SHIFT, Step, WEIGHT, X};

const NAMES: [&str; ROLES] = ["out", "x", "weight", "scale", "shift", "addend"];

pub fn of(step: &Step, block: Option<Block>, software: bool) -> String {
    // Fewer variants: the output and the operands of the finish are read and written as vectors together, or not at all.
    let ends = [OUT, SCALE, SHIFT, ADDEND].into_iter().all(|role| is_aligned(step, role));
    let vectors = |role| if role == X || role == WEIGHT { is_aligned(step, role) } else { ends };

    let mut source = String::new();
    let mut set = |name: &str, value: String| _ = writeln!(source, "const {name} = {value};");
    set("WORKGROUP_SIZE", format!("{}u", block.map_or(WORKGROUP_SIZE, |own| own.down * own.across)));
    set("TILE_ROWS", format!("{}u", block.map_or(tile(step).0, |own| own.tile_rows)));
    set("PANEL", format!("{}u", TARGET.panel));
    set("CURVED", (block.is_none() || step.activation.is_some_and(|own| own != Unary::Relu)).to_string());
    let kernel = match step.kernel {
        Kernel::Map => include_str!("shaders/map.wgsl"),
        Kernel::Distances(_) => include_str!("shaders/distances.wgsl"),
        Kernel::Winograd(..) => unreachable!("plans for a GPU have none"),
        Kernel::Product(_) => {
            let lanewise = step.columns.strides[X] != 0;
            set("IN_FOURS", (vectors(X) && !lanewise).to_string());
            if let Some(Block { down, across, tile_vectors, quads, .. }) = block {
                let sizes = [("DOWN", down), ("ACROSS", across), ("TILE_VECTORS", tile_vectors), ("QUADS", quads)];
                sizes.into_iter().for_each(|(name, size)| set(name, format!("{size}u")));
                set("MOST_TAPS", format!("{MOST_TAPS}u"));
                include_str!("shaders/product_blocks.wgsl")
            } else {
                set("LANEWISE", lanewise.to_string());
                set("PADDED", step.rows.iter().any(Axis::leaves).to_string());
                include_str!("shaders/product_registers.wgsl")
            }
        }
        Kernel::Lines(line, _) => {
            let (function, links) = match line {
                Line::Softmax => ("SOFTMAX", 0),
                Line::Standardise => ("STANDARDISE", 0),
                Line::Links(count) => ("LINKS", count),
                Line::LogSumExp => ("LOG_SUM_EXP", 0),
                Line::Max => ("MAX", 0),
            };
            set("FUNCTION", function.into());
            set("LINK_COUNT", format!("{links}u"));
            set("EPSILON", format!("{NORM_EPSILON:e}f"));
            include_str!("shaders/lines.wgsl")
        }
        Kernel::Splat(splat, _) => {
            let [rows, columns] = splat.taps;
            set("SIDE", splat.side.to_string());
            set("FLIPPED", splat.flipped.to_string());
            set("SIZE", format!("vec2i({}, {})", columns.size, rows.size));
            set("PADDING", format!("vec2i({}, {})", columns.padding, rows.padding));
            set("MIN_SCORE", format!("{HEATMAP_MIN_SCORE:e}f"));
            set("SIGMA", format!("{HEATMAP_SIGMA:e}"));
            include_str!("shaders/splat.wgsl")
        }
    };
    for (role, name) in NAMES.into_iter().enumerate() {
        let template = match (role, vectors(role)) {
            (OUT, true) => include_str!("shaders/write_vectors.wgsl"),
            (OUT, false) => include_str!("shaders/write_values.wgsl"),
            (_, true) => include_str!("shaders/read_vectors.wgsl"),
            (_, false) => include_str!("shaders/read_values.wgsl"),
        };
        source += &template.replace("OPERAND", name).replace("BINDING", &role.to_string());
    }
    // With loops bounded by uniforms, Mesa's software driver runs these shaders twenty times slower.
    let space = if software { "storage, read" } else { "uniform" };
    _ = writeln!(source, "@group(0) @binding({ROLES}) var<{space}> job: Step;");
    source + include_str!("shaders/common.wgsl") + kernel
}

/// Whether every four values that the kernel takes of an operand are one aligned vector.
fn is_aligned(step: &Step, role: usize) -> bool {
    let Some((_, first)) = step.operands[role] else { return true };
    let within = match (step.kernel, role) {
        (Kernel::Product(own), X) if step.columns.strides[X] == 0 => [own.depth, 0],
        (Kernel::Product(own), X) => [own.x_stride, 0],
        (Kernel::Product(own), WEIGHT) => [own.weight_stride, own.panel_stride],
        (Kernel::Splat(..), X) => [3, 0],
        (Kernel::Splat(..) | Kernel::Distances(_), WEIGHT) | (_, OUT) => [step.width(), 0],
        _ => [0, 0],
    };
    let taps = |axis: &Axis| axis.reach.filter(|_| role == X).map_or(0, |reach| reach.stride);
    let between = step.batch.iter().chain(&step.rows).flat_map(|axis| [axis.strides[role], taps(axis)]);
    lane(step, role) == 1 && between.chain(within).chain([first]).all(|distance| distance % 4 == 0)
}
