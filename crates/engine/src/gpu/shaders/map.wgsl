// Element-wise work and pools. x and out are (batch, row, column) with any strides.
// One invocation computes four columns of a row: the largest x over the taps that lie inside, finished.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let tile = tile_of(id, groups);
    if !tile.exists {
        return;
    }
    let at = address(job.x, tile.batch, tile.row, tile.column);
    var top = vec4f(LOWEST);
    var tap = vec4u();
    for (var taps = 0u; taps < job.taps; taps++) {
        let shift = tap_shift(tap);
        if is_inside(tile.row, shift) {
            top = max(top, read_x(at + dot(shift, job.x_distances)));
        }
        tap = next(tap, job.tap_sizes);
    }
    finish(tile.batch, tile.row, tile.column, top);
}
