"""Keeping what is inferred of objects right as videos come and go. Both join the store's transaction."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from affkg.activity import Entity
from affkg.kg import ids
from affkg.kg.database.graph import Graph, Transaction
from affkg.kg.matching.same_as import link, lookalikes
from affkg.kg.predict.statements import statement
from affkg.kg.predict.stored import load_model, read_objects, write_predictions


@contextmanager
def inferring(graph: Graph, tx: Transaction, video: str, entities: Sequence[Entity]) -> Iterator[None]:
    """Link the objects that the block writes to their other sightings, and predict their affordances.

    The search for lookalikes takes as long as the writing and needs none of it, so it runs meanwhile.
    """
    objects = [
        {"id": ids.entity_id(video, own.id), "appearance": own.appearance}
        for own in entities
        if own.appearance
    ]
    with ThreadPoolExecutor(1) as pool:
        alike = pool.submit(lookalikes, graph.committed, objects, video)
        yield
    link(tx, alike.result())
    if model := load_model(tx.read):
        write_predictions(tx, model, read_objects(tx, ids.entity_id(video, "")))


def retract(tx: Transaction, video: str) -> None:
    """Undo `inferring`, and link anew the sightings that were joined through this video."""
    for follower in tx.run(statement("release"), prefix=ids.entity_id(video, "")):
        link(tx, lookalikes(tx.read, [follower], video))
