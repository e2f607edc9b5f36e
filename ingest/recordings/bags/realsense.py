"""Recordings of the RealSense SDK: the `.bag`, and both kinds of `.db3`."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.frames import Camera
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.bags.bag import IMAGE_TYPES, Bag, Message, Topic, intact
from affkg.ingest.recordings.bags.calibration import info_lens, transform_matrix
from affkg.ingest.recordings.bags.imu import imu_up
from affkg.ingest.recordings.bags.part import DamageError
from affkg.ingest.recordings.bags.pictures import depth_of
from affkg.ingest.recordings.bags.stream_pair import pair_topics
from affkg.ingest.recordings.bags.topics import named
from affkg.ingest.recordings.gravity import Up
from affkg.ingest.recordings.lens import Floats, Lens, inverse, lens_with_model, rigid
from affkg.ingest.recordings.source import Source, Times, require_depth

_IMAGE = re.compile(r"(/device_\d+/sensor_\d+)/([A-Za-z]+)_\d+(?=/image/data)")


def matches(bag: Bag) -> bool:
    """Tell whether the SDK's recorder wrote the bag."""
    return "/file_version" in bag.topics


def read(bag: Bag, options: ReadOptions) -> Source:
    """Index the recording."""
    with bag.open() as message:
        color = _stream(bag, message, "Color", options.color_topic, "--color-topic")
        depth = _stream(bag, message, "Depth", options.depth_topic, "--depth-topic")
        if color is None:
            raise RecordingError("It holds no colour images. Record again with the RGB camera switched on.")
        if depth is None:
            require_depth(options, "It holds no depth images")
        try:
            return _source(bag, color, depth, options)
        except (KeyError, ValueError, OverflowError, AttributeError) as error:
            raise RecordingError(f"Its calibration is damaged ({error}). Copy or record it again.") from error


def _source(bag: Bag, color: _Stream, depth: _Stream | None, options: ReadOptions) -> Source:
    def capture_ns(topic: Topic) -> Times:
        return (depth if depth and topic is depth.images else color).capture_ns()

    units = depth.units() if depth else {}
    up_at = partial(_up_at, bag, color.images)
    source = pair_topics(
        "RealSense SDK", bag, color.images, depth.images if depth else None, up_at, capture_ns, units.get
    )
    source = replace(source, color_lens=color.lens(), fps=color.fps())
    if depth is None:
        return source
    if not (units or options.depth_scale or depth.states_own_unit()):
        source.warnings.append(
            "It states no depth unit, so millimetres are assumed. --depth-scale sets another."
        )
    lens, (group, from_reference), (depth_group, to_depth) = depth.lens(), color.pose(), depth.pose()
    if lens is None or group != depth_group:
        raise RecordingError("It holds no calibration between depth and colour. Record both from one camera.")
    depth_to_color = from_reference @ inverse(to_depth)
    if lens == source.color_lens and np.allclose(depth_to_color, np.eye(4), atol=1e-6):
        return source
    return replace(source, depth_lens=lens, depth_to_color=depth_to_color)


def _up_at(bag: Bag, color: Topic, log_ns: int) -> Up | None:
    """Return what the accelerometer says, if it is calibrated against the colour camera."""
    device = color.name.partition("/sensor_")[0]
    topics = [t for t in bag.of_type("Imu") if re.fullmatch(rf"{device}/\w+/Accel_\d+/imu/data", t.name)]
    if not topics:
        return None
    with bag.open() as message:
        try:
            (group, to_color), (imu_group, to_imu) = (
                _Stream(bag, message, topic).pose() for topic in (color, topics[0])
            )
        except (KeyError, ValueError, AttributeError, TypeError) as error:
            raise DamageError("The accelerometer's calibration is damaged.") from error
        return imu_up(message, topics[0], log_ns, to_color @ inverse(to_imu)) if group == imu_group else None


def _stream(bag: Bag, message: Message, kind: str, chosen: str | None, flag: str) -> _Stream | None:
    topics = [topic for topic in bag.of_type(*IMAGE_TYPES) if _IMAGE.match(topic.name)]
    found = [named(topics, chosen, flag)] if chosen else [t for t in topics if f"/{kind}_" in t.name]
    return _Stream(bag, message, found[0]) if found else None


def _fields(text: str) -> dict[str, str]:
    return dict(item.partition("=")[::2] for item in text.split(";"))


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text.split(",")]


class _Stream:
    """One stream's topics. A `.bag` has typed messages where a `.db3` has `key=value;` strings."""

    def __init__(self, bag: Bag, message: Message, images: Topic) -> None:
        self._bag, self._message, self.images = bag, message, images
        self._name = re.split("/(?:image|imu)/data", images.name)[0]

    def _first(self, pattern: str) -> tuple[str, Any]:
        for name, topic in self._bag.topics.items():
            if re.fullmatch(pattern, name):
                return name, next(intact(self._message, topic), None)
        return "", None

    def lens(self) -> Lens | None:
        _, info = self._first(rf"{self._name}(/info)?/camera_info")
        if not hasattr(info, "data"):
            return info and info_lens(info)
        f = _fields(info.data)
        camera = Camera(
            int(f["width"]), int(f["height"]), *(float(f[key]) for key in ("fx", "fy", "ppx", "ppy"))
        )
        return lens_with_model(camera, f["model"], _numbers(f["coeffs"]))

    def pose(self) -> tuple[str, Floats]:
        """Return the stream's group, and what takes points from the group's reference into the stream."""
        name, transform = self._first(rf"{self._name}/tf/\w+")
        if transform is None:
            raise RecordingError(
                f"It lacks the transform {self._name}/tf, which aligns depth. Record it again."
            )
        group = name.rpartition("/")[2]
        if not hasattr(transform, "data"):
            return group, transform_matrix(transform)
        f = _fields(transform.data)
        return group, rigid(np.reshape(_numbers(f["rotation"]), (3, 3)).T, _numbers(f["translation"]))

    def fps(self) -> float | None:
        _, info = self._first(rf"{self._name}/info")
        rate = float(_fields(info.data)["fps"] if hasattr(info, "data") else getattr(info, "fps", 0))
        return rate if 1 <= rate <= 1000 else None

    @cached_property
    def _metadata(self) -> Floats:
        """For each image of a `.db3`: its capture time in milliseconds and its depth unit, or NaN."""
        topic, rows = self._bag.topics.get(f"{self._name}/image/metadata"), {}
        if topic:
            for index, log_ns in enumerate(topic.log_ns.tolist()):
                with suppress(DamageError, KeyError, ValueError):
                    f = _fields(self._message(topic, index).data)
                    rows[log_ns] = float(f["timestamp"]), float(f.get("depth_units", "nan"))
        return np.array([rows.get(log_ns, (np.nan, np.nan)) for log_ns in self.images.log_ns.tolist()])

    def capture_ns(self) -> Times:
        milliseconds = self._metadata[:, 0]
        known = (milliseconds >= 0) & (milliseconds < 9e12)
        if not known.any():
            return self.images.stamp_ns
        # The last image of a killed recording may have lost its metadata.
        arrival = self.images.log_ns / 1e6
        guess = arrival + np.interp(arrival, arrival[known], (milliseconds - arrival)[known])
        microseconds: Times = np.rint(np.where(known, milliseconds, guess).clip(0, 9e12) * 1e3).astype(
            np.int64
        )
        return microseconds * 1000

    def units(self) -> dict[int, float]:
        """Return the depth unit of each image that has one in its metadata, or by the sensor's option."""
        _, option = self._first(rf"{self._name.rpartition('/')[0]}/option/Depth[ _]Units/value")
        fallback = float(option.data) if option else 0.0
        units = (own if 0 < own <= 1 else fallback for own in self._metadata[:, 1].tolist())
        return {index: unit for index, unit in enumerate(units) if 0 < unit <= 1}

    def states_own_unit(self) -> bool:
        image = next(intact(self._message, self.images), None)
        return image is not None and depth_of(image).unit is not None
