// Reads an operand that is unaligned, strided or broadcast. Values past a row's end are unspecified, and never kept.

@group(0) @binding(BINDING) var<storage, read> memory_operand: array<f32>;

fn read_operand(at: u32) -> vec4f {
    if OPERAND.lane == 0u {
        return vec4f(memory_operand[at]);
    }
    let each = at + OPERAND.lane * vec4u(0, 1, 2, 3);
    return vec4f(memory_operand[each.x], memory_operand[each.y], memory_operand[each.z], memory_operand[each.w]);
}

fn value_operand(at: u32) -> f32 {
    return memory_operand[at];
}
