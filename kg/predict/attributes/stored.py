"""The classifiers in the graph, and their answers on its objects."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from zipfile import BadZipFile

import numpy as np

from affkg.activity import Attribute, Entity
from affkg.attributes import GEOMETRY
from affkg.categories import attribute_vocabulary
from affkg.errors import DatabaseError
from affkg.kg.database.graph import Graph, Reader, Row, Transaction, statement
from affkg.kg.ids import entity_id
from affkg.kg.predict.attributes.classifier import Classifier
from affkg.kg.predict.attributes.features import Specimen
from affkg.kg.predict.attributes.parts import PartDetectors
from affkg.pictures import Picture

FORMAT = 1
CLASSIFIED = ("material", "shape")
_PAGE = 500


@dataclass(frozen=True)
class Classifiers:
    """What has been trained. A material or shape with no classifier is SigLIP 2's guess."""

    by_attribute: Mapping[str, list[Classifier]] = field(default_factory=dict)
    """An object gets the answer of the first whose features it has."""
    parts: PartDetectors | None = None

    def describe(self, entity: Entity) -> dict[str, Attribute]:
        """Return those of an object's material, shape and surest part that can be told."""
        found = self.properties(Specimen.of(entity))
        return {
            name: Attribute(value=found[name], confidence=found[f"{name}_confidence"])
            for name in (*CLASSIFIED, "part")
            if found[name]
        }

    def properties(self, specimen: Specimen, held_out: Mapping[str, float] = {}) -> Row:
        """Return the learned attributes as an Entity node's properties, null where they are unknown."""
        found: Row = {}
        for name in CLASSIFIED:
            fitting = (
                candidate for candidate in self.by_attribute.get(name, []) if specimen.has(candidate.kinds)
            )
            answer = (classifier := next(fitting, None)) and classifier(specimen)
            if not answer and specimen.image_embedding:
                answer = attribute_vocabulary(name).answer(specimen.image_embedding)
            found[name], found[f"{name}_source"] = (answer.value, "predicted") if answer else (None, None)
            found[f"{name}_confidence"] = answer.confidence if answer else None
        parts = self.parts(specimen, held_out) if self.parts and specimen.picture else []
        found["part"], found["part_confidence"] = parts[0] if parts else (None, None)
        found["parts"], found["parts_confidence"] = (
            map(list, zip(*parts, strict=True)) if parts else (None, None)
        )
        return found

    def rows(self) -> list[Row]:
        """Return a node's properties for each classifier."""
        arrays = {
            name: [candidate.arrays for candidate in ranked] for name, ranked in self.by_attribute.items()
        }
        rows = []
        for name, ranked in (arrays | {"part": [self.parts.arrays] if self.parts else []}).items():
            for rank, content in enumerate(ranked):
                np.savez(file := io.BytesIO(), allow_pickle=False, **content)
                rows.append({"id": f"classifier:{name}:{rank}", "attribute": name, "data": file.getvalue()})
        return [row | {"format": FORMAT} for row in rows]


def load(graph: Graph) -> Classifiers:
    """Return the graph's classifiers. Raises `DatabaseError` if they are damaged or of a later format."""
    return _classifiers(graph.cypher(statement("read_classifiers", __package__)))


def describe_video(tx: Transaction, video: str) -> None:
    """Give a video's objects their learned attributes."""
    rows = tx.run(statement("read_classifiers", __package__))
    objects = tx.run(statement("read_ids", __package__), prefix=entity_id(video, ""), trained=bool(rows))
    describe_objects(tx, _classifiers(rows), [row["id"] for row in objects])


def describe_objects(
    tx: Transaction,
    classifiers: Classifiers,
    ids: list[str],
    held_out: Mapping[str, Mapping[str, float]] = {},
) -> None:
    """Write these objects' learned attributes. What the user stated is left as it is."""
    for page in pages(tx.read, ids):
        rows = []
        for row in page:
            found = classifiers.properties(specimen_of(row), held_out.get(row["id"], {}))
            kept = {key: value for key, value in found.items() if key.partition("_")[0] not in row["stated"]}
            rows.append({"id": row["id"], "properties": kept})
        tx.run(statement("describe", __package__), rows=rows)


def pages(run: Reader, ids: list[str]) -> Iterator[list[Row]]:
    """Yield these objects with their pictures, some at a time."""
    names = {"geometry": list(GEOMETRY), "classified": list(CLASSIFIED)}
    for start in range(0, len(ids), _PAGE):
        yield run(statement("read_objects", __package__), names | {"ids": ids[start : start + _PAGE]})


def specimen_of(row: Mapping[str, Any]) -> Specimen:
    """Return the specimen of an object's row, or an example's. Its picture was checked when it was stored."""
    picture = row["picture"] and Picture.model_construct(**row["picture"])
    video = row["id"].partition("/")[0]
    return Specimen(picture, row["appearance"], row["geometry"], video, row.get("image_embedding"))


def _classifiers(rows: list[Row]) -> Classifiers:
    by_attribute: dict[str, list[Classifier]] = {}
    parts = None
    for row in rows:
        if row["format"] != FORMAT:
            raise DatabaseError(
                f"The classifier of {row['attribute']} has format {row['format']}, and this affkg reads "
                f"format {FORMAT}. Upgrade affkg, or run `affkg train` again."
            )
        try:
            arrays = dict(np.load(io.BytesIO(row["data"]), allow_pickle=False))
        except (ValueError, TypeError, EOFError, BadZipFile) as error:
            raise DatabaseError(
                f"The classifier of {row['attribute']} is damaged. Run `affkg train` again."
            ) from error
        if row["attribute"] == "part":
            parts = PartDetectors(arrays)
        else:
            by_attribute.setdefault(row["attribute"], []).append(Classifier(arrays))
    return Classifiers(by_attribute, parts)
