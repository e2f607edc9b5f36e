"""Which inputs are already stored, told from their files' sizes and times without reading them."""

import os
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Self

from affkg.errors import DatabaseError
from affkg.files import walk
from affkg.ingest.inputs import is_activity_file, option_files, source_files
from affkg.ingest.options import ExtractOptions
from affkg.kg import ids
from affkg.kg.database.graph import Graph
from affkg.kg.database.transaction import BATCH, Row, statement
from affkg.kg.store.videos import Stored

_NOTED_EVERY_S = 2.0
"""Notes are written together, as a transaction for each would slow the storing of activity files."""


class IngestLog:
    """The graph's notes of which files, with which options, gave which analysis of which video."""

    def __init__(self, graph: Graph, paths: Iterable[Path], options: ExtractOptions) -> None:
        """Look at the inputs before they are read, so that one that changes meanwhile is read again."""
        self._graph, self._unwritten, self._written = graph, list[Row](), time.monotonic()
        file_facts = cache(_file_facts)  # a data set's episodes share their files
        self._notes = {path: _note(path, options, file_facts) for path in paths}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind is None or not issubclass(kind, DatabaseError):
            self._flush()

    def stored(self) -> dict[Path, Stored]:
        """Return the inputs whose video is still stored as it was made from them."""
        notes, found = list(self._notes.values()), dict[str, Stored]()
        for start in range(0, len(notes), BATCH):
            rows = self._graph.cypher(
                statement("find_sources", __package__), {"rows": notes[start : start + BATCH]}
            )
            found |= {row["id"]: Stored(row["video"], row["name"], "unchanged", []) for row in rows}
        return {path: found[note["id"]] for path, note in self._notes.items() if note["id"] in found}

    def add(self, path: Path, video: str, fingerprint: str) -> None:
        """Note that an input has been stored."""
        self._unwritten.append(self._notes[path] | {"video": video, "analysis": fingerprint})
        if time.monotonic() - self._written > _NOTED_EVERY_S:
            self._flush()

    def _flush(self) -> None:
        """Write the notes. One that is lost only has its input read again."""
        if self._unwritten:
            with self._graph.writing() as tx:
                tx.run_batches(statement("sources", __package__), self._unwritten)
        self._unwritten, self._written = [], time.monotonic()


def _file_facts(path: Path) -> list[str]:
    """Return the name, size and times of each file at or under a path. No copy can forge the change time."""
    return [
        f"{name} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        for name, status in walk(path.absolute())
    ]


def _note(path: Path, options: ExtractOptions, file_facts: Callable[[Path], list[str]] = _file_facts) -> Row:
    chosen, files = {}, source_files(path)
    if not is_activity_file(path):
        usual = _choices(ExtractOptions())  # left out, so that a release's new option changes no note
        chosen = {key: repr(value) for key, value in _choices(options).items() if value != usual[key]}
        files += option_files(replace(options, categories=None))
    facts = sorted(fact for file in files for fact in file_facts(file))
    return {"id": f"source:{ids.digest(os.path.realpath(path), chosen)}", "files": ids.digest(facts)}


def _choices(options: ExtractOptions) -> Row:
    """Return the options that decide what an analysis holds. Categories are chosen anew without one."""
    return {
        key: value
        for key, value in (vars(options) | vars(options.read)).items()
        if key not in ("read", "device", "categories")
    }
