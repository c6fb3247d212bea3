// Reads an operand whose runs of four values all start at multiples of four. `at` counts values.

@group(0) @binding(BINDING) var<storage, read> memory_OPERAND: array<vec4f>;

fn read_OPERAND(at: u32) -> vec4f {
    return memory_OPERAND[at >> 2u];
}

fn pick_OPERAND(at: vec4u) -> vec4f {
    return vec4f(
        read_OPERAND(at.x)[at.x & 3u], read_OPERAND(at.y)[at.y & 3u],
        read_OPERAND(at.z)[at.z & 3u], read_OPERAND(at.w)[at.w & 3u],
    );
}
