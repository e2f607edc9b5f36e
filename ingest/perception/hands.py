"""Hands, heads and bodies in one frame: where the network sees them, or else whatever reaches in."""

from dataclasses import dataclass

import cv2
import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Floats, Mask, distances, thinned
from affkg.ingest.geometry.regions import (
    area_px,
    depth_step,
    filled,
    grown,
    joined,
    nearest_around,
    opened,
    pieces,
    share,
)
from affkg.ingest.geometry.view import View
from affkg.ingest.networks.body_parts import BODY, HAND, HEAD
from affkg.ingest.perception.observations import Observation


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
    """The view's, with the actors' holes filled."""


def find_actors(seen: Observation, objects: Mask, tracked: Mask | None = None) -> Actors:
    """Return the actors among the pixels that show no object. The `tracked` ones are on an arm."""
    view, learned = seen.view, (seen.parts > 0) & ~objects
    # Sensors fatten things, so the pixels beside an object that have its depth are still its own.
    beside = nearest_around(view.depth, objects & (view.depth > 0), 5)
    fringe = np.abs(view.depth - beside) < depth_step(view.depth)
    moving = seen.mobile & ~objects & grown(opened(seen.mobile & ~objects & ~fringe), 1)
    moving = (moving | (False if tracked is None else tracked)) & ~seen.held
    depth = filled(view.depth, learned | moving)
    near_hand, outlined = (
        grown(learned & (seen.parts == HAND), CONFIG.fringe_px),
        grown(learned, CONFIG.fringe_px),
    )
    hands, heads, bodies, limbs = [], [], [], np.zeros_like(learned)
    for piece in pieces((learned | moving) & (depth > 0), depth, CONFIG.min_object_px // 2):
        is_known = max(share(outlined, piece), share(learned, piece & seen.rim)) > 0.5
        if not is_known and not (piece & seen.rim).any():
            piece &= outlined
        own = _large(
            piece & near_hand & ~np.isin(seen.parts, (BODY, HEAD)), view, depth, CONFIG.min_hand_m2 / 2
        )
        own = [_with_fingertips(hand, piece & (seen.parts != BODY), view, depth) for hand in own]
        if is_known and own:
            piece &= outlined  # What else moves with a hand is what it holds.
        if not piece.any():
            continue
        inset = cv2.distanceTransform(piece.view(np.uint8), cv2.DIST_L2, 3) * depth / view.camera.fx
        head = _large(piece & (seen.parts == HEAD), view, depth, CONFIG.hand_m**2 / 2)[:1]
        if is_known and (head or 2 * inset.max() > CONFIG.trunk_m):
            bodies.append(piece)
            heads += head
        elif not own or not is_known:
            own = _far_end(piece, seen, depth, inset, objects) or own
        hands += own
        limbs |= piece & outlined if is_known else piece & bool(own)
    hands = _distinct(hands, bodies, view, depth)
    loose = opened((moving | (seen.held & seen.mobile & ~objects)) & ~grown(limbs, 1))
    return Actors(hands, heads, bodies, limbs, loose, depth)


def _large(mask: Mask, view: View, depth: Floats, least_m2: float) -> list[Mask]:
    """Return a mask's connected parts of some area or more, the largest first."""
    parts = pieces(mask & (depth > 0), depth, CONFIG.min_object_px // 2) if mask.any() else []
    return [part for part in parts if area_px(part) * view.pitch(part, depth) ** 2 > least_m2]


def _with_fingertips(hand: Mask, among: Mask, view: View, depth: Floats) -> Mask:
    """Add what moves with a hand just beyond it: fingers are thinner than the network's patches."""
    reach = max(int(CONFIG.hand_m / 3 / view.pitch(hand, depth)), 1)
    return joined(among & grown(hand, reach), hand)


def _far_end(arm: Mask, seen: Observation, depth: Floats, inset: Floats, objects: Mask) -> list[Mask]:
    """Return the end of what reaches in from outside and moves, if that is as slim as a gripper."""
    if not (arm & seen.rim).any() or share(seen.mobile, arm) < 0.3:
        return []
    points, end = seen.view.points(arm, depth), arm.copy()
    root = thinned(seen.view.points(arm & seen.rim, depth), 20)
    way = distances(points, root)
    tip = points[np.argsort(way)[-1 - len(way) // 200]]
    end[arm] = np.linalg.norm(points - tip, axis=1) < CONFIG.hand_m
    # The edge of a door is slim too, but has the rest of the door beside it.
    around = grown(end, CONFIG.fringe_px) & ~grown(arm, 2) & ~objects & ~seen.ground & (depth > 0)
    beside = (
        np.abs(depth - nearest_around(depth, end, 2 * CONFIG.fringe_px + 1))[around] < CONFIG.free_space_m * 2
    )
    is_gripper = (
        way.max() > CONFIG.hand_m / 2
        and beside.sum() < 2 * np.sqrt(end.sum())
        and 2 * inset[end].max() < CONFIG.hand_m
    )
    return _large(end, seen.view, depth, CONFIG.min_hand_m2 / 2)[:1] if is_gripper else []


def _distinct(hands: list[Mask], bodies: list[Mask], view: View, depth: Floats) -> list[Mask]:
    """Join the parts of a hand that what it holds has cut apart, and drop what cannot be one.

    A person has two hands, so a third is a piece of one that is near, or a mistake if it is on a body.
    """
    joined: list[tuple[Floats, Mask]] = []
    for hand in sorted(hands, key=area_px, reverse=True):
        centre, is_spare = view.points(hand, depth).mean(axis=0), len(joined) >= 2 * max(len(bodies), 1)
        gaps = [float(np.linalg.norm(other - centre)) for other, _ in joined]
        if min(gaps, default=np.inf) < CONFIG.hand_m * (1 + is_spare):
            joined[np.argmin(gaps)][1][hand] = True
        elif not (is_spare and any((body & hand).any() for body in bodies)):
            joined.append((centre, hand.copy()))
    return [hand for _, hand in joined if hand.sum() * view.pitch(hand, depth) ** 2 > CONFIG.min_hand_m2]
