"""Predictions for the objects in one picture, with their reasons and similar stored objects."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from affkg.activity import Entity
from affkg.kg.database.graph import Graph, statement
from affkg.kg.predict.evidence import evidence
from affkg.kg.predict.examples import Attributes
from affkg.kg.predict.joint import JointModel
from affkg.kg.predict.model import AttributeModel
from affkg.kg.predict.options import LIKELY

_MAX_REASONS = 3
_MIN_EFFECT = 0.01
"""A smaller change in probability is no reason."""
_MAX_SIMILAR = 3


@dataclass(frozen=True)
class Reason:
    """An attribute that mattered."""

    attribute: str
    value: float | str | None
    """None for a vector, such as the appearance."""
    effect: float
    """The probability, less what it would be if this attribute alone were unknown."""


@dataclass(frozen=True)
class AffordanceProbability:
    """How likely it is that an object affords a use."""

    affordance: str
    probability: float
    because: list[Reason]
    """The strongest first."""
    source: Literal["prior", "learned"]
    """`prior` if the answer is general knowledge, which nothing that was trained on has changed."""
    prior: float | None
    """The probability with no training. None for an affordance that the prior lacks."""


@dataclass(frozen=True)
class SimilarObject:
    """An object in the graph that looks like one in the picture."""

    object: str
    video: str
    similarity: float
    """The cosine of their appearances."""
    id: str
    affordances: list[str]
    """Those that were observed or stated."""


@dataclass(frozen=True)
class Prediction:
    """One object in a picture."""

    object: str
    box: tuple[float, ...]
    """x0, y0, x1, y1 in pixels."""
    affordances: list[AffordanceProbability]
    """The likeliest first. One of which only the base rate is known is left out."""
    attributes: dict[str, float | str]
    similar: list[SimilarObject]
    category: str | None
    """What it is, such as `mug`. None where that is unsure."""
    category_confidence: float | None

    @property
    def likely(self) -> list[AffordanceProbability]:
        """The affordances that it has more likely than not."""
        return [affordance for affordance in self.affordances if affordance.probability >= LIKELY]


def entity_evidence(entity: Entity) -> Attributes:
    """Return an activity's entity as the attributes that the model takes."""
    values: dict[str, Any] = {name: attribute.value for name, attribute in (entity.attributes or {}).items()}
    return evidence(dict(entity) | values)


def predictions(
    graph: Graph | None, model: AttributeModel | None, entities: Sequence[Entity]
) -> list[Prediction]:
    """Return a prediction for each object of a still picture. With no `model`, it is the prior's."""
    if not entities:
        return []
    objects, joint, untrained = [*map(entity_evidence, entities)], JointModel(model), JointModel()
    beliefs, effects, priors = joint.beliefs(objects), joint.effects(objects), untrained.beliefs(objects)
    similar = _similar(graph, entities) if graph else [[] for _ in entities]
    found = []
    for row, entity in enumerate(entities):
        scalars = {name: value for name, value in objects[row].items() if isinstance(value, float | str)}
        before = dict(zip(untrained.affordances, priors.probabilities[row].round(3).tolist(), strict=True))
        affordances = []
        for column in np.flatnonzero(beliefs.informed[row]):
            name, probability = joint.affordances[column], round(float(beliefs.probabilities[row, column]), 3)
            prior = before.get(name) if priors.informed[row].any() else None
            is_prior = prior is not None and abs(probability - prior) < _MIN_EFFECT
            because = _reasons(scalars, {key: float(effect[row, column]) for key, effect in effects.items()})
            affordances.append(
                AffordanceProbability(name, probability, because, "prior" if is_prior else "learned", prior)
            )
        affordances.sort(key=lambda affordance: -affordance.probability)
        box, category = entity.track[0][1:], (entity.category, entity.category_confidence)
        found.append(Prediction(entity.id, box, affordances, scalars, similar[row], *category))
    return found


def _reasons(values: dict[str, float | str], effects: dict[str, float]) -> list[Reason]:
    reasons = [Reason(name, values.get(name), round(effect, 3)) for name, effect in effects.items()]
    reasons.sort(key=lambda reason: (-abs(reason.effect), reason.attribute != "category"))
    # Where several attributes would each suffice, none has an effect of its own.
    return [reason for reason in reasons[:_MAX_REASONS] if abs(reason.effect) >= _MIN_EFFECT] or reasons[:1]


def _similar(graph: Graph, entities: Sequence[Entity]) -> list[list[SimilarObject]]:
    indices = [index for index, entity in enumerate(entities) if entity.appearance]
    vectors = [entities[index].appearance for index in indices]
    similar: list[list[SimilarObject]] = [[] for _ in entities]
    for row in graph.cypher(statement("similar", __package__), {"vectors": vectors, "count": _MAX_SIMILAR}):
        index, row["affordances"] = indices[row.pop("place")], sorted(set(row["affordances"]))
        similar[index].append(SimilarObject(**row))
    return similar
