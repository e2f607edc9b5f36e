"""Keeping what is inferred of objects right as videos come and go. Both join the store's transaction."""

from collections.abc import Sequence

from affkg.activity import Entity
from affkg.kg import ids
from affkg.kg.predict.sameness import link
from affkg.kg.predict.statements import statement
from affkg.kg.predict.stored import load_model, read_objects, write_predictions
from affkg.kg.store.graph import Transaction


def infer(tx: Transaction, video: str, entities: Sequence[Entity]) -> None:
    """Link a video's objects to their other sightings, and with a model predict their affordances."""
    link(tx, [ids.entity_id(video, own.id) for own in entities if own.appearance], video)
    if model := load_model(lambda text, values: tx.run(text, **values)):
        write_predictions(tx, model, read_objects(tx, ids.entity_id(video, "")))


def retract(tx: Transaction, video: str) -> None:
    """Undo `infer`, and link anew the sightings that were joined through this video."""
    for follower in tx.run(statement("release"), prefix=ids.entity_id(video, "")):
        link(tx, [follower["id"]], video)
