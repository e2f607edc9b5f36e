"""What the model says of the objects in one picture, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from affkg.activity import Entity
from affkg.kg.database.graph import Graph
from affkg.kg.predict.evidence import evidence
from affkg.kg.predict.examples import Attributes
from affkg.kg.predict.model import AttributeModel
from affkg.kg.predict.options import LIKELY
from affkg.kg.predict.statements import statement

_REASONS = 3
_LEAST_EFFECT = 0.01
_SIMILAR = 3


@dataclass(frozen=True)
class Reason:
    """An attribute that mattered."""

    attribute: str
    value: float | str | None
    """None for a vector, such as the appearance."""
    effect: float
    """The probability, less what it would be if this attribute alone were unknown."""


@dataclass(frozen=True)
class Chance:
    """How likely it is that an object affords a use."""

    affordance: str
    probability: float
    because: list[Reason]
    """The strongest first. Empty if the probability is just how common the affordance is."""


@dataclass(frozen=True)
class Similar:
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
    affordances: list[Chance]
    """Every affordance that the model knows, the likeliest first."""
    attributes: dict[str, float | str]
    similar: list[Similar]

    @property
    def likely(self) -> list[Chance]:
        """The affordances that it has more likely than not."""
        return [own for own in self.affordances if own.probability >= LIKELY]


def entity_evidence(entity: Entity) -> Attributes:
    """Return what the model reads of an entity in an activity."""
    values: dict[str, Any] = {name: own.value for name, own in (entity.attributes or {}).items()}
    return evidence(dict(entity) | values)


def predictions(graph: Graph, model: AttributeModel, entities: Sequence[Entity]) -> list[Prediction]:
    """Return a prediction for each object of a still picture."""
    if not entities:
        return []
    objects = [entity_evidence(entity) for entity in entities]
    probabilities, effects = model.probabilities(objects).tolist(), model.effects(objects).tolist()
    found = []
    for place, (entity, similar) in enumerate(zip(entities, _similar(graph, entities), strict=True)):
        plain = {name: own for name, own in objects[place].items() if isinstance(own, float | str)}
        chances = [
            Chance(name, round(probability, 3), _reasons(model, plain, effect))
            for name, probability, effect in zip(
                model.affordances, probabilities[place], effects[place], strict=True
            )
        ]
        chances.sort(key=lambda own: -own.probability)
        found.append(Prediction(entity.id, entity.track[0][1:], chances, plain, similar))
    return found


def _reasons(model: AttributeModel, values: dict[str, float | str], effects: list[float]) -> list[Reason]:
    reasons = [
        Reason(own.name, values.get(own.name), round(effect, 3))
        for own, effect in zip(model.attributes, effects, strict=True)
    ]
    reasons.sort(key=lambda own: -abs(own.effect))
    return [own for own in reasons[:_REASONS] if abs(own.effect) >= _LEAST_EFFECT]


def _similar(graph: Graph, entities: Sequence[Entity]) -> list[list[Similar]]:
    places = [place for place, entity in enumerate(entities) if entity.appearance]
    vectors = [entities[place].appearance for place in places]
    similar: list[list[Similar]] = [[] for _ in entities]
    for row in graph.cypher(statement("similar"), {"vectors": vectors, "count": _SIMILAR}):
        place, row["affordances"] = places[row.pop("place")], sorted(set(row["affordances"]))
        similar[place].append(Similar(**row))
    return similar
