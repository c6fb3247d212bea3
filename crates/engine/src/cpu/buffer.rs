//! Memory for the kernels.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};

/// The values in a cache line, and in the widest vector.
const LINE: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([f32; LINE]);

/// Values that start on a cache line, with a spare one behind them: a kernel loads whole vectors even at a row's end.
#[derive(Default)]
pub struct Buffer {
    lines: Vec<CacheLine>,
    length: usize,
}

impl Buffer {
    pub fn zeros(length: usize) -> Self {
        Self { lines: bytemuck::zeroed_vec(length.div_ceil(LINE) + 1), length }
    }

    /// A pointer that may also read the spare line.
    pub fn start(&self) -> *const f32 {
        self.lines.as_ptr().cast()
    }

    /// A pointer that may also write.
    pub fn start_mut(&mut self) -> *mut f32 {
        self.lines.as_mut_ptr().cast()
    }
}

impl From<&[f32]> for Buffer {
    fn from(values: &[f32]) -> Self {
        let mut buffer = Self::zeros(values.len());
        buffer.copy_from_slice(values);
        buffer
    }
}

impl Deref for Buffer {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.lines)[..self.length]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..self.length]
    }
}
