"""From the names in labels to the ids in the graph."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from affkg.errors import InputError, suggestion
from affkg.kg.database.graph import Row
from affkg.kg.evaluate.labels import Label
from affkg.kg.ids import entity_name
from affkg.tables import fold

_MAX_SUGGESTIONS = 10
"""For misspelt videos. Each takes a pass over every video's name."""


class _Index:
    """Videos, or one video's entities, by id and by name."""

    def __init__(self, nodes: list[Row]) -> None:
        self._exact: dict[str, list[Row]] = defaultdict(list)
        self._folded: dict[str, list[Row]] = defaultdict(list)
        for node in nodes:
            names = {node["id"], node["name"], entity_name(node["id"])}
            for index, keys in (self._exact, names), (self._folded, set(map(fold, names))):
                for key in keys:
                    index[key].append(node)

    def find(self, name: str) -> Row | None:
        """Return the node with this id or name, in any letter case if none has it exactly."""
        found = self._exact.get(name) or self._folded.get(fold(name), [])
        if len(found) > 1:
            listed = ", ".join(node["id"] for node in found)
            raise InputError(
                f"The labels name {name!r}, which could be any of {listed}. Write one of these ids."
            )
        return found[0] if found else None


def with_ids(labels: Sequence[Label], videos: list[Row]) -> tuple[dict[str, list[Label]], list[str]]:
    """Return each video's labels with stored ids in place of names, and a note on each name that is unknown.

    `videos` are the rows of `read_entities`.
    """
    by_name = defaultdict(list)
    for label in labels:
        by_name[label.video].append(label)
    index, notes = _Index(videos), list[str]()
    found = {name: index.find(name) for name in by_name}
    for name in (name for name, video in found.items() if not video):
        near = suggestion(name, (video["name"] for video in videos)) if len(notes) < _MAX_SUGGESTIONS else ""
        notes.append(f"No stored video is named {name!r}{near}: its labels are left out.")
    known: dict[str, list[Label]] = defaultdict(list)
    for name, video in found.items():
        if video:
            known[video["id"]] += _in_video(by_name[name], video, notes)
    return {video: list(dict.fromkeys(group)) for video, group in known.items()}, list(dict.fromkeys(notes))


def _in_video(labels: list[Label], video: Row, notes: list[str]) -> list[Label]:
    """An entity that perception missed gets an id that nothing has."""
    index = _Index(video["entities"])

    @cache
    def entity(name: str) -> str:
        if found := index.find(name):
            return str(found["id"])
        near = suggestion(name, (node["name"] for node in video["entities"]))
        notes.append(f"Video {video['name']!r} has no entity {name!r}{near}.")
        return f"{video['id']}?{fold(name)}"

    return [
        replace(
            label,
            video=video["id"],
            object=entity(label.object),
            partner=label.partner and entity(label.partner),
        )
        for label in labels
    ]
