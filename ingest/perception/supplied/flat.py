"""Entities and episodes from boxes alone, for a recording with no depth."""

import logging
from collections.abc import Sequence
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from affkg.activity import Entity, Episode
from affkg.errors import InputError
from affkg.ingest.episodes import Timeline, episodes
from affkg.ingest.perception.supplied.tracks import Track
from affkg.ingest.recordings import Playback
from affkg.ingest.relations.rcc import RCC2, RCC5, rcc2, rcc5

log = logging.getLogger(__name__)

_CALCULI = {"RCC5": (rcc5, (None, *RCC5[1:])), "RCC2": (rcc2, (None, *RCC2[1:]))}


def relate_boxes(recording: Playback, tracks: Sequence[Track]) -> tuple[list[Entity], list[Episode]]:
    """Relate things by RCC5, and hands and heads to objects by RCC2, in each frame of the selection.

    DR and DC fill the gaps. A body's box says nothing about contact, so it is related to nothing.
    """
    timeline = Timeline(np.array(recording.selection), recording.fps)
    entities, seen = [], {}
    for track in tracks:
        boxes = track.at(timeline.indices)
        places = np.flatnonzero(np.isfinite(boxes[:, 0]))
        if len(places):
            rows = np.c_[timeline.indices[places], boxes[places].round(1)].tolist()
            entities.append(Entity(id=track.identity.id, kind=track.identity.kind, track=rows))
            seen[track.identity.id] = places, boxes[places]
    if not entities:
        raise InputError(
            "The tracks have no box in the part of the recording chosen. Widen --start and --end."
        )

    def ids(*kinds: str) -> list[str]:
        return [entity.id for entity in entities if entity.kind in kinds]

    if not ids("hand"):
        log.warning("No track is a hand, so no contact is found. Name a class 'hand', or record depth.")
    pairs = [("RCC5", *pair) for pair in combinations(ids("object", "surface"), 2)]
    pairs += [("RCC2", *pair) for pair in product(ids("hand", "head"), ids("object"))]
    found = []
    for calculus, subject, target in pairs:
        (first_places, first), (second_places, second) = seen[subject], seen[target]
        if first_places[0] > second_places[-1] or second_places[0] > first_places[-1]:
            continue
        both, a, b = np.intersect1d(first_places, second_places, assume_unique=True, return_indices=True)
        relate, names = _CALCULI[calculus]
        if (codes := relate(first[a], second[b])).any():
            found += episodes(
                timeline, _filled(both, codes, len(timeline.indices)), names, calculus, subject, target
            )
    return entities, found


def _filled(places: NDArray[np.intp], codes: NDArray[np.int8], length: int) -> NDArray[np.int8]:
    """Spread codes over all frames. With a box hidden, a relation holds if it does before and after."""
    padded, everywhere = np.r_[np.int8(0), codes, np.int8(0)], np.arange(length)
    before = padded[np.searchsorted(places, everywhere, "right")]
    after = padded[np.searchsorted(places, everywhere, "left") + 1]
    return np.where(before == after, before, 0).astype(np.int8)
