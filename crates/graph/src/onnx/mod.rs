//! Writes a graph as an ONNX model, in the operators that PyTorch's exporter would use, with a dynamic batch axis.

mod lower;
mod proto;
mod writer;

use std::sync::Arc;

use prost::Message;

use self::{
    lower::Operand,
    proto::ValueInfo,
    writer::{Placed, Writer},
};
use crate::{Graph, Op, Weights, evaluate};

/// The first with `LayerNormalization`.
const OPSET: i64 = 17;
/// The file format that goes with that operator set.
const IR_VERSION: i64 = 8;

/// The bytes of an `.onnx` file, with `metadata` as its properties. The weights must fit, each output must depend on an
/// input, and the graph must take finished heatmaps instead of drawing them.
pub fn export(graph: &Graph, weights: &Weights, metadata: &[(&str, String)]) -> Vec<u8> {
    let mut writer = Writer::default();
    let mut values: Vec<Operand> = Vec::with_capacity(graph.nodes.len());
    for node in &graph.nodes {
        let operands: Vec<&Operand> = node.operands.iter().map(|&id| &values[id]).collect();
        let fixed: Option<Vec<_>> = operands.iter().map(|operand| operand.fixed()).collect();
        let value = match (&node.op, fixed) {
            (Op::Input(number), _) => {
                let name = &graph.inputs[*number].0;
                writer.graph.input.push(ValueInfo::batch_of(name, &node.shape));
                Operand::Varying(Placed::new(name.clone(), &node.shape, (0..node.shape.len()).collect()))
            }
            (Op::Param(key), _) => Operand::Fixed(weights[key].clone()),
            (op, Some(fixed)) => Operand::Fixed(Arc::new(evaluate::op(op, &fixed, &node.shape))),
            (op, None) => Operand::Varying(writer.lower(op, &operands, &node.shape)),
        };
        values.push(value);
    }
    for (name, id) in &graph.outputs {
        let shape = &graph.nodes[*id].shape;
        let result = writer.arranged(values[*id].varying(), &Vec::from_iter(0..shape.len()));
        let renamed = proto::Node {
            input: vec![result],
            output: vec![name.clone()],
            op_type: "Identity".into(),
            attribute: vec![],
        };
        writer.graph.node.push(renamed);
        writer.graph.output.push(ValueInfo::batch_of(name, shape));
    }
    let model = proto::Model {
        ir_version: IR_VERSION,
        producer_name: "fallscope".into(),
        graph: proto::Graph { name: "network".into(), ..writer.graph },
        opset_import: vec![proto::OperatorSet { version: OPSET }],
        metadata_props: metadata
            .iter()
            .map(|(key, value)| proto::Entry { key: (*key).into(), value: value.clone() })
            .collect(),
    };
    model.encode_to_vec()
}
