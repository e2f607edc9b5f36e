"""The stored model, and giving a newly stored video its embeddings and clusters from it.

Heavy libraries load only when the video has a shape that the graph has not seen.
"""

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from affkg.errors import DatabaseError
from affkg.kg.database.graph import Row, Transaction, statement
from affkg.kg.learn.named import afford_named_clusters
from affkg.kg.learn.options import MODEL_FORMAT, OLDEST_MODEL_FORMAT, LearnOptions
from affkg.kg.shapes import Shape
from affkg.kg.weights import in_parts
from affkg.progress import Progress, no_progress

if TYPE_CHECKING:
    from affkg.kg.learn.inference import Vectors
    from affkg.kg.learn.model import Embedder

_SHAPES_PER_BATCH = 200
_ROUNDING = 1e-5
"""Of a cosine distance between stored 32-bit vectors."""
_cache: dict[tuple[str, str], Embedder] = {}
"""The last model that was read, by its digest and preset: a folder of videos reads it once."""


def store_model(tx: Transaction, weights: bytes, options: LearnOptions) -> None:
    """Store a model's bytes in place of the last."""
    tx.run(statement("weights", __package__), rows=in_parts(weights))
    properties = {"format": MODEL_FORMAT, "preset": options.preset, "seed": options.seed}
    tx.run(
        statement("learned", __package__),
        properties=properties | {"digest": hashlib.sha256(weights).hexdigest()},
    )


def stored_model(tx: Transaction) -> Row | None:
    """Return the stored model's properties, or None. Raises `DatabaseError` if it is of a later format."""
    model = next(iter(tx.run(statement("read_model", __package__))), None)
    if model and model["format"] > MODEL_FORMAT:
        raise DatabaseError(
            f"The learned model has format {model['format']}, and this affkg reads {MODEL_FORMAT}. "
            "Upgrade affkg, or replace the model with `affkg learn`."
        )
    return model if model and model["format"] >= OLDEST_MODEL_FORMAT else None


def store_embeddings(
    tx: Transaction,
    shapes: list[Row],
    vectors: Vectors,
    saliences: Sequence[float | None],
    progress: Progress = no_progress,
) -> None:
    """Put a vector and a salience on each shape."""
    for start in range(0, len(shapes), _SHAPES_PER_BATCH):
        progress("Storing shapes", start, len(shapes))
        batch = slice(start, start + _SHAPES_PER_BATCH)
        rows = [
            {"shape": shape["id"], "embedding": vector.tolist(), "salience": salience}
            for shape, vector, salience in zip(shapes[batch], vectors[batch], saliences[batch], strict=True)
        ]
        tx.run(statement("embeddings", __package__), rows=rows)


def place_graphlets(tx: Transaction, video: str, shapes: list[str]) -> bool:
    """Give a video's graphlets embeddings and clusters, given its shapes' ids. False if there is no model."""
    model = stored_model(tx)
    if not model:
        return False
    if new := tx.run(statement("unplaced_shapes", __package__), ids=shapes):
        _place_shapes(tx, new, model)
    tx.run(statement("inherit", __package__), video=video)
    tx.run(statement("resize_clusters", __package__), video=video, sign=1)
    afford_named_clusters(tx, video)
    return True


def unplace_graphlets(tx: Transaction, video: str) -> list[Row]:
    """Take a video's graphlets out of their clusters' sizes. Return a row with each such cluster's `id`."""
    return tx.run(statement("resize_clusters", __package__), video=video, sign=-1)


def delete_unused_model(tx: Transaction) -> None:
    """Delete the learned model if its last cluster is gone."""
    tx.run(statement("delete_unused_model", __package__))


def _load(tx: Transaction, stored: Row) -> Embedder:
    from affkg.kg.learn.format2 import NearestShapeModel
    from affkg.kg.learn.model import PaperModel
    from affkg.kg.learn.weighted import WeightedModel

    if (stored["format"], stored["preset"]) == (2, "default"):
        rows = tx.run(statement("clustered_shapes", __package__))
        return NearestShapeModel(
            [Shape.parse(row["structure"]) for row in rows], [row["vector"] for row in rows]
        )
    key = stored.get("digest") or "", stored["preset"]
    if not (model := _cache.get(key)):
        weights = b"".join(row["bytes"] for row in tx.run(statement("read_weights", __package__)))
        model = (PaperModel if stored["preset"] == "paper" else WeightedModel).from_bytes(weights)
        _cache.clear()
        _cache.update({key: model} if key[0] else {})
    return model


def _place_shapes(tx: Transaction, shapes: list[Row], stored: Row) -> None:
    """Embed new shapes. Each joins the nearest cluster that has it within the cut or within its radius."""
    import numpy as np

    vectors, saliences = _load(tx, stored).embed([Shape.parse(shape["structure"]) for shape in shapes])
    clusters = tx.run(statement("read_clusters", __package__))
    centres = np.array([cluster["centre"] for cluster in clusters]).reshape(-1, vectors.shape[1])
    reach = np.maximum([cluster["radius"] for cluster in clusters], stored["cut"]) + _ROUNDING
    members = []
    for shape, vector in zip(shapes, vectors, strict=True):
        distances = 1 - centres @ vector
        nearest = min(np.flatnonzero(distances <= reach), key=distances.__getitem__, default=None)
        cluster_row = {} if nearest is None else clusters[nearest]
        members.append(
            {"shape": shape["id"], "cluster": cluster_row.get("id"), "label": cluster_row.get("label")}
        )
    store_embeddings(tx, shapes, vectors, saliences)
    tx.run_batches(statement("members", __package__), members)
