"""Which way is up, from the IMU track of an Azure Kinect's `.mkv`."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import av

from affkg.ingest.recordings import gravity
from affkg.ingest.recordings.lens import Floats, inverse, rigid

_SAMPLE = struct.Struct("<8x3f20x")
"""The accelerometer's time, its x, y and z in m/s2, and then the same of the gyroscope."""


def up_at(path: Path, calibration: Any, depth_to_color: Floats, time_ns: int) -> gravity.UpDirection | None:
    """Return up in the colour camera's frame at a time in the file, given its `CalibrationInformation`."""
    try:
        sensors = {sensor["SensorType"]: sensor["Rt"] for sensor in calibration["InertialSensors"]}
        pose = sensors["CALIBRATION_InertialSensorType_Accelerometer"]
        depth_to_imu = rigid(pose["Rotation"], pose["Translation"])
    except LookupError, ValueError, TypeError, ArithmeticError:
        return None
    readings = list(_readings(path, time_ns - gravity.WINDOW_NS, time_ns + gravity.WINDOW_NS))
    return gravity.from_accelerations(readings, depth_to_color @ inverse(depth_to_imu), "IMU track")


def _readings(path: Path, start_ns: int, end_ns: int) -> Iterator[tuple[float, ...]]:
    """Yield the accelerations between two times, as far as the file is intact."""
    with suppress(av.FFmpegError), av.open(str(path), format="matroska") as container:
        tracks = [stream for stream in container.streams if stream.metadata.get("title") == "IMU"]
        if not tracks:
            return
        if start_ns > 0:
            container.seek(start_ns * av.time_base // 10**9)
        time_ns = -1
        for packet in container.demux(tracks[0], *container.streams.video):  # images end a silent track
            if packet.pts is not None:  # of the samples laced into one block, only the first has a time
                time_ns = int(packet.pts * (packet.time_base or 0) * 10**9)
            if time_ns > end_ns:
                return
            is_imu = packet.stream_index == tracks[0].index
            if is_imu and time_ns >= start_ns and packet.size % _SAMPLE.size == 0:
                yield from _SAMPLE.iter_unpack(bytes(packet))
