"""Runs each NAME.onnx of a folder in ONNX Runtime on NAME.0.npy, NAME.1.npy, ..., and writes NAME.out.npy."""

import sys
from pathlib import Path

import numpy as np
import onnxruntime


def run(model: Path) -> None:
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    feeds = {wanted.name: np.load(model.with_suffix(f".{i}.npy")) for i, wanted in enumerate(session.get_inputs())}
    np.save(model.with_suffix(".out.npy"), session.run(None, feeds)[0])


if __name__ == "__main__":
    for path in sorted(Path(sys.argv[1]).glob("*.onnx")):
        run(path)
