// Reads an operand whose runs of four values all start at multiples of four. `at` counts values.

@group(0) @binding(BINDING) var<storage, read> memory_operand: array<vec4f>;

fn read_operand(at: u32) -> vec4f {
    return memory_operand[at >> 2u];
}

fn value_operand(at: u32) -> f32 {
    return memory_operand[at >> 2u][at & 3u];
}
