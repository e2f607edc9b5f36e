"""The perception of Toumpa and Cohn, section 8.2: Mask R-CNN, with CSRT where it misses an object.

The paper takes people's pixels from DensePose and hands from a pose machine. Here the pixels are Mask R-CNN's
own, and hands and heads are those near the joints of a skeleton.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from affkg.activity import Kind
from affkg.ingest.frames import Camera, Frame, Recording, Skeleton
from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.geometry.regions import bounding_box
from affkg.ingest.masks import EntityInfo, MaskedFrame
from affkg.ingest.networks import mask_rcnn
from affkg.ingest.networks.mask_rcnn import Instance
from affkg.ingest.networks.pose import PoseEstimator
from affkg.ingest.perception.supplied.boxes import Boxes
from affkg.iou import iou, matches

Detect = Callable[[NDArray[np.uint8]], Sequence[Instance]]

MIN_IOU = 0.5
"""A detection continues a track whose predicted box it overlaps by this much."""
_PARTS: dict[str, tuple[Kind, float]] = {
    "left_hand": ("hand", 0.12),
    "right_hand": ("hand", 0.12),
    "head": ("head", 0.16),
}
"""Each part's kind, and its radius in metres around its joint."""
_MIN_SIDE_PX = 4
"""CSRT cannot follow a narrower box."""


@dataclass(frozen=True)
class _Patch:
    """A mask, and the box that it was seen in."""

    mask: Mask
    box: Boxes

    def moved(self, box: Boxes) -> Mask:
        """Return the mask shifted and stretched to another box."""
        scale = np.maximum(box[2:] - box[:2], 1) / np.maximum(self.box[2:] - self.box[:2], 1)
        warp = np.c_[np.diag(scale), box[:2] - scale * self.box[:2] + (scale - 1) / 2]
        size = self.mask.shape[::-1]
        return cv2.warpAffine(self.mask.view(np.uint8), warp, size, flags=cv2.INTER_NEAREST) > 0


@dataclass(frozen=True)
class _Track:
    number: int
    detection: Instance
    patch: _Patch
    csrt: Any


class CsrtTracker:
    """Gives detections an identity, and follows them with CSRT while they are missed."""

    def __init__(self) -> None:
        self._tracks: list[_Track] = []
        self._numbers = count(1)

    def update(self, color: NDArray[np.uint8], detections: Sequence[Instance]) -> dict[int, Instance]:
        """Return each thing in the next frame, by its number. A missed one keeps its last score."""
        followed, predicted = [], []
        for track in self._tracks:
            found, (x, y, width, height) = track.csrt.update(color)
            if found:
                followed.append(track)
                predicted.append(np.array([x, y, x + width, y + height], np.float64))
        boxed = [(found, _box(found.mask)) for found in detections]
        boxed = [(found, box) for found, box in boxed if min(box[2:] - box[:2]) >= _MIN_SIDE_PX]
        overlaps = iou(np.array(predicted), np.array([box for _, box in boxed]))
        people = [track.detection.is_person for track in followed], [found.is_person for found, _ in boxed]
        continued = matches(overlaps * np.equal.outer(*people), MIN_IOU)
        self._tracks, things = [], {}
        for index, (track, box) in enumerate(zip(followed, predicted, strict=True)):
            if index not in continued.values():
                self._tracks.append(track)
                things[track.number] = track.detection._replace(mask=track.patch.moved(box))
        for index, (detection, box) in enumerate(boxed):
            number = followed[continued[index]].number if index in continued else next(self._numbers)
            csrt = cv2.TrackerCSRT.create()  # type: ignore[attr-defined,unused-ignore]
            csrt.init(color, cv2.boundingRect(detection.mask.view(np.uint8)))
            self._tracks.append(_Track(number, detection, _Patch(detection.mask, box), csrt))
            things[number] = detection
        return things


def paper_frames(
    recording: Recording,
    indices: list[int],
    camera: Camera,
    weights: Path | None,
    device: str,
    pose: PoseEstimator | None = None,
) -> Iterator[MaskedFrame]:
    """Yield the frames with the paper's masks. `pose` supplies skeletons where the recording has none."""
    detect = partial(mask_rcnn.detect, mask_rcnn.load(weights).to(device))
    return detected_frames(recording, indices, camera, detect, pose)


def detected_frames(
    recording: Recording,
    indices: list[int],
    camera: Camera,
    detect: Detect,
    pose: PoseEstimator | None = None,
) -> Iterator[MaskedFrame]:
    """Yield the frames with the tracked masks of any detector, which sees the full-size colour image."""
    tracker, size = CsrtTracker(), (camera.width, camera.height)
    numbers: dict[EntityInfo, int] = {}
    for full, frame in zip(recording.frames(indices), recording.frames(indices, camera), strict=True):
        things = tracker.update(full.color, detect(full.color))
        labels = np.zeros(frame.depth.shape, np.uint16)
        identities = {}
        # The last painted keeps a pixel: people, and then the higher score.
        for number, thing in sorted(things.items(), key=lambda item: (item[1].is_person, item[1].score)):
            mask = cv2.resize(thing.mask.view(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT) > 0
            parts = {EntityInfo(f"object-{number}", "object"): mask}
            if thing.is_person:
                parts = _person(f"person-{number}", mask, frame, camera, pose)
            for identity, pixels in parts.items():
                labels[pixels] = label = numbers.setdefault(identity, len(numbers) + 1)
                identities[label] = identity
        yield MaskedFrame(frame, labels, identities)


def _person(
    name: str, mask: Mask, frame: Frame, camera: Camera, pose: PoseEstimator | None
) -> dict[EntityInfo, Mask]:
    skeletons: list[Skeleton] = list(frame.skeletons.values())
    if not skeletons and pose and (found := pose.skeleton(frame, camera, _box(mask))):
        skeletons = [found]
    rows, columns = np.indices(mask.shape)
    rays = np.dstack([(columns - camera.cx) / camera.fx, (rows - camera.cy) / camera.fy, np.ones(mask.shape)])
    points = rays * frame.depth[..., None]
    parts = {EntityInfo(name, "body"): mask}
    for joint, (kind, radius) in _PARTS.items():
        near = [mask & (np.linalg.norm(points - s[joint], axis=2) < radius) for s in skeletons if joint in s]
        if near and (pixels := max(near, key=np.count_nonzero)).any():
            parts[EntityInfo(f"{name}-{joint.replace('_', '-')}", kind, name)] = pixels
    return parts


def _box(mask: Mask) -> Boxes:
    return np.array(bounding_box(mask), np.float64)
