//! Measures the most multiply-adds that a core can do, which is what benchmarks hold the kernels against.

use std::hint::black_box;

use web_time::Instant;

use crate::cpu::vector::Vector;

/// Sums that do not wait for each other: enough to fill two pipelines, and few enough to stay in registers.
const CHAINS: usize = 12;
/// A few milliseconds' worth.
const ROUNDS: usize = 1 << 20;

/// The best of some runs of `spin`, in multiply-adds a second.
pub fn rate(spin: impl Fn(usize) -> usize) -> f64 {
    let once = |_| {
        let start = Instant::now();
        spin(ROUNDS) as f64 / start.elapsed().as_secs_f64()
    };
    (0..20).map(once).fold(0.0, f64::max)
}

/// Works in registers alone, and gives the number of multiply-adds.
#[inline(always)]
pub fn spin<V: Vector>(rounds: usize) -> usize {
    let (mut sums, half) = black_box(([V::splat(1.0); CHAINS], V::splat(0.5)));
    for _ in 0..rounds {
        for sum in &mut sums {
            *sum = sum.mul_add(half, half);
        }
    }
    black_box(sums);
    rounds * CHAINS * V::LANES
}
