"""A colour topic and a depth topic as a sequence of pairs."""

from collections.abc import Buffer, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.recordings.bags.bag import Bag, ReadMessage, Topic, intact_messages
from affkg.ingest.recordings.bags.clock_steps import MessageTimes
from affkg.ingest.recordings.bags.clocks import capture_times
from affkg.ingest.recordings.bags.image_messages import color_of, depth_of, is_video
from affkg.ingest.recordings.bags.message_order import capture_order
from affkg.ingest.recordings.bags.storage import DamageError
from affkg.ingest.recordings.gravity import UpDirection
from affkg.ingest.recordings.pairing import Indices, Pairs, pair_by_time
from affkg.ingest.recordings.source import Color, Depth, Fetch, RobotFrame, Source, Times
from affkg.ingest.recordings.timing import date_of


@dataclass(frozen=True)
class StreamTopics:
    """The topics of one camera, and what its format knows of them beyond their messages."""

    color: Topic
    depth: Topic | None
    up_at: Callable[[int], UpDirection | None]
    """Tells which way is up at a time of arrival, the one clock that all topics share."""
    times_of: Callable[[Topic], MessageTimes] = lambda topic: topic.times
    depth_unit: Callable[[int], float | None] = lambda index: None
    """Gives the metres per value of the nth depth image, where the image does not."""
    arrival_origin_ns: int = 0
    """The Unix time from which times of arrival count."""
    robot_frame: Callable[[MessageTimes, str | None, range], RobotFrame | None] | None = None
    """As in `Source`, given the times of the pairs' colour images first."""


def paired_source(format_name: str, camera: str, bag: Bag, topics: StreamTopics, clock: str | None) -> Source:
    """Return a camera's pairs in the order of capture, without lenses. `clock` is as in `ReadOptions`."""
    color, depth, video = topics.color, topics.depth, None
    with bag.open() as read_message:
        if is_video(next(intact_messages(read_message, color), None)):
            from affkg.ingest.recordings.bags.video_topic import VideoDecoder, VideoIndex  # PyAV loads slowly

            video = VideoIndex(read_message, color)
    colors, color_times = capture_order(video.times() if video else topics.times_of(color))
    depths, depth_times = capture_order(topics.times_of(depth)) if depth else (colors, color_times)
    if depth is not None and not video:
        keep_colors, keep_depths = _without_duplicates(
            bag, (color, colors, color_times), (depth, depths, depth_times)
        )
        colors, color_times = colors[keep_colors], color_times.take(keep_colors)
        depths, depth_times = depths[keep_depths], depth_times.take(keep_depths)
    times = capture_times(color_times, None if depth in (None, color) else depth_times, clock, bool(video))
    pairs = pair_by_time(times.color_ns, times.depth_ns) if times else _pair_by_order(colors, depths)
    unpaired = len(colors) + len(depths) - 2 * len(pairs.colors)
    colors, depths, color_times = colors[pairs.colors], depths[pairs.depths], color_times.take(pairs.colors)

    @contextmanager
    def open_pairs() -> Iterator[Fetch]:
        with bag.open() as read_message:
            decoder = VideoDecoder(read_message, video) if video else None

            def fetch(index: int, shrink: int) -> tuple[Color, Depth | None]:
                message = None if decoder else read_message(color, colors[index])
                pixels = decoder.color(colors[index]) if decoder else color_of(message, shrink)
                if depth is None:
                    return pixels, None
                values, unit = depth_of(message if depth is color else read_message(depth, depths[index]))
                return pixels, Depth(values, unit or topics.depth_unit(depths[index]))

            yield fetch

    details: dict[str, str | int] = {"camera": camera, "color_topic": color.name}
    if video:
        details["color_codec"] = video.codec
    if depth:
        details |= {"depth_topic": depth.name, "unpaired_images": unpaired}
    times_ns = times.color_ns[pairs.colors] if times else None
    clocks = [color_times.stamp_ns, color_times.arrival_ns + topics.arrival_origin_ns]
    return Source(
        format_name,
        len(colors),
        open_pairs,
        times_ns,
        details=details,
        warnings=[warning for part in (bag, video, times, pairs) if part for warning in part.warnings],
        up=lambda index: topics.up_at(int(color_times.arrival_ns[index])),
        robot_frame=topics.robot_frame and partial(topics.robot_frame, color_times),
        started=_start_date(clocks[::-1] if times and times.stamps_stepped else clocks, times_ns),
        stored_bytes=partial(_payloads, bag, [color] if depth in (None, color) else [color, depth]),
    )


def _without_duplicates(bag: Bag, *streams: tuple[Topic, Indices, MessageTimes]) -> list[Indices]:
    """Return which images of each stream to keep: not those published again, stamp and all.

    A stamp that comes twice on different images, in either stream, is a stuck clock and no duplicate.
    """
    repeats, stuck = [], set()
    with bag.open() as read_message:
        for topic, order, times in streams:
            stamps = times.stamp_ns
            repeats.append(np.flatnonzero((np.diff(stamps) == 0) & (stamps[1:] != 0)) + 1)
            for at in repeats[-1]:
                if stamps[at] not in stuck and not _same_image(read_message, topic, order[at - 1 : at + 1]):
                    stuck.add(stamps[at])
    return [
        np.delete(np.arange(len(order)), [at for at in repeated if times.stamp_ns[at] not in stuck])
        for (_, order, times), repeated in zip(streams, repeats, strict=True)
    ]


def _same_image(read_message: ReadMessage, topic: Topic, indices: Indices) -> bool:
    images = [getattr(m, "rgb", m).data for m in intact_messages(read_message, topic, indices)]
    return len(images) == 2 and np.array_equal(*images)


def _pair_by_order(colors: Indices, depths: Indices) -> Pairs:
    """Pair the streams of a bag that has no clock."""
    if len(colors) != len(depths):
        raise RecordingError(
            f"Its {len(colors)} colour and {len(depths)} depth images have neither stamps nor times of "
            "arrival to pair them by. Write the bag again with each image's time."
        )
    return Pairs(np.arange(len(colors)), np.arange(len(depths)), [])


def _start_date(clocks: list[Times], times_ns: Times | None) -> datetime | None:
    """Return when the first pair was taken, by the first of the pairs' `clocks` that ever shows a date."""
    for readings in clocks:
        for index, reading in enumerate(readings.tolist()):
            if date_of(reading):
                return date_of(reading - (0 if times_ns is None else int(times_ns[index] - times_ns[0])))
    return None


def _payloads(bag: Bag, topics: list[Topic]) -> Iterator[Buffer]:
    """Yield the topics' intact messages, still serialised, in the order in which they were written."""
    written = sorted(
        (position, number, index)
        for number, topic in enumerate(topics)
        for index, position in enumerate(topic.times.position.tolist())
    )
    with bag.open_payloads() as read_payload:
        for _, number, index in written:
            with suppress(DamageError):
                yield read_payload(topics[number], index)
