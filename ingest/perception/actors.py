"""Whatever reaches into the scene and moves by itself, taken apart into hands, head and body."""

import heapq
from dataclasses import dataclass, field

import cv2
import numpy as np

from affkg.ingest.geometry.arrays import Array, Floats, Mask, compiled, distances, thinned
from affkg.ingest.geometry.regions import bounds, depth_step, grown, opened, pieces
from affkg.ingest.geometry.view import View
from affkg.ingest.perception.colours import Complexion
from affkg.ingest.perception.foreground import FIXED, MOBILE, Shot
from affkg.ingest.sampling import spaced

HAND_M = 0.17
"""A hand is this much of the end of a limb."""
TRUNK_M = 0.085
"""The least half-width of a trunk. Limbs and heads are thinner."""
LEAST_HAND_M2 = 0.0025
LIMB_M = 0.09
"""How far a limb sticks out at the least."""


@dataclass
class Actor:
    """One connected person, arm or robot."""

    mask: Mask
    has_trunk: bool = False
    hands: list[Mask] = field(default_factory=list)
    head: Mask | None = None


def entrance(views: list[View]) -> Mask:
    """Return the rim of what the depth sensor covers, through which things come into view."""
    covered = np.any([view.depth > 0 for view in spaced(views, 10)], axis=0)
    height, width = covered.shape
    # A margin that never has depth is the sensor's. A wider gap is only a scene out of range.
    x0, y0, x1, y1 = bounds(opened(covered, 2)) if covered.any() else (0, 0, width, height)
    x0, y0, x1, y1 = (
        min(x0, width // 6),
        min(y0, height // 6),
        max(x1, width * 5 // 6),
        max(y1, height * 5 // 6),
    )
    rim, margin = np.ones_like(covered), max(4, width // 50)
    rim[y0 + margin : y1 - margin, x0 + margin : x1 - margin] = False
    return rim


def loose_pieces(shot: Shot) -> tuple[list[Mask], Floats]:
    """Return what is mobile and no known object, in connected pieces, and depth with their holes filled."""
    view = shot.view
    loose = (shot.state == MOBILE) & (shot.owner == 0)
    # Sensors fatten things, so the pixels beside an object that have its depth are not someone else's.
    far = np.float32(99)
    beside = cv2.erode(
        np.where((shot.owner > 0) & (view.depth > 0), view.depth, far), np.ones((5, 5), np.uint8)
    )
    fringe = np.abs(view.depth - beside) < depth_step(view.depth)
    loose &= grown(opened(loose & ~fringe & (view.depth > 0)), 3) | (view.depth == 0)
    loose = opened(loose)
    depth = _filled(view.depth, loose)
    return pieces(loose & (depth > 0), depth, 25), depth


def length(view: View, piece: Mask, depth: Floats) -> float:
    """Return the diagonal of a piece's box, in metres."""
    x0, y0, x1, y1 = bounds(piece)
    return float(
        np.hypot(x1 - x0, y1 - y0) * np.median(depth[y0:y1, x0:x1][piece[y0:y1, x0:x1]]) / view.camera.fx
    )


def find_actors(
    shot: Shot, rim: Mask, carried: set[int], complexion: Complexion
) -> tuple[list[Actor], Floats]:
    """Return the actors in a shot, and the depth of their pixels. `carried` are the objects off their rest."""
    view = shot.view
    parts, depth = loose_pieces(shot)
    actors, scraps = [], []
    for piece in parts:
        size = length(view, piece, depth)
        if grown(piece, -2).any() and (size > 0.25 or (size > 0.08 and (piece & rim).any())):
            actors.append(_anatomy(shot, piece, depth, rim, carried, complexion))
        else:
            scraps.append(piece)
    # Fingers show beyond the object that they grip.
    hands = [(hand, view.points(hand, depth).mean(axis=0)) for actor in actors for hand in actor.hands]
    people = [actor for actor in actors if actor.has_trunk]
    held = grown(np.isin(shot.owner, list(carried)), 3) if people and carried else np.zeros_like(rim)
    for scrap in scraps if hands or people else []:
        centre = view.points(scrap, depth).mean(axis=0)
        gaps = [float(np.linalg.norm(palm - centre)) for _, palm in hands]
        if gaps and min(gaps) < 0.7 * HAND_M:
            hands[int(np.argmin(gaps))][0][scrap] = True
        elif (scrap & held).any() and complexion.skin_share(view.tone[scrap]) > 0.4:
            # A forearm that points at the camera is hidden behind its own hand.
            max(people, key=lambda actor: np.count_nonzero(actor.mask & grown(scrap, 20))).hands.append(scrap)
    return actors, depth


def _anatomy(
    shot: Shot, piece: Mask, whole_depth: Floats, rim: Mask, carried: set[int], complexion: Complexion
) -> Actor:
    """Walk out from the trunk, or from where an arm comes in: hands and head are at the far ends."""
    view = shot.view
    x0, y0, x1, y1 = bounds(piece)
    crop = np.s_[max(y0 - 2, 0) : y1 + 2, max(x0 - 2, 0) : x1 + 2]
    mask, depth = piece[crop], whole_depth[crop]
    square = np.ones((3, 3), np.uint8)
    behind = depth - cv2.erode(np.where(mask, depth, np.float32(99)), square) > depth_step(depth)
    inset = cv2.distanceTransform(np.pad(mask & ~behind, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    thickness = inset * depth / view.camera.fx
    trunk = thickness > TRUNK_M
    actor = Actor(piece, has_trunk=bool(trunk.any()))
    roots = (grown(trunk, 2) & mask) if actor.has_trunk else mask & rim[crop]
    if not roots.any():
        fixed = np.where(shot.state[crop] == FIXED, view.depth[crop], 0) * (shot.owner[crop] == 0)
        roots = mask & (np.abs(cv2.dilate(fixed, square, iterations=2) - depth) < depth_step(depth))
    if not roots.any():
        roots = thickness == thickness.max()
    way = _walk(mask, depth, depth_step(depth), roots, view.camera.fx)
    if not actor.has_trunk:
        for limb in pieces(mask & (way >= min(LIMB_M, way.max() / 2)), depth, 12):
            end = limb & (way > way[limb].max() - HAND_M)
            # Among people, what neither comes in from outside nor ends in skin is something that they moved.
            if (
                (mask & rim[crop]).any()
                or not complexion.is_known
                or complexion.skin_share(view.tone[crop][end]) > 0.3
            ):
                actor.hands.append(_whole(end, piece, crop))
        return actor
    cloud = view.cloud(whole_depth)[crop]
    head = _head(mask, cloud, thickness, rim[crop])
    actor.head = _whole(head, piece, crop) if head.any() else None
    limbs, bare = mask & ~grown(head, 2), np.zeros_like(mask)
    bare[mask] = complexion.is_skin(view.tone[crop][mask])
    if np.count_nonzero(bare) < 0.03 * np.count_nonzero(mask):
        bare = mask  # A robot, or a person in gloves.
    for limb in pieces(limbs & (way >= TRUNK_M + LIMB_M), depth, 12):
        end = limb & (way > way[limb].max() - HAND_M)
        is_hand = way[limb].max() > TRUNK_M + LIMB_M + 0.08 and 0.015 < thickness[end].max() < 0.055
        if is_hand and not (end & rim[crop]).any() and bare[end].mean() > 0.4:
            actor.hands.append(_whole(end, piece, crop))
    # An arm in front of its own body shows no end. Its hand is where it meets an object.
    owner, around = shot.owner[crop], grown(limbs, 3)
    for label in np.unique(owner[around & (owner > 0)]):
        meeting = cloud[(owner == label) & around & (view.depth[crop] > 0)]
        slim = opened(limbs & bare & (thickness < 0.06) & ((way > 2 * TRUNK_M) | (label in carried)))
        for limb in pieces(slim, depth, 12) if len(meeting) else []:
            if np.sum(depth[limb] ** 2) / view.camera.fx**2 < LEAST_HAND_M2:
                continue
            limb[limb] = distances(cloud[limb], thinned(meeting, 40)) < 0.5 * HAND_M
            grip = _whole(limb, piece, crop)
            known = next((hand for hand in actor.hands if (hand & grown(grip, 1)).any()), None)
            if known is not None:
                known |= grip
            elif np.count_nonzero(grip) >= 12:
                actor.hands.append(grip)
    return actor


def _head(mask: Mask, cloud: Floats, thickness: Floats, rim: Mask) -> Mask:
    """Return the top of a body, if that is as narrow as a head."""
    stout = cloud[thickness > 0.05]
    crown = stout[stout[:, 2].argmax()]
    aside = np.linalg.norm(cloud[..., :2] - crown[:2], axis=2)
    level = mask & (cloud[..., 2] > crown[2] - 0.17) & (cloud[..., 2] < crown[2] + 0.1)
    head = level & (aside < 0.16)
    upper = level & (cloud[..., 2] > crown[2] - 0.06) & (thickness > 0.02)
    is_narrow = np.count_nonzero(upper & head) > 0.8 * np.count_nonzero(upper & (aside < 0.3))
    is_narrow &= crown[2] - stout[:, 2].min() > 0.35
    return np.asarray(head & is_narrow & (np.count_nonzero(head & rim) < 0.1 * np.count_nonzero(head)))


def _whole(part: Mask, like: Mask, crop: tuple[slice, slice]) -> Mask:
    whole = np.zeros_like(like)
    whole[crop] = part
    return whole


@compiled
def _filled(depth: Floats, mask: Mask) -> Floats:
    """Give each pixel of the mask that has no depth that of the nearest one that has."""
    height, width = depth.shape
    filled = depth.copy()
    queue, tail = np.empty(depth.size, np.int32), 0
    for place in range(depth.size):
        if mask[place // width, place % width] and depth[place // width, place % width] > 0:
            queue[tail], tail = place, tail + 1
    head = 0
    while head < tail:
        y, x = divmod(queue[head], width)
        head += 1
        for v, u in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
            if 0 <= v < height and 0 <= u < width and mask[v, u] and filled[v, u] == 0:
                filled[v, u], queue[tail], tail = filled[y, x], v * width + u, tail + 1
    return filled


@compiled
def _walk(mask: Mask, depth: Floats, step: Floats, roots: Mask, focal: float) -> Array:
    """Return the metres from the nearest root to each pixel, along the surface. -1 where there is no way."""
    height, width = mask.shape
    way = np.where(roots, 0.0, np.inf)
    heap = [(0.0, place) for place in np.flatnonzero(roots)]
    while heap:
        gone, place = heapq.heappop(heap)
        y, x = divmod(place, width)
        if gone > way[y, x]:
            continue
        for v in range(max(y - 1, 0), min(y + 2, height)):
            for u in range(max(x - 1, 0), min(x + 2, width)):
                rise = abs(depth[v, u] - depth[y, x])
                if mask[v, u] and rise < step[y, x]:
                    flat = ((v - y) ** 2 + (u - x) ** 2) * (depth[y, x] / focal) ** 2
                    onward = gone + np.sqrt(flat + 0.7 * rise * rise)
                    if onward < way[v, u]:
                        way[v, u] = onward
                        heapq.heappush(heap, (onward, v * width + u))
    return np.where(np.isinf(way), -1.0, way)
