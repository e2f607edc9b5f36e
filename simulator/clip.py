"""Writing a take as a folder of images with its truth."""

import json
import math
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import find_objects, maximum_filter1d
from scipy.spatial.transform import Rotation

from affkg.errors import InputError
from affkg.ingest.frames import Camera
from affkg.progress import Progress, no_progress
from affkg.renderer.sensor import film
from simulator.arm import Arm
from simulator.limbs import Link
from simulator.physics import RATE
from simulator.stage import SURFACE
from simulator.take import Take
from simulator.things import Array, Thing

Tracks = dict[int, list[list[int]]]
"""For each label, `[frame, x0, y0, x1, y1, pixels]` in each frame that shows it."""

_SMALLEST = 0.018
"""A thing is not labelled if it never shows more than a square of this many radians: 10 pixels at VGA."""


def write_clip(
    take: Take,
    folder: Path,
    fps: float = 10,
    size: tuple[int, int] = (640, 480),
    progress: Progress = no_progress,
) -> None:
    """Write a new folder, whole or not at all: rgb/, depth/, masks/, intrinsic.json and truth.json."""
    try:
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise InputError(f"{folder} already exists. Remove it, or name a new folder.")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as scratch:
            draft = Path(scratch) / "clip"
            _write(take, draft, fps, size, progress)
            draft.replace(folder)
    except OSError as error:
        raise InputError(
            f"Cannot write {folder}: {error.strerror}. Choose a writable place with free space."
        ) from error


def _write(take: Take, folder: Path, fps: float, size: tuple[int, int], progress: Progress) -> None:
    motion = take.motion(fps)
    camera = motion.camera(*size)
    tracks: Tracks = defaultdict(list)
    for index, shot in enumerate(film(motion, camera)):
        labels = np.asarray(shot.exact.paint(motion.shapes["label"].astype(np.uint8)), np.uint8)
        _save(folder / "rgb" / f"{index:06}.jpg", cv2.cvtColor(shot.color, cv2.COLOR_RGB2BGR))
        _save(folder / "depth" / f"{index:06}.png", shot.depth)
        _save(folder / "masks" / f"{index:06}.png", labels)
        for label, found in enumerate(find_objects(labels), start=1):
            if found:
                rows, columns = found
                pixels = np.count_nonzero(labels[found] == label)
                tracks[label].append([index, columns.start, rows.start, columns.stop, rows.stop, int(pixels)])
        progress(f"Rendering {take.scene}", index + 1, len(motion))
    write_intrinsics(camera, folder)
    legend = {value: name for name, value in take.labels.items()}
    grains = {take.labels[thing.name]: "ignore" for thing in take.stage.things if not thing.scored}
    (folder / "masks" / "labels.json").write_text(json.dumps(legend | grains))
    (folder / "truth.json").write_text(json.dumps(_truth(take, fps, camera, tracks)))


def _save(path: Path, image: NDArray[Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


def write_intrinsics(camera: Camera, folder: Path) -> None:
    """Write a clip folder's `intrinsic.json`, in Open3D's layout."""
    matrix = [camera.fx, 0, 0, 0, camera.fy, 0, camera.cx, camera.cy, 1]
    lens = {"width": camera.width, "height": camera.height, "intrinsic_matrix": matrix}
    (folder / "intrinsic.json").write_text(json.dumps(lens))


def _object(thing: Thing, track: list[list[int]]) -> dict[str, Any]:
    most = max(row[5] for row in track)
    clear = next(row for row in track if row[5] >= 0.7 * most)
    opening_hidden = thing.hollow and thing.roll != 0
    shape = {} if opening_hidden else {"concave": thing.hollow}
    sizes = {"size": thing.size} | ({"opening": thing.opening} if shape.get("concave") else {})
    metres = {name: np.round(lengths, 4).tolist() for name, lengths in sizes.items()}
    return {"frame": clear[0], "box": clear[1:5], **shape, **metres, "track": [row[:5] for row in track]}


def _truth(take: Take, fps: float, camera: Camera, tracks: Tracks) -> dict[str, Any]:
    at, labels = take.samples(fps), take.labels
    objects = {
        thing.name: _object(thing, tracks[labels[thing.name]])
        for thing in take.stage.things
        if thing.scored and any(row[5] >= (_SMALLEST * camera.fx) ** 2 for row in tracks[labels[thing.name]])
    }
    widened = partial(maximum_filter1d, size=math.ceil(RATE / fps))  # A kick can fall between two frames.
    facts: dict[tuple[str, str, str], dict[str, list[list[int]]]] = {}
    for (relation, subject, target), course in take.courses.items():
        if target in objects:
            unscored = course.unscored[at]
            facts[relation, subject, target] = {
                "holds": _ranges(course.holds[at] & ~unscored),
                "unsure": _ranges(unscored),
            }
        elif relation == "contains":
            facts[relation, subject, "other"] = {"holds": [], "unsure": [[0, len(at) - 1]]}
    return {
        "labels": f"simulated: {take.scene}, seed {take.seed}",
        "complete": True,
        "frames": len(at),
        "fps": fps,
        "masks": labels,
        "objects": objects,
        **metric_truth(take, fps),
        "facts": [{"relation": r, "subject": s, "object": o, **when} for (r, s, o), when in facts.items()],
        "uses": [
            {
                "affordance": use.affordance,
                "object": use.object,
                "partner": use.partner,
                "frames": _ranges(widened(use.holds)[at]),
                "sure": use.sure,
            }
            for use in take.uses
            if use.object in (*objects, SURFACE)
        ],
    }


def metric_truth(take: Take, fps: float) -> dict[str, Any]:
    """Return what `truth.json` has in metres. A pose is x, y, z, qx, qy, qz, qw, and there is one a frame."""
    at, stage = take.samples(fps), take.stage
    grips = [
        {"object": grip.thing.name, "start_s": grip.start, "end_s": min(grip.end, at[-1] / RATE)}
        | dict(zip(("point", "approach"), _short(arm.fingertips(grip.start)), strict=True))
        for arm in stage.arms
        for grip in arm.grips
    ]
    return {
        "camera": _short(stage.view.poses(take.trace.times[at])),
        "poses": {
            thing.name: _short(take.trace.things[at, n])
            for n, thing in enumerate(stage.things)
            if thing.scored
        },
        "hands": [_short(_hand_centres(*pair)[at]) for pair in zip(stage.arms, take.trace.arms, strict=True)],
        "grips": grips,
    }


def _hand_centres(arm: Arm, links: list[Link]) -> Array:
    """Return (samples, 3) the centre of volume of the links beyond an arm's wrist, which are its first."""
    hand = links[: len(arm.build.hand_links(np.zeros((1, 3)), Rotation.identity(1), np.zeros(1)))]
    volumes = [np.prod(link.part.size) for link in hand]
    return np.asarray(np.average([link.poses[:, :3] for link in hand], axis=0, weights=volumes))


def _short(values: ArrayLike) -> Any:
    return np.round(values, 5).tolist()


def _ranges(flags: NDArray[np.bool_]) -> list[list[int]]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [[int(start), int(stop) - 1] for start, stop in edges.reshape(-1, 2)]
