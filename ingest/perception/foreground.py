"""What is not part of the fixed scene, found by comparing a view with views of other times."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Floats, Mask, compiled
from affkg.ingest.geometry.regions import bounding_box, open_mask
from affkg.ingest.geometry.view import View, shadowless_tone_distance, tolerance, tone_distance

_FAR_M = 1e3
"""Stands for no reading: the sensor saw nothing within its range."""
_WAVER_PX = 5
"""The side of the square within which an edge of the depth image wavers from frame to frame."""


@dataclass(frozen=True, eq=False)
class ReferenceView:
    """A view to compare others with."""

    view: View
    free: Floats
    """(height, width) metres to which each pixel sees empty space: the nearest reading around it."""
    actors: Mask

    @classmethod
    def of(cls, view: View, actors: Mask) -> ReferenceView:
        free = cv2.erode(
            np.where(view.depth > 0, view.depth, np.float32(_FAR_M)),
            np.ones((_WAVER_PX, _WAVER_PX), np.uint8),
        )
        return cls(view, np.asarray(free, np.float32), actors)


def find_foreground(view: View, references: Sequence[ReferenceView]) -> tuple[Mask, Mask]:
    """Return the pixels that stand where another time saw empty space, and those that only look otherwise."""
    votes = np.zeros((4, *view.depth.shape), np.uint8)
    for other in references:
        step = np.linalg.solve(other.view.pose, view.pose).astype(np.float32)
        reference = other.view.depth, other.view.tone, other.free, other.actors
        _vote(votes, view.depth, view.tone, view.lens, step, reference, CONFIG.color_change)
    through, beyond_range, recoloured, blackened = votes
    in_free_space = (through > 0) | (beyond_range > 1) | (blackened > len(references) / 2)
    return open_mask(in_free_space), open_mask(recoloured > 1)


def sensor_border(references: Sequence[ReferenceView]) -> Mask:
    """Return the border of what the depth sensor covers, through which arms come into view."""
    covered: Mask = np.any([other.view.depth > 0 for other in references], axis=0)
    height, width = covered.shape
    # A margin that never has depth is the sensor's. A wider gap is only a scene out of range.
    covered[height // 6 : -height // 6, width // 6 : -width // 6] = True
    (x0, y0, x1, y1), margin = bounding_box(open_mask(covered, 2)), 2 * CONFIG.fringe_px
    border = np.ones_like(covered)
    border[y0 + margin : y1 - margin, x0 + margin : x1 - margin] = False
    return border


@compiled
def _vote(
    votes: Array,
    depth: Floats,
    tone: Array,
    lens: Floats,
    step: Floats,
    reference: tuple[Array, ...],
    color_change: float,
) -> None:
    """Add one reference's evidence to the (4, height, width) votes that `find_foreground` reads.

    `step` is the 4x4 transform from the view's optical frame to the reference's.
    """
    other_depth, other_tone, free, actors = reference
    height, width = depth.shape
    fixed = np.abs(step - np.eye(4)).max() < 1e-5
    for v in range(height):
        for u in range(width):
            z, row, column = depth[v, u], v, u
            if not fixed:
                x, y = (u - lens[2]) / lens[0] * z, (v - lens[3]) / lens[1] * z
                across = step[0, 0] * x + step[0, 1] * y + step[0, 2] * z + step[0, 3]
                down = step[1, 0] * x + step[1, 1] * y + step[1, 2] * z + step[1, 3]
                z = step[2, 0] * x + step[2, 1] * y + step[2, 2] * z + step[2, 3]
                if depth[v, u] == 0 or z <= 0:
                    continue
                column, row = (
                    int(across / z * lens[0] + lens[2] + 0.5),
                    int(down / z * lens[1] + lens[3] + 0.5),
                )
                if not (0 <= row < height and 0 <= column < width):
                    continue
            difference = tone_distance(tone[v, u], other_tone[row, column]) / color_change
            slack, there = tolerance(z, lens[4]) * (1 if fixed else 2), other_depth[row, column]
            if z > 0 and free[row, column] == _FAR_M:
                votes[1, v, u] += difference > 0.5
            elif z > 0 and free[row, column] - z > slack * (1 if difference > 1 else 3):
                votes[0, v, u] += 1
            elif not actors[row, column] and (z == 0 or there > z - slack):
                reach_px = 0 if fixed else _WAVER_PX // 2
                is_repainted = not _shows_tone(
                    other_tone, row, column, reach_px, tone[v, u], 1.5 * color_change
                )
                votes[2, v, u] += is_repainted and there > 0
                votes[3, v, u] += is_repainted and z == 0


@compiled
def _shows_tone(image: Array, row: int, column: int, reach_px: int, tone: Array, within: float) -> bool:
    """Say whether an image has a tone at a pixel or near it: a moving camera's pose is never exact."""
    if shadowless_tone_distance(tone, image[row, column]) <= within:
        return True
    for v in range(max(row - reach_px, 0), min(row + reach_px + 1, image.shape[0])):
        for u in range(max(column - reach_px, 0), min(column + reach_px + 1, image.shape[1])):
            if shadowless_tone_distance(tone, image[v, u]) <= within:
                return True
    return False
