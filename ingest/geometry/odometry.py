"""How the camera moves."""

import cv2
import numpy as np

from affkg.ingest.geometry.arrays import Array, Floats, moved
from affkg.ingest.geometry.view import View, rays

CELL = 20
"""One corner is followed in each square of this many pixels, so that no busy patch outvotes the rest."""
STILL_PIXELS = 0.5


class Odometry:
    """Follows corners from a reference view. A fixed camera keeps exactly one pose."""

    def __init__(self, first: View) -> None:
        self._pose: Floats = np.eye(4)
        self._refer_to(first, self._pose)

    def locate(self, view: View) -> Floats:
        """Return the pose of the next view in the optical frame of the first."""
        if len(self._corners) < 12:
            self._refer_to(view, self._pose)
            return self._pose
        ends, status, _ = cv2.calcOpticalFlowPyrLK(
            self._grey, _grey(view), self._corners, self._corners.copy(), winSize=(13, 13), maxLevel=3
        )
        found, ok = np.asarray(ends, np.float32), status.ravel() > 0
        still = ok & (np.linalg.norm(found - self._corners, axis=1) < STILL_PIXELS)
        # What is held up to the camera may have most of the corners, but the room is behind it.
        is_far = self._points[:, 2] >= np.percentile(self._points[:, 2], 70)
        if max(still.mean(), still[is_far].mean()) < 0.5:
            step = self._solve(view, self._points[ok], found[ok])
            if step is not None and self._fit(view, step) > self._fit(view, np.eye(4)) + 0.01:
                self._pose = self._pose @ np.linalg.inv(step)
            self._refer_to(view, self._pose)
        return self._pose

    def _refer_to(self, view: View, pose: Floats) -> None:
        self._reference, self._grey, self._pose = view, _grey(view), pose
        strength = cv2.cornerMinEigenVal(self._grey, 5) * (cv2.erode(view.depth, np.ones((3, 3))) > 0)
        down, across = view.camera.height // CELL, view.camera.width // CELL
        cells = strength[: down * CELL, : across * CELL].reshape(down, CELL, across, CELL).swapaxes(1, 2)
        best = cells.reshape(down, across, CELL * CELL).argmax(axis=2)
        rows, columns = np.indices((down, across)) * CELL + np.divmod(best, CELL)
        strong = strength[rows, columns] > 2e-5
        rows, columns = rows[strong], columns[strong]
        self._corners = np.stack([columns, rows], axis=1).astype(np.float32)
        self._points = rays(view.camera)[rows, columns] * view.depth[rows, columns, None]

    def _solve(self, view: View, points: Floats, pixels: Floats) -> Floats | None:
        """Return the transform from the reference's optical frame to the view's."""
        if len(points) < 12:
            return None
        camera = view.camera
        matrix = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
        # Starting from rest avoids the mirrored answer that corners on one plane allow.
        solved, turn, shift, inliers = cv2.solvePnPRansac(
            points, pixels, matrix, np.zeros(4), np.zeros(3), np.zeros(3), True, 100, 1.5
        )
        if not solved or len(inliers) < max(10, 0.25 * len(points)):
            return None
        kept = np.asarray(inliers, int).ravel()
        turn, shift = cv2.solvePnPRefineLM(
            points[kept], pixels[kept], matrix, np.zeros(4), np.zeros((3, 1)), np.zeros((3, 1))
        )
        step = np.eye(4)
        step[:3, :3], step[:3, 3] = cv2.Rodrigues(turn)[0], shift.ravel()
        return step

    def _fit(self, view: View, step: Floats) -> float:
        """Return how well a step explains the picture. The corners may all be on one moving thing."""
        reference, grid = self._reference, np.s_[2::5, 2::5]
        seen = reference.depth[grid] > 0
        points = (rays(view.camera)[grid] * reference.depth[grid][..., None])[seen]
        x, y, z = moved(step, points).T
        camera = view.camera
        columns = np.rint(camera.fx * x / np.maximum(z, 1e-3) + camera.cx).astype(int)
        rows = np.rint(camera.fy * y / np.maximum(z, 1e-3) + camera.cy).astype(int)
        inside = (columns >= 0) & (columns < camera.width) & (rows >= 0) & (rows < camera.height)
        if inside.mean() < 0.4:
            return -np.inf
        rows, columns, z = rows[inside], columns[inside], z[inside]
        light = np.abs(view.tone[rows, columns, 0].astype(int) - reference.tone[grid][seen][inside, 0]) / 20
        depth = np.abs(view.depth[rows, columns] - z) / (0.01 + 0.01 * z * z)
        return -float(np.minimum(light, 1).mean() + np.minimum(depth, 1).mean())


def _grey(view: View) -> Array:
    return cv2.cvtColor(view.frame.color, cv2.COLOR_RGB2GRAY)
