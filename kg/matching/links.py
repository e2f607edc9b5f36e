"""Keeping the `SAME_AS` links right as videos come and go. All of it joins the caller's transaction."""

from collections.abc import Sequence

from affkg.activity import Entity
from affkg.kg import ids
from affkg.kg.annotations.labels import share_names
from affkg.kg.database.graph import Reader, Row, Transaction, statement
from affkg.kg.matching.same_as import choose_links

_CANDIDATES = 20
"""How many nearest appearances are looked at for each object."""
_MIN_COSINE = 0.6


def find_lookalikes(read: Reader, video: str, entities: Sequence[Entity]) -> list[Row]:
    """Search the other videos for objects that look like these entities of the video with this id.

    It needs nothing of that video in the graph, so it can run in a thread while the video is written.
    Returns the rows that `link_sightings` takes.
    """
    objects = [
        {"id": ids.entity_id(video, entity.id), "appearance": entity.appearance}
        for entity in entities
        if entity.appearance
    ]
    return _search(read, objects, video)


def link_sightings(tx: Transaction, lookalikes: list[Row]) -> None:
    """Link one video's unlinked objects to those of their `lookalikes` that are the same physical object."""
    if lookalikes:
        candidates = tx.run(statement("candidates", __package__), rows=lookalikes)
        if chosen := choose_links(candidates):
            share_names(tx, [row["id"] for row in tx.run(statement("same", __package__), rows=chosen)])


def link_parts(tx: Transaction, video: str) -> None:
    """Link the objects of a live stream's part to themselves in the parts before and after it."""
    tx.run(statement("link_parts", __package__), video=video)


def unlink_sightings(tx: Transaction, video: str) -> None:
    """Delete a video's links, and link anew the sightings in other videos that were joined through it."""
    (unlinked,) = tx.run(statement("unlink", __package__), prefix=ids.entity_id(video, ""))
    share_names(tx, unlinked["named"])
    for follower in unlinked["followers"]:
        link_sightings(tx, _search(tx.read, [follower], video))


def _search(read: Reader, objects: list[Row], excluded_video: str) -> list[Row]:
    """Return the committed lookalikes of objects, each given as its `id` and `appearance`."""
    if not objects:
        return []
    parameters = {"objects": objects, "excluded": ids.entity_id(excluded_video, "")}
    limits = {"count": _CANDIDATES, "min_cosine": _MIN_COSINE}
    return [row for row in read(statement("lookalikes", __package__), parameters | limits) if row["others"]]
