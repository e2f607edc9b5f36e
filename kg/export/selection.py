"""Some videos' part of the graph, read a page at a time. Every format is written from this."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from affkg.errors import InputError, suggestion
from affkg.kg import ids
from affkg.kg.database.graph import Graph, Row, Transaction, statement
from affkg.kg.store import links as outside
from affkg.progress import Progress, silent

SHARED = ("Shape", "Cluster", "Affordance")
"""The labels of nodes that videos have in common."""
KNOWLEDGE = ("Video", "Entity", "SpatialRelation", "TemporalRelation", "Graphlet", *SHARED)
"""All but tracks, pictures and models."""
_VIDEOS_A_PAGE = 50
_FRAMES_A_PAGE = 100_000
_SHARED_A_PAGE = 1000


class Link(NamedTuple):
    """A relationship, seen from its start."""

    type: str
    target: str
    properties: Row


class Node(NamedTuple):
    """A node with the relationships that leave it. Tracks and joints have no id."""

    label: str
    id: str
    properties: Row
    links: list[Link]
    owner: str = ""
    """The entity that a track, joint, picture, relation or graphlet is of; for a key frame, the video."""
    later: Sequence[tuple[str, str]] = ()
    """Of a spatial relation: each temporal one that it is the subject of, as its name and its object."""

    def target(self, link_type: str) -> str | None:
        """Return where its link of this type leads, if it has one."""
        return next((link.target for link in self.links if link.type == link_type), None)


class Selection:
    """The chosen videos, in order of id."""

    def __init__(self, tx: Transaction, videos: Sequence[str], progress: Progress) -> None:
        self._tx, self._progress = tx, progress
        self.videos = tx.run(_statement("videos"), videos=list(videos) or None)
        self._ids = {video["id"] for video in self.videos}
        self._wanted: set[str] = set()
        for missing in sorted(set(videos) - self._ids - {video["name"] for video in self.videos}):
            near = suggestion(missing, (row["name"] for row in tx.run(_statement("videos"), videos=None)))
            raise InputError(
                f"No video has the name or id {missing!r}{near}. `affkg query videos` lists them."
            )
        if not self.videos:
            raise InputError("The graph has no video to export. Store one with `affkg ingest`.")

    def each(self, labels: Sequence[str] = KNOWLEDGE) -> Iterator[list[Node]]:
        """Yield each video's own nodes that have one of the labels. The video's node comes first.

        Temporal relations, which are most of the graph, are only in their subjects' `later`.
        """
        done = 0
        for page in self._pages():
            found = self._tx.stream(_statement("own"), videos=page, labels=["Video", *labels])
            for _, rows in groupby(found, itemgetter("id")):
                nodes = [self._node(owner, *node) for _, owner, own in rows for node in own]
                yield sorted(nodes, key=lambda node: (node.label != "Video", node.label, node.id))
            done += len(page)
            self._progress("Exporting", done, len(self.videos))

    def shared(self) -> Iterator[Node]:
        """Yield the shapes, clusters and affordances that the nodes from `each` lead to."""
        seen: set[str] = set()
        while new := sorted(self._wanted - seen):
            seen.update(new)
            for start in range(0, len(new), _SHARED_A_PAGE):
                page = new[start : start + _SHARED_A_PAGE]
                for label, own, links in self._tx.stream(_statement("shared"), ids=page, labels=SHARED):
                    yield Node(label, own["id"], _present(own), self._links(links))

    def nodes(self) -> Iterator[Node]:
        """Yield every node of `KNOWLEDGE`."""
        for own in self.each():
            temporal = []
            for node in own:
                for relation, other in node.later:
                    id_, end = f"temporal:{ids.digest(node.id, other)}", Link("HAS_OBJECT", other, {})
                    node.links.append(Link("SUBJECT_OF", id_, {}))
                    temporal.append(Node("TemporalRelation", id_, {"relation": relation}, [end], node.id))
            yield from own
            yield from sorted(temporal, key=lambda node: node.id)
        yield from self.shared()

    def _pages(self) -> Iterator[list[str]]:
        page: list[str] = []
        frames = 0
        for video in self.videos:
            if page and (len(page) == _VIDEOS_A_PAGE or frames + video["frames"] > _FRAMES_A_PAGE):
                yield page
                page, frames = [], 0
            page.append(video["id"])
            frames += video["frames"]
        yield page

    def _node(
        self,
        owner: str,
        label: str,
        properties: Row,
        links: list[tuple[str, str, Row]],
        later: list[tuple[str, str]] | None,
        references: list[Row] | None,
    ) -> Node:
        properties = _present(properties)
        if references:
            properties["refers_to"] = " ".join(sorted(map(outside.in_words, references)))
        return Node(
            label, properties.get("id", ""), properties, self._links(links), owner, sorted(later or ())
        )

    def _links(self, rows: list[tuple[str, str, Row]]) -> list[Link]:
        """Leave out links to other videos, and note the shared nodes that the rest lead to."""
        links = []
        for link_type, target, properties in rows:
            if target.startswith(("shape:", "cluster:", "affordance:")):
                self._wanted.add(target)
            elif ":" not in (video := target.partition("/")[0]) and video not in self._ids:
                continue
            links.append(Link(link_type, target, properties and _present(properties)))
        return sorted(links, key=lambda link: (link.type, link.target, str(link.properties.get("source"))))


@contextmanager
def select(graph: Graph, videos: Sequence[str] = (), progress: Progress = silent) -> Iterator[Selection]:
    """Yield the videos with these names or ids, or all. affkg's writers wait, so that it stays as it is."""
    with graph.writing() as tx:
        yield Selection(tx, [videos] if isinstance(videos, str) else videos, progress)


def _present(properties: Row) -> Row:
    return {key: value for key in sorted(properties) if (value := properties[key]) is not None}


def _statement(name: str) -> str:
    return statement(name, "affkg.kg.export")
