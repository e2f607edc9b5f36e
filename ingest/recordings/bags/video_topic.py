"""Random access to the pictures of a topic of H.264 or H.265 packets."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from affkg.errors import RecordingError
from affkg.ingest.recordings.bags.bag import ReadMessage, Topic, intact_messages
from affkg.ingest.recordings.bags.clock_steps import MessageTimes
from affkg.ingest.recordings.bags.nal_units import START_CODE, HeaderParser, parser_for, split_units
from affkg.ingest.recordings.bags.storage import DamageError
from affkg.ingest.recordings.images import MAX_SIDE, check_size
from affkg.ingest.recordings.source import Color


@dataclass(slots=True)
class _CodedPicture:
    """One picture of the stream. Pictures are numbered in the order of decoding."""

    first_message: int
    last_message: int
    display_key: tuple[int, int]
    """Sorts pictures into the order in which they are shown."""
    run: int
    """Counts the stretches between losses."""
    key_frame: int | None
    """The number of the picture to start decoding at, or None if there is none."""
    parameter_sets: bytes
    """Of a key frame, which may not repeat them itself."""


class VideoIndex:
    """The pictures of a topic that can be decoded, as frames numbered in the order of display.

    Args:
        first_only: Stop after the first of them.
    """

    def __init__(self, read_message: ReadMessage, topic: Topic, first_only: bool = False) -> None:
        self.topic = topic
        self.pictures: list[_CodedPicture] = []
        self._parser: HeaderParser | None = None
        self._sequence = self._run = 0
        self._key_frames: deque[int] = deque(maxlen=2)
        self._unparsed = self._scan(read_message, first_only)
        by_display = sorted(range(len(self.pictures)), key=lambda n: self.pictures[n].display_key)
        self._by_display = np.array(by_display, np.intp)
        self._decodable = np.flatnonzero([self.pictures[n].key_frame is not None for n in by_display])
        self.frames = self._by_display[self._decodable]
        """The number of each frame's picture."""
        if self._parser is None or not len(self.frames):
            label = next(intact_messages(read_message, topic)).format
            raise RecordingError(
                f"Its {label!r} video has no H.264 or H.265 key frame with parameter sets, in Annex B form. "
                "Record one of those codecs, and start before the encoder does or have it repeat key frames."
            )
        self.codec: str = self._parser.codec

    @property
    def warnings(self) -> list[str]:
        """Says how many pictures cannot be decoded, if any."""
        lost = self._unparsed + len(self.pictures) - len(self.frames)
        cause = "come before a key frame or after a lost packet, and are left out"
        return [f"{lost} pictures of the video on {self.topic.name} {cause}."] if lost else []

    def times(self) -> MessageTimes:
        """Return the times of the frames.

        A packet's stamp is its picture's, or with some publishers the time at which the encoder gave it out.
        """
        packets = self.topic.times.take(np.array([picture.last_message for picture in self.pictures]))
        shown_ns = packets.stamp_ns[self._by_display]
        reordered = np.diff(self._by_display) < 0
        if 2 * np.count_nonzero(np.diff(shown_ns)[reordered] > 0) > np.count_nonzero(reordered):
            packets = packets._replace(stamp_ns=shown_ns)
        return packets.take(self._decodable)

    def _scan(self, read_message: ReadMessage, first_only: bool) -> int:
        """List the pictures. Return how many messages came before any parameter set."""
        unparsed = first_message = 0
        for index in range(len(self.topic)):
            with suppress(DamageError):
                data = bytes(read_message(self.topic, index).data)
                self._parser = self._parser or parser_for(data)
                if self._parser is None:
                    unparsed = first_message = index + 1
                elif self._add(self._parser, data, first_message, index):
                    first_message = index + 1
            if first_only and self._key_frames and self._key_frames[0] < len(self.pictures) - 1:
                break
        return unparsed

    def _add(self, parser: HeaderParser, data: bytes, first_message: int, index: int) -> bool:
        """Take in a message. Tell whether it holds a slice, and not just what precedes a picture."""
        for unit in split_units(data):
            header = parser.parse(unit)
            if header is None:
                if not parser.is_slice(unit):
                    continue
                if self.pictures:  # a further slice, in a message of its own
                    self.pictures[-1].last_message = index
                return True
            if header.follows_loss and self._key_frames:
                self._key_frames.clear()
                self._run, self._sequence = self._run + 1, self._sequence + 1
            self._sequence += header.resets_order or (header.is_key and not self._key_frames)
            display_key, parameter_sets = (self._sequence, header.order_count), b""
            if header.is_key:
                self._key_frames.append(len(self.pictures))
                parameter_sets = b"".join(START_CODE + s for _, s in sorted(parser.parameter_sets.items()))
            picture = _CodedPicture(first_message, index, display_key, self._run, None, parameter_sets)
            self.pictures.append(picture)
            # A picture that is shown before its key frame also refers to those before that.
            starts = [n for n in self._key_frames if self.pictures[n].display_key <= display_key]
            picture.key_frame = starts[-1] if starts else None
            return True
        return False


class VideoDecoder:
    """Decodes frames in any order, and is quickest going forwards. It holds a few pictures at most."""

    def __init__(self, read_message: ReadMessage, index: VideoIndex) -> None:
        self._read_message, self._index = read_message, index
        self._frame_of = {picture: frame for frame, picture in enumerate(index.frames.tolist())}
        self._converter = VideoReformatter()
        self._decoded: Iterator[tuple[int, av.VideoFrame]] = iter(())
        self._current: tuple[int, av.VideoFrame] | None = None
        self._last_asked, self._next_picture = len(index.frames), 0

    def color(self, frame: int) -> Color:
        """Return a frame as (height, width, 3) RGB. Raises `DamageError` if it cannot be decoded."""
        key_frame = self._index.pictures[self._index.frames[frame]].key_frame or 0
        if frame < self._last_asked or key_frame >= self._next_picture:
            self._decoded, self._current = self._decode_from(key_frame), None
        self._last_asked = frame
        if self._current is None or self._current[0] < frame:
            self._current = next((decoded for decoded in self._decoded if decoded[0] >= frame), None)
        if self._current is None or self._current[0] != frame or self._current[1].is_corrupt:
            raise DamageError(f"Its {self._index.codec} picture is damaged, or follows a lost packet.")
        picture = self._current[1]
        check_size(picture.width, picture.height)
        return np.asarray(self._converter.reformat(picture, format="rgb24").to_ndarray(), np.uint8)

    def _decode_from(self, key_frame: int) -> Iterator[tuple[int, av.VideoFrame]]:
        """Yield each frame's number and picture, from a key frame to the next loss."""
        decoder = av.CodecContext.create(self._index.codec, "r")
        assert isinstance(decoder, av.VideoCodecContext)
        decoder.thread_count, decoder.options = 1, {"max_pixels": str(MAX_SIDE**2)}
        for packet in self._packets(key_frame):
            with suppress(av.FFmpegError):
                for picture in decoder.decode(packet):
                    if picture.pts in self._frame_of:
                        yield self._frame_of[picture.pts], picture

    def _packets(self, key_frame: int) -> Iterator[av.Packet[Any] | None]:
        """Yield a packet for each picture, with its number as its pts, and then None to drain the decoder."""
        pictures = self._index.pictures
        prefix = pictures[key_frame].parameter_sets
        for number in range(key_frame, len(pictures)):
            picture = pictures[number]
            if picture.run != pictures[key_frame].run:
                break
            self._next_picture = number + 1
            if picture.key_frame is not None:
                indices = range(picture.first_message, picture.last_message + 1)
                messages = intact_messages(self._read_message, self._index.topic, indices)
                if data := b"".join([prefix, *(message.data for message in messages)]):
                    packet, prefix = av.Packet(data), b""
                    packet.pts = number
                    yield packet
        yield None
