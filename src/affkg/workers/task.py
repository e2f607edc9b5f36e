"""What becomes of one input before it is stored. The same code runs here, in a process and on a cluster."""

import logging
import os
import socket
from contextlib import suppress
from dataclasses import dataclass, replace
from logging.handlers import BufferingHandler
from pathlib import Path

from affkg.activity import Activity
from affkg.errors import NotAnActivityError, explain
from affkg.files import source_text
from affkg.ingest.inputs import exists, is_activity_file
from affkg.ingest.options import ExtractOptions
from affkg.progress import Progress, no_progress

_MOST_WARNINGS = 1000


@dataclass(frozen=True)
class ReadResult:
    """An activity, or why there is none."""

    activity: Activity | None = None
    error: str | None = None
    stray: bool = False
    """Whether the input is JSON of some other kind."""
    warnings: tuple[str, ...] = ()
    """What a worker logged."""


def read(
    path: Path, options: ExtractOptions, progress: Progress = no_progress, overlay: Path | None = None
) -> ReadResult:
    """Load an activity file, or extract a recording and draw it into `overlay` if that is given."""
    try:
        if is_activity_file(path):
            return ReadResult(_with_source(Activity.load(path), path))
        from affkg.ingest.pipeline import extract

        return ReadResult(extract(path, options, progress, overlay))
    except Exception as error:  # a decoder's own fault must not end a night's batch
        return ReadResult(error=failure_message(path, error), stray=isinstance(error, NotAnActivityError))


def _with_source(activity: Activity, path: Path) -> Activity:
    """Return the activity, with its file as its source if it names no recording."""
    video = activity.video.model_copy(update={"source": activity.video.source or source_text(path)})
    return activity.model_copy(update={"video": video})


def read_in_worker(
    path: Path, options: ExtractOptions, folder: Path, overlay: Path | None = None
) -> ReadResult:
    """Read as the process whose working folder is `folder` would, and bring back what that logs."""
    with suppress(OSError):
        os.chdir(folder)
    if not exists(folder / path):
        return ReadResult(
            error=f"{path}: The machine {socket.gethostname()} has no {folder / path}. "
            "Mount the recordings at the same path on every machine."
        )
    captured, logger = BufferingHandler(_MOST_WARNINGS), logging.getLogger("affkg")
    captured.setLevel(logging.WARNING)
    logger.addHandler(captured)
    try:
        result = read(path, options, overlay=overlay)
    finally:
        logger.removeHandler(captured)
    return replace(result, warnings=tuple(record.getMessage() for record in captured.buffer))


def failure_message(path: Path, error: Exception) -> str:
    """Return an error's message, with the input that it is about."""
    text = explain(error)
    return text if str(path) in text else f"{path}: {text}"


def thread_limits(threads: int) -> dict[str, str]:
    """Return the environment that keeps a worker's libraries to its share of the cores."""
    return dict.fromkeys(
        ("AFFKG_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM", "NUMBA_NUM_THREADS"), str(threads)
    )
