//! The CPU's kernels, written once for any [`Vector`].
//!
//! # Safety
//! They work on raw pointers, and all rest on three facts. Making a plan proves that each step stays within its tensors.
//! A step's output shares no slot with its other operands. Every [`Buffer`] may be read a little past its end.

#![allow(unsafe_op_in_unsafe_fn)]

mod distances;
mod lines;
mod map;
mod peak;
mod product;
mod splat;
mod tile;
mod walk;
mod winograd;

use std::hint::black_box;

use serde::{Deserialize, Serialize};

use super::{
    Buffer,
    vector::{Narrow, Vector},
};
use crate::plan::{Kernel, Place, Plan, ROLES, Step};

/// Where each operand of a step is, or null.
type Pointers = [*mut f32; ROLES];

/// The vectors that this CPU has.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Instructions {
    Narrow,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

/// What was compiled for one of those.
struct Kernels {
    tile: (usize, usize),
    spin: unsafe fn(usize) -> usize,
    run: unsafe fn(&Job<'_>, &mut Scratch),
}

/// Memory that the kernels reuse.
#[derive(Default)]
pub struct Scratch {
    /// What a convolution reads outside its input.
    zeros: Buffer,
    /// The numbers of a line.
    line: Vec<f32>,
    /// A block of Winograd's tiles.
    tiles: Buffer,
}

/// One step of one pass.
struct Job<'a> {
    step: &'a Step,
    windows: usize,
    start: Pointers,
}

impl Instructions {
    /// The widest that have at most this many bits, and 128 in any case.
    pub fn widest(most_bits: usize) -> Self {
        match most_bits {
            #[cfg(target_arch = "x86_64")]
            512.. if is_x86_feature_detected!("avx512f") => Self::Avx512,
            #[cfg(target_arch = "x86_64")]
            256.. if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") => Self::Avx2,
            _ => Self::Narrow,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Narrow if cfg!(target_arch = "wasm32") && is_fused() => "relaxed SIMD",
            Self::Narrow if cfg!(target_feature = "neon") => "NEON",
            Self::Narrow => "128-bit SIMD",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => "AVX-512",
        }
    }

    fn kernels(self) -> Kernels {
        match self {
            Self::Narrow => narrow::KERNELS,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => avx2::KERNELS,
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => avx512::KERNELS,
        }
    }

    /// The rows and the columns in a tile of the product kernel.
    pub fn tile(self) -> (usize, usize) {
        self.kernels().tile
    }

    /// The multiply-adds a second of a loop that does nothing else.
    pub fn peak(self) -> f64 {
        // SAFETY: `self` stands for having detected its instructions.
        peak::rate(|rounds| unsafe { (self.kernels().spin)(rounds) })
    }

    /// Runs one pass.
    ///
    /// # Safety
    /// The plan must have been made for this panel, and the slots must have its lengths for these windows.
    pub unsafe fn run(self, plan: &Plan, windows: usize, slots: &mut [Buffer], scratch: &mut Scratch) {
        for step in &plan.steps {
            let start = step.operands.map(|operand| match operand {
                Some((Place::Slot(id), offset)) => slots[id].start_mut().add(offset),
                Some((Place::Constant(id), offset)) => plan.constants[id].start().add(offset).cast_mut(),
                None => std::ptr::null_mut(),
            });
            (self.kernels().run)(&Job { step, windows, start }, scratch);
        }
    }
}

/// Marks the calling function as one whose products and sums may be fused. `xtask/src/relaxed.rs` looks for this number
/// when it derives the module for browsers with relaxed SIMD.
#[inline(always)]
fn allow_fusing() {
    #[cfg(target_arch = "wasm32")]
    black_box(0x7a11_5c09_u32);
}

/// Whether the 128-bit kernels round a multiply-add once.
#[inline(never)]
fn is_fused() -> bool {
    allow_fusing();
    // The product is 1 − ε², which on its own rounds to 1.
    let [a, b, c] = black_box([1.0 + f32::EPSILON, 1.0 - f32::EPSILON, -1.0].map(Narrow::splat));
    black_box(Vector::mul_add(a, b, c)).to_array()[0] != 0.0
}

/// The kernels for one vector type and height of tile, each as a function of its own so that it has all the registers.
macro_rules! kernels {
    ($name:ident, $vector:ty, $rows:expr $(, #[$features:meta])?) => {
        mod $name {
            use super::*;

            pub const KERNELS: Kernels = Kernels { tile: ($rows, 2 * <$vector as Vector>::LANES), spin, run };

            $(#[$features])?
            fn spin(rounds: usize) -> usize {
                allow_fusing();
                peak::spin::<$vector>(rounds)
            }

            unsafe fn run(job: &Job<'_>, scratch: &mut Scratch) {
                $(#[$features])? #[inline(never)]
                unsafe fn call<const KERNEL: u8>(job: &Job<'_>, scratch: &mut Scratch) {
                    allow_fusing();
                    match (KERNEL, job.step.kernel) {
                        (0, Kernel::Map) => map::run::<$vector>(job),
                        (1, Kernel::Product(own)) => product::run::<$vector, { $rows }>(job, own, &mut scratch.zeros),
                        (2, Kernel::Lines(line, length)) => lines::run::<$vector>(job, line, length, &mut scratch.line),
                        (3, Kernel::Splat(own, joints)) => splat::run::<$vector>(job, own, joints),
                        (4, Kernel::Winograd(own, stride)) => {
                            winograd::run::<$vector, { $rows }>(job, own, stride, &mut scratch.tiles)
                        }
                        (5, Kernel::Distances(points)) => distances::run::<$vector>(job, points),
                        _ => unreachable!(),
                    }
                }
                match job.step.kernel {
                    Kernel::Map => call::<0>(job, scratch),
                    Kernel::Product(_) => call::<1>(job, scratch),
                    Kernel::Lines(..) => call::<2>(job, scratch),
                    Kernel::Splat(..) => call::<3>(job, scratch),
                    Kernel::Winograd(..) => call::<4>(job, scratch),
                    Kernel::Distances(_) => call::<5>(job, scratch),
                }
            }
        }
    };
}

/// A tile's sums must stay in registers. ARM and AVX-512 have 32, and other x86 has 16, of which a browser's compiler leaves fewer.
const NARROW_ROWS: usize = if cfg!(target_arch = "aarch64") { 8 } else { 4 };

kernels!(narrow, Narrow, NARROW_ROWS);
#[cfg(target_arch = "x86_64")]
kernels!(avx2, crate::cpu::vector::Avx2, 6, #[target_feature(enable = "avx2,fma")]);
#[cfg(target_arch = "x86_64")]
kernels!(avx512, crate::cpu::vector::Avx512, 8, #[target_feature(enable = "avx512f")]);
