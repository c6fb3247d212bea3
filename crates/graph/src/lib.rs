//! The closed list of network operations, their plain evaluator, and ONNX export.
