"""A ROS 2 node that sends a camera's frames to `affkg serve`, which keeps the graph up to date.

    AFFKG_TOKEN=... python3 examples/ros_node.py --ros-args -p url:=http://127.0.0.1:8740
    ros2 service call /affkg/remember std_srvs/srv/Trigger

It needs only numpy, and runs on ROS's own Python from 3.10 on. The service waits until all frames so far
are in the graph, and answers with what can be held.
"""

import io
import json
import os
import time
from collections.abc import Callable
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np

PARAMETERS = {
    "url": "http://127.0.0.1:8740",
    "color_topic": "/camera/camera/color/image_raw",
    "depth_topic": "/camera/camera/aligned_depth_to_color/image_raw",
    "info_topic": "/camera/camera/color/camera_info",
}
TIMEOUT_S = 600
"""A server's first stream waits while the networks are fetched."""
COLOR_ENCODINGS = {
    "rgb8": (3, [0, 1, 2]),
    "bgr8": (3, [2, 1, 0]),
    "rgba8": (4, [0, 1, 2]),
    "bgra8": (4, [2, 1, 0]),
}
"""The number of channels, and the places of red, green and blue."""
DEPTH_ENCODINGS = {"16UC1": "u2", "32FC1": "f4"}
"""The type of a value. Integers are millimetres and floats are metres, in ROS as in affkg."""
CLOCK_STEP_S = 1.0
"""A stamp that moves on by this much more than the time between two arrivals means that the clock was set."""


def pixels(image: Any, kind: str, channels: int = 1) -> np.ndarray:
    """Return a sensor_msgs/Image as an array of (height, width, channels), without its rows' padding."""
    rows = np.frombuffer(image.data, "<>"[image.is_bigendian] + kind).reshape(image.height, -1)
    return rows[:, : image.width * channels].reshape(image.height, image.width, channels)


class Client:
    """The node's callbacks. `report` is told of each pair that could not be sent."""

    def __init__(
        self, url: str, token: str, report: Callable[[str], Any], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.url, self.token, self.report, self.clock = url, token, report, clock
        self.stream: str | None = None
        self._opener = build_opener(ProxyHandler({}))  # or the frames and the token might go to a proxy
        self._time_s = self._last_stamp = self._last_arrival = 0.0

    def on_images(self, color: Any, depth: Any, info: Any) -> None:
        stamp, arrival = color.header.stamp.sec + color.header.stamp.nanosec / 1e9, self.clock()
        step, waited = stamp - self._last_stamp, arrival - self._last_arrival
        step = step if 0 < step < waited + CLOCK_STEP_S else waited
        self._time_s = self._time_s + step if self.stream else stamp  # a clock that never jumps
        self._last_stamp, self._last_arrival = stamp, arrival
        try:
            self._send(color, depth, info)
        except (OSError, RuntimeError) as error:
            self.report(str(error))

    def on_remember(self, request: Any, response: Any) -> Any:
        try:
            if not self.stream:
                raise RuntimeError("No images have come. Check the node's topics.")
            self._call("POST", f"streams/{self.stream}/flush")
            response.message = json.dumps(self._call("GET", "queries/objects?affordance=holdable")["rows"])
            response.success = True
        except (OSError, RuntimeError) as error:
            response.success, response.message = False, str(error)
        return response

    def close(self) -> None:
        if self.stream:
            self._call("DELETE", f"streams/{self.stream}")

    def _send(self, color: Any, depth: Any, info: Any) -> None:
        if color.encoding not in COLOR_ENCODINGS or depth.encoding not in DEPTH_ENCODINGS:
            raise RuntimeError(f"This node cannot read {color.encoding} with {depth.encoding}. Record a bag.")
        if not self.stream:
            camera = {"intrinsics": [*map(float, info.k)], "name": time.strftime("camera-%Y%m%d-%H%M%S")}
            self.stream = self._call("POST", "streams", json.dumps(camera).encode())["id"]
        (channels, order), body = COLOR_ENCODINGS[color.encoding], io.BytesIO()
        np.save(body, pixels(color, "u1", channels)[..., order])
        np.save(body, pixels(depth, DEPTH_ENCODINGS[depth.encoding])[..., 0])
        path = f"streams/{self.stream}/frames?time_s={self._time_s:.6f}"
        self._call("POST", path, body.getvalue(), "application/octet-stream")

    def _call(self, method: str, path: str, body: bytes = b"", kind: str = "application/json") -> Any:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": kind}
        request = Request(f"{self.url}/api/{path}", body, headers, method=method)
        try:
            with self._opener.open(request, timeout=TIMEOUT_S) as reply:
                return json.load(reply)
        except HTTPError as error:
            if error.code == 404:  # The server has closed the stream, so the next pair opens another.
                self.stream = None
            with error:
                raise RuntimeError(error.read().decode()) from error


def main() -> None:
    import rclpy
    from message_filters import ApproximateTimeSynchronizer, Subscriber
    from rclpy.qos import qos_profile_sensor_data
    from sensor_msgs.msg import CameraInfo, Image
    from std_srvs.srv import Trigger

    rclpy.init()
    node = rclpy.create_node("affkg")
    chosen = {name: node.declare_parameter(name, default).value for name, default in PARAMETERS.items()}
    # Best effort hears both reliable and best-effort publishers.
    topics = [
        Subscriber(node, kind, chosen[name], qos_profile=qos_profile_sensor_data)
        for name, kind in (("color_topic", Image), ("depth_topic", Image), ("info_topic", CameraInfo))
    ]
    logger = node.get_logger()
    client = Client(
        chosen["url"], os.environ["AFFKG_TOKEN"], lambda text: logger.error(text, throttle_duration_sec=5)
    )
    pairs = ApproximateTimeSynchronizer(topics, queue_size=10, slop=0.02)
    pairs.registerCallback(client.on_images)
    node.create_service(Trigger, "~/remember", client.on_remember)
    try:
        rclpy.spin(node)
    finally:
        client.close()


if __name__ == "__main__":
    main()
