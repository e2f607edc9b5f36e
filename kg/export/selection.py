"""Some videos' part of the graph, read a page at a time. Every format is written from this."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import batched, groupby
from operator import itemgetter
from typing import NamedTuple

from affkg.activity import Video
from affkg.errors import InputError, suggestion
from affkg.kg import ids
from affkg.kg.annotations.links import in_words
from affkg.kg.database.graph import Graph, Row, Transaction, statement
from affkg.progress import Progress, no_progress

SHARED = ("Shape", "Cluster", "Affordance")
"""The labels of nodes that videos have in common."""
_OWNED = ("Entity", "SpatialRelation", "TemporalRelation", "Graphlet", "Step", "Path", "Grip", "Correction")
KNOWLEDGE = ("Video", *_OWNED, *SHARED)
"""All labels but those of tracks, pictures and models."""
_VIDEOS_PER_PAGE = 50
_FRAMES_PER_PAGE = 100_000
_SHARED_PER_PAGE = 1000


class Relationship(NamedTuple):
    """A relationship, seen from its start node."""

    type: str
    target: str
    properties: Row


class Node(NamedTuple):
    """A node with its outgoing relationships. Tracks and joints have an empty id."""

    label: str
    id: str
    properties: Row
    links: list[Relationship]
    owner: str = ""
    """The entity that it is of; for a step, a correction, a key frame or the camera's path, the video."""
    temporal: Sequence[tuple[str, str]] = ()
    """Of a spatial relation: the Allen relations that it is the subject of, as (name, the object's id)."""

    def target(self, link_type: str) -> str | None:
        """Return the id at the end of its link of this type, if it has one."""
        return next((link.target for link in self.links if link.type == link_type), None)

    @property
    def plain_properties(self) -> Row:
        """Its properties but a video's `times`, which like a track has a value for each frame."""
        return {key: value for key, value in self.properties.items() if key != "times"}


def frame_timing(video: Row) -> Video:
    """Return a stored video's properties as an unchecked `Video`, whose `seconds` gives a frame's time."""
    return Video.model_construct(frames=video["frames"], fps=video["fps"], times=video.get("times"))


class Selection:
    """The chosen videos, in order of id."""

    def __init__(self, tx: Transaction, videos: Sequence[str], progress: Progress) -> None:
        """Choose the videos with these names or ids, or all. Raises `InputError` if one is missing."""
        wanted = [videos] if isinstance(videos, str) else list(videos)
        self._tx, self._progress = tx, progress
        self.videos = tx.run(statement("videos", __package__), videos=wanted or None)
        self._video_ids = {video["id"] for video in self.videos}
        self._shared_ids: set[str] = set()
        for missing in sorted(set(wanted) - self._video_ids - {video["name"] for video in self.videos}):
            names = (row["name"] for row in tx.run(statement("videos", __package__), videos=None))
            raise InputError(
                f"No video has the name or id {missing!r}{suggestion(missing, names)}. "
                "`affkg query videos` lists them."
            )
        if not self.videos:
            raise InputError("The graph has no video to export. Store one with `affkg ingest`.")

    def count_episodes(self) -> int:
        """Return how many spatial relations the videos have, gaps included."""
        (row,) = self._tx.run(statement("count_episodes", __package__), videos=sorted(self._video_ids))
        return int(row["episodes"])

    def by_video(self, labels: Sequence[str] = KNOWLEDGE) -> Iterator[list[Node]]:
        """Yield a list for each video: its node, and then its other nodes that have one of the labels.

        Temporal relations, which are most of the graph, are only in their subjects' `temporal`.
        """
        for page in self._pages("Exporting"):
            rows = self._tx.stream(statement("nodes", __package__), videos=page, labels=["Video", *labels])
            for _, video_rows in groupby(rows, itemgetter("id")):
                nodes = [self._node(owner, *node) for _, owner, owned in video_rows for node in owned]
                yield sorted(nodes, key=lambda node: (node.label != "Video", node.label, node.id))

    def shared_nodes(self) -> Iterator[Node]:
        """Yield the shapes, clusters and affordances that the nodes from `by_video` lead to."""
        seen: set[str] = set()
        while new := sorted(self._shared_ids - seen):
            seen.update(new)
            for page in batched(new, _SHARED_PER_PAGE, strict=False):
                rows = self._tx.stream(statement("shared", __package__), ids=page, labels=SHARED)
                for label, properties, links in rows:
                    yield Node(label, properties["id"], _without_nulls(properties), self._links(links))

    def nodes(self) -> Iterator[Node]:
        """Yield every node of `KNOWLEDGE`."""
        for nodes in self.by_video():
            temporal = []
            for node in nodes:
                for relation, other in node.temporal:
                    id_, end = f"temporal:{ids.digest(node.id, other)}", Relationship("HAS_OBJECT", other, {})
                    node.links.append(Relationship("SUBJECT_OF", id_, {}))
                    temporal.append(Node("TemporalRelation", id_, {"relation": relation}, [end], node.id))
            yield from nodes
            yield from sorted(temporal, key=lambda node: node.id)
        yield from self.shared_nodes()

    def _pages(self, task: str) -> Iterator[list[str]]:
        """Yield the videos' ids, as many at a time as fit in memory, and report each page that is done."""
        page: list[str] = []
        frames = 0
        for done, video in enumerate(self.videos):
            if page and (len(page) == _VIDEOS_PER_PAGE or frames + video["frames"] > _FRAMES_PER_PAGE):
                yield page
                self._progress(task, done, len(self.videos))
                page, frames = [], 0
            page.append(video["id"])
            frames += video["frames"]
        yield page
        self._progress(task, len(self.videos), len(self.videos))

    def _node(
        self,
        owner: str,
        label: str,
        properties: Row,
        links: list[tuple[str, str, Row]],
        temporal: list[tuple[str, str]] | None,
        references: list[Row] | None,
    ) -> Node:
        properties = _without_nulls(properties)
        if references:
            properties["refers_to"] = " ".join(sorted(map(in_words, references)))
        id_ = properties.get("id", "")
        return Node(label, id_, properties, self._links(links), owner, sorted(temporal or ()))

    def _links(self, rows: list[tuple[str, str, Row]]) -> list[Relationship]:
        """Leave out links to videos that are not chosen, and note the shared nodes that the rest lead to."""
        links = []
        for link_type, target, properties in rows:
            if target.startswith(("shape:", "cluster:", "affordance:")):
                self._shared_ids.add(target)
            elif ":" not in (video := target.partition("/")[0]) and video not in self._video_ids:
                continue
            links.append(Relationship(link_type, target, properties and _without_nulls(properties)))
        return sorted(links, key=lambda link: (link.type, link.target, str(link.properties.get("source"))))


@contextmanager
def select(graph: Graph, videos: Sequence[str] = (), progress: Progress = no_progress) -> Iterator[Selection]:
    """Yield the videos with these names or ids, or all. affkg's writers wait, so that it stays as it is."""
    with graph.writing() as tx:
        yield Selection(tx, videos, progress)


def _without_nulls(properties: Row) -> Row:
    return {key: value for key in sorted(properties) if (value := properties[key]) is not None}
