"""A method for each thing that a user can do with the graph.

Each checks its arguments before it connects, and imports its libraries only when it is called.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from affkg.errors import InputError
from affkg.ingest.options import Device, ExtractOptions
from affkg.kg.learn.options import LearnOptions
from affkg.kg.predict.options import TrainOptions
from affkg.progress import Progress, no_progress

if TYPE_CHECKING:
    import networkx as nx
    import numpy as np
    from numpy.typing import NDArray

    from affkg.activity import Activity
    from affkg.api.prediction import Predictions, Training
    from affkg.batch import Outcome
    from affkg.ingest.recordings import Frames, Playback
    from affkg.kg.backup.restoring import Restored
    from affkg.kg.backup.saving import BackupContents
    from affkg.kg.browser.visit import Visit
    from affkg.kg.database.graph import Graph, Row
    from affkg.kg.evaluate.job import Evaluation
    from affkg.kg.export.job import Exported
    from affkg.kg.learn.job import Learned
    from affkg.kg.report.job import Reported
    from affkg.kg.store.names import Named
    from affkg.queries.catalogue import Query
    from affkg.queries.derive import Derived

File = str | PathLike[str]
_DEFAULTS = ExtractOptions()
_USUAL_QUERIES = ("objects", "affordances", "entities", "timeline")


def connect(workspace: File | None = None, progress: Progress = no_progress) -> KnowledgeBase:
    """Open the graph of `NEO4J_URI`, or else the workspace's own, starting its Neo4j if need be.

    Given a `workspace`, open that one's, whatever the environment says. `progress` hears of all long work.
    """
    return KnowledgeBase(_path(workspace), progress).open()


@dataclass(frozen=True)
class QueryAnswer:
    """A named query's rows, and what a person should know about them."""

    rows: list[Row]
    notes: list[str]


class KnowledgeBase:
    """affkg's graph. It connects when it is first used, and threads may share it.

    Every method raises `AffkgError` for what a user can put right.
    """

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

    def open(self, *, warm_up: bool = False) -> Self:
        """Connect now. With `warm_up`, have the usual queries planned, so that first answers are quick."""
        graph = self.graph
        for name in _USUAL_QUERIES if warm_up else ():
            self.find_query(name).warm_plan_cache(graph)
        return self

    def close(self) -> None:
        """Close the connection. The server stays up."""
        if self._graph is not None:
            self._graph.close()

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
        overlay = _path(overlay)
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

    def learn(
        self, cut: float | str | None = None, *, preset: str = LearnOptions.preset, seed: int = 0
    ) -> Learned:
        """Embed every interaction with graph2vec, and cluster them."""
        from affkg.kg.learn.job import learn

        options = LearnOptions(cut, seed, preset)
        return learn(self.graph, options, self._progress)

    def recut(self, cut: float | str | None = None) -> Learned:
        """Cluster the stored embeddings again, as `affkg learn --no-train` does."""
        from affkg.kg.learn.job import recut

        options = LearnOptions(cut)
        return recut(self.graph, options.cut)

    def derive(self, drop: Sequence[str] = ()) -> Derived:
        """Search the stored videos with the affordance patterns that are new or changed.

        `drop` names affordances whose observations are taken out, whoever's pattern found them.
        """
        from affkg.queries.derive import derive

        return derive(self.graph, drop=drop, progress=self._progress)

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

    def queries(self) -> dict[str, Query]:
        """Return the named queries: affkg's, and those in this workspace."""
        from affkg.queries.catalogue import queries

        return queries(self._workspace)

    def query_problems(self) -> list[str]:
        """Return what is wrong with each of the workspace's query files that cannot be read."""
        from affkg.queries.catalogue import user_queries

        return list(user_queries(self._workspace).bad.values())

    def query_folder(self) -> Path:
        """Return the folder of the workspace's query files."""
        from affkg.queries.files import user_folder

        return user_folder(self._workspace)

    def find_query(self, name: str) -> Query:
        """Return the named query: its title, its parameters and its Cypher."""
        from affkg.queries.catalogue import find_query

        return find_query(name, self._workspace)

    def affordance_names(self) -> list[str]:
        """Return the affordances that have a pattern: affkg's, and those in this workspace."""
        from affkg.queries.patterns import patterns

        return list(patterns(self._workspace))

    def query(self, name: str, /, **parameters: Any) -> list[Row]:
        """Return a named query's rows."""
        return self.find_query(name).run(self.graph, **parameters)

    def answer(self, name: str, /, **parameters: Any) -> QueryAnswer:
        """Return a named query's rows, with notes on why there are none or why they may be out of date."""
        from affkg.queries.derive import count_outdated_videos

        query = self.find_query(name)
        query.bind(**parameters)
        rows, unknown_name = query.answer(self.graph, **parameters)
        notes = []
        if "AFFORDS" in query.cypher and (videos := count_outdated_videos(self.graph)):
            notes.append(
                f"Stored videos not yet searched for a new or changed affordance: {videos}. Run: affkg derive"
            )
        if not rows and (advice := unknown_name or query.if_empty):
            notes.append(advice)
        return QueryAnswer(rows, notes)

    def cypher(
        self, text: str, values: Mapping[str, Any] | None = None, /, *, write: bool = False, **parameters: Any
    ) -> list[Row]:
        """Return a statement's rows. The server refuses changes unless `write` is set.

        Its parameters are the keywords, and the items of `values`, which may have any name.
        """
        return self.graph.cypher(text, {**(values or {}), **parameters}, write=write)

    def evaluate(self, labels: File, *, complete: bool = False, baselines: bool = False) -> Evaluation:
        """Score the clusters and the named affordances against a CSV file of labels."""
        from affkg.kg.evaluate.job import evaluate
        from affkg.kg.evaluate.labels import read_labels

        truth = read_labels(Path(labels))
        return evaluate(self.graph, truth, complete=complete, compare=baselines)

    def train(
        self,
        *,
        table: File | None = None,
        examples: File | None = None,
        method: str = TrainOptions.method,
        folds: int = TrainOptions.folds,
        only: Sequence[str] = (),
        hold_out: Literal["object", "video"] = TrainOptions.hold_out,
        features: str = "default",
        models: File | None = None,
        device: Device = "auto",
    ) -> Training:
        """Train the attribute model, from the graph or from a labelled `table`, and store it in the graph."""
        from affkg.api.prediction import train

        options = TrainOptions(method=method, folds=folds, only=tuple(only), hold_out=hold_out)
        return train(
            self.graph, options, table=_path(table), examples=_path(examples), features=features,
            models=_path(models), device=device, progress=self._progress
        )  # fmt: skip

    def predict(
        self,
        image: File | NDArray[np.uint8],
        depth: File | NDArray[np.generic] | None = None,
        *,
        boxes: Sequence[Sequence[float]] = (),
        intrinsics: str | Sequence[float] | None = None,
        depth_scale: float | None = None,
        aligned: bool = False,
        output: File | None = None,
        models: File | None = None,
        device: Device = "auto",
    ) -> Predictions:
        """Say what can be done with the objects in one picture: a file, or an RGB array."""
        from affkg.api.prediction import predict

        return predict(
            self.graph,
            Path(image) if isinstance(image, str | PathLike) else image,
            Path(depth) if isinstance(depth, str | PathLike) else depth,
            boxes=boxes,
            intrinsics=intrinsics if isinstance(intrinsics, str | None) else ",".join(map(str, intrinsics)),
            depth_scale=depth_scale,
            aligned=aligned,
            output=_path(output),
            models=_path(models),
            device=device,
        )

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

    def browser(self, *, launch: bool = True) -> Visit:
        """Open Neo4j Browser, or without `launch` only return its address."""
        from affkg.kg.browser.visit import visit

        return visit(self.graph, launch=launch)


def _path(file: File | None) -> Path | None:
    return None if file is None else Path(file)
