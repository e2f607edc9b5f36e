"""Reading RGB-D recordings of any supported format as one stream of aligned frames."""

import os
from pathlib import Path

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.discovery import find_recordings
from affkg.ingest.recordings.formats import files_of, name_of, read_source
from affkg.ingest.recordings.memory import Frames
from affkg.ingest.recordings.playback import Playback
from affkg.ingest.recordings.source import Annotations, Segment
from affkg.ingest.recordings.summary import describe

__all__ = [
    "Annotations",
    "Frames",
    "Playback",
    "ReadOptions",
    "Segment",
    "describe",
    "files_of",
    "find_recordings",
    "name_of",
    "open_recording",
]

_DEFAULTS = ReadOptions()


def open_recording(path: Path | str | Frames, options: ReadOptions = _DEFAULTS) -> Playback:
    """Open a recording, or raise a `RecordingError` that names the cause and the remedy."""
    if isinstance(path, Frames):
        return path.recording(options)
    whole = Path(os.path.normpath(Path(path).absolute()))
    try:
        return Playback(name_of(whole), read_source(whole, options), options, whole)
    except (RecordingError, OSError) as error:
        raise RecordingError(f"{path}: {error}") from error
