"""The graph in other formats."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from affkg.api.session import File, Session, optional_path
from affkg.errors import InputError
from affkg.progress import no_progress

if TYPE_CHECKING:
    import networkx as nx
    from numpy.typing import NDArray

    from affkg.activity import Activity
    from affkg.dataset import ExportedDataset
    from affkg.ingest.options import Device
    from affkg.ingest.source_video import SourceVideo
    from affkg.kg.browser.visit import Visit
    from affkg.kg.export.job import Exported
    from affkg.kg.report.job import Reported


class ExportingMethods(Session):
    """Exports, the frames of stored videos, the report and Neo4j Browser."""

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

    def export_dataset(
        self,
        folder: File,
        query: str | Sequence[Mapping[str, Any]],
        parameters: Mapping[str, Any] | None = None,
        *,
        margin_s: float = 0,
        every: int = 1,
        images: bool = True,
        masks: bool = True,
        device: Device = "auto",
        models: File | None = None,
    ) -> ExportedDataset:
        """Cut the segments that a query found out of their recordings, into a new folder with a manifest.

        Args:
            folder: One that is empty or does not exist.
            query: A named query, or the rows of any. A row needs a video, and times or frames.
            parameters: The named query's.
            margin_s: So much more is taken before and after each segment.
            every: One frame in so many is kept.
            images: Without them there is only the manifest.
            masks: Whether SAM outlines each stored box, on `device` and with the networks in `models`.
        """
        from affkg.dataset import DatasetOptions, write_dataset
        from affkg.kg.export.overwriting import check_new_folder
        from affkg.queries.catalogue import find_query

        options = DatasetOptions(margin_s, every, images, masks, device, optional_path(models))
        check_new_folder(Path(folder), "the data set")
        if isinstance(query, str):
            chosen = find_query(query, self._workspace)
            origin = {"query": chosen.name, "parameters": chosen.bind(**parameters or {})}
            rows, unknown = chosen.answer(self.graph, **parameters or {})
        else:
            origin, rows, unknown = {}, [dict(row) for row in query], None
        if not rows:
            raise InputError(
                f"The query found nothing, so no data set is written. {unknown or 'Widen the query.'}"
            )
        return write_dataset(self.graph, Path(folder), rows, origin, options, self._progress)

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

    def open_source(
        self, video: str, path: File | None = None, *, device: Device = "auto", models: File | None = None
    ) -> SourceVideo:
        """Open the recording of the video with this name or id, or its copy at `path`, to get frames from.

        `device` and `models` are for masks. Raises `SourceError` if the recording has moved or changed.
        """
        from affkg.ingest.source_video import SourceVideo, open_source

        _, activity = self._activity(video)
        recording = open_source(activity.video, optional_path(path))
        return SourceVideo(activity, recording, optional_path(models), device)

    def relocate(self, video: str, path: File) -> None:
        """Store the new path of a video's recording. Raises `SourceError` if another recording is there."""
        from affkg.files import source_text
        from affkg.ingest.source_video import open_source
        from affkg.kg.store.identity import find_one
        from affkg.kg.store.writing import write_video

        id_, activity = self._activity(video)
        open_source(activity.video, Path(path), every_frame=True)
        with self.graph.writing() as tx:
            write_video(tx, find_one(tx, id_)["id"], {"source": source_text(Path(path))})

    def _activity(self, video: str) -> tuple[str, Activity]:
        """Return the id and the activity of the one video with this name or id."""
        from affkg.kg.export.activities import activities
        from affkg.kg.export.selection import Selection
        from affkg.kg.store.identity import find_one

        with self.graph.writing() as tx:
            id_ = find_one(tx, video)["id"]
            return id_, next(activities(Selection(tx, [id_], no_progress)))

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
