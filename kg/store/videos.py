"""Storing and removing videos, step by step. Each is stored or removed whole or not at all."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from affkg.activity import Activity
from affkg.kg import ids
from affkg.kg.annotations import labels
from affkg.kg.annotations.transfer import UserAnnotations
from affkg.kg.database.graph import Graph, Row, Transaction
from affkg.kg.learn.placing import delete_unused_model, place_graphlets, unplace_graphlets
from affkg.kg.matching.links import find_lookalikes, link_sightings, unlink_sightings
from affkg.kg.predict.attributes import describe_video
from affkg.kg.predict.stored import predict_video, retract_predictions
from affkg.kg.store import identity, writing
from affkg.kg.store.rows import layers, source_property, video_properties
from affkg.queries.derive import derive
from affkg.queries.observed import find_built_in_affordances
from affkg.queries.steps import delete_steps


@dataclass(frozen=True)
class Stored:
    """What storing an activity did."""

    video: str
    """The video's id."""
    name: str
    """Its name in the graph: for a renamed copy, the name that it came with first."""
    change: Literal["added", "replaced", "unchanged"]
    namesakes: list[str]
    """The ids of other videos with this name."""
    placed: bool = False
    """Whether a stored model gave its graphlets embeddings and clusters."""
    lost_names: list[str] = field(default_factory=list)
    """The user's names for things that the earlier analysis had and this one lacks."""
    problems: list[str] = field(default_factory=list)
    """What is wrong with each of the user's affordance patterns that could not be run."""


def store(graph: Graph, activity: Activity) -> Stored:
    """Store an activity, in place of an earlier analysis of the same cut of the same recording.

    Entities that keep their id keep their node, with any links that a user gave it. A user's names pass to
    what is in the same place at the same time. With a stored model, graphlets get their clusters at once.
    """
    video, fingerprint = ids.video_id(activity), ids.fingerprint(activity)

    def transaction() -> Stored:
        with graph.writing() as tx, ThreadPoolExecutor(1) as background:
            earlier, namesakes = identity.find_earlier(tx, video, activity.video)
            if earlier and earlier["fingerprint"] == fingerprint:
                writing.write_video(tx, video, source_property(activity.video))
                labels.write_from_activity(tx, video, activity)
                return Stored(video, earlier["name"], "unchanged", identity.namesakes(tx, earlier))
            # This search takes as long as the writing, and needs none of it.
            lookalikes = background.submit(find_lookalikes, graph.committed, video, activity.entities)
            rows, lost = layers(activity, video), []

            if earlier:
                if earlier["id"] != video:
                    identity.rename(tx, earlier["id"], video)
                annotations = UserAnnotations(tx, video)
                shared = _clear(tx, video, keep=[entity["id"] for entity in rows.entities])

            writing.write_video(tx, video, video_properties(activity) | {"fingerprint": fingerprint})
            writing.write_layers(tx, video, rows)
            describe_video(tx, video)
            find_built_in_affordances(tx, video, {row["properties"]["relation"] for row in rows.spatial})
            placed = place_graphlets(tx, video, [shape["id"] for shape in rows.shapes])

            if earlier:
                lost = annotations.transfer(partial(identity.renamed_nodes, activity, earlier["id"], video))
                _prune(tx, shared)

            labels.write_from_activity(tx, video, activity)
            link_sightings(tx, lookalikes.result())
            predict_video(tx, video)
        return Stored(video, activity.video.name, "replaced" if earlier else "added", namesakes, placed, lost)

    stored = graph.retrying(transaction)
    # After the commit, so that a fault in a user's pattern cannot undo it.
    derived = derive(graph, [video], fresh=stored.change != "unchanged")
    return replace(stored, problems=derived.problems)


def remove(graph: Graph, video: str) -> tuple[str, str]:
    """Delete the one video with this name or id, and all that came from it. Return its id and name."""
    with graph.writing() as tx:
        found = identity.find_one(tx, video)
        _prune(tx, _clear(tx, found["id"], keep=[]))
        writing.delete_video(tx, found["id"])
    return found["id"], found["name"]


def _clear(tx: Transaction, video: str, keep: list[str]) -> list[Row]:
    """Delete a video's analysis, but the entities in `keep`. Return the clusters and shapes that it used."""
    delete_steps(tx, video)
    unlink_sightings(tx, video)
    retract_predictions(tx, video)
    clusters = unplace_graphlets(tx, video)
    return clusters + writing.delete_layers(tx, video, keep)


def _prune(tx: Transaction, shared: list[Row]) -> None:
    """Delete what videos share, once none of them needs it."""
    writing.delete_unused(tx, shared)
    delete_unused_model(tx)
