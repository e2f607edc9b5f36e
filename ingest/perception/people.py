"""Real people in a view, as opposed to their reflections and pictures."""

import numpy as np

from affkg.ingest.geometry.arrays import Mask, thinned
from affkg.ingest.geometry.planes import Plane
from affkg.ingest.geometry.regions import grown
from affkg.ingest.geometry.view import View
from affkg.ingest.perception.lookout import Lookout


def find_people(lookout: Lookout, view: View) -> Mask:
    """Return the pixels of people and bare arms."""
    people = np.zeros(view.depth.shape, np.bool_)
    boxes = lookout.people(view)
    if not boxes:
        return people
    x0, y0 = np.min(boxes, axis=0)[:2].astype(int).tolist()
    x1, y1 = np.max(boxes, axis=0)[2:].astype(int).tolist()
    closeup = lookout.closeup(view, (x0, y0, x1, y1))
    for box in boxes:
        mask = closeup.guesses(box=box.tolist())[0].mask
        if _is_solid(view, mask):
            people |= mask
    return people


def _is_solid(view: View, mask: Mask) -> bool:
    """A picture or a reflection is flat, or lies in the plane of what is around it."""
    inside = thinned(view.points(grown(mask, -1)), 500)
    if len(inside) < 20:
        return False
    plane = Plane.through(inside, view.pose[:3, 3] - inside[0])
    slack = view.tolerance(float(np.median(view.project(inside)[:, 2])))
    around = view.points(grown(mask, 6) & ~grown(mask, 3))
    is_flat = np.mean(np.abs(plane.height(inside)) < slack) > 0.85
    return not (is_flat and len(around) and np.mean(np.abs(plane.height(around)) < 1.5 * slack) > 0.5)
