"""Video files: an Azure Kinect's `.mkv`, or colour alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings import kinect
from affkg.ingest.recordings.images import check_size
from affkg.ingest.recordings.source import Color, Depth, Fetch, Source, require_depth

_SEEK_BEYOND = 60
"""Nearer frames are reached by decoding on, which is cheaper than going back to a key frame."""


@contextmanager
def _opened(path: Path, container_format: str) -> Iterator[InputContainer]:
    try:
        with av.open(str(path), format=container_format) as container:
            yield container
    except av.FFmpegError as error:
        raise RecordingError(f"The video cannot be read: {error.strerror}. Copy it again.") from error


def read(path: Path, container_format: str, options: ReadOptions) -> Source:
    """Index the file."""
    with _opened(path, container_format) as container:
        if not container.streams.video or container.streams.video[0].codec_context is None:
            raise RecordingError("It holds no video that can be decoded. Give an RGB-D recording.")
        if kinect.matches(container):
            return kinect.read(path, container)
        require_depth(options, "It is a colour video with no depth")
        stream = container.streams.video[0]
        check_size(stream.codec_context.width, stream.codec_context.height)
        ticks = np.unique([p.pts for p in container.demux(stream) if p.pts is not None and not p.is_discard])
        times = np.rint(ticks * float(stream.time_base or 0) * 1e9).astype(np.int64)
    if not len(ticks):
        raise RecordingError("The video holds no frames with times. Save it again as MP4.")

    @contextmanager
    def open_frames() -> Iterator[Fetch]:
        with _opened(path, container_format) as container:
            stream, position = container.streams.video[0], -1
            frames = container.decode(stream)

            def fetch(index: int, shrink: int) -> tuple[Color, Depth | None]:
                nonlocal frames, position
                try:
                    if not position < index <= position + _SEEK_BEYOND:
                        container.seek(int(ticks[index]), stream=stream)
                        frames = container.decode(stream)
                    position = len(ticks)  # until it is found
                    frame = next(frame for frame in frames if (frame.pts or 0) >= ticks[index])
                except (av.FFmpegError, StopIteration) as error:
                    raise RecordingError("A frame of the video is damaged.") from error
                position = index
                return np.rot90(frame.to_ndarray(format="rgb24"), frame.rotation // 90).astype(np.uint8), None

            yield fetch

    return Source("colour video", len(ticks), open_frames, times)
