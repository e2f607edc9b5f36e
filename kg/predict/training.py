"""From examples to a calibrated model and its held-out scores. Needs no database."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from affkg.errors import InputError, suggestion
from affkg.kg.predict.calibration import Calibration
from affkg.kg.predict.encoding import encode, fit_attributes
from affkg.kg.predict.examples import Answer, Attributes, Example, Floats, Integers, folds
from affkg.kg.predict.exemplars import MOST_EXAMPLES, Exemplars, points
from affkg.kg.predict.model import AttributeModel, expanded
from affkg.kg.predict.options import (
    ENOUGH_GROUPS,
    FEWEST_GROUPS,
    NETWORKS,
    POWERS,
    TrainOptions,
    check_affordances,
)
from affkg.kg.predict.scores import Score
from affkg.kg.predict.structure import fit_network
from affkg.progress import Progress, silent

_DEFAULTS = TrainOptions()


class TooLittleError(InputError):
    """The examples teach nothing."""


@dataclass(frozen=True)
class Trained:
    """A model, and what cross-validation says of it."""

    model: AttributeModel
    scores: list[Score]
    examples: int
    groups: int
    rough: list[str]
    """The affordances that fewer than ten groups show."""
    skipped: list[str]
    """The affordances that too few groups show to learn them."""
    held_out: Floats
    """Each example's probabilities from the model that never saw its group."""


def train(
    examples: Sequence[Example], options: TrainOptions = _DEFAULTS, progress: Progress = silent
) -> Trained:
    """Cross-validate, calibrate on the held-out scores, and fit to all the examples.

    Raises `InputError` if nothing can be learned from them.
    """
    showing: dict[str, set[str]] = defaultdict(set)
    for example in examples:
        for name, answer in example.answers.items():
            showing[name].update([example.group] if answer == Answer.YES else [])
    names = sorted(name for name, shown in showing.items() if len(shown) >= FEWEST_GROUPS)
    objects = _chosen([example.attributes for example in examples], options.only)
    _check(objects, names, options)
    answers = np.array(
        [[own.answers.get(name, Answer.UNKNOWN) for name in names] for own in examples], np.intp
    )
    groups = np.unique([example.group for example in examples], return_inverse=True)[1]
    fold = folds(groups, answers == Answer.YES, options.folds)

    def fit(rows: Integers) -> AttributeModel:
        return _fit([objects[row] for row in rows], names, answers[rows], groups[rows], options.method)

    raw = np.zeros(answers.shape)
    for place in range(steps := int(fold.max()) + 1):
        progress("Training", place, steps + 1)
        held = np.flatnonzero(fold == place)
        raw[held] = fit(np.flatnonzero(fold != place)).scores([objects[row] for row in held])
    lines = [Calibration.fit(own, known) for own, known in zip(raw.T, answers.T, strict=True)]
    model = fit(np.arange(len(objects))).calibrated(lines)
    progress("Training", steps + 1, steps + 1)
    held_out = np.column_stack([line(own) for line, own in zip(lines, raw.T, strict=True)])
    return Trained(
        model,
        [Score.of(name, held_out[:, n], answers[:, n]) for n, name in enumerate(names)],
        len(examples),
        int(groups.max()) + 1,
        rough=[name for name in names if len(showing[name]) < ENOUGH_GROUPS],
        skipped=sorted(showing.keys() - set(names)),
        held_out=held_out,
    )


def _chosen(objects: list[Attributes], only: tuple[str, ...]) -> list[Attributes]:
    if not only:
        return objects
    known = sorted({name for own in objects for name, value in own.items() if value is not None})
    for name in only:
        if name not in known:
            raise InputError(
                f"No example has the attribute {name!r}{suggestion(name, known)}. "
                f"Choose from: {', '.join(known)}."
            )
    return [{name: own.get(name) for name in only} for own in objects]


def _check(objects: list[Attributes], names: list[str], options: TrainOptions) -> None:
    if not names:
        raise TooLittleError(
            f"Too little to learn from: of {len(objects)} examples, no {FEWEST_GROUPS} different objects "
            "share an affordance. Ingest more videos, or add labels with `affkg label OBJECT --affords NAME`."
        )
    if not fit_attributes(objects[:: 1 + len(objects) // MOST_EXAMPLES]):
        raise TooLittleError(
            f"The {len(objects)} examples differ in no attribute. Ingest the recordings again, "
            "so that their objects are measured, or add columns to the table."
        )
    check_affordances(len(names))
    if options.method not in NETWORKS and len(objects) > MOST_EXAMPLES:
        raise InputError(
            f"The method {options.method} takes at most {MOST_EXAMPLES:,} examples, and there are "
            f"{len(objects):,}. Choose the method network."
        )


def _fit(
    objects: list[Attributes], names: list[str], answers: Integers, groups: Integers, method: str
) -> AttributeModel:
    attributes = fit_attributes(objects)
    table, networks, exemplars = encode(attributes, objects), [], None
    if method in NETWORKS:
        table = expanded(attributes, table)
        networks = [fit_network(attributes, table, own, groups, method != "network") for own in answers.T]
    elif method in POWERS:
        exemplars = Exemplars.neighbours(points(attributes, table, len(objects)), answers, POWERS[method])
    else:
        exemplars = Exemplars.machines(points(attributes, table, len(objects)), answers)
    return AttributeModel(
        method=method,
        affordances=names,
        attributes=attributes,
        calibrations=[Calibration()] * len(names),
        networks=networks,
        exemplars=exemplars,
    )
