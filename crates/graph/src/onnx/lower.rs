//! Each operation as ONNX nodes.

use std::sync::Arc;

use super::{
    proto::{self, Attribute},
    writer::{Placed, Writer, in_order},
};
use crate::{Binary, Einsum, NORM_EPSILON, Op, Reduce, Taps, Tensor, Unary};

/// A node's result.
pub enum Operand {
    /// Known from the weights alone.
    Fixed(Arc<Tensor>),
    /// Computed for each sample.
    Varying(Placed),
}

impl Operand {
    pub fn fixed(&self) -> Option<&Tensor> {
        if let Self::Fixed(tensor) = self { Some(tensor) } else { None }
    }

    pub fn varying(&self) -> &Placed {
        let Self::Varying(value) = self else { panic!("a value that depends on an input") };
        value
    }

    fn weight(&self) -> &Tensor {
        self.fixed().expect("a weight that depends on no input")
    }
}

/// Of the operands that vary, the largest. The others are brought to its order.
fn leader<'o>(operands: &[&'o Operand]) -> &'o Placed {
    let varying = operands.iter().rev().filter(|operand| operand.fixed().is_none()).map(|operand| operand.varying());
    varying.max_by_key(|value| value.shape.iter().product::<usize>()).expect("an operand that varies")
}

fn channels_first(rank: usize) -> Vec<usize> {
    [rank - 1].into_iter().chain(0..rank - 1).collect()
}

fn channels_last(value: &Placed) -> Vec<usize> {
    let last = value.shape.len() - 1;
    value.order.iter().copied().filter(|&axis| axis != last).chain([last]).collect()
}

fn window_attributes(taps: &[Taps]) -> Vec<Attribute> {
    vec![
        Attribute::ints("kernel_shape", taps.iter().map(|taps| taps.size)),
        Attribute::ints("strides", taps.iter().map(|taps| taps.stride)),
        Attribute::ints("dilations", taps.iter().map(|taps| taps.dilation)),
        Attribute::ints("pads", taps.iter().chain(taps).map(|taps| taps.padding)),
    ]
}

impl Writer {
    pub fn lower(&mut self, op: &Op, operands: &[&Operand], shape: &[usize]) -> Placed {
        let x = leader(operands);
        let mut order = x.order.clone();
        let name = match op {
            Op::Input(_) | Op::Param(_) | Op::Constant(_) | Op::Heatmaps { .. } => panic!("no ONNX form of {op:?}"),
            Op::Conv(taps) => return self.conv(x, &operands[1..], taps, shape),
            Op::Einsum(sum) => return self.einsum(sum, operands, shape),
            Op::Distances => return self.distances(x, operands[1].weight(), shape),
            Op::Reshape => return self.reshaped(x, shape),
            Op::Dropout(_) => return x.clone(),
            Op::Permute(axes) => {
                let renumbered = order.iter().filter_map(|old| axes.iter().position(|axis| axis == old)).collect();
                return x.clone().viewed(shape, renumbered);
            }
            Op::MaxPool(taps) => {
                order = channels_first(shape.len());
                let input = self.arranged(x, &order);
                self.node("MaxPool", &[&input], window_attributes(taps))
            }
            Op::BatchNorm(axis) => self.batch_norm(x, &operands[1..], *axis),
            Op::LayerNorm => {
                order = channels_last(x);
                let input = self.arranged(x, &order);
                let [weight, bias] = [1, 2].map(|operand| self.constant(operands[operand].weight(), &[0]));
                self.node("LayerNormalization", &[&input, &weight, &bias], vec![])
            }
            Op::Unary(function) => self.unary(x, *function),
            Op::Binary(function) => {
                let [a, b] = [0, 1].map(|operand| self.operand(operands[operand], &order));
                let op = match function {
                    Binary::Add => "Add",
                    Binary::Sub => "Sub",
                    Binary::Mul => "Mul",
                };
                self.node(op, &[&a, &b], vec![])
            }
            Op::Reduce(kind, axis) => {
                let input = self.named(x);
                let op = if *kind == Reduce::Mean { "ReduceMean" } else { "ReduceLogSumExp" };
                self.node(op, &[&input], vec![Attribute::ints("axes", [x.position(*axis)])])
            }
            Op::Softmax(axis) => {
                let input = self.named(x);
                self.node("Softmax", &[&input], vec![Attribute::int("axis", x.position(*axis))])
            }
            Op::Concat(axis) => {
                let parts: Vec<String> = operands.iter().map(|part| self.for_each_sample(part, x)).collect();
                let parts: Vec<&str> = parts.iter().map(String::as_str).collect();
                self.node("Concat", &parts, vec![Attribute::int("axis", x.position(*axis))])
            }
            Op::Gather(axis, positions) => self.gather(x, *axis, positions),
            Op::Neighbours(count) => {
                order = (0..shape.len()).collect();
                let input = self.arranged(x, &order);
                self.neighbours(&input, shape.len(), *count)
            }
        };
        Placed::new(name, shape, order)
    }

    fn operand(&mut self, operand: &Operand, order: &[usize]) -> String {
        match operand {
            Operand::Fixed(tensor) => self.constant(tensor, order),
            Operand::Varying(value) => self.arranged(value, order),
        }
    }

    /// An operand in the order of `like`, and repeated along its batch if it is fixed.
    fn for_each_sample(&mut self, operand: &Operand, like: &Placed) -> String {
        let name = self.operand(operand, &like.order);
        if operand.fixed().is_none() {
            return name;
        }
        let (other, ones) = (self.named(like), self.ints(&vec![1; like.order.len()]));
        let batch = self.node("Shape", &[&other], vec![Attribute::int("end", 1)]);
        let target = self.node("Concat", &[&batch, &ones], vec![Attribute::int("axis", 0)]);
        self.node("Expand", &[&name, &target], vec![])
    }

    /// A convolution, unless the weight is a matrix: that is a linear layer, on the channels or on the whole sample.
    fn conv(&mut self, x: &Placed, params: &[&Operand], taps: &[Taps], shape: &[usize]) -> Placed {
        let (weight, rank) = (params[0].weight(), shape.len());
        let bias = params.get(1).map(|bias| self.constant(bias.weight(), &[0]));
        let layer = |writer: &mut Self, op, input: String, weight: String, attributes| {
            let inputs: Vec<&str> = [&input, &weight].into_iter().chain(&bias).map(String::as_str).collect();
            writer.node(op, &inputs, attributes)
        };
        let (outputs, order) = (weight.shape[0], channels_first(rank));
        if weight.shape.len() == 2 && weight.shape[1] == x.shape.iter().product() {
            let moved = self.moved(x, &order);
            let (input, matrix) = (self.shaped(&moved, &weight.shape[1..]), self.constant(weight, &[0, 1]));
            let name = layer(self, "Gemm", input, matrix, vec![Attribute::int("transB", 1)]);
            return Placed::new(name, &[outputs], vec![0]).viewed(shape, order);
        }
        if weight.shape.len() == 2 && taps.iter().all(|&taps| taps == Taps::POINT) {
            let order = channels_last(x);
            let (input, matrix) = (self.arranged(x, &order), self.constant(weight, &[1, 0]));
            let product = self.node("MatMul", &[&input, &matrix], vec![]);
            let name = bias.map_or(product.clone(), |bias| self.node("Add", &[&product, &bias], vec![]));
            return Placed::new(name, shape, order);
        }
        let kernel: Vec<usize> =
            [outputs, x.shape[rank - 1]].into_iter().chain(taps.iter().map(|taps| taps.size)).collect();
        let (input, filters) = (self.arranged(x, &order), self.floats(&kernel, &weight.data));
        Placed::new(layer(self, "Conv", input, filters, window_attributes(taps)), shape, order)
    }

    fn batch_norm(&mut self, x: &Placed, params: &[&Operand], axis: usize) -> String {
        let input = self.named(x);
        if x.position(axis) == 1 {
            let [weight, bias, mean, variance] = [0, 1, 2, 3].map(|param| self.constant(params[param].weight(), &[0]));
            return self.node("BatchNormalization", &[&input, &weight, &bias, &mean, &variance], vec![]);
        }
        // ONNX's own operator wants the channels first.
        let [weight, bias, mean, variance] = [0, 1, 2, 3].map(|param| &params[param].weight().data);
        let scale: Vec<f32> = weight.iter().zip(variance).map(|(w, v)| w / (v + NORM_EPSILON).sqrt()).collect();
        let shift: Vec<f32> = bias.iter().zip(mean).zip(&scale).map(|((b, m), s)| b - m * s).collect();
        let shape: Vec<usize> = x.order.iter().map(|&own| if own == axis { scale.len() } else { 1 }).collect();
        let (scale, shift) = (self.floats(&shape, &scale), self.floats(&shape, &shift));
        let scaled = self.node("Mul", &[&input, &scale], vec![]);
        self.node("Add", &[&scaled, &shift], vec![])
    }

    fn unary(&mut self, x: &Placed, function: Unary) -> String {
        let input = self.named(x);
        match function {
            Unary::Relu => self.node("Relu", &[&input], vec![]),
            Unary::Tanh => self.node("Tanh", &[&input], vec![]),
            Unary::Sigmoid => self.node("Sigmoid", &[&input], vec![]),
            Unary::Gelu => {
                let [root, one, half] = [std::f32::consts::SQRT_2, 1.0, 0.5].map(|value| self.floats(&[], &[value]));
                let steps: [(&str, &[&str]); 5] =
                    [("Div", &[&root]), ("Erf", &[]), ("Add", &[&one]), ("Mul", &[&input]), ("Mul", &[&half])];
                steps
                    .into_iter()
                    .fold(input.clone(), |y, (op, others)| self.node(op, &[&[&*y], others].concat(), vec![]))
            }
        }
    }

    fn einsum(&mut self, sum: &Einsum, operands: &[&Operand], shape: &[usize]) -> Placed {
        const BATCH: u8 = b'n';
        let [(a, first), (b, second)] =
            [(&sum.a, operands[0]), (&sum.b, operands[1])].map(|(letters, operand)| match operand {
                Operand::Fixed(tensor) => (self.floats(&tensor.shape, &tensor.data), letters.clone()),
                Operand::Varying(value) => (self.named(value), [vec![BATCH], in_order(letters, &value.order)].concat()),
            });
        assert!(![&sum.a, &sum.b].iter().any(|letters| letters.contains(&BATCH)), "`n` is the batch");
        let mut order: Vec<usize> = (0..shape.len()).collect();
        order.sort_by_key(|&axis| first.iter().chain(&second).position(|&letter| letter == sum.out[axis]));
        let equation = [&first[..], b",", &second, b"->", &[BATCH], &in_order(&sum.out, &order)].concat();
        Placed::new(self.node("Einsum", &[&a, &b], vec![Attribute::text("equation", equation)]), shape, order)
    }

    fn distances(&mut self, points: &Placed, basis: &Tensor, shape: &[usize]) -> Placed {
        // As (batch, frame, row, point, coordinate), with one row.
        let moved = self.moved(points, &[0, 1, 2]);
        let input = self.shaped(&moved, &[shape[0], 1, basis.shape[1], 4]);
        let (places, weights) = (self.slice(&input, 4, 0..3), self.slice(&input, 4, 3..4));
        let (basis, axes) = (self.constant(basis, &[0, 1, 2]), self.ints(&[3, 4]));
        let apart = self.node("Sub", &[&places, &basis], vec![]);
        let lengths = self.node("ReduceL2", &[&apart], vec![Attribute::ints("axes", [4])]);
        let terms = self.node("Mul", &[&lengths, &weights], vec![]);
        Placed::new(self.node("ReduceSum", &[&terms, &axes], vec![Attribute::int("keepdims", 0)]), shape, vec![0, 1])
    }

    fn gather(&mut self, x: &Placed, axis: usize, positions: &[Option<usize>]) -> String {
        let (mut input, position, length) = (self.named(x), x.position(axis), x.shape[axis]);
        if let Some(first) = positions[0]
            && positions.iter().copied().eq((first..first + positions.len()).map(Some))
        {
            return self.slice(&input, position, first..first + positions.len());
        }
        if positions.contains(&None) {
            // One more position, of zeros, at the axis's end.
            let rank = x.shape.len() + 1;
            let pads = self.ints(&(0..2 * rank).map(|side| usize::from(side == rank + position)).collect::<Vec<_>>());
            input = self.node("Pad", &[&input, &pads], vec![]);
        }
        let indices = self.ints(&positions.iter().map(|position| position.unwrap_or(length)).collect::<Vec<_>>());
        self.node("Gather", &[&input, &indices], vec![Attribute::int("axis", position)])
    }

    fn slice(&mut self, input: &str, position: usize, range: std::ops::Range<usize>) -> String {
        let [start, end, axes] = [range.start, range.end, position].map(|value| self.ints(&[value]));
        self.node("Slice", &[input, &start, &end, &axes], vec![])
    }

    /// `columns` is the position of the last axis.
    fn neighbours(&mut self, similarity: &str, columns: usize, count: usize) -> String {
        let (wanted, axes) = (self.ints(&[count]), self.ints(&[columns]));
        let top = self.node("TopK", &[similarity, &wanted], vec![]);
        self.graph.node.last_mut().expect("the node above").output.push(format!("{top}_indices"));
        let least = self.slice(&top, columns, count - 1..count);
        let linked = self.node("GreaterOrEqual", &[similarity, &least], vec![]);
        let links = self.node("Cast", &[&linked], vec![Attribute::int("to", proto::FLOAT as usize)]);
        let of_row = self.node("ReduceSum", &[&links, &axes], vec![]);
        let swapped = (0..columns - 1).chain([columns, columns - 1]);
        let of_column = self.node("Transpose", &[&of_row], vec![Attribute::ints("perm", swapped)]);
        let product = self.node("Mul", &[&of_row, &of_column], vec![]);
        let root = self.node("Sqrt", &[&product], vec![]);
        self.node("Div", &[&links, &root], vec![])
    }
}
