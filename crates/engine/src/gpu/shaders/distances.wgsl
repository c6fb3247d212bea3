// Weighted sums of the distances between points. x is (frame, point, [x, y, z, weight]), the weight is
// (point, coordinate, column), and out is (frame, column). One invocation computes four columns of a frame.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let tile = tile_of(id, groups);
    if !tile.exists {
        return;
    }
    let first = address(job.x, tile.batch, tile.row, 0u);
    var sum = vec4f();
    for (var point = 0u; point < job.depth; point++) {
        let own = read_x(first + 4u * point);
        let at = job.weight.first + 3u * point * job.columns + tile.column;
        let x = read_weight(at) - own.x;
        let y = read_weight(at + job.columns) - own.y;
        let z = read_weight(at + 2u * job.columns) - own.z;
        // WGSL bounds sqrt's error by that of 1 / inverseSqrt, which promises nothing at 0.
        sum += own.w * sqrt(max(x * x + y * y + z * z, vec4f(1e-30)));
    }
    finish(tile.batch, tile.row, tile.column, sum);
}
