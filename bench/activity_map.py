"""The activity-map method in NumPy, from its description alone.

`write FILE FRAMES` makes up a recording of Kinect v2 skeletons. `time FILE OURS CORRELATED` checks the results in OURS,
which `fallscope measure-map` printed, and prints its own times as JSON.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np

T = TypeVar("T")
JOINTS = [0, 1, 2, 3, 4, 5, 6, 8, 9, 10, 12, 13, 14, 16, 17, 18, 20]
# From the head to each ankle, as positions in JOINTS.
PATHS = [[3, 2, 16, 1, 0, 10, 11, 12], [3, 2, 16, 1, 0, 13, 14, 15]]
# A standing person, in centimetres.
X = [0, 0, 0, 0, -18, -20, -20, -20, 18, 20, 20, 20, -10, -10, -10, -10, 10, 10, 10, 10, 0, -20, -20, 20, 20]
Y = [94, 118, 150, 167, 142, 114, 89, 81, 142, 114, 89, 81, 92, 50, 8, 2, 92, 50, 8, 2, 142, 75, 80, 75, 80]


def write(path: str, frames: int) -> None:
    random = np.random.default_rng(0)
    seconds = np.arange(frames)[:, None] / 30
    lean, turn = 1.5 * np.sin(seconds * 0.21) ** 6, seconds * 0.13
    x, y, z = np.array(X) / 100, np.cos(lean) * Y / 100, np.sin(lean) * Y / 100
    body = np.stack([x * np.cos(turn) + z * np.sin(turn), y, z * np.cos(turn) - x * np.sin(turn)], axis=2)
    sway = 0.03 * np.sin(seconds[..., None] * random.uniform(1, 6, (25, 3)) + random.uniform(0, 6, (25, 3)))
    np.save(path, (body + sway).astype(np.float32))


def aligned(recording: np.ndarray) -> np.ndarray:
    poses = recording[:, JOINTS]
    lengths = [np.linalg.norm(np.diff(poses[:, path], axis=1), axis=2).sum(axis=1) for path in PATHS]
    poses = poses / np.sort(np.mean(lengths, axis=0))[-10:].mean()
    origin = poses[:, :1].copy()
    origin[:, 0, 1] = poses[:, :, 1].min(axis=1)
    return poses - origin


def distances(poses: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """As (frame, basis pose), in blocks that stay in the cache and with the frames along the contiguous axis."""
    blocks = []
    for first in range(0, len(poses), 256):
        apart = np.ascontiguousarray(poses[first : first + 256].transpose(2, 1, 0))[:, :, None] - basis.T[..., None]
        blocks.append(np.sqrt(np.einsum("djbt,djbt->jbt", apart, apart)).mean(axis=0).T)
    return np.concatenate(blocks)


def reduced(poses: np.ndarray, candidates: np.ndarray, postures: np.ndarray) -> list[int]:
    correlation = np.corrcoef(distances(poses, candidates), rowvar=False)
    kept = np.arange(len(candidates))
    while len(kept) > 32:
        own, same = correlation[np.ix_(kept, kept)], postures[kept][:, None] == postures[kept]
        rows, spare = own.sum(axis=1) - 1, same.sum(axis=1) - 2
        allowed = (spare[:, None] > same) & (spare > same) & ~np.eye(len(kept), dtype=bool)
        gains = np.where(allowed, rows[:, None] + rows - own, -np.inf)
        if len(kept) == 33:
            kept = np.delete(kept, np.where(spare > 0, rows, -np.inf).argmax())
        else:
            kept = np.delete(kept, np.unravel_index(gains.argmax(), gains.shape))
    return kept.tolist()


def timed(work: Callable[[], T]) -> tuple[T, list[float]]:
    result, seconds = work(), []
    for _ in range(3):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return result, seconds


def compare(path: str, ours_path: str, correlated: int) -> None:
    recording, ours = np.load(path), json.loads(Path(ours_path).read_text())
    basis, candidates = (np.array(poses, np.float32) for poses in (ours["basis"], ours["chosen"]["candidates"]))
    values, map_seconds = timed(lambda: distances(aligned(recording), basis))
    np.testing.assert_allclose(ours["every_1000th"], values[::1000], atol=1e-5)
    frames, postures = aligned(recording)[:correlated], np.array(ours["chosen"]["postures"])
    kept, basis_seconds = timed(lambda: reduced(frames, candidates, postures))
    np.testing.assert_array_equal(sorted(ours["chosen"]["rows"]), kept)
    print(json.dumps({"version": np.__version__, "map_seconds": map_seconds, "basis_seconds": basis_seconds}))


if __name__ == "__main__":
    if sys.argv[1] == "write":
        write(sys.argv[2], int(sys.argv[3]))
    else:
        compare(sys.argv[2], sys.argv[3], int(sys.argv[4]))
