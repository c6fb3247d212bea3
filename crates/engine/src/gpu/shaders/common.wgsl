// What all kernels share. An output is indexed by up to four batch axes, up to four row axes and a column, and each
// operand has a stride along each. Upper-case names that no shader declares come from source.rs.

// `lane` is the distance between the four values of one read.
struct Operand { batch: vec4u, rows: vec4u, first: u32, column: u32, lane: u32, present: u32 }

// Filled in by parameters.rs. Vectors have one number for each axis, outermost first.
struct Step {
    out: Operand,
    x: Operand,
    weight: Operand,
    scale: Operand,
    shift: Operand,
    addend: Operand,
    batch_lengths: vec4u,
    row_lengths: vec4u,
    tap_sizes: vec4u,
    tap_strides: vec4u,
    tap_dilations: vec4u,
    tap_paddings: vec4u,
    // How many positions x has along each row axis, and the distance between them.
    x_lengths: vec4u,
    x_distances: vec4u,
    batches: u32,
    row_tiles: u32,
    column_tiles: u32,
    rows: u32,
    columns: u32,
    taps: u32,
    activation: u32,
    // The terms for each tap of a product, the length of a line, or the joints of a frame.
    depth: u32,
    x_stride: u32,
    weight_stride: u32,
    panel_stride: u32,
}

// The first output of an invocation.
struct Tile { exists: bool, batch: vec4u, row: vec4u, row_number: u32, column: u32 }

const RELU = 1u;
const GELU = 2u;
const TANH = 3u;
const SIGMOID = 4u;

const LOWEST = -3.4e38f;

// The index of the n-th combination in row-major order. The outermost length is not needed.
fn digits(n: u32, lengths: vec4u) -> vec4u {
    var index = vec4u(n, 0, 0, 0);
    if lengths.w > 1u {
        index.w = index.x % lengths.w;
        index.x /= lengths.w;
    }
    if lengths.z > 1u {
        index.z = index.x % lengths.z;
        index.x /= lengths.z;
    }
    if lengths.y > 1u {
        index.y = index.x % lengths.y;
        index.x /= lengths.y;
    }
    return index;
}

// The combination after `index`.
fn next(index: vec4u, lengths: vec4u) -> vec4u {
    let last = index + 1u == lengths;
    let moves = vec4(all(last.yzw), all(last.zw), last.w, true);
    return select(index + vec4u(moves), vec4u(), moves & last);
}

// Neighbouring invocations take neighbouring vectors of columns, so that their loads and stores coalesce.
fn tile_of(id: vec3u, groups: vec3u) -> Tile {
    let n = id.y * groups.x * WORKGROUP_SIZE + id.x;
    let line = n / job.column_tiles;
    let batch = line / job.row_tiles;
    let row = (line - batch * job.row_tiles) * TILE_ROWS;
    let column = (n - line * job.column_tiles) * 4u;
    return Tile(batch < job.batches, digits(batch, job.batch_lengths), digits(row, job.row_lengths), row, column);
}

fn address(operand: Operand, batch: vec4u, row: vec4u, column: u32) -> u32 {
    return operand.first + dot(batch, operand.batch) + dot(row, operand.rows) + column * operand.column;
}

fn weight_address(batch: vec4u, column: u32) -> u32 {
    return address(job.weight, batch, vec4u(), 0u) + column / PANEL * job.panel_stride + column % PANEL;
}

// A tap's distance in positions along each row axis. It wraps around where it is negative.
fn tap_shift(tap: vec4u) -> vec4u {
    return tap * job.tap_dilations - job.tap_paddings;
}

fn is_inside(row: vec4u, shift: vec4u) -> bool {
    return all(row * job.tap_strides + shift < job.x_lengths);
}

fn activate(x: vec4f) -> vec4f {
    if job.activation == RELU {
        return max(x, vec4f());
    }
    if !CURVED {
        return x;
    }
    if job.activation == GELU {
        // max(x, 0) - |x|/2 erfc(|x|/sqrt 2), with Abramowitz and Stegun's formula 7.1.26.
        let t = 1.0 / (1.0 + 0.3275911 * sqrt(0.5) * abs(x));
        let tail = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
        return max(x, vec4f()) - 0.5 * abs(x) * tail * exp(max(-0.5 * x * x, vec4f(-87.0)));
    }
    if job.activation == TANH {
        // Some drivers' tanh overflows for large arguments, and WGSL allows it an error of 1e-5.
        let small = exp(max(-2.0 * abs(x), vec4f(-87.0)));
        return sign(x) * (1.0 - small) / (1.0 + small);
    }
    if job.activation == SIGMOID {
        let small = exp(max(-abs(x), vec4f(-87.0)));
        return select(small, vec4f(1.0), x > vec4f()) / (1.0 + small);
    }
    return x;
}

// Writes four columns as activation(values * scale + shift + addend).
fn finish(batch: vec4u, row: vec4u, column: u32, values: vec4f) {
    var y = values;
    if job.scale.present != 0u {
        y *= read_scale(address(job.scale, batch, row, column));
    }
    if job.shift.present != 0u {
        y += read_shift(address(job.shift, batch, row, column));
    }
    if job.addend.present != 0u {
        y += read_addend(address(job.addend, batch, row, column));
    }
    write_out(address(job.out, batch, row, column), job.columns - column, activate(y));
}
