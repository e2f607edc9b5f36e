"""Writing and deleting one video's nodes, in a few statements however many they are."""

from affkg.kg.database.transaction import Row, Transaction, statement
from affkg.kg.store.rows import Layers

_ENTITIES_A_BATCH = 20  # each carries its whole track
_PICTURES_A_BATCH = 100


def write_video(tx: Transaction, video: str, properties: Row) -> None:
    """Set properties of the video with this id, creating its node if need be."""
    tx.run(statement("video", __package__), video=video, properties=properties)


def write_layers(tx: Transaction, video: str, rows: Layers) -> None:
    """Write a video's entities with their tracks, pictures, paths and grips, its relations and graphlets."""
    tx.run_batches(statement("entities", __package__), rows.entities, _ENTITIES_A_BATCH, video=video)
    tx.run_batches(statement("pictures", __package__), rows.pictures, _PICTURES_A_BATCH)
    tx.run_batches(statement("paths", __package__), rows.paths, _ENTITIES_A_BATCH)
    tx.run_batches(statement("grips", __package__), rows.grips)
    people = [{"id": row["id"], "person": row["person"]} for row in rows.entities if row["person"]]
    tx.run_batches(statement("people", __package__), people)
    parts = [{"id": row["id"], "whole": row["part_of"]} for row in rows.entities if row["part_of"]]
    tx.run_batches(statement("parts", __package__), parts)
    tx.run(
        statement("layers", __package__),
        entities=[row["id"] for row in rows.entities],
        shapes=rows.shapes,
        spatial=rows.spatial,
        temporal=rows.temporal,
        graphlets=rows.graphlets,
    )


def delete_layers(tx: Transaction, video: str, keep: list[str]) -> list[Row]:
    """Undo `write_layers`, but keep the entities with these ids. Return the `id` of each shape it had."""
    shapes = tx.run(statement("delete_graphlets", __package__), video=video)
    tx.run(statement("delete_relations", __package__), video=video)
    tx.run(statement("delete_entities", __package__), video=video, keep=keep)
    return shapes


def delete_video(tx: Transaction, video: str) -> None:
    """Delete a video's node, and the notes of which files gave it."""
    tx.run(statement("delete_video", __package__), video=video)
    tx.run(statement("delete_sources", __package__), video=video)


def delete_unused(tx: Transaction, shared: list[Row]) -> None:
    """Delete those of the `shared` shapes and clusters that no graphlet has, and unlinked affordances."""
    tx.run_batches(statement("delete_unused", __package__), shared)
    tx.run(statement("delete_unused_affordances", __package__))
