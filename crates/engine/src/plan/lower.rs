//! Turns each kind of layer into steps.

use fallscope_graph::{Einsum, Taps, Tensor};

use super::{
    Kernel, Line,
    planner::{Operands, Planner},
    step::Reach,
    view::View,
};
use crate::network::{Finish, Kind, Splat};

/// The most weights that a mean may have in order to give each channel its own.
const MEAN_WEIGHTS: usize = 4096;

impl Planner {
    /// Adds the steps that compute a layer, and gives its result.
    pub fn layer(&mut self, kind: &Kind, operands: &[View], finish: &Finish<View>, shape: &[usize]) -> View {
        let x = &operands[0];
        match kind {
            Kind::Input(_) => unreachable!("an input is given, not computed"),
            Kind::Copy => self.map(x, finish, shape),
            Kind::Conv(taps) => self.conv(x, &operands[1], taps, finish, shape),
            Kind::MaxPool(taps) => {
                let (out, (x, reach)) = (self.tensor(shape), sliding(&self.dense_rows(x), taps, shape));
                let operands = Operands { out: &out, x: &x, weight: None, finish, reach: &reach };
                self.steps.push(operands.step(Kernel::Map, self.samples));
                out
            }
            Kind::Splat(splat) => self.splat(*splat, x, operands.get(1), finish, shape),
            Kind::Einsum(sum) => self.einsum(sum, x, &operands[1], finish),
            Kind::Distances => self.distances(x, &operands[1], finish, shape),
            Kind::Lines(line, axis) => {
                let mut order: Vec<usize> = (0..shape.len()).collect();
                order.swap(*axis, shape.len() - 1);
                self.lines(*line, &x.permuted(&order), finish).permuted(&order)
            }
            Kind::Mean(axis) => self.mean(x, *axis),
            Kind::Neighbours(count) => {
                // A row's links are 1/√degree, so their maximum is what the column of that number is scaled by.
                let links = self.lines(Line::Links(*count), x, &Finish::NONE);
                let mut order: Vec<usize> = (0..shape.len()).collect();
                order.swap(shape.len() - 2, shape.len() - 1);
                let scale = self.lines(Line::Max, &links, &Finish::NONE).permuted(&order);
                self.map(&links, &Finish { scale: Some(scale), ..Finish::NONE }, shape)
            }
            Kind::Concat(axis) => self.concat(*axis, operands, finish),
            Kind::Gather(axis, positions) => self.gather(x, *axis, positions),
            Kind::Reshape => self.reshape(x, shape),
            Kind::Permute(order) => x.permuted(order),
        }
    }

    pub fn concat(&mut self, axis: usize, parts: &[View], finish: &Finish<View>) -> View {
        let mut shape = parts[0].shape.clone();
        shape[axis] = parts.iter().map(|part| part.shape[axis]).sum();
        let (out, mut start) = (self.tensor(&shape), 0);
        for part in parts {
            let own = start..start + part.shape[axis];
            start = own.end;
            self.copy(part, &finish.map(|view| view.broadcast(&shape).slice(axis, own.clone())), &out.slice(axis, own));
        }
        out
    }

    /// Evenly spaced positions are a view. Any others are picked by a product with ones and zeros.
    fn gather(&mut self, x: &View, axis: usize, positions: &[Option<usize>]) -> View {
        let first = positions[0].unwrap_or(0);
        let distance = positions.get(1).copied().flatten().map_or(1, |second| second.saturating_sub(first));
        if positions.iter().enumerate().all(|(i, &position)| position == Some(first + i * distance)) {
            return x.slice(axis, first..first + 1).with_axis(axis, positions.len(), distance * x.strides[axis]);
        }
        let picks = |index: &[usize]| f32::from(positions[index[0]] == Some(index[1]));
        self.mix(x, axis, Tensor::from_fn(&[positions.len(), x.shape[axis]], picks))
    }

    /// A mean is a product with one row. Where each channel has weights of its own, the samples are its rows instead.
    fn mean(&mut self, x: &View, axis: usize) -> View {
        let (length, last) = (x.shape[axis], x.last_axis());
        let (share, channels) = (1.0 / length as f32, x.shape[last]);
        if length == 1 {
            return x.clone();
        }
        let by_channel = axis != last && length * channels <= MEAN_WEIGHTS;
        self.mix(x, axis, Tensor::filled(&[1, length, channels][..2 + usize::from(by_channel)], share))
    }

    /// Multiplies each line along `axis` by a matrix (to, from), or (to, from, channel).
    fn mix(&mut self, x: &View, axis: usize, matrix: Tensor) -> View {
        let letters: Vec<u8> = (0..x.shape.len() as u8).collect();
        let mut out = letters.clone();
        out[axis] = u8::MAX;
        let b = [u8::MAX, axis as u8, x.last_axis() as u8][..matrix.shape.len()].to_vec();
        let matrix = self.constant(matrix);
        self.einsum(&Einsum { a: letters, b, out }, x, &matrix, &Finish::NONE)
    }

    fn lines(&mut self, line: Line, x: &View, finish: &Finish<View>) -> View {
        let (x, mut shape) = (self.dense_rows(x), x.shape.clone());
        if matches!(line, Line::LogSumExp | Line::Max) {
            shape[x.last_axis()] = 1;
        }
        let out = self.tensor(&shape);
        let operands = Operands { out: &out, x: &x, weight: None, finish, reach: &[] };
        self.steps.push(operands.step(Kernel::Lines(line, x.shape[x.last_axis()]), self.samples));
        out
    }

    fn distances(&mut self, x: &View, basis: &View, finish: &Finish<View>, shape: &[usize]) -> View {
        let (x, points) = (self.dense_from(x, 1), x.shape[1]);
        let weight = View { strides: vec![0, 1], ..self.dense_from(&basis.permuted(&[1, 2, 0]), 0) };
        let (out, x) = (self.tensor(shape), View { strides: vec![x.strides[0], 0], ..x });
        let operands = Operands { out: &out, x: &x, weight: Some(&weight), finish, reach: &[] };
        self.steps.push(operands.step(Kernel::Distances(points), self.samples));
        out
    }

    fn splat(&mut self, splat: Splat, x: &View, weight: Option<&View>, finish: &Finish<View>, shape: &[usize]) -> View {
        let (x, joints) = (self.dense_from(x, 1), x.shape[1]);
        let weight = match weight {
            Some(weight) => self.filter(weight, joints, &splat.taps),
            None => self.constant(Tensor::from_fn(&[joints, joints], |index| f32::from(index[0] == index[1]))),
        };
        let weight = View { strides: vec![0, 0, 0, 1], ..self.dense_from(&weight, 0) };
        let (out, x) = (self.tensor(shape), View { strides: vec![x.strides[0], 0, 0, 0], ..x });
        let operands = Operands { out: &out, x: &x, weight: Some(&weight), finish, reach: &[] };
        self.steps.push(operands.step(Kernel::Splat(splat, joints), self.samples));
        out
    }
}

/// `x` with the strides of the outputs that these taps give, and what each output reads.
pub fn sliding(x: &View, taps: &[Taps], shape: &[usize]) -> (View, Vec<Option<Reach>>) {
    let mut view = x.clone();
    let reach = |(axis, &taps): (usize, &Taps)| {
        let (length, stride) = (x.shape[axis], x.strides[axis]);
        view.strides[axis] *= taps.stride;
        let is_point = taps.size == 1 && taps.padding == 0 && (shape[axis] - 1) * taps.stride < length;
        (!is_point).then_some(Reach { taps, length, stride })
    };
    let reach = taps.iter().enumerate().map(reach).collect();
    (view, reach)
}
