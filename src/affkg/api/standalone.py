"""The part of the Python API that needs no graph of the user's."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from affkg.ingest.options import ExtractOptions
from affkg.ingest.read_options import ReadOptions
from affkg.progress import Progress, silent

if TYPE_CHECKING:
    from affkg.activity import Activity
    from affkg.api.demo import Answer
    from affkg.ingest.recordings import Frames, Playback

_READ, _EXTRACT = ReadOptions(), ExtractOptions()


def inspect(recording: Path | str | Frames, options: ReadOptions = _READ) -> dict[str, object]:
    """Return what a recording holds, as `affkg inspect --json` prints it."""
    from affkg.ingest.recordings import describe, open_recording

    return describe(open_recording(recording, options))


def extract(
    recording: Path | str | Frames | Playback,
    options: ExtractOptions = _EXTRACT,
    *,
    overlay: Path | str | None = None,
    progress: Progress = silent,
) -> Activity:
    """Return what happens in a recording, and draw it into the MP4 file `overlay` if that is given."""
    from affkg.api.inputs import protect_inputs
    from affkg.ingest import pipeline
    from affkg.ingest.recordings import Frames

    film = None if overlay is None else Path(overlay)
    protect_inputs([film], [Path(recording)] if isinstance(recording, str | Path) else [], options)
    source = recording.recording(options.read) if isinstance(recording, Frames) else recording
    return pipeline.extract(source, options, progress, film)


def run_demo(options: ExtractOptions = _EXTRACT, progress: Progress = silent) -> list[Answer]:
    """Run simulated recordings through the whole job, in the workspace `affkg.api.demo.workspace()`.

    That workspace's Neo4j stays up, until `LocalServer` stops it.
    """
    from affkg.api import demo
    from affkg.kg.store.graph import connect

    bags = demo.record(demo.workspace() / "recordings", progress)
    with connect(demo.workspace(), progress) as graph:
        demo.build(graph, bags, options, progress)
        return demo.answers(graph)
