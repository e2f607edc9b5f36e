"""Filming a motion into a `.bag` with the layout that the RealSense SDK's recorder gives it."""

import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rosbags.interfaces import Connection
from rosbags.rosbag1 import Writer

from affkg.files import atomic_write
from affkg.ingest.frames import Camera
from affkg.ingest.recordings.bags.messages import MESSAGE_TYPES, typestore
from affkg.progress import Progress, no_progress
from affkg.renderer.motion import Motion
from affkg.renderer.sensor import film

_DEVICE = "/device_0"
_DEPTH_SENSOR, _COLOR_SENSOR = f"{_DEVICE}/sensor_0", f"{_DEVICE}/sensor_1"
_DEPTH, _COLOR = f"{_DEPTH_SENSOR}/Depth_0", f"{_COLOR_SENSOR}/Color_0"
_ENCODINGS = {_DEPTH: "mono16", _COLOR: "rgb8"}
_KEY_VALUE = "diagnostic_msgs/msg/KeyValue"
_METRES_PER_STEP = 0.001
_STATIC_NS, _FIRST_FRAME_NS = 1, 1_000_000


def write_bag(
    motion: Motion, path: Path, size: tuple[int, int] = (640, 480), progress: Progress = no_progress
) -> None:
    """Write the recording of a motion, whole or not at all."""
    camera = motion.camera(*size)
    with atomic_write(path) as draft:
        draft.unlink()  # The writer refuses a file that exists.
        # Uncompressed: noise hardly shrinks, and the SDK cannot read the LZ4 frames that rosbags writes.
        with Writer(draft) as writer:
            recorder = _Recorder(writer)
            recorder.describe(camera, motion.fps)
            for index, shot in enumerate(film(motion, camera)):
                time_ns = _FIRST_FRAME_NS + round(index / motion.fps * 1e9)
                recorder.image(_DEPTH, index, time_ns, shot.depth)
                recorder.image(_COLOR, index, time_ns, shot.color)
                progress(f"Rendering {path.name}", index + 1, len(motion))


class _Recorder:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._store = writer, typestore(ros1=True)
        self._connections: dict[str, Connection] = {}

    def describe(self, camera: Camera, fps: float) -> None:
        """Write what the SDK writes once: the device, its streams and their calibration."""
        self._put("/file_version", self._new("std_msgs/msg/UInt32", 4))
        for owner, name in (
            (_DEVICE, "Simulated camera"),
            (_DEPTH_SENSOR, "Stereo Module"),
            (_COLOR_SENSOR, "RGB Camera"),
        ):
            self._put(f"{owner}/info", self._new(_KEY_VALUE, "Name", name))
        units = f"{_DEPTH_SENSOR}/option/Depth_Units"
        self._put(f"{units}/value", self._new("std_msgs/msg/Float32", _METRES_PER_STEP))
        self._put(f"{units}/description", self._new("std_msgs/msg/String", "Metres per depth step"))
        calibration = self._new(
            "sensor_msgs/msg/CameraInfo",
            header=self._header(0, 0, ""),
            height=camera.height,
            width=camera.width,
            distortion_model="Brown Conrady",
            D=np.zeros(5),
            K=np.array([camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1]),
            R=np.zeros(9),
            P=np.zeros(12),
            binning_x=0,
            binning_y=0,
            roi=self._new("sensor_msgs/msg/RegionOfInterest", 0, 0, 0, 0, False),
        )
        shift, turn = (
            self._new("geometry_msgs/msg/Vector3", 0, 0, 0),
            self._new("geometry_msgs/msg/Quaternion", 0, 0, 0, 1),
        )
        for stream, encoding in _ENCODINGS.items():
            self._put(f"{stream}/info", self._new(MESSAGE_TYPES["StreamInfo"], round(fps), encoding, True))
            self._put(f"{stream}/info/camera_info", calibration)
            self._put(f"{stream}/tf/0", self._new("geometry_msgs/msg/Transform", shift, turn))

    def image(self, stream: str, index: int, time_ns: int, pixels: NDArray[Any]) -> None:
        """Write one image. The frame id "1" tells a reader that the depth unit follows the pixels."""
        header, data = self._header(index + 1, time_ns, "1"), pixels.reshape(-1).view(np.uint8)
        layout = *pixels.shape[:2], _ENCODINGS[stream], 0, pixels.strides[0]
        unit = struct.pack("<f", _METRES_PER_STEP if stream == _DEPTH else 0)
        self._put(
            f"{stream}/image/data", self._new("sensor_msgs/msg/Image", header, *layout, data), time_ns, unit
        )
        self._put(
            f"{stream}/image/metadata", self._new(_KEY_VALUE, "timestamp_domain", "Hardware Clock"), time_ns
        )

    def _header(self, number: int, time_ns: int, frame_id: str) -> Any:
        stamp = self._new("builtin_interfaces/msg/Time", *divmod(time_ns, 10**9))
        return self._new("std_msgs/msg/Header", number, stamp, frame_id)

    def _new(self, kind: str, *values: Any, **named: Any) -> Any:
        return self._store.types[kind](*values, **named)

    def _put(self, topic: str, message: Any, time_ns: int = _STATIC_NS, trailer: bytes = b"") -> None:
        kind = message.__msgtype__
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(topic, kind, typestore=self._store)
        self._writer.write(
            self._connections[topic], time_ns, bytes(self._store.serialize_ros1(message, kind)) + trailer
        )
