"""Putting a graph of any size in place of another, so that an interruption leaves one of them whole.

The old nodes are shelved: their labels are swapped for one that nothing matches. A mark in the database says
how far the swap has come, and from it the next command either puts them back or deletes them.
"""

import json
import uuid
from collections.abc import Callable
from contextlib import AbstractContextManager

from affkg.kg.database.transaction import BATCH, Transaction, filled, statement

Step = Callable[[], AbstractContextManager[Transaction]]
"""Opens a transaction beside the one that holds the writers' lock."""
_SHELVED = "AffkgShelved"
_HUB = 200


def shelve(step: Step) -> None:
    """Set the graph aside. Until `keep_new`, whatever is written in its place counts for nothing."""
    _mark(step, begun=uuid.uuid4().hex, swap="shelving")
    with step() as tx:
        kinds = [row["labels"] for row in tx.run(statement("label_sets"))]
    # A node matches every subset of its labels, so the larger sets go first.
    for labels in sorted(kinds, key=len, reverse=True):
        _repeat(step, filled(statement("relabel"), Old=labels, New=_SHELVED + json.dumps(labels)))
    _mark(step, swap="loading")


def keep_new(tx: Transaction) -> None:
    """Let the new graph stand, once this transaction commits."""
    tx.run(statement("mark"), mark={"swap": "clearing"})


def tidy(step: Step, swap: str) -> None:
    """Undo a swap that has reached the stage `swap`, or finish it if the new graph stands."""
    if swap == "loading":
        _delete(step, "Affkg")
        _mark(step, swap="shelving")
    with step() as tx:
        shelves = [row["label"] for row in tx.run(statement("shelves"), prefix=f"{_SHELVED}[")]
    for shelf in shelves:
        if swap == "clearing":
            _delete(step, shelf)
        else:
            labels = json.loads(shelf.removeprefix(_SHELVED))
            _repeat(step, filled(statement("relabel"), Old=shelf, New=labels))


def _delete(step: Step, label: str) -> None:
    # A hub, such as a cluster, can have more links than a transaction holds.
    with step() as tx:
        hubs = [row["hub"] for row in tx.run(filled(statement("hubs"), Label=label), links=_HUB)]
    for hub in hubs:
        _repeat(step, statement("unlink_hub"), hub=hub)
    _repeat(step, filled(statement("delete_labelled"), Label=label))


def _repeat(step: Step, cypher: str, **parameters: str) -> None:
    done = BATCH
    while done == BATCH:
        with step() as tx:
            done = tx.run(cypher, batch=BATCH, **parameters)[0]["done"]


def _mark(step: Step, **mark: str) -> None:
    with step() as tx:
        tx.run(statement("mark"), mark=mark)
