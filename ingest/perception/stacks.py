"""Taking apart a stack, which SAM outlines as one thing."""

from dataclasses import replace

import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask, thinned
from affkg.ingest.geometry.regions import area_px, bounds, grown, opened, overlap, pieces, share
from affkg.ingest.geometry.view import View
from affkg.ingest.networks.sam import Prediction
from affkg.ingest.perception.observations import Observation


def unstacked(whole: Prediction, seen: Observation, cloud: Floats, facing: Floats) -> list[Prediction]:
    """Return the objects in a mask: a convex solid that rises from a level top is another object.

    `cloud` and `facing` are each pixel's point and normal in the world.
    """
    view, heights, mask = seen.view, cloud[..., 2], whole.mask(seen.ground.shape)
    solid, area = grown(mask, -1) & (view.depth > 0), area_px(mask)
    tops = pieces(opened(solid & (facing[..., 2] > 0.9)), view.depth, area // 50 + 5)
    for level in sorted(float(np.median(heights[top])) for top in tops):
        slack = view.tolerance(float(np.median(view.depth[solid])))
        above = opened(solid & (heights > level + slack))
        if not (0.15 < share(above, solid) < 0.9 and is_convex_solid(above, view, cloud)):
            continue
        answers = seen.networks.sam.segment(seen.embedding, np.subtract(bounds(grown(above, 1) & mask), 0.5))
        upper = max(answers, key=lambda own: overlap(own.mask(mask.shape) & solid, above))
        parts = replace(whole, logits=np.minimum(whole.logits, -upper.logits - 2)), upper
        if all(area / 10 < area_px(part.mask(mask.shape)) < area for part in parts):
            return [piece for part in parts for piece in unstacked(part, seen, cloud, facing)]
    return [whole]


def is_convex_solid(mask: Mask, view: View, cloud: Floats) -> bool:
    """Say whether a thing is no sheet, and most lines between its points lie behind its surface."""
    rows, columns = thinned(np.argwhere(grown(mask, -1)), 60).T
    slack = view.tolerance(view.pitch(mask) * view.camera.fx)
    if len(rows) < 10 or np.linalg.eigvalsh(np.cov(cloud[rows, columns].T))[0] < (slack / 3) ** 2:
        return False
    middles, depth = (
        ((rows[:, None] + rows) // 2, (columns[:, None] + columns) // 2),
        view.depth[rows, columns],
    )
    chords = 2 / (1 / depth[:, None] + 1 / depth)
    return bool(np.mean(mask[middles] & (view.depth[middles] < chords + slack)) > 0.7)
