"""Each object's position and rotation through time, in the world frame, in metres and seconds."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Floats, Mask, subsample
from affkg.ingest.geometry.shapes import height_range
from affkg.ingest.geometry.surfaces import Footprint
from affkg.ingest.geometry.view import View
from affkg.ingest.motion.timing import TimeAxis, fill_gaps
from affkg.ingest.runs import runs
from affkg.ingest.scene import Solid

MIN_TRAVEL_M = 0.02
"""An object that gets no further than this, beyond the sensor's noise, has only been jostled."""
MIN_SPEED_M_S = 0.02
"""Slower than any deliberate movement."""
MAX_HESITATION_S = 0.45
"""A movement or a circle may lapse for this long, which is one sample at five a second."""
MAX_LOST_S = 1.0
"""An object that is lost for no longer went straight from where it was to where it is found."""
MODEL_POINTS = 500
"""So many points are kept of a shape that has no model: enough for its outline and its rim."""


class ObjectPose:
    """An object at one place. It shares its points with the other poses of its model, where it has one."""

    def __init__(self, solid: Solid, view: View) -> None:
        self.centre: Floats = solid.points.mean(axis=0, dtype=float)
        self.bottom, self.top = height_range(solid.points)
        self.outline = Footprint(solid.points)
        model = solid.model
        self.model = subsample(solid.points, MODEL_POINTS).astype(np.float32) if model is None else model
        self.rotation = np.eye(3) if solid.turn is None else solid.turn
        """3x3, from the model's points to the world."""
        self.has_depth, self.visibility = solid.measured, solid.visibility
        self.camera_position = view.pose[:3, 3]
        distance = float(np.linalg.norm(self.centre - self.camera_position))
        self.pixel_m = distance / view.camera.fx
        """What a pixel spans at the object."""
        self.noise_m = self.pixel_m + view.noise * distance**2
        """How uncertain its position is."""

    @property
    def is_glimpsed(self) -> bool:
        """Whether so little showed that it was only shifted here, and not turned."""
        return self.visibility <= 1 - CONFIG.most

    @property
    def points(self) -> Floats:
        """(n, 3) in the world."""
        offsets = self.model - self.model.mean(axis=0)
        return np.asarray(self.centre + offsets @ self.rotation.T)


class Trajectory:
    """An object's poses. Arrays have a row for each sample; while it is lost, its last pose stands.

    Args:
        name: The entity's id.
        changes: By ascending sample, its new pose whenever it moved, or None where it was lost.
        sightings: The ascending samples that show it.
        time: The samples' times.
    """

    def __init__(
        self, name: str, changes: Mapping[int, ObjectPose | None], sightings: Array, time: TimeAxis
    ) -> None:
        self.name, self.time, self._changes, self._sightings = name, time, changes, sightings
        self.poses = [pose for pose in changes.values() if pose]
        self._pose_samples = np.array([sample for sample, pose in changes.items() if pose])
        first, last = min(changes), max(changes)
        self.lifetime = slice(first, len(time) if changes[last] else last)
        """From the first sample in which its position is known to the last."""
        self.centres: Floats = np.array([pose.centre for pose in self.poses])
        self.noise_m = float(np.median([pose.noise_m for pose in self.poses]))
        self.travel_noise_m = 2 * self.noise_m
        """How uncertain the distance between two of its positions is."""
        self.travels = self._is_travel(self.centres)

    def pose_indices(self, samples: Array | int) -> Array:
        """Return the index into `poses` for each of some samples."""
        return np.asarray(self._pose_samples[1:].searchsorted(samples, "right"))

    def at(self, sample: int) -> ObjectPose:
        return self.poses[int(self.pose_indices(sample))]

    @cached_property
    def known(self) -> Mask:
        """Where it has a position, seen or not."""
        flags = np.array([False, *(pose is not None for pose in self._changes.values())])
        return np.asarray(flags[np.searchsorted(list(self._changes), np.arange(len(self.time)), "right")])

    @cached_property
    def tracked(self) -> Mask:
        """Where its position is known, or is interpolated."""
        return fill_gaps(self.known, self.time.seconds, MAX_LOST_S)

    @cached_property
    def path(self) -> Floats:
        """(samples, 3): its centre, interpolated across the short times in which it is lost."""
        path, seconds = self.centres[self.pose_indices(np.arange(len(self.time)))], self.time.seconds
        for run in runs(~self.known & self.tracked):
            ends = [run.start - 1, run.stop]
            path[run] = np.transpose([np.interp(seconds[run], seconds[ends], axis) for axis in path[ends].T])
        return np.asarray(path)

    @cached_property
    def velocity(self) -> Floats:
        """(samples, 3) metres a second since the sample before. It is 0 where no movement was observed."""
        observed = self.tracked[1:] & self.tracked[:-1] & ~self._spans_pause()
        steps = np.diff(self.path, axis=0) / self.time.steps_s[:, None]
        return np.vstack([np.zeros(3), steps * observed[:, None]])

    @cached_property
    def moving(self) -> Mask:
        """Where it is on a way that is longer than a jostle."""
        moving = np.zeros(len(self.time), np.bool_)
        if self.travels:
            fast = np.linalg.norm(self.velocity, axis=1) > MIN_SPEED_M_S
            for run in runs(fill_gaps(fast, self.time.seconds, MAX_HESITATION_S)):
                moving[run] = self._is_travel(self.path[self.time.with_origin(run)])
            self.release()
        return moving

    def relocations(self) -> Array:
        """Return (samples,) how often so far it has been found somewhere else after a pause."""
        is_far = np.linalg.norm(np.diff(self.path, axis=0), axis=1) > MIN_TRAVEL_M + self.travel_noise_m
        return np.asarray(np.r_[0, np.cumsum(is_far & self._spans_pause())])

    def displacement(self, run: slice) -> Floats:
        """Return (2,) how far it gets in x and y during a run."""
        return np.asarray(self.path[run.stop - 1, :2] - self.path[self.time.with_origin(run).start, :2])

    def release(self) -> None:
        """Drop the largest arrays, which a long recording has no room for with every object."""
        for name in ("path", "velocity", "tracked"):
            vars(self).pop(name, None)

    def _spans_pause(self) -> Mask:
        """Return (samples - 1,) whether a pause lies between each step's end and the last sighting before."""
        earlier = self._sightings.searchsorted(np.arange(1, len(self.time)))
        return np.asarray(self.time.segments[np.r_[0, self._sightings][earlier]] != self.time.segments[1:])

    def _is_travel(self, positions: Floats) -> bool:
        return extent(positions) > MIN_TRAVEL_M + self.travel_noise_m


def extent(positions: Floats) -> float:
    """Return the diagonal of the box around (n, 2) or (n, 3) positions."""
    return float(np.linalg.norm(np.ptp(positions, axis=0)))
