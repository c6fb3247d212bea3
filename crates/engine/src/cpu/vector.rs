//! The few vector operations that the kernels are written in, and functions built from them.
//!
//! Everything here is inlined by force, and kernels pass no vectors through closures: only code that ends up inside the
//! function which enables AVX2 or AVX-512 is compiled with it.

use std::f32::consts::{FRAC_1_SQRT_2, LOG2_E};

use fallscope_graph::Unary;

/// The most lanes of any vector.
pub const MOST_LANES: usize = 16;

pub trait Vector: Copy {
    const LANES: usize;

    fn splat(value: f32) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn div(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn sqrt(self) -> Self;
    /// `self · factor + term`.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    /// Moves the lowest bits into the exponent.
    fn to_exponent(self) -> Self;

    /// # Safety
    /// `from` must be readable for a whole vector.
    #[inline(always)]
    unsafe fn load(from: *const f32) -> Self {
        // SAFETY: passed on to the caller; a vector is its lanes.
        unsafe { from.cast::<Self>().read_unaligned() }
    }

    /// Writes the first `count` lanes, or all if there are fewer.
    ///
    /// # Safety
    /// `to` must be writable for as many.
    #[inline(always)]
    unsafe fn store(self, to: *mut f32, count: usize) {
        // SAFETY: passed on to the caller; a vector is its lanes.
        unsafe {
            if count >= Self::LANES {
                return to.cast::<Self>().write_unaligned(self);
            }
            let from = (&raw const self).cast::<f32>();
            if Self::LANES > 4 && count & 4 != 0 {
                to.copy_from_nonoverlapping(from, 4);
            }
            if count & 2 != 0 {
                to.add(count & 4).copy_from_nonoverlapping(from.add(count & 4), 2);
            }
            if count & 1 != 0 {
                to.add(count & 6).write(from.add(count & 6).read());
            }
        }
    }

    /// `e^self` for `self ≤ 0`, to 2e-7 of its value.
    #[inline(always)]
    fn exp(self) -> Self {
        // Adding 1.5·2²³ rounds to a whole number n, and leaves n + 127 in the lowest bits.
        const ROUNDER: f32 = 12_582_912.0 + 127.0;
        let x = self.max(Self::splat(-87.0));
        let rounded = x.mul_add(Self::splat(LOG2_E), Self::splat(ROUNDER));
        let n = rounded.add(Self::splat(-ROUNDER));
        // ln 2 in two parts, of which the first times n is exact.
        let rest = n.mul_add(Self::splat(2.121_944_4e-4), n.mul_add(Self::splat(-355.0 / 512.0), x));
        rest.polynomial([1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]).mul(rounded.to_exponent())
    }

    /// The highest power's coefficient comes first.
    #[inline(always)]
    fn polynomial<const N: usize>(self, coefficients: [f32; N]) -> Self {
        let mut sum = Self::splat(coefficients[0]);
        for &coefficient in &coefficients[1..] {
            sum = sum.mul_add(self, Self::splat(coefficient));
        }
        sum
    }

    #[inline(always)]
    fn activate(self, activation: Option<Unary>) -> Self {
        let (zero, one, minus) = (Self::splat(0.0), Self::splat(1.0), Self::splat(-1.0));
        match activation {
            None => self,
            Some(Unary::Relu) => self.max(zero),
            // max(x, 0) − |x|/2 · erfc(|x|/√2), with Abramowitz and Stegun's formula 7.1.26, good to 1.5e-7.
            Some(Unary::Gelu) => {
                let size = self.max(self.mul(minus));
                let t = one.div(size.mul_add(Self::splat(0.327_591_1 * FRAC_1_SQRT_2), one));
                let tail = t.polynomial([1.061_405_4, -1.453_152, 1.421_413_8, -0.284_496_72, 0.254_829_6]).mul(t);
                let half = size.mul(Self::splat(-0.5));
                half.mul(tail).mul_add(half.mul(size).exp(), self.max(zero))
            }
            // (a − b) / (a + b) with a = e^(x − |x|) and b = e^(−x − |x|), neither of which overflows.
            Some(Unary::Tanh) => {
                let a = self.mul(minus).max(zero).mul(Self::splat(-2.0)).exp();
                let b = self.max(zero).mul(Self::splat(-2.0)).exp();
                a.sub(b).div(a.add(b))
            }
            // a / (a + b) with a = e^min(x, 0) and b = e^−max(x, 0), for the same reason.
            Some(Unary::Sigmoid) => {
                let a = self.mul(minus).max(zero).mul(minus).exp();
                a.div(a.add(self.max(zero).mul(minus).exp()))
            }
        }
    }
}

macro_rules! operations {
    ($(fn $name:ident($($parameter:tt)*) $body:block)*) => { $(#[inline(always)] fn $name($($parameter)*) -> Self $body)* };
}

/// Four lanes: simd128 in a browser, NEON on ARM, SSE2 on older x86.
pub type Narrow = wide::f32x4;

impl Vector for Narrow {
    const LANES: usize = 4;

    operations! {
        fn splat(value: f32) { Narrow::splat(value) }
        fn add(self, other: Self) { self + other }
        fn sub(self, other: Self) { self - other }
        fn mul(self, other: Self) { self * other }
        fn div(self, other: Self) { self / other }
        fn max(self, other: Self) { self.fast_max(other) }
        fn sqrt(self) { Narrow::sqrt(self) }
        fn mul_add(self, factor: Self, term: Self) { Narrow::mul_add(self, factor, term) }
        fn to_exponent(self) { bytemuck::cast(bytemuck::cast::<_, wide::u32x4>(self) << 23) }
    }
}

#[cfg(target_arch = "x86_64")]
pub use x86::{Avx2, Avx512};

#[cfg(target_arch = "x86_64")]
#[allow(clippy::undocumented_unsafe_blocks, reason = "each type is only used once its instructions have been detected")]
mod x86 {
    use std::arch::x86_64::*;

    /// Eight lanes.
    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub struct Avx2(__m256);

    impl super::Vector for Avx2 {
        const LANES: usize = 8;

        operations! {
            fn splat(value: f32) { Self(unsafe { _mm256_set1_ps(value) }) }
            fn add(self, other: Self) { Self(unsafe { _mm256_add_ps(self.0, other.0) }) }
            fn sub(self, other: Self) { Self(unsafe { _mm256_sub_ps(self.0, other.0) }) }
            fn mul(self, other: Self) { Self(unsafe { _mm256_mul_ps(self.0, other.0) }) }
            fn div(self, other: Self) { Self(unsafe { _mm256_div_ps(self.0, other.0) }) }
            fn max(self, other: Self) { Self(unsafe { _mm256_max_ps(self.0, other.0) }) }
            fn sqrt(self) { Self(unsafe { _mm256_sqrt_ps(self.0) }) }
            fn mul_add(self, factor: Self, term: Self) { Self(unsafe { _mm256_fmadd_ps(self.0, factor.0, term.0) }) }
            fn to_exponent(self) { Self(unsafe { _mm256_castsi256_ps(_mm256_slli_epi32::<23>(_mm256_castps_si256(self.0))) }) }
        }
    }

    /// Sixteen lanes.
    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub struct Avx512(__m512);

    impl super::Vector for Avx512 {
        const LANES: usize = 16;

        operations! {
            fn splat(value: f32) { Self(unsafe { _mm512_set1_ps(value) }) }
            fn add(self, other: Self) { Self(unsafe { _mm512_add_ps(self.0, other.0) }) }
            fn sub(self, other: Self) { Self(unsafe { _mm512_sub_ps(self.0, other.0) }) }
            fn mul(self, other: Self) { Self(unsafe { _mm512_mul_ps(self.0, other.0) }) }
            fn div(self, other: Self) { Self(unsafe { _mm512_div_ps(self.0, other.0) }) }
            fn max(self, other: Self) { Self(unsafe { _mm512_max_ps(self.0, other.0) }) }
            fn sqrt(self) { Self(unsafe { _mm512_sqrt_ps(self.0) }) }
            fn mul_add(self, factor: Self, term: Self) { Self(unsafe { _mm512_fmadd_ps(self.0, factor.0, term.0) }) }
            fn to_exponent(self) { Self(unsafe { _mm512_castsi512_ps(_mm512_slli_epi32::<23>(_mm512_castps_si512(self.0))) }) }
        }

        #[inline(always)]
        unsafe fn store(self, to: *mut f32, count: usize) {
            match count {
                Self::LANES.. => unsafe { _mm512_storeu_ps(to, self.0) },
                _ => unsafe { _mm512_mask_storeu_ps(to, (1 << count) - 1, self.0) },
            }
        }
    }
}
