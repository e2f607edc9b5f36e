"""Real people in a view, as opposed to their reflections and pictures."""

import numpy as np

from affkg.ingest.geometry.arrays import Mask, thinned
from affkg.ingest.geometry.planes import Plane
from affkg.ingest.geometry.regions import bounds, grown, innermost, pieces, share
from affkg.ingest.perception.colours import could_be_skin
from affkg.ingest.perception.foreground import GROUND, MOBILE, Shot
from affkg.ingest.perception.lookout import Lookout


def find_people(lookout: Lookout, shot: Shot) -> Mask:
    """Return the pixels of people and bare arms."""
    view = shot.view
    people = np.zeros(view.depth.shape, np.bool_)
    boxes = [box.round().astype(int).tolist() for box in lookout.people(view)]
    if not boxes:
        return people
    closeup = lookout.closeup(
        view, (*np.min(boxes, axis=0)[:2].tolist(), *np.max(boxes, axis=0)[2:].tolist())
    )
    ground = shot.state == GROUND
    for x0, y0, x1, y1 in boxes:
        mask = closeup.guesses(box=(x0, y0, x1, y1))[0].mask
        if np.count_nonzero(mask & ground) > 0.25 * np.count_nonzero(mask):
            # One box around two arms is mostly table: point at the arms.
            mobile = np.zeros_like(people)
            mobile[y0:y1, x0:x1] = shot.state[y0:y1, x0:x1] == MOBILE
            arms = pieces(mobile, view.depth, 200)[:3]
            guesses = (closeup.guesses([innermost(arm)[:2]], bounds(arm))[0].mask for arm in arms)
            mask = np.any([np.zeros_like(people), *guesses], axis=0)
        if _is_real(shot, mask):
            people |= mask
    return people & ~grown(ground, -1)


def _is_real(shot: Shot, mask: Mask) -> bool:
    """A person moves, or has a body's relief. A picture or a reflection does neither."""
    view = shot.view
    inside = thinned(view.points(grown(mask, -2)), 500)
    if len(inside) < 20:
        return False
    if share(shot.state == MOBILE, mask) > 0.15:
        return True
    plane = Plane.through(inside, view.pose[:3, 3] - inside[0])
    distance = float(np.median(view.project(inside)[:, 2]))
    is_flat = np.mean(np.abs(plane.height(inside)) < view.tolerance(distance)) > 0.6
    is_cut = np.count_nonzero(mask) > np.count_nonzero(mask[2:-2, 2:-2]) + 10
    ring = grown(mask, 6) & ~grown(mask, 3)
    in_plane = np.abs(plane.height(view.points(ring))) < view.tolerance(distance)
    is_picture = is_flat and in_plane.sum() >= 0.5 * len(in_plane)
    if is_cut and not is_picture and could_be_skin(view.tone[mask]).mean() > 0.5:
        return True  # an arm that reaches in and keeps still, as one that steadies a box does
    around = view.depth[ring]
    stands_out = np.mean((around == 0) | (around > distance + 0.15)) > 0.4
    return bool(stands_out and not is_flat and np.linalg.norm(np.ptp(inside, axis=0)) > 0.6)
