"""Writes made-up data in the schema and at the size of SAFER-Activities' release.

    safer_size.py FILE.pkl [SCALE]    the in-lab pickle: 467 videos, 7.6 million frames, 3.4 GB
    safer_size.py FILE.zip [SCALE]    a deflated zip of that and two smaller pickles, as it is downloaded

SCALE is the share of the videos to write. Videos repeat eight motions, and each array is deflated only once, so this
takes seconds and little memory. Readers gain nothing from it: deflate cannot see a repeat that is over 32 KB back.
"""

import pickle
import sys
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np
from recording import X, Y

# File name, name of its videos, their number and their mean length.
PICKLES = [
    ("aic_normal_dataset_with_3d.pkl", "lab", 467, 16_240),
    ("aic_normal_test_set_with_split_3d.pkl", "home", 30, 19_250),
    ("aic_wheelchair_dataset_with_3d.pkl", "chair", 142, 4_000),
]

# The first micro class of each macro class.
MICRO_IDS = np.array([0, 1, 3, 10, 16, 19, 25, 26, 27, 30, 31, 32, 33, 35, 36, 37])


def motion(frames: int, seed: int) -> dict[str, Any]:
    random = np.random.default_rng(seed)
    place = [960, 600] + np.sin(np.arange(frames)[:, None, None] / 25 * [0.3, 0.5]) * [600, 120]
    points = place + np.stack([X, Y], axis=1) + random.normal(0, 3, (1, frames, 17, 2))
    scores = random.uniform(0.5, 1, (1, frames, 17)).astype(np.float32)
    labels = np.repeat(random.integers(0, 16, frames // 100 + 1), 100)[:frames]
    return {
        "total_frames": frames,
        "img_shape": (1080, 1920),
        "keypoint": points.astype(np.float32),
        "keypoint_score": scores,
        "labels": labels,
        "full_labels": MICRO_IDS[labels],
        "bboxes": np.concatenate([points[0].min(1), np.ptp(points[0], 1)], 1).astype(np.float32),
        "keypoint_3d": random.normal(0, 0.3, (1, frames, 17, 3)).astype(np.float32),
        "keypoint_3d_score": scores.mean(2),
    }


def dump(file: IO[bytes], kind: str, videos: int, frames: int) -> None:
    motions = [motion(frames + frames * (2 * index - 7) // 12, index) for index in range(8)]
    names = [f"{kind}_p{index // 8:03}_d{index % 8:02}.mp4" for index in range(videos)]
    split = {"sub_train": names[videos // 5 :], "sub_test": names[: videos // 5]}
    pickler = pickle.Pickler(file, protocol=4)
    # Without a memo, an array is written out each time that it occurs.
    pickler.fast = True
    pickler.dump({"split": split, "annotations": [{"frame_dir": n, **motions[i % 8]} for i, n in enumerate(names)]})


class RememberingCompressor:
    """Deflates each write by itself, so that the result can be reused when the same bytes come again."""

    def __init__(self) -> None:
        self.known: dict[tuple[int, bytes], bytes] = {}

    def compress(self, data: bytes) -> bytes:
        key = (len(data), bytes(data[:4096]) if len(data) > 100_000 else bytes(data))
        if key not in self.known:
            compressor = zlib.compressobj(wbits=-15)
            self.known[key] = compressor.compress(data) + compressor.flush(zlib.Z_FULL_FLUSH)
        return self.known[key]

    def flush(self) -> bytes:
        return zlib.compressobj(wbits=-15).flush()


def main(path: Path, scale: float) -> None:
    if path.suffix != ".zip":
        _, kind, videos, frames = PICKLES[0]
        with path.open("wb") as bare:
            return dump(bare, kind, max(1, round(videos * scale)), frames)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, kind, videos, frames in PICKLES:
            with archive.open(f"3d_keypoints_pickle_ntu_format/{name}", "w", force_zip64=True) as entry:
                vars(entry)["_compressor"] = RememberingCompressor()
                dump(entry, kind, max(1, round(videos * scale)), frames)


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]) if len(sys.argv) > 2 else 1.0)
