"""The layouts of a folder that is one recording."""

from collections.abc import Callable
from pathlib import Path

from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings import video_folder
from affkg.ingest.recordings.folders import bop, cad120, plain, tum, watch_n_patch
from affkg.ingest.recordings.iphone import record3d, stray_scanner
from affkg.ingest.recordings.source import Source

FolderReader = Callable[[Path, ReadOptions], Source]

_LAYOUTS: list[tuple[Callable[[Path], bool], FolderReader]] = [
    (layout.matches, layout.read)
    for layout in (stray_scanner, record3d, watch_n_patch, cad120, bop, tum, plain, video_folder)
]
"""The most particular first."""


def folder_reader(folder: Path) -> FolderReader | None:
    """Return the reader of a folder's layout, if it has one."""
    return next((read for matches, read in _LAYOUTS if matches(folder)), None)
