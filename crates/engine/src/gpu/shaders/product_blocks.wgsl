// The product of product.wgsl for hardware. A workgroup computes a block of 64 rows by 64 columns, 16 terms at a time,
// which it first brings into its own memory: 8 vector loads from the device's for each 1,024 multiply-adds of an
// invocation. x is in aligned vectors of terms, and is not LANEWISE.

// The lines are longer than their 16 vectors, so that the four invocations of a quad of rows write to different banks.
const X_LINE = 18u;

// (row of a quad, four terms, quad of rows), and (term, four columns).
var<workgroup> x_block: array<vec4f, 16u * X_LINE>;
var<workgroup> weight_block: array<vec4f, 256>;

fn x_of(rows: u32, terms: u32) -> mat4x4f {
    let at = terms * X_LINE + rows;
    return mat4x4f(x_block[at], x_block[at + 4u * X_LINE], x_block[at + 8u * X_LINE], x_block[at + 12u * X_LINE]);
}

fn weights_of(columns: u32, terms: u32) -> mat4x4f {
    let at = 64u * terms + columns;
    return mat4x4f(weight_block[at], weight_block[at + 16u], weight_block[at + 32u], weight_block[at + 48u]);
}

// Neighbouring invocations bring neighbouring terms of x, and neighbouring columns of the weight.
fn bring(own: u32, x: mat4x4f, weights: mat4x4f) {
    let x_at = own % 4u * X_LINE + own / 4u;
    x_block[x_at] = x[0];
    x_block[x_at + 4u * X_LINE] = x[1];
    x_block[x_at + 8u * X_LINE] = x[2];
    x_block[x_at + 12u * X_LINE] = x[3];
    let weight_at = own / 16u * 64u + own % 16u;
    weight_block[weight_at] = weights[0];
    weight_block[weight_at + 16u] = weights[1];
    weight_block[weight_at + 32u] = weights[2];
    weight_block[weight_at + 48u] = weights[3];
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
    let first_row = (line - batch_number * job.row_tiles) * 64u;
    let first_column = (block - line * job.column_tiles) * 64u;

    let brought = digits(first_row + own / 4u * 4u, job.row_lengths);
    let x_at = address(job.x, batch, vec4u(), 0u) + own % 4u * 4u + addresses(indices(brought));
    let stride = job.weight_stride;
    var weight_at = weight_address(batch, first_column + own % 16u * 4u) + own / 16u * 4u * stride;

    var upper = Sums();
    var lower = Sums();
    var tap = vec4u();
    for (var taps = 0u; taps < job.taps; taps++) {
        let rows = quad(x_at, brought, tap_shift(tap));
        for (var term = 0u; term < job.depth; term += 16u) {
            bring(own, read_rows(rows, term), read_weights(weight_at + term * stride, stride));
            workgroupBarrier();
            for (var terms = 0u; terms < min(16u, job.depth - term) / 4u; terms++) {
                let left = weights_of(own % 8u, terms);
                let right = weights_of(own % 8u + 8u, terms);
                upper = add_four_terms(upper, x_of(own / 8u * 2u, terms), left, right);
                lower = add_four_terms(lower, x_of(own / 8u * 2u + 1u, terms), left, right);
            }
            workgroupBarrier();
        }
        weight_at += job.depth * stride;
        tap = next(tap, job.tap_sizes);
    }

    let row = first_row + own / 8u * TILE_ROWS;
    if row < job.rows {
        write_sums(Tile(true, batch, digits(row, job.row_lengths), row, first_column + own % 8u * 4u), 32u, upper, lower);
    }
}
