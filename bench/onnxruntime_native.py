"""Times native ONNX Runtime on exported networks, each at its best batch size.

Takes the folder of a job (see xtask/src/bench/models.rs). Prints the results as JSON.
"""

import json
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime


def best_rate(folder: Path, job: dict[str, Any], graph: dict[str, Any]) -> dict[str, Any]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = job["threads"]
    file = folder / graph["name"]
    session = onnxruntime.InferenceSession(file.with_suffix(".onnx"), options, providers=["CPUExecutionProvider"])
    name, output = session.get_inputs()[0].name, session.get_outputs()[0].name
    window = np.fromfile(file.with_suffix(".f32"), dtype="<f4")

    def rate(batch: int) -> float:
        feed = {name: np.resize(window, (batch, *graph["shape"]))}
        (logits,) = session.run([output], feed)
        np.testing.assert_allclose(logits[-1].ravel(), graph["logits"], rtol=job["tolerance"], atol=job["tolerance"])
        seconds: list[float] = []
        while len(seconds) < 3 or sum(seconds) < job["seconds"]:
            start = time.perf_counter()
            session.run([output], feed)
            seconds.append(time.perf_counter() - start)
        return batch / statistics.median(seconds)

    best = {"version": onnxruntime.__version__, "batch": 0, "rate": 0.0}
    for batch in job["batches"]:
        if best["batch"] and batch / best["rate"] > job["longest_call"]:
            break
        measured = rate(batch)
        if measured > best["rate"]:
            best.update(batch=batch, rate=measured)
    return best


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_text())
    print(json.dumps([best_rate(folder, job, graph) for graph in job["graphs"]]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
