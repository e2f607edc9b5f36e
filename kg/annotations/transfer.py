"""Passing a user's labels, names and links to a video's new analysis, whose entities may have other ids."""

from collections.abc import Callable, Mapping

from affkg.kg.annotations import labels, links
from affkg.kg.database.transaction import Row, Transaction, statement

_Track = dict[int, list[float]]
"""`[x0, y0, x1, y1]` in pixels, by frame."""
_LEAST_IOU = 0.4
"""The least mean intersection over union of two tracks of one thing."""


class UserAnnotations:
    """All that a user added to a video, read before its analysis is replaced."""

    def __init__(self, tx: Transaction, video: str) -> None:
        self._tx, self._video = tx, video
        self._entities = tx.run(statement("read_names", __package__), video=video)
        self._labels = labels.read(tx, video)
        self._entity_links = links.read(tx, video)
        self._other_links = tx.run(statement("read_outside_links", __package__), video=video)
        self._named_graphlets = [
            graphlet | {"about": entity["id"]}
            for entity in self._entities
            for graphlet in entity["graphlets"]
            if graphlet["name"]
        ]
        needs_matching = self._labels or self._entity_links or self._named_graphlets
        self._tracks = _read_tracks(tx, self._entities) if needs_matching else {}

    def transfer(self, new_ids: Callable[[], Mapping[str, str]]) -> list[str]:
        """Give each annotation to what the new analysis has in its place. Return, in words, those left over.

        `new_ids` maps the ids of relations, graphlets and pictures that have changed to their new ones.
        """
        renamed = new_ids() if self._other_links else {}
        moved = [link | {"id": renamed.get(link["id"], link["id"])} for link in self._other_links]
        lost = self._transfer_by_track() if self._tracks else []
        return lost + [f"the link {link['type']} of {link['id']}" for link in links.recreate(self._tx, moved)]

    def _transfer_by_track(self) -> list[str]:
        tx = self._tx
        entities = tx.run(statement("read_names", __package__), video=self._video)
        matches = _match_entities(self._entities, self._tracks, entities, _read_tracks(tx, entities))
        for entity, stated in self._labels.items():
            labels.forget(tx, entity, labels.in_words(stated))
        labels.write(tx, {matches[old]: stated for old, stated in self._labels.items() if old in matches})
        lost = [
            words
            for old, stated in self._labels.items()
            if old not in matches
            for words in labels.in_words(stated).values()
        ]
        graphlets = {entity["id"]: entity["graphlets"] for entity in entities}
        lost += links.move(tx, self._entity_links, matches, graphlets.keys() - matches.values())
        return sorted(lost + self._name_graphlets(graphlets, matches))

    def _name_graphlets(self, graphlets: dict[str, list[Row]], matches: dict[str, str]) -> list[str]:
        """Name the graphlet of the same pair that overlaps each named one most. Return the names left."""
        moved = []
        for old in self._named_graphlets:
            candidates = [
                (overlap, new["id"])
                for new in (graphlets[matches[old["about"]]] if old["about"] in matches else [])
                if new["partner"] == matches.get(old["partner"]) and (overlap := _time_iou(old, new)) > 0
            ]
            moved.append((max(candidates)[1] if candidates else None, old["name"]))
        names = {id_: name for id_, name in moved if id_}
        labels.name_graphlets(self._tx, names)
        return [name for id_, name in moved if names.get(id_) != name]


def _read_tracks(tx: Transaction, entities: list[Row]) -> dict[str, _Track]:
    rows = tx.run(statement("read_tracks", __package__), ids=[entity["id"] for entity in entities])
    return {
        row["id"]: {
            frame: row["track"]["boxes"][4 * index : 4 * index + 4]
            for index, frame in enumerate(row["track"]["frames"])
        }
        for row in rows
    }


def _match_entities(
    earlier: list[Row], earlier_tracks: dict[str, _Track], entities: list[Row], tracks: dict[str, _Track]
) -> dict[str, str]:
    """Map the ids of earlier entities to those of new ones, one to one, the best overlaps first."""
    pairs = [
        (_track_iou(earlier_tracks[old["id"]], tracks[new["id"]], same_id), same_id, old["id"], new["id"])
        for old in earlier
        for new in entities
        if old["kind"] == new["kind"]
        for same_id in [old["id"] == new["id"]]
    ]
    matches: dict[str, str] = {}
    for overlap, _, old_id, new_id in sorted(pairs, reverse=True):
        if overlap >= _LEAST_IOU and old_id not in matches and new_id not in matches.values():
            matches[old_id] = new_id
    return matches


def _track_iou(one: _Track, other: _Track, same_id: bool) -> float:
    """Return two tracks' mean intersection over union. With no frame in common, only the ids can tell."""
    import numpy as np

    from affkg.iou import box_iou

    if not (frames := one.keys() & other.keys()):
        return _LEAST_IOU * same_id
    boxes, others = (np.array([track[frame] for frame in frames]) for track in (one, other))
    # Equal boxes match even if they have no area.
    return float(np.where((boxes == others).all(axis=1), 1, box_iou(boxes, others)).mean())


def _time_iou(one: Row, other: Row) -> float:
    """Return the intersection over union of two graphlets' frames."""
    from affkg.iou import box_iou

    return float(
        box_iou(*([graphlet["start_frame"], graphlet["end_frame"] + 1] for graphlet in (one, other)))
    )
