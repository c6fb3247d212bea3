"""Writes pose files of each common kind, and times what Python users read them with.

readers.py write FOLDER RECORDING.npy    the text files, from a recording that `recording.py` made
readers.py time FILE REPEATS             prints the peer's name, the frames that it found and its seconds
"""

import json
import pickle
import sys
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def write(folder: Path, recording: Path) -> None:
    poses = np.load(recording)
    # The tools write Python's floats in full.
    alphapose = [{"image_id": f"{t}.jpg", "keypoints": pose.ravel().tolist()} for t, pose in enumerate(poses)]
    (folder / "alphapose.json").write_text(json.dumps(alphapose))
    people = [{"keypoints": pose[:, :2].tolist(), "keypoint_scores": pose[:, 2].tolist()} for pose in poses]
    mmpose = [{"frame_id": t, "instances": [person]} for t, person in enumerate(people)]
    (folder / "mmpose.json").write_text(json.dumps(mmpose, indent="\t"))
    fractions = (poses / np.array([1920, 1080, 1], np.float32)).tolist()
    landmarks = [[{"x": x, "y": y, "visibility": v} for x, y, v in pose] for pose in fractions]
    (folder / "landmarks.json").write_text(json.dumps([{"frame": t, "landmarks": p} for t, p in enumerate(landmarks)]))

    columns = [f"{word}{joint}" for joint in range(17) for word in ("x", "y", "score")]
    wide = pd.DataFrame(poses.reshape(-1, 51).astype(float), columns=columns)
    wide.to_csv(folder / "wide.csv", index_label="frame")
    wide.to_csv(folder / "wide-rounded.csv", index_label="frame", float_format="%.3f")
    index = pd.MultiIndex.from_product([range(len(poses)), range(17)], names=["frame", "joint"])
    pd.DataFrame(poses.reshape(-1, 3).astype(float), index, ["x", "y", "score"]).to_csv(folder / "long.csv")


def frames_of(dataset: dict[str, Any]) -> int:
    return sum(video["total_frames"] for video in dataset["annotations"])


def load_zip(path: Path) -> int:
    with zipfile.ZipFile(path) as archive:
        return sum(frames_of(pickle.load(archive.open(name))) for name in archive.namelist())


def load_pickle(path: Path) -> int:
    with path.open("rb") as file:
        return frames_of(pickle.load(file))


def load_json(path: Path) -> int:
    with path.open() as file:
        return len(json.load(file))


def load_csv(path: Path) -> int:
    return int(pd.read_csv(path)["frame"].iloc[-1]) + 1


PEERS: dict[str, tuple[str, Callable[[Path], int]]] = {
    ".zip": ("zipfile and pickle.load", load_zip),
    ".pkl": ("pickle.load", load_pickle),
    ".json": ("json.load", load_json),
    ".csv": (f"pandas {pd.__version__}", load_csv),
}


def measure(path: Path, repeats: int) -> None:
    (name, load), seconds = PEERS[path.suffix], []
    for _ in range(repeats):
        start = time.perf_counter()
        frames = load(path)
        seconds.append(time.perf_counter() - start)
    print(json.dumps({"name": name, "frames": frames, "seconds": seconds}))


if __name__ == "__main__":
    if sys.argv[1] == "write":
        write(Path(sys.argv[2]), Path(sys.argv[3]))
    else:
        measure(Path(sys.argv[2]), int(sys.argv[3]))
