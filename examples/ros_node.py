"""A ROS 2 node that keeps the camera's last 20 seconds, and stores them when it is asked to.

    python3 examples/ros_node.py --ros-args -p affkg:=/path/to/.venv/bin/affkg
    ros2 service call /affkg/remember std_srvs/srv/Trigger

It runs on ROS's own Python, from 3.10 on, and hands the frames to the `affkg` command as an .npz episode.
"""

import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

KEPT_S = 20
PARAMETERS = {
    "affkg": "affkg",
    "color_topic": "/camera/camera/color/image_raw",
    "depth_topic": "/camera/camera/aligned_depth_to_color/image_raw",
    "info_topic": "/camera/camera/color/camera_info",
}
COLOR_ENCODINGS = {
    "rgb8": (3, [0, 1, 2]),
    "bgr8": (3, [2, 1, 0]),
    "rgba8": (4, [0, 1, 2]),
    "bgra8": (4, [2, 1, 0]),
}
"""The number of channels, and the places of red, green and blue."""
DEPTH_ENCODINGS = {"16UC1": ("u2", 0.001), "32FC1": ("f4", 1.0)}
"""The type of a value, and metres per value."""
CLOCK_STEP_S = 1.0
"""A stamp that moves on by this much more than the time between two arrivals means that the clock was set."""


def pixels(image: Any, kind: str, channels: int = 1) -> np.ndarray:
    """Return a sensor_msgs/Image as an array of (height, width, channels), without its rows' padding."""
    rows = np.frombuffer(image.data, "<>"[image.is_bigendian] + kind).reshape(image.height, -1)
    return rows[:, : image.width * channels].reshape(image.height, image.width, channels)


class Recorder:
    """The node's callbacks."""

    def __init__(self, command: list[str], clock: Callable[[], float] = time.monotonic) -> None:
        self.command, self.clock = command, clock
        self.pairs: deque[tuple[float, Any, Any]] = deque()
        """Seconds on a clock that never jumps, colour and depth."""
        self.info: Any = None
        self._last_stamp = self._last_arrival = 0.0

    def on_images(self, color: Any, depth: Any, info: Any) -> None:
        stamp, arrival = color.header.stamp.sec + color.header.stamp.nanosec / 1e9, self.clock()
        step, waited = stamp - self._last_stamp, arrival - self._last_arrival
        step = step if 0 < step < waited + CLOCK_STEP_S else waited
        self.pairs.append((self.pairs[-1][0] + step if self.pairs else 0.0, color, depth))
        self.info, self._last_stamp, self._last_arrival = info, stamp, arrival
        while self.pairs[-1][0] - self.pairs[0][0] > KEPT_S:
            self.pairs.popleft()

    def on_remember(self, request: Any, response: Any) -> Any:
        try:
            with tempfile.TemporaryDirectory() as folder:
                self._ingest(Path(folder, time.strftime("camera-%Y%m%d-%H%M%S.npz")))
            self.pairs.clear()
            response.message = self._run("query", "objects", "--affordance", "holdable", "--format", "json")
            response.success = True
        except (OSError, RuntimeError) as error:
            response.success, response.message = False, str(error)
        return response

    def _ingest(self, episode: Path) -> None:
        if not self.pairs:
            raise RuntimeError("No images have come. Check the node's topics.")
        times, colors, depths = zip(*self.pairs, strict=True)
        encodings = colors[0].encoding, depths[0].encoding
        if encodings[0] not in COLOR_ENCODINGS or encodings[1] not in DEPTH_ENCODINGS:
            raise RuntimeError(f"This node cannot read the encodings {encodings}. Record a bag instead.")
        (channels, order), (kind, unit) = COLOR_ENCODINGS[encodings[0]], DEPTH_ENCODINGS[encodings[1]]
        np.savez(
            episode,
            rgb=[pixels(color, "u1", channels)[..., order] for color in colors],
            depth=[pixels(depth, kind)[..., 0] for depth in depths],
            timestamps=times,
            intrinsics=np.reshape(self.info.k, (3, 3)),
        )
        self._run("ingest", str(episode), "--depth-scale", str(unit))

    def _run(self, *arguments: str) -> str:
        done = subprocess.run([*self.command, *arguments], capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(done.stderr.strip())
        return done.stdout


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
    recorder = Recorder([chosen["affkg"]])
    pairs = ApproximateTimeSynchronizer(topics, queue_size=10, slop=0.02)
    pairs.registerCallback(recorder.on_images)
    node.create_service(Trigger, "~/remember", recorder.on_remember)
    rclpy.spin(node)


if __name__ == "__main__":
    main()
