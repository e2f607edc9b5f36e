"""Training the learned attributes from the graph's labels and from example pictures."""

from collections.abc import Sequence
from dataclasses import dataclass

from affkg.activity import Entity
from affkg.errors import InputError
from affkg.kg.predict.attributes.classifier import LEAST_EXAMPLES, Classifier, HeldOut
from affkg.kg.predict.attributes.features import Specimen
from affkg.kg.predict.attributes.parts import LEAST_OBJECTS, Parts
from affkg.kg.predict.attributes.stored import (
    CLASSIFIED,
    Classifiers,
    describe_objects,
    pages,
    specimen_of,
    statement,
)
from affkg.kg.predict.scores import calibration_error
from affkg.kg.store.graph import Graph, Row

FEATURES = ("default", "paper", "geometry", "dinov2")
_DEFAULTS = {"material": ["dinov2"], "shape": ["geometry+dinov2", "dinov2"]}
"""Best first, as `benchmarks.attributes` measures them. The paper's serve where these cannot be had."""


@dataclass(frozen=True)
class Trained:
    """How one attribute's training went. With no `classes`, it is unknown, and `note` says why."""

    attribute: str
    features: str = ""
    classes: tuple[str, ...] = ()
    examples: int = 0
    accuracy: float | None = None
    """On held-out examples, as is the calibration error."""
    calibration_error: float | None = None
    note: str = ""


def train(
    graph: Graph, examples: Sequence[tuple[str, str, Entity]] = (), features: str = "default"
) -> list[Trained]:
    """Train and store the classifiers, and give every object their answers; all of that, or nothing.

    `examples` are (attribute, class, object). They are stored too, in place of that attribute's earlier ones.
    """
    if features not in FEATURES:
        raise InputError(f"There are no features {features!r}. Choose one of {', '.join(FEATURES)}.")
    given = [_example(place, *example) for place, example in enumerate(examples)]
    renewed = sorted({row["attribute"] for row in given})
    shown = graph.cypher(statement("read_examples"), {"renewed": renewed})
    shown = sorted(shown + [row | {"picture": row} for row in given], key=lambda row: row["id"])
    objects = [row for page in pages(lambda text, **own: graph.cypher(text, own), "") for row in page]
    specimens = {row["id"]: specimen_of(row) for row in objects}

    def taught(attribute: str) -> list[tuple[str, Specimen]]:
        stated = [(row[attribute], specimens[row["id"]]) for row in objects if row.get(attribute)]
        pictured = (row for row in shown if row["attribute"] == attribute)
        return stated + [(row["value"], specimen_of(row | {"geometry": ()})) for row in pictured]

    fitted = {name: fit(name, taught(name), features) for name in CLASSIFIED}
    parts, held_out, report = _parts(objects, specimens, taught("part"))
    classifiers = Classifiers({name: own for name, (own, _) in fitted.items()}, parts)
    with graph.writing() as tx:
        tx.run(statement("delete_trained"), renewed=renewed)
        tx.run_batches(statement("write_examples"), given, 200)
        tx.run_batches(statement("write_classifiers"), classifiers.rows())
        describe_objects(tx, classifiers, "", held_out)
    return [*(own for _, own in fitted.values()), report]


def fit(
    attribute: str, examples: Sequence[tuple[str, Specimen]], features: str = "default"
) -> tuple[list[Classifier], Trained]:
    """Return the classifiers of a material or a shape, in the order in which they are tried."""
    choices = _DEFAULTS[attribute] if features == "default" else [features]
    fitted = [found for kinds in choices if (found := Classifier.fit(examples, kinds.split("+")))]
    if features == "default" and not all(one.appearance for _, one in examples):
        fitted += filter(None, [Classifier.fit(examples, ["paper"])])
    if not fitted:
        objects = "objects seen with depth" if features == "geometry" else "pictured objects"
        note = (
            f"Name {LEAST_EXAMPLES} {objects} of each of two {attribute}s, "
            f"with `affkg label OBJECT --{attribute} NAME` or `affkg train --examples FOLDER`."
        )
        return [], Trained(attribute, examples=len(examples), note=note)
    # One that has seen only the examples with depth must not stand in for one that knows far more.
    most = max(len(held_out.right) for _, held_out in fitted)
    classes = max((one.classes for one, _ in fitted), key=len)
    fitted = [
        (one, own) for one, own in fitted if one.classes == classes and 2 * len(own.right) >= most
    ] or fitted
    (first, held_out), few = fitted[0], sorted({name for name, _ in examples} - set(classes))
    note = f"Left out, with under {LEAST_EXAMPLES} usable examples: {', '.join(few)}." if few else ""
    report = _report(attribute, "+".join(first.kinds), first.classes, held_out, len(held_out.right), note)
    return [one for one, _ in fitted], report


def _parts(
    objects: list[Row], specimens: dict[str, Specimen], examples: list[tuple[str, Specimen]]
) -> tuple[Parts | None, dict[str, dict[str, float]], Trained]:
    pictured = [(set(row["affords"]), specimens[row["id"]]) for row in objects if row["picture"]]
    uses = {
        name: (
            [one for own, one in pictured if name in own],
            [one for own, one in pictured if name not in own],
        )
        for name in {name for own, _ in pictured for name in own}
    }
    fitted = Parts.fit(uses, examples)
    if fitted is None:
        note = (
            f"No part tells objects apart yet. That takes at least {LEAST_OBJECTS} objects with an "
            "affordance and as many without, or pictures of parts with `affkg train --examples FOLDER`."
        )
        return None, {}, Trained("part", examples=len(examples), note=note)
    parts, unseen, held_out = fitted
    by_id = {id_: unseen[one] for id_, one in specimens.items() if one in unseen}
    return parts, by_id, _report("part", "paper", parts.names, held_out, len(unseen) + len(examples), "")


def _report(
    attribute: str, features: str, classes: tuple[str, ...], held_out: HeldOut, count: int, note: str
) -> Trained:
    error = calibration_error(held_out.confidence, held_out.right)
    return Trained(attribute, features, classes, count, float(held_out.right.mean()), error, note)


def _example(place: int, attribute: str, value: str, entity: Entity) -> Row:
    if entity.picture is None:
        raise InputError(f"The example {entity.id!r} has no picture. `read_examples` gives each one.")
    own = {"id": f"example:{attribute}:{place}", "attribute": attribute, "value": value, "file": entity.id}
    picture = {"media_type": entity.picture.media_type, "data": entity.picture.data}
    return own | picture | {"appearance": entity.appearance}
