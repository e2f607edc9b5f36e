"""The attribute model's two jobs, in which pictures (`ingest`) meet the graph (`kg`)."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from affkg.activity import Entity
from affkg.errors import InputError
from affkg.files import atomic_write, refuse_overwriting
from affkg.ingest.options import Device
from affkg.kg.database.graph import Graph
from affkg.kg.predict import attributes as classifiers
from affkg.kg.predict.answers import Prediction, entity_evidence, predictions
from affkg.kg.predict.evidence import PICTURE_ATTRIBUTES, bundle_joint_measures
from affkg.kg.predict.examples import Example
from affkg.kg.predict.options import ENOUGH_GROUPS, FEWEST_GROUPS, TrainOptions
from affkg.kg.predict.scores import PredictionScore
from affkg.kg.predict.stored import load_model
from affkg.kg.predict.table import LabelledRow, read_labelled_table
from affkg.kg.server.local import LocalServer
from affkg.progress import Progress, no_progress

_DEFAULTS = TrainOptions()
_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")


@dataclass(frozen=True)
class Training:
    """What training did."""

    scores: list[PredictionScore]
    """Of each affordance, on held-out examples."""
    examples: int
    groups: int
    """The physical objects, videos or groups of a table that were held out whole."""
    predicted: int
    """How many predicted affordances the graph's objects now have."""
    classifiers: list[classifiers.ClassifierReport]
    """Of material, shape and parts."""
    notes: list[str]


@dataclass(frozen=True)
class Predictions:
    """What can be done with the objects in one picture."""

    objects: list[Prediction]
    notes: list[str]


def train(
    graph: Graph,
    options: TrainOptions = _DEFAULTS,
    *,
    table: Path | None = None,
    examples: Path | None = None,
    features: str = "default",
    models: Path | None = None,
    device: Device = "auto",
    progress: Progress = no_progress,
) -> Training:
    """Train the attribute classifiers and then the affordance model, and store both or neither.

    The model learns from a labelled `table`, or else from the graph. `examples` is a folder of pictures
    for the classifiers, and `features` says what they look at.

    Raises:
        InputError: A file cannot be used, or there is too little to learn from.
    """
    from affkg.kg.predict.job import train_graph
    from affkg.kg.predict.training import TooLittleError

    entries, pictures = read_labelled_table(table) if table else [], []
    if examples:
        from affkg.ingest.attributes.examples import read_examples

        pictures = read_examples(examples, models, device, progress)
    draft = classifiers.train(graph, pictures, features)
    rows = _examples(draft.classifiers, table, entries, models, device, progress) if table else None
    LocalServer(graph.workspace).expect_model()
    with graph.writing() as tx:
        progress("Describing objects", 0, 0)
        draft.store(tx)
        try:
            trained, predicted = train_graph(tx, options, rows, progress)
        except TooLittleError as error:
            if table or not (examples or any(report.classes for report in draft.reports)):
                raise
            note = f"Only the attribute classifiers were trained. {error}"
            return Training([], 0, 0, 0, draft.reports, [note])
    skipped = "Learned by category alone" if trained.model.counts else "Not learned"
    notes = {
        f"{skipped}, as fewer than {FEWEST_GROUPS} different objects show each": trained.skipped,
        f"Rough, as fewer than {ENOUGH_GROUPS} different objects show each": trained.rough,
        "Never measured in a picture, and so of no use to `affkg predict`": [
            attribute.name
            for attribute in trained.model.attributes
            if attribute.name not in PICTURE_ATTRIBUTES
        ],
    }
    told = [f"{text}: {', '.join(names)}." for text, names in notes.items() if names]
    return Training(trained.scores, trained.examples, trained.groups, predicted, draft.reports, told)


def predict(
    graph: Graph | None,
    image: Path | NDArray[np.uint8],
    depth: Path | NDArray[np.generic] | None = None,
    *,
    boxes: Sequence[Sequence[float]] = (),
    intrinsics: str | None = None,
    depth_scale: float | None = None,
    aligned: bool = False,
    output: Path | None = None,
    models: Path | None = None,
    device: Device = "auto",
) -> Predictions:
    """Find the objects in a picture, or take those in `boxes`, and say what each affords.

    `output` is where to write the annotated picture. The graph is not changed. With none, or with no
    model in it, the answers are the prior's.

    Raises:
        InputError: A file or box cannot be used.
        ModelError: A network or the stored model cannot be loaded.
    """
    if output:
        _check_output(output, image, depth)
    from affkg.ingest.networks import shared_networks

    # Loading the networks takes as long as Python's imports, and leaves the interpreter free for those.
    with ThreadPoolExecutor(1) as background:
        is_there = not isinstance(image, Path) or image.is_file()
        load = shared_networks(models, device).load_for_picture
        loading = background.submit(load, detector=depth is None and not boxes) if is_there else None
        from affkg.ingest.attributes.still import load_compiled_code, read_still

        load_compiled_code()
        model = load_model(graph.cypher) if graph else None
        learned = classifiers.load(graph) if graph else classifiers.Classifiers()
    if loading:
        loading.result()
    still = read_still(
        image,
        depth,
        intrinsics=intrinsics,
        depth_scale=depth_scale,
        aligned=aligned,
        boxes=boxes,
        models=models,
        device=device,
    )
    found = predictions(graph, model, _described(learned, still.activity.entities))
    if output:
        from affkg.kg.predict.drawing import annotate

        with atomic_write(output) as draft:
            annotate(still.color, found).save(draft)
    notes = list(still.warnings)
    if found and not model:
        notes.append(
            "Nothing has been trained, so these answers are the prior's: general knowledge of what such "
            "things afford. `affkg train` adds what your videos and labels show."
        )
    if blank := [prediction.object for prediction in found if not prediction.affordances]:
        notes.append(
            f"Nothing that the model goes by is known of {', '.join(blank)}, so there is no prediction."
        )
    return Predictions(found, notes)


def _check_output(output: Path, *inputs: object) -> None:
    if output.suffix.lower() not in _SUFFIXES:
        raise InputError(f"Cannot draw into {output}. Name a file that ends in {', '.join(_SUFFIXES)}.")
    refuse_overwriting([output], [file for file in inputs if isinstance(file, Path)])


def _described(learned: classifiers.Classifiers, entities: Sequence[Entity]) -> list[Entity]:
    """Return the objects, with their learned attributes beside the measured ones."""
    return [
        entity.model_copy(update={"attributes": (entity.attributes or {}) | learned.describe(entity)})
        for entity in entities
        if entity.kind == "object"
    ]


def _examples(
    learned: classifiers.Classifiers,
    table: Path,
    entries: list[LabelledRow],
    models: Path | None,
    device: Device,
    progress: Progress,
) -> list[Example]:
    """Return a table's examples, measuring the pictures that it names."""
    examples = {
        entry.line: replace(entry.example, attributes=bundle_joint_measures(entry.example.attributes))
        for entry in entries
    }
    pictures: dict[tuple[Path, Path | None, bool], list[LabelledRow]] = {}
    for entry in entries:
        if entry.image:
            pictures.setdefault((entry.image, entry.depth, entry.box is None), []).append(entry)
    for done, ((image, depth, whole), rows) in enumerate(pictures.items(), start=1):
        from affkg.ingest.attributes.still import read_still

        try:
            still = read_still(
                image, depth, boxes=[row.box for row in rows if row.box], models=models, device=device
            )
        except InputError as error:
            raise InputError(f"{table}: line {rows[0].line}: {error}") from error
        objects = _described(learned, still.activity.entities)
        if whole and len(objects) != 1:
            raise InputError(
                f"{table}: line {rows[0].line} has no box, and {len(objects)} objects were found. "
                "Give the box in the columns x0, y0, x1 and y1."
            )
        for entry, entity in zip(rows, objects * len(rows) if whole else objects, strict=True):
            example = examples[entry.line]
            examples[entry.line] = replace(
                example, attributes={**entity_evidence(entity), **example.attributes}
            )
        progress("Measuring the table's pictures", done, len(pictures))
    return list(examples.values())
