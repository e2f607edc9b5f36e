"""The attribute model in the graph, and the affordances that it predicts for the graph's objects."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from affkg.kg.database.graph import Reader, Transaction, statement
from affkg.kg.ids import entity_id
from affkg.kg.predict.options import FORMAT, LIKELY, check_format
from affkg.kg.weights import in_parts

if TYPE_CHECKING:
    from affkg.kg.predict.examples import Attributes
    from affkg.kg.predict.model import AttributeModel

_OBJECTS_PER_BATCH = 5000
_cache: dict[str, AttributeModel] = {}
"""The last model that was read, by its digest."""


@dataclass(frozen=True)
class StoredObject:
    """An object in one video."""

    id: str
    attributes: Attributes
    observed: list[str]
    stated: list[str]
    denied: list[str]
    same: list[str]
    """The ids of the entities that it has a `SAME_AS` link to."""


def save_model(tx: Transaction, model: AttributeModel) -> None:
    """Store a model in place of any other."""
    data = model.to_bytes()
    described = {"format": FORMAT, "method": model.method, "affordances": model.affordances}
    tx.run(
        statement("write_model", __package__),
        properties=described | {"digest": hashlib.sha256(data).hexdigest()},
        parts=in_parts(data),
    )


def load_model(run: Reader) -> AttributeModel | None:
    """Return the stored model, if any. Raises `ModelError` if it is damaged or too new."""
    known = dict(_cache)
    for row in run(statement("read_model", __package__), {"known": next(iter(known), None)}):
        check_format(row["format"])
        if row["digest"] in known:
            return known[row["digest"]]
        from affkg.kg.predict.model import AttributeModel

        model = AttributeModel.from_bytes(b"".join(part for _, part in sorted(row["parts"])))
        _cache.clear()
        _cache[row["digest"]] = model
        return model
    return None


def read_objects(tx: Transaction, prefix: str) -> list[StoredObject]:
    """Return the objects whose ids start with `prefix`."""
    from affkg.kg.predict.evidence import PROPERTIES, evidence

    return [
        StoredObject(attributes=evidence(dict(zip(PROPERTIES, row.pop("values"), strict=True))), **row)
        for row in tx.run(statement("read_objects", __package__), prefix=prefix, properties=PROPERTIES)
    ]


def write_predictions(tx: Transaction, model: AttributeModel, objects: Sequence[StoredObject]) -> int:
    """Link objects to the likely affordances that nobody has shown, stated or denied. Return how many."""
    from affkg.kg.predict.joint import JointModel

    joint, links = JointModel(model), 0
    for start in range(0, len(objects), _OBJECTS_PER_BATCH):
        batch = objects[start : start + _OBJECTS_PER_BATCH]
        beliefs = joint.beliefs([stored.attributes for stored in batch])
        columns = (beliefs.probabilities * beliefs.informed).T.round(3).tolist()
        for name, column in zip(joint.affordances, columns, strict=True):
            rows = [
                {"id": stored.id, "confidence": probability}
                for stored, probability in zip(batch, column, strict=True)
                if probability >= LIKELY and name not in (*stored.observed, *stored.stated, *stored.denied)
            ]
            tx.run_batches(statement("predicted", __package__), rows, name=name)
            links += len(rows)
    return links


def predict_video(tx: Transaction, video: str) -> None:
    """Give the objects of the video with this id their predicted affordances, if a model is stored."""
    if model := load_model(tx.read):
        write_predictions(tx, model, read_objects(tx, entity_id(video, "")))


def retract_predictions(tx: Transaction, video: str) -> None:
    """Delete the predicted affordances of the objects of the video with this id."""
    tx.run(statement("retract", __package__), prefix=entity_id(video, ""))
