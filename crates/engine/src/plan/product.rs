//! Convolutions and sums of products as steps of the product kernel.

use fallscope_graph::{Einsum, Taps, Tensor};

use super::{
    Kernel, Product, WEIGHT,
    lower::sliding,
    planner::{Operands, Planner},
    step::Reach,
    view::View,
};
use crate::network::Finish;

/// An operand of a sum of products.
struct Factor {
    /// With a stride for each axis of the result.
    view: View,
    /// The distance between the terms of a sum.
    stride: usize,
}

impl Planner {
    /// A convolution's weight as (taps…, in, out).
    pub fn filter(&mut self, weight: &View, channels: usize, taps: &[Taps]) -> View {
        let shape: Vec<usize> =
            [weight.shape[0], channels].into_iter().chain(taps.iter().map(|own| own.size)).collect();
        let order: Vec<usize> = (2..shape.len()).chain([1, 0]).collect();
        self.reshape(weight, &shape).permuted(&order)
    }

    pub fn conv(&mut self, x: &View, weight: &View, taps: &[Taps], finish: &Finish<View>, shape: &[usize]) -> View {
        let (channels, outputs) = (x.shape[taps.len()], shape[taps.len()]);
        let filter = self.filter(weight, channels, taps);
        if let Some(out) = self.small_conv(x, &filter, taps, finish, shape) {
            return out;
        }
        let terms = filter.shape.iter().product::<usize>() / outputs;
        let filter = self.reshape(&filter, &[terms, outputs]);
        let weight = Factor { stride: filter.strides[0], view: across_columns(&filter, shape.len()) };

        let (x, mut reach) = sliding(&self.dense_rows(x), taps, shape);
        let mut depth = channels;
        // Taps that stay inside and follow one another in memory are simply more channels.
        for (own, &length) in reach.iter_mut().zip(shape).rev().filter(|(own, _)| own.is_some()) {
            let inside = |own: &mut Reach| own.taps.source(length - 1, own.taps.size - 1, own.length).is_some();
            match own.take_if(|own| own.taps.padding == 0 && inside(own) && own.stride * own.taps.dilation == depth) {
                Some(own) => depth *= own.taps.size,
                None => break,
            }
        }
        let x = Factor { view: x.with_axis(taps.len(), outputs, 0), stride: 1 };
        self.product(&x, &weight, depth, &reach, finish, shape)
    }

    /// A convolution of fewer positions than it has taps, as a dense layer, which multiplies no padding.
    fn small_conv(
        &mut self,
        x: &View,
        filter: &View,
        taps: &[Taps],
        finish: &Finish<View>,
        shape: &[usize],
    ) -> Option<View> {
        let (rank, count) = (taps.len(), |lengths: &[usize]| lengths[..taps.len()].iter().product::<usize>());
        // Axes without taps would only repeat the weights.
        let is_small = count(&x.shape) < count(&filter.shape) && count(shape) <= count(&x.shape);
        if !is_small || rank > 2 || taps.iter().any(|own| own.size == 1) || !x.is_dense_from(0) {
            return None;
        }
        let (values, matrix) = (self.values(filter)?, filter.shape[rank] * filter.shape[rank + 1]);
        let tap = |index: &[usize]| {
            taps.iter().enumerate().try_fold(0, |tap, (axis, own)| {
                let reads = |&tap: &usize| own.source(index[axis], tap, x.shape[axis]) == Some(index[rank + axis]);
                Some(tap * own.size + (0..own.size).find(reads)?)
            })
        };
        let pairs = [&shape[..rank], &x.shape[..rank]].concat();
        let chosen = Tensor::from_fn(&pairs, |index| tap(index).map_or(-1.0, |tap| tap as f32));
        let mut dense = Tensor::filled(&[&pairs, &filter.shape[rank..]].concat(), 0.0);
        for (to, tap) in dense.data.chunks_mut(matrix).zip(chosen.data).filter(|(_, tap)| *tap >= 0.0) {
            to.copy_from_slice(&values[tap as usize * matrix..][..matrix]);
        }
        let dense = self.constant(dense);
        Some(self.einsum(&Einsum::new(["ic,kico->ko", "ijc,klijco->klo"][rank - 1]), x, &dense, finish))
    }

    pub fn einsum(&mut self, sum: &Einsum, a: &View, b: &View, finish: &Finish<View>) -> View {
        let shape = sum.lengths(&sum.out, &a.shape, &b.shape);
        let column = sum.out[sum.out.len() - 1];
        let [x, weight] = if sum.b.contains(&column) { [(&sum.a, a), (&sum.b, b)] } else { [(&sum.b, b), (&sum.a, a)] };
        // A constant is rearranged for free, so the other operand decides the order of the terms.
        let leader = if weight.1.is_constant() { x.0 } else { weight.0 };
        let summed: Vec<u8> = leader.iter().copied().filter(|letter| !sum.out.contains(letter)).collect();
        let depth = sum.lengths(&summed, &a.shape, &b.shape).iter().product();

        let [x, weight] = [x, weight].map(|(letters, view)| {
            let axis = |letter: &u8| letters.iter().position(|own| own == letter);
            let leading: Vec<usize> = sum.out[..shape.len() - 1].iter().filter_map(axis).collect();
            let order = leading.iter().copied().chain(summed.iter().chain([&column]).filter_map(axis));
            let lengths = leading.iter().map(|&own| view.shape[own]).chain([depth]);
            let lengths: Vec<usize> = lengths.chain(axis(&column).map(|own| view.shape[own])).collect();
            let mut view = self.reshape(&view.permuted(&order.collect::<Vec<_>>()), &lengths);
            if view.is_constant() {
                view = self.dense_from(&view, 0);
            } else if axis(&column).is_some() {
                view = self.dense_rows(&view);
            }
            let stride = view.strides.remove(leading.len());
            let mut own = view.strides.iter().copied();
            let strides = sum.out.iter().map(|letter| axis(letter).and_then(|_| own.next()).unwrap_or(0)).collect();
            Factor { view: View { shape: shape.clone(), strides, ..view }, stride }
        });
        self.product(&x, &weight, depth, &[], finish, &shape)
    }

    fn product(
        &mut self,
        x: &Factor,
        weight: &Factor,
        depth: usize,
        reach: &[Option<Reach>],
        finish: &Finish<View>,
        shape: &[usize],
    ) -> View {
        let last = shape.len() - 1;
        let finish = finish.map(|view| match view.shape[last] {
            1 => self.dense_rows(&view.with_axis(last, shape[last], 0)),
            _ => self.dense_rows(view),
        });
        let mut product =
            Product { depth, x_stride: x.stride, weight_stride: weight.stride, panel_stride: self.target.panel };
        let out = self.tensor(shape);
        let operands = Operands { out: &out, x: &x.view, weight: Some(&weight.view), finish: &finish, reach };
        let mut step = operands.step(Kernel::Product(product), self.samples);
        if weight.view.is_constant() {
            let batch = step.batch.iter().map(|axis| (axis.length.first, axis.strides[WEIGHT]));
            let matrix = [(depth * step.tap_count(), weight.stride), (step.width(), step.columns.strides[WEIGHT])];
            let (shape, strides) = batch.chain(matrix).unzip();
            let weight = View { shape, strides, ..weight.view };
            if let Some(step) = self.winograd(&step, product, &weight) {
                self.steps.push(step);
                return out;
            }
            let packed = self.pack(weight);
            step.batch.iter_mut().zip(&packed.strides).for_each(|(axis, &stride)| axis.strides[WEIGHT] = stride);
            (product.panel_stride, product.weight_stride) = (packed.strides[step.batch.len()], self.target.panel);
            (step.kernel, step.operands[WEIGHT]) = (Kernel::Product(product), Some((packed.place, 0)));
            step.columns.strides[WEIGHT] = 1;
        }
        self.steps.push(step);
        out
    }

    /// A constant (batch…, term, column) as (batch…, panel, term, column of the panel), which a kernel reads in order.
    pub fn pack(&mut self, weight: View) -> View {
        if let Some(packed) = self.packed.get(&weight) {
            return packed.clone();
        }
        let (batch, &[terms, columns]) = weight.shape.split_last_chunk().expect("a matrix");
        let shape = [batch, &[columns.div_ceil(self.target.panel), terms, self.target.panel]].concat();
        let mut tensor = Tensor::filled(&shape, 0.0);
        let values = self.values(&weight).expect("a constant");
        for (from, to) in
            values.chunks(terms * columns).zip(tensor.data.chunks_mut(shape[batch.len()..].iter().product()))
        {
            for (term, row) in from.chunks(columns).enumerate() {
                for (panel, part) in row.chunks(self.target.panel).enumerate() {
                    to[(panel * terms + term) * self.target.panel..][..part.len()].copy_from_slice(part);
                }
            }
        }
        let packed = self.constant(tensor);
        self.packed.insert(weight, packed.clone());
        packed
    }
}

/// A matrix (term, column) with a stride for each axis of a result of this rank.
fn across_columns(matrix: &View, rank: usize) -> View {
    View { strides: [vec![0; rank - 1], vec![matrix.strides[1]]].concat(), ..matrix.clone() }
}
