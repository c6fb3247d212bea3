"""Times a native peer on exported networks, each at its best batch size."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

# Takes a batch of windows, and gives the call to time, which returns their logits.
Network = Callable[[np.ndarray], Callable[[], np.ndarray]]


def best_rate(network: Network, window: np.ndarray, job: dict[str, Any], graph: dict[str, Any]) -> dict[str, float]:
    def rate(batch: int) -> float:
        call = network(np.resize(window, (batch, *graph["shape"])))
        np.testing.assert_allclose(call()[-1].ravel(), graph["logits"], rtol=job["tolerance"], atol=job["tolerance"])
        seconds: list[float] = []
        while len(seconds) < 3 or sum(seconds) < job["seconds"]:
            start = time.perf_counter()
            call()
            seconds.append(time.perf_counter() - start)
        return batch / statistics.median(seconds)

    best = {"batch": 0, "rate": 0.0}
    for batch in job["batches"]:
        if best["batch"] and batch / best["rate"] > job["longest_call"]:
            break
        measured = rate(batch)
        if measured > best["rate"]:
            best.update(batch=batch, rate=measured)
    return best


def main(version: str, load: Callable[[Path, int], Network]) -> None:
    """Runs the job in the folder that the command line names (see xtask/src/bench/models.rs), and prints JSON.

    `load` takes an ONNX file and the number of threads.
    """
    folder = Path(sys.argv[1])
    job = json.loads((folder / "job.json").read_text())
    results = []
    for graph in job["graphs"]:
        file = folder / graph["name"]
        network = load(file.with_suffix(".onnx"), job["threads"])
        window = np.fromfile(file.with_suffix(".f32"), dtype="<f4")
        results.append({"version": version, **best_rate(network, window, job, graph)})
    print(json.dumps(results))
