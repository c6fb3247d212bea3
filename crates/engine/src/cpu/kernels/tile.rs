//! A product's innermost loops: a few rows by one or two vectors of columns, whose sums stay in registers.

use crate::{cpu::vector::Vector, plan::Product};

/// Where a tile's rows go, and what is added to them.
#[derive(Clone, Copy)]
pub struct Ends<const ROWS: usize> {
    pub outs: [*mut f32; ROWS],
    pub addends: [*const f32; ROWS],
}

/// A panel of columns.
#[derive(Clone, Copy)]
pub struct Panel {
    pub product: Product,
    pub first: usize,
    /// The columns from the first to the row's end.
    pub left: usize,
    pub weight: *const f32,
    pub scale: *const f32,
    pub shift: *const f32,
    pub relu: bool,
}

#[allow(clippy::needless_range_loop, reason = "plain indices unroll, which keeps the sums in registers")]
impl Panel {
    /// Computes and writes a tile in which `x` has one value for all columns. A null in `taps` skips that tap.
    #[inline(always)]
    pub unsafe fn compute<V: Vector, const ROWS: usize>(&self, taps: &[[*const f32; ROWS]], ends: &Ends<ROWS>) {
        if self.left > V::LANES {
            self.write(self.sum::<V, ROWS, 2>(taps), ends);
        } else {
            self.write(self.sum::<V, ROWS, 1>(taps), ends);
        }
    }

    /// The same where `x` has columns too.
    #[inline(always)]
    pub unsafe fn compute_lanewise<V: Vector, const ROWS: usize>(&self, rows: &[*const f32; ROWS], ends: &Ends<ROWS>) {
        if self.left > V::LANES {
            self.write(self.sum_lanewise::<V, ROWS, 2>(rows), ends);
        } else {
            self.write(self.sum_lanewise::<V, ROWS, 1>(rows), ends);
        }
    }

    #[inline(always)]
    unsafe fn sum<V: Vector, const ROWS: usize, const WIDE: usize>(
        &self,
        taps: &[[*const f32; ROWS]],
    ) -> [[V; WIDE]; ROWS] {
        let Product { depth, x_stride, weight_stride, .. } = self.product;
        let (mut sums, mut weight) = ([[V::splat(0.0); WIDE]; ROWS], self.weight);
        for &rows in taps {
            if rows[0].is_null() {
                weight = weight.wrapping_add(depth * weight_stride);
                continue;
            }
            let mut term = 0;
            // For wasm the compiler regroups an unrolled loop by sums, which then needs more registers than there are.
            if x_stride == 1 && cfg!(not(target_arch = "wasm32")) {
                while term + 4 <= depth {
                    for own in 0..4 {
                        Self::add_term(&mut sums, &rows, term + own, weight);
                        weight = weight.wrapping_add(weight_stride);
                    }
                    term += 4;
                }
            }
            while term < depth {
                Self::add_term(&mut sums, &rows, term * x_stride, weight);
                (weight, term) = (weight.wrapping_add(weight_stride), term + 1);
            }
        }
        sums
    }

    #[inline(always)]
    unsafe fn add_term<V: Vector, const ROWS: usize, const WIDE: usize>(
        sums: &mut [[V; WIDE]; ROWS],
        rows: &[*const f32; ROWS],
        offset: usize,
        weight: *const f32,
    ) {
        let mut weights = [V::splat(0.0); WIDE];
        for part in 0..WIDE {
            weights[part] = V::load(weight.add(part * V::LANES));
        }
        for row in 0..ROWS {
            let factor = V::splat(*rows[row].add(offset));
            for part in 0..WIDE {
                sums[row][part] = factor.mul_add(weights[part], sums[row][part]);
            }
        }
    }

    #[inline(always)]
    unsafe fn sum_lanewise<V: Vector, const ROWS: usize, const WIDE: usize>(
        &self,
        rows: &[*const f32; ROWS],
    ) -> [[V; WIDE]; ROWS] {
        let mut sums = [[V::splat(0.0); WIDE]; ROWS];
        for term in 0..self.product.depth {
            for part in 0..WIDE {
                let weight = V::load(self.weight.add(term * self.product.weight_stride + part * V::LANES));
                let offset = term * self.product.x_stride + self.first + part * V::LANES;
                for row in 0..ROWS {
                    sums[row][part] = V::load(rows[row].add(offset)).mul_add(weight, sums[row][part]);
                }
            }
        }
        sums
    }

    #[inline(always)]
    unsafe fn write<V: Vector, const ROWS: usize, const WIDE: usize>(
        &self,
        mut sums: [[V; WIDE]; ROWS],
        ends: &Ends<ROWS>,
    ) {
        for part in 0..WIDE {
            let column = self.first + part * V::LANES;
            if !(self.scale.is_null() && self.shift.is_null()) {
                let scale = if self.scale.is_null() { V::splat(1.0) } else { V::load(self.scale.add(column)) };
                let shift = if self.shift.is_null() { V::splat(0.0) } else { V::load(self.shift.add(column)) };
                for row in 0..ROWS {
                    sums[row][part] = sums[row][part].mul_add(scale, shift);
                }
            }
            if !ends.addends[0].is_null() {
                for row in 0..ROWS {
                    sums[row][part] = sums[row][part].add(V::load(ends.addends[row].add(column)));
                }
            }
            if self.relu {
                for row in 0..ROWS {
                    sums[row][part] = sums[row][part].max(V::splat(0.0));
                }
            }
        }
        if self.left >= WIDE * V::LANES {
            for row in 0..ROWS {
                for part in 0..WIDE {
                    sums[row][part].store(ends.outs[row].add(self.first + part * V::LANES), V::LANES);
                }
            }
        } else {
            // Indexing the sums themselves in a loop that is not unrolled would move them from registers to memory.
            let spilled = std::hint::black_box(sums);
            for (row, out) in spilled.iter().zip(ends.outs) {
                for part in 0..WIDE {
                    row[part].store(out.add(self.first + part * V::LANES), self.left.saturating_sub(part * V::LANES));
                }
            }
        }
    }
}
