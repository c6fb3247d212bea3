"""Makes up a test split with predictions, and times scikit-learn's frame scores on it.

Takes a folder and a number of recordings. Writes each side's class ids there three times: as `files/SIDE/*.npy`, as a
zip of those, and as one byte a frame in `SIDE.bin`. Prints the scores and the times as JSON.
"""

import json
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import sklearn
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

# SAFER's in-lab test split has 1.76 million frames of 15 classes in 96 recordings.
FRAMES = 18_334
CLASSES = 15
SIDES = ["truth", "results"]


def recording(random: np.random.Generator) -> list[np.ndarray]:
    """Actions of about four seconds; predictions with loose boundaries, wrong actions and a flicker in each."""
    ends = np.cumsum(random.integers(20, 180, FRAMES // 20))
    actions = random.integers(0, CLASSES, len(ends))
    guesses = np.where(random.random(len(ends)) < 0.1, random.integers(0, CLASSES, len(ends)), actions)
    frames = np.arange(FRAMES)
    predicted = guesses[np.searchsorted(ends + random.integers(-9, 10, len(ends)), frames)]
    for start in random.integers(0, FRAMES, FRAMES // 100):
        predicted[start : start + random.integers(1, 8)] = random.integers(0, CLASSES)
    return [actions[np.searchsorted(ends, frames)], predicted]


def score(truth: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    confusion = confusion_matrix(truth, predicted)
    f1 = precision_recall_fscore_support(truth, predicted)[2]
    return {"accuracy": confusion.trace() / confusion.sum(), "macro_f1": f1.mean()}


def seconds(work: Callable[[], object]) -> list[float]:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return times


def main(folder: Path, recordings: int) -> None:
    random, files = np.random.default_rng(0), folder / "files"
    for number in range(recordings):
        for side, labels in zip(SIDES, recording(random), strict=True):
            (files / side).mkdir(parents=True, exist_ok=True)
            np.save(files / side / f"{number:04}.npy", labels)

    def load() -> list[np.ndarray]:
        return [np.concatenate([np.load(file) for file in sorted((files / side).iterdir())]) for side in SIDES]

    sides = load()
    for side, labels in zip(SIDES, sides, strict=True):
        labels.astype(np.uint8).tofile(folder / f"{side}.bin")
        shutil.make_archive(str(folder / side), "zip", files / side)
    result = {"version": sklearn.__version__, "frames": len(sides[0]), **score(*sides)}
    times = {"in_memory": seconds(lambda: score(*sides)), "from_files": seconds(lambda: score(*load()))}
    print(json.dumps(result | times))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
