// The product of product.wgsl, with each invocation reading for itself, so that there are no barriers. IN_FOURS, it takes
// four terms at a time: 16 vector loads for 256 multiply-adds.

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
