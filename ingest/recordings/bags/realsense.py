"""Recordings of the RealSense SDK: the `.bag`, and both kinds of `.db3`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.bags.bag import Bag
from affkg.ingest.recordings.bags.calibration import info_lens, transform_matrix
from affkg.ingest.recordings.bags.pictures import color_of, depth_of
from affkg.ingest.recordings.pairing import leftovers, pair_by_time
from affkg.ingest.recordings.source import Color, Depth, Fetch, Source


def read(bag: Bag, options: ReadOptions) -> Source:
    """Index the recording."""

    def topic(pattern: str):  # type: ignore[no-untyped-def]
        for name, found in bag.topics.items():
            if re.search(pattern, name):
                return found
        raise RecordingError(f"It has no topic {pattern}.")

    color, depth = topic("Color_0/image/data"), topic("Depth_0/image/data")
    colors, depths = pair_by_time(color.stamp_ns, depth.stamp_ns)
    with bag.open() as message:
        lenses = [info_lens(message(topic(f"{name}_0/info/camera_info"), 0)) for name in ("Color", "Depth")]
        poses = [transform_matrix(message(topic(f"{name}_0/tf/"), 0)) for name in ("Color", "Depth")]
        unit = message(topic("Depth[ _]Units/value"), 0).data

    @contextmanager
    def open_pairs() -> Iterator[Fetch]:
        with bag.open() as message:

            def fetch(index: int, shrink: int) -> tuple[Color, Depth | None]:
                values, own = depth_of(message(depth, depths[index]))
                return color_of(message(color, colors[index]), shrink), Depth(values, own or unit)

            yield fetch

    return Source(
        "RealSense SDK",
        len(colors),
        open_pairs,
        color.stamp_ns[colors],
        color_lens=lenses[0],
        depth_lens=lenses[1],
        depth_to_color=poses[0] @ np.linalg.inv(poses[1]),
        warnings=leftovers(len(colors), len(color), len(depth)),
    )
