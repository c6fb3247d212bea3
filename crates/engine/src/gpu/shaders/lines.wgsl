// Functions of whole rows. x is (batch, row, depth) with contiguous rows; out has as many columns, or one.
// One invocation computes a row, four values at a time.

const SOFTMAX = 0;
const STANDARDISE = 1;
const LINKS = 2;
const LOG_SUM_EXP = 3;
const MAX = 4;

// Four values from `column` on, with `filler` past the row's end.
fn part(at: u32, column: u32, filler: f32) -> vec4f {
    return select(vec4f(filler), read_x(at + column), column + vec4u(0, 1, 2, 3) < vec4u(job.depth));
}

fn total(lanes: vec4f) -> f32 {
    return lanes.x + lanes.y + lanes.z + lanes.w;
}

fn exponential(x: vec4f, top: f32) -> vec4f {
    return exp(max(x - top, vec4f(-87.0)));
}

fn largest_below(at: u32, bar: f32) -> f32 {
    var top = vec4f(LOWEST);
    for (var column = 0u; column < job.depth; column += 4u) {
        let x = part(at, column, LOWEST);
        top = max(top, select(vec4f(LOWEST), x, x < vec4f(bar)));
    }
    return max(max(top.x, top.y), max(top.z, top.w));
}

// The mean, and 1 / the standard deviation.
fn moments(at: u32) -> vec2f {
    var sum = vec4f();
    for (var column = 0u; column < job.depth; column += 4u) {
        sum += part(at, column, 0.0);
    }
    let mean = total(sum) / f32(job.depth);
    var squares = vec4f();
    for (var column = 0u; column < job.depth; column += 4u) {
        let difference = part(at, column, mean) - mean;
        squares += difference * difference;
    }
    return vec2f(mean, inverseSqrt(total(squares) / f32(job.depth) + EPSILON));
}

// The LINK_COUNT-th largest value, and 1 / the root of how many reach it.
fn links(at: u32) -> vec2f {
    var bar = -LOWEST;
    var reaching = 0.0;
    for (var turn = 0u; turn < LINK_COUNT && reaching < f32(LINK_COUNT); turn++) {
        bar = largest_below(at, bar);
        reaching = 0.0;
        for (var column = 0u; column < job.depth; column += 4u) {
            reaching += total(step(vec4f(bar), part(at, column, LOWEST)));
        }
    }
    return vec2f(bar, inverseSqrt(reaching));
}

// The largest value, and the sum of e^(x - it).
fn exponentials(at: u32) -> vec2f {
    let top = largest_below(at, -LOWEST);
    var sum = vec4f();
    for (var column = 0u; column < job.depth; column += 4u) {
        let exists = column + vec4u(0, 1, 2, 3) < vec4u(job.depth);
        sum += select(vec4f(), exponential(part(at, column, top), top), exists);
    }
    return vec2f(top, total(sum));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let tile = tile_of(id, groups);
    if !tile.exists {
        return;
    }
    let at = address(job.x, tile.batch, tile.row, 0u);
    var summary: vec2f;
    if FUNCTION == STANDARDISE {
        summary = moments(at);
    } else if FUNCTION == LINKS {
        summary = links(at);
    } else if FUNCTION == MAX {
        summary.x = largest_below(at, -LOWEST);
    } else {
        summary = exponentials(at);
    }
    for (var column = 0u; column < job.columns; column += 4u) {
        let x = read_x(at + column);
        var y = vec4f(summary.x);
        if FUNCTION == STANDARDISE {
            y = (x - summary.x) * summary.y;
        } else if FUNCTION == LINKS {
            y = step(y, x) * summary.y;
        } else if FUNCTION == SOFTMAX {
            y = exponential(x, summary.x) / summary.y;
        } else if FUNCTION == LOG_SUM_EXP {
            y += log(summary.y);
        }
        finish(tile.batch, tile.row, column, y);
    }
}
