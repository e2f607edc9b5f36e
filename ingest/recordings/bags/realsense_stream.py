"""The calibration and metadata of one stream in a recording of the RealSense SDK."""

import re
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.frames import Camera
from affkg.ingest.recordings.bags.bag import Bag, ReadMessage, Topic, intact_messages
from affkg.ingest.recordings.bags.calibration import lens_from_camera_info, transform_matrix
from affkg.ingest.recordings.bags.clock_steps import MessageTimes
from affkg.ingest.recordings.bags.image_messages import depth_of
from affkg.ingest.recordings.bags.storage import DamageError
from affkg.ingest.recordings.lens import Floats, Lens, lens_with_model, rigid

_LATEST_MS = 4e12
"""A later timestamp, after the year 2096, is damaged."""
_STATED_RATES_HZ = 1, 1000


def _fields(message: Any) -> dict[str, str]:
    """Return what a `KeyValue`, or a `String` of `key=value;` items, holds."""
    if hasattr(message, "key"):
        return {message.key: message.value}
    return dict(item.partition("=")[::2] for item in message.data.split(";"))


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text.split(",")]


class RealSenseStream:
    """One stream's topics. A `.bag` has typed messages where a `.db3` has `key=value;` strings."""

    def __init__(self, bag: Bag, read_message: ReadMessage, data: Topic) -> None:
        self._bag, self._read_message = bag, read_message
        self.data = data
        """The topic of its images or IMU readings."""
        self._prefix = re.split("/(?:image|imu)/data", data.name)[0]
        self._metadata_topic = bag.topics.get(f"{self._prefix}/image/metadata")

    def _first_message(self, pattern: str) -> tuple[str, Any]:
        """Return the name and the first message of the topic that matches a pattern, or "" and None."""
        for name, topic in self._bag.topics.items():
            if re.fullmatch(pattern, name):
                return name, next(intact_messages(self._read_message, topic), None)
        return "", None

    def lens(self) -> Lens | None:
        """Return the intrinsics and distortion, if they were recorded."""
        _, info = self._first_message(rf"{self._prefix}(/info)?/camera_info")
        if not hasattr(info, "data"):
            return info and lens_from_camera_info(info)
        fields = _fields(info)
        intrinsics = (float(fields[key]) for key in ("fx", "fy", "ppx", "ppy"))
        camera = Camera(int(fields["width"]), int(fields["height"]), *intrinsics)
        return lens_with_model(camera, fields["model"], _numbers(fields["coeffs"]))

    def pose(self) -> tuple[str, Floats]:
        """Return the stream's group, and the 4x4 transform from the group's reference into the stream."""
        name, transform = self._first_message(rf"{self._prefix}/tf/\w+")
        if transform is None:
            raise RecordingError(
                f"It lacks the transform {self._prefix}/tf, which aligns depth. Record it again."
            )
        group = name.rpartition("/")[2]
        if not hasattr(transform, "data"):
            return group, transform_matrix(transform)
        fields = _fields(transform)
        return group, rigid(
            np.reshape(_numbers(fields["rotation"]), (3, 3)).T, _numbers(fields["translation"])
        )

    def fps(self) -> float | None:
        """Return the rate that the stream was set to."""
        _, info = self._first_message(rf"{self._prefix}/info")
        rate = float(_fields(info)["fps"] if hasattr(info, "data") else getattr(info, "fps", 0))
        return rate if _STATED_RATES_HZ[0] <= rate <= _STATED_RATES_HZ[1] else None

    @cached_property
    def _metadata(self) -> Floats:
        """(images, 2): each capture time in milliseconds and depth unit of a `.db3`, or NaN."""
        topic, rows = self._metadata_topic, {}
        if topic and topic.channel.type == "String":
            for index, arrival_ns in enumerate(topic.arrival_ns.tolist()):
                with suppress(DamageError, KeyError, ValueError):
                    fields = _fields(self._read_message(topic, index))
                    rows[arrival_ns] = float(fields["timestamp"]), float(fields.get("depth_units", "nan"))
        return np.array([rows.get(time, (np.nan, np.nan)) for time in self.data.arrival_ns.tolist()])

    def times(self) -> MessageTimes:
        """Return the images' times, with the camera's own timestamps for stamps: 0 where one is lost."""
        milliseconds = self._metadata[:, 0]
        known = (milliseconds >= 0) & (milliseconds < _LATEST_MS)
        if not known.any():
            return self.data.times
        microseconds = np.rint(np.where(known, milliseconds, 0) * 1e3).astype(np.int64)
        return self.data.times._replace(stamp_ns=microseconds * 1000)

    def arrival_origin_ns(self) -> int:
        """Return the Unix time at which recording began, by the host's clock, or 0."""
        if topic := self._metadata_topic:
            with suppress(DamageError, ValueError):
                for index in range(len(topic)):
                    if text := _fields(self._read_message(topic, index)).get("system_time"):
                        known = 0 < float(text) < _LATEST_MS
                        return round(float(text) * 1e3) * 1000 - int(topic.arrival_ns[index]) if known else 0
        return 0

    def depth_units(self) -> dict[int, float]:
        """Return the metres per value of each image that has them in its metadata or the sensor's option."""
        _, option = self._first_message(rf"{self._prefix.rpartition('/')[0]}/option/Depth[ _]Units/value")
        fallback = float(option.data) if option else 0.0
        units = (unit if 0 < unit <= 1 else fallback for unit in self._metadata[:, 1].tolist())
        return {index: unit for index, unit in enumerate(units) if 0 < unit <= 1}

    def images_state_unit(self) -> bool:
        """Tell whether the depth unit follows each image's pixels."""
        image = next(intact_messages(self._read_message, self.data), None)
        return image is not None and depth_of(image).unit is not None
