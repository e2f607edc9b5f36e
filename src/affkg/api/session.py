"""The connection that all methods of the knowledge base share."""

from __future__ import annotations

import threading
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

from affkg.ingest.options import ExtractOptions
from affkg.progress import Progress, no_progress

if TYPE_CHECKING:
    from affkg.kg.database.graph import Graph

File = str | PathLike[str]


def optional_path(file: File | None) -> Path | None:
    """Return a file as a path, and None as it is."""
    return None if file is None else Path(file)


class Session:
    """A workspace and its graph, which is connected when it is first used."""

    def __init__(self, workspace: Path | None = None, progress: Progress = no_progress) -> None:
        self._workspace, self._progress = workspace, progress
        self._graph: Graph | None = None
        self._connecting = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    @property
    def graph(self) -> Graph:
        """The connection to Neo4j."""
        from affkg.kg.store.graph import connect

        with self._connecting:
            if self._graph is None:
                self._graph = connect(self._workspace, self._progress)
            return self._graph

    def close(self) -> None:
        """Close the connection. The server stays up."""
        if self._graph is not None:
            self._graph.close()

    def _with_own_categories(self, options: ExtractOptions) -> ExtractOptions:
        """Return the options with this workspace's categories, unless they name a file of their own."""
        from affkg.categories.terms import user_file

        file = user_file(self._workspace)
        return replace(options, categories=file) if options.categories is None and file.exists() else options
