// Reads an operand whose runs of four values all start at multiples of four. `at` counts values.

@group(0) @binding(BINDING) var<storage, read> memory_OPERAND: array<vec4f>;

fn read_OPERAND(at: u32) -> vec4f {
    return memory_OPERAND[at >> 2u];
}

fn one_OPERAND(at: u32) -> f32 {
    return read_OPERAND(at)[at & 3u];
}
