"""From boxes to masks: SAM outlines each box now and then, and the outline follows its box between."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from affkg.ingest.frames import Camera, Frame
from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.networks import Embedding, Networks
from affkg.ingest.perception.masks import MaskedFrame
from affkg.ingest.perception.supplied.boxes import Boxes, Patch, iou
from affkg.ingest.perception.supplied.tracks import Track
from affkg.ingest.recordings import Playback
from affkg.ingest.recordings.lens import Lens

_REFRESH_NS = 190_000_000
"""The least time between two runs of SAM for a box that moves."""
_STILL_IOU = 0.9
_DEPTH_STEP_M = 0.03
_CHANGED_SHARE = 0.05


@dataclass(frozen=True)
class _Outline:
    patch: Patch
    frame: Frame
    """The frame that SAM saw."""

    def outdated(self, box: Boxes, frame: Frame) -> bool:
        """Tell whether the box has moved, or something in it has, and SAM is due again."""
        if frame.time_ns - self.frame.time_ns < _REFRESH_NS:
            return False
        then, now = self.frame.depth[_window(box)], frame.depth[_window(box)]
        changed = (np.abs(now - then) > _DEPTH_STEP_M * np.maximum(then, 1)) & (then > 0) & (now > 0)
        return bool(
            iou(box, self.patch.box)[0, 0] < _STILL_IOU or changed.sum() > _CHANGED_SHARE * changed.size
        )

    def carried(self, box: Boxes, frame: Frame) -> Mask:
        """Return the mask at its new box, less the pixels whose depth shows them to be something else."""
        if frame is self.frame:
            return self.patch.mask
        mask = self.patch.moved(box)
        then = self.frame.depth[self.patch.mask & (self.frame.depth > 0)]
        now = frame.depth[mask & (frame.depth > 0)]
        if not (then.size and now.size):
            return mask
        near, far = np.percentile(then, [2, 98]) + np.median(now) - np.median(then)
        fits = (frame.depth > near - _DEPTH_STEP_M) & (frame.depth < far + _DEPTH_STEP_M)
        return np.asarray(mask & (fits | (frame.depth == 0)))


def track_frames(
    recording: Playback, indices: list[int], camera: Camera, tracks: Sequence[Track], networks: Networks
) -> Iterator[MaskedFrame]:
    """Yield the frames with each box cut to a mask. Where masks overlap, the smaller takes the pixel."""
    identities = {label: track.identity for label, track in enumerate(tracks, 1)}
    outlines: dict[int, _Outline] = {}
    for frame in recording.frames(indices, camera):
        recorded = {label: track.at([frame.index])[0] for label, track in enumerate(tracks, 1)}
        placed = {label: placed_box(box, recording, camera) for label, box in recorded.items() if box[0] >= 0}
        boxes = {label: box for label, box in placed.items() if frame.depth[_window(box)].size}
        outlines = {label: outline for label, outline in outlines.items() if label in boxes}
        due = [
            label
            for label, box in boxes.items()
            if label not in outlines or outlines[label].outdated(box, frame)
        ]
        if due:
            embedding = networks.encode(frame.color)
            for label in due:
                outlines[label] = _Outline(
                    Patch(_cut(networks, embedding, boxes[label]), boxes[label]), frame
                )
        masks = {label: outlines[label].carried(box, frame) for label, box in boxes.items()}
        labels = np.zeros(frame.depth.shape, np.uint16)
        for label in sorted(masks, key=lambda label: -np.count_nonzero(masks[label])):
            labels[masks[label]] = label
        yield MaskedFrame(frame, labels, identities)


def placed_box(box: Boxes, recording: Playback, camera: Camera) -> Boxes:
    """Return a box of the recorded image in the pixels of a frame."""
    x0, y0, x1, y1 = box
    if recording.undistorted:
        x, y = (x0 + x1) / 2, (y0 + y1) / 2
        u, v = Lens(recording.camera).project(*recording.lens.rays([x0, x, x1, x], [y, y0, y, y1]))
        x0, y0, x1, y1 = np.nan_to_num([u[0], v[1], u[2], v[3]])
    shares = np.array([x0, y0, x1, y1]) / ([recording.camera.width, recording.camera.height] * 2)
    return np.asarray(shares.clip(0, 1) * ([camera.width, camera.height] * 2))


def _window(box: Boxes) -> tuple[slice, slice]:
    x0, y0, x1, y1 = box.round().astype(int)
    return slice(y0, y1), slice(x0, x1)


def _cut(networks: Networks, embedding: Embedding, box: Boxes) -> Mask:
    logits, _ = networks.segment(embedding, box - 0.5)
    mask = np.zeros((embedding.height, embedding.width), np.bool_)
    mask[_window(box)] = cv2.resize(logits[0], (embedding.width, embedding.height))[_window(box)] > 0
    return mask
