"""`SAME_AS`: one physical object in two videos, told by its appearance, its colours and its size.

An entity has at most one outgoing link, so the sightings of one object form a tree with one first entity.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from affkg.kg.database.graph import Row

SURE = 0.95
"""The least confidence of a link."""
CANDIDATES = 20
LEAST_COSINE = 0.6
_WEIGHTS = (-2.4, -3.6, -38.1)
_BIAS = -9.0
"""A logistic regression on `differences`, fitted by `python -m benchmarks.same_object --fit`."""
_FITTED_VIDEOS = 60
"""Among more videos than the fit had, a chance likeness is that much likelier."""
_PLAIN = ("white", "grey", "black")
_PLAIN_ODDS = 3.0
"""Far more real things than simulated ones have these colours, so sharing them proves less."""
_FARTHEST = (math.inf, math.log(0.25), 0.12)
"""Past any of these differences, no likeness in the others makes up for it."""
_SIZE_NOISE_M = 0.02


def differences(cosine: float, one: Mapping[str, Any], other: Mapping[str, Any]) -> tuple[float, ...] | None:
    """Return how far apart two objects are in appearance, colours and size, or None if one is unknown."""
    if not all(own.get("size") and own.get("palette") for own in (one, other)):
        return None
    overlap = sum(math.sqrt(a * b) for a, b in zip(one["palette"], other["palette"], strict=True))
    sides = (
        abs(math.log((a + _SIZE_NOISE_M) / (b + _SIZE_NOISE_M)))
        for a, b in zip(sorted(one["size"]), sorted(other["size"]), strict=True)  # it may lie on another side
    )
    return math.log(max(1.02 - cosine, 0.02)), math.log(max(1.02 - overlap, 0.02)), sum(sides) / 3


def confidence(cosine: float, one: Mapping[str, Any], other: Mapping[str, Any], videos: int) -> float:
    """Return how sure it is that two objects, whose appearances have this cosine, are one."""
    apart = differences(cosine, one, other)
    if apart is None or any(own > most for own, most in zip(apart, _FARTHEST, strict=True)):
        return 0.0
    odds = _BIAS + sum(weight * own for weight, own in zip(_WEIGHTS, apart, strict=True))
    odds -= math.log(max(videos / _FITTED_VIDEOS, 1))
    odds -= _PLAIN_ODDS * any(own.get("colour") in _PLAIN for own in (one, other))
    return (1 + math.tanh(odds / 2)) / 2


def chosen(candidates: Sequence[Row]) -> list[Row]:
    """Return the links to make for the objects of one video, given rows like those of `candidates.cypher`.

    Two objects in one video are two things, so whatever matches both is left unlinked.
    """
    matches = [
        (sure, row["own"]["id"], other["id"], other["first"])
        for row in candidates
        for other in row["others"]
        if (sure := confidence(other["cosine"], row["own"], other, row["videos"])) >= SURE
    ]
    in_video = Counter((own, other.partition("/")[0]) for _, own, other, _ in matches)
    torn = {own for (own, _), count in in_video.items() if count > 1}
    claims: dict[str, set[str]] = defaultdict(set)
    for _, own, _, first in matches:
        claims[first].add(own)
    links: list[Row] = []
    joined: dict[str, set[str]] = defaultdict(set)
    for sure, own, other, first in sorted(matches, key=lambda match: (-match[0], match[1:])):
        if own in torn or len(claims[first]) > 1 or first in (own, *joined[own]):
            continue
        if not joined[own] or other == first:  # a further tree can join by its first entity
            later, earlier = (other, own) if joined[own] else (own, other)
            links.append({"later": later, "earlier": earlier, "confidence": round(sure, 3)})
            joined[own].add(first)
    return links
