"""A ROS 2 node that keeps the camera's last 20 seconds, and stores them when it is asked to.

python examples/ros_node.py
ros2 service call /affkg/remember std_srvs/srv/Trigger
"""

import json
import time
from contextlib import suppress
from typing import Any

import affkg


class Memory:
    """The node's callbacks."""

    def __init__(self, kb: affkg.KnowledgeBase) -> None:
        self.kb = kb
        self.frames: affkg.Frames | None = None

    def on_images(self, color: Any, depth: Any, info: Any) -> None:
        if self.frames is None:
            self.frames = affkg.Frames(info, last_s=20)
        with suppress(affkg.AffkgError):  # a pair that comes late is dropped
            self.frames.add_messages(color, depth)

    def on_remember(self, request: Any, response: Any) -> Any:
        response.success, response.message = False, "No images have come."
        if self.frames:
            self.frames.name = time.strftime("camera-%Y%m%d-%H%M%S")
            try:
                self.kb.ingest(self.frames)
                self.frames.clear()
                response.message = json.dumps(self.kb.query("objects", affordance="holdable"))
                response.success = True
            except affkg.AffkgError as error:
                response.message = str(error)
        return response


def main() -> None:
    import rclpy
    from message_filters import ApproximateTimeSynchronizer, Subscriber
    from sensor_msgs.msg import CameraInfo, Image
    from std_srvs.srv import Trigger

    rclpy.init()
    node = rclpy.create_node("affkg")
    topics = [
        Subscriber(node, Image, "/camera/color/image_raw"),
        Subscriber(node, Image, "/camera/aligned_depth_to_color/image_raw"),
        Subscriber(node, CameraInfo, "/camera/color/camera_info"),
    ]
    with affkg.connect() as kb:
        memory = Memory(kb)
        pairs = ApproximateTimeSynchronizer(topics, queue_size=10, slop=0.02)
        pairs.registerCallback(memory.on_images)
        node.create_service(Trigger, "~/remember", memory.on_remember)
        rclpy.spin(node)


if __name__ == "__main__":
    main()
