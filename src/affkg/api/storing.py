"""Putting videos and labels into the graph, and taking them out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from affkg.api.session import File, Session, optional_path
from affkg.errors import InputError
from affkg.ingest.options import ExtractOptions

if TYPE_CHECKING:
    from affkg.activity import Activity
    from affkg.batch import Outcome
    from affkg.ingest.recordings import Frames, Playback
    from affkg.kg.backup.restoring import Restored
    from affkg.kg.backup.saving import BackupContents
    from affkg.kg.store.names import Named

_DEFAULTS = ExtractOptions()


class StoringMethods(Session):
    """Ingest, labels and backups."""

    def ingest(
        self,
        *sources: File | Activity | Frames | Playback,
        options: ExtractOptions = _DEFAULTS,
        jobs: int | None = None,
        ray: str | None = None,
        again: bool = False,
        overlay: File | None = None,
        each: Callable[[Outcome], object] = lambda outcome: None,
        check: bool = True,
    ) -> list[Outcome]:
        """Store recordings, activity files and folders of them, and then frames and activities in memory.

        `overlay` is an MP4 file to draw one recording into, or a folder that gets a film for each on disk.
        After a bad file the rest go on. Then, unless `check` is False, `InputError` is raised.
        """
        from affkg import batch
        from affkg.activity import Activity
        from affkg.api.standalone import extract
        from affkg.ingest import inputs
        from affkg.kg.store.videos import store

        paths = [Path(source) for source in sources if isinstance(source, str | PathLike)]
        in_memory = [source for source in sources if not isinstance(source, str | PathLike)]
        overlay, options = optional_path(overlay), self._with_own_categories(options)
        batch.check(jobs, ray, overlay)
        if overlay and in_memory and (len(sources) > 1 or isinstance(in_memory[0], Activity)):
            raise InputError(
                "An overlay needs recordings on disk, or one recording in memory by itself. "
                "Ingest the activities and other frames in a call of their own."
            )
        if paths and not in_memory and self._graph is None and not any(map(inputs.exists, paths)):
            inputs.find_inputs(paths[0])  # raises, before Neo4j is fetched and started
        outcomes = batch.ingest(
            self.graph, paths, options, self._progress, each=each, jobs=jobs, ray=ray, again=again,
            overlay=overlay
        )  # fmt: skip
        for source in in_memory:
            if not isinstance(source, Activity):
                source = extract(source, options, overlay=overlay, progress=self._progress)
            stored = store(self.graph, source)
            outcomes.append(batch.Outcome(Path(source.video.name), stored, overlay=overlay))
            each(outcomes[-1])
        if check and (errors := [outcome.error for outcome in outcomes if outcome.error]):
            raise InputError(f"{len(errors)} of {len(outcomes)} inputs failed. The first: {errors[0]}")
        return outcomes

    def story(self, video: str) -> list[str]:
        """Return what `affkg ingest` says of the video with this id."""
        from affkg.kg.story import story

        return story(self.graph, video)

    def remove(self, video: str) -> tuple[str, str]:
        """Delete the video with this name or id, and all that came from it. Return its id and name."""
        from affkg.kg.store.videos import remove

        return remove(self.graph, video)

    def label(
        self,
        target: str,
        name: str | None = None,
        *,
        video: str | None = None,
        iri: str | None = None,
        node: str | None = None,
        affords: Sequence[str] = (),
        not_affords: Sequence[str] = (),
        material: str | None = None,
        shape: str | None = None,
        forget: Sequence[str] = (),
    ) -> Named:
        """Name an object, a graphlet or a cluster, or state facts about an object.

        `forget=["name"]` takes a name back.
        """
        from affkg.kg.store.names import annotate

        return annotate(
            self.graph, target, name, video=video, iri=iri, node=node, affords=affords,
            not_affords=not_affords, material=material, shape=shape, forget=forget
        )  # fmt: skip

    def backup(self, path: File, *, replace: bool = False) -> BackupContents:
        """Write the whole graph to one file, over an existing one only with `replace`."""
        from affkg.kg.backup.saving import backup, check_target

        check_target(Path(path), replace)
        return backup(self.graph, Path(path), replace=replace, progress=self._progress)

    def restore(self, path: File, *, replace: bool = False) -> Restored:
        """Bring back the graph of a backup, over an existing one only with `replace`."""
        from affkg.kg.backup.file import records
        from affkg.kg.backup.restoring import restore

        next(records(Path(path)))  # refuses another kind of file
        return restore(self.graph, Path(path), replace=replace, progress=self._progress)
