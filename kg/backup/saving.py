"""`affkg db backup`: every node of affkg, and every link of theirs, into one file."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from affkg.errors import InputError
from affkg.kg.backup import file, foreign
from affkg.kg.backup.numbers import element_prefix
from affkg.kg.database.graph import Graph
from affkg.kg.database.schema import FORMAT
from affkg.kg.database.transaction import BATCH, Transaction, statement
from affkg.progress import Progress, no_progress

_RECORD_BYTES = 2**22
_NOTHING = file.pack({})


@dataclass(frozen=True)
class BackupContents:
    """What a backup holds."""

    videos: int
    nodes: int
    links: int


def check_target(path: Path, replace: bool) -> None:
    """Raise `InputError` if a backup to `path` would overwrite something unasked."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file's name, such as {path / 'graph.backup'}.")
    if path.exists() and not replace:
        raise InputError(f"{path} exists. Give another name, or add --replace to overwrite it.")


def backup(
    graph: Graph, path: Path, *, replace: bool = False, progress: Progress = no_progress
) -> BackupContents:
    """Write the whole graph to a file, whole or not at all. Writers wait meanwhile. Raises `InputError`."""
    check_target(path, replace)
    with graph.writing() as tx:
        (counts,) = tx.run(statement("count", __package__))
        if not counts["nodes"]:
            raise InputError("The graph is empty, so there is nothing to back up. Check AFFKG_HOME.")
        prefix = element_prefix(tx)
        with file.writing(path) as add:
            add(["graph", FORMAT, counts["videos"]])
            nodes = links = 0
            # In pages: after one large value, such as a long track, a statement reads every array as slowly.
            for page in tx.run(statement("pages", __package__), size=BATCH, prefix=prefix):
                records = tx.stream(statement("nodes", __package__), size=BATCH, prefix=prefix, **page)
                while (written := _write_batch(records, add))[0]:
                    nodes, links = nodes + written[0], links + written[1]
                progress("Backing up nodes", nodes, counts["nodes"])
            return BackupContents(counts["videos"], nodes, links + _write_foreign(tx, prefix, add))


def _write_batch(records: Iterator[Any], add: Callable[[list[Any]], object]) -> tuple[int, int]:
    """Write a batch of nodes by their labels, and their links by type. Return how many there are of each."""
    nodes: dict[tuple[str, ...], list[list[object]]] = defaultdict(list)
    links: dict[str, list[list[object]]] = defaultdict(list)
    size = 0
    for number, labels, properties, outgoing in records:
        packed = file.pack(properties)
        nodes[tuple(labels)].append([number, packed])
        for kind, end, values in outgoing:
            links[kind].append([number, end, file.pack(values) if values else _NOTHING])
        if (size := size + len(packed)) > _RECORD_BYTES:
            break
    for labels, rows in nodes.items():
        add(["nodes", list(labels), *map(list, zip(*rows, strict=True))])
    for kind, rows in links.items():
        add(["links", kind, *map(list, zip(*rows, strict=True))])
    return sum(map(len, nodes.values())), sum(map(len, links.values()))


def _write_foreign(tx: Transaction, prefix: str, add: Callable[[list[Any]], object]) -> int:
    others = foreign.read(tx, prefix)
    for node in others:
        add(["foreign", node])
    return sum(len(node["links"]) for node in others)
