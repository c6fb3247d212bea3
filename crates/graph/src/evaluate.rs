//! The plain evaluator: slow, short, and the definition of every operation. Sums are formed in f64.

use std::sync::Arc;

use crate::{
    Einsum, Graph, HEATMAP_MIN_SCORE, HEATMAP_SIGMA, NORM_EPSILON, Op, Reduce, Taps, Tensor, Weights, strides,
    tensor::for_each_index,
};

/// The outputs of `graph` for one sample. The weights must fit ([`Graph::check`]).
pub fn graph(graph: &Graph, weights: &Weights, inputs: &[Tensor]) -> Vec<Tensor> {
    let mut values: Vec<Arc<Tensor>> = Vec::with_capacity(graph.nodes.len());
    for node in &graph.nodes {
        let operands: Vec<&Tensor> = node.operands.iter().map(|&id| &*values[id]).collect();
        let value = match &node.op {
            Op::Input(number) => Arc::new(Tensor::new(node.shape.clone(), inputs[*number].data.clone())),
            Op::Param(key) => weights[key].clone(),
            other => Arc::new(op(other, &operands, &node.shape)),
        };
        values.push(value);
    }
    graph.outputs.iter().map(|&(_, id)| Tensor::clone(&values[id])).collect()
}

/// The result, of the given shape, of one operation other than an input or a parameter.
pub fn op(op: &Op, operands: &[&Tensor], shape: &[usize]) -> Tensor {
    let x = || operands[0];
    let at = |tensor: &Tensor, index: &[usize]| tensor.at(index.iter().copied());
    match op {
        Op::Input(_) | Op::Param(_) => panic!("{op:?} is given, not computed"),
        Op::Constant(tensor) => Tensor::clone(tensor),
        Op::Conv(taps) => conv(x(), operands[1], operands.get(2).copied(), taps, shape),
        Op::MaxPool(taps) => over_taps(x(), taps, shape, |rows, channel| {
            rows.iter().map(|(_, row)| row[channel]).fold(f32::NEG_INFINITY, f32::max)
        }),
        Op::BatchNorm(axis) => Tensor::from_fn(shape, |index| {
            let [weight, bias, mean, variance] = [1, 2, 3, 4].map(|operand| operands[operand].data[index[*axis]]);
            (at(x(), index) - mean) / (variance + NORM_EPSILON).sqrt() * weight + bias
        }),
        Op::LayerNorm => along(x(), shape.len() - 1, shape, |line| {
            let centre = mean(line.iter().copied());
            let spread = (mean(line.iter().map(|v| (v - centre).powi(2))) + f64::from(NORM_EPSILON)).sqrt();
            let terms = line.iter().zip(&operands[1].data).zip(&operands[2].data);
            terms.map(|((v, &weight), &bias)| (v - centre) / spread * f64::from(weight) + f64::from(bias)).collect()
        }),
        Op::Einsum(sum) => einsum(sum, x(), operands[1], shape),
        Op::Unary(function) => Tensor::new(shape, x().data.iter().map(|&v| function.apply(v)).collect()),
        Op::Binary(function) => Tensor::from_fn(shape, |index| function.apply(at(x(), index), at(operands[1], index))),
        Op::Reduce(Reduce::Mean, axis) => along(x(), *axis, shape, |line| vec![mean(line.iter().copied())]),
        Op::Reduce(Reduce::LogSumExp, axis) => along(x(), *axis, shape, |line| vec![log_sum_exp(line)]),
        Op::Softmax(axis) => along(x(), *axis, shape, |line| {
            let total = log_sum_exp(line);
            line.iter().map(|v| (v - total).exp()).collect()
        }),
        Op::Concat(axis) => {
            let blocks: usize = shape[..*axis].iter().product();
            let block = |i| operands.iter().flat_map(move |part| part.data.chunks(part.data.len() / blocks).nth(i));
            Tensor::new(shape, (0..blocks).flat_map(block).flatten().copied().collect())
        }
        Op::Gather(axis, positions) => along(x(), *axis, shape, |line| {
            positions.iter().map(|position| position.map_or(0.0, |position| line[position])).collect()
        }),
        Op::Reshape | Op::Dropout(_) => Tensor::new(shape, x().data.clone()),
        Op::Permute(order) => x().permuted(order),
        Op::Neighbours(count) => neighbours(x(), *count),
        Op::Distances => distances(x(), operands[1]),
        Op::Heatmaps { side, flipped } => heatmaps(x(), *side, *flipped),
    }
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

fn log_sum_exp(line: &[f64]) -> f64 {
    let top = line.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    top + line.iter().map(|v| (v - top).exp()).sum::<f64>().ln()
}

/// Replaces each line of `x` along `axis`.
fn along(x: &Tensor, axis: usize, shape: &[usize], replace: impl Fn(&[f64]) -> Vec<f64>) -> Tensor {
    let step = strides(shape)[axis];
    let mut y = Tensor::filled(shape, 0.0);
    for (from, to) in x.data.chunks(x.shape[axis] * step).zip(y.data.chunks_mut(shape[axis] * step)) {
        for first in 0..step {
            let line: Vec<f64> = from[first..].iter().step_by(step).map(|&v| v.into()).collect();
            to[first..].iter_mut().step_by(step).zip(replace(&line)).for_each(|(slot, v)| *slot = v as f32);
        }
    }
    y
}

/// Gives `value` the channel rows of `x` that an output position reads, each with its tap's number, and an output channel.
fn over_taps(x: &Tensor, taps: &[Taps], shape: &[usize], value: impl Fn(&[(usize, &[f32])], usize) -> f32) -> Tensor {
    let sizes: Vec<usize> = taps.iter().map(|taps| taps.size).collect();
    let (strides, channels) = (strides(&x.shape), x.shape[taps.len()]);
    let mut data = Vec::new();
    for_each_index(&shape[..taps.len()], |output| {
        let (mut rows, mut number) = (Vec::new(), 0);
        for_each_index(&sizes, |tap| {
            let offset = |axis: usize| Some(taps[axis].source(output[axis], tap[axis], x.shape[axis])? * strides[axis]);
            let first: Option<usize> = (0..taps.len()).map(offset).sum();
            rows.extend(first.map(|first| (number, &x.data[first..first + channels])));
            number += 1;
        });
        data.extend((0..shape[taps.len()]).map(|channel| value(&rows, channel)));
    });
    Tensor::new(shape, data)
}

fn conv(x: &Tensor, weight: &Tensor, bias: Option<&Tensor>, taps: &[Taps], shape: &[usize]) -> Tensor {
    let count: usize = taps.iter().map(|taps| taps.size).product();
    let fan_in = weight.data.len() / weight.shape[0];
    over_taps(x, taps, shape, |rows, output| {
        let filter = &weight.data[output * fan_in..][..fan_in];
        let terms = rows.iter().flat_map(|(tap, row)| row.iter().zip(filter[*tap..].iter().step_by(count)));
        let sum: f64 = terms.map(|(&v, &w)| f64::from(v) * f64::from(w)).sum();
        sum as f32 + bias.map_or(0.0, |bias| bias.data[output])
    })
}

fn einsum(sum: &Einsum, a: &Tensor, b: &Tensor, shape: &[usize]) -> Tensor {
    // Where in `a` and in `b` each combination of the letters leads.
    let offsets = |letters: &[u8]| {
        let steps = [(&sum.a, a), (&sum.b, b)].map(|(axes, tensor)| {
            let strides = strides(&tensor.shape);
            let step = |letter| axes.iter().position(|own| own == letter).map_or(0, |axis| strides[axis]);
            letters.iter().map(step).collect::<Vec<usize>>()
        });
        let mut offsets: Vec<[usize; 2]> = Vec::new();
        for_each_index(&sum.lengths(letters, &a.shape, &b.shape), |index| {
            offsets.push(steps.each_ref().map(|steps| index.iter().zip(steps).map(|(i, step)| i * step).sum()));
        });
        offsets
    };
    let terms = offsets(&sum.summed());
    let total = |[i, j]: [usize; 2]| {
        terms.iter().map(|[k, l]| f64::from(a.data[i + k]) * f64::from(b.data[j + l])).sum::<f64>() as f32
    };
    Tensor::new(shape, offsets(&sum.out).into_iter().map(total).collect())
}

fn neighbours(similarity: &Tensor, count: usize) -> Tensor {
    let nodes = similarity.shape[similarity.shape.len() - 1];
    let links = |row: &[f32]| {
        let mut sorted = row.to_vec();
        sorted.sort_by(|a, b| b.total_cmp(a));
        row.iter().map(|&v| f32::from(v >= sorted[count - 1])).collect::<Vec<f32>>()
    };
    let mut data = Vec::new();
    for matrix in similarity.data.chunks(nodes * nodes) {
        let links: Vec<Vec<f32>> = matrix.chunks(nodes).map(links).collect();
        let degrees: Vec<f32> = links.iter().map(|row| row.iter().sum()).collect();
        for (row, own) in links.iter().zip(&degrees) {
            data.extend(row.iter().zip(&degrees).map(|(link, other)| link / (own * other).sqrt()));
        }
    }
    Tensor::new(similarity.shape.clone(), data)
}

fn distances(points: &Tensor, basis: &Tensor) -> Tensor {
    let count = points.shape[1];
    Tensor::from_fn(&[points.shape[0], basis.shape[0]], |index| {
        let own = &points.data.as_chunks::<4>().0[index[0] * count..][..count];
        let term = |(own, other): (&[f32; 4], &[f32; 3])| {
            let squares = own.iter().zip(other).map(|(&a, &b)| (f64::from(a) - f64::from(b)).powi(2));
            f64::from(own[3]) * squares.sum::<f64>().sqrt()
        };
        own.iter().zip(&basis.data.as_chunks().0[index[1] * count..]).map(term).sum::<f64>() as f32
    })
}

fn heatmaps(joints: &Tensor, side: usize, flipped: bool) -> Tensor {
    let cells = |centre: f32| {
        let reach = |sign: f64| (f64::from(centre) + sign * 3.0 * HEATMAP_SIGMA) as i64;
        reach(-1.0).max(0)..=reach(1.0).min(side as i64 - 1)
    };
    Tensor::from_fn(&[joints.shape[0], side, side, joints.shape[1]], |index| {
        let [x, y, score] = [0, 1, 2].map(|part| joints.at([index[0], index[3], part]));
        let (row, column) = (index[1] as i64, if flipped { side - 1 - index[2] } else { index[2] } as i64);
        if score < HEATMAP_MIN_SCORE || !cells(x).contains(&column) || !cells(y).contains(&row) {
            return 0.0;
        }
        let distance = (column as f32 - x).powi(2) + (row as f32 - y).powi(2);
        score * (-distance / 2.0 / (HEATMAP_SIGMA * HEATMAP_SIGMA) as f32).exp()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_convolution_reads_zeros_outside_and_orders_its_weight_out_in_tap() {
        let x = Tensor::new([3, 2], vec![1., 10., 2., 20., 3., 30.]);
        let weight = Tensor::new([1, 2, 3], vec![1., 0., 0., 0., 0., 1.]);
        let y = op(&Op::Conv(vec![Taps::centred(3)]), &[&x, &weight, &Tensor::filled(&[1], 0.5)], &[3, 1]);
        assert_eq!(y.data, [20.5, 31.5, 2.5]);
    }

    #[test]
    fn a_pool_ignores_positions_outside() {
        let x = Tensor::new([4, 1], vec![-5., -6., -7., -1.]);
        assert_eq!(op(&Op::MaxPool(vec![Taps::centred(3).strided(2)]), &[&x], &[2, 1]).data, [-5., -1.]);
    }

    #[test]
    fn mixing_sums_over_the_source_joint() {
        let x = Tensor::new([2, 1], vec![1., 10.]);
        let adjacency = Tensor::new([2, 2], vec![1., 2., 3., 4.]);
        assert_eq!(op(&Op::Einsum(Einsum::new("vc,vw->wc")), &[&x, &adjacency], &[2, 1]).data, [31., 42.]);
    }

    #[test]
    fn distances_are_weighted_point_by_point() {
        let points = Tensor::new([1, 2, 4], vec![3., 4., 0., 0.5, 1., 2., 2., 2.]);
        let basis = Tensor::new([2, 2, 3], vec![0., 0., 0., 0., 0., 0., 3., 4., 0., 1., 2., 3.]);
        assert_eq!(distances(&points, &basis).data, [8.5, 2.]);
    }

    #[test]
    fn tied_neighbours_are_all_linked() {
        let similarity = Tensor::new([3, 3], vec![9., 1., 1., 0., 9., 5., 5., 0., 9.]);
        let sixth = 6f32.sqrt().recip();
        assert_eq!(neighbours(&similarity, 2).data, [1. / 3., sixth, sixth, 0., 0.5, 0.5, sixth, 0., 0.5]);
    }
}
