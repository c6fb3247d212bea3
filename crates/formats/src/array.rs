//! An array that stays in its file until some of it is asked for.

use std::ops::Range;

use crate::{Dtype, Element, Error, Input, Result};

/// Bytes converted at a time, so that a large array is never in memory twice.
const CHUNK: usize = 4 << 20;

/// An n-dimensional array in a file.
#[derive(Clone, Debug)]
pub struct Array {
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// The type of the elements.
    pub dtype: Dtype,
    /// The axes from the slowest in the file to the fastest: ascending for C order, descending for Fortran's.
    order: Vec<usize>,
    payload: Payload,
}

/// Where an array's bytes are.
#[derive(Clone, Debug)]
pub(crate) enum Payload {
    Raw(Input),
    /// UTF-8 text with one character for each byte, as pickle protocol 2 keeps bytes.
    Latin1(Input),
}

impl Payload {
    pub(crate) fn raw(&self) -> Result<Input> {
        match self {
            Self::Raw(input) => Ok(input.clone()),
            Self::Latin1(input) => {
                let text = String::from_utf8(input.bytes()?).map_err(Error::new)?;
                Ok(Input::from_bytes(&input.path, text.chars().map(|byte| byte as u8).collect::<Vec<_>>()))
            }
        }
    }
}

impl Array {
    /// Checks the shape against the bytes that there are.
    pub(crate) fn new(shape: Vec<usize>, dtype: Dtype, fortran: bool, payload: Payload) -> Result<Self> {
        let (Payload::Raw(input) | Payload::Latin1(input)) = &payload;
        // Empty axes count as 1 here, so that no product of axes can overflow later.
        let room = shape.iter().try_fold(dtype.size as u64, |bytes, &axis| bytes.checked_mul(axis.max(1) as u64));
        let mut order: Vec<_> = (0..shape.len()).collect();
        if fortran {
            order.reverse();
        }
        match room.map(|room| if shape.contains(&0) { 0 } else { room }) {
            Some(needed) if needed <= input.len() => Ok(Self { shape, dtype, order, payload }),
            _ => Err(Error::new(format!(
                "the file is cut short: an array of shape {} and type {dtype} does not fit in {} bytes",
                shape_text(&shape),
                input.len()
            ))
            .remedy("copy or save it again")),
        }
    }

    /// An array over values in memory, in C order.
    pub fn from_values<T: Element>(shape: Vec<usize>, values: &[T]) -> Result<Self> {
        let bytes = Input::from_bytes("", bytemuck::cast_slice(values));
        Self::new(shape, Dtype::parse(T::CODE)?, false, Payload::Raw(bytes))
    }

    /// Makes the old axis `order[i]` axis `i`. `None` if that is not a permutation of the axes.
    pub(crate) fn permute(&mut self, order: &[usize]) -> Option<()> {
        let places = Some(inverse(order)).filter(|places| [places.len(), order.len()] == [self.shape.len(); 2])?;
        self.shape = order.iter().map(|&axis| self.shape[axis]).collect();
        self.order.iter_mut().for_each(|axis| *axis = places[*axis]);
        Some(())
    }

    /// The same array with more axes of length 1, or fewer. `None` if any other axis differs.
    pub(crate) fn reshaped(&self, shape: &[usize]) -> Option<Self> {
        let axes = |shape: &[usize]| (0..shape.len()).partition::<Vec<_>, _>(|&axis| shape[axis] != 1);
        let ((old, _), (new, mut order)) = (axes(&self.shape), axes(shape));
        if !old.iter().map(|&axis| self.shape[axis]).eq(new.iter().map(|&axis| shape[axis])) {
            return None;
        }
        order.extend(self.order.iter().filter_map(|axis| Some(new[old.iter().position(|own| own == axis)?])));
        Some(Self { shape: shape.to_vec(), order, ..self.clone() })
    }

    /// The same array in a form that is cheap to read many small blocks of.
    pub(crate) fn decoded(&self) -> Result<Self> {
        Ok(Self { payload: Payload::Raw(self.payload.raw()?), ..self.clone() })
    }

    /// Each run of equal whole numbers, with its length.
    pub fn runs(&self) -> Result<Vec<(i64, usize)>> {
        Ok(self.to_i64()?.chunk_by(i64::eq).map(|run| (run[0], run.len())).collect())
    }

    /// The number of elements.
    pub fn count(&self) -> u64 {
        self.shape.iter().map(|&axis| axis as u64).product()
    }

    /// Every element, in C order.
    pub fn to_f32(&self) -> Result<Vec<f32>> {
        self.select(&self.whole())
    }

    /// Every element, in C order.
    pub fn to_f64(&self) -> Result<Vec<f64>> {
        self.numbers(&self.whole(), |float| float, |int| int as f64)
    }

    /// Every element, in C order. Fractions are dropped.
    pub fn to_i64(&self) -> Result<Vec<i64>> {
        self.numbers(&self.whole(), |float| float as i64, |int| int)
    }

    /// Every element of a one-dimensional array of text.
    pub fn to_strings(&self) -> Result<Vec<String>> {
        let bytes = self.payload.raw()?.slice(0, self.count() * self.dtype.size as u64)?.bytes()?;
        Ok(bytes.chunks_exact(self.dtype.size).map(|element| self.dtype.text(element)).collect())
    }

    /// The block with one range on each axis, in C order. Only its bytes are read.
    pub fn select(&self, ranges: &[Range<usize>]) -> Result<Vec<f32>> {
        self.numbers(ranges, |float| float as f32, |int| int as f32)
    }

    /// The whole of each axis.
    pub fn whole(&self) -> Vec<Range<usize>> {
        self.shape.iter().map(|&axis| 0..axis).collect()
    }

    fn numbers<T: Copy>(
        &self,
        ranges: &[Range<usize>],
        float: impl Fn(f64) -> T + Copy,
        int: impl Fn(i64) -> T + Copy,
    ) -> Result<Vec<T>> {
        let count: u64 = ranges.iter().map(|range| range.len() as u64).product();
        let mut values = Vec::new();
        if usize::try_from(count).ok().and_then(|count| values.try_reserve_exact(count).ok()).is_none() {
            return Err(Error::new(format!("{count} numbers do not fit in memory")).remedy("split the recording"));
        }
        if count == 0 {
            return Ok(values);
        }
        let axes: Vec<_> = self.order.iter().map(|&axis| (self.shape[axis], ranges[axis].clone())).collect();
        let (input, size) = (self.payload.raw()?, self.dtype.size as u64);
        let mut buffer = Vec::new();
        for run in runs(&axes) {
            for offset in (run.start * size..run.end * size).step_by(CHUNK) {
                buffer.resize((run.end * size - offset).min(CHUNK as u64) as usize, 0);
                input.read_at(offset, &mut buffer)?;
                self.dtype.decode(&buffer, &mut values, float, int)?;
            }
        }
        let stored: Vec<_> = axes.iter().map(|(_, range)| range.len()).collect();
        Ok(transpose(values, &stored, &inverse(&self.order)))
    }
}

/// For each number of a permutation, in ascending order, its place.
fn inverse(permutation: &[usize]) -> Vec<usize> {
    (0..permutation.len()).filter_map(|axis| permutation.iter().position(|&own| own == axis)).collect()
}

/// The stretches of consecutive elements that make up a block, given each axis's length and range.
fn runs(axes: &[(usize, Range<usize>)]) -> impl Iterator<Item = Range<u64>> {
    let last_cut = axes.iter().rposition(|(length, range)| range.len() != *length).unwrap_or(0);
    let (outer, inner) = axes.split_at(last_cut);
    let step: u64 = inner.iter().skip(1).map(|(length, _)| *length as u64).product();
    let (length, cut) = inner.first().cloned().unwrap_or((1, 0..1));
    (0..outer.iter().map(|(_, range)| range.len()).product()).map(move |mut index: usize| {
        let (mut first, mut stride) = (0, step * length as u64);
        for (length, range) in outer.iter().rev() {
            first += (range.start + index % range.len()) as u64 * stride;
            (index, stride) = (index / range.len(), stride * *length as u64);
        }
        first + cut.start as u64 * step..first + cut.end as u64 * step
    })
}

/// The values of a C-order block whose axis `i` is to be the old axis `order[i]`.
pub(crate) fn transpose<T: Copy>(values: Vec<T>, shape: &[usize], order: &[usize]) -> Vec<T> {
    if order.iter().filter(|&&axis| shape[axis] != 1).is_sorted() || values.is_empty() {
        return values;
    }
    let axes: Vec<_> = order.iter().map(|&axis| (shape[axis], shape[axis + 1..].iter().product())).collect();
    gather(&values, &axes)
}

/// The elements of a strided view in C order, given each axis's length and stride. The view must lie in `values`.
pub(crate) fn gather<T: Copy>(values: &[T], axes: &[(usize, usize)]) -> Vec<T> {
    fn walk<T: Copy>(values: &[T], axes: &[(usize, usize)], out: &mut Vec<T>) {
        match *axes {
            [] => out.push(values[0]),
            [(length, stride)] => out.extend((0..length).map(|index| values[index * stride])),
            [(length, stride), ref inner @ ..] => (0..length).for_each(|at| walk(&values[at * stride..], inner, out)),
        }
    }
    let count = axes.iter().map(|(length, _)| length).product();
    let mut out = Vec::with_capacity(count);
    if count > 0 {
        walk(values, axes, &mut out);
    }
    out
}

/// A shape as NumPy prints it.
pub fn shape_text(shape: &[usize]) -> String {
    let axes: Vec<_> = shape.iter().map(usize::to_string).collect();
    format!("({}{})", axes.join(", "), if shape.len() == 1 { "," } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Shaped (2, 3, 4), where the element at (i, j, k) is the decimal number ijk.
    fn digits(fortran: bool) -> Array {
        let at = |n: i32| if fortran { (n % 2, n / 2 % 3, n / 6) } else { (n / 12, n / 4 % 3, n % 4) };
        let values: Vec<i32> = (0..24).map(at).map(|(i, j, k)| 100 * i + 10 * j + k).collect();
        let order = if fortran { vec![2, 1, 0] } else { vec![0, 1, 2] };
        Array { order, ..Array::from_values(vec![2, 3, 4], &values).unwrap() }
    }

    #[test]
    fn a_block_comes_out_in_c_order_from_either_order() {
        for fortran in [false, true] {
            let array = digits(fortran);
            assert_eq!(array.select(&[0..2, 1..3, 2..3]).unwrap(), [12., 22., 112., 122.]);
            assert_eq!(array.select(&[1..2, 2..3, 0..4]).unwrap(), [120., 121., 122., 123.]);
            assert_eq!(array.to_i64().unwrap()[..6], [0, 1, 2, 3, 10, 11]);
        }
    }

    #[test]
    fn a_shape_that_needs_more_bytes_than_there_are_is_refused() {
        for shape in [vec![3], vec![usize::MAX, usize::MAX], vec![0, usize::MAX, usize::MAX]] {
            assert!(Array::from_values(shape, &[1f32, 2.]).unwrap_err().cause.contains("cut short"));
        }
    }
}
