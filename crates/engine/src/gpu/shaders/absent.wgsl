// Stands in for an operand that the step lacks, so that the kernels compile.

fn read_operand(at: u32) -> vec4f {
    return vec4f();
}
