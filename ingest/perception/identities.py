"""Which tracks are one object, and which are parts of another."""

from collections.abc import Container, Mapping
from dataclasses import replace
from itertools import permutations

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.regions import area_px
from affkg.ingest.geometry.view import shadowless_tone_distance
from affkg.ingest.masks import EntityInfo, unused_id
from affkg.ingest.perception.objects import LIMB, ObjectTrack
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.parts import is_other_end, is_part, is_piece
from affkg.ingest.perception.selection import Candidate

_APART_DICE = 0.1
"""Two masks with a lower Dice coefficient show different things."""
_MAX_COEXISTING_SHARE = 0.1
"""Two tracks that both show in more of the keyframes, and do not coincide, are two objects."""
_MAX_LENGTH_RATIO = 2
"""One object seems up to this many times longer in one view than in another."""


def merge_duplicate(tracks: list[ObjectTrack], new: ObjectTrack) -> bool:
    """If a new track is of the same object as one of the tracks, fill that one's gaps and return True."""
    scores = [_same_object_score(old, new) for old in tracks]
    if max(scores, default=0) <= 0:
        return False
    old = tracks[np.argmax(scores)]
    old.state = old.state if len(old.pixels[-1]) > len(new.pixels[-1]) / 2 else new.state
    old.pixels = [a if len(a) > len(b) / 2 else b for a, b in zip(old.pixels, new.pixels, strict=True)]
    return True


def assign_identities(
    tracks: list[ObjectTrack], new: Mapping[ObjectTrack, Candidate], keyframes: list[Observation]
) -> None:
    """Give each new object an identity: that of a larger one, if it is only a piece of that.

    `new` has each new track's detection. A track that is nothing by itself joins `tracks` if it is a piece.
    """
    for track in sorted(new, key=lambda track: -sum(map(len, track.pixels))):
        if track.label == LIMB:
            continue
        candidate, named = new[track], [other for other in tracks if other.identity]
        is_freestanding = track.label > 0 and candidate.is_freestanding
        is_shadow = not track.label and (
            candidate.is_ground or _ground_share(track, keyframes) > CONFIG.ground_share
        )
        wholes = (
            other
            for other in named
            if is_piece(track.pixels, other.pixels, keyframes, is_freestanding)
            or (track.label and is_other_end(track.pixels, other.pixels, keyframes))
        )
        if not (candidate.is_separate or is_shadow) and (whole := next(wholes, None)):
            tracks += [] if track.label else [track]
            track.identity, track.label = whole.identity, whole.label
        elif track.label:
            taken = (other.identity for other in named if other.identity)
            track.identity = EntityInfo(unused_id("object", taken), "object")


def link_parts(
    tracks: list[ObjectTrack],
    new: Container[ObjectTrack],
    split: Container[tuple[ObjectTrack, ObjectTrack]],
    keyframes: list[Observation],
) -> None:
    """Set `part_of` where either track is new. `split` has each part and whole that began as one mask."""
    for part, whole in permutations(tracks, 2):
        if not (part.identity and whole.identity) or part.label == whole.label or whole.identity.part_of:
            continue
        if (part in new or whole in new) and is_part(
            part.pixels, whole.pixels, keyframes, (part, whole) in split
        ):
            identity = replace(part.identity, part_of=whole.identity.id)
            for track in tracks:
                track.identity = identity if track.label == part.label else track.identity


def _ground_share(track: ObjectTrack, keyframes: list[Observation]) -> float:
    """Return the share of a track's pixels that are level with a surface."""
    pairs = zip(keyframes, track.pixels, strict=True)
    on_ground = sum(area_px(keyframe.ground.take(pixels)) for keyframe, pixels in pairs)
    return on_ground / max(sum(map(len, track.pixels)), 1)


def _same_object_score(old: ObjectTrack, new: ObjectTrack) -> float:
    """Return above 0 if two tracks are one object: they coincide, or look alike and never show apart."""
    both = [(a, b) for a, b in zip(old.pixels, new.pixels, strict=True) if len(a) and len(b)]
    dice = np.array([2 * len(np.intersect1d(a, b, assume_unique=True)) / (len(a) + len(b)) for a, b in both])
    if np.count_nonzero(dice > CONFIG.same_mask_share) > np.count_nonzero(dice < _APART_DICE):
        return 1.0
    if len(both) > len(old.pixels) * _MAX_COEXISTING_SHARE or not (old.state and new.state):
        return 0.0
    one, other = old.state.first, new.state.first
    if not one.length_m / _MAX_LENGTH_RATIO < other.length_m < _MAX_LENGTH_RATIO * one.length_m:
        return 0.0
    has_same_color = shadowless_tone_distance(one.tone, other.tone) < CONFIG.color_change
    min_cosine = CONFIG.similar_appearance if has_same_color else CONFIG.same_appearance
    return float(one.descriptor @ other.descriptor - min_cosine)
