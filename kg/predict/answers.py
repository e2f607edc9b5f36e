"""Predictions for the objects in one picture, with their reasons and similar stored objects."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from affkg.activity import Entity
from affkg.kg.database.graph import Graph, statement
from affkg.kg.predict.evidence import evidence
from affkg.kg.predict.examples import Attributes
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
    """The strongest first. Empty if the probability is just how common the affordance is."""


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
    """Every affordance that the model knows, the likeliest first."""
    attributes: dict[str, float | str]
    similar: list[SimilarObject]

    @property
    def likely(self) -> list[AffordanceProbability]:
        """The affordances that it has more likely than not."""
        return [affordance for affordance in self.affordances if affordance.probability >= LIKELY]


def entity_evidence(entity: Entity) -> Attributes:
    """Return an activity's entity as the attributes that the model takes."""
    values: dict[str, Any] = {name: attribute.value for name, attribute in (entity.attributes or {}).items()}
    return evidence(dict(entity) | values)


def predictions(graph: Graph, model: AttributeModel, entities: Sequence[Entity]) -> list[Prediction]:
    """Return a prediction for each object of a still picture."""
    if not entities:
        return []
    objects = [entity_evidence(entity) for entity in entities]
    probabilities, effects = model.probabilities(objects).tolist(), model.effects(objects).tolist()
    found = []
    for index, (entity, similar) in enumerate(zip(entities, _similar(graph, entities), strict=True)):
        scalars = {name: value for name, value in objects[index].items() if isinstance(value, float | str)}
        affordances = [
            AffordanceProbability(name, round(probability, 3), _reasons(model, scalars, effect))
            for name, probability, effect in zip(
                model.affordances, probabilities[index], effects[index], strict=True
            )
        ]
        affordances.sort(key=lambda affordance: -affordance.probability)
        found.append(Prediction(entity.id, entity.track[0][1:], affordances, scalars, similar))
    return found


def _reasons(model: AttributeModel, values: dict[str, float | str], effects: list[float]) -> list[Reason]:
    reasons = [
        Reason(encoder.name, values.get(encoder.name), round(effect, 3))
        for encoder, effect in zip(model.attributes, effects, strict=True)
    ]
    reasons.sort(key=lambda reason: -abs(reason.effect))
    return [reason for reason in reasons[:_MAX_REASONS] if abs(reason.effect) >= _MIN_EFFECT]


def _similar(graph: Graph, entities: Sequence[Entity]) -> list[list[SimilarObject]]:
    indices = [index for index, entity in enumerate(entities) if entity.appearance]
    vectors = [entities[index].appearance for index in indices]
    similar: list[list[SimilarObject]] = [[] for _ in entities]
    for row in graph.cypher(statement("similar", __package__), {"vectors": vectors, "count": _MAX_SIMILAR}):
        index, row["affordances"] = indices[row.pop("place")], sorted(set(row["affordances"]))
        similar[index].append(SimilarObject(**row))
    return similar
