// The product for software adapters, and for what suits no block: out[batch, row, column] = the sum over taps and terms
// of x[batch, row + tap, term] * weight[batch, tap, term, column]. If LANEWISE, x has the column too.
//
// Each invocation reads for itself, so there are no barriers. It keeps eight rows by two vectors of columns in registers,
// and what it reads for rows and columns past the last is never kept. IN_FOURS, it takes four terms at a time: 16 vector
// loads for 256 multiply-adds.

// A matrix's vectors are rows of the output.
struct Sums { left: mat4x4f, right: mat4x4f }

// Where four rows of x are for one tap, and whether each is inside.
struct Quad { at: vec4u, inside: vec4<bool> }

// The indices of four consecutive rows.
struct Indices { a: vec4u, b: vec4u, c: vec4u, d: vec4u }

fn indices(a: vec4u) -> Indices {
    let b = next(a, job.row_lengths);
    let c = next(b, job.row_lengths);
    return Indices(a, b, c, next(c, job.row_lengths));
}

fn addresses(rows: Indices) -> vec4u {
    return vec4u(dot(rows.a, job.x.rows), dot(rows.b, job.x.rows), dot(rows.c, job.x.rows), dot(rows.d, job.x.rows));
}

// The indices are worked out again for each tap: keeping them would take 32 registers.
fn quad(at: vec4u, first: vec4u, shift: vec4u) -> Quad {
    let moved = at + dot(shift, job.x_distances);
    if !PADDED {
        return Quad(moved, vec4(true));
    }
    let rows = indices(first);
    let inside = vec4(is_inside(rows.a, shift), is_inside(rows.b, shift), is_inside(rows.c, shift), is_inside(rows.d, shift));
    return Quad(select(vec4u(), moved, inside), inside);
}

fn read_inside(at: u32, inside: bool) -> vec4f {
    return select(vec4f(), read_x(at), inside || !PADDED);
}

// Four terms of each row or, if LANEWISE, four columns.
fn read_rows(rows: Quad, offset: u32) -> mat4x4f {
    let at = rows.at + offset;
    return mat4x4f(
        read_inside(at.x, rows.inside.x), read_inside(at.y, rows.inside.y),
        read_inside(at.z, rows.inside.z), read_inside(at.w, rows.inside.w),
    );
}

fn read_weights(at: u32, stride: u32) -> mat4x4f {
    return mat4x4f(read_weight(at), read_weight(at + stride), read_weight(at + 2u * stride), read_weight(at + 3u * stride));
}

fn add_to_row(sum: vec4f, x: vec4f, w: mat4x4f) -> vec4f {
    return fma(x.wwww, w[3], fma(x.zzzz, w[2], fma(x.yyyy, w[1], fma(x.xxxx, w[0], sum))));
}

fn add_to_rows(sums: mat4x4f, x: mat4x4f, w: mat4x4f) -> mat4x4f {
    return mat4x4f(
        add_to_row(sums[0], x[0], w), add_to_row(sums[1], x[1], w),
        add_to_row(sums[2], x[2], w), add_to_row(sums[3], x[3], w),
    );
}

fn add_four_terms(sums: Sums, x: mat4x4f, left: mat4x4f, right: mat4x4f) -> Sums {
    return Sums(add_to_rows(sums.left, x, left), add_to_rows(sums.right, x, right));
}

fn add_products(sums: mat4x4f, x: mat4x4f, w: vec4f) -> mat4x4f {
    return mat4x4f(fma(x[0], w, sums[0]), fma(x[1], w, sums[1]), fma(x[2], w, sums[2]), fma(x[3], w, sums[3]));
}

fn add_term(sums: Sums, rows: Quad, offset: u32, second: u32, left: vec4f, right: vec4f) -> Sums {
    if LANEWISE {
        let x = read_rows(rows, offset);
        return Sums(add_products(sums.left, x, left), add_products(sums.right, read_rows(rows, offset + second), right));
    }
    let at = rows.at + offset;
    let each = select(vec4f(), vec4(one_x(at.x), one_x(at.y), one_x(at.z), one_x(at.w)), rows.inside);
    let x = mat4x4f(each.xxxx, each.yyyy, each.zzzz, each.wwww);
    return Sums(add_products(sums.left, x, left), add_products(sums.right, x, right));
}

// Drops the first row and appends another.
fn moved_up(rows: mat4x4f, last: vec4f) -> mat4x4f {
    return mat4x4f(rows[1], rows[2], rows[3], last);
}

// Finishes an invocation's outputs, whose second vector lies `second` columns on. Rows move up through the registers:
// indexing them would put them in memory, and unrolling would slow compiling.
fn write_sums(tile: Tile, second: u32, upper_sums: Sums, lower_sums: Sums) {
    var upper = upper_sums;
    var lower = lower_sums;
    var row = tile.row;
    let end = min(job.columns, tile.column + 2u * second);
    for (var rows = min(TILE_ROWS, job.rows - tile.row_number); rows > 0u; rows--) {
        var values = upper.left[0];
        for (var column = tile.column; column < end; column += second) {
            finish(tile.batch, row, column, values);
            values = upper.right[0];
        }
        upper = Sums(moved_up(upper.left, lower.left[0]), moved_up(upper.right, lower.right[0]));
        lower = Sums(moved_up(lower.left, vec4f()), moved_up(lower.right, vec4f()));
        row = next(row, job.row_lengths);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let tile = tile_of(id, groups);
    if !tile.exists {
        return;
    }
    // The second vector lies half a row further on, so that neighbouring invocations stay neighbours.
    let second = 4u * job.column_tiles;
    let depth = job.depth;
    let x_stride = job.x_stride;
    let stride = job.weight_stride;
    var left = weight_address(tile.batch, tile.column);
    var right = weight_address(tile.batch, tile.column + second);
    let start = address(job.x, tile.batch, vec4u(), tile.column);
    let first_four = indices(tile.row);
    let fifth = next(first_four.d, job.row_lengths);
    let upper_at = start + addresses(first_four);
    let lower_at = start + addresses(indices(fifth));

    var upper = Sums();
    var lower = Sums();
    var tap = vec4u();
    for (var taps = 0u; taps < job.taps; taps++) {
        let above = quad(upper_at, tile.row, tap_shift(tap));
        let below = quad(lower_at, fifth, tap_shift(tap));
        const TERMS = select(1u, 4u, IN_FOURS);
        for (var term = 0u; term < depth; term += TERMS) {
            if IN_FOURS {
                let v = read_weights(left, stride);
                let w = read_weights(right, stride);
                upper = add_four_terms(upper, read_rows(above, term), v, w);
                lower = add_four_terms(lower, read_rows(below, term), v, w);
            } else {
                let v = read_weight(left);
                let w = read_weight(right);
                upper = add_term(upper, above, term * x_stride, second, v, w);
                lower = add_term(lower, below, term * x_stride, second, v, w);
            }
            left += TERMS * stride;
            right += TERMS * stride;
        }
        tap = next(tap, job.tap_sizes);
    }
    write_sums(tile, second, upper, lower);
}
