"""Storing and removing videos, step by step. Each is stored or removed whole or not at all."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from affkg.activity import Activity, Labels
from affkg.kg import ids
from affkg.kg.annotations import labels
from affkg.kg.annotations.transfer import UserAnnotations
from affkg.kg.corrections.replay import Replayed, observed_activity, replay
from affkg.kg.corrections.results import Correction
from affkg.kg.corrections.stored import delete_log, read_corrections, read_edits, write_log
from affkg.kg.database.graph import Graph, Row, Transaction
from affkg.kg.learn.placing import delete_unused_model, place_graphlets, unplace_graphlets
from affkg.kg.matching.links import find_lookalikes, link_parts, link_sightings, unlink_sightings
from affkg.kg.predict.attributes import describe_video
from affkg.kg.predict.stored import predict_video, retract_predictions
from affkg.kg.store import identity, writing
from affkg.kg.store.rows import layers, source_property, video_properties
from affkg.queries.derive import derive
from affkg.queries.observed import find_built_in_affordances
from affkg.queries.steps import delete_steps

Change = Literal["added", "replaced", "unchanged"]


@dataclass(frozen=True)
class Stored:
    """What storing an activity did."""

    video: str
    """The video's id."""
    name: str
    """Its name in the graph: for a renamed copy, the name that it came with first."""
    change: Change
    namesakes: list[str]
    """The ids of other videos with this name."""
    placed: bool = False
    """Whether a stored model gave its graphlets embeddings and clusters."""
    lost_names: list[str] = field(default_factory=list)
    """The user's names for things that the earlier analysis had and this one lacks."""
    problems: list[str] = field(default_factory=list)
    """What is wrong with each of the user's affordance patterns that could not be run."""
    corrections: list[Correction] = field(default_factory=list)
    """The video's corrections, with what each does to this analysis."""


def store(graph: Graph, activity: Activity) -> Stored:
    """Store an activity, in place of an earlier analysis of the same cut of the same recording.

    Entities that keep their id keep their node, with any links that a user gave it. A user's names pass to
    what is in the same place at the same time. With a stored model, graphlets get their clusters at once.
    The video's corrections are applied again, and then those that only the activity has.
    """
    video, fingerprint = ids.video_id(activity), ids.fingerprint(activity)
    observed = observed_activity(activity)
    brought = activity.corrections.edits if activity.corrections else []

    def transaction() -> Stored:
        with graph.writing() as tx:
            earlier, namesakes = identity.find_earlier(tx, video, activity.video)
            kept = read_edits(tx, earlier["id"]) if earlier else []
            edits = kept + [edit for edit in brought if all(edit.id != other.id for other in kept)]
            if earlier and earlier["fingerprint"] == fingerprint and edits == kept:
                writing.write_video(tx, video, source_property(activity.video))
                labels.write_from_activity(tx, video, activity)
                stored = Stored(video, earlier["name"], "unchanged", identity.namesakes(tx, earlier))
            else:
                replayed = replay(observed, edits)
                placed, lost = write_analysis(
                    graph,
                    tx,
                    video,
                    replayed,
                    fingerprint,
                    earlier=earlier["id"] if earlier else None,
                    stated=activity.labels,
                )
                change: Change = "replaced" if earlier else "added"
                stored = Stored(video, activity.video.name, change, namesakes, placed, lost)
            return replace(stored, corrections=read_corrections(tx.read, video)) if edits else stored

    stored = graph.retrying(transaction)
    # After the commit, so that a fault in a user's pattern cannot undo it.
    derived = derive(graph, [video], fresh=stored.change != "unchanged")
    return replace(stored, problems=derived.problems)


def write_analysis(
    graph: Graph,
    tx: Transaction,
    video: str,
    replayed: Replayed,
    fingerprint: str,
    *,
    earlier: str | None,
    stated: Mapping[str, Labels] | None = None,
    known: Mapping[str, str] | None = None,
) -> tuple[bool, list[str]]:
    """Write a corrected activity as the video with the id `video`, in place of that with the id `earlier`.

    `fingerprint` is the observed activity's. `stated` are labels to add, by id in the activity. `known` maps
    earlier entities to new ones, by stored id, where their boxes need not tell. Returns whether a model
    placed the graphlets, and the user's labels that found no place.
    """
    activity, lost = replayed.activity, []
    with ThreadPoolExecutor(1) as background:
        # This search takes as long as the writing, and needs none of it.
        lookalikes = background.submit(find_lookalikes, graph.committed, video, activity.entities)
        rows = layers(activity, video)

        if earlier:
            if earlier != video:
                identity.rename(tx, earlier, video)
            annotations = UserAnnotations(tx, video)
            shared = _clear(tx, video, keep=[entity["id"] for entity in rows.entities])

        writing.write_video(tx, video, video_properties(activity) | {"fingerprint": fingerprint})
        writing.write_layers(tx, video, rows)
        if activity.corrections:
            write_log(tx, video, activity.corrections, replayed.effects)
        describe_video(tx, video)
        find_built_in_affordances(tx, video, {row["properties"]["relation"] for row in rows.spatial})
        placed = place_graphlets(tx, video, [shape["id"] for shape in rows.shapes])

        if earlier:
            lost = annotations.transfer(
                partial(identity.renamed_nodes, activity, earlier, video), known or {}
            )
            _prune(tx, shared)

        labels.write_from_activity(tx, video, activity.model_copy(update={"labels": stated}))
        link_parts(tx, video)
        link_sightings(tx, lookalikes.result())
        predict_video(tx, video)
    return placed, lost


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
    delete_log(tx, video)
    unlink_sightings(tx, video)
    retract_predictions(tx, video)
    clusters = unplace_graphlets(tx, video)
    return clusters + writing.delete_layers(tx, video, keep)


def _prune(tx: Transaction, shared: list[Row]) -> None:
    """Delete what videos share, once none of them needs it."""
    writing.delete_unused(tx, shared)
    delete_unused_model(tx)
