"""Passing a user's labels, names and links to a video's new analysis, whose entities may have other ids."""

from collections.abc import Callable, Mapping
from itertools import product

from affkg.kg.annotations import labels, links
from affkg.kg.annotations.tracks import Track, one_to_one, track_similarity
from affkg.kg.database.transaction import Row, Transaction, statement

_BY_ID_ALONE = 1e-9
"""The score of two tracks that share only their id: below that of any whose boxes agree."""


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

    def transfer(self, new_ids: Callable[[], Mapping[str, str]], known: Mapping[str, str]) -> list[str]:
        """Give each annotation to what the new analysis has in its place. Return, in words, those left over.

        `new_ids` maps the ids of relations, graphlets and pictures that have changed to their new ones.
        `known` does so for the entities that need no matching, several of which may have become one.
        """
        renamed = new_ids() if self._other_links else {}
        moved = [link | {"id": renamed.get(link["id"], link["id"])} for link in self._other_links]
        lost = self._transfer_by_track(known) if self._tracks else []
        return lost + [f"the link {link['type']} of {link['id']}" for link in links.recreate(self._tx, moved)]

    def _transfer_by_track(self, known: Mapping[str, str]) -> list[str]:
        tx = self._tx
        entities = tx.run(statement("read_names", __package__), video=self._video)
        earlier = [entity for entity in self._entities if entity["id"] not in known]
        free = [entity for entity in entities if entity["id"] not in known.values()]
        matches = _match_entities(earlier, self._tracks, free, _read_tracks(tx, free)) | dict(known)
        for entity, stated in self._labels.items():
            labels.forget(tx, entity, labels.in_words(stated))
        # Of entities that have become one, that which keeps its id has the last word.
        for old in sorted(self._labels.keys() & matches.keys(), key=lambda old: (matches[old] == old, old)):
            labels.write(tx, {matches[old]: self._labels[old]})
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


def _read_tracks(tx: Transaction, entities: list[Row]) -> dict[str, Track]:
    rows = tx.run(statement("read_tracks", __package__), ids=[entity["id"] for entity in entities])
    return {
        row["id"]: {
            frame: row["track"]["boxes"][4 * index : 4 * index + 4]
            for index, frame in enumerate(row["track"]["frames"])
        }
        for row in rows
    }


def _match_entities(
    earlier: list[Row], earlier_tracks: dict[str, Track], entities: list[Row], tracks: dict[str, Track]
) -> dict[str, str]:
    """Map the ids of earlier entities to those of new ones. With no frame in common, only ids can tell."""
    scores = {}
    for old, new in product(earlier, entities):
        if old["kind"] == new["kind"]:
            score = track_similarity(earlier_tracks[old["id"]], tracks[new["id"]])
            scores[old["id"], new["id"]] = _BY_ID_ALONE * (old["id"] == new["id"]) if score is None else score
    return one_to_one(scores)


def _time_iou(one: Row, other: Row) -> float:
    """Return the intersection over union of two graphlets' frames."""
    from affkg.iou import box_iou

    return float(
        box_iou(*([graphlet["start_frame"], graphlet["end_frame"] + 1] for graphlet in (one, other)))
    )
