"""Training the learned attributes from the graph's labels and from example pictures."""

from collections.abc import Sequence
from dataclasses import dataclass

from affkg.activity import Entity
from affkg.errors import InputError
from affkg.kg.database.graph import Graph, Row, Transaction, statement
from affkg.kg.predict.attributes.classifier import LEAST_EXAMPLES, Classifier, HeldOut
from affkg.kg.predict.attributes.features import Specimen, sample
from affkg.kg.predict.attributes.parts import LEAST_OBJECTS, MOST_OBJECTS, PartDetectors
from affkg.kg.predict.attributes.stored import (
    CLASSIFIED,
    Classifiers,
    describe_objects,
    pages,
    specimen_of,
)
from affkg.kg.predict.scores import calibration_error

FEATURES = ("default", "paper", "geometry", "dinov2")
_DEFAULTS = {"material": ["dinov2"], "shape": ["geometry+dinov2", "dinov2"]}
"""Best first, as `benchmarks.attributes` measures them. The paper's serve where these cannot be had."""
_EXAMPLES_PER_BATCH = 200


@dataclass(frozen=True)
class ClassifierReport:
    """How one attribute's training went. With no `classes`, it is unknown, and `note` says why."""

    attribute: str
    features: str = ""
    classes: tuple[str, ...] = ()
    examples: int = 0
    accuracy: float | None = None
    """On held-out examples, as is the calibration error."""
    calibration_error: float | None = None
    note: str = ""


@dataclass(frozen=True)
class TrainedClassifiers:
    """Classifiers that are trained, and not yet stored."""

    classifiers: Classifiers
    reports: list[ClassifierReport]
    examples: list[Row]
    """Those that were newly given. They take the place of their attributes' earlier ones."""
    held_out: dict[str, dict[str, float]]
    """By id, for the objects that taught the parts: the confidences of detectors that had not seen them."""

    def store(self, tx: Transaction) -> None:
        """Store the classifiers and the examples, and give every object their answers."""
        tx.run(statement("delete_trained", __package__), renewed=_attributes(self.examples))
        tx.run_batches(statement("write_examples", __package__), self.examples, _EXAMPLES_PER_BATCH)
        tx.run_batches(statement("write_classifiers", __package__), self.classifiers.rows())
        ids = [row["id"] for row in tx.run(statement("read_known", __package__))]
        describe_objects(tx, self.classifiers, ids, self.held_out)


def train(
    graph: Graph, examples: Sequence[tuple[str, str, Entity]] = (), features: str = "default"
) -> TrainedClassifiers:
    """Train on the graph and on `examples`, which are (attribute, class, object). Store nothing."""
    if features not in FEATURES:
        raise InputError(f"There are no features {features!r}. Choose one of {', '.join(FEATURES)}.")
    given = [_example(index, *example) for index, example in enumerate(examples)]
    shown = graph.cypher(statement("read_examples", __package__), {"renewed": _attributes(given)})
    shown = sorted(shown + [row | {"picture": row} for row in given], key=lambda row: row["id"])
    objects = graph.cypher(statement("read_known", __package__))
    uses = _positives_and_negatives([row for row in objects if row["pictured"]])
    # Only the objects that teach something are read whole: an archive's pictures would fill the memory.
    wanted = {row["id"] for row in objects if any(row[name] for name in CLASSIFIED)}
    wanted.update(id_ for sides in uses.values() for side in sides for id_ in side)
    specimens = {row["id"]: specimen_of(row) for page in pages(graph.cypher, sorted(wanted)) for row in page}

    def specimens_of(ids: list[str]) -> list[Specimen]:
        return [specimens[id_] for id_ in ids if id_ in specimens]  # its video may have gone meanwhile

    def labelled(attribute: str) -> list[tuple[str, Specimen]]:
        stated = [
            (row[attribute], specimen)
            for row in objects
            if row.get(attribute)
            for specimen in specimens_of([row["id"]])
        ]
        pictured = (row for row in shown if row["attribute"] == attribute)
        return stated + [(row["value"], specimen_of(row | {"geometry": ()})) for row in pictured]

    fitted = {name: fit(name, labelled(name), features) for name in CLASSIFIED}
    parts, unseen, report = _parts(
        {name: (specimens_of(yes), specimens_of(no)) for name, (yes, no) in uses.items()}, labelled("part")
    )
    return TrainedClassifiers(
        Classifiers({name: ranked for name, (ranked, _) in fitted.items()}, parts),
        [*(summary for _, summary in fitted.values()), report],
        given,
        {id_: unseen[specimen] for id_, specimen in specimens.items() if specimen in unseen},
    )


def fit(
    attribute: str, examples: Sequence[tuple[str, Specimen]], features: str = "default"
) -> tuple[list[Classifier], ClassifierReport]:
    """Return the classifiers of a material or a shape, in the order in which they are tried."""
    choices = _DEFAULTS[attribute] if features == "default" else [features]
    fitted = [found for kinds in choices if (found := Classifier.fit(examples, kinds.split("+")))]
    if features == "default" and not all(specimen.appearance for _, specimen in examples):
        fitted += filter(None, [Classifier.fit(examples, ["paper"])])
    if not fitted:
        objects = "objects seen with depth" if features == "geometry" else "pictured objects"
        note = (
            f"Name {LEAST_EXAMPLES} {objects} of each of two {attribute}s, "
            f"with `affkg label OBJECT --{attribute} NAME` or `affkg train --examples FOLDER`."
        )
        return [], ClassifierReport(attribute, examples=len(examples), note=note)
    # One that has seen only the examples with depth must not stand in for one that knows far more.
    most = max(len(held_out.right) for _, held_out in fitted)
    classes = max((classifier.classes for classifier, _ in fitted), key=len)
    fitted = [
        (classifier, scores)
        for classifier, scores in fitted
        if classifier.classes == classes and 2 * len(scores.right) >= most
    ] or fitted
    (first, held_out), few = fitted[0], sorted({name for name, _ in examples} - set(classes))
    note = f"Left out, with under {LEAST_EXAMPLES} usable examples: {', '.join(few)}." if few else ""
    report = _report(attribute, "+".join(first.kinds), first.classes, held_out, len(held_out.right), note)
    return [classifier for classifier, _ in fitted], report


def _positives_and_negatives(objects: list[Row]) -> dict[str, list[list[str]]]:
    """Return, for each affordance, the ids of some objects that have it, and of some that do not."""
    return {
        name: [
            sample([row["id"] for row in objects if (name in row["affords"]) == side], MOST_OBJECTS)
            for side in (True, False)
        ]
        for name in {name for row in objects for name in row["affords"]}
    }


def _parts(
    uses: dict[str, tuple[list[Specimen], list[Specimen]]], examples: list[tuple[str, Specimen]]
) -> tuple[PartDetectors | None, dict[Specimen, dict[str, float]], ClassifierReport]:
    fitted = PartDetectors.fit(uses, examples)
    if fitted is None:
        note = (
            f"No part tells objects apart yet. That takes at least {LEAST_OBJECTS} objects with an "
            "affordance and as many without, or pictures of parts with `affkg train --examples FOLDER`."
        )
        return None, {}, ClassifierReport("part", examples=len(examples), note=note)
    parts, unseen, held_out = fitted
    return parts, unseen, _report("part", "paper", parts.names, held_out, len(unseen) + len(examples), "")


def _report(
    attribute: str, features: str, classes: tuple[str, ...], held_out: HeldOut, count: int, note: str
) -> ClassifierReport:
    error = calibration_error(held_out.confidence, held_out.right)
    return ClassifierReport(attribute, features, classes, count, float(held_out.right.mean()), error, note)


def _attributes(examples: list[Row]) -> list[str]:
    return sorted({row["attribute"] for row in examples})


def _example(index: int, attribute: str, value: str, entity: Entity) -> Row:
    if entity.picture is None:
        raise InputError(f"The example {entity.id!r} has no picture. `read_examples` gives each one.")
    row = {"id": f"example:{attribute}:{index}", "attribute": attribute, "value": value, "file": entity.id}
    picture = {"media_type": entity.picture.media_type, "data": entity.picture.data}
    return row | picture | {"appearance": entity.appearance}
