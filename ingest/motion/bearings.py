"""How far an object has tilted from the way that it last stood."""

import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask
from affkg.ingest.motion.courses import Course
from affkg.ingest.motion.sizes import is_ball

UPRIGHT_DEGREES = 22


def bearings(course: Course, rests: Mask) -> tuple[Floats, Floats]:
    """Return each frame's tilt in degrees, and (frames, 3) the middle of what was the object's top."""
    rows = course.rows(np.arange(len(rests)))
    resting = set(rows[rests].tolist())
    tilts, mouths = np.zeros(len(course.stances)), course.centres.copy()
    first = course.stances[min(resting, default=0)]
    if is_ball(first.points, first.top - first.bottom + first.slack):
        return tilts[rows], mouths[rows]  # Any rotation fits a ball.
    up = first.turn[2]
    for row, stance in enumerate(course.stances):
        turn = stance.turn
        if row in resting:
            up = turn[2]
        tilts[row] = np.degrees(np.arccos(np.clip(turn[2] @ up, -1, 1))) * stance.measured
        if tilts[row] > UPRIGHT_DEGREES:
            about = stance.model - stance.model.mean(axis=0)
            heights = about @ up
            mouths[row] += turn @ about[heights >= np.percentile(heights, 85)].mean(axis=0)
    return tilts[rows], mouths[rows]
