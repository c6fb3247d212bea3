//! How hardware cuts a product into blocks, each of which one workgroup of product_blocks.wgsl computes.

use crate::plan::{Axis, Kernel, Step, X};

/// A row has a bit for each tap.
pub const MOST_TAPS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    /// The invocations along rows, an even number, and along columns.
    pub down: usize,
    pub across: usize,
    /// The rows, and the vectors of four columns, that each of them computes.
    pub tile_rows: usize,
    pub tile_vectors: usize,
    /// A turn takes four times as many terms.
    pub quads: usize,
}

impl Block {
    const fn new([down, across]: [usize; 2], [tile_rows, tile_vectors]: [usize; 2], quads: usize) -> Self {
        Self { down, across, tile_rows, tile_vectors, quads }
    }

    /// The block that suits a step, if any does.
    pub fn of(step: &Step) -> Option<Self> {
        if !matches!(step.kernel, Kernel::Product(_)) || step.columns.strides[X] != 0 || step.tap_count() > MOST_TAPS {
            return None;
        }
        let rows = Axis::total(&step.rows);
        Some(match step.width() {
            _ if rows.is_fixed() && rows.first < 8 => return None,
            _ if rows.is_fixed() && rows.first <= 36 => Self::new([2, 16], [9, 1], 4),
            ..=16 => Self::new([32, 4], [4, 1], 4),
            ..=32 | 65..=96 => Self::new([16, 8], [8, 1], 4),
            _ => Self::new([16, 8], [8, 2], 4),
        })
    }

    pub fn rows(self) -> usize {
        self.down * self.tile_rows
    }

    pub fn columns(self) -> usize {
        4 * self.across * self.tile_vectors
    }
}
