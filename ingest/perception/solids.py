"""An object's shape and place in the world, from its mask in one frame after another."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import distance_transform_edt

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Floats, Mask, nearest_distances, subsample
from affkg.ingest.geometry.regions import area_px, dilate
from affkg.ingest.geometry.shapes import height_range, hollowness, object_depth
from affkg.ingest.geometry.view import View
from affkg.ingest.perception.registration import icp, in_free_space, nearest_indices
from affkg.ingest.scene import Solid

_MODEL_POINTS, _SAMPLE_POINTS = 700, 120
"""A solid keeps so many points, and is fitted to so many of what shows."""
_MIN_MEASURED_SHARE = 0.1
"""An object with readings on less of its mask has no distance of its own."""
_FULLY_MEASURED_SHARE = 2 / 3
"""With readings on less of its mask, the rest of its shape is guessed."""


@dataclass(frozen=True)
class SolidState:
    """What is carried from one frame to the next for one object."""

    solid: Solid
    area_m2: float
    """How much showed of the object when its shape was taken."""
    centre: Floats
    """(3,) in the world, of what showed last."""
    rests: bool = False
    lost: bool = False
    """Whether only its shape is still known."""

    def at_rest(self) -> SolidState:
        """Return the state of an object that is found where it was."""
        return replace(self, rests=True, lost=False)


def updated_solid(before: SolidState | None, view: View, mask: Mask) -> SolidState | None:
    """Return where an object is, given its mask in the next view, or None if it has never shown.

    Its shape is kept, with the parts that are hidden now, while what shows fits it as a rigid body.
    """
    count = area_px(mask)
    if count < CONFIG.min_object_px / 2:
        return before and _hidden(before, view)
    core = view.points(dilate(mask, -1))
    if before and len(core) > count / 3 and _fit(before, view, core) > CONFIG.at_rest_share:
        return before.at_rest()
    depth, measured = object_depth(view, mask)
    is_measured = area_px(measured) > count * _MIN_MEASURED_SHARE
    if before and not is_measured and (state := _shifted_in_image(before, view, mask)):
        return state
    points = view.points(measured if is_measured else mask, depth)
    area_m2, centre = len(points) * view.pitch(mask, depth) ** 2, points.mean(axis=0)
    turn: Floats = np.eye(3)
    if before:
        state, fit = _followed(before, view, points, area_m2 / before.area_m2)
        if fit > CONFIG.most:
            return state
        known = (state if fit > CONFIG.most / 2 else before).solid.turn  # A thing that bends has no turn.
        turn = turn if known is None else known
    if is_measured and len(points) < count * _FULLY_MEASURED_SHARE:
        points = np.vstack([points, _guessed_points(view, mask, measured, depth, points)])
    if before and (area_m2 < before.area_m2 or not before.rests):
        hollow = before.solid.hollowness
    else:
        hollow = hollowness(points, view.pose[:3, 3])
    shape = subsample(points, _MODEL_POINTS)
    model = ((shape - shape.mean(axis=0)) @ turn).astype(np.float32)
    return SolidState(Solid(shape, hollow, is_measured, turn, model), area_m2, centre)


def _hidden(before: SolidState, view: View) -> SolidState:
    """Return the state of an object that does not show: one that rested stays, unless its place is empty."""
    stays = before.rests and _seen_through(view, before.solid.points) < 1 - CONFIG.most
    return before if stays else replace(before, rests=False, lost=True)


def _shifted_in_image(before: SolidState, view: View, mask: Mask) -> SolidState | None:
    """Move an object that gives no reading just far enough, at its old distance, to cover its mask.

    Return None if it has moved, and that distance was a guess too.
    """
    points = before.solid.points
    shown = subsample(view.points(mask, mask * view.project(points.mean(axis=0)[None])[0, 2]), _SAMPLE_POINTS)
    sight = np.outer(view.pose[:3, 2], view.pose[:3, 2])
    now, then = shown - shown @ sight, points - points @ sight
    shift = np.median(now - then[nearest_indices(now, then)], axis=0)
    if np.linalg.norm(shift) < view.tolerance(0):
        return replace(before, rests=before.rests or not before.solid.measured, lost=False)
    if not before.solid.measured:
        return None
    solid = replace(before.solid, points=points + shift, visibility=0)
    return SolidState(solid, before.area_m2, before.centre + shift)


def _followed(before: SolidState, view: View, points: Floats, visibility: float) -> tuple[SolidState, float]:
    """Move the old shape rigidly onto the (n, 3) points that show, and return it with its `_fit`.

    The fit is 1 if it stays, or if too little shows for a new shape.
    """
    if _fit(before, view, points) > CONFIG.at_rest_share:
        return before.at_rest(), 1
    sample, centre, is_glimpse = (
        subsample(points, _SAMPLE_POINTS),
        points.mean(axis=0),
        visibility < CONFIG.most,
    )
    if is_glimpse and np.linalg.norm(centre - before.centre) < CONFIG.resting_m / 2:
        return before.at_rest(), 1  # Fitting it again would only make it drift.
    is_stray = is_glimpse and nearest_distances(sample, before.solid.points).min() > CONFIG.hand_m
    if is_stray and not _hidden(before, view).lost:
        return before, 1  # The scrap has the depth of what passes in front.
    # What shows of a half hidden thing can shift while the thing does not.
    shifts = [np.zeros(3)] * is_glimpse + [centre - before.centre]
    solids = [_registered(before.solid, view, sample, shift, visibility) for shift in shifts]
    states = [SolidState(solid, before.area_m2, centre) for solid in solids]
    fits = [_fit(state, view, points) for state in states]
    best = 0 if fits[0] > fits[-1] * CONFIG.at_rest_share else -1
    return states[best], 1 if is_glimpse else fits[best]


def _guessed_points(view: View, mask: Mask, measured: Mask, depth: Floats, points: Floats) -> Floats:
    """Return (n, 3) points for the pixels of a dark or shiny object that give no reading.

    They are as far away as the nearest reading. If that is of the object's floor, they are walls that
    rise from it.
    """
    away_px, nearest = distance_transform_edt(~measured, return_indices=True)
    bottom, top = height_range(points)
    floor = max(bottom + CONFIG.free_space_m, (2 * bottom + top) / 3)
    is_wall = view.cloud(depth)[nearest[0], nearest[1], 2] < floor
    rise_m = is_wall * np.minimum(away_px * depth / view.camera.fx, CONFIG.hand_m / 2)
    return view.points(mask & (view.depth == 0), depth - rise_m)


def _fit(state: SolidState, view: View, shown: Floats) -> float:
    """Return the share of (n, 3) points that a solid explains, less the share of it that is seen through."""
    points, sample = state.solid.points, subsample(shown, _SAMPLE_POINTS)
    distance = float(view.project(sample.mean(axis=0)[None])[0, 2])
    pitch = distance / np.sqrt(view.camera.fx * view.camera.fy)
    if len(shown) * pitch**2 > state.area_m2 / CONFIG.most:
        return 0.0
    slack = view.tolerance(distance) / 3 + np.sqrt(state.area_m2 / len(points))
    return float(np.mean(nearest_distances(sample, points) < slack) - _seen_through(view, points))


def _seen_through(view: View, points: Floats) -> float:
    """Return the share of (n, 3) points that lie in space which the view shows to be empty."""
    return float(in_free_space(points, view.pose, view.lens, view.depth, CONFIG.free_space_m).mean())


def _registered(solid: Solid, view: View, sample: Floats, first_shift: Floats, visibility: float) -> Solid:
    """Move a solid onto a sample of what shows, and out of space that is seen to be empty."""
    coarse, may_turn = subsample(solid.points, _MODEL_POINTS // 2), visibility > 1 - CONFIG.most
    turn, shift = icp(
        coarse, sample, first_shift, view.pose, view.lens, view.depth, CONFIG.free_space_m, may_turn
    )
    total_turn = turn if solid.turn is None else turn @ solid.turn
    return replace(solid, points=solid.points @ turn.T + shift, turn=total_turn, visibility=visibility)
