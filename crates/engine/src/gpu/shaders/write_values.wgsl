// Writes up to four values of an output whose row has `left` more.

@group(0) @binding(BINDING) var<storage, read_write> memory_OPERAND: array<f32>;

fn write_OPERAND(at: u32, left: u32, values: vec4f) {
    memory_OPERAND[at] = values.x;
    if left > 1u {
        memory_OPERAND[at + 1u] = values.y;
    }
    if left > 2u {
        memory_OPERAND[at + 2u] = values.z;
    }
    if left > 3u {
        memory_OPERAND[at + 3u] = values.w;
    }
}
