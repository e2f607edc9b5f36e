"""`affkg db restore`: a backup in place of the graph, whole or not at all."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from affkg.errors import DatabaseError, InputError
from affkg.kg.backup import file, foreign
from affkg.kg.backup.numbers import element_prefix
from affkg.kg.backup.saving import BackupContents
from affkg.kg.database import staging
from affkg.kg.database.graph import Graph
from affkg.kg.database.schema import FORMAT
from affkg.kg.database.transaction import Row, filled, statement
from affkg.kg.server.local import LocalServer
from affkg.progress import Progress, no_progress


@dataclass(frozen=True)
class Restored(BackupContents):
    """What a restore brought back."""

    recreated: int
    """The user's own nodes that the graph links to and that the database lacked."""


def restore(graph: Graph, path: Path, *, replace: bool = False, progress: Progress = no_progress) -> Restored:
    """Make the graph that of a backup. Raises `InputError` if there is one already, unless `replace` is set.

    The file is checked whole first. After an interruption, the next command brings back the earlier graph.
    """
    contents, others = _verify(path)
    LocalServer(graph.workspace).expect_model()
    try:
        with graph.writing() as lock:
            step, prefix = partial(graph.step, lock), element_prefix(lock)
            with step() as tx:
                (present,) = tx.run(statement("count", __package__))
                if present["nodes"] and not replace:
                    raise InputError(
                        f"The database holds a graph already (videos: {present['videos']}). Add --replace to "
                        "overwrite it, or restore into another AFFKG_HOME."
                    )
                found, current = foreign.find(tx, others), foreign.read(tx, prefix)
            if present["nodes"]:
                progress("Setting the earlier graph aside", 0, 0)
            staging.set_aside(step)
            numbers = _load_nodes(step, prefix, path, contents, progress)
            _load_links(step, path, contents, numbers, progress)
            with step() as tx:
                recreated = foreign.relink(tx, others, found, current, numbers.element)
                staging.keep_new(tx)
    except Exception:
        with suppress(DatabaseError):  # what cannot be undone now, the next command undoes
            graph.recover()
        raise
    if present["nodes"]:
        progress("Deleting the earlier graph", 0, 0)
    graph.recover()
    return Restored(contents.videos, contents.nodes, contents.links, recreated)


def _verify(path: Path) -> tuple[BackupContents, list[Row]]:
    videos: int | None = None
    nodes, links, others = 0, 0, []
    for record in file.records(path):
        match record:
            case ["graph", int(version), *_] if version != FORMAT:
                raise InputError(
                    f"{path} holds a graph of format {version}, and this affkg reads format {FORMAT}. "
                    "Upgrade affkg."
                )
            case ["graph", int(), int(count)]:
                videos = count
            case ["nodes", list(labels), list(numbers), list()] if "Affkg" in labels:
                nodes += len(numbers)
            case ["links", str(), list(starts), list(), list()]:
                links += len(starts)
            case [
                "foreign",
                {"element": str(), "labels": list(), "properties": dict(), "links": list(linked)},
            ]:
                others.append(record[1])
                links += len(linked)
            case _:
                raise file.damaged(path)
    if videos is None or not nodes:
        raise file.damaged(path)
    return BackupContents(videos, nodes, links), others


class _NumberMap:
    """Which node each number of the backup has become. A dict of millions would take gigabytes."""

    def __init__(self, pairs: list[np.ndarray], prefix: str) -> None:
        self.prefix = prefix
        old, new = np.concatenate(pairs, axis=1)
        order = np.argsort(old)
        self._old, self._new = old[order], new[order]

    def translate(self, numbers: Sequence[int]) -> list[int]:
        """Return the nodes' new numbers, with -1 for one that a user's Cypher added during the backup."""
        places = np.searchsorted(self._old, numbers).clip(max=len(self._old) - 1)
        return list(np.where(self._old[places] == numbers, self._new[places], -1).tolist())

    def element(self, number: int) -> str:
        """Return the element id of the node that had this number."""
        return f"{self.prefix}{self.translate([number])[0]}"


def _load_nodes(
    step: staging.Step, prefix: str, path: Path, contents: BackupContents, progress: Progress
) -> _NumberMap:
    pairs, done = [], 0
    for _, labels, numbers, packed in (record for record in file.records(path) if record[0] == "nodes"):
        with step() as tx:
            create = filled(statement("create_nodes", __package__), Labels=labels)
            ((old, new),) = tx.stream(
                create, prefix=prefix, numbers=numbers, properties=[*map(file.unpack, packed)]
            )
        pairs.append(np.array([old, new], np.int64))
        progress("Restoring nodes", done := done + len(new), contents.nodes)
    if done != contents.nodes:  # another file has taken its name since the check
        raise file.damaged(path)
    return _NumberMap(pairs, prefix)


def _load_links(
    step: staging.Step, path: Path, contents: BackupContents, numbers: _NumberMap, progress: Progress
) -> None:
    done = 0
    for _, kind, starts, ends, packed in (record for record in file.records(path) if record[0] == "links"):
        with step() as tx:
            tx.run(
                filled(statement("create_links", __package__), TYPE=kind),
                prefix=numbers.prefix,
                starts=numbers.translate(starts),
                ends=numbers.translate(ends),
                properties=[*map(file.unpack, packed)],
            )
        progress("Restoring links", done := done + len(starts), contents.links)
