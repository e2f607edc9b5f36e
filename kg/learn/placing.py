"""The stored model, and giving a newly stored video its embeddings and clusters from it.

Heavy libraries load only when the video has a shape that the graph has not seen.
"""

import hashlib
from typing import TYPE_CHECKING

from affkg.errors import DatabaseError
from affkg.kg.database.graph import Row, Transaction
from affkg.kg.learn.options import MODEL_FORMAT
from affkg.kg.learn.statements import statement
from affkg.kg.shapes import Shape
from affkg.kg.weights import in_parts
from affkg.progress import Progress, silent

if TYPE_CHECKING:
    from affkg.kg.learn.descent import Vectors
    from affkg.kg.learn.model import Model

_SHAPES_A_BATCH = 200
_ROUNDING = 1e-5
_loaded: dict[tuple[str, str, int], Model] = {}
"""The last model that was read, by its digest, preset and format: a folder of videos reads it once."""


def store_model(tx: Transaction, model: Model, seed: int) -> None:
    """Store a model in place of the last."""
    weights = model.network.to_bytes()
    tx.run(statement("weights"), rows=in_parts(weights))
    properties = {"format": MODEL_FORMAT, "preset": model.preset, "seed": seed}
    tx.run(statement("learned"), properties=properties | {"digest": hashlib.sha256(weights).hexdigest()})


def stored_model(tx: Transaction) -> Row | None:
    """Return the stored model's properties, if there is one. Raises `DatabaseError` if it is too new."""
    model = next(iter(tx.run(statement("read_model"))), None)
    if model and model["format"] > MODEL_FORMAT:
        raise DatabaseError(
            f"The learned model has format {model['format']}, and this affkg reads up to {MODEL_FORMAT}. "
            "Upgrade affkg, or replace the model with `affkg learn`."
        )
    return model


def store_embeddings(
    tx: Transaction, shapes: list[Row], vectors: Vectors, progress: Progress = silent
) -> None:
    """Put a vector on each shape."""
    for start in range(0, len(shapes), _SHAPES_A_BATCH):
        progress("Storing shapes", start, len(shapes))
        batch = slice(start, start + _SHAPES_A_BATCH)
        rows = [
            {"shape": shape["id"], "embedding": vector.tolist()}
            for shape, vector in zip(shapes[batch], vectors[batch], strict=True)
        ]
        tx.run(statement("embeddings"), rows=rows)


def place(tx: Transaction, video: str, shapes: list[str]) -> bool:
    """Place the graphlets of a video, which has these `shapes`. Return whether there was a model."""
    model = stored_model(tx)
    if not model:
        return False
    if new := tx.run(statement("unplaced_shapes"), ids=shapes):
        _place_shapes(tx, new, model)
    tx.run(statement("inherit"), video=video)
    tx.run(statement("resize_clusters"), video=video, sign=1)
    return True


def unplace(tx: Transaction, video: str) -> list[Row]:
    """Take a video's graphlets out of their clusters' sizes. Return a row with each such cluster's `id`."""
    return tx.run(statement("resize_clusters"), video=video, sign=-1)


def delete_unused_model(tx: Transaction) -> None:
    """Delete the learned model if its last cluster is gone."""
    tx.run(statement("delete_unused_model"))


def _load(tx: Transaction, stored: Row) -> Model:
    from affkg.kg.learn.graph2vec import Graph2Vec
    from affkg.kg.learn.model import Model

    key = stored.get("digest") or "", stored["preset"], stored["format"]
    if not (model := _loaded.get(key)):
        weights = b"".join(row["bytes"] for row in tx.run(statement("read_weights")))
        model = Model(stored["preset"], Graph2Vec.from_bytes(weights), stored["format"])
        _loaded.clear()
        _loaded.update({key: model} if key[0] else {})
    return model


def _place_shapes(tx: Transaction, shapes: list[Row], stored: Row) -> None:
    """A shape joins the nearest cluster that it is within the cut of, or as near to as some member is."""
    import numpy as np

    vectors = _load(tx, stored).embed([Shape.parse(shape["structure"]) for shape in shapes])
    clusters = tx.run(statement("read_clusters"))
    centres = np.array([cluster["centre"] for cluster in clusters]).reshape(-1, vectors.shape[1])
    reach = np.maximum([cluster["radius"] for cluster in clusters], stored["cut"]) + _ROUNDING
    members = []
    for shape, vector in zip(shapes, vectors, strict=True):
        distances = 1 - centres @ vector
        nearest = min(np.flatnonzero(distances <= reach), key=distances.__getitem__, default=None)
        home = {} if nearest is None else clusters[nearest]
        members.append({"shape": shape["id"], "cluster": home.get("id"), "label": home.get("label")})
    store_embeddings(tx, shapes, vectors)
    tx.run_batches(statement("members"), members)
