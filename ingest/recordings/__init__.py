"""Reading RGB-D recordings of any supported format as one stream of aligned frames."""

from pathlib import Path

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.bags import realsense
from affkg.ingest.recordings.bags.bag import Bag
from affkg.ingest.recordings.bags.ros1 import Ros1File
from affkg.ingest.recordings.folders import plain, watch_n_patch
from affkg.ingest.recordings.folders.files import entries
from affkg.ingest.recordings.playback import Playback
from affkg.ingest.recordings.summary import describe

__all__ = ["Playback", "ReadOptions", "describe", "find_recordings", "open_recording"]

_DEFAULTS = ReadOptions()


def open_recording(path: Path | str, options: ReadOptions = _DEFAULTS) -> Playback:
    """Open a recording, or raise a `RecordingError` that names the cause and the remedy."""
    path = Path(path).absolute()
    if path.is_file():
        return Playback(path.stem, realsense.read(Bag([Ros1File(path)]), options), options)
    for layout in (watch_n_patch, plain):
        if path.is_dir() and layout.matches(path):
            return Playback(path.name, layout.read(path, options), options)
    raise RecordingError(f"{path} is not a recording.")


def find_recordings(path: Path) -> list[Path]:
    """Return a recording itself, or the recordings in a folder."""
    if path.is_file():
        return [path] if path.suffix == ".bag" else []
    if watch_n_patch.matches(path) or plain.matches(path):
        return [path]
    return [found for entry in entries(path) for found in find_recordings(entry)]
