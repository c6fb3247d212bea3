//! A step's shader: a way to read or write each operand, and its kernel.
//!
//! Shapes are no part of it. Compiling a shader can take a driver a tenth of a second, so the hundreds of steps of a
//! network share about ten.

use std::fmt::Write;

use fallscope_graph::{HEATMAP_MIN_SCORE, HEATMAP_SIGMA, NORM_EPSILON};

use super::{
    TARGET,
    parameters::{BLOCK, WORKGROUP_SIZE, lane, tile},
};
use crate::plan::{ADDEND, Axis, Kernel, Line, OUT, ROLES, SCALE, SHIFT, Step, WEIGHT, X};

const NAMES: [&str; ROLES] = ["out", "x", "weight", "scale", "shift", "addend"];

/// Whether hardware gains from computing a step in blocks that a workgroup shares: a product that fills most of them.
pub fn suits_blocks(step: &Step) -> bool {
    let Kernel::Product(product) = step.kernel else { return false };
    let fills = |length: usize| 4 * length >= 3 * length.next_multiple_of(BLOCK);
    let (rows, in_fours) = (Axis::total(&step.rows), step.columns.strides[X] == 0 && is_aligned(step, X));
    in_fours && product.depth >= 16 && fills(step.width()) && (!rows.is_fixed() || fills(rows.first))
}

pub fn of(step: &Step, in_blocks: bool) -> String {
    // Fewer variants: the output and the operands of the finish are read and written as vectors together, or not at all.
    let ends = [OUT, SCALE, SHIFT, ADDEND].into_iter().all(|role| is_aligned(step, role));
    let vectors = |role| if role == X || role == WEIGHT { is_aligned(step, role) } else { ends };

    let mut source = String::new();
    let mut set = |name: &str, value: String| _ = writeln!(source, "const {name} = {value};");
    set("WORKGROUP_SIZE", format!("{WORKGROUP_SIZE}u"));
    set("TILE_ROWS", format!("{}u", tile(step).0));
    let kernel = match step.kernel {
        Kernel::Map => include_str!("shaders/map.wgsl"),
        Kernel::Distances(_) => include_str!("shaders/distances.wgsl"),
        Kernel::Winograd(..) => unreachable!("plans for a GPU have none"),
        Kernel::Product(_) => {
            let lanewise = step.columns.strides[X] != 0;
            set("PANEL", format!("{}u", TARGET.panel));
            set("LANEWISE", lanewise.to_string());
            set("IN_FOURS", (vectors(X) && !lanewise).to_string());
            set("PADDED", step.rows.iter().any(Axis::leaves).to_string());
            match in_blocks {
                true => concat!(include_str!("shaders/product.wgsl"), include_str!("shaders/product_blocks.wgsl")),
                false => concat!(include_str!("shaders/product.wgsl"), include_str!("shaders/product_registers.wgsl")),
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
