//! Runs a graph's operations on burn's tensors, for a whole batch, so that burn can differentiate them.
//!
//! A value is kept as (sample, element), and each operation views it in the shape that it needs. A value that depends
//! on no input has one row.

use std::{collections::HashMap, ops::Range};

use burn::tensor::{Device, Int, Slice, Tensor, TensorData, activation, module, ops::ConvOptions};
use fallscope_graph::{self as graph, Binary, Einsum, Graph, NORM_EPSILON, Node, NodeId, Op, Reduce, Taps, Unary};

use crate::{
    device::{download, upload},
    random::Random,
};

/// The most axes that a value has, its samples included.
const RANK: usize = 6;

/// Parameters by key, each as one row.
pub type Params = HashMap<String, Tensor<2>>;

/// Whether a pass is for learning.
pub enum Mode<'a> {
    /// Dropout draws from this, and batch norms use the batch's statistics and move their own this share of the way.
    Train(&'a mut Random, f32),
    /// As the engine runs the graph.
    #[cfg_attr(not(test), expect(dead_code, reason = "trained models are run by the engine"))]
    Infer,
}

#[derive(Clone)]
struct Value<'g> {
    rows: Tensor<2>,
    shape: &'g [usize],
}

/// The graph's outputs for inputs shaped (sample, element). Training updates the norms' statistics in `params`.
pub fn run(graph: &Graph, params: &mut Params, inputs: &[Tensor<2>], mut mode: Mode) -> Vec<Tensor<2>> {
    let (device, varying) = (inputs[0].device(), graph.varying());
    let mut values: Vec<Value> = Vec::with_capacity(graph.nodes.len());
    for node in &graph.nodes {
        let operands: Vec<_> = node.operands.iter().map(|&id| values[id].clone()).collect();
        let rows = match (&node.op, &mut mode) {
            (Op::Input(number), _) => inputs[*number].clone(),
            (Op::Param(key), _) => params[key].clone(),
            (Op::Dropout(probability), Mode::Train(random, _)) => {
                let (dims, kept) = (operands[0].rows.dims(), 1.0 - probability);
                let mask = (0..dims[0] * dims[1]).map(|_| f32::from(random.chance(kept)) / kept).collect();
                operands[0].rows.clone() * upload(mask, dims, &device)
            }
            // A value that no input reaches, such as an empty second person, is no sample of the data. It is normalised as
            // it will be afterwards, and leaves the statistics alone.
            (Op::BatchNorm(axis), Mode::Train(_, share)) if varying[node.operands[0]] => {
                let (output, statistics) = batch_norm_train(&operands, *axis);
                for (&id, batch) in node.operands[3..].iter().zip(statistics) {
                    follow(graph, id, batch.unsqueeze(), *share, params);
                }
                output
            }
            _ => operation(node, &operands, &device),
        };
        values.push(Value { rows, shape: &node.shape });
    }
    graph.outputs.iter().map(|&(_, id)| values[id].rows.clone()).collect()
}

/// Moves a norm's running statistic, which is a parameter or a slice of one, towards the batch's.
fn follow(graph: &Graph, statistic: NodeId, batch: Tensor<2>, share: f32, params: &mut Params) {
    let node = &graph.nodes[statistic];
    let (whole, first) = match &node.op {
        Op::Gather(_, positions) => (&graph.nodes[node.operands[0]], positions[0].unwrap_or(0)),
        _ => (node, 0),
    };
    let Op::Param(key) = &whole.op else { panic!("a norm's statistics are parameters") };
    let (running, part) = (params[key].clone().without_autodiff(), [0..1, first..first + node.shape[0]]);
    let moved = running.clone().slice(part.clone()) * (1.0 - share) + batch.without_autodiff() * share;
    params.insert(key.clone(), running.slice_assign(part, moved).autodiff());
}

fn count(shape: &[usize]) -> usize {
    shape.iter().product()
}

fn as_rows<const D: usize>(tensor: Tensor<D>, samples: usize) -> Tensor<2> {
    let elements = count(&tensor.dims()) / samples;
    tensor.reshape([samples, elements])
}

impl Value<'_> {
    fn samples(&self) -> usize {
        self.rows.dims()[0]
    }

    /// As (samples and earlier axes, `axis`, later axes).
    fn around(&self, axis: usize) -> Tensor<3> {
        let (before, after) = (count(&self.shape[..axis]), count(&self.shape[axis + 1..]));
        self.rows.clone().reshape([self.samples() * before, self.shape[axis], after])
    }

    fn vector(&self) -> Tensor<1> {
        self.rows.clone().reshape([count(self.shape)])
    }

    /// With all its axes after the samples, and axes of length 1 behind them.
    fn unfolded(&self) -> Tensor<RANK> {
        let mut dims = [1; RANK];
        dims[0] = self.samples();
        dims[1..=self.shape.len()].copy_from_slice(self.shape);
        self.rows.clone().reshape(dims)
    }

    fn permuted(&self, order: &[usize]) -> Tensor<2> {
        if order.is_sorted() {
            return self.rows.clone();
        }
        let moved = |axis: usize| axis.checked_sub(1).and_then(|own| order.get(own)).map_or(axis, |from| from + 1);
        as_rows(self.unfolded().permute(std::array::from_fn::<_, RANK, _>(moved)), self.samples())
    }

    fn for_samples(&self, samples: usize) -> Self {
        Self { rows: self.rows.clone().expand([samples, count(self.shape)]), shape: self.shape }
    }
}

fn operation(node: &Node, operands: &[Value], device: &Device) -> Tensor<2> {
    let samples = operands.iter().map(Value::samples).max().unwrap_or(1);
    let x = || &operands[0];
    let epsilon = f64::from(NORM_EPSILON);
    match &node.op {
        Op::Input(_) | Op::Param(_) => unreachable!("given, not computed"),
        Op::Constant(tensor) => upload(tensor.data.clone(), [1, tensor.data.len()], device),
        Op::Reshape | Op::Dropout(_) => x().rows.clone(),
        Op::Permute(order) => x().permuted(order),
        Op::Conv(taps) if taps.len() == 3 && taps.iter().any(|taps| taps.size > 1) => {
            as_rows(conv_in_volume(x(), &operands[1], operands.get(2), taps), samples)
        }
        Op::Conv(taps) => as_rows(conv(x(), &operands[1], operands.get(2), taps), samples),
        Op::MaxPool(taps) if is_picture(taps) => {
            let read = (0..taps[0].size * taps[1].size).map(|tap| picked(x(), taps, tap..tap + 1, f32::MIN));
            as_rows(read.reduce(Tensor::max_pair).expect("at least one tap"), samples)
        }
        Op::MaxPool(taps) => {
            let largest = |read: Vec<_>| read.into_iter().reduce(Tensor::max_pair).expect("at least one tap");
            as_rows(slide(x(), taps, f32::MIN, largest), samples)
        }
        Op::BatchNorm(axis) => {
            let [weight, bias, mean, variance] = [1, 2, 3, 4].map(|position| operands[position].vector());
            as_rows(module::batch_norm(x().around(*axis), weight, bias, mean, variance, epsilon), samples)
        }
        Op::LayerNorm => {
            let rows = x().around(node.shape.len() - 1).squeeze_dim::<2>(2);
            as_rows(module::layer_norm(rows, operands[1].vector(), Some(operands[2].vector()), epsilon), samples)
        }
        Op::Einsum(sum) => einsum(sum, x(), &operands[1]),
        Op::Unary(Unary::Relu) => activation::relu(x().rows.clone()),
        Op::Unary(Unary::Gelu) => activation::gelu(x().rows.clone()),
        Op::Unary(Unary::Tanh) => x().rows.clone().tanh(),
        Op::Unary(Unary::Sigmoid) => activation::sigmoid(x().rows.clone()),
        Op::Binary(function) if x().shape == operands[1].shape => {
            binary(*function, x().rows.clone(), operands[1].rows.clone())
        }
        Op::Binary(function) => as_rows(binary(*function, x().unfolded(), operands[1].unfolded()), samples),
        Op::Reduce(Reduce::Mean, axis) => as_rows(x().around(*axis).mean_dim(1), samples),
        Op::Reduce(Reduce::LogSumExp, axis) => as_rows(log_sum_exp(x().around(*axis), 1), samples),
        Op::Softmax(axis) => as_rows(activation::softmax(x().around(*axis), 1), samples),
        Op::Concat(axis) => {
            let parts = operands.iter().map(|part| part.for_samples(samples).around(*axis)).collect();
            as_rows(Tensor::cat(parts, 1), samples)
        }
        Op::Gather(axis, positions) => as_rows(gather(x().around(*axis), positions), samples),
        // No gradient passes through these three, so the plain evaluator serves.
        Op::Neighbours(_) | Op::Heatmaps { .. } | Op::Distances => {
            let fixed = operands.get(1).map(|basis| graph::Tensor::new(basis.shape, download(basis.rows.clone())));
            let evaluate = |sample: &[f32]| {
                let own = graph::Tensor::new(x().shape, sample.to_vec());
                graph::evaluate::op(&node.op, &[&own].into_iter().chain(&fixed).collect::<Vec<_>>(), &node.shape).data
            };
            let values = download(x().rows.clone()).chunks(count(x().shape)).flat_map(evaluate).collect();
            upload(values, [samples, count(&node.shape)], device)
        }
    }
}

/// `log Σ exp` along an axis, which stays with length 1.
pub fn log_sum_exp<const D: usize>(x: Tensor<D>, axis: usize) -> Tensor<D> {
    let largest = x.clone().detach().max_dim(axis);
    (x - largest.clone()).exp().sum_dim(axis).log() + largest
}

fn binary<const D: usize>(function: Binary, a: Tensor<D>, b: Tensor<D>) -> Tensor<D> {
    match function {
        Binary::Add => a + b,
        Binary::Sub => a - b,
        Binary::Mul => a * b,
    }
}

/// The result, and the batch's mean and unbiased variance.
fn batch_norm_train(operands: &[Value], axis: usize) -> (Tensor<2>, [Tensor<1>; 2]) {
    let (x, weight, bias) = (operands[0].around(axis), operands[1].vector(), operands[2].vector());
    let [before, _, after] = x.dims();
    let unbiased = (before * after) as f32 / (before * after - 1).max(1) as f32;
    let epsilon = f64::from(NORM_EPSILON);
    let (output, mean, variance) = if after == 1 {
        let result = module::batch_norm_train(x.squeeze_dim::<2>(2), weight, bias, epsilon);
        (result.output.unsqueeze_dim(2), result.mean, result.variance)
    } else {
        let result = module::batch_norm_train(x, weight, bias, epsilon);
        (result.output, result.mean, result.variance)
    };
    (as_rows::<3>(output, operands[0].samples()), [mean, variance * unbiased])
}

fn gather(x: Tensor<3>, positions: &[Option<usize>]) -> Tensor<3> {
    let [before, length, after] = x.dims();
    if let Some(&Some(first)) = positions.first()
        && positions.iter().zip(first..).all(|(&position, next)| position == Some(next))
    {
        return x.narrow(1, first, positions.len());
    }
    let device = x.device();
    let indices: Vec<i32> = positions.iter().map(|position| position.unwrap_or(length) as i32).collect();
    let indices = Tensor::<1, Int>::from_data(TensorData::new(indices, [positions.len()]), &device);
    Tensor::cat(vec![x, Tensor::zeros([before, 1, after], &device)], 1).select(1, indices)
}

/// Along each axis, from the last to the first, has `join` make one tensor of what the taps read. Those tensors are
/// (samples and earlier axes, outputs, later axes, channels).
fn slide(x: &Value, taps: &[Taps], outside: f32, join: impl Fn(Vec<Tensor<4>>) -> Tensor<4>) -> Tensor<4> {
    let channels = x.shape[taps.len()];
    let mut result = x.rows.clone().reshape([x.samples() * count(x.shape) / channels, 1, 1, channels]);
    for (taps, &length) in taps.iter().zip(x.shape).rev() {
        let [rows, outputs, later, channels] = result.dims();
        let (before, after) = (rows / length, outputs * later);
        result = result.reshape([before, length, after, channels]);
        if *taps == Taps::POINT {
            continue;
        }
        if taps.padding > 0 {
            let margin = Tensor::full([before, taps.padding, after, channels], outside, &result.device());
            result = Tensor::cat(vec![margin.clone(), result, margin], 1);
        }
        let read = |tap: usize| {
            let first = tap * taps.dilation;
            let end = first + (taps.outputs(length) - 1) * taps.stride + 1;
            result.clone().slice_dim(1, Slice::new(first as isize, Some(end as isize), taps.stride as isize))
        };
        result = join((0..taps.size).map(read).collect());
    }
    result
}

/// Whether taps move along both axes of a picture.
fn is_picture(taps: &[Taps]) -> bool {
    taps.len() == 2 && !taps.contains(&Taps::POINT)
}

/// What some taps read of a picture, as (samples and outputs and taps, channels). One look-up of rows, and one sum for
/// its gradient, takes a fraction of the time of [`slide`]'s slices and joins.
fn picked(x: &Value, taps: &[Taps], wanted: Range<usize>, outside: f32) -> Tensor<2> {
    let (&[height, width, channels], &[down, across]) = (x.shape, taps) else { unreachable!("a picture") };
    let mut sources = Vec::new();
    for (row, column) in (0..down.outputs(height)).flat_map(|row| (0..across.outputs(width)).map(move |c| (row, c))) {
        let source = |tap: usize| {
            Some(
                down.source(row, tap / across.size, height)? * width
                    + across.source(column, tap % across.size, width)?,
            )
        };
        sources.extend(wanted.clone().map(source));
    }
    let (positions, device) = (x.samples() * height * width, x.rows.device());
    let mut rows = x.rows.clone().reshape([positions, channels]);
    if sources.contains(&None) {
        rows = Tensor::cat(vec![rows, Tensor::full([1, channels], outside, &device)], 0);
    }
    let mut indices = Vec::with_capacity(x.samples() * sources.len());
    for first in (0..positions).step_by(height * width) {
        indices.extend(sources.iter().map(|source| source.map_or(positions, |own| first + own) as i32));
    }
    let shape = [indices.len()];
    rows.select(0, Tensor::<1, Int>::from_data(TensorData::new(indices, shape), &device))
}

/// One matrix product of the weight with all that each output reads, ordered (taps…, channel).
fn conv(x: &Value, weight: &Value, bias: Option<&Value>, taps: &[Taps]) -> Tensor<2> {
    let (outputs, channels) = (weight.shape[0], x.shape[taps.len()]);
    let reads = count(weight.shape) / outputs;
    let covers_all = taps.iter().zip(x.shape).all(|(&taps, &length)| taps == Taps::unpadded(length));
    let patches = if covers_all {
        x.rows.clone()
    } else if is_picture(taps) {
        picked(x, taps, 0..reads / channels, 0.0).reshape([-1, reads as i32])
    } else {
        let patches = slide(x, taps, 0.0, |read| Tensor::cat(read, 3));
        let rows = count(&patches.dims()) / reads;
        patches.reshape([rows, reads])
    };
    let matrix = weight.rows.clone().reshape([outputs, channels, reads / channels]).swap_dims(1, 2);
    module::linear(patches, matrix.reshape([outputs, reads]).transpose(), bias.map(Value::vector))
}

/// By burn's own convolution: laid out side by side, what PoseC3D's taps read would take gigabytes a window.
fn conv_in_volume(x: &Value, weight: &Value, bias: Option<&Value>, taps: &[Taps]) -> Tensor<5> {
    let each = |part: fn(&Taps) -> usize| [0, 1, 2].map(|axis| part(&taps[axis]));
    let [frames, rows, columns] = each(|taps| taps.size);
    let kernel = weight.rows.clone().reshape([weight.shape[0], x.shape[3], frames, rows, columns]);
    let options = ConvOptions::new(each(|taps| taps.stride), each(|taps| taps.padding), each(|taps| taps.dilation), 1);
    let channels_first = x.unfolded().squeeze_dim::<5>(5).permute([0, 4, 1, 2, 3]);
    module::conv3d(channels_first, kernel, bias.map(Value::vector), options).permute([0, 2, 3, 4, 1])
}

/// A batch of matrix products: (shared, only in `a`, summed) by (shared, summed, only in `b`).
fn einsum(sum: &Einsum, a: &Value, b: &Value) -> Tensor<2> {
    let of_output = |in_a: bool, in_b: bool| -> Vec<u8> {
        let wanted = |letter: &u8| (sum.a.contains(letter), sum.b.contains(letter)) == (in_a, in_b);
        sum.out.iter().copied().filter(wanted).collect()
    };
    let (shared, left, right) = (of_output(true, true), of_output(true, false), of_output(false, true));
    let summed = sum.summed();
    let order = |from: &[u8], to: &[u8]| -> Vec<usize> {
        to.iter().filter_map(|letter| from.iter().position(|own| own == letter)).collect()
    };
    let arrange = |value: &Value, letters: &[u8], groups: [&[u8]; 3]| {
        let [batch, rows, columns] = groups.map(|group| count(&sum.lengths(group, a.shape, b.shape)));
        value.permuted(&order(letters, &groups.concat())).reshape([value.samples(), batch, rows, columns])
    };
    let product = arrange(a, &sum.a, [&shared, &left, &summed]).matmul(arrange(b, &sum.b, [&shared, &summed, &right]));
    let letters = [shared, left, right].concat();
    let shape = sum.lengths(&letters, a.shape, b.shape);
    Value { rows: as_rows(product, a.samples().max(b.samples())), shape: &shape }.permuted(&order(&letters, &sum.out))
}
