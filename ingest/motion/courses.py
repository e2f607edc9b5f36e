"""Where each object was, and how it was turned, through time."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from affkg.ingest.geometry.arrays import Array, Floats, Mask, thinned
from affkg.ingest.geometry.shapes import span
from affkg.ingest.geometry.surfaces import Outline
from affkg.ingest.geometry.view import View
from affkg.ingest.scene import Solid
from affkg.ingest.stretches import runs

SHIFT_M = 0.02
"""An object that gets no further than this, beyond the sensor's slack, has only been jostled."""
CREEP_M_S = 0.02
LOST_S = 1.0
"""An object that is lost for less than this went straight from where it was to where it is found."""


class Stance:
    """An object at one place. It shares its points with the other stances of its model, where it has one."""

    def __init__(self, solid: Solid, view: View) -> None:
        self.centre: Floats = solid.points.mean(axis=0, dtype=float)
        self.bottom, self.top = span(solid.points)
        self.outline = Outline(solid.points)
        self.model = thinned(solid.points, 500).astype(np.float32) if solid.model is None else solid.model
        self.turn = np.eye(3) if solid.turn is None else solid.turn
        self.measured, self.visibility, self.eye = solid.measured, solid.visibility, view.pose[:3, 3]
        distance = float(np.linalg.norm(self.centre - self.eye))
        self.pitch = distance / view.camera.fx
        """What a pixel spans there."""
        self.slack = self.pitch + view.noise * distance**2

    @property
    def points(self) -> Floats:
        about = self.model - self.model.mean(axis=0)
        return np.asarray(self.centre + about @ self.turn.T)


class Course:
    """An object's stances, with a row for every analysed frame. While it is lost, the last one stands."""

    def __init__(self, name: str, stances: Mapping[int, Stance | None], seconds: Floats) -> None:
        """`stances` has each place at which the object moved, or was lost."""
        self.name, self.seconds, self._changes = name, seconds, stances
        self.stances = [stance for stance in stances.values() if stance]
        self._places = np.array([place for place, stance in stances.items() if stance])
        first, last = min(stances), max(stances)
        self.life = slice(first, len(seconds) if stances[last] else last)
        """From the first frame in which its place is known to the last."""
        self.centres: Floats = np.array([stance.centre for stance in self.stances])
        self.slack = float(np.median([stance.slack for stance in self.stances]))
        self.travels = bool(np.linalg.norm(np.ptp(self.centres, axis=0)) > SHIFT_M + 2 * self.slack)

    def rows(self, places: Array | int) -> Array:
        """Return the index into `stances` for each of some places."""
        return np.asarray(self._places[1:].searchsorted(places, "right"))

    def at(self, place: int) -> Stance:
        return self.stances[int(self.rows(place))]

    @cached_property
    def known(self) -> Mask:
        flags = np.array([False, *(stance is not None for stance in self._changes.values())])
        return np.asarray(flags[np.searchsorted(list(self._changes), np.arange(len(self.seconds)), "right")])

    @cached_property
    def path(self) -> Floats:
        """(frames, 3): its centre, straight across the short times in which it is lost."""
        path = self.centres[self.rows(np.arange(len(self.seconds)))]
        for run in runs(~self.known & self.followed):
            ends = [run.start - 1, run.stop]
            path[run] = np.transpose(
                [np.interp(self.seconds[run], self.seconds[ends], axis) for axis in path[ends].T]
            )
        return np.asarray(path)

    @cached_property
    def followed(self) -> Mask:
        return bridged(self.known, self.seconds, LOST_S)

    @cached_property
    def velocity(self) -> Floats:
        """(frames, 3): since the frame before."""
        steps = np.diff(self.path, axis=0) / np.maximum(np.diff(self.seconds), 1e-3)[:, None]
        return np.vstack([np.zeros(3), steps * (self.followed[1:] & self.followed[:-1])[:, None]])

    @cached_property
    def moving(self) -> Mask:
        moving = np.zeros(len(self.seconds), np.bool_)
        if self.travels:
            for run in runs(bridged(np.linalg.norm(self.velocity, axis=1) > CREEP_M_S, self.seconds, 0.45)):
                moving[run] = np.linalg.norm(np.ptp(self.path[onset(run)], axis=0)) > SHIFT_M + 2 * self.slack
            self.release()
        return moving

    def release(self) -> None:
        """Drop the largest arrays, which a long recording has no room for with every object."""
        for name in ("path", "velocity", "followed"):
            vars(self).pop(name, None)

    def shift(self, run: slice) -> Floats:
        """Return how far it gets on the level in a stretch of frames."""
        return np.asarray(self.path[run.stop - 1, :2] - self.path[onset(run).start, :2])


def onset(run: slice) -> slice:
    """Return a stretch of movement with the frame that it starts from."""
    return slice(max(run.start - 1, 0), run.stop)


def duration(run: slice, seconds: Floats) -> float:
    """Return the time that a stretch takes, from the frame before it."""
    return float(seconds[run.stop - 1] - seconds[onset(run).start])


def bridged(frames: Mask, seconds: Floats, longest: float) -> Mask:
    """Return the frames with the gaps filled that are no longer than so many seconds, end to end."""
    filled = frames.copy()
    for gap in runs(~frames):
        if gap.start and gap.stop < len(frames) and seconds[gap.stop] - seconds[gap.start - 1] <= longest:
            filled[gap] = True
    return filled


def around(run: slice, seconds: Floats, before: float, after: float) -> slice:
    """Return a stretch with the frames in so many seconds before and after it, and at least one each side."""
    first = int(np.searchsorted(seconds, seconds[run.start] - before))
    stop = int(np.searchsorted(seconds, seconds[run.stop - 1] + after, "right"))
    return slice(
        max(min(first, run.start - (before > 0)), 0), min(max(stop, run.stop + (after > 0)), len(seconds))
    )
