//! Steps through the combinations of some axes, and through the taps of a row.

use super::Pointers;
use crate::plan::{Axis, MOST_AXES, ROLES};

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

/// A step's taps, in the order of its weights. Arithmetic wraps, so positions before the first come out as huge.
pub struct Stencil {
    /// Each tap's distance in `x` from the row's own place.
    pub distances: Vec<usize>,
    /// Each tap's distance in positions along each axis, innermost first.
    shifts: Vec<[usize; MOST_AXES]>,
    strides: [usize; MOST_AXES],
    limits: [usize; MOST_AXES],
    /// Whether any tap of any row lies outside.
    leaves: bool,
}

impl Stencil {
    pub fn new(rows: &[Axis]) -> Self {
        let mut taps = vec![(0usize, [0; MOST_AXES])];
        let (mut strides, mut limits, mut leaves) = ([0; MOST_AXES], [1; MOST_AXES], false);
        for (own, axis) in rows.iter().rev().enumerate() {
            let Some(reach) = axis.reach else { continue };
            (strides[own], limits[own], leaves) = (reach.taps.stride, reach.length, leaves || axis.leaves());
            let shifts = (0..reach.taps.size).map(|tap| (tap * reach.taps.dilation).wrapping_sub(reach.taps.padding));
            let shifted = |shift: usize| {
                taps.iter().map(move |&(distance, mut shifts)| {
                    shifts[own] = shift;
                    (distance.wrapping_add(shift.wrapping_mul(reach.stride)), shifts)
                })
            };
            taps = shifts.flat_map(shifted).collect();
        }
        let (distances, shifts) = taps.into_iter().unzip();
        Self { distances, shifts, strides, limits, leaves }
    }

    #[inline(always)]
    pub fn is_inside(&self, row: &Walk, tap: usize) -> bool {
        let inside = |axis: usize| {
            (row.index[axis] * self.strides[axis]).wrapping_add(self.shifts[tap][axis]) < self.limits[axis]
        };
        (0..MOST_AXES).fold(true, |all, axis| all & inside(axis))
    }

    /// Whether all of the row's taps lie inside.
    #[inline(always)]
    pub fn is_interior(&self, row: &Walk) -> bool {
        !self.leaves || self.is_inside(row, 0) && self.is_inside(row, self.shifts.len() - 1)
    }
}
