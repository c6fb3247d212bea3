//! Runs a graph fast: WGSL kernels on wgpu, SIMD on the CPU.
