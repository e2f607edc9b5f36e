"""Putting a graph of any size in place of another, so that an interruption leaves one of them whole.

The old nodes are set aside: their labels are swapped for one that nothing matches. The marker's `swap` says
how far that has come: `shelving` them, `loading` the new graph, or `clearing` the old one away. From it the
next command either puts them back or deletes them.
"""

import json
import uuid
from collections.abc import Callable
from contextlib import AbstractContextManager

from affkg.kg.database.transaction import BATCH, Transaction, filled, statement

Step = Callable[[], AbstractContextManager[Transaction]]
"""Opens a transaction that commits by itself, while another holds the write lock."""
_SET_ASIDE = "AffkgShelved"
_HUB_LINKS = 200
"""A node with more links loses them in batches, before it is deleted."""


def set_aside(step: Step) -> None:
    """Set the graph aside. Until `keep_new`, whatever is written in its place counts for nothing."""
    _mark(step, begun=uuid.uuid4().hex, swap="shelving")
    with step() as tx:
        kinds = [row["labels"] for row in tx.run(statement("label_sets"))]
    # A node matches every subset of its labels, so the larger sets go first.
    for labels in sorted(kinds, key=len, reverse=True):
        _run_until_done(step, filled(statement("relabel"), Old=labels, New=_SET_ASIDE + json.dumps(labels)))
    _mark(step, swap="loading")


def keep_new(tx: Transaction) -> None:
    """Let the new graph stand, once this transaction commits."""
    tx.run(statement("mark"), mark={"swap": "clearing"})


def finish_swap(step: Step, swap: str) -> None:
    """Undo a swap that has reached the stage `swap`, or finish it if the new graph stands."""
    if swap == "loading":
        _delete(step, "Affkg")
        _mark(step, swap="shelving")
    with step() as tx:
        staged = [row["label"] for row in tx.run(statement("staged_labels"), prefix=f"{_SET_ASIDE}[")]
    for label in staged:
        if swap == "clearing":
            _delete(step, label)
        else:
            labels = json.loads(label.removeprefix(_SET_ASIDE))
            _run_until_done(step, filled(statement("relabel"), Old=label, New=labels))


def _delete(step: Step, label: str) -> None:
    # A hub, such as a cluster, can have more links than a transaction holds.
    with step() as tx:
        hubs = [row["hub"] for row in tx.run(filled(statement("hubs"), Label=label), links=_HUB_LINKS)]
    for hub in hubs:
        _run_until_done(step, statement("unlink_hub"), hub=hub)
    _run_until_done(step, filled(statement("delete_labelled"), Label=label))


def _run_until_done(step: Step, cypher: str, **parameters: str) -> None:
    done = BATCH
    while done == BATCH:
        with step() as tx:
            done = tx.run(cypher, batch=BATCH, **parameters)[0]["done"]


def _mark(step: Step, **mark: str) -> None:
    with step() as tx:
        tx.run(statement("mark"), mark=mark)
