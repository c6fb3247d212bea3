// Writes an output whose rows are whole, aligned vectors. `at` counts values.

@group(0) @binding(BINDING) var<storage, read_write> memory_operand: array<vec4f>;

fn write_operand(at: u32, left: u32, values: vec4f) {
    memory_operand[at >> 2u] = values;
}
