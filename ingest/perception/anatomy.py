"""Taking a person, an arm or a robot apart into hands, head and body."""

import heapq
from dataclasses import dataclass, field

import cv2
import numpy as np

from affkg.ingest.geometry.arrays import Array, Floats, Mask, compiled, distances, thinned
from affkg.ingest.geometry.regions import bounds, depth_step, grown, nearest_around, opened, pieces, share
from affkg.ingest.geometry.view import View
from affkg.ingest.perception.colours import Complexion
from affkg.ingest.perception.foreground import FIXED, Shot

HAND_M = 0.17
"""A hand is this much of the end of a limb."""
TRUNK_M = 0.085
"""The least half-width of a trunk. Limbs and heads are thinner."""
LEAST_HAND_M2 = 0.0025
FINGER_M = 0.016
"""The most half-width of a finger."""
LIMB_M = 0.09
"""How far a limb sticks out at the least."""


@dataclass(eq=False)
class Actor:
    """One connected person, arm or robot."""

    mask: Mask
    has_trunk: bool = False
    hands: list[Mask] = field(default_factory=list)
    head: Mask | None = None


def area(mask: Mask, view: View, depth: Floats) -> float:
    """Return the square metres that a mask shows to the camera."""
    return float(np.sum(depth[mask] ** 2)) / view.camera.fx**2


class Anatomy:
    """Walks out from the trunk, or from where an arm comes in: hands are at the far ends.

    Every array here covers only the piece's own box.
    """

    def __init__(self, shot: Shot, piece: Mask, depth: Floats, rim: Mask, complexion: Complexion) -> None:
        x0, y0, x1, y1 = bounds(piece)
        self._crop = crop = np.s_[max(y0 - 2, 0) : y1 + 2, max(x0 - 2, 0) : x1 + 2]
        self._shot, self._piece, self._whole_depth, self._complexion = shot, piece, depth, complexion
        self._mask, self._depth, self._rim = mask, depth, _ = piece[crop], depth[crop], rim[crop]
        square, step, focal = np.ones((3, 3), np.uint8), depth_step(depth), shot.view.camera.fx
        behind = depth - nearest_around(depth, mask, 3) > step
        inset = cv2.distanceTransform(np.pad(mask & ~behind, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
        self._thickness = inset * depth / focal
        self._trunk = self._thickness > TRUNK_M
        roots = mask & (grown(self._trunk, 2) if self._trunk.any() else self._rim)
        if not roots.any():
            # A robot's arm grows out of its base, which never moves.
            fixed = shot.view.depth[crop] * ((shot.state[crop] == FIXED) & (shot.owner[crop] == 0))
            roots = mask & (np.abs(cv2.dilate(fixed, square, iterations=2) - depth) < step)
        if not roots.any():
            roots = self._thickness == self._thickness.max()
        self._way = _walk(mask, depth, step, roots, focal)

    def actor(self, carried: set[int]) -> Actor:
        view = self._shot.view
        if not self._trunk.any():
            ends = self._ends(self._mask, min(LIMB_M, self._way.max() / 2))
            shown = np.any([np.zeros_like(self._mask), *ends], axis=0)
            is_large = area(shown, view, self._depth) > LEAST_HAND_M2 or np.count_nonzero(shown) > 200
            return Actor(
                self._piece,
                hands=[self._whole(end) for end in ends if is_large and self._way.max() > LIMB_M / 2],
            )
        cloud, bare = view.cloud(self._whole_depth)[self._crop], np.zeros_like(self._mask)
        bare[self._mask] = self._complexion.is_skin(view.tone[self._crop][self._mask])
        if np.count_nonzero(bare) < 0.03 * np.count_nonzero(self._mask):
            bare = self._mask  # A robot, or a person in gloves.
        head = self._head(cloud)
        limbs = self._mask & ~grown(head, 2)
        hands = [end for end in self._ends(limbs, TRUNK_M + LIMB_M) if self._is_hand(end, bare)]
        hands += self._grips(limbs & bare, cloud, carried)
        return Actor(
            self._piece,
            True,
            [self._whole(hand) for hand in hands],
            self._whole(head) if head.any() else None,
        )

    def burden(self) -> Mask | None:
        """Return what an arm has between its fingers: a thick lump at its end, beyond something thin."""
        way, thick = self._way, self._thickness > FINGER_M
        for lump in [] if self._trunk.any() else pieces(thick, self._depth, 12):
            behind = thick & (way >= 0) & (way < way[lump].min() - FINGER_M)
            is_last = way[lump].max() > way.max() - 0.05 and way[lump].min() > HAND_M
            if is_last and behind.any() and not (grown(lump, 1) & thick & ~lump).any():
                margin = FINGER_M * self._shot.view.camera.fx / np.median(self._depth[lump])
                return self._whole(grown(lump, round(margin)) & self._mask)
        return None

    def _ends(self, limbs: Mask, start: float) -> list[Mask]:
        way = self._way
        return [
            limb & (way > way[limb].max() - HAND_M)
            for limb in pieces(limbs & (way >= start), self._depth, 12)
        ]

    def _is_hand(self, end: Mask, bare: Mask) -> bool:
        is_slim = 0.015 < self._thickness[end].max() < 0.055
        is_far = self._way[end].max() > TRUNK_M + LIMB_M + 0.08
        return bool(is_slim and is_far and not (end & self._rim).any() and share(bare, end) > 0.4)

    def _grips(self, bare: Mask, cloud: Floats, carried: set[int]) -> list[Mask]:
        """An arm in front of its own body shows no end. Its hand is where it meets an object."""
        view, owner, around = self._shot.view, self._shot.owner[self._crop], grown(bare, 3)
        grips = []
        for label in np.unique(owner[around & (owner > 0)]):
            meeting = thinned(cloud[(owner == label) & around & (view.depth[self._crop] > 0)], 40)
            slim = opened(bare & (self._thickness < 0.06) & ((self._way > 2 * TRUNK_M) | (label in carried)))
            for limb in pieces(slim, self._depth, 12) if len(meeting) else []:
                if area(limb, view, self._depth) > LEAST_HAND_M2:
                    limb[limb] = distances(cloud[limb], meeting) < 0.5 * HAND_M
                    grips += [limb] if np.count_nonzero(limb) >= 12 else []
        return grips

    def _head(self, cloud: Floats) -> Mask:
        """Return the top of the body, if that is as narrow as a head."""
        stout = cloud[self._thickness > 0.05]
        crown = stout[stout[:, 2].argmax()]
        aside, above = np.linalg.norm(cloud[..., :2] - crown[:2], axis=2), cloud[..., 2] - crown[2]
        head = self._mask & (above > -0.17) & (above < 0.1) & (aside < 0.16)
        upper = self._mask & (above > -0.06) & (above < 0.1) & (self._thickness > 0.02)
        is_narrow = np.count_nonzero(upper & head) > 0.8 * np.count_nonzero(upper & (aside < 0.3))
        is_in_view = np.count_nonzero(head & self._rim) < 0.1 * np.count_nonzero(head)
        return np.asarray(head & (is_narrow and is_in_view and crown[2] - stout[:, 2].min() > 0.35))

    def _whole(self, part: Mask) -> Mask:
        whole = np.zeros_like(self._piece)
        whole[self._crop] = part
        return whole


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
