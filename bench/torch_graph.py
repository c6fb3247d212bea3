"""An exported network as PyTorch calls, with each batch norm folded into the convolution before it."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx.helper import get_attribute_value
from torch import Tensor
from torch.nn import functional

# The default of ONNX's BatchNormalization.
EPSILON = 1e-5


def convolution(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    *,
    strides: list[int],
    pads: list[int],
    dilations: list[int],
    **_: object,
) -> Tensor:
    return getattr(functional, f"conv{len(strides)}d")(x, weight, bias, strides, pads[: len(strides)], dilations)


def pool(x: Tensor, *, kernel_shape: list[int], strides: list[int], pads: list[int], dilations: list[int]) -> Tensor:
    return getattr(functional, f"max_pool{len(strides)}d")(x, kernel_shape, strides, pads[: len(strides)], dilations)


def pad(x: Tensor, pads: list[int]) -> Tensor:
    return functional.pad(x, [pads[side + axis] for axis in reversed(range(x.ndim)) for side in (0, x.ndim)])


# Attributes are keyword arguments, and integer tensors are lists.
OPERATIONS: dict[str, Callable[..., Tensor]] = {
    "Add": torch.add,
    "BatchNormalization": lambda x, weight, bias, mean, variance: functional.batch_norm(
        x, mean, variance, weight, bias, eps=EPSILON
    ),
    "Concat": lambda *parts, axis: torch.cat(parts, axis),
    "Conv": convolution,
    "Einsum": lambda a, b, equation: torch.einsum(equation.decode(), a, b),
    "Gather": lambda x, indices, axis: x.index_select(axis, indices),
    "Gemm": lambda x, weight, bias=None, **_: functional.linear(x, weight, bias),
    "Identity": lambda x: x,
    "MatMul": torch.matmul,
    "MaxPool": pool,
    "Mul": torch.mul,
    "Pad": pad,
    "ReduceMean": lambda x, axes: x.mean(axes, keepdim=True),
    "Relu": torch.relu,
    "Reshape": lambda x, shape: x.reshape(len(x), *shape[1:]),
    "Sigmoid": torch.sigmoid,
    "Slice": lambda x, start, end, axes: x.narrow(axes[0], start[0], end[0] - start[0]),
    "Softmax": lambda x, axis: x.softmax(axis),
    "Sub": torch.sub,
    "Tanh": torch.tanh,
    "Transpose": lambda x, perm: x.permute(perm),
}


def fold_norms(nodes: list[onnx.NodeProto], constants: dict[str, np.ndarray]) -> None:
    readers = Counter(name for node in nodes for name in node.input)
    makers = {node.output[0]: node for node in nodes}
    for norm in nodes:
        layer = makers.get(norm.input[0])
        if norm.op_type != "BatchNormalization" or not layer or readers[norm.input[0]] > 1:
            continue
        if layer.op_type not in ("Conv", "Gemm"):
            continue
        gain, shift, mean, variance = (constants[name] for name in norm.input[1:])
        weight, *bias = (constants[name] for name in layer.input[1:])
        scale = gain / np.sqrt(variance + EPSILON)
        constants[layer.input[1]] = (weight.T * scale).T.copy()
        constants[norm.input[2]] = (sum(bias) - mean) * scale + shift
        layer.input[2:] = [norm.input[2]]
        norm.op_type, norm.input[1:] = "Identity", []


def read(file: Path, device: str) -> Callable[[Tensor], Tensor]:
    """The network, as a function from a batch of windows on the device to their logits."""
    graph = onnx.load(file).graph
    nodes = list(graph.node)
    arrays = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    fold_norms(nodes, arrays)
    indices = {node.input[1] for node in nodes if node.op_type == "Gather"}
    constants = {
        name: array.tolist() if array.dtype == np.int64 and name not in indices else torch.tensor(array, device=device)
        for name, array in arrays.items()
    }
    last_reader = {name: number for number, node in enumerate(nodes) for name in node.input}
    settings = [{own.name: get_attribute_value(own) for own in node.attribute} for node in nodes]
    first, last = graph.input[0].name, graph.output[0].name

    def network(windows: Tensor) -> Tensor:
        values = {first: windows, **constants}
        for number, (node, attributes) in enumerate(zip(nodes, settings, strict=True)):
            values[node.output[0]] = OPERATIONS[node.op_type](*(values[name] for name in node.input), **attributes)
            for name in set(node.input):
                if last_reader[name] == number:
                    del values[name]
        return values[last]

    return network
