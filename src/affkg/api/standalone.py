"""The part of the Python API that needs no graph of the user's."""

from __future__ import annotations

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from affkg.errors import InputError
from affkg.files import atomic_write
from affkg.ingest.options import ExtractOptions
from affkg.ingest.read_options import ReadOptions
from affkg.progress import Progress, no_progress

if TYPE_CHECKING:
    from affkg.activity import Activity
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
    output: Path | str | None = None,
    overlay: Path | str | None = None,
    progress: Progress = no_progress,
) -> Activity:
    """Return what happens in a recording.

    `output` is an activity file to write, and `overlay` an MP4 file to draw into. Neither may be an input.
    """
    from affkg.ingest import pipeline
    from affkg.ingest.inputs import protect_inputs
    from affkg.ingest.recordings import Frames

    output, overlay = (None if path is None else Path(path) for path in (output, overlay))
    if output and output.suffix.lower() != ".json":
        raise InputError(f"An activity file is JSON, so {output} cannot be it. Name a file FILE.json.")
    protect_inputs([output, overlay], [Path(recording)] if isinstance(recording, str | Path) else [], options)
    source = recording.recording(options.read) if isinstance(recording, Frames) else recording
    # The draft is opened first, so that a place that cannot be written is refused before the work.
    with atomic_write(output) if output else nullcontext() as draft:
        activity = pipeline.extract(source, options, progress, overlay)
        if draft:
            activity.save(draft)
    return activity


def download(folder: Path | str, progress: Progress = no_progress) -> list[str]:
    """Fill a folder for `models` with the networks. Return a note on each optional one that is missing."""
    from affkg.ingest.networks.weights import download_models

    return download_models(folder, progress)
