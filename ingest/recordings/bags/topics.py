"""Sorting a ROS bag's image topics into colour and depth, each with its calibration."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from affkg.errors import RecordingError
from affkg.ingest.recordings.bags.bag import IMAGE_TYPES, Bag, Message, Topic, intact
from affkg.ingest.recordings.bags.calibration import frame_of, info_lens
from affkg.ingest.recordings.bags.pictures import color_of, depth_of, encoding_of
from affkg.ingest.recordings.lens import Lens
from affkg.ingest.recordings.pixels import DEPTH_ENCODINGS

_TRANSPORT = re.compile(r"/(compressed|compressedDepth)$")
_NEITHER = {"ir", "infra", "infrared", "confidence", "disparity", "amplitude", "intensity", "mask", "labels"}
_TRIES = 3


@dataclass(frozen=True)
class Stream:
    """A topic whose first images could be decoded."""

    topic: Topic
    frame: str
    size: tuple[int, int]
    grey: bool
    lens: Lens | None

    @property
    def base(self) -> str:
        """The topic's name without its transport."""
        return _TRANSPORT.sub("", self.topic.name)

    @property
    def words(self) -> set[str]:
        return _words(self.topic)


def _words(topic: Topic) -> set[str]:
    return set(re.findall(r"[a-z]+", topic.name.lower()))


def named(topics: list[Topic], name: str, flag: str) -> Topic:
    """Return the topic that a flag names, with or without its first slash and its transport."""
    wanted = "/" + name.strip("/")
    found = sorted(
        (t for t in topics if wanted in (t.name, _TRANSPORT.sub("", t.name))), key=lambda t: t.name
    )
    if not found:
        raise RecordingError(f"{flag} {name} is not one of its image topics: {listing(topics)}.")
    return found[-1] if found[0].name != wanted else found[0]


def listing(topics: list[Topic]) -> str:
    """Return topics' names for a message."""
    return ", ".join(topic.name for topic in topics) or "none"


class Streams:
    """Finds the usable topics, and keeps the reason why each likely one was not."""

    def __init__(self, bag: Bag, message: Message) -> None:
        self._message = message
        self.images = bag.of_type(*IMAGE_TYPES)
        self._infos = {topic.name: list(intact(message, topic)) for topic in bag.of_type("CameraInfo")}
        self.refusals: dict[bool, list[str]] = {False: [], True: []}
        """For colour (False) and depth (True)."""

    def find(self, depth: bool, chosen: str | None) -> list[Stream]:
        """Return the depth or the colour streams: the chosen one, else all that may be."""
        flag = "--depth-topic" if depth else "--color-topic"
        found = []
        for topic in [named(self.images, chosen, flag)] if chosen else self.images:
            try:
                if stream := self._probe(topic, depth, forced=bool(chosen)):
                    found.append(stream)
            except RecordingError as error:
                self.refusals[depth].append(f"{topic.name}: {error}")
        return found

    def _probe(self, topic: Topic, depth: bool, forced: bool) -> Stream | None:
        error = RecordingError("None of its messages is intact.")
        for message in islice(intact(self._message, topic), _TRIES):
            image = getattr(message, "depth" if depth else "rgb", message)
            if not (forced or image is not message or _looks_like(topic, image) == depth):
                return None
            try:
                pixels = depth_of(image).values if depth else color_of(image, 1)
            except RecordingError as refusal:
                error = refusal
                continue
            size, rectified = (pixels.shape[1], pixels.shape[0]), "rect" in _words(topic)
            own = getattr(message, "depth_camera_info" if depth else "rgb_camera_info", None)
            lenses = (
                info_lens(info, rectified) for info in ([own] if own else self._infos_of(topic, image, size))
            )
            grey = encoding_of(image) in ("mono8", "8uc1")
            return Stream(topic, frame_of(image), size, grey, next(filter(None, lenses), None))
        raise error

    def _infos_of(self, topic: Topic, image: Any, size: tuple[int, int]) -> Iterator[Any]:
        base = _TRANSPORT.sub("", topic.name)
        for name in (f"{base}/camera_info", f"{base.rpartition('/')[0]}/camera_info"):
            # Two streams can share a namespace, and its CameraInfo is then that of the one in its frame.
            yield from (info for info in self._infos.get(name, []) if self._may_describe(info, image))
        for infos in self._infos.values():
            yield from (i for i in infos if (frame_of(i), (i.width, i.height)) == (frame_of(image), size))

    def _may_describe(self, info: Any, image: Any) -> bool:
        frames = {frame_of(i) for infos in self._infos.values() for i in infos}
        return frame_of(info) in ("", frame_of(image)) or frame_of(image) not in frames


def _looks_like(topic: Topic, image: Any) -> bool | None:
    """Return True for depth, False for colour and None for neither."""
    encoding, words = encoding_of(image), _words(topic)
    if words & _NEITHER:
        return None
    says_depth = "stereo" in words or any("depth" in word for word in words)
    if encoding in DEPTH_ENCODINGS:
        return True if says_depth or encoding != "mono16" else None
    if hasattr(image, "format") and ";" not in image.format:  # old bags name only the codec
        with suppress(RecordingError):
            depth_of(image)
            return True
    return False
