"""The report's part of the graph, read a page of videos at a time."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from affkg.calculi import CALCULI
from affkg.kg.database.graph import Row, statement
from affkg.kg.export.selection import Selection

GAPS = [[name, calculus.gap] for name, calculus in CALCULI.items() if calculus.gap]


class ReportNode(NamedTuple):
    """A video or an entity with what belongs to it, as a row of `page.cypher`."""

    properties: Row
    pictures: list[Row]
    track: Row | None
    episodes: list[tuple[int, int, str, str, str, str | None, float]]
    """Start frame, end frame, calculus, relation, id, the object's id and the confidence."""
    graphlets: list[tuple[int, int, str, str, str | None]]
    """Start frame, end frame, and the ids of the partner, the shape and the cluster."""
    affordances: list[Row]
    same_as: list[str]
    part_of: str | None
    steps: list[tuple[int, int, int, str, float, str, str | None, str | None]]
    """Of a video: index, start frame, end frame, verb, confidence, and the ids of thing, target and hand."""


class ReportSelection(Selection):
    """Leaves gaps and the graphlets' members unread, which are most of the graph."""

    def videos_with_entities(self, key_frames: bool) -> Iterator[tuple[ReportNode, list[ReportNode]]]:
        """Yield each video with its entities. Afterwards `shared_nodes` has their shapes and clusters."""
        for page in self._pages("Writing the report"):
            nodes: dict[str, dict[str, ReportNode]] = defaultdict(dict)
            rows = self._tx.stream(
                statement("page", __package__), videos=page, key_frames=key_frames, gaps=GAPS
            )
            for video, *row in rows:
                node = ReportNode(*row)
                nodes[video][node.properties["id"]] = node
                self._shared_ids.update(id_ for graphlet in node.graphlets for id_ in graphlet[3:] if id_)
            for video in page:
                yield nodes[video].pop(video), list(nodes.pop(video).values())
