// A convolution of heatmaps that are never drawn. x is (frame, joint, [x, y, score]), the weight is
// (tap row, tap column, joint, channel), and out is (frame, row, column, channel). Pairs are (column, row).
// One invocation computes four channels of a pixel, from the cells that its taps have in common with each joint's blob.

// A blob's cells run from trunc(centre - 3 SIGMA) to trunc(centre + 3 SIGMA), which is defined in f64. Comparing the
// centre's fraction, which is exact, gives the same cells in f32.
const RADIUS = 3.0 * SIGMA;
const WHOLE = floor(RADIUS);

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let tile = tile_of(id, groups);
    if !tile.exists {
        return;
    }
    let corner = vec2i(tile.row.yx) - PADDING;
    var sum = vec4f();
    for (var joint = 0u; joint < job.depth; joint++) {
        let values = read_x(address(job.x, tile.batch, vec4u(), 0u) + 3u * joint);
        let centre = clamp(values.xy, vec2f(-1e6), vec2f(1e6));
        let fraction = centre - floor(centre);
        var first = vec2i(floor(centre) - WHOLE - 1.0 + step(vec2f(RADIUS - WHOLE), fraction));
        var last = vec2i(floor(centre) + WHOLE + step(vec2f(WHOLE + 1.0 - RADIUS), fraction));
        last = min(last + vec2i(last < vec2i()), vec2i(SIDE - 1));
        first = max(first, vec2i());
        if FLIPPED {
            let left = SIDE - 1 - last.x;
            last.x = SIDE - 1 - first.x;
            first.x = left;
        }
        first = max(first, corner);
        last = min(last, corner + SIZE - 1);
        if values.z < MIN_SCORE || any(first > last) {
            continue;
        }
        for (var row = first.y; row <= last.y; row++) {
            for (var column = first.x; column <= last.x; column++) {
                let away = vec2f(vec2i(select(column, SIDE - 1 - column, FLIPPED), row)) - centre;
                let heat = values.z * exp(-dot(away, away) / (2.0 * SIGMA * SIGMA));
                let tap = u32((row - corner.y) * SIZE.x + column - corner.x);
                sum += heat * read_weight(job.weight.first + (tap * job.depth + joint) * job.columns + tile.column);
            }
        }
    }
    finish(tile.batch, tile.row, tile.column, sum);
}
