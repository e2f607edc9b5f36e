"""Lids, doors and drawers: what moves against a thing and never comes off it."""

import cv2
import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, thinned
from affkg.ingest.geometry.regions import grown, painted
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.verification import staying
from affkg.ingest.sampling import spaced


def is_part(part: list[Array], whole: list[Array], keyframes: list[Observation], was_one: bool) -> bool:
    """Say whether one track is a part of another. Both are pixels in each keyframe.

    A part is about as wide as its whole, which a tool is not. It is a sheet, unless SAM took the two for one.
    """
    both = [k for k in range(len(keyframes)) if min(len(part[k]), len(whole[k])) >= CONFIG.least_object_px]
    if len(both) < len(keyframes) / 2:
        return False
    attached, widths = [], []
    for place in spaced(both, CONFIG.witnesses):
        view = keyframes[place].view
        masks = [painted(track[place], view.depth.shape) for track in (part, whole)]
        attached.append((grown(masks[0], CONFIG.fringe_px) & masks[1]).any())
        if not attached[-1]:
            return False
        widths.append([min(cv2.minAreaRect(cv2.findNonZero(mask.view(np.uint8)))[1]) for mask in masks])
    own, other = np.max(widths, axis=0)
    if own < other / 2 or not staying(part) < 0.5 < CONFIG.rigid < staying(whole):
        return False
    place = max(both, key=lambda k: len(part[k]))
    view = keyframes[place].view
    points = thinned(view.points(grown(painted(part[place], view.depth.shape), -2)), 300)
    is_sheet = len(points) > 3 and np.linalg.eigvalsh(np.cov(points.T))[0] < (CONFIG.hidden_m / 3) ** 2
    return was_one or bool(is_sheet)
