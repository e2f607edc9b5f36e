"""A bag of any container and any number of parts, as topics with random access."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from affkg.ingest.recordings.bags import messages
from affkg.ingest.recordings.bags.part import ZSTD_MAGIC, Channel, DamageError, Entry, Part, Read
from affkg.ingest.recordings.source import Times

IMAGE_TYPES = ("Image", "CompressedImage", "RGBD")

_LONGEST_SPLIT_S = 1.0
_ENOUGH = {"CameraInfo": 8}
"""Calibration repeats itself, so only the first messages of these types are indexed."""


@dataclass
class Topic:
    """Where a topic's messages are: 48 bytes each, whatever their size."""

    channel: Channel
    rows: array[int] = field(default_factory=lambda: array("q"))
    """For each message: log time, stamp, part, and the three numbers of its place there."""

    def __len__(self) -> int:
        return len(self.rows) // 6

    @property
    def name(self) -> str:
        return self.channel.topic

    @property
    def log_ns(self) -> Times:
        """When each message reached the recorder."""
        return np.array(self.rows[0::6], np.int64)

    @property
    def stamp_ns(self) -> Times:
        """The stamp in each image's header."""
        return np.array(self.rows[1::6], np.int64)

    def around(self, log_ns: int, window_ns: int) -> list[int]:
        """Return the indices of the messages that arrived within a window of a time, nearest first."""
        gaps = np.abs(self.log_ns - float(log_ns))
        return sorted(np.flatnonzero(gaps <= window_ns).tolist(), key=lambda index: gaps[index])


Message = Callable[[Topic, int], Any]
"""Reads and decodes a topic's nth message."""


class Bag:
    """The topics that a recording can be read from, found in one pass over the parts."""

    def __init__(self, parts: list[Part]) -> None:
        self.parts = parts
        self.topics: dict[str, Topic] = {}
        self.warnings: list[str] = []
        for number, part in enumerate(parts):
            with part.open() as read:
                for entry in part.scan():
                    if entry.channel.type in messages.TYPES:
                        with suppress(DamageError):
                            self._add(entry, number, read)

    def _add(self, entry: Entry, part: int, read: Read) -> None:
        channel, stamp = entry.channel, 0
        topic = self.topics.get(channel.topic)
        if topic and (topic.channel != channel or len(topic) == _ENOUGH.get(channel.type)):
            return
        if channel.type in IMAGE_TYPES:
            packed = entry.head.startswith(ZSTD_MAGIC)
            stamp = messages.stamp_ns(
                messages.plain(read(entry.place), channel) if packed else entry.head, channel
            )
        topic = topic or self.topics.setdefault(channel.topic, Topic(channel))
        topic.rows.extend((entry.log_ns, stamp, part, *entry.place))

    @property
    def is_continuous(self) -> bool:
        """Whether each part's images carry on from those of the part before, as when a recorder splits."""
        tables = [np.reshape(topic.rows, (-1, 6)) for topic in self.of_type(*IMAGE_TYPES)]
        if not tables or "/file_version" in self.topics:
            return False
        log_ns, _, part = np.concatenate(tables).T[:3]
        spans = [(log_ns[part == n].min() / 1e9, log_ns[part == n].max() / 1e9) for n in np.unique(part)]
        return all(b[0] > a[0] and -0.2 < b[0] - a[1] < _LONGEST_SPLIT_S for a, b in pairwise(spans))

    def of_type(self, *types: str) -> list[Topic]:
        """Return the topics of these message types, by name."""
        return [topic for _, topic in sorted(self.topics.items()) if topic.channel.type in types]

    @contextmanager
    def open(self) -> Iterator[Message]:
        """Give access to the messages, with the files of at most two parts open."""
        opened: dict[int, tuple[ExitStack, Read]] = {}

        def message(topic: Topic, index: int) -> Any:
            _, _, part, a, b, c = topic.rows[6 * index : 6 * index + 6]
            if part not in opened:
                if len(opened) == 2:
                    opened.pop(next(iter(opened)))[0].close()
                stack = ExitStack()
                opened[part] = stack, stack.enter_context(self.parts[part].open())
            return messages.decode(opened[part][1]((a, b, c)), topic.channel)

        try:
            yield message
        finally:
            for stack, _ in opened.values():
                stack.close()


def intact(message: Message, topic: Topic, indices: Iterable[int] | None = None) -> Iterator[Any]:
    """Yield those of a topic's messages, at `indices` if given, that can be decoded."""
    for index in range(len(topic)) if indices is None else indices:
        with suppress(DamageError):
            yield message(topic, index)
