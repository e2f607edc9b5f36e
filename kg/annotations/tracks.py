"""Recognising an entity in another analysis of its video, by its boxes."""

from collections.abc import Mapping, Sequence

Track = Mapping[int, Sequence[float]]
"""`[x0, y0, x1, y1]` in pixels, by frame."""
_LEAST_IOU = 0.4
"""The least mean intersection over union of two tracks of one thing, in the frames that both have."""


def track_similarity(one: Track, other: Track) -> float | None:
    """Return how much of `one` the `other` track covers: their mean IoU over all of `one`'s frames.

    It is 0 if they show different things, and None if they have no frame in common.
    """
    if not (frames := one.keys() & other.keys()):
        return None
    import numpy as np

    from affkg.iou import box_iou

    boxes, others = (np.array([track[frame] for frame in frames]) for track in (one, other))
    # Equal boxes match even if they have no area.
    ious = np.where((boxes == others).all(axis=1), 1, box_iou(boxes, others))
    return float(ious.sum() / len(one)) if ious.mean() >= _LEAST_IOU else 0.0


def one_to_one(scores: Mapping[tuple[str, str], float]) -> dict[str, str]:
    """Map earlier ids to later ones, the pairs that score best first. Equal ids win a tie; 0 is no match."""
    matches: dict[str, str] = {}
    for old, new in sorted(scores, key=lambda pair: (scores[pair], pair[0] == pair[1], pair), reverse=True):
        if scores[old, new] > 0 and old not in matches and new not in matches.values():
            matches[old] = new
    return matches
