"""Taking apart a stack, which SAM outlines as one thing."""

from dataclasses import replace

import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask, subsample
from affkg.ingest.geometry.regions import (
    area_px,
    bounding_box,
    covered_share,
    dilate,
    open_mask,
    split_by_depth,
)
from affkg.ingest.geometry.view import View
from affkg.ingest.networks.sam import SamMask
from affkg.ingest.perception.observations import Observation
from affkg.iou import mask_iou

_LEVEL_COSINE = 0.9
"""A normal this near to straight up is of a top that something could stand on."""
_UPPER_SHARES = 0.15, 0.9
"""Less of a mask above a top is a knob, and more leaves nothing to stand on."""
_LOGIT_MARGIN = 2
"""The lower object ends where SAM is this sure that the upper does not show, which leaves a seam."""
_MIN_POINTS, _MAX_POINTS = 10, 60
"""Convexity is judged on all pairs of so many points."""
_CONVEX_SHARE = 0.7
"""Of the chords of a convex solid, at least this share lies behind its surface. The rest is noise."""


def unstacked(whole: SamMask, observation: Observation, cloud: Floats, facing: Floats) -> list[SamMask]:
    """Return the objects in a mask: a convex solid that rises from a level top is another object.

    `cloud` and `facing` are (height, width, 3): each pixel's point and normal in the world.
    """
    view, heights, mask = observation.view, cloud[..., 2], whole.mask(observation.ground.shape)
    solid, area = dilate(mask, -1) & (view.depth > 0), area_px(mask)
    tops = split_by_depth(open_mask(solid & (facing[..., 2] > _LEVEL_COSINE)), view.depth, area // 50 + 5)
    for level in sorted(float(np.median(heights[top])) for top in tops):
        slack = view.tolerance(float(np.median(view.depth[solid])))
        above = open_mask(solid & (heights > level + slack))
        if not (
            _UPPER_SHARES[0] < covered_share(above, solid) < _UPPER_SHARES[1]
            and is_convex_solid(above, view, cloud)
        ):
            continue
        answers = observation.networks.sam.segment(
            observation.embedding, np.subtract(bounding_box(dilate(above, 1) & mask), 0.5)
        )
        upper = max(answers, key=lambda answer: mask_iou(answer.mask(mask.shape) & solid, above))
        parts = replace(whole, logits=np.minimum(whole.logits, -upper.logits - _LOGIT_MARGIN)), upper
        if all(area / 10 < area_px(part.mask(mask.shape)) < area for part in parts):
            return [piece for part in parts for piece in unstacked(part, observation, cloud, facing)]
    return [whole]


def is_convex_solid(mask: Mask, view: View, cloud: Floats) -> bool:
    """Say whether a thing is no sheet, and most lines between its points lie behind its surface."""
    rows, columns = subsample(np.argwhere(dilate(mask, -1)), _MAX_POINTS).T
    slack = view.tolerance(view.pitch(mask) * view.camera.fx)
    if len(rows) < _MIN_POINTS or np.linalg.eigvalsh(np.cov(cloud[rows, columns].T))[0] < (slack / 3) ** 2:
        return False
    middles, depth = (
        ((rows[:, None] + rows) // 2, (columns[:, None] + columns) // 2),
        view.depth[rows, columns],
    )
    # Inverse depth is linear in the image. A chord from a pixel with no reading gets a depth of 0.
    inverse = np.divide(1, depth, out=np.full_like(depth, np.inf), where=depth > 0)
    chords = 2 / (inverse[:, None] + inverse)
    return bool(np.mean(mask[middles] & (view.depth[middles] < chords + slack)) > _CONVEX_SHARE)
