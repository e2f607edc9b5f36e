"""Passing what a user said of a video to its new analysis, whose entities may be numbered otherwise."""

from affkg.kg.database.graph import Row, Transaction, statement
from affkg.kg.store import labels, links

Tracks = dict[str, dict[int, list[float]]]
"""Boxes by entity and frame."""
_SAME_BOX = 0.4
"""The least mean intersection over union of two tracks of one thing."""


class Legacy:
    """All that a user said of a video, and others' links to it, read before its analysis is replaced."""

    def __init__(self, tx: Transaction, video: str) -> None:
        self._tx, self._video = tx, video
        self._entities = tx.run(statement("read_names"), video=video)
        self._labels = labels.read(tx, video)
        self._links = tx.run(statement("read_links"), video=video)
        self._graphlets = [
            graphlet | {"about": entity["id"]}
            for entity in self._entities
            for graphlet in entity["graphlets"]
            if graphlet["name"]
        ]
        anything = self._labels or self._links or self._graphlets
        self._tracks = _read_tracks(tx, self._entities) if anything else {}

    def restore(self) -> list[str]:
        """Give each label to what the new analysis has in the same place and time. Return those left over."""
        if not self._tracks:
            return []
        tx = self._tx
        entities = tx.run(statement("read_names"), video=self._video)
        heirs = _heirs_of(self._entities, self._tracks, entities, _read_tracks(tx, entities))
        for entity, own in self._labels.items():
            labels.forget(tx, entity, labels.given(own))
        labels.write(tx, {heirs[entity]: own for entity, own in self._labels.items() if entity in heirs})
        lost = [
            word
            for entity, own in self._labels.items()
            if entity not in heirs
            for word in labels.given(own).values()
        ]
        lost += links.move(tx, self._links, heirs, {own["id"] for own in entities} - set(heirs.values()))
        return sorted(lost + self._name_graphlets({own["id"]: own["graphlets"] for own in entities}, heirs))

    def _name_graphlets(self, graphlets: dict[str, list[Row]], heirs: dict[str, str]) -> list[str]:
        moved = []
        for old in self._graphlets:
            shared = [
                (_shared_time(old, new), new["id"])
                for new in (graphlets[heirs[old["about"]]] if old["about"] in heirs else [])
                if new["partner"] == heirs.get(old["partner"]) and _shared_time(old, new) > 0
            ]
            moved.append((max(shared)[1] if shared else None, old["name"]))
        names: dict[str | None, str] = {id_: name for id_, name in moved if id_}
        self._tx.run(statement("name"), rows=[{"id": id_, "name": name} for id_, name in names.items()])
        return [name for id_, name in moved if names.get(id_) != name]


def _read_tracks(tx: Transaction, entities: list[Row]) -> Tracks:
    """Return the entities' stored tracks."""
    return {
        row["id"]: {
            frame: row["track"]["boxes"][4 * place : 4 * place + 4]
            for place, frame in enumerate(row["track"]["frames"])
        }
        for row in tx.run(statement("read_tracks"), ids=[own["id"] for own in entities])
    }


def _heirs_of(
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


def _shared_time(one: Row, other: Row) -> float:
    """Return the intersection over union of two graphlets' frames, which is 0 or less if they share none."""
    starts, ends = (one["start_frame"], other["start_frame"]), (one["end_frame"], other["end_frame"])
    return float((min(ends) + 1 - max(starts)) / (max(ends) + 1 - min(starts)))
