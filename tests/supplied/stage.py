"""Small real recordings to bring masks and boxes to."""

import json

import cv2
import numpy as np

from affkg.ingest.recordings import ReadOptions, open_recording

WIDTH, HEIGHT = 160, 120


def record(folder, colors=20, depth=True, first=0, **options):
    """Write a folder of images and open it. `colors` is the RGB images, or how many grey ones."""
    if isinstance(colors, int):
        colors = [np.full((HEIGHT, WIDTH, 3), 90, np.uint8)] * colors
    height, width = colors[0].shape[:2]
    streams = {"rgb": [color[..., ::-1] for color in colors]}
    if depth:
        streams["depth"] = [np.full((height, width), 1000, np.uint16)] * len(colors)
    for name, images in streams.items():
        (folder / name).mkdir(parents=True)
        for number, image in enumerate(images, first):
            cv2.imwrite(str(folder / name / f"{number:04}.png"), image)
    options = {"fps": 10, "intrinsics": f"{width},{width},{width / 2},{height / 2}"} | options
    return open_recording(folder, ReadOptions(depth_optional=not depth, **options))


def save(path, content):
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def pixels(masked):
    """Return each entity's mask by its id."""
    shown = [label for label in np.unique(masked.labels).tolist() if label]
    return {masked.identities[label].id: masked.labels == label for label in shown}


def record_at(folder, seconds, **options):
    """Write a grey colour image for each of some times, named by Unix time, and open the folder."""
    (folder / "rgb").mkdir(parents=True)
    for time in seconds:
        cv2.imwrite(str(folder / "rgb" / time_name(time)), np.full((HEIGHT, WIDTH, 3), 90, np.uint8))
    return open_recording(folder, ReadOptions(depth_optional=True, **options))


def time_name(seconds):
    return f"{1_700_000_000 + seconds:.6f}.png"
