"""Placing a recording's frames in one gravity-aligned world frame, and mapping its level surfaces."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np

from affkg.ingest.frames import Camera, Frame
from affkg.ingest.geometry.arrays import UP, Array, Floats, transform_points
from affkg.ingest.geometry.odometry import Odometry
from affkg.ingest.geometry.planes import Plane
from affkg.ingest.geometry.surfaces import Surface, depth_noise, find_surfaces
from affkg.ingest.geometry.view import DEFAULT_NOISE_M, View, rays
from affkg.ingest.sampling import evenly_spaced, prefetched

WINDOW = 160
"""The views held in memory at once: as far as an object is followed back in time."""
SURFACE_SEARCH_S, EAGER_SURFACE_SEARCH_S = 4.0, 1.0
"""Surfaces are looked for this often, and more often while the camera moves or none is known."""
SURFACE_AREA_M2, MIN_SURFACE_AREA_M2 = 0.15, 0.03
"""A level patch below the first is an object's top, unless it is the largest in view and above the second."""
MAX_DRIFT_M = 0.03
"""The most that odometry drifts from a surface's plane in one step."""
MIN_ANCHOR_SHARE = 0.05
"""A surface corrects the drift only if it fills this share of the picture."""
TRIM_ROUNDS, TRIM_MEDIANS = 3, 2.5
"""Points beyond so many median residuals are dropped from its fit, so many times: they are objects."""
GRAVITY_VIEWS, MIN_READINGS_SHARE = 3, 0.5
"""Gravity comes from so many views, among those with this share of the best one's depth readings."""
_DRIFT_GRID = np.s_[::4, ::4]


class WorldMapper:
    """Places frames in one level world, and keeps the surfaces found in it.

    Views are at the size of `camera`; a larger frame's colour becomes their `detail`. `gravity` returns the
    direction up in the first view's optical frame, given a few of the first views.
    """

    def __init__(self, camera: Camera, gravity: Callable[[list[View]], Floats]) -> None:
        self.camera, self._gravity = camera, gravity
        self.surfaces: list[Surface] = []
        self._odometry: Odometry | None = None
        self._to_world: Floats | None = None
        self._noise = DEFAULT_NOISE_M

    def windows(self, frames: Iterable[Frame]) -> Iterator[list[View]]:
        """Yield the frames as views, a window at a time. A window is emptied when the next is asked for."""
        stream = prefetched(map(self._with_odometry, frames), WINDOW // 2)
        while views := list(islice(stream, WINDOW)):
            self._place_in_world(views)
            yield views
            views.clear()

    def view(self, frame: Frame) -> View:
        """Return a frame as a view at the working size, with no pose yet."""
        size = self.camera.width, self.camera.height
        color: Array = cv2.resize(frame.color, size, interpolation=cv2.INTER_AREA)
        depth: Array = cv2.resize(frame.depth, size, interpolation=cv2.INTER_NEAREST_EXACT)
        return View(replace(frame, color=color, depth=depth), self.camera, detail=frame.color)

    def _with_odometry(self, frame: Frame) -> View:
        view = self.view(frame)
        if self._odometry is None:
            self._odometry = Odometry(view)
        else:
            view.pose = self._odometry.locate(view)
        return view

    def _place_in_world(self, views: list[View]) -> None:
        """Turn the odometry's poses into level ones, and look for surfaces now and then."""
        if self._to_world is None:
            self._to_world = _gravity_alignment(self._gravity(_gravity_views(views)))
        searched_at, last_pose = -np.inf, views[0].pose
        for view in views:
            has_moved, last_pose = view.pose is not last_pose, view.pose
            if has_moved:
                self._to_world = self._drift_correction(view, self._to_world @ view.pose) @ self._to_world
            view.pose = self._to_world @ view.pose
            wait = SURFACE_SEARCH_S if self.surfaces and not has_moved else EAGER_SURFACE_SEARCH_S
            if view.seconds - searched_at >= wait or (view is views[-1] and view.seconds > searched_at):
                self._add_surfaces(view)
                searched_at = view.seconds if view.depth.any() else searched_at
        for view in views:
            view.noise = self._noise

    def _add_surfaces(self, view: View) -> None:
        found = find_surfaces(view)
        if found and not self.surfaces:
            self._noise = depth_noise(view, found[0])
        largest = max((surface.outline.area for surface in self.surfaces + found), default=0)
        least = np.clip(largest, MIN_SURFACE_AREA_M2, SURFACE_AREA_M2)
        for new in sorted(found, key=lambda surface: -surface.outline.area):
            # A wide box on a table is no second table.
            is_top = any(known.bears(new) for known in self.surfaces)
            if (
                not any(known.absorb(new) for known in self.surfaces)
                and new.outline.area >= least
                and not is_top
            ):
                self.surfaces.append(new)

    def _drift_correction(self, view: View, pose: Floats) -> Floats:
        """Return the 4x4 correction of a pose that lays the best seen surface back on its plane."""
        depth = view.depth[_DRIFT_GRID]
        points = transform_points(pose, (rays(view.camera)[_DRIFT_GRID] * depth[..., None])[depth > 0])
        candidates = [
            (points[(np.abs(plane.height(points)) < MAX_DRIFT_M) & (outline.distance(points) < 0)], plane)
            for plane, outline in ((surface.plane, surface.outline) for surface in self.surfaces)
        ]
        near, known = max(candidates, key=lambda pair: len(pair[0]), default=(points[:0], None))
        if known is None or len(near) < MIN_ANCHOR_SHARE * depth.size:
            return np.eye(4)
        for _ in range(TRIM_ROUNDS):
            residuals = np.abs(Plane.through(near, known.normal).height(near))
            near = near[residuals <= TRIM_MEDIANS * np.median(residuals)]
        correction = _rotation_between(Plane.through(near, known.normal).normal, known.normal)
        centre = near.mean(axis=0)
        correction[:3, 3] = centre - known.height(centre) * known.normal - correction[:3, :3] @ centre
        return correction


def _gravity_views(views: list[View]) -> list[View]:
    """Return a few views, spread in time, in which the depth sensor works."""
    readings = [np.count_nonzero(view.depth) for view in views]
    enough = MIN_READINGS_SHARE * max(readings)
    usable = [view for view, count in zip(views, readings, strict=True) if count >= enough]
    return evenly_spaced(usable, GRAVITY_VIEWS)


def _gravity_alignment(up: Floats) -> Floats:
    """Return the 4x4 rotation that makes `up` the z axis."""
    flip = np.diag([1.0, -1, -1, 1])
    return _rotation_between(flip[:3, :3] @ up, UP) @ flip


def _rotation_between(start: Floats, end: Floats) -> Floats:
    """Return the smallest rotation, as 4x4, that takes one direction to another."""
    axis, rotation = np.cross(start, end), np.eye(4)
    sine = float(np.linalg.norm(axis))
    rotation[:3, :3] = cv2.Rodrigues(axis / max(sine, 1e-12) * np.arctan2(sine, start @ end))[0]
    return rotation
