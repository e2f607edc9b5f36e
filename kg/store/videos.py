"""Storing, finding and removing videos. Each is stored or removed whole or not at all."""

from dataclasses import dataclass, field, replace
from typing import Literal

from affkg.activity import Activity
from affkg.errors import InputError, suggestion
from affkg.kg import ids
from affkg.kg.database.graph import Graph, Row, Transaction, statement
from affkg.kg.predict.upkeep import inferring, retract
from affkg.kg.store.heirs import Legacy
from affkg.kg.store.labels import adopt
from affkg.kg.store.outside import relink
from affkg.kg.store.rows import source_property
from affkg.kg.store.writing import write
from affkg.queries.derive import derive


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
    stored = graph.patiently(lambda: _store(graph, activity))
    # After the commit, so that a fault in a user's pattern cannot undo it.
    derived = derive(graph, [stored.video], fresh=stored.change != "unchanged")
    return replace(stored, problems=derived.problems)


def _store(graph: Graph, activity: Activity) -> Stored:
    video, fingerprint, name = ids.video_id(activity), ids.fingerprint(activity), activity.video.name
    with graph.writing() as tx:
        earlier, namesakes = _find(tx, video, name)
        if earlier and earlier["fingerprint"] == fingerprint:
            tx.run(statement("video"), video=video, properties=source_property(activity.video))
            adopt(tx, video, activity)
            _, namesakes = _find(tx, video, earlier["name"])
            return Stored(video, earlier["name"], "unchanged", namesakes)
        with inferring(graph, tx, video, activity.entities):
            if earlier:
                placed, lost = _replace(tx, activity, video, fingerprint)
            else:
                placed, lost = write(tx, activity, video, fingerprint), []
            adopt(tx, video, activity)
    return Stored(video, name, "replaced" if earlier else "added", namesakes, placed, lost)


def _find(tx: Transaction, video: str, name: str) -> tuple[Row | None, list[str]]:
    """Return the stored video with this id, if any, and the ids of the others with this name."""
    known = {row["id"]: row for row in tx.run(statement("find_videos"), id=video, name=name)}
    return known.pop(video, None), list(known)


def _replace(tx: Transaction, activity: Activity, video: str, fingerprint: str) -> tuple[bool, list[str]]:
    """Write over an earlier analysis. Return what `write` does, and what of the user's found no heir."""
    legacy, links = Legacy(tx, video), tx.run(statement("read_outside_links"), video=video)
    left = _clear(tx, video, keep=[ids.entity_id(video, entity.id) for entity in activity.entities])
    placed = write(tx, activity, video, fingerprint)
    lost = legacy.restore() + [f"the link {own['type']} of {own['id']}" for own in relink(tx, links)]
    _prune(tx, left)
    return placed, lost


def remove(graph: Graph, video: str) -> tuple[str, str]:
    """Delete the one video with this name or id, and all that came from it. Return its id and name."""
    with graph.writing() as tx:
        found = tx.run(statement("find_videos"), id=video, name=video)
        found = [row for row in found if row["id"] == video] or found
        if not found:
            near = suggestion(video, (row["name"] for row in tx.run(statement("video_names"))))
            raise InputError(f"No video has the name or id {video!r}{near}. `affkg query videos` lists them.")
        if len(found) > 1:
            raise InputError(
                f"{len(found)} videos are named {video!r}. Give the id of one: "
                f"{', '.join(row['id'] for row in found)}. `affkg query videos` tells them apart."
            )
        _prune(tx, _clear(tx, found[0]["id"], keep=[]))
        for step in ("delete_video", "delete_sources"):
            tx.run(statement(step), video=found[0]["id"])
    return found[0]["id"], found[0]["name"]


def _clear(tx: Transaction, video: str, keep: list[str]) -> list[Row]:
    """Delete a video's own nodes, but the entities in `keep`. Return the clusters and shapes it leaves."""
    retract(tx, video)
    left = tx.run(statement("resize_clusters"), video=video, sign=-1)
    left += tx.run(statement("delete_graphlets"), video=video)
    for step in ("delete_relations", "delete_entities"):
        tx.run(statement(step), video=video, keep=keep)
    return left


def _prune(tx: Transaction, left: list[Row]) -> None:
    """Delete what videos share, once none of them needs it."""
    tx.run_batches(statement("delete_unused"), left)
    tx.run(statement("delete_unused_model"))
    tx.run(statement("delete_unused_affordances"))
