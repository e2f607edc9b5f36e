"""Which way is up, from a topic of `sensor_msgs/Imu`."""

from affkg.ingest.recordings import gravity
from affkg.ingest.recordings.bags.bag import Message, Topic, intact
from affkg.ingest.recordings.lens import Floats


def imu_up(message: Message, topic: Topic, log_ns: int, imu_to_color: Floats) -> gravity.Up | None:
    """Return up in the colour camera's optical frame, from the readings that arrived around `log_ns`."""
    readings = intact(message, topic, topic.around(log_ns, gravity.WINDOW_NS))
    vectors = (reading.linear_acceleration for reading in readings)
    return gravity.from_accelerations([(a.x, a.y, a.z) for a in vectors], imu_to_color, f"IMU {topic.name}")
