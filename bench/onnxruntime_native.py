"""Times native ONNX Runtime on an exported network, at its best batch size.

Takes the folder of a job (see xtask/src/bench/models.rs) and a number of threads. Prints the result as JSON.
"""

import json
import statistics
import sys
import time
from pathlib import Path

import numpy as np
import onnxruntime


def main(folder: Path, threads: int) -> None:
    job = json.loads((folder / "job.json").read_text())
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(folder / "model.onnx", options, providers=["CPUExecutionProvider"])
    name, output = session.get_inputs()[0].name, session.get_outputs()[0].name
    windows = np.array(job["windows"], dtype=np.float32).reshape(-1, *job["shape"])

    (logits,) = session.run([output], {name: windows})
    np.testing.assert_allclose(logits.ravel(), job["logits"], rtol=job["tolerance"], atol=job["tolerance"])

    def rate(batch: int) -> float:
        feed = {name: np.resize(windows, (batch, *job["shape"]))}
        session.run([output], feed)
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
    print(json.dumps(best))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
