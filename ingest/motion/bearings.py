"""How far an object has tilted from the way that it last stood."""

import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask, compiled, thinned
from affkg.ingest.motion.courses import Course, Stance
from affkg.ingest.motion.sizes import is_ball

UPRIGHT_DEGREES = 22


def bearings(course: Course, rests: Mask) -> tuple[Floats, Floats]:
    """Return each frame's tilt in degrees, and (frames, 3) the middle of what was the object's top."""
    rows = course.rows(np.arange(len(rests)))
    resting = set(rows[rests].tolist())
    # Each model's upward direction is that of its latest rest, or before any, of its first.
    ups = {
        id(own.model): own.turn[2]
        for own in (course.stances[row] for row in sorted(resting, reverse=True))
        if own.turn is not None
    }
    tilts, mouths = np.zeros(len(course.stances)), course.centres.copy()
    first = course.stances[min(resting, default=0)]
    if is_ball(first.points, first.top - first.bottom + first.slack):
        return tilts[rows], mouths[rows]  # Any rotation fits a ball.
    stood: Stance | None = None
    turn: Floats = np.eye(3)
    for row, stance in enumerate(course.stances):
        if stance.turn is not None:
            if row in resting:
                ups[id(stance.model)] = stance.turn[2]
            model, turn, up = stance.model, stance.turn, ups.get(id(stance.model), np.eye(3)[2])
        elif row in resting or stood is None:
            stood, turn = stance if row in resting else None, np.eye(3)
            continue
        else:
            model, up = stood.model, np.eye(3)[2]
            turn = _registered(_centred(model, 300), _centred(stance.model, 100), turn)
        tilts[row] = np.degrees(np.arccos(np.clip(turn[2] @ up, -1, 1))) * stance.measured
        if tilts[row] > UPRIGHT_DEGREES:
            about = _centred(model, 300)
            heights = about @ up
            mouths[row] += turn @ about[heights >= np.percentile(heights, 85)].mean(axis=0)
    return tilts[rows], mouths[rows]


def _centred(points: Floats, most: int) -> Floats:
    return np.asarray(thinned(points, most) - points.mean(axis=0), float)


@compiled
def _registered(model: Floats, points: Floats, turn: Floats) -> Floats:
    """Return the rotation that lays a model on points, by iterating closest points from a guess.

    Masks from elsewhere come with no fitted rotation.
    """
    back, shift, nearest = turn.copy(), np.zeros(3), np.empty_like(points)
    for _ in range(20):
        placed = points @ back + shift
        for k in range(len(points)):
            least = np.inf
            for n in range(len(model)):
                x, y, z = placed[k, 0] - model[n, 0], placed[k, 1] - model[n, 1], placed[k, 2] - model[n, 2]
                if x * x + y * y + z * z < least:
                    least, nearest[k] = x * x + y * y + z * z, model[n]
        middle = nearest.sum(axis=0) / len(points)
        left, _, right = np.linalg.svd(points.T @ (nearest - middle))
        left[:, 2] *= np.sign(np.linalg.det(left @ right))
        back = left @ right
        shift = middle - points.sum(axis=0) / len(points) @ back
    return back
