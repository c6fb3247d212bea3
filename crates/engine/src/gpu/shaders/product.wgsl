// Convolutions and sums of products: out[batch, row, column] = the sum over taps and terms of
// x[batch, row + tap, term] * weight[batch, tap, term, column]. If LANEWISE, x has the column too.
// This is what product_registers.wgsl and product_blocks.wgsl share. In both, one invocation keeps eight rows by two
// vectors of columns in registers, and what it reads for rows and columns past the last is never kept.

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
    let each = select(vec4f(), pick_x(rows.at + offset), rows.inside);
    let x = mat4x4f(each.xxxx, each.yyyy, each.zzzz, each.wwww);
    return Sums(add_products(sums.left, x, left), add_products(sums.right, x, right));
}

fn weight_address(batch: vec4u, column: u32) -> u32 {
    return address(job.weight, batch, vec4u(), 0u) + column / PANEL * job.panel_stride + column % PANEL;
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
