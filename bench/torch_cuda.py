"""PyTorch on CUDA, as a peer: in f32, with cuDNN's fastest algorithms, replayed as one CUDA graph.

A call takes windows from pinned host memory and brings their logits back.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import peer
import torch
import torch_graph


def load(file: Path, threads: int) -> peer.Network:
    torch.set_num_threads(threads)
    network = torch_graph.read(file, "cuda")

    def prepare(windows: np.ndarray) -> Callable[[], np.ndarray]:
        host = torch.from_numpy(windows).pin_memory()
        inputs = host.cuda()
        # cuDNN times its algorithms in the first call, which a capture does not allow.
        network(inputs)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            logits = network(inputs)

        def call() -> np.ndarray:
            inputs.copy_(host, non_blocking=True)
            graph.replay()
            return logits.cpu().numpy()

        return call

    return prepare


if __name__ == "__main__":
    torch.backends.cudnn.benchmark = True
    # TF32 would round each factor to 11 bits.
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cuda.matmul.allow_tf32 = False
    with torch.inference_mode():
        peer.main(torch.__version__, load)
