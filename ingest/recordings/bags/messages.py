"""Decoding ROS messages, with the standard definitions."""

import struct
from functools import cache
from typing import Any

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from affkg.ingest.recordings.bags.part import ZSTD_MAGIC, Channel, DamageError, unpack

TYPES = {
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
    "StreamInfo": "realsense_msgs/msg/StreamInfo",
    "Extrinsics": "realsense2_camera_msgs/msg/Extrinsics",
    "RGBD": "realsense2_camera_msgs/msg/RGBD",
}
"""The types that a recording is read from, by their own name."""

_NOT_STANDARD = {
    "TFMessage": "geometry_msgs/TransformStamped[] transforms",
    "StreamInfo": "uint32 fps\nstring encoding\nbool is_recommended",
    "Extrinsics": "float64[9] rotation\nfloat64[3] translation",
    "RGBD": "std_msgs/Header header\nsensor_msgs/CameraInfo rgb_camera_info\n"
    "sensor_msgs/CameraInfo depth_camera_info\nsensor_msgs/Image rgb\nsensor_msgs/Image depth",
}


@cache
def typestore(ros1: bool) -> Typestore:
    """Return the standard definitions, and those of a RealSense."""
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    for name, fields in _NOT_STANDARD.items():
        header = "std_msgs/Header header\n" if ros1 and name == "Extrinsics" else ""
        if TYPES[name] not in store.types:
            store.register(get_types_from_msg(header + fields, TYPES[name]))
    return store


def plain(payload: bytes | memoryview, channel: Channel) -> bytes | memoryview:
    """Undo the compression of single messages, which nothing but their first bytes declares."""
    return unpack(payload, "zstd") if not channel.ros1 and payload[:4] == ZSTD_MAGIC else payload


def stamp_ns(head: bytes | memoryview, channel: Channel) -> int:
    """Return the stamp of a message that starts with a header."""
    if len(head) < 12:
        return 0
    order = "<" if channel.ros1 or head[1] & 1 else ">"
    seconds, nanoseconds = struct.unpack_from(order + "II", head, 4)
    return int(seconds * 10**9 + nanoseconds)


def decode(payload: bytes | memoryview, channel: Channel) -> Any:
    """Return a message. An image from a RealSense SDK bag also has its `depth_unit`."""
    store, name = typestore(channel.ros1), TYPES[channel.type]
    try:
        if not channel.ros1:
            return store.deserialize_cdr(plain(payload, channel), name)
        if channel.type == "Image" and _image_length(payload) + 4 == len(payload):
            image = store.deserialize_ros1(memoryview(payload)[:-4], name)
            vars(image)["depth_unit"] = struct.unpack("<f", payload[-4:])[0]
            return image
        return store.deserialize_ros1(payload, name)
    except (SerdeError, AssertionError, struct.error, ValueError, IndexError) as error:
        raise DamageError(f"A message on {channel.topic} is not a valid {name}.") from error


def _image_length(payload: bytes | memoryview) -> int:
    """Return the length of a ROS 1 image by its definition. The SDK appends a float that is not in it."""
    position = 0
    for fixed in (12, 8, 5):  # the bytes before the frame's name, the encoding and the pixels
        position += fixed + 4 + struct.unpack_from("<I", payload, position + fixed)[0]
    return position
