// Element-wise work and pools. x and out are (batch, row, column) with any strides.
// One invocation computes four columns of a row: the largest x over the taps that lie inside, finished.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let tile = tile_of(id, groups);
    if !tile.exists {
        return;
    }
    let row = digits(tile.row, ROWS.lengths);
    let at = address(X, tile.batch, row, tile.column);
    if TAPS == 1u && !TAPS_LEAVE {
        finish(tile.batch, row, tile.column, read_x(at));
        return;
    }
    var top = vec4f(LOWEST);
    for (var tap = 0u; tap < TAPS; tap++) {
        let shift = tap_shift(tap);
        if is_inside(row, shift) {
            top = max(top, read_x(at + dot(shift, TAP_DISTANCES)));
        }
    }
    finish(tile.batch, row, tile.column, top);
}
