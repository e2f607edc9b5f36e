"""An object's looks and shape as one view showed them, and how well they fit another view."""

import cv2
import numpy as np

from affkg.ingest.geometry.arrays import Array, Floats, Mask, compiled, moved, thinned
from affkg.ingest.geometry.regions import grown, share
from affkg.ingest.geometry.shapes import hollowness, object_depth
from affkg.ingest.geometry.view import View, tolerance, tone_distance
from affkg.ingest.perception.colours import log_odds, palette, tone_bin
from affkg.ingest.perception.foreground import GROUND, MOBILE
from affkg.ingest.perception.relief import Relief
from affkg.ingest.scene import Solid

PROBES = 200
_MEASURED = 0.3


class Template:
    """Coloured points around the object's centre, with the axes of the world at the time."""

    def __init__(self, relief: Relief, mask: Mask, others: Floats, stands: bool) -> None:
        """`others` is the palette of the actors. It `stands` if it was found put down, and not held."""
        self._stands = stands
        view = relief.view
        depth, measured = object_depth(view, mask, relief.ground_depth)
        self.is_flat = bool(share(relief.painted, mask) > 0.5)
        """Too thin for depth to show, so that only its colour tells it from the surface."""
        if self.is_flat:
            others = (others + palette(view.tone[grown(mask, 15) & relief.flat & ~grown(mask, 2)])) / 2
        world = view.points(mask, depth)
        self.home: Floats = np.eye(4)
        """The pose in which it was seen."""
        self.home[:3, 3] = np.median(world, axis=0)
        self.points: Floats = (world - self.home[:3, 3]).astype(np.float32)
        self.tones: Array = view.tone[mask]
        self.measured: Mask = measured[mask]
        """False for points whose depth is only inferred."""
        self.pitch = float(np.median(depth[mask])) / view.camera.fx
        """The distance between neighbouring points."""
        self.area = len(world) * self.pitch**2
        core = grown(mask, -1)[mask]
        inner = np.flatnonzero(core) if core.sum() > 0.3 * len(core) else np.arange(len(core))
        self.palette = palette(self.tones[inner])
        self.odds = log_odds(self.palette, others)
        chosen = thinned(inner, PROBES)
        beyond = grown(mask, 4) & ~grown(mask, 3)
        halo = (
            thinned(
                view.points(beyond, np.asarray(cv2.dilate(depth, np.ones((9, 9))), np.float32)), PROBES // 5
            )
            - self.home[:3, 3]
        )
        self.probes = (self.points[chosen], self.tones[chosen], self.measured[chosen], self.odds, halo)
        sound = self.measured if self.measured.mean() > _MEASURED else np.ones_like(core)
        self.body: Floats = thinned(self.points[sound], 900)
        """The points that stand for its shape."""
        self.radius = float(np.percentile(np.linalg.norm(self.body, axis=1), 97))
        self.hollowness = hollowness(world[self.measured], view.pose[:3, 3])

    def solid(self, pose: Floats) -> Solid:
        stands = self._stands and bool(np.linalg.norm((pose - self.home)[:3, 3]) < 0.01)
        measured = bool(self.measured.mean() > _MEASURED)
        return Solid(moved(pose, self.body), self.hollowness, measured, stands, pose[:3, :3], self.body)


@compiled
def agreement(probes: tuple[Array, ...], pose: Floats, scene: tuple[Array, ...]) -> tuple[float, float]:
    """Return the shares of a template that a view confirms and refutes, at a pose in its optical frame.

    A point behind something nearer is neither confirmed nor refuted.
    """
    points, tones, measured, odds, halo = probes
    depth, tone, state, taken, lens, rest = scene
    # Far from where it last rested, an object can only be among what is mobile.
    away = np.sqrt((pose[0, 3] - rest[0]) ** 2 + (pose[1, 3] - rest[1]) ** 2 + (pose[2, 3] - rest[2]) ** 2)
    credit = max(0.2, min(1.0, 2 - away / rest[3]))
    confirmed = refuted = 0.0
    for k in range(len(points)):
        v, u, ahead = _pixel(points[k], pose, lens, depth.shape)
        if v < 0:
            continue
        alike = min(1.0, max(0.0, (26 - tone_distance(tones[k], tone[v, u])) / 18))
        looks = 0.6 * alike + 0.4 * min(1.0, max(0.0, (odds[tone_bin(tone[v, u])] + 1) / 3))
        weight = 0.0 if taken[v, u] else 1.0 if state[v, u] == MOBILE else credit
        if depth[v, u] == 0:
            confirmed += max(0.0, looks - 0.4) * (1.2 * weight if measured[k] else 1.6 * (weight > 0))
            refuted += max(0.0, 0.3 - looks)
            continue
        beyond = (depth[v, u] - ahead) / tolerance(ahead, lens[4]) / (1 if measured[k] else 3)
        if beyond > 1:
            refuted += min(1.0, (beyond - 1) / 2) * (1 if measured[k] else 1 - alike)
        elif beyond < -1.5 and state[v, u] == GROUND:
            refuted += 1
        if abs(beyond) < 2.5 and not taken[v, u]:
            near = 1 - abs(beyond) / 2.5
            if state[v, u] == GROUND:
                confirmed += near * alike * alike * weight
                refuted += (1 - alike) * 0.6
            else:
                confirmed += min(1.0, 1.25 * near) * (0.1 + 0.9 * looks) * weight
                if state[v, u] != MOBILE:
                    refuted += 0.6 * near * max(1 - credit, 1 - 2 * looks)
    # An object ends at its edge. Where its colour and depth go on, this is a patch of something larger.
    goes_on = 0.0
    for k in range(len(halo)):
        v, u, ahead = _pixel(halo[k], pose, lens, depth.shape)
        if v >= 0 and state[v, u] != GROUND and not taken[v, u] and abs(depth[v, u] - ahead) < 0.04:
            goes_on += min(1.0, max(0.0, (odds[tone_bin(tone[v, u])] + 1) / 2)) / len(halo)
    return confirmed / len(points) * (1 - 0.7 * max(0.0, goes_on - 0.15)), refuted / len(points)


@compiled
def _pixel(point: Floats, pose: Floats, lens: Floats, shape: tuple[int, ...]) -> tuple[int, int, float]:
    """Return the row, column and depth of a template's point. The row is -1 outside the picture."""
    x, y, z = point[0], point[1], point[2]
    ahead = pose[2, 0] * x + pose[2, 1] * y + pose[2, 2] * z + pose[2, 3]
    across = (pose[0, 0] * x + pose[0, 1] * y + pose[0, 2] * z + pose[0, 3]) / ahead * lens[0] + lens[2]
    down = (pose[1, 0] * x + pose[1, 1] * y + pose[1, 2] * z + pose[1, 3]) / ahead * lens[1] + lens[3]
    if ahead > 0.05 and 0 <= across < shape[1] - 1 and 0 <= down < shape[0] - 1:
        return int(down + 0.5), int(across + 0.5), ahead
    return -1, -1, ahead


def claim(
    template: Template, pose: Floats, view: View, state: Array
) -> tuple[tuple[slice, slice], Array] | None:
    """Return a crop of the view, and in it how surely each pixel is the object's: 0 for not at all."""
    columns, rows, ahead = view.project(template.points @ pose[:3, :3].T + pose[:3, 3]).T
    if ahead.min() < 0.05:
        return None
    at_home = np.allclose(pose, template.home, atol=0.004)
    spread = 0.0 if at_home else 0.015 + 0.3 * template.radius
    margin = 2 + int(spread * view.camera.fx / ahead.mean())
    x0, x1 = np.clip([columns.min() - margin, columns.max() + margin + 1], 0, view.camera.width).astype(int)
    y0, y1 = np.clip([rows.min() - margin, rows.max() + margin + 1], 0, view.camera.height).astype(int)
    if min(x1 - x0, y1 - y0) < 2:
        return None
    crop = np.s_[y0:y1, x0:x1]
    sparse = template.pitch * view.camera.fx / ahead.mean()
    spot = 0.5 * sparse if at_home and sparse < 1.02 else 0.5 * sparse + 0.35
    expected, source = _splat(columns - x0, rows - y0, ahead, spot, y1 - y0, x1 - x0)
    outside = cv2.distanceTransform((expected == 0).view(np.uint8), cv2.DIST_L2, 3) / margin
    sure = _sureness(
        (view.depth[crop], view.tone[crop], state[crop]),
        (template.tones, template.measured, template.odds),
        (expected, source, outside),
        (ahead.min() - spread, ahead.max() + spread) if spread else (0.0, 0.0),
        view.noise,
    )
    solid = cv2.medianBlur((sure > 0).view(np.uint8), 3)
    return crop, np.maximum(sure, 1) * solid


@compiled
def _splat(
    columns: Floats, rows: Floats, ahead: Floats, spot: float, height: int, width: int
) -> tuple[Floats, Array]:
    """Draw points as squares of half-side `spot`, and return the nearest one's depth and index."""
    expected, source = np.zeros((height, width), np.float32), np.zeros((height, width), np.int32)
    for k in range(len(ahead)):
        for v in range(max(0, int(np.ceil(rows[k] - spot))), min(height, int(np.floor(rows[k] + spot)) + 1)):
            for u in range(
                max(0, int(np.ceil(columns[k] - spot))), min(width, int(np.floor(columns[k] + spot)) + 1)
            ):
                if expected[v, u] == 0 or ahead[k] < expected[v, u]:
                    expected[v, u], source[v, u] = ahead[k], k
    return expected, source


@compiled
def _sureness(
    seen: tuple[Array, ...],
    looks: tuple[Array, ...],
    drawn: tuple[Array, ...],
    depths: tuple[float, float],
    noise: float,
) -> Array:
    depth, tone, state = seen
    tones, measured, odds = looks
    expected, source, outside = drawn
    sure = np.zeros(depth.shape, np.uint8)
    for v in range(depth.shape[0]):
        for u in range(depth.shape[1]):
            z, typical, worth = depth[v, u], odds[tone_bin(tone[v, u])], 0.0
            if expected[v, u] > 0:
                k = source[v, u]
                alike = max(-1.0, (22 - tone_distance(tones[k], tone[v, u])) / 16)
                off = abs(z - expected[v, u]) / tolerance(expected[v, u], noise)
                if z == 0 or not measured[k]:
                    hidden = z > 0 and z < expected[v, u] - 0.05
                    worth = 0 if hidden else 2 * alike
                elif state[v, u] == GROUND:
                    worth = 3 * alike - off
                else:
                    worth = 3 + 1.5 * alike + 0.6 * min(typical, 1.5) - 2.2 * off
            # An object that has been turned shows sides that the template lacks: colour must tell.
            if (
                state[v, u] == MOBILE
                and outside[v, u] < 1
                and (depths[0] < z < depths[1] or (z == 0 and depths[1]))
            ):
                worth = max(worth, 0.5 * (typical - 1.2 - 1.5 * outside[v, u]))
            if worth > 0:
                sure[v, u] = 1 + min(250, 30 * worth)
    return sure
