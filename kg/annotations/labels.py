"""What a user states about an entity: its IRI, its node, its material and shape, and what it affords."""

from collections.abc import Iterable, Mapping, Sequence

from affkg.activity import Activity, Labels
from affkg.kg import ids
from affkg.kg.database.transaction import Row, Transaction, statement

_ATTRIBUTES = ("material", "shape")
PROPERTIES = ("name", "iri", *_ATTRIBUTES)
"""The labels that are properties of the entity."""


def read(tx: Transaction, video: str) -> dict[str, Labels]:
    """Return the labels of those of a video's entities that have any, by stored id."""
    found = {
        row["entity"]["id"]: of_entity(**row)
        for row in tx.run(statement("read_labels", __package__), video=video)
    }
    return {entity: labels for entity, labels in found.items() if labels != Labels()}


def of_entity(entity: Row, affords: Iterable[tuple[str, bool]]) -> Labels:
    """Return the labels among an entity's properties, unchecked, since a user's Cypher may have set them."""
    values = {key: entity[key] for key in _ATTRIBUTES if entity.get(f"{key}_source") == "user"}
    if entity["name"] != ids.entity_name(entity["id"]) and not entity.get("name_source"):
        values["name"] = entity["name"]
    return Labels.model_construct(**values, iri=entity.get("iri"), affords=dict(sorted(affords)) or None)


def _properties(values: Row) -> Row:
    """Return what to set on an entity for some of its labels. None takes one away."""
    properties = dict(values) | ({"name_source": None} if "name" in values else {})
    for key in values.keys() & _ATTRIBUTES:
        properties |= {f"{key}_source": values[key] and "user", f"{key}_confidence": values[key] and 1.0}
    return properties


def write(tx: Transaction, stated: Mapping[str, Labels]) -> None:
    """Add labels to entities, by stored id, in place of any that say otherwise."""
    rows = [
        {
            "id": entity,
            "properties": _properties({key: value for key in PROPERTIES if (value := getattr(labels, key))}),
            "affords": [{"name": name, "does": does} for name, does in (labels.affords or {}).items()],
        }
        for entity, labels in stated.items()
    ]
    tx.run_batches(statement("labels", __package__), rows)
    share_names(tx, [entity for entity, labels in stated.items() if labels.name])


def forget(tx: Transaction, entity: str, what: Iterable[str]) -> None:
    """Take back labels: each of `what` is one of `PROPERTIES`, or the name of an affordance."""
    what = list(what)
    first = {"name": ids.entity_name(entity)}
    properties = _properties({key: first.get(key) for key in PROPERTIES if key in what})
    tx.run(statement("forget_labels", __package__), id=entity, properties=properties, affordances=what)
    share_names(tx, [entity] if "name" in what else [])


def share_names(tx: Transaction, entities: Sequence[str]) -> None:
    """Pass the user's name along `SAME_AS` to the unnamed sightings of these entities, or take it back."""
    if entities:
        tx.run(statement("share_names", __package__), ids=list(entities))


def in_words(labels: Labels) -> dict[str, str]:
    """Return each label in words, under the name by which `forget` knows it."""
    words = {key: f"{key} {value}" for key in PROPERTIES if (value := getattr(labels, key))}
    words |= {"name": labels.name} if labels.name else {}
    return {name: name if does else f"not {name}" for name, does in (labels.affords or {}).items()} | words


def name_graphlets(tx: Transaction, names: Mapping[str, str | None]) -> None:
    """Set the user's name of graphlets, by id. None takes it away."""
    tx.run(statement("name", __package__), rows=[{"id": id_, "name": name} for id_, name in names.items()])


def write_from_activity(tx: Transaction, video: str, activity: Activity) -> None:
    """Give a stored video's entities its activity's labels, but leave what the user has stated here."""
    if not activity.labels:
        return
    stated = read(tx, video)
    write(tx, {ids.entity_id(video, name): labels for name, labels in activity.labels.items()})
    write(tx, stated)
