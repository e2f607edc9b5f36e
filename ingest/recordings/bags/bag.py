"""A bag of any container and any number of parts, as topics with random access."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from affkg.ingest.recordings.bags import messages
from affkg.ingest.recordings.bags.clock_steps import LATEST_NS, MessageTimes
from affkg.ingest.recordings.bags.storage import (
    ZSTD_MAGIC,
    BagFile,
    Channel,
    DamageError,
    MessageRecord,
    ReadPayload,
)
from affkg.ingest.recordings.source import Times

IMAGE_TYPES = ("Image", "CompressedImage", "RGBD", "FFMPEGPacket", "CompressedVideo")

_SPLIT_GAP_NS = -200_000_000, 1_000_000_000
"""From the last image of one part to the first of the next. Streams overlap a little, and disks lag."""
_MAX_INDEXED = {"CameraInfo": 8, "KeyValue": 32}
"""Only the first messages of these types are needed."""
_STAMP, _ARRIVAL, _POSITION, _PART, _COLUMNS = 0, 1, 2, 3, 7
_OPEN_PARTS = 2
"""The two images of a pair may lie on either side of a split."""


@dataclass
class Topic:
    """The index of a topic's messages, in the order in which they were written: 56 bytes for each."""

    channel: Channel
    rows: array[int] = field(default_factory=lambda: array("q"))
    """For each message: stamp, time of arrival, position in the bag, part, and its `Location` there."""

    def __len__(self) -> int:
        return len(self.rows) // _COLUMNS

    @property
    def name(self) -> str:
        return self.channel.topic

    @property
    def arrival_ns(self) -> Times:
        """When each message reached the recorder."""
        return self._column(_ARRIVAL)

    @property
    def times(self) -> MessageTimes:
        """What the bag says of when each message was made. Only images have their stamps read."""
        return MessageTimes(self._column(_STAMP), self.arrival_ns, self._column(_POSITION))

    def around(self, arrival_ns: int, window_ns: int) -> list[int]:
        """Return the indices of the messages that arrived within a window of a time, nearest first."""
        gaps = np.abs(self.arrival_ns - float(arrival_ns))
        return sorted(np.flatnonzero(gaps <= window_ns).tolist(), key=lambda index: gaps[index])

    def _column(self, number: int) -> Times:
        return np.array(self.rows[number::_COLUMNS], np.int64)


ReadMessage = Callable[[Topic, int], Any]
"""Reads and deserialises a topic's nth message. Raises `DamageError`."""


class Bag:
    """The topics that a recording can be read from, found in one pass over the parts."""

    def __init__(self, parts: list[BagFile]) -> None:
        self.parts = parts
        self.topics: dict[str, Topic] = {}
        self.unread_types: dict[str, str] = {}
        """The message type of every other topic, by the topic's name."""
        self.warnings: list[str] = []
        self._position = 0
        for number, part in enumerate(parts):
            with part.open() as read_payload:
                for record in part.scan():
                    if record.channel.type in messages.MESSAGE_TYPES:
                        with suppress(DamageError):
                            self._add(record, number, read_payload)
                    else:
                        self.unread_types[record.channel.topic] = record.channel.type

    def _add(self, record: MessageRecord, part: int, read_payload: ReadPayload) -> None:
        channel, stamp_ns = record.channel, 0
        topic = self.topics.get(channel.topic)
        if topic and (topic.channel != channel or len(topic) == _MAX_INDEXED.get(channel.type)):
            return
        if channel.type in IMAGE_TYPES:
            compressed = record.head.startswith(ZSTD_MAGIC)
            head = (
                messages.uncompressed(read_payload(record.location), channel) if compressed else record.head
            )
            stamp_ns = messages.stamp_ns(head, channel)
        topic = topic or self.topics.setdefault(channel.topic, Topic(channel))
        arrival_ns = min(max(record.arrival_ns, 0), LATEST_NS)
        topic.rows.extend((stamp_ns, arrival_ns, self._position, part, *record.location))
        self._position += 1

    @property
    def is_continuous(self) -> bool:
        """Whether each part's images carry on from the last part's by either clock, as in a split bag."""
        tables = [np.reshape(topic.rows, (-1, _COLUMNS)) for topic in self.of_type(*IMAGE_TYPES)]
        if not tables or "/file_version" in self.topics:
            return False
        rows = np.concatenate(tables)
        rows = rows[np.argsort(rows[:, _POSITION])]
        parts = np.split(rows, np.flatnonzero(np.diff(rows[:, _PART])) + 1)
        least, most = _SPLIT_GAP_NS
        return all(
            any(
                later[0, clock] != earlier[0, clock] and least < later[0, clock] - earlier[-1, clock] < most
                for clock in (_ARRIVAL, _STAMP)
            )
            for earlier, later in pairwise(parts)
        )

    def of_type(self, *types: str) -> list[Topic]:
        """Return the topics of these message types, by name."""
        return [topic for _, topic in sorted(self.topics.items()) if topic.channel.type in types]

    @contextmanager
    def open_payloads(self) -> Iterator[Callable[[Topic, int], bytes | memoryview]]:
        """Give a function that reads a topic's nth message, still serialised."""
        opened: dict[int, tuple[ExitStack, ReadPayload]] = {}

        def read_payload(topic: Topic, index: int) -> bytes | memoryview:
            part, *location = topic.rows[_COLUMNS * index + _PART : _COLUMNS * (index + 1)]
            if part not in opened:
                if len(opened) == _OPEN_PARTS:
                    opened.pop(next(iter(opened)))[0].close()
                stack = ExitStack()
                opened[part] = stack, stack.enter_context(self.parts[part].open())
            return opened[part][1]((location[0], location[1], location[2]))

        try:
            yield read_payload
        finally:
            for stack, _ in opened.values():
                stack.close()

    @contextmanager
    def open(self) -> Iterator[ReadMessage]:
        """Give a function that reads a topic's nth message."""
        with self.open_payloads() as read_payload:
            yield lambda topic, index: messages.deserialize(read_payload(topic, index), topic.channel)


def intact_messages(
    read_message: ReadMessage, topic: Topic, indices: Iterable[int] | None = None
) -> Iterator[Any]:
    """Yield those of a topic's messages, at `indices` if given, that can be deserialised."""
    for index in range(len(topic)) if indices is None else indices:
        with suppress(DamageError):
            yield read_message(topic, index)
