"""`SAME_AS`: one physical object in two videos, told by its appearance, its colours and its size.

An entity has at most one outgoing link, so the sightings of one object form a tree with one root.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from affkg.kg.database.graph import Row

MIN_CONFIDENCE = 0.95
"""Of a link."""
_WEIGHTS = (-2.4, -3.6, -38.1)
_BIAS = -9.0
"""A logistic regression on `differences`, fitted by `python -m benchmarks.same_object --fit`."""
_FITTED_VIDEOS = 60
"""Among more videos than the fit had, a chance likeness is that much likelier."""
_PLAIN_COLOURS = ("white", "grey", "black")
_PLAIN_LOG_ODDS = 3.0
"""Far more real things than simulated ones have these colours, so sharing them proves less."""
_MAX_DIFFERENCES = (math.inf, math.log(0.25), 0.12)
"""Past any of these `differences`, no likeness in the others makes up for it."""
_SIMILARITY_NOISE = 0.02
"""Added to one minus a similarity, so that its logarithm stays finite."""
_SIZE_NOISE_M = 0.02
"""Added to each side, so that a small thing's error of measurement is no large ratio."""


def differences(cosine: float, one: Mapping[str, Any], other: Mapping[str, Any]) -> tuple[float, ...] | None:
    """Return the log distances of two objects' appearances and palettes, and their sides' mean log ratio.

    `cosine` is that of their appearances. None if either lacks a `size` or a `palette`.
    """
    if not all(entity.get("size") and entity.get("palette") for entity in (one, other)):
        return None
    bhattacharyya = sum(math.sqrt(a * b) for a, b in zip(one["palette"], other["palette"], strict=True))
    sides = (
        abs(math.log((a + _SIZE_NOISE_M) / (b + _SIZE_NOISE_M)))
        for a, b in zip(sorted(one["size"]), sorted(other["size"]), strict=True)  # it may lie on another side
    )
    return _log_distance(cosine), _log_distance(bhattacharyya), sum(sides) / 3


def _log_distance(similarity: float) -> float:
    return math.log(max(1 - similarity, 0) + _SIMILARITY_NOISE)


def confidence(cosine: float, one: Mapping[str, Any], other: Mapping[str, Any], videos: int) -> float:
    """Return the probability that two objects are one, in a graph of that many `videos`."""
    apart = differences(cosine, one, other)
    if apart is None or any(value > limit for value, limit in zip(apart, _MAX_DIFFERENCES, strict=True)):
        return 0.0
    log_odds = _BIAS + math.sumprod(_WEIGHTS, apart)
    log_odds -= math.log(max(videos / _FITTED_VIDEOS, 1))
    log_odds -= _PLAIN_LOG_ODDS * any(entity.get("colour") in _PLAIN_COLOURS for entity in (one, other))
    return 1 / (1 + math.exp(-log_odds))


def choose_links(candidates: Sequence[Row]) -> list[Row]:
    """Return the links to make for the objects of one video, given the rows of `candidates.cypher`.

    Two objects in one video are two things, so whatever matches both is left unlinked.
    """
    matches = [
        (probability, row["object"]["id"], other["id"], other["root"])
        for row in candidates
        for other in row["others"]
        if (probability := confidence(other["cosine"], row["object"], other, row["videos"])) >= MIN_CONFIDENCE
    ]
    per_video = Counter((new, other.partition("/")[0]) for _, new, other, _ in matches)
    ambiguous = {new for (new, _), count in per_video.items() if count > 1}
    claimants: dict[str, set[str]] = defaultdict(set)
    for _, new, _, root in matches:
        claimants[root].add(new)
    links: list[Row] = []
    joined: dict[str, set[str]] = defaultdict(set)
    for probability, new, other, root in sorted(matches, key=lambda match: (-match[0], match[1:])):
        if new in ambiguous or len(claimants[root]) > 1 or root in (new, *joined[new]):
            continue
        if not joined[new] or other == root:  # a further tree can join only by its root
            later, earlier = (other, new) if joined[new] else (new, other)
            links.append({"later": later, "earlier": earlier, "confidence": round(probability, 3)})
            joined[new].add(root)
    return links
