// The product for hardware: out[batch, row, column] = the sum over taps and terms of x[batch, row + tap, term] *
// weight[batch, tap, term, column]. Here taps and terms are one axis.
//
// A workgroup of DOWN by ACROSS invocations computes a block, and each keeps TILE_ROWS rows by TILE_VECTORS vectors of it
// in registers. In each turn they bring QUADS times four terms into the workgroup's memory. What the next turn needs is
// asked for before this one's arithmetic, which hides the wait.

const ROWS = DOWN * TILE_ROWS;
const VECTORS = ACROSS * TILE_VECTORS;
const TERMS = 4u * QUADS;
// The vectors that an invocation brings in a turn.
const X_SHARE = (ROWS * QUADS + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE;
const WEIGHT_SHARE = (VECTORS * TERMS + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE;
// Longer than the rows, so that neighbouring invocations write to different banks.
const X_LINE = (ROWS + 7u) / 8u * 8u + 8u / QUADS;

// Where a row is in x, and a bit for each tap that lies inside. A row past the last has none.
var<workgroup> sources: array<vec2u, ROWS>;
// Where it is in the output and in the addend.
var<workgroup> targets: array<vec2u, ROWS>;
// What to add to the number of a term of each tap, times x_stride, to find it in a row.
var<workgroup> tap_offsets: array<u32, MOST_TAPS>;
// (four terms, row), and (term, four columns).
var<workgroup> x_block: array<vec4f, QUADS * X_LINE>;
var<workgroup> weight_block: array<vec4f, TERMS * VECTORS>;

var<private> next_x: array<vec4f, X_SHARE>;
var<private> next_weights: array<vec4f, WEIGHT_SHARE>;
var<private> sums: array<array<vec4f, TILE_VECTORS>, TILE_ROWS>;

fn locate(own: u32, batch: vec4u, first_row: u32) {
    for (var row = own; row < ROWS; row += WORKGROUP_SIZE) {
        let index = digits(first_row + row, job.row_lengths);
        var inside = 0u;
        var tap = vec4u();
        for (var number = 0u; number < job.taps; number++) {
            inside |= u32(is_inside(index, tap_shift(tap))) << number;
            tap = next(tap, job.tap_sizes);
        }
        sources[row] = vec2(address(job.x, batch, index, 0u), select(0u, inside, first_row + row < job.rows));
        targets[row] = vec2(address(job.out, batch, index, 0u), address(job.addend, batch, index, 0u));
    }
    if own < job.taps {
        tap_offsets[own] = dot(tap_shift(digits(own, job.tap_sizes)), job.x_distances) - own * job.depth * job.x_stride;
    }
}

// Where a term is within a row, and its tap's bit. A term past the last has none.
fn place(term: u32) -> vec2u {
    // Exact for so few taps, and much quicker than dividing integers.
    let tap = min(u32((f32(term) + 0.5) / f32(job.depth)), job.taps - 1u);
    return vec2(tap_offsets[tap] + term * job.x_stride, u32(term < job.taps * job.depth) << tap);
}

// Neighbouring invocations take neighbouring terms of x, and neighbouring columns of the weight.
fn ask(own: u32, first_term: u32, weight_at: u32) {
    let term = first_term + own % QUADS * 4u;
    let places = array(place(term), place(term + 1u), place(term + 2u), place(term + 3u));
    for (var part = 0u; part < X_SHARE; part++) {
        let source = sources[min(own / QUADS + part * (WORKGROUP_SIZE / QUADS), ROWS - 1u)];
        var x = vec4f();
        if IN_FOURS {
            if (source.y & places[0].y) != 0u {
                x = read_x(source.x + places[0].x);
            }
        } else {
            for (var lane = 0u; lane < 4u; lane++) {
                if (source.y & places[lane].y) != 0u {
                    x[lane] = one_x(source.x + places[lane].x);
                }
            }
        }
        next_x[part] = x;
    }
    for (var part = 0u; part < WEIGHT_SHARE; part++) {
        let line = first_term + own / VECTORS + part * (WORKGROUP_SIZE / VECTORS);
        next_weights[part] = vec4f();
        if line < job.taps * job.depth {
            next_weights[part] = read_weight(weight_at + line * job.weight_stride);
        }
    }
}

fn bring(own: u32) {
    for (var part = 0u; part < X_SHARE; part++) {
        let row = own / QUADS + part * (WORKGROUP_SIZE / QUADS);
        if ROWS * QUADS % WORKGROUP_SIZE == 0u || row < ROWS {
            x_block[own % QUADS * X_LINE + row] = next_x[part];
        }
    }
    for (var part = 0u; part < WEIGHT_SHARE; part++) {
        let at = own + part * WORKGROUP_SIZE;
        if VECTORS * TERMS % WORKGROUP_SIZE == 0u || at < VECTORS * TERMS {
            weight_block[at] = next_weights[part];
        }
    }
}

fn add_quad(quad: u32, down: u32, across: u32) {
    var x: array<vec4f, TILE_ROWS>;
    for (var row = 0u; row < TILE_ROWS; row++) {
        x[row] = x_block[quad * X_LINE + row * DOWN + down];
    }
    for (var lane = 0u; lane < 4u; lane++) {
        for (var vector = 0u; vector < TILE_VECTORS; vector++) {
            let weights = weight_block[(4u * quad + lane) * VECTORS + vector * ACROSS + across];
            for (var row = 0u; row < TILE_ROWS; row++) {
                sums[row][vector] = fma(vec4f(x[row][lane]), weights, sums[row][vector]);
            }
        }
    }
}

// As `finish`, but scale and shift are read once, and all addends before the first write.
fn write_sums(down: u32, rows: u32, first_column: u32) {
    for (var vector = 0u; vector < TILE_VECTORS; vector++) {
        let column = min(first_column + 4u * ACROSS * vector, (job.columns - 1u) & ~3u);
        var scale = vec4f(1.0);
        var shift = vec4f();
        if job.scale.present != 0u {
            scale = read_scale(address(job.scale, vec4u(), vec4u(), column));
        }
        if job.shift.present != 0u {
            shift = read_shift(address(job.shift, vec4u(), vec4u(), column));
        }
        for (var row = 0u; row < TILE_ROWS; row++) {
            sums[row][vector] = fma(sums[row][vector], scale, shift);
        }
        if job.addend.present != 0u {
            for (var row = 0u; row < TILE_ROWS; row++) {
                sums[row][vector] += read_addend(targets[min(row * DOWN + down, rows - 1u)].y + column * job.addend.column);
            }
        }
    }
    for (var row = 0u; row < TILE_ROWS; row++) {
        let at = targets[row * DOWN + down].x;
        for (var vector = 0u; vector < TILE_VECTORS; vector++) {
            let column = first_column + 4u * ACROSS * vector;
            if row * DOWN + down < rows && column < job.columns {
                write_out(at + column, job.columns - column, activate(sums[row][vector]));
            }
        }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) own: u32,
) {
    // Here the job's tiles are blocks.
    let block = group.y * groups.x + group.x;
    let line = block / job.column_tiles;
    let batch_number = line / job.row_tiles;
    if batch_number >= job.batches {
        return;
    }
    let batch = digits(batch_number, job.batch_lengths);
    let first_row = (line - batch_number * job.row_tiles) * ROWS;
    let first_column = (block - line * job.column_tiles) * 4u * VECTORS;
    let weight_at = weight_address(batch, min(first_column + own % VECTORS * 4u, (job.columns - 1u) & ~3u));
    // Neighbours share their weights and the next but one their rows, so that each read serves both.
    let down = own / (2u * ACROSS) * 2u + own % 2u;
    let across = own / 2u % ACROSS;

    locate(own, batch, first_row);
    workgroupBarrier();
    ask(own, 0u, weight_at);
    let terms = job.taps * job.depth;
    for (var term = 0u; term < terms; term += TERMS) {
        bring(own);
        workgroupBarrier();
        if term + TERMS < terms {
            ask(own, term + TERMS, weight_at);
        }
        for (var quad = 0u; quad < QUADS; quad++) {
            add_quad(quad, down, across);
        }
        workgroupBarrier();
    }
    write_sums(down, job.rows - first_row, first_column + 4u * across);
}
