// Reads an operand that is unaligned, strided or broadcast. Values past a row's end are unspecified, and never kept.

@group(0) @binding(BINDING) var<storage, read> memory_OPERAND: array<f32>;

fn read_OPERAND(at: u32) -> vec4f {
    let lane = job.OPERAND.lane;
    return vec4f(one_OPERAND(at), one_OPERAND(at + lane), one_OPERAND(at + 2u * lane), one_OPERAND(at + 3u * lane));
}

fn one_OPERAND(at: u32) -> f32 {
    return memory_OPERAND[at];
}
