"""The user's names for objects, graphlets and clusters, and how they pass to a new analysis of a video."""

from dataclasses import dataclass

from affkg.errors import InputError
from affkg.kg import ids
from affkg.kg.store.graph import Graph, Row, Transaction, statement

LONGEST_NAME = 255
_SAME_BOX = 0.4
"""The least mean intersection over union of two tracks of one thing."""
_IDS_SHOWN = 8


@dataclass(frozen=True)
class Named:
    """What took a name."""

    kind: str
    """`entity`, `graphlet` or `cluster`."""
    id: str


def label(graph: Graph, target: str, name: str | None, video: str | None = None) -> Named:
    """Name the one entity, graphlet or cluster that has the id or name `target`; None takes a name back.

    `video`, a name or id, narrows the search. Raises `InputError` unless exactly one thing matches.
    """
    if name is not None and not 0 < len(name := name.strip()) <= LONGEST_NAME:
        raise InputError(f"A name has 1 to {LONGEST_NAME} characters. To take one back, use --clear.")
    with graph.writing() as tx:
        found = _only(tx.run(statement("find_named"), target=target, video=video), target, video)
        if found["kind"] == "Cluster":
            tx.run(statement("name_cluster"), id=found["id"], name=name)
        else:
            first = ids.entity_name(found["id"]) if found["kind"] == "Entity" else None
            tx.run(statement("name"), rows=[{"id": found["id"], "name": name or first}])
    return Named(found["kind"].lower(), found["id"])


def _only(found: list[Row], target: str, video: str | None) -> Row:
    found = [row for row in found if row["id"] == target] or found
    if not found:
        raise InputError(
            f"No object, graphlet or cluster{f' in the video {video!r}' if video else ''} has the id or name "
            f"{target!r}. The queries entities, interactions and clusters list them."
        )
    if len(found) > 1:
        listed = ", ".join(row["id"] for row in found[:_IDS_SHOWN]) + ", ..." * (len(found) > _IDS_SHOWN)
        raise InputError(f"{len(found)} things are named {target!r}. Add --video, or give an id: {listed}")
    if found[0]["leaf"] is False:
        raise InputError(f"{target} is a branch above the cut. Name one that `affkg query clusters` lists.")
    return found[0]


class Names:
    """The names that a user gave in a video, read before its analysis is replaced."""

    def __init__(self, tx: Transaction, video: str) -> None:
        self._tx, self._video = tx, video
        self._entities = tx.run(statement("read_names"), video=video)
        self._given = [own for own in self._entities if own["name"] != ids.entity_name(own["id"])]
        self._graphlets = [
            graphlet | {"about": entity["id"]}
            for entity in self._entities
            for graphlet in entity["graphlets"]
            if graphlet["name"]
        ]
        self._tracks = self._read_tracks(self._entities) if self._given or self._graphlets else {}

    def restore(self) -> list[str]:
        """Give each name to what the new analysis has in the same place and time. Return those left over."""
        if not self._tracks:
            return []
        entities = {own["id"]: own for own in self._tx.run(statement("read_names"), video=self._video)}
        heirs = self._heirs(list(entities.values()))
        moved = [(heirs.get(own["id"]), own["name"]) for own in self._given]
        for old in self._graphlets:
            candidates = entities[heirs[old["about"]]]["graphlets"] if old["about"] in heirs else []
            shared = [
                (_shared_time(old, new), new["id"])
                for new in candidates
                if new["partner"] == heirs.get(old["partner"]) and _shared_time(old, new) > 0
            ]
            moved.append((max(shared)[1] if shared else None, old["name"]))
        names: dict[str | None, str] = {id_: name for id_, name in moved if id_}
        self._tx.run(statement("name"), rows=[{"id": id_, "name": name} for id_, name in names.items()])
        return sorted(name for id_, name in moved if names.get(id_) != name)

    def _heirs(self, entities: list[Row]) -> dict[str, str]:
        """Pair old entities with new ones by their boxes, as another analysis may number them otherwise."""
        tracks = self._read_tracks(entities)
        pairs = [
            (_overlap(self._tracks[old["id"]], tracks[new["id"]], same), same, old["id"], new["id"])
            for old in self._entities
            for new in entities
            if old["kind"] == new["kind"]
            for same in [old["id"] == new["id"]]
        ]
        heirs: dict[str, str] = {}
        for overlap, _, old_id, new_id in sorted(pairs, reverse=True):
            if overlap >= _SAME_BOX and old_id not in heirs and new_id not in heirs.values():
                heirs[old_id] = new_id
        return heirs

    def _read_tracks(self, entities: list[Row]) -> dict[str, dict[int, list[float]]]:
        return {
            row["id"]: {
                frame: row["track"]["boxes"][4 * place : 4 * place + 4]
                for place, frame in enumerate(row["track"]["frames"])
            }
            for row in self._tx.run(statement("read_tracks"), ids=[own["id"] for own in entities])
        }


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
    starts, ends = (one["start_frame"], other["start_frame"]), (one["end_frame"], other["end_frame"])
    return float((min(ends) + 1 - max(starts)) / (max(ends) + 1 - min(starts)))
