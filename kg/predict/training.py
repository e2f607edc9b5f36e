"""From examples to a calibrated model and its held-out scores. Needs no database."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from affkg.errors import InputError, suggestion
from affkg.kg.predict.calibration import PlattScaling
from affkg.kg.predict.encoding import encode, fit_encoders
from affkg.kg.predict.examples import AffordanceLabel, Attributes, Example, Floats, Integers, folds
from affkg.kg.predict.instance_based import MAX_EXAMPLES, InstanceModel, points
from affkg.kg.predict.joining import join_with_prior
from affkg.kg.predict.model import UNTRAINED, AttributeModel, expanded
from affkg.kg.predict.options import (
    ENOUGH_GROUPS,
    FEWEST_GROUPS,
    NETWORKS,
    POWERS,
    TrainOptions,
    check_affordances,
)
from affkg.kg.predict.prior import category_shares
from affkg.kg.predict.scores import PredictionScore
from affkg.kg.predict.structure import fit_network
from affkg.progress import Progress, no_progress

_DEFAULTS = TrainOptions()


class TooLittleError(InputError):
    """There are too few examples to learn from, or they differ in nothing."""


@dataclass(frozen=True)
class TrainedModel:
    """A model, and what cross-validation says of it."""

    model: AttributeModel
    scores: list[PredictionScore]
    examples: int
    groups: int
    rough: list[str]
    """The affordances that fewer than ten groups show."""
    skipped: list[str]
    """The affordances that too few groups show to learn a network for them."""
    held_out: Floats
    """Each example's probabilities from the model that never saw its group."""


def train(
    examples: Sequence[Example], options: TrainOptions = _DEFAULTS, progress: Progress = no_progress
) -> TrainedModel:
    """Learn a network for each affordance that several groups show, and join them with the prior.

    Raises `InputError` if nothing can be learned from the examples.
    """
    showing: dict[str, set[str]] = defaultdict(set)
    for example in examples:
        for name, answer in example.answers.items():
            showing[name].update([example.group] if answer == AffordanceLabel.YES else [])
    every = sorted(showing)
    names = [name for name in every if len(showing[name]) >= FEWEST_GROUPS]
    whole = [example.attributes for example in examples]
    objects, shares = _chosen(whole, options.only), None if options.only else category_shares(whole)
    try:
        _check(objects, names, options)
    except TooLittleError:
        if shares is None or not (shares.any() and every):
            raise
        names = []  # the categories' counts need no more than one example
    check_affordances(len(every if shares is not None and shares.any() else names))
    all_answers = np.array(
        [[example.answers.get(name, AffordanceLabel.UNKNOWN) for name in every] for example in examples],
        np.intp,
    )
    answers = all_answers[:, [every.index(name) for name in names]]
    groups = np.unique([example.group for example in examples], return_inverse=True)[1]
    model, held_out, fold = UNTRAINED, np.zeros(answers.shape), np.zeros_like(groups)
    if names:
        fold = folds(groups, answers == AffordanceLabel.YES, options.folds)
        model, held_out = _cross_validated(objects, names, answers, groups, fold, options.method, progress)
    if shares is None:
        model = model.model_copy(update={"uses_prior": False})
    else:
        model, held_out = join_with_prior(model, held_out, objects, shares, all_answers, every, fold)
    return TrainedModel(
        model,
        [PredictionScore.of(name, held_out[:, n], answers[:, n]) for n, name in enumerate(names)],
        len(examples),
        int(groups.max()) + 1,
        rough=[name for name in names if len(showing[name]) < ENOUGH_GROUPS],
        skipped=sorted(showing.keys() - set(names)),
        held_out=held_out,
    )


def _cross_validated(
    objects: list[Attributes],
    names: list[str],
    answers: Integers,
    groups: Integers,
    fold: Integers,
    method: str,
    progress: Progress,
) -> tuple[AttributeModel, Floats]:
    """Return the model of all examples, calibrated on held-out scores, and the held-out probabilities."""

    def fit(rows: Integers) -> AttributeModel:
        return _fit([objects[row] for row in rows], names, answers[rows], groups[rows], method)

    raw = np.zeros(answers.shape)
    for index in range(steps := int(fold.max()) + 1):
        progress("Training", index, steps + 1)
        held = np.flatnonzero(fold == index)
        raw[held] = fit(np.flatnonzero(fold != index)).scores([objects[row] for row in held])
    scalings = [PlattScaling.fit(column, known) for column, known in zip(raw.T, answers.T, strict=True)]
    model = fit(np.arange(len(objects))).calibrated(scalings)
    progress("Training", steps + 1, steps + 1)
    return model, np.column_stack([scaling(column) for scaling, column in zip(scalings, raw.T, strict=True)])


def _chosen(objects: list[Attributes], only: tuple[str, ...]) -> list[Attributes]:
    """Return the attributes that the networks get. The image embedding counts through the prior."""
    objects = [{name: values[name] for name in values if name != "image_embedding"} for values in objects]
    if not only:
        return objects
    known = sorted({name for values in objects for name, value in values.items() if value is not None})
    for name in only:
        if name not in known:
            raise InputError(
                f"No example has the attribute {name!r}{suggestion(name, known)}. "
                f"Choose from: {', '.join(known)}."
            )
    return [{name: values.get(name) for name in only} for values in objects]


def _check(objects: list[Attributes], names: list[str], options: TrainOptions) -> None:
    if not names:
        raise TooLittleError(
            f"Too little to learn from: of {len(objects)} examples, no {FEWEST_GROUPS} different objects "
            "share an affordance. Ingest more videos, or add labels with `affkg label OBJECT --affords NAME`."
        )
    if not fit_encoders(objects[:: 1 + len(objects) // MAX_EXAMPLES]):
        raise TooLittleError(
            f"The {len(objects)} examples differ in no attribute. Ingest the recordings again, "
            "so that their objects are measured, or add columns to the table."
        )
    if options.method not in NETWORKS and len(objects) > MAX_EXAMPLES:
        raise InputError(
            f"The method {options.method} takes at most {MAX_EXAMPLES:,} examples, and there are "
            f"{len(objects):,}. Choose the method network."
        )


def _fit(
    objects: list[Attributes], names: list[str], answers: Integers, groups: Integers, method: str
) -> AttributeModel:
    attributes = fit_encoders(objects)
    table, networks, instances = encode(attributes, objects), [], None
    if method in NETWORKS:
        table = expanded(attributes, table)
        networks = [
            fit_network(attributes, table, column, groups, method != "network") for column in answers.T
        ]
    elif method in POWERS:
        instances = InstanceModel.fit_neighbours(
            points(attributes, table, len(objects)), answers, POWERS[method]
        )
    else:
        instances = InstanceModel.fit_svms(points(attributes, table, len(objects)), answers)
    return AttributeModel(
        method=method,
        affordances=names,
        attributes=attributes,
        calibrations=[PlattScaling()] * len(names),
        networks=networks,
        instances=instances,
    )
