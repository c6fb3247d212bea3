// Writes an output whose rows are whole, aligned vectors. `at` counts values.

@group(0) @binding(BINDING) var<storage, read_write> memory_OPERAND: array<vec4f>;

fn write_OPERAND(at: u32, left: u32, values: vec4f) {
    memory_OPERAND[at >> 2u] = values;
}
