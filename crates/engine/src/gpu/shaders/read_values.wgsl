// Reads an operand that is unaligned, strided or broadcast. Values past a row's end are unspecified, and never kept.

@group(0) @binding(BINDING) var<storage, read> memory_OPERAND: array<f32>;

fn read_OPERAND(at: u32) -> vec4f {
    return pick_OPERAND(at + job.OPERAND.lane * vec4u(0, 1, 2, 3));
}

fn pick_OPERAND(at: vec4u) -> vec4f {
    return vec4f(memory_OPERAND[at.x], memory_OPERAND[at.y], memory_OPERAND[at.z], memory_OPERAND[at.w]);
}
