// What all kernels share. An output is indexed by up to four batch axes, up to four row axes and a column, and each
// operand has a stride along each. Upper-case names that are declared in no shader come from source.rs.

// The number of combinations is `first` for one granule of windows, and grows by `each` with every further one.
struct Axes { first: u32, each: u32, granule: u32, lengths: vec4u }

// `lane` is the distance between the four values of one read.
struct Operand { present: bool, first: u32, batch: vec4u, rows: vec4u, column: u32, lane: u32 }

// The first output of an invocation.
struct Tile { exists: bool, batch: vec4u, row: u32, column: u32 }

const NONE = 0;
const RELU = 1;
const GELU = 2;
const TANH = 3;

const LOWEST = -3.4e38f;
const COLUMN_TILES = (COLUMNS + 4u * TILE_VECTORS - 1u) / (4u * TILE_VECTORS);

@group(0) @binding(6) var<uniform> windows: u32;

fn count(axes: Axes) -> u32 {
    return axes.first + (windows / axes.granule - 1u) * axes.each;
}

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

// Neighbouring invocations take neighbouring vectors of columns, so that their loads and stores coalesce.
fn tile_of(id: vec3u, groups: vec3u) -> Tile {
    let n = id.y * groups.x * WORKGROUP_SIZE + id.x;
    let row_tiles = (count(ROWS) + TILE_ROWS - 1u) / TILE_ROWS;
    let batch = n / COLUMN_TILES / row_tiles;
    let row = n / COLUMN_TILES - batch * row_tiles;
    return Tile(batch < count(BATCHES), digits(batch, BATCHES.lengths), row * TILE_ROWS, n % COLUMN_TILES * 4u);
}

fn address(operand: Operand, batch: vec4u, row: vec4u, column: u32) -> u32 {
    return operand.first + dot(batch, operand.batch) + dot(row, operand.rows) + column * operand.column;
}

// A tap's distance in positions along each row axis. It wraps around where it is negative.
fn tap_shift(tap: u32) -> vec4u {
    return digits(tap, TAP_SIZES) * TAP_DILATIONS - TAP_PADDINGS;
}

fn is_inside(row: vec4u, shift: vec4u) -> bool {
    return !TAPS_LEAVE || all(row * TAP_STRIDES + shift < TAP_LIMITS);
}

fn activate(x: vec4f) -> vec4f {
    if ACTIVATION == RELU {
        return max(x, vec4f());
    }
    if ACTIVATION == GELU {
        // max(x, 0) - |x|/2 erfc(|x|/sqrt 2), with Abramowitz and Stegun's formula 7.1.26.
        let t = 1.0 / (1.0 + 0.3275911 * sqrt(0.5) * abs(x));
        let tail = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
        return max(x, vec4f()) - 0.5 * abs(x) * tail * exp(max(-0.5 * x * x, vec4f(-87.0)));
    }
    if ACTIVATION == TANH {
        // Some drivers' tanh overflows for large arguments, and WGSL allows it an error of 1e-5.
        let small = exp(max(-2.0 * abs(x), vec4f(-87.0)));
        return sign(x) * (1.0 - small) / (1.0 + small);
    }
    return x;
}

// Writes four columns as activation(values * scale + shift + addend).
fn finish(batch: vec4u, row: vec4u, column: u32, values: vec4f) {
    var y = values;
    if SCALE.present {
        y *= read_scale(address(SCALE, batch, row, column));
    }
    if SHIFT.present {
        y += read_shift(address(SHIFT, batch, row, column));
    }
    if ADDEND.present {
        y += read_addend(address(ADDEND, batch, row, column));
    }
    write_out(address(OUT, batch, row, column), COLUMNS - column, activate(y));
}
