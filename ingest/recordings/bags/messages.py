"""Deserialising ROS messages with `rosbags`, by the standard definitions and not by those in the file."""

import struct
from contextlib import suppress
from functools import cache
from typing import Any

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from affkg.ingest.recordings.bags.storage import STAMP_BYTES, ZSTD_MAGIC, Channel, DamageError, decompress

MESSAGE_TYPES = {
    "Image": "sensor_msgs/msg/Image",
    "CompressedImage": "sensor_msgs/msg/CompressedImage",
    "CameraInfo": "sensor_msgs/msg/CameraInfo",
    "Imu": "sensor_msgs/msg/Imu",
    "TFMessage": "tf2_msgs/msg/TFMessage",
    "tfMessage": "tf2_msgs/msg/TFMessage",
    "Transform": "geometry_msgs/msg/Transform",
    "Float32": "std_msgs/msg/Float32",
    "UInt32": "std_msgs/msg/UInt32",
    "String": "std_msgs/msg/String",
    "KeyValue": "diagnostic_msgs/msg/KeyValue",
    "StreamInfo": "realsense_msgs/msg/StreamInfo",
    "Extrinsics": "realsense2_camera_msgs/msg/Extrinsics",
    "RGBD": "realsense2_camera_msgs/msg/RGBD",
    "FFMPEGPacket": "ffmpeg_image_transport_msgs/msg/FFMPEGPacket",
    "CompressedVideo": "foxglove_msgs/msg/CompressedVideo",
}
"""The full name of each type that a recording is read from."""

_FIRST_FFMPEG_PACKET = "std_msgs/Header header\nuint8[] data\nint32 width\nint32 height\nstring encoding"
_DEFINITIONS = {
    "TFMessage": ["geometry_msgs/TransformStamped[] transforms"],
    "StreamInfo": ["uint32 fps\nstring encoding\nbool is_recommended"],
    "Extrinsics": ["float64[9] rotation\nfloat64[3] translation"],
    "RGBD": [
        "std_msgs/Header header\nsensor_msgs/CameraInfo rgb_camera_info\n"
        "sensor_msgs/CameraInfo depth_camera_info\nsensor_msgs/Image rgb\nsensor_msgs/Image depth"
    ],
    "FFMPEGPacket": [
        "std_msgs/Header header\nint32 width\nint32 height\nstring encoding\n"
        "uint64 pts\nuint8 flags\nbool is_bigendian\nuint8[] data",
        _FIRST_FFMPEG_PACKET + "\nuint64 pts\nuint8 flags",
        _FIRST_FFMPEG_PACKET,
    ],
    "CompressedVideo": ["builtin_interfaces/Time timestamp\nstring frame_id\nuint8[] data\nstring format"],
}
"""The fields of the types that `rosbags` lacks: each version of a type, the newest first."""


def _versions(message_type: str) -> list[str]:
    """Return the names under which the type store holds each version of a type."""
    older = range(1, len(_DEFINITIONS.get(message_type, [])))
    return [MESSAGE_TYPES[message_type], *(f"{MESSAGE_TYPES[message_type]}Older{number}" for number in older)]


@cache
def typestore(ros1: bool) -> Typestore:
    """Return the definitions of all `MESSAGE_TYPES`, for ROS 1 or ROS 2."""
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    for message_type, definitions in _DEFINITIONS.items():
        header = "std_msgs/Header header\n" if ros1 and message_type == "Extrinsics" else ""
        for name, fields in zip(_versions(message_type), definitions, strict=True):
            if name not in store.types:
                store.register(get_types_from_msg(header + fields, name))
    return store


def uncompressed(payload: bytes | memoryview, channel: Channel) -> bytes | memoryview:
    """Undo the compression of single messages, which nothing but their first bytes declares."""
    return decompress(payload, "zstd") if not channel.ros1 and payload[:4] == ZSTD_MAGIC else payload


def stamp_ns(head: bytes | memoryview, channel: Channel) -> int:
    """Return an image message's stamp from its first bytes, or 0 if they are too few."""
    if len(head) < STAMP_BYTES:
        return 0
    order = "<" if channel.ros1 or head[1] & 1 else ">"
    # Four bytes come first: CDR's own, or the sequence number of a ROS 1 header, which Foxglove has not.
    offset = 0 if channel.ros1 and channel.type == "CompressedVideo" else 4
    seconds, nanoseconds = struct.unpack_from(order + "II", head, offset)
    return int(seconds * 10**9 + nanoseconds)


def deserialize(payload: bytes | memoryview, channel: Channel) -> Any:
    """Return a message, or raise `DamageError`.

    A video packet comes as a `CompressedImage`. An image of the RealSense SDK also has a `depth_unit`.
    """
    store, payload = typestore(channel.ros1), uncompressed(payload, channel)
    for name in _versions(channel.type):
        with suppress(SerdeError, AssertionError, struct.error, ValueError, IndexError):
            if channel.ros1 and channel.type == "Image" and _image_length(payload) + 4 == len(payload):
                image = store.deserialize_ros1(memoryview(payload)[:-4], name)
                vars(image)["depth_unit"] = struct.unpack("<f", payload[-4:])[0]
                return image
            message = (store.deserialize_ros1 if channel.ros1 else store.deserialize_cdr)(payload, name)
            return _as_standard_type(message, channel)
    raise DamageError(f"A message on {channel.topic} is not a valid {MESSAGE_TYPES[channel.type]}.")


def _as_standard_type(message: Any, channel: Channel) -> Any:
    """Return a video packet as a `CompressedImage`, and any other message as it is."""
    types: dict[str, Any] = typestore(channel.ros1).types
    if channel.type == "FFMPEGPacket":
        return types[MESSAGE_TYPES["CompressedImage"]](message.header, message.encoding, message.data)
    if channel.type == "CompressedVideo":
        header = types["std_msgs/msg/Header"](*[0] * channel.ros1, message.timestamp, message.frame_id)
        return types[MESSAGE_TYPES["CompressedImage"]](header, message.format, message.data)
    return message


def _image_length(payload: bytes | memoryview) -> int:
    """Return the length of a ROS 1 image by its definition. The SDK appends a float that is not in it."""
    position = 0
    for fixed in (12, 8, 5):  # the bytes before the frame's name, the encoding and the pixels
        position += fixed + 4 + struct.unpack_from("<I", payload, position + fixed)[0]
    return position
