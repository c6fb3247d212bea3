//! Strided views of memory, and lengths that grow with the number of windows.

use std::ops::Range;

use fallscope_graph::strides;
use serde::{Deserialize, Serialize};

/// A length that is `first` for one granule of windows and grows by `each` with every further one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Count {
    pub first: usize,
    pub each: usize,
    pub granule: usize,
}

impl Count {
    pub const WINDOWS: Self = Self { first: 1, each: 1, granule: 1 };

    pub const fn fixed(length: usize) -> Self {
        Self { first: length, each: 0, granule: 1 }
    }

    pub fn at(self, windows: usize) -> usize {
        self.first + (windows / self.granule - 1) * self.each
    }

    pub fn times(self, factor: usize) -> Self {
        Self { first: self.first * factor, each: self.each * factor, ..self }
    }

    pub fn is_fixed(self) -> bool {
        self.each == 0
    }
}

/// A piece of memory. Until slots are assigned, every tensor has a slot of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Place {
    Slot(usize),
    Constant(usize),
}

/// Samples of one shape. A sample is usually a window; their number is the business of whoever reads the view.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct View {
    pub place: Place,
    pub offset: usize,
    /// The distance between samples, which is 0 for a constant.
    pub pitch: usize,
    pub shape: Vec<usize>,
    pub strides: Vec<usize>,
}

impl View {
    /// All of `place`, in row-major order.
    pub fn whole(place: Place, shape: &[usize]) -> Self {
        let pitch = if matches!(place, Place::Slot(_)) { shape.iter().product() } else { 0 };
        Self { place, offset: 0, pitch, shape: shape.to_vec(), strides: strides(shape) }
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.place, Place::Constant(_))
    }

    /// Whether each sample is contiguous from this axis on.
    pub fn is_dense_from(&self, axis: usize) -> bool {
        let expected = strides(&self.shape);
        (axis..self.shape.len()).all(|axis| self.shape[axis] == 1 || self.strides[axis] == expected[axis])
    }

    pub fn last_axis(&self) -> usize {
        self.shape.len() - 1
    }

    pub fn slice(&self, axis: usize, positions: Range<usize>) -> Self {
        let offset = self.offset + positions.start * self.strides[axis];
        Self { offset, ..self.with_axis(axis, positions.len(), self.strides[axis]) }
    }

    pub fn with_axis(&self, axis: usize, length: usize, stride: usize) -> Self {
        let mut view = self.clone();
        (view.shape[axis], view.strides[axis]) = (length, stride);
        view
    }

    /// Axis `i` of the result is axis `order[i]`.
    pub fn permuted(&self, order: &[usize]) -> Self {
        let pick = |values: &[usize]| order.iter().map(|&axis| values[axis]).collect();
        Self { shape: pick(&self.shape), strides: pick(&self.strides), ..*self }
    }

    /// Repeats the axes of length 1.
    pub fn broadcast(&self, shape: &[usize]) -> Self {
        let strides =
            self.shape.iter().zip(&self.strides).map(|(&length, &stride)| if length == 1 { 0 } else { stride });
        Self { shape: shape.to_vec(), strides: strides.collect(), ..*self }
    }

    /// The same elements in another shape, if strides can express that.
    pub fn reshaped(&self, shape: &[usize]) -> Option<Self> {
        let axes = self.shape.iter().copied().zip(self.strides.iter().copied());
        let mut axes = axes.rev().filter(|&(length, _)| length > 1);
        // Evenly spaced elements that no new axis has taken yet.
        let (mut left, mut stride) = (1, 1);
        let mut strides = vec![0; shape.len()];
        for (own, &wanted) in strides.iter_mut().zip(shape).rev() {
            while left % wanted != 0 {
                let (length, next) = axes.next()?;
                if left == 1 {
                    stride = next;
                } else if next != stride * left {
                    return None;
                }
                left *= length;
            }
            *own = stride;
            (left, stride) = (left / wanted, stride * wanted);
        }
        Some(Self { shape: shape.to_vec(), strides, ..*self })
    }

    /// Appends one sample's elements, in row-major order.
    pub fn read(&self, memory: &[f32], values: &mut Vec<f32>) {
        fn visit(memory: &[f32], shape: &[usize], strides: &[usize], values: &mut Vec<f32>) {
            match shape {
                [length] => values.extend((0..*length).map(|i| memory[i * strides[0]])),
                _ => (0..shape[0]).for_each(|i| visit(&memory[i * strides[0]..], &shape[1..], &strides[1..], values)),
            }
        }
        visit(&memory[self.offset..], &self.shape, &self.strides, values);
    }
}
