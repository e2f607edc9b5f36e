"""The networks, applied to views."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from affkg.ingest.frames import Recording
from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.regions import grown, share
from affkg.ingest.geometry.view import View
from affkg.ingest.networks import Networks
from affkg.ingest.sampling import working_camera

Box = tuple[int, int, int, int]


@dataclass(frozen=True)
class Guess:
    """One of SAM's masks, over the whole view."""

    mask: Mask
    quality: float
    """Up to 1: SAM's own estimate, lowered where the mask's edge is vague."""
    is_cut: bool


class Closeup:
    """A part of one view that SAM has encoded. Prompts and masks are in the view's pixels."""

    def __init__(self, networks: Networks, sharp: Array, view: View, box: Box) -> None:
        self._networks, self._shape, self.box = networks, view.depth.shape, box
        zoom = sharp.shape[1] / view.camera.width
        x0, y0, x1, y1 = (round(side * zoom) for side in box)
        self._embedding = networks.encode(sharp[y0:y1, x0:x1])
        self._zoom = zoom
        inside = np.zeros(self._shape, np.bool_)
        inside[box[1] : box[3], box[0] : box[2]] = True
        self._cut = inside & ~grown(inside, -1)
        """Where the closeup ends and the picture goes on. What reaches there is larger than it looks."""

    def guesses(
        self, points: Sequence[Sequence[float]] = (), box: Sequence[float] | None = None
    ) -> list[Guess]:
        x0, y0, x1, y1 = self.box
        logits, scores = self._networks.segment(
            self._embedding,
            None if box is None else self._place(box).ravel(),
            self._place(points) if len(points) else None,
        )
        guesses = []
        for logit, score in zip(logits, scores, strict=True):
            mask = np.zeros(self._shape, np.bool_)
            mask[y0:y1, x0:x1] = cv2.resize(logit, (x1 - x0, y1 - y0)) > 0
            steadiness = share(logit > 1, logit > -1)
            guesses.append(
                Guess(mask, float(score * np.sqrt(steadiness)), bool(np.count_nonzero(mask & self._cut) > 5))
            )
        return guesses

    def _place(self, pixels: Sequence[Sequence[float]] | Sequence[float]) -> Floats:
        return np.asarray((np.reshape(pixels, (-1, 2)) - self.box[:2] + 0.5) * self._zoom - 0.5)


class Lookout:
    """Reads a view's frame again, sharper, when a network is to see it."""

    def __init__(self, networks: Networks, recording: Recording) -> None:
        self._networks, self._recording = networks, recording
        self._sharp_camera = working_camera(recording.camera, zoom=2)

    def people(self, view: View) -> list[Floats]:
        """Return the boxes of people and bare arms."""
        return [box for box, _ in self._networks.people(view.frame.color)]

    def closeup(self, view: View, interest: Box) -> Closeup:
        """Encode a region with enough of its surroundings to tell where things end."""
        x0, y0, x1, y1 = interest
        width, height = view.camera.width, view.camera.height
        side = max(1.2 * max(x1 - x0, y1 - y0) + 0.1 * height, 0.55 * height)
        across, down = min(round(side), width), min(round(side), height)
        left = int(np.clip((x0 + x1 - across) // 2, 0, width - across))
        top = int(np.clip((y0 + y1 - down) // 2, 0, height - down))
        (sharp,) = self._recording.frames([view.frame.index], self._sharp_camera)
        return Closeup(self._networks, sharp.color, view, (left, top, left + across, top + down))
