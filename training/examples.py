"""Pictures with each pixel's body part and the way up: real ones outlined by SAM, and simulated ones."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.planes import estimate_up
from affkg.ingest.geometry.view import View
from affkg.ingest.networks import Networks
from affkg.ingest.networks.body_parts import BODY, HAND, HEAD, NOBODY, THING
from affkg.ingest.recordings import ReadOptions, open_recording
from affkg.ingest.sampling import working_camera
from affkg.renderer.sensor import film
from simulator.scenes import EVERY_SCENE
from simulator.take import shoot

UNSURE = 255
BOXES = Path(__file__).with_name("boxes.csv")
"""Model-labelled boxes of body parts, as shares of the picture. Robots' arms and grippers count."""
SOURCES = {
    "HRT1": ["bin", "wipe"],
    "ScrewMimic": ["laptop-close", "roll", "stir", "zipper"],
    "RGBDTracking": ["brain-squeeze"],
    "PIV": ["classroom-walk"],
    "Watch-n-Patch": ["kitchen"],
    "HO3D": ["mug-turn"],
    "FUNCTO": ["pour"],
    "YCBInEOAT": ["robot-mustard"],
    "articulation": ["pencil-boxes"],
}
_PARTS = {"clutter": UNSURE, "body": BODY, "head": HEAD, "thing": THING, "hand": HAND, "unsure": UNSURE}
"""In the order of painting."""
_UP_WITHOUT_SURFACE = {"wipe": (0, -1, 0), "mug-turn": (0, -0.98, -0.2)}
FIRST_SEED = 9000
"""Far from the seeds that the tests and the benchmarks score."""
_ARM_LINKS = 3
_STAMPS = ("animals", "clothes", "food", "hobbies", "household", "sports", "vehicles")


@dataclass(frozen=True)
class LabelledPicture:
    """One labelled picture."""

    source: str
    color: Array
    parts: Array
    """The class of each pixel, or `UNSURE`."""
    up: Floats
    """In the optical frame."""


def real(data: Path, networks: Networks) -> Iterator[LabelledPicture]:
    """Yield the labelled frames of `data/clips`, and some of `data/tabletops`, which show nobody."""
    boxes = defaultdict(list)
    with BOXES.open(encoding="utf-8") as file:
        for clip, index, part, *box in list(csv.reader(file))[1:]:
            boxes[clip, int(index)].append((part, np.array(box, float)))
    frames = [(source, data / "clips" / c, i) for c, i in boxes for source in SOURCES if c in SOURCES[source]]
    for source, folder, index in [*frames, *(("OSD", data / "tabletops", i) for i in range(0, 24, 3))]:
        recording = open_recording(folder, ReadOptions(fps=10))
        small = working_camera(recording.camera)
        (frame,), (sharp,) = (
            recording.frames([index], c) for c in (small, working_camera(recording.camera, 2))
        )
        parts = np.zeros(sharp.depth.shape, np.uint8)
        for part, value in _PARTS.items():
            for box in (box for name, box in boxes.get((folder.name, index), []) if name == part):
                parts[_outline(networks, sharp.color, box, whole=value == UNSURE)] = value
        if source == "OSD":
            file = sorted((folder / "label").iterdir(), key=lambda file: (len(file.name), file))[index]
            parts[np.asarray(Image.open(file).resize(parts.shape[::-1], Image.Resampling.NEAREST)) >= 10] = (
                THING
            )
        up = _UP_WITHOUT_SURFACE.get(folder.name) or estimate_up(View(frame, small))
        yield LabelledPicture(source, sharp.color, parts, np.array(up))


def _outline(networks: Networks, color: Array, shares: Floats, whole: bool) -> Mask:
    """Return SAM's mask for a box, from a close look, or the `whole` box."""
    x0, y0, x1, y1 = np.rint(shares * np.tile(color.shape[1::-1], 2)).astype(int)
    mask = np.zeros(color.shape[:2], np.bool_)
    mask[y0:y1, x0:x1] = True
    if not whole:
        margin = max(x1 - x0, y1 - y0, 60)
        left, top = max(x0 - margin, 0), max(y0 - margin, 0)
        crop = np.s_[top : y1 + margin, left : x1 + margin]
        masks = networks.sam.segment(
            networks.sam.encode(color[crop]), [x0 - left, y0 - top, x1 - left, y1 - top]
        )
        inside = [mask[crop] & (cv2.resize(found.logits, mask[crop].shape[::-1]) > 0) for found in masks]
        mask[crop] = max(inside, key=np.count_nonzero)
    return mask


def cutouts(stamps: Path) -> list[Array]:
    """Return RGBA photographs of things that are nobody, from the folder of Tux Paint's stamps."""
    files = (file for name in _STAMPS for file in sorted((stamps / name).rglob("*.png")))
    return [np.asarray(Image.open(file).convert("RGBA")) for file in files if "glove" not in file.name]


def simulated(seeds: int) -> Iterator[LabelledPicture]:
    """Yield two frames of every scene, for each of some seeds."""
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        for scene in (scene for scene in EVERY_SCENE if scene != "busy"):
            take = shoot(scene, seed)
            motion, classes = take.motion(5), []
            for links in take.trace.arms:
                link_classes = [_PARTS[link.member] for link in links]
                if set(link_classes) == {HAND}:  # The simulator calls all of a lone arm its hand.
                    link_classes[-_ARM_LINKS:] = [BODY] * _ARM_LINKS
                else:  # And a person's idle hand a part of the body.
                    idle = zip(link_classes, links, strict=True)
                    link_classes = [
                        HAND if part == BODY and link.part.size[0] < 0.025 else part for part, link in idle
                    ]
                classes += link_classes
            table = np.r_[[THING] * (len(motion.shapes) - len(classes)), classes, NOBODY].astype(np.uint8)
            table[: len(take.stage.furniture)] = NOBODY
            chosen = np.random.default_rng(seed).integers(len(motion) // 5, len(motion), 2)
            motion = replace(motion, poses=motion.poses[chosen], viewpoints=motion.viewpoints[chosen])
            for shot, viewpoint in zip(film(motion, motion.camera(640, 480)), motion.viewpoints, strict=True):
                up = Rotation.from_quat(viewpoint[3:]).apply((0, 0, 1), inverse=True)
                yield LabelledPicture("simulator", shot.color, table[shot.exact.seen], up)
