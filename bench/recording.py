"""Writes a made-up recording of COCO keypoints, as (frame, 17, 3) in a 1920 x 1080 image at 25 frames a second.

Takes the file and the number of frames. A longer recording begins with a shorter one.
"""

import sys

import numpy as np

# A standing person, in pixels from the pelvis.
X = [0, 8, -8, 18, -18, 45, -45, 60, -60, 65, -65, 28, -28, 30, -30, 30, -30]
Y = [-200, -208, -208, -202, -202, -150, -150, -75, -75, -10, -10, 0, 0, 110, 110, 215, 215]


def main(path: str, frames: int) -> None:
    random = np.random.default_rng(0)
    phase, pace = random.uniform(0, 6, (17, 2)), random.uniform(1, 6, (17, 2))
    seconds = np.arange(frames)[:, None, None] / 25
    place = [960, 600] + np.sin(seconds * [0.3, 0.5]) * [600, 120]
    points = place + np.stack([X, Y], axis=1) + 15 * np.sin(seconds * pace + phase)
    scores = random.uniform(0.5, 1, (frames, 17, 1))
    np.save(path, np.concatenate([points, scores], axis=2).astype(np.float32))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
