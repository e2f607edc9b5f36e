"""The world that a recording plays in."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np

from affkg.ingest.frames import Camera, Frame
from affkg.ingest.geometry.arrays import Array, Floats, moved
from affkg.ingest.geometry.odometry import Odometry
from affkg.ingest.geometry.planes import Plane
from affkg.ingest.geometry.surfaces import Surface, depth_noise, find_surfaces
from affkg.ingest.geometry.view import View, rays
from affkg.ingest.sampling import prefetched, spaced

WINDOW = 160
"""The views held in memory at once: as far as an object is followed back in time."""
SURVEY_S = 4.0
LEAST_AREA_M2 = 0.15
"""A level patch smaller than this is the top of an object, unless nothing larger is in view."""


class Room:
    """Places frames in one level world, and keeps the surfaces found in it.

    Views are at the size of `camera`; a larger frame's colour becomes their `detail`. `gravity` returns the
    direction up in the first view's optical frame, given a few of the first views.
    """

    def __init__(self, camera: Camera, gravity: Callable[[list[View]], Floats]) -> None:
        self.camera, self._gravity = camera, gravity
        self.surfaces: list[Surface] = []
        self._odometry: Odometry | None = None
        self._to_world: Floats | None = None
        self._noise = 0.002

    def windows(self, frames: Iterable[Frame]) -> Iterator[list[View]]:
        """Yield the frames as views, a window at a time. A window is emptied when the next is asked for."""
        stream = prefetched(map(self._tracked, frames), WINDOW // 2)
        while views := list(islice(stream, WINDOW)):
            self._settle(views)
            yield views
            views.clear()

    def view(self, frame: Frame) -> View:
        """Return a frame as a view that is not placed yet."""
        size = self.camera.width, self.camera.height
        color: Array = cv2.resize(frame.color, size, interpolation=cv2.INTER_AREA)
        depth: Array = cv2.resize(frame.depth, size, interpolation=cv2.INTER_NEAREST_EXACT)
        return View(replace(frame, color=color, depth=depth), self.camera, detail=frame.color)

    def _tracked(self, frame: Frame) -> View:
        view = self.view(frame)
        if self._odometry is None:
            self._odometry = Odometry(view)
        else:
            view.pose = self._odometry.locate(view)
        return view

    def _settle(self, views: list[View]) -> None:
        """Turn the odometry's poses into level ones, and survey the surfaces now and then."""
        if self._to_world is None:
            self._to_world = _levelling(self._gravity(_sound(views)))
        surveyed, last_pose = -np.inf, views[0].pose
        for view in views:
            has_moved, last_pose = view.pose is not last_pose, view.pose
            if has_moved:
                self._to_world = self._drift(view, self._to_world @ view.pose) @ self._to_world
            view.pose = self._to_world @ view.pose
            wait = SURVEY_S if self.surfaces and not has_moved else SURVEY_S / 4
            if view.seconds - surveyed >= wait or (view is views[-1] and view.seconds > surveyed):
                self._survey(view)
                surveyed = view.seconds if view.depth.any() else surveyed
        for view in views:
            view.noise = self._noise

    def _survey(self, view: View) -> None:
        found = find_surfaces(view)
        if found and not self.surfaces:
            self._noise = depth_noise(view, found[0])
        largest = max((s.outline.area for s in self.surfaces + found), default=0)
        least = np.clip(largest, LEAST_AREA_M2 / 5, LEAST_AREA_M2)
        for new in sorted(found, key=lambda surface: -surface.outline.area):
            # A wide box on a table is no second table.
            is_top = any(known.bears(new) for known in self.surfaces)
            if (
                not any(known.absorb(new) for known in self.surfaces)
                and new.outline.area >= least
                and not is_top
            ):
                self.surfaces.append(new)

    def _drift(self, view: View, pose: Floats) -> Floats:
        """Return the correction that lays the best seen surface back on its plane."""
        depth = view.depth[::4, ::4]
        points = moved(pose, (rays(view.camera)[::4, ::4] * depth[..., None])[depth > 0])
        sightings = [
            (points[(np.abs(s.plane.height(points)) < 0.03) & (s.outline.distance(points) < 0)], s.plane)
            for s in self.surfaces
        ]
        near, known = max(sightings, key=lambda pair: len(pair[0]), default=(points[:0], None))
        if known is None or len(near) < 0.05 * depth.size:
            return np.eye(4)
        for _ in range(3):
            off = np.abs(Plane.through(near, known.normal).height(near))
            near = near[off <= 2.5 * np.median(off)]
        correction = _turning(Plane.through(near, known.normal).normal, known.normal)
        centre = near.mean(axis=0)
        correction[:3, 3] = centre - known.height(centre) * known.normal - correction[:3, :3] @ centre
        return correction


def _sound(views: list[View]) -> list[View]:
    """Return three views in which the sensor works."""
    readings = [np.count_nonzero(view.depth) for view in views]
    return spaced(
        [view for view, count in zip(views, readings, strict=True) if count >= max(readings) / 2], 3
    )


def _levelling(up: Floats) -> Floats:
    """Return the rotation that makes `up` the z axis."""
    flip = np.diag([1.0, -1, -1, 1])
    return _turning(flip[:3, :3] @ up, np.array([0.0, 0, 1])) @ flip


def _turning(start: Floats, end: Floats) -> Floats:
    """Return the smallest rotation, as 4x4, that takes one direction to another."""
    axis, rotation = np.cross(start, end), np.eye(4)
    sine = float(np.linalg.norm(axis))
    rotation[:3, :3] = cv2.Rodrigues(axis / max(sine, 1e-12) * np.arctan2(sine, start @ end))[0]
    return rotation
