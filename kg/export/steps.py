"""A video's steps, with the episodes that they lead to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from affkg.kg.export.selection import Node

STEP_LABELS = ("Entity", "SpatialRelation", "Step")
"""The nodes that steps are read from."""


class ObservedEpisode(NamedTuple):
    """A stored relation between entities, which are given by id. Both frames are included."""

    subject: str
    relation: str
    object: str | None
    start: int
    end: int
    confidence: float


@dataclass(frozen=True)
class ObservedStep:
    """A stored step. Entities are given by id."""

    node: Node
    verb: str
    thing: str
    target: str | None
    hand: str | None
    key_frame: int
    """The first frame of the act itself, after the reach."""
    evidence: list[ObservedEpisode]
    requires: list[ObservedEpisode]
    adds: list[ObservedEpisode]
    deletes: list[ObservedEpisode]


def read_episodes(nodes: Sequence[Node]) -> dict[str, ObservedEpisode]:
    """Return the spatial relations among a video's nodes, by id."""
    return {
        node.id: ObservedEpisode(
            node.owner,
            node.properties["relation"],
            node.target("HAS_OBJECT"),
            *itemgetter("start_frame", "end_frame", "confidence")(node.properties),
        )
        for node in nodes
        if node.label == "SpatialRelation"
    }


def read_steps(nodes: Sequence[Node], episodes: Mapping[str, ObservedEpisode]) -> list[ObservedStep]:
    """Return the steps among a video's nodes, in order."""

    def linked(step: Node, link_type: str) -> list[ObservedEpisode]:
        return [episodes[link.target] for link in step.links if link.type == link_type]

    steps = sorted(
        (node for node in nodes if node.label == "Step"), key=lambda node: node.properties["index"]
    )
    return [
        ObservedStep(
            step,
            step.properties["verb"],
            thing,
            target if (target := step.target("TARGET")) != thing else None,
            step.target("BY"),
            step.properties["key_start_frame"],
            *(linked(step, link_type) for link_type in ("EVIDENCE", "REQUIRES", "ADDS", "DELETES")),
        )
        for step in steps
        if (thing := step.target("ACTS_ON"))
    ]
