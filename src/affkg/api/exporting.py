"""The graph in other formats."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from affkg.api.session import File, Session

if TYPE_CHECKING:
    import networkx as nx
    from numpy.typing import NDArray

    from affkg.activity import Activity
    from affkg.kg.browser.visit import Visit
    from affkg.kg.export.job import Exported
    from affkg.kg.report.job import Reported


class ExportingMethods(Session):
    """Exports, the report and Neo4j Browser."""

    def export(
        self,
        path: File,
        videos: Sequence[str] = (),
        *,
        table: str | None = None,
        base: str | None = None,
        replace: bool = False,
    ) -> Exported:
        """Write the videos with these names or ids, or all, in the format that the path's suffix names.

        A file that is not an earlier export is written over only with `replace`.
        """
        from affkg.kg.export.job import check, export

        check(Path(path), table, base, replace=replace)
        return export(
            self.graph, Path(path), videos, table=table, base=base, replace=replace, progress=self._progress
        )

    def networkx(self, videos: Sequence[str] = ()) -> nx.MultiDiGraph:
        """Return what a GraphML export holds."""
        from affkg.kg.export.networks import to_networkx
        from affkg.kg.export.selection import select

        with select(self.graph, videos, self._progress) as selection:
            return to_networkx(selection)

    def embeddings(self, videos: Sequence[str] = ()) -> dict[str, NDArray[Any]]:
        """Return the arrays that an .npz export holds."""
        from affkg.kg.export.selection import select
        from affkg.kg.export.tables import Embeddings

        with select(self.graph, videos, self._progress) as selection:
            return Embeddings(selection).arrays()

    def activities(self, videos: Sequence[str] = ()) -> list[Activity]:
        """Return stored videos as activities."""
        from affkg.kg.export.activities import activities
        from affkg.kg.export.selection import select

        with select(self.graph, videos, self._progress) as selection:
            return list(activities(selection))

    def report(
        self, path: File = "affkg-report.html", videos: Sequence[str] = (), *, key_frames: bool = True
    ) -> Reported:
        """Write a web page of the videos with these names or ids, or all."""
        from affkg.kg.report.job import check, report

        check(Path(path))
        return report(self.graph, Path(path), videos, key_frames=key_frames, progress=self._progress)

    def browser(self, *, launch: bool = True) -> Visit:
        """Open Neo4j Browser, or without `launch` only return its address."""
        from affkg.kg.browser.visit import visit

        return visit(self.graph, launch=launch)
