"""Where hands and whole people were.

A person is all their parts together, since a raised arm or a bent leg often passes for another part.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from affkg.calculi import BODY_PARTS
from affkg.ingest.geometry.arrays import Array, Floats, distances, moved, thinned
from affkg.ingest.geometry.regions import pieces
from affkg.ingest.geometry.view import rays
from affkg.ingest.scene import Scene

FOREARM_M, HEAD_M = 0.4, 0.18
_SPARSE = np.s_[::2, ::2]


@dataclass(frozen=True)
class Hand:
    points: Floats
    arm: Floats
    """The level direction towards whoever it belongs to: of length 1, less if that is unclear."""


@dataclass(frozen=True)
class Person:
    points: Floats
    crown: Floats | None
    """The top of the head, unless the picture's upper edge cuts through something wider."""
    sight: Floats
    """The level direction in which the camera looks at them."""


class Figures:
    """Keeps a few points of each hand and person, by the frame's place and their id."""

    def __init__(self) -> None:
        self.hands: dict[int, dict[str, Hand]] = defaultdict(dict)
        self.people: dict[int, dict[str, Person]] = defaultdict(dict)
        self.heads: dict[str, Counter[str]] = defaultdict(Counter)
        """For each person, how often each head was theirs."""

    def add(self, place: int, scene: Scene, stirred: list[Floats]) -> None:
        """`stirred` has the centres of the objects that have just moved."""
        labels, depth = scene.masked.labels[_SPARSE], scene.depth[_SPARSE]
        view, owned = scene.view, defaultdict(list)
        for label, who in scene.masked.identities.items():
            if who.kind not in BODY_PARTS or not (mask := (labels == label) & (depth > 0)).any():
                continue
            points = moved(view.pose, rays(view.camera)[_SPARSE][mask] * depth[mask, None])
            owner = who.person or who.id
            if who.kind != "hand" or who.person:
                owned[owner].append((points, mask))
            if who.kind == "head":
                self.heads[owner][who.id] += 1
            elif who.kind == "hand":
                centre = np.median(points, axis=0)
                is_at_work = bool(stirred) and distances(centre[None], np.array(stirred))[0] < FOREARM_M
                arm = _arm(scene, mask, centre) if is_at_work else np.zeros(2)
                self.hands[place][who.id] = Hand(thinned(points, 60).astype(np.float32), arm)
        for name, parts in owned.items():
            points = np.vstack([points for points, _ in parts])
            edge = len(labels) // 40
            is_cut = sum(2 * depth[edge, mask[edge]].sum() for _, mask in parts) / view.camera.fx > HEAD_M
            top = points[points[:, 2] > np.percentile(points[:, 2], 99.5) - 0.06]
            crown = None if is_cut else np.r_[np.median(top[:, :2], axis=0), np.percentile(top[:, 2], 90)]
            sight = level(points.mean(axis=0) - view.pose[:3, 3])
            self.people[place][name] = Person(thinned(points, 400).astype(np.float16), crown, sight)

    def nearest_hand(self, place: int, points: Floats) -> tuple[float, str]:
        """Return the metres from some points to the nearest hand, and its id."""
        gaps = [(gap(hand.points, points), name) for name, hand in self.hands.get(place, {}).items()]
        return min(gaps, default=(np.inf, ""))


def gap(points: Floats, others: Floats) -> float:
    """Return the metres between two clouds, whatever one stray point says."""
    if not len(points):
        return np.inf
    nearest = np.sort(distances(points.astype(float), thinned(others, 150).astype(float)))
    return float(nearest[min(1, len(nearest) - 1)])


def level(vector: Floats) -> Floats:
    """Return a vector's direction as seen from above."""
    return np.asarray(vector[:2] / max(float(np.linalg.norm(vector[:2])), 1e-9))


def _arm(scene: Scene, hand: Array, centre: Floats) -> Floats:
    """Follow the forearm, which is whatever joins the hand in depth and is no object or surface."""
    view, labels, depth = scene.view, scene.masked.labels[_SPARSE], scene.depth[_SPARSE]
    others = [label for label, who in scene.masked.identities.items() if who.kind == "body"]
    free = (hand | np.isin(labels, [0, *others])) & (depth > 0)
    free &= np.abs(depth - np.median(depth[hand])) < FOREARM_M
    offsets = moved(view.pose, rays(view.camera)[_SPARSE][free] * depth[free, None]) - centre
    near = np.zeros_like(free)
    near[free] = np.einsum("ij,ij->i", offsets, offsets) < FOREARM_M**2
    for piece in pieces(near, np.ascontiguousarray(depth), 10):
        if (piece & hand).any():
            limb = offsets[(piece & ~hand)[free]]
            if len(limb) >= 5:
                way = np.median(limb, axis=0)
                return np.asarray(level(way) * min(1.0, float(np.linalg.norm(way[:2])) / 0.05))
    return np.zeros(2)
