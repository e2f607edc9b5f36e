"""Video files: an Azure Kinect's `.mkv`, or colour alone."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings import video_folder
from affkg.ingest.recordings.source import Fetch, Source, require_depth
from affkg.ingest.recordings.video_track import index_video, open_container

OVERLAY_COMMENT = "affkg overlay"
"""The `comment` tag of the videos that affkg draws, which are no recordings."""

_RECORD3D_MARK = b'"intrinsicMatrix"'
"""Record3D appends JSON with this key to the MP4s that it exports."""
_TAIL_BYTES = 2**16


def read(path: Path, options: ReadOptions) -> Source:
    """Index a video file. One without depth is refused unless `options.depth_optional` is set."""
    from affkg.ingest.recordings import kinect  # PyAV is slow to load

    with open_container(path) as container:
        if kinect.matches(container):
            return kinect.read(path, container)
        pixel_format = container.streams.video[0].codec_context.pix_fmt or ""
    if _RECORD3D_MARK in _tail(path):
        raise RecordingError(
            "It is Record3D's MP4 export, which keeps depth only as compressed hues beside the picture. "
            "Export it again as .r3d, or as EXR + JPG."
        )
    if not options.depth_optional and pixel_format.startswith("gray1"):
        raise RecordingError(
            "It is a video of depth alone. Save its frames as 16-bit PNGs in depth/, beside the colour video."
        )
    if not options.depth_optional and video_folder.matches(path.parent):
        raise RecordingError("It is the colour alone. Give the folder that holds it and the depth images.")
    require_depth(options, "It is a colour video with no depth")
    track = index_video(path)

    @contextmanager
    def open_pairs() -> Iterator[Fetch]:
        with track.colors(upright=True) as color_at:
            yield lambda index, shrink: (color_at(index, shrink), None)

    return Source(
        "colour video",
        len(track),
        open_pairs,
        track.times_ns,
        started=track.created,
        stored_bytes=track.stored_bytes,
    )


def is_kinect(path: Path) -> bool:
    """Tell whether a file is an Azure Kinect's recording."""
    from affkg.ingest.recordings import kinect

    try:
        with open_container(path) as container:
            return kinect.matches(container)
    except RecordingError:
        return False


def is_overlay(path: Path) -> bool:
    """Tell whether affkg drew a video."""
    try:
        with open_container(path) as container:
            return container.metadata.get("comment") == OVERLAY_COMMENT
    except RecordingError:
        return False


def _tail(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
        return file.read()
