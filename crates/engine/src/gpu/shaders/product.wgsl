// Convolutions and sums of products: out[batch, row, column] = the sum over taps and terms of
// x[batch, row + tap, term] * weight[batch, tap, term, column]. If LANEWISE, x has the column too.
// One invocation keeps 4 or 8 rows by one or two vectors of columns in registers, and takes four terms at a time: 16
// vector loads for 256 multiply-adds. A matrix's vectors are rows of the output. There are no barriers.

const TALL = TILE_ROWS == 8u;
const WIDE = TILE_VECTORS == 2u;
// The second vector lies half a row further on, so that neighbouring invocations stay neighbours.
const SECOND = 4u * COLUMN_TILES;
const IN_FOURS = select(DEPTH / 4u * 4u, 0u, LANEWISE);

// Where four rows of x are for one tap, and whether each is inside.
struct Quad { at: vec4u, inside: vec4<bool> }

// Rows past the last repeat it.
fn row_index(row: u32) -> vec4u {
    return digits(min(row, count(ROWS) - 1u), ROWS.lengths);
}

fn quad(tile: Tile, first: u32, shift: vec4u) -> Quad {
    let a = row_index(tile.row + first);
    let b = row_index(tile.row + first + 1u);
    let c = row_index(tile.row + first + 2u);
    let d = row_index(tile.row + first + 3u);
    let start = address(X, tile.batch, vec4u(), tile.column) + dot(shift, TAP_DISTANCES);
    let at = start + vec4u(dot(a, X.rows), dot(b, X.rows), dot(c, X.rows), dot(d, X.rows));
    let inside = vec4(is_inside(a, shift), is_inside(b, shift), is_inside(c, shift), is_inside(d, shift));
    return Quad(select(vec4u(), at, inside), inside);
}

fn read_inside(at: u32, inside: bool) -> vec4f {
    if TAPS_LEAVE {
        return select(vec4f(), read_x(at), inside);
    }
    return read_x(at);
}

// Four terms of each row or, if LANEWISE, four columns.
fn read_rows(rows: Quad, offset: u32) -> mat4x4f {
    let at = rows.at + offset;
    return mat4x4f(
        read_inside(at.x, rows.inside.x), read_inside(at.y, rows.inside.y),
        read_inside(at.z, rows.inside.z), read_inside(at.w, rows.inside.w),
    );
}

fn read_weights(at: u32) -> mat4x4f {
    return mat4x4f(
        read_weight(at), read_weight(at + WEIGHT_STRIDE),
        read_weight(at + 2u * WEIGHT_STRIDE), read_weight(at + 3u * WEIGHT_STRIDE),
    );
}

fn add_row(sum: vec4f, x: vec4f, w: mat4x4f) -> vec4f {
    return fma(x.wwww, w[3], fma(x.zzzz, w[2], fma(x.yyyy, w[1], fma(x.xxxx, w[0], sum))));
}

fn add_four_terms(sums: mat4x4f, x: mat4x4f, w: mat4x4f) -> mat4x4f {
    return mat4x4f(add_row(sums[0], x[0], w), add_row(sums[1], x[1], w), add_row(sums[2], x[2], w), add_row(sums[3], x[3], w));
}

fn add_term(sums: mat4x4f, rows: Quad, term: u32, column: u32, w: vec4f) -> mat4x4f {
    var x: mat4x4f;
    if LANEWISE {
        x = read_rows(rows, term * X_STRIDE + column);
    } else {
        let at = rows.at + term * X_STRIDE;
        let each = select(vec4f(), vec4f(value_x(at.x), value_x(at.y), value_x(at.z), value_x(at.w)), rows.inside);
        x = mat4x4f(each.xxxx, each.yyyy, each.zzzz, each.wwww);
    }
    return mat4x4f(fma(x[0], w, sums[0]), fma(x[1], w, sums[1]), fma(x[2], w, sums[2]), fma(x[3], w, sums[3]));
}

fn weight_address(batch: vec4u, column: u32) -> u32 {
    return address(WEIGHT, batch, vec4u(), 0u) + column / PANEL * PANEL_STRIDE + column % PANEL;
}

fn finish_row(tile: Tile, row: u32, left: vec4f, right: vec4f) {
    if tile.row + row < count(ROWS) {
        let index = digits(tile.row + row, ROWS.lengths);
        finish(tile.batch, index, tile.column, left);
        if WIDE && tile.column + SECOND < COLUMNS {
            finish(tile.batch, index, tile.column + SECOND, right);
        }
    }
}

fn finish_rows(tile: Tile, first: u32, left: mat4x4f, right: mat4x4f) {
    finish_row(tile, first, left[0], right[0]);
    finish_row(tile, first + 1u, left[1], right[1]);
    finish_row(tile, first + 2u, left[2], right[2]);
    finish_row(tile, first + 3u, left[3], right[3]);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let tile = tile_of(id, groups);
    if !tile.exists {
        return;
    }
    var left = weight_address(tile.batch, tile.column);
    var right = weight_address(tile.batch, tile.column + SECOND);
    var upper_left = mat4x4f();
    var upper_right = mat4x4f();
    var lower_left = mat4x4f();
    var lower_right = mat4x4f();
    for (var tap = 0u; tap < TAPS; tap++) {
        let upper = quad(tile, 0u, tap_shift(tap));
        let lower = quad(tile, 4u, tap_shift(tap));
        for (var term = 0u; term < IN_FOURS; term += 4u) {
            let above = read_rows(upper, term * X_STRIDE);
            var below: mat4x4f;
            if TALL {
                below = read_rows(lower, term * X_STRIDE);
            }
            let w = read_weights(left + term * WEIGHT_STRIDE);
            upper_left = add_four_terms(upper_left, above, w);
            if TALL {
                lower_left = add_four_terms(lower_left, below, w);
            }
            if WIDE {
                let v = read_weights(right + term * WEIGHT_STRIDE);
                upper_right = add_four_terms(upper_right, above, v);
                if TALL {
                    lower_right = add_four_terms(lower_right, below, v);
                }
            }
        }
        for (var term = IN_FOURS; term < DEPTH; term++) {
            let w = read_weight(left + term * WEIGHT_STRIDE);
            upper_left = add_term(upper_left, upper, term, 0u, w);
            if TALL {
                lower_left = add_term(lower_left, lower, term, 0u, w);
            }
            if WIDE {
                let v = read_weight(right + term * WEIGHT_STRIDE);
                upper_right = add_term(upper_right, upper, term, SECOND, v);
                if TALL {
                    lower_right = add_term(lower_right, lower, term, SECOND, v);
                }
            }
        }
        left += DEPTH * WEIGHT_STRIDE;
        right += DEPTH * WEIGHT_STRIDE;
    }
    finish_rows(tile, 0u, upper_left, upper_right);
    if TALL {
        finish_rows(tile, 4u, lower_left, lower_right);
    }
}
