"""Visual odometry: the camera's pose from tracked corners and their depth."""

import cv2
import numpy as np

from affkg.ingest.frames import Camera
from affkg.ingest.geometry.arrays import Array, Floats, transform_points
from affkg.ingest.geometry.view import MIN_DEPTH_M, View, rays

CELL_PX = 20
"""One corner is tracked in each square of this side, so that no busy patch outvotes the rest."""
CORNER_BLOCK_PX, MIN_CORNER_STRENGTH = 5, 2e-5
"""The window of the Shi-Tomasi score, and the score below which a corner is sensor noise."""
MIN_CORNERS = 12
"""With fewer, a pose cannot be told from a chance fit."""
FLOW_WINDOW_PX, FLOW_LEVELS = 13, 3
"""Lucas-Kanade's window and pyramid, which together follow a shift of about 50 pixels."""
STILL_PX, MIN_STILL_SHARE = 0.5, 0.5
"""The camera is fixed if this share of the corners, or of the far ones, moves by less than this."""
FAR_PERCENTILE = 70
"""Corners beyond this percentile of depth are taken for the background."""
RANSAC_ITERATIONS, RANSAC_ERROR_PX = 100, 1.5
"""Enough draws when half of the corners are on moving things, and the flow's usual error."""
MIN_INLIERS, MIN_INLIER_SHARE = 10, 0.25
"""A pose that fewer corners agree on is rejected."""
MIN_KEPT_SHARE = 0.5
"""A reference is kept while this share of its corners agree with the pose. Each new one adds drift."""
MIN_SCORE_GAIN = 0.01
"""A move must explain the picture this much better than no move, in units of `_alignment_score`."""
MIN_VIEW_OVERLAP = 0.4
"""A move that takes more of the reference out of the picture cannot be checked."""
LIGHTNESS_ERROR, DEPTH_ERROR_M = 20, 0.01
"""A pixel counts as wholly wrong at this difference of lightness (of 255), or of depth. The depth's
allowance grows by as much again times the squared distance in metres."""
_SCORE_GRID = np.s_[2::5, 2::5]


class Odometry:
    """Tracks corners from a reference view. A fixed camera keeps exactly one pose."""

    def __init__(self, first: View) -> None:
        self._pose: Floats = np.eye(4)
        self._set_reference(first)

    def _set_reference(self, view: View) -> None:
        """Pick the strongest corner with depth in each cell."""
        self._reference, self._grey, cell = view, _grey(view), CELL_PX
        has_depth = cv2.erode(view.depth, np.ones((3, 3))) > 0
        strength = cv2.cornerMinEigenVal(self._grey, CORNER_BLOCK_PX) * has_depth
        down, across = view.camera.height // cell, view.camera.width // cell
        cells = strength[: down * cell, : across * cell].reshape(down, cell, across, cell).swapaxes(1, 2)
        best = cells.reshape(down, across, cell * cell).argmax(axis=2)
        rows, columns = np.indices((down, across)) * cell + np.divmod(best, cell)
        strong = strength[rows, columns] > MIN_CORNER_STRENGTH
        rows, columns = rows[strong], columns[strong]
        self._corners = np.stack([columns, rows], axis=1).astype(np.float32)
        self._step: Floats = np.eye(4)
        """From the reference's optical frame to that of the latest view."""
        self._expected: Floats = self._corners
        """Where that step puts the corners."""
        self._points = rays(view.camera)[rows, columns] * view.depth[rows, columns, None]

    def locate(self, view: View) -> Floats:
        """Return the next view's 4x4 pose in the first view's optical frame, in metres.

        It is the same array as the last time unless the camera has moved. The recording's own poses are used
        where it has them.
        """
        recorded, reference = view.frame.pose, self._reference.frame.pose
        if recorded is not None and reference is not None:
            relative = np.linalg.solve(reference, recorded)
            # A tripod's poses jitter by less than moves a point a metre away by `STILL_PX`.
            if np.abs(relative - np.eye(4)).max() > STILL_PX / view.camera.fx:
                self._pose = self._pose @ relative
                self._set_reference(view)
            return self._pose
        if len(self._corners) < MIN_CORNERS:
            self._set_reference(view)
            return self._pose
        window = FLOW_WINDOW_PX, FLOW_WINDOW_PX
        ends, status, _ = cv2.calcOpticalFlowPyrLK(
            self._grey,
            _grey(view),
            self._corners,
            self._expected.copy(),
            winSize=window,
            maxLevel=FLOW_LEVELS,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        pixels, tracked = np.asarray(ends, np.float32), status.ravel() > 0
        still = tracked & (np.linalg.norm(pixels - self._expected, axis=1) < STILL_PX)
        # What is held up to the camera may have most of the corners, but the room is behind it.
        is_far = self._points[:, 2] >= np.percentile(self._points[:, 2], FAR_PERCENTILE)
        if max(still.mean(), still[is_far].mean()) < MIN_STILL_SHARE:
            step = _solve_pnp(view, self._points[tracked], pixels[tracked])
            if step is None or not self._is_better(view, step):
                self._set_reference(view)
                return self._pose
            self._pose, self._step = self._pose @ self._step @ np.linalg.inv(step), step
            self._expected = _projected(view.camera, transform_points(step, self._points))
            if np.mean(np.linalg.norm(pixels - self._expected, axis=1) < RANSAC_ERROR_PX) < MIN_KEPT_SHARE:
                self._set_reference(view)
        return self._pose

    def _is_better(self, view: View, step: Floats) -> bool:
        """Say whether a 4x4 step explains the picture better than the last, or clearly better than none."""
        gain = self._alignment_score(view, step) - self._alignment_score(view, self._step)
        return gain > (MIN_SCORE_GAIN if np.array_equal(self._step, np.eye(4)) else 0)

    def _alignment_score(self, view: View, step: Floats) -> float:
        """Return how well a 4x4 step explains the whole picture, from -2 to 0.

        The corners alone may all be on one moving thing.
        """
        reference, camera = self._reference, view.camera
        has_depth = reference.depth[_SCORE_GRID] > 0
        points = (rays(camera)[_SCORE_GRID] * reference.depth[_SCORE_GRID][..., None])[has_depth]
        moved = transform_points(step, points)
        (columns, rows), z = np.rint(_projected(camera, moved)).astype(int).T, moved[:, 2]
        inside = (columns >= 0) & (columns < camera.width) & (rows >= 0) & (rows < camera.height)
        if inside.mean() < MIN_VIEW_OVERLAP:
            return -np.inf
        rows, columns, z = rows[inside], columns[inside], z[inside]
        expected = reference.tone[_SCORE_GRID][has_depth][inside, 0]
        light_error = np.abs(view.tone[rows, columns, 0].astype(int) - expected) / LIGHTNESS_ERROR
        depth_error = np.abs(view.depth[rows, columns] - z) / (DEPTH_ERROR_M + DEPTH_ERROR_M * z * z)
        return -float(np.minimum(light_error, 1).mean() + np.minimum(depth_error, 1).mean())


def _projected(camera: Camera, points: Floats) -> Floats:
    """Return the (n, 2) pixels, x then y, of (n, 3) points in the optical frame."""
    on_plane = points[:, :2] / np.maximum(points[:, 2:], MIN_DEPTH_M)
    return np.asarray(on_plane * (camera.fx, camera.fy) + (camera.cx, camera.cy), np.float32)


def _solve_pnp(view: View, points: Floats, pixels: Floats) -> Floats | None:
    """Return the 4x4 transform under which (n, 3) points show at (n, 2) pixels of a view, if any fits."""
    if len(points) < MIN_CORNERS:
        return None
    camera, distortion = view.camera, np.zeros(4)
    matrix = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
    # Starting from rest avoids the mirrored answer that corners on one plane allow.
    solved, _, _, inliers = cv2.solvePnPRansac(
        points, pixels, matrix, distortion, np.zeros(3), np.zeros(3), True, RANSAC_ITERATIONS, RANSAC_ERROR_PX
    )
    if not solved or len(inliers) < max(MIN_INLIERS, MIN_INLIER_SHARE * len(points)):
        return None
    kept = np.asarray(inliers, int).ravel()
    rotation, translation = cv2.solvePnPRefineLM(
        points[kept], pixels[kept], matrix, distortion, np.zeros((3, 1)), np.zeros((3, 1))
    )
    step = np.eye(4)
    step[:3, :3], step[:3, 3] = cv2.Rodrigues(rotation)[0], translation.ravel()
    return step


def _grey(view: View) -> Array:
    return cv2.cvtColor(view.frame.color, cv2.COLOR_RGB2GRAY)
