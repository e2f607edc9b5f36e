"""An object's shape and place in the world, from its mask in one frame after another."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import distance_transform_edt

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Floats, Mask, compiled, distances, thinned
from affkg.ingest.geometry.regions import area_px, grown
from affkg.ingest.geometry.shapes import hollowness, object_depth, span
from affkg.ingest.geometry.view import View
from affkg.ingest.scene import Solid

_MODEL_POINTS, _SAMPLE_POINTS, _ITERATIONS = 700, 120, 10


@dataclass(frozen=True)
class Placement:
    """What is carried from one frame to the next."""

    solid: Solid
    area_m2: float
    """How much showed of the object when its shape was taken."""
    middle: Floats
    """Of what showed last."""
    rests: bool = False
    lost: bool = False
    """Whether only its shape is still known."""


def placed(before: Placement | None, view: View, mask: Mask) -> Placement | None:
    """Return where an object is, or None if it has never shown.

    Its shape is kept, with the parts that are hidden now, while what shows fits it as a rigid body.
    """
    count = area_px(mask)
    if count < CONFIG.min_object_px / 2:
        return before and _hidden(before, view)
    core = view.points(grown(mask, -1))
    if (
        before
        and len(core) > count / 3
        and _fit(before, view, thinned(core, _SAMPLE_POINTS), len(core)) > CONFIG.at_rest_share
    ):
        return replace(before, rests=True, lost=False)
    depth, measured = object_depth(view, mask)
    is_measured = bool(area_px(measured) > count / 10)
    if before and not is_measured:
        # With no reading, it is moved at its old distance just far enough to cover what shows.
        points = before.solid.points
        shown = thinned(
            view.points(mask, mask * view.project(points.mean(axis=0)[None])[0, 2]), _SAMPLE_POINTS
        )
        sight = np.outer(view.pose[:3, 2], view.pose[:3, 2])
        flat, own = shown - shown @ sight, points - points @ sight
        shift = np.median(flat - own[_nearest(flat, own)], axis=0)
        if np.linalg.norm(shift) < view.tolerance(0):
            return replace(before, rests=before.rests or not before.solid.measured, lost=False)
        if before.solid.measured:
            solid = replace(before.solid, points=points + shift, visibility=0)
            return Placement(solid, before.area_m2, before.middle + shift)
    points = view.points(measured if is_measured else mask, depth)
    sample, area = thinned(points, _SAMPLE_POINTS), len(points) * view.pitch(mask, depth) ** 2
    middle = points.mean(axis=0)
    turn: Floats = np.eye(3)
    if before:
        if _fit(before, view, sample, len(points)) > CONFIG.at_rest_share:
            return replace(before, rests=True, lost=False)
        visibility = area / before.area_m2
        is_glimpse = visibility < CONFIG.most
        if is_glimpse and np.linalg.norm(middle - before.middle) < CONFIG.resting_m / 2:
            return replace(before, rests=True, lost=False)  # Fitting it again would only make it drift.
        is_stray = is_glimpse and distances(sample, before.solid.points).min() > CONFIG.hand_m
        if is_stray and not _hidden(before, view).lost:
            return before  # The scrap has the depth of what passes in front.
        # What shows of a half hidden thing can shift while the thing does not.
        shifts = [np.zeros(3)] * is_glimpse + [middle - before.middle]
        solids = (
            replace(
                _registered(before, view, sample, shift, visibility > 1 - CONFIG.most), visibility=visibility
            )
            for shift in shifts
        )
        fits = [
            (_fit(own, view, sample, len(points)), own)
            for own in (Placement(s, before.area_m2, middle) for s in solids)
        ]
        fit, moved = fits[0] if fits[0][0] > fits[-1][0] * CONFIG.at_rest_share else fits[-1]
        if fit > CONFIG.most or is_glimpse:
            return moved
        known = (moved if fit > CONFIG.most / 2 else before).solid.turn  # A thing that bends has no turn.
        turn = turn if known is None else known
    if is_measured and len(points) < count * 2 / 3:
        points = np.vstack([points, _unread(view, mask, measured, depth, points)])
    hollow = hollowness(points, view.pose[:3, 3])
    if before and (area < before.area_m2 or not before.rests):
        hollow = before.solid.hollowness
    shape = thinned(points, _MODEL_POINTS)
    model = ((shape - shape.mean(axis=0)) @ turn).astype(np.float32)
    return Placement(Solid(shape, hollow, is_measured, turn, model), area, middle)


def _hidden(before: Placement, view: View) -> Placement:
    """An object that rested stays where it was, unless that place is seen to be empty."""
    stays = before.rests and _seen_through(view, before.solid.points).mean() < 1 - CONFIG.most
    return before if stays else replace(before, rests=False, lost=True)


def _unread(view: View, mask: Mask, measured: Mask, depth: Floats, points: Floats) -> Floats:
    """Guess the points of a dark or shiny object that give no reading.

    They are as far away as the nearest reading. If that is of the object's floor, they are walls that
    rise from it.
    """
    unread = mask & (view.depth == 0)
    away, nearest = distance_transform_edt(~measured, return_indices=True)
    bottom, top = span(points)
    is_wall = view.cloud(depth)[nearest[0], nearest[1], 2] < max(
        bottom + CONFIG.free_space_m, (2 * bottom + top) / 3
    )
    return view.points(unread, depth - is_wall * np.minimum(away * depth / view.camera.fx, CONFIG.hand_m / 2))


def _fit(placement: Placement, view: View, sample: Floats, count: int) -> float:
    """Return the share of a sample of `count` pixels that a solid explains, less its share seen through."""
    points = placement.solid.points
    distance = float(view.project(sample.mean(axis=0)[None])[0, 2])
    pitch = distance / np.sqrt(view.camera.fx * view.camera.fy)
    if count * pitch**2 > placement.area_m2 / CONFIG.most:
        return 0.0
    slack = view.tolerance(distance) / 3 + np.sqrt(placement.area_m2 / len(points))
    return float(np.mean(distances(sample, points) < slack) - _seen_through(view, points).mean())


def _seen_through(view: View, points: Floats) -> Mask:
    return _in_free_space(points, view.pose, view.lens, view.depth, CONFIG.free_space_m)


def _registered(before: Placement, view: View, sample: Floats, first_shift: Floats, may_turn: bool) -> Solid:
    """Move a solid onto a sample of what shows, and out of space that is seen to be empty."""
    solid = before.solid
    coarse = thinned(solid.points, _MODEL_POINTS // 2)
    turn, shift = _closest_points(
        coarse, sample, first_shift, view.pose, view.lens, view.depth, CONFIG.free_space_m, may_turn
    )
    return replace(
        solid, points=solid.points @ turn.T + shift, turn=turn if solid.turn is None else turn @ solid.turn
    )


@compiled
def _in_free_space(points: Floats, pose: Floats, lens: Floats, depth: Floats, margin: float) -> Mask:
    """Say of each point whether all the readings around its pixel lie behind it."""
    free, (height, width) = np.zeros(len(points), np.bool_), depth.shape
    optical = (points - pose[:3, 3]) @ np.ascontiguousarray(pose[:3, :3])
    for k in range(len(points)):
        x, y, z = optical[k]
        u, v = (
            int(x / max(z, 1e-3) * lens[0] + lens[2] + 0.5),
            int(y / max(z, 1e-3) * lens[1] + lens[3] + 0.5),
        )
        if 0 < v < height - 1 and 0 < u < width - 1:
            free[k] = depth[v - 1 : v + 2, u - 1 : u + 2].min() > z + margin
    return free


@compiled
def _closest_points(
    model: Floats,
    sample: Floats,
    shift: Floats,
    pose: Floats,
    lens: Floats,
    depth: Floats,
    margin: float,
    may_turn: bool,
) -> tuple[Floats, Floats]:
    """Return the rotation and the shift of a model, by iterating closest points from a first shift."""
    turn = np.eye(3)
    for _ in range(_ITERATIONS):
        now = model @ turn.T + shift
        astray = np.flatnonzero(_in_free_space(now, pose, lens, depth, margin))
        sources = model[np.concatenate((_nearest(sample, now), astray))]
        targets = np.concatenate((sample, sample[_nearest(now[astray], sample)]))
        source, target = sources.sum(axis=0) / len(sources), targets.sum(axis=0) / len(targets)
        if may_turn:  # A scrap of an object fits it at any angle.
            left, _, right = np.linalg.svd((targets - target).T @ (sources - source))
            left[:, 2] *= np.sign(np.linalg.det(left @ right))
            turn = left @ right
        shift = target - turn @ source
    return turn, shift


@compiled
def _nearest(points: Floats, others: Floats) -> Array:
    found = np.zeros(len(points), np.intp)
    for k in range(len(points)):
        least = np.inf
        for n in range(len(others)):
            x, y, z = points[k, 0] - others[n, 0], points[k, 1] - others[n, 1], points[k, 2] - others[n, 2]
            if x * x + y * y + z * z < least:
                least, found[k] = x * x + y * y + z * z, n
    return found
