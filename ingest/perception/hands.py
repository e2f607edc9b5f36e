"""Hands, heads and bodies in one frame: where the network sees them, or else whatever reaches in."""

from dataclasses import dataclass

import cv2
import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Floats, Mask, nearest_distances, subsample
from affkg.ingest.geometry.regions import (
    area_px,
    components_touching,
    covered_share,
    depth_step,
    dilate,
    fill_depth,
    nearest_around,
    open_mask,
    split_by_depth,
)
from affkg.ingest.geometry.view import View
from affkg.ingest.networks.body_parts import BODY, HAND, HEAD
from affkg.ingest.perception.observations import Observation

_MIN_MOVING_SHARE = 0.3
"""So much of an unknown arm must be foreground: less is a fixture at the picture's edge."""
_FRINGE_RATIO = 2
"""A hand or a body is this many times larger than the wall or wrist that passes for another beside it."""
_ROOT_POINTS = 20


@dataclass(frozen=True, eq=False)
class Actors:
    """Masks in one frame."""

    hands: list[Mask]
    heads: list[Mask]
    bodies: list[Mask]
    """Each with its arms and head. An arm that shows no trunk has no body."""
    limbs: Mask
    """All of every actor."""
    loose: Mask
    """What moves, and is neither an actor nor an object."""
    depth: Floats
    """(height, width) metres: the view's depth, with the actors' holes filled."""


def find_actors(observation: Observation, objects: Mask, tracked: Mask | None = None) -> Actors:
    """Return the actors among the pixels that show no object. The `tracked` ones are on an arm."""
    view, learned = observation.view, (observation.body_parts > 0) & ~objects
    # Sensors fatten things, so the pixels beside an object that have its depth are still part of it.
    beside = nearest_around(view.depth, objects & (view.depth > 0), 5)
    fringe = np.abs(view.depth - beside) < depth_step(view.depth)
    moving = (
        observation.foreground & ~objects & dilate(open_mask(observation.foreground & ~objects & ~fringe), 1)
    )
    moving = (moving | (False if tracked is None else tracked)) & ~observation.held
    depth = fill_depth(view.depth, learned | moving)
    near_hand, outlined = (
        dilate(learned & (observation.body_parts == HAND), CONFIG.fringe_px),
        dilate(learned, CONFIG.fringe_px),
    )
    hands, heads, bodies, limbs = [], [], [], np.zeros_like(learned)
    for piece in split_by_depth((learned | moving) & (depth > 0), depth, CONFIG.min_object_px // 2):
        is_known = (
            max(covered_share(outlined, piece), covered_share(learned, piece & observation.border)) > 0.5
        )
        if not is_known and not (piece & observation.border).any():
            piece &= outlined
        found = _large_pieces(
            piece & near_hand & ~np.isin(observation.body_parts, (BODY, HEAD)),
            view,
            depth,
            CONFIG.min_hand_m2 / 2,
        )
        found = [
            _with_fingertips(hand, piece & (observation.body_parts != BODY), view, depth) for hand in found
        ]
        if is_known and found:
            piece &= outlined  # What else moves with a hand is what it holds.
        if not piece.any():
            continue
        inset = cv2.distanceTransform(piece.view(np.uint8), cv2.DIST_L2, 3) * depth / view.camera.fx
        head = _large_pieces(piece & (observation.body_parts == HEAD), view, depth, CONFIG.hand_m**2 / 2)[:1]
        if is_known and (head or 2 * inset.max() > CONFIG.trunk_m):
            bodies.append(piece)
            heads += head
        elif not found or not is_known:
            found = _gripper(piece, observation, depth, inset, objects) or found
        hands += found
        limbs |= piece & outlined if is_known else piece & bool(found)
    hands = _merged_hands(hands, bodies, view, depth)
    bodies = [body for body in bodies if not _is_halo(body, bodies)]
    heads = [head for head in heads if any((body & head).any() for body in bodies)]
    loose = open_mask((moving | (observation.held & observation.foreground & ~objects)) & ~dilate(limbs, 1))
    return Actors(hands, heads, bodies, limbs, loose, depth)


def _large_pieces(mask: Mask, view: View, depth: Floats, min_m2: float) -> list[Mask]:
    """Return a mask's connected parts of some area or more, the largest first."""
    parts = split_by_depth(mask & (depth > 0), depth, CONFIG.min_object_px // 2) if mask.any() else []
    return [part for part in parts if area_px(part) * view.pitch(part, depth) ** 2 > min_m2]


def _with_fingertips(hand: Mask, among: Mask, view: View, depth: Floats) -> Mask:
    """Add what moves with a hand just beyond it: fingers are thinner than the network's patches."""
    reach = max(int(CONFIG.hand_m / 3 / view.pitch(hand, depth)), 1)
    return components_touching(among & dilate(hand, reach), hand)


def _gripper(arm: Mask, observation: Observation, depth: Floats, inset: Floats, objects: Mask) -> list[Mask]:
    """Return the end of what reaches in from outside and moves, if that is as slim as a gripper.

    `inset` is each pixel's distance from the arm's edge, in metres.
    """
    if not (arm & observation.border).any() or covered_share(observation.foreground, arm) < _MIN_MOVING_SHARE:
        return []
    points, end = observation.view.points(arm, depth), arm.copy()
    root = subsample(observation.view.points(arm & observation.border, depth), _ROOT_POINTS)
    reach_m = nearest_distances(points, root)
    tip = points[np.argsort(reach_m)[-1 - len(reach_m) // 200]]
    end[arm] = np.linalg.norm(points - tip, axis=1) < CONFIG.hand_m
    # The edge of a door is slim too, but has the rest of the door beside it.
    around = dilate(end, CONFIG.fringe_px) & ~dilate(arm, 2) & ~objects & ~observation.ground & (depth > 0)
    beside = (
        np.abs(depth - nearest_around(depth, end, 2 * CONFIG.fringe_px + 1))[around] < CONFIG.free_space_m * 2
    )
    is_gripper = (
        reach_m.max() > CONFIG.hand_m / 2
        and beside.sum() < 2 * np.sqrt(end.sum())
        and 2 * inset[end].max() < CONFIG.hand_m
    )
    return _large_pieces(end, observation.view, depth, CONFIG.min_hand_m2 / 2)[:1] if is_gripper else []


def _merged_hands(hands: list[Mask], bodies: list[Mask], view: View, depth: Floats) -> list[Mask]:
    """Join the parts of a hand that what it holds has cut apart, and drop what cannot be one.

    A person has two hands, so a third is a piece of one that is near, or a mistake if it is on a body.
    """
    merged: list[tuple[Floats, Mask]] = []
    for hand in sorted(hands, key=area_px, reverse=True):
        centre, is_spare = view.points(hand, depth).mean(axis=0), len(merged) >= 2 * max(len(bodies), 1)
        gaps = [float(np.linalg.norm(other - centre)) for other, _ in merged]
        if min(gaps, default=np.inf) < CONFIG.hand_m * (1 + is_spare):
            merged[np.argmin(gaps)][1][hand] = True
        elif not _is_fringe(hand, [other for _, other in merged]) and not (
            is_spare and any((body & hand).any() for body in bodies)
        ):
            merged.append((centre, hand.copy()))
    return [hand for _, hand in merged if hand.sum() * view.pitch(hand, depth) ** 2 > CONFIG.min_hand_m2]


def _is_fringe(mask: Mask, hands: list[Mask]) -> bool:
    """Say whether a mask is a scrap at a much larger hand's edge, where the network's patches blur."""
    near = dilate(mask, CONFIG.fringe_px)
    return any(area_px(hand) > _FRINGE_RATIO * area_px(mask) and (near & hand).any() for hand in hands)


def _is_halo(body: Mask, bodies: list[Mask]) -> bool:
    """Say whether a body is only the background along a larger one's edge."""
    larger = (other for other in bodies if area_px(other) > _FRINGE_RATIO * area_px(body))
    return any(covered_share(dilate(other, CONFIG.fringe_px), body) > 0.5 for other in larger)
