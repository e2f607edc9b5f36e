"""Keeping what is inferred of objects right as videos come and go. Both join the store's transaction."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from affkg.activity import Entity
from affkg.kg.database.graph import Graph, Transaction
from affkg.kg.matching.links import find_lookalikes, link_sightings, unlink_sightings
from affkg.kg.predict.stored import predict_video, retract_predictions


@contextmanager
def inferring(graph: Graph, tx: Transaction, video: str, entities: Sequence[Entity]) -> Iterator[None]:
    """Link the objects that the block writes to their other sightings, and predict their affordances.

    The search for lookalikes takes as long as the writing and needs none of it, so it runs meanwhile.
    """
    with ThreadPoolExecutor(1) as pool:
        alike = pool.submit(find_lookalikes, graph.committed, video, entities)
        yield
    link_sightings(tx, alike.result())
    predict_video(tx, video)


def retract(tx: Transaction, video: str) -> None:
    """Undo `inferring`, and link anew the sightings that were joined through this video."""
    unlink_sightings(tx, video)
    retract_predictions(tx, video)
