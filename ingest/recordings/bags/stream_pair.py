"""A colour topic and a depth topic as a sequence of pairs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from affkg.ingest.recordings.bags.bag import Bag, Topic
from affkg.ingest.recordings.bags.pictures import color_of, depth_of
from affkg.ingest.recordings.gravity import Up
from affkg.ingest.recordings.pairing import pair_by_time
from affkg.ingest.recordings.source import Color, Depth, Fetch, Source, Times

_SECOND = 10**9


def pair_topics(
    name: str,
    bag: Bag,
    color: Topic,
    depth: Topic | None,
    up_at: Callable[[int], Up | None],
    capture_ns: Callable[[Topic], Times] = lambda topic: topic.stamp_ns,
    unit: Callable[[int], float | None] = lambda index: None,
) -> Source:
    """Pair by capture time.

    `up_at` tells which way is up at a time of arrival, the one clock that all topics share. `unit` gives that
    of the nth depth image, where the image has none of its own.
    """
    topics = [color, depth or color]
    times, warnings = [capture_ns(topic) for topic in topics], list(bag.warnings)
    apart = max(t.min() for t in times) / _SECOND - min(t.max() for t in times) / _SECOND > 1
    if apart or not all(map(_is_clock, times, topics, strict=False)):
        times = [topic.log_ns for topic in topics]
        warnings.append("Its images are not stamped by one steady clock, so their times of arrival are used.")
    colors, depths, unpaired = pair_by_time(*times)

    @contextmanager
    def open_pairs() -> Iterator[Fetch]:
        with bag.open() as message:

            def fetch(index: int, shrink: int) -> tuple[Color, Depth | None]:
                image = message(color, colors[index])
                if depth is None:
                    return color_of(image, shrink), None
                values, own = depth_of(image if depth is color else message(depth, depths[index]))
                return color_of(image, shrink), Depth(values, own or unit(depths[index]))

            yield fetch

    source = Source(name, len(colors), open_pairs, times[0][colors], details={"color_topic": color.name})
    if depth:
        source.details["depth_topic"] = depth.name
        source.details["unpaired_images"] = len(color) + len(depth) - 2 * len(colors)
        warnings += unpaired
    return replace(source, warnings=warnings, up=lambda index: up_at(int(color.log_ns[colors[index]])))


def _is_clock(stamps: Times, topic: Topic) -> bool:
    """Stamps may be left at 0, start again, or switch to another clock."""
    steps, arrivals = np.diff(stamps / _SECOND), np.diff(topic.log_ns / _SECOND)
    jumps = (steps < -1) | (steps - np.abs(arrivals) > 60)
    return bool(not jumps.any() and 2 * np.count_nonzero(np.diff(stamps)) >= len(steps))
