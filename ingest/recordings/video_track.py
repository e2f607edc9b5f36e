"""Random access to the frames of a video file."""

import re
from array import array
from collections.abc import Buffer, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from itertools import dropwhile
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.recordings.images import check_size
from affkg.ingest.recordings.source import Color, Times
from affkg.ingest.recordings.timing import date_of

if TYPE_CHECKING:
    from av import Packet, VideoFrame
    from av.container import InputContainer

VIDEO_SUFFIX = re.compile(r"\.(mp4|m4v|mov|mkv|webm|avi)$", re.IGNORECASE)

_MAGICS = {"matroska": rb"\x1a\x45\xdf\xa3", "mov": rb"....(ftyp|moov)", "avi": rb"RIFF....AVI "}
_SEEK_COST_FRAMES = 4
"""A key frame this near is reached by decoding on, which spares restarting the decoder."""
_MAX_REORDER_S = 1.0
"""How long after a later frame a codec may store an earlier one."""


def container_format(path: Path) -> str | None:
    """Return FFmpeg's name for a video file's container. Only those that name no other files are known."""
    with path.open("rb") as file:
        start = file.read(16)
    return next((name for name, magic in _MAGICS.items() if re.match(magic, start, re.DOTALL)), None)


@contextmanager
def open_container(path: Path, untrimmed: bool = False) -> Iterator[InputContainer]:
    """Open a video that has a stream to decode. `untrimmed` shows frames that an MP4's edit list hides."""
    import av

    if not path.is_file() or not (known := container_format(path)):
        problem = "is not an MP4, MKV or AVI video" if path.exists() else "is missing"
        raise RecordingError(f"{path.name} {problem}. Copy it again; in a Git clone, run `git lfs pull`.")
    try:
        options = {"ignore_editlist": "1"} if untrimmed and known == "mov" else {}
        with av.open(str(path), format=known, container_options=options) as container:
            if not container.streams.video or container.streams.video[0].codec_context is None:
                raise RecordingError(f"{path.name} holds no video that can be decoded. Copy it again.")
            yield container
    except av.FFmpegError as error:
        raise RecordingError(f"{path.name} cannot be read: {error.strerror}. Copy it again.") from error


@dataclass(frozen=True)
class VideoTrack:
    """The index of a file's first video stream, or of a stretch of it. Ticks are units of `time_base`."""

    path: Path
    untrimmed: bool
    ticks: Times
    """(frames,), when each is shown, ascending."""
    key_frames: Times
    """(key frames, 2), the ticks at which each is shown and decoded, ascending."""
    time_base: Fraction
    size: tuple[int, int]
    """Width and height as stored, before any rotation."""
    pixel_format: str
    created: datetime | None
    ticks_misplaced: bool
    """Whether ticks label frames in the order of storing, as for H.264 in an AVI, which cannot reorder."""

    def __len__(self) -> int:
        return len(self.ticks)

    @property
    def times_ns(self) -> Times:
        """When each frame is shown, on the file's clock."""
        return np.rint(self.ticks * float(self.time_base) * 1e9).astype(np.int64)

    @contextmanager
    def frames(self) -> Iterator[Callable[[int], VideoFrame]]:
        """Give a function that decodes the frame at an index, or raises `RecordingError` for damage."""
        import av

        with open_container(self.path, self.untrimmed) as container:
            decoded: Iterator[VideoFrame] = iter(())
            last: int | None = None

            def frame_at(index: int) -> VideoFrame:
                nonlocal decoded, last
                previous, last = last, None
                key_index = np.searchsorted(self.ticks, self._key_frame(index)[0])
                with suppress(av.FFmpegError):
                    if previous is None or index <= previous or key_index > previous + _SEEK_COST_FRAMES:
                        decoded = self._decoded(container, index, int(key_index))
                    frame = next((f for f in decoded if (f.pts or 0) >= self.ticks[index]), None)
                    if frame is not None and frame.pts == self.ticks[index]:
                        last = index
                        return frame
                raise RecordingError(f"A frame of {self.path.name} is damaged.")

            yield frame_at

    @contextmanager
    def colors(self, upright: bool = False) -> Iterator[Callable[[int, int], Color]]:
        """Give a function from an index and a largest shrink to RGB. `upright` applies any rotation."""
        from av.video.reformatter import VideoReformatter

        converter = VideoReformatter()
        with self.frames() as frame_at:

            def color_at(index: int, shrink: int) -> Color:
                frame = frame_at(index)
                width, height = frame.width, frame.height
                factor = next(n for n in (8, 4, 2, 1) if n <= shrink and width % n == height % n == 0)
                pixels = converter.reformat(frame, width // factor, height // factor, "rgb24").to_ndarray()
                return np.rot90(pixels, frame.rotation // 90 if upright else 0).astype(np.uint8, copy=False)

            yield color_at

    def stored_bytes(self) -> Iterator[Buffer]:
        """Yield the frames still encoded, up to any damage."""
        import av

        first, last = self.ticks[[0, -1]].tolist()
        with open_container(self.path, self.untrimmed) as container, suppress(av.FFmpegError):
            for packet in self._packets(container, 0):
                tick = first if packet.pts is None else packet.pts
                if tick > last + _MAX_REORDER_S / self.time_base:
                    break
                if first <= tick <= last:
                    yield bytes(packet)

    def _key_frame(self, index: int) -> Times:
        before = np.searchsorted(self.key_frames[:, 0], self.ticks[index], side="right")
        return np.asarray(self.key_frames[max(0, int(before) - 1)])

    def _decoded(self, container: InputContainer, index: int, key_index: int) -> Iterator[VideoFrame]:
        """Yield the frames from the key frame that a frame depends on, in the order of showing."""
        frames = (frame for packet in self._packets(container, index) for frame in packet.decode())
        for place, frame in enumerate(frames, key_index):
            if self.ticks_misplaced and place < len(self):
                frame.pts = int(self.ticks[place])
            yield frame

    def _packets(self, container: InputContainer, index: int) -> Iterator[Packet[Any]]:
        """Yield the packets from the key frame that a frame depends on."""
        stream, (shown, decoded) = container.streams.video[0], self._key_frame(index).tolist()
        container.seek(decoded, stream=stream)  # some containers index by one time, and some by the other
        return dropwhile(lambda packet: packet.pts not in (shown, None), container.demux(stream))


def index_video(path: Path, span_s: tuple[float, float] | None = None, untrimmed: bool = False) -> VideoTrack:
    """Index the frames of a video, or those shown from the first second of `span_s` until the second."""
    import av

    with open_container(path, untrimmed) as container:
        stream = container.streams.video[0]
        codec, tick = stream.codec_context, stream.time_base or Fraction(1)
        time_base = Fraction(tick.numerator, tick.denominator)
        check_size(codec.width, codec.height)
        first, stop = [round(seconds / time_base) for seconds in span_s] if span_s else (-inf, inf)
        if first > 0:
            container.seek(max(0, round(first - _MAX_REORDER_S / time_base)), stream=stream)
        ticks, key_frames = array("q"), array("q")
        with suppress(av.FFmpegError):  # what was read before the damage stands
            for packet in container.demux(stream):
                if packet.pts is None:
                    continue
                if packet.pts > stop + _MAX_REORDER_S / time_base:
                    break
                if packet.is_keyframe or not key_frames:
                    key_frames.extend((packet.pts, packet.pts if packet.dts is None else packet.dts))
                if first <= packet.pts < stop and not packet.is_discard:
                    ticks.append(packet.pts)
        if not ticks:
            raise RecordingError(f"{path.name} holds no frames with times. Copy it again, or save it as MP4.")
        size, created = (codec.width, codec.height), _date(container.metadata.get("creation_time", ""))
        index = np.unique(ticks), np.reshape(key_frames, (-1, 2))
        misplaced = container.format.name == "avi" and codec.name in ("h264", "hevc")
        return VideoTrack(path, untrimmed, *index, time_base, size, codec.pix_fmt or "", created, misplaced)


def _date(text: str) -> datetime | None:
    try:
        return date_of(round(datetime.fromisoformat(text).timestamp()) * 10**9) if text[-1:] == "Z" else None
    except ValueError:
        return None
