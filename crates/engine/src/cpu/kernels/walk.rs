//! Steps through the combinations of some axes, and through the taps of a row.

use super::Pointers;
use crate::plan::{Axis, MOST_AXES, ROLES, Reach, X};

/// An odometer that carries each operand's pointer along.
#[derive(Clone)]
pub struct Walk {
    /// Innermost axis first, as are the others.
    index: [usize; MOST_AXES],
    lengths: [usize; MOST_AXES],
    /// How far the pointers move when this axis advances and those inside it start again.
    moves: [[usize; ROLES]; MOST_AXES],
    pub at: Pointers,
    /// The number of combinations.
    pub count: usize,
}

impl Walk {
    pub fn new(axes: &[Axis], windows: usize, at: Pointers) -> Self {
        let (mut lengths, mut moves, mut inside) = ([1; MOST_AXES], [[0; ROLES]; MOST_AXES], [0usize; ROLES]);
        for (own, axis) in axes.iter().rev().enumerate() {
            lengths[own] = axis.length.at(windows);
            for role in 0..ROLES {
                moves[own][role] = axis.strides[role].wrapping_sub(inside[role]);
                inside[role] += (lengths[own] - 1) * axis.strides[role];
            }
        }
        Self { index: [0; MOST_AXES], lengths, moves, at, count: lengths.iter().product() }
    }

    /// Starts again, from other pointers.
    #[inline(always)]
    pub fn restart(&mut self, at: Pointers) {
        (self.index, self.at) = ([0; MOST_AXES], at);
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        for axis in 0..MOST_AXES {
            self.index[axis] += 1;
            if self.index[axis] < self.lengths[axis] {
                for (pointer, distance) in self.at.iter_mut().zip(self.moves[axis]) {
                    *pointer = pointer.wrapping_add(distance);
                }
                return;
            }
            self.index[axis] = 0;
        }
    }
}

/// A step's taps, in the order of its weights.
pub struct Stencil {
    /// Each tap's distance in `x` from the row's own place. It wraps around where it is negative.
    pub distances: Vec<usize>,
    /// The axes that some tap leaves, counted from the innermost. Each has, for each position, a bit for each tap inside.
    masks: Vec<(usize, Vec<u32>)>,
    /// The bits of the row that was last looked at.
    inside: Vec<u32>,
}

const BITS: usize = u32::BITS as usize;

impl Stencil {
    pub fn new(rows: &[Axis]) -> Self {
        let count: usize = rows.iter().map(|axis| axis.taps().0.size).product();
        let (words, mut within) = (count.div_ceil(BITS), 1);
        let (mut distances, mut masks) = (vec![0usize; count], Vec::new());
        for (own, axis) in rows.iter().rev().enumerate() {
            let Some(Reach { taps, length, stride }) = axis.reach else { continue };
            let mut mask = vec![0; if axis.leaves() { axis.length.first * words } else { 0 }];
            for (tap, distance) in distances.iter_mut().enumerate() {
                let along = tap / within % taps.size;
                let shift = (along * taps.dilation).wrapping_sub(taps.padding);
                *distance = distance.wrapping_add(shift.wrapping_mul(stride));
                for (position, bits) in mask.chunks_exact_mut(words).enumerate() {
                    bits[tap / BITS] |= u32::from(taps.source(position, along, length).is_some()) << (tap % BITS);
                }
            }
            masks.extend((!mask.is_empty()).then_some((own, mask)));
            within *= taps.size;
        }
        Self { distances, masks, inside: vec![u32::MAX; words] }
    }

    /// Works out which of this row's taps lie inside.
    #[inline(always)]
    pub fn look_at(&mut self, row: &Walk) {
        let words = self.inside.len();
        for (word, inside) in self.inside.iter_mut().enumerate() {
            *inside =
                self.masks.iter().fold(u32::MAX, |bits, (axis, mask)| bits & mask[row.index[*axis] * words + word]);
        }
    }

    /// Where a tap of that row reads, which is `outside` if it does not lie inside.
    #[inline(always)]
    pub fn source(&self, row: &Walk, tap: usize, outside: *mut f32) -> *mut f32 {
        let is_inside = self.inside[tap / BITS] >> (tap % BITS) & 1 != 0;
        std::hint::select_unpredictable(is_inside, row.at[X].wrapping_add(self.distances[tap]), outside)
    }
}
