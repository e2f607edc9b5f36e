"""What becomes of one input before it is stored. The same code runs here, in a process and on a cluster."""

import logging
import os
import socket
from contextlib import suppress
from dataclasses import dataclass, replace
from logging.handlers import BufferingHandler
from pathlib import Path

from affkg.activity import Activity
from affkg.errors import AffkgError, NotAnActivityError
from affkg.ingest.options import ExtractOptions
from affkg.progress import Progress, silent

_MOST_WARNINGS = 1000


@dataclass(frozen=True)
class Read:
    """An activity, or why there is none."""

    activity: Activity | None = None
    error: str | None = None
    stray: bool = False
    """Whether the input is JSON of some other kind."""
    warnings: tuple[str, ...] = ()
    """What a worker logged."""


def is_activity_file(path: Path) -> bool:
    """Tell whether a path is read as an activity file, and not as a recording."""
    return path.suffix.lower() == ".json" and not path.is_dir()


def read(
    path: Path, options: ExtractOptions, progress: Progress = silent, overlay: Path | None = None
) -> Read:
    """Load an activity file, or extract a recording and draw it into `overlay` if that is given."""
    try:
        if is_activity_file(path):
            return Read(Activity.load(path))
        from affkg.ingest.pipeline import extract

        return Read(extract(path, options, progress, overlay))
    except Exception as error:  # a decoder's own fault must not end a night's batch
        return Read(error=blame(path, error), stray=isinstance(error, NotAnActivityError))


def read_in_worker(path: Path, options: ExtractOptions, folder: Path, overlay: Path | None = None) -> Read:
    """Read as the process whose working folder is `folder` would, and bring back what that logs."""
    with suppress(OSError):
        os.chdir(folder)
    if not (folder / path).exists():
        return Read(
            error=f"{path}: The machine {socket.gethostname()} has no {folder / path}. "
            "Mount the recordings at the same path on every machine."
        )
    heard, logger = BufferingHandler(_MOST_WARNINGS), logging.getLogger("affkg")
    heard.setLevel(logging.WARNING)
    logger.addHandler(heard)
    try:
        result = read(path, options, overlay=overlay)
    finally:
        logger.removeHandler(heard)
    return replace(result, warnings=tuple(record.getMessage() for record in heard.buffer))


def blame(path: Path, error: Exception) -> str:
    """Return an error's message, with the input that it is about."""
    text = str(error) if isinstance(error, AffkgError) else f"{type(error).__name__}: {error}"
    return text if str(path) in text else f"{path}: {text}"


def thread_limits(threads: int) -> dict[str, str]:
    """Return the environment that keeps a worker's libraries to its share of the cores."""
    return dict.fromkeys(
        ("AFFKG_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM", "NUMBA_NUM_THREADS"), str(threads)
    )
