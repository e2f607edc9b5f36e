"""Which entity of a new analysis is which of the earlier one: they may be numbered otherwise."""

from affkg.kg.store.graph import Row, Transaction, statement

Tracks = dict[str, dict[int, list[float]]]
"""Boxes by entity and frame."""
_SAME_BOX = 0.4
"""The least mean intersection over union of two tracks of one thing."""


def read_tracks(tx: Transaction, entities: list[Row]) -> Tracks:
    """Return the entities' stored tracks."""
    return {
        row["id"]: {
            frame: row["track"]["boxes"][4 * place : 4 * place + 4]
            for place, frame in enumerate(row["track"]["frames"])
        }
        for row in tx.run(statement("read_tracks"), ids=[own["id"] for own in entities])
    }


def heirs_of(
    earlier: list[Row], earlier_tracks: Tracks, entities: list[Row], tracks: Tracks
) -> dict[str, str]:
    """Pair the ids of earlier entities with those of new ones, by their boxes."""
    pairs = [
        (_overlap(earlier_tracks[old["id"]], tracks[new["id"]], same), same, old["id"], new["id"])
        for old in earlier
        for new in entities
        if old["kind"] == new["kind"]
        for same in [old["id"] == new["id"]]
    ]
    heirs: dict[str, str] = {}
    for overlap, _, old_id, new_id in sorted(pairs, reverse=True):
        if overlap >= _SAME_BOX and old_id not in heirs and new_id not in heirs.values():
            heirs[old_id] = new_id
    return heirs


def _overlap(one: dict[int, list[float]], other: dict[int, list[float]], same_id: bool) -> float:
    """Return two tracks' mean intersection over union. With no frame in common, only the ids can tell."""
    shares = []
    for frame in one.keys() & other.keys():
        x0, y0, x1, y1 = zip(one[frame], other[frame], strict=True)
        common = max(0, min(x1) - max(x0)) * max(0, min(y1) - max(y0))
        union = sum((x1[n] - x0[n]) * (y1[n] - y0[n]) for n in (0, 1)) - common
        shares.append(common / union if union else one[frame] == other[frame])
    return sum(shares) / len(shares) if shares else _SAME_BOX * same_id


def shared_time(one: Row, other: Row) -> float:
    """Return the intersection over union of two graphlets' frames, which is 0 or less if they share none."""
    starts, ends = (one["start_frame"], other["start_frame"]), (one["end_frame"], other["end_frame"])
    return float((min(ends) + 1 - max(starts)) / (max(ends) + 1 - min(starts)))
