//! A dense array of f32.

/// Values in row-major order, with their shape.
#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// As many values as the product of the lengths.
    pub data: Vec<f32>,
}

/// For each axis of a row-major shape, the distance between neighbouring elements.
pub fn strides(shape: &[usize]) -> Vec<usize> {
    (0..shape.len()).map(|axis| shape[axis + 1..].iter().product()).collect()
}

/// Calls `visit` with every index of `shape`, in row-major order.
pub(crate) fn for_each_index(shape: &[usize], mut visit: impl FnMut(&[usize])) {
    let mut index = vec![0; shape.len()];
    for _ in 0..shape.iter().product() {
        visit(&index);
        for (position, &length) in index.iter_mut().zip(shape).rev() {
            *position += 1;
            if *position < length {
                break;
            }
            *position = 0;
        }
    }
}

impl Tensor {
    /// Panics unless `data` fills `shape`.
    pub fn new(shape: impl Into<Vec<usize>>, data: Vec<f32>) -> Self {
        let shape = shape.into();
        assert_eq!(shape.iter().product::<usize>(), data.len(), "values for shape {shape:?}");
        Self { shape, data }
    }

    /// One value throughout.
    pub fn filled(shape: &[usize], value: f32) -> Self {
        Self::new(shape, vec![value; shape.iter().product()])
    }

    /// Each value from its index.
    pub fn from_fn(shape: &[usize], mut value: impl FnMut(&[usize]) -> f32) -> Self {
        let mut data = Vec::with_capacity(shape.iter().product());
        for_each_index(shape, |index| data.push(value(index)));
        Self::new(shape, data)
    }

    /// The value at an index. An axis of length 1 takes any position, which is how tensors broadcast.
    pub fn at(&self, index: impl IntoIterator<Item = usize>) -> f32 {
        let step = |offset, (position, &length)| if length == 1 { offset } else { offset * length + position };
        self.data[index.into_iter().zip(&self.shape).fold(0, step)]
    }

    /// Axis `i` of the result is axis `order[i]` of this.
    pub fn permuted(&self, order: &[usize]) -> Self {
        let strides = strides(&self.shape);
        let shape: Vec<usize> = order.iter().map(|&axis| self.shape[axis]).collect();
        Self::from_fn(&shape, |index| {
            self.data[index.iter().zip(order).map(|(i, &axis)| i * strides[axis]).sum::<usize>()]
        })
    }
}
