"""Simulated clips, some altered into what the simulator does not make."""

import json

import cv2
import numpy as np

from affkg.ingest.options import ExtractOptions
from affkg.ingest.pipeline import extract
from affkg.ingest.read_options import ReadOptions
from benchmarks.scoring import Truth, score
from tests.supplied.stage import time_name

AT_TEN = ReadOptions(fps=10)


def scored(clip, **options):
    return score(extract(clip, ExtractOptions(AT_TEN, **options)), Truth.load(clip))


def bare_table(folder, frames, paint=lambda index, color, depth: None):
    """Write a grained table, seen from 45 degrees. `paint` draws on each frame's BGR and mm."""
    random = np.random.default_rng(0)
    down = (np.arange(480)[:, None] - 239.5) / 550 + np.zeros(640)
    grain = cv2.resize(random.normal(0, 5, (120, 20)), (640, 480))[..., None]
    for name in ("rgb", "depth"):
        (folder / name).mkdir(parents=True)
    for index in range(frames):
        color = (grain + np.array([150, 170, 185])).astype(np.uint8)
        depth = (850 / (1 + down) + random.normal(0, 1, down.shape)).astype(np.uint16)
        paint(index, color, depth)
        cv2.imwrite(str(folder / "rgb" / f"{index}.png"), color)
        cv2.imwrite(str(folder / "depth" / f"{index}.png"), depth)
    lens = {"width": 640, "height": 480, "intrinsic_matrix": [550, 0, 0, 0, 550, 0, 319.5, 239.5, 1]}
    (folder / "intrinsic.json").write_text(json.dumps(lens))
    return folder


def timed_clip(folder, seconds, lefts):
    """Write a table from above, with a block at each left edge at each time. Return it with its masks."""
    for name in ("clip/rgb", "clip/depth", "masks"):
        (folder / name).mkdir(parents=True)
    for time, left in zip(seconds, lefts, strict=True):
        labels = np.zeros((240, 320), np.uint8)
        labels[100:140, left : left + 40] = 1
        color = np.where(labels[..., None], [200, 60, 30], 150).astype(np.uint8)
        images = {
            "clip/rgb": color,
            "clip/depth": np.where(labels, 785, 800).astype(np.uint16),
            "masks": labels,
        }
        for name, image in images.items():
            cv2.imwrite(str(folder / name / time_name(time)), image)
    read = ReadOptions(intrinsics="280,280,159.5,119.5", up="camera")
    return folder / "clip", ExtractOptions(read, masks=folder / "masks")
