"""Native ONNX Runtime on the CPU, as a peer."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
import peer


def load(file: Path, threads: int) -> peer.Network:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    name, output = session.get_inputs()[0].name, session.get_outputs()[0].name

    def prepare(windows: np.ndarray) -> Callable[[], np.ndarray]:
        return lambda: session.run([output], {name: windows})[0]

    return prepare


if __name__ == "__main__":
    peer.main(onnxruntime.__version__, load)
