"""ROS 2 messages of the standard definitions."""

import numpy as np
from rosbags.typesys import Stores, get_typestore

from simulator.recordings.scene import matrix

TYPES = get_typestore(Stores.ROS2_HUMBLE).types


def header(time_ns):
    return TYPES["std_msgs/msg/Header"](
        TYPES["builtin_interfaces/msg/Time"](*divmod(time_ns, 10**9)), "camera"
    )


def image(pixels, encoding, time_ns):
    height, width = pixels.shape[:2]
    data = np.frombuffer(pixels.tobytes(), np.uint8)
    return TYPES["sensor_msgs/msg/Image"](
        header(time_ns), height, width, encoding, 0, len(data) // height, data
    )


def camera_info(camera):
    whole = TYPES["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
    lens = "plumb_bob", np.zeros(5), matrix(camera).ravel(), np.eye(3).ravel(), np.zeros(12)
    return TYPES["sensor_msgs/msg/CameraInfo"](header(0), camera.height, camera.width, *lens, 0, 0, whole)
