"""Which way is up, from a topic of `sensor_msgs/Imu`."""

from affkg.ingest.recordings import gravity
from affkg.ingest.recordings.bags.bag import ReadMessage, Topic, intact_messages
from affkg.ingest.recordings.lens import Floats


def imu_up(
    read_message: ReadMessage, topic: Topic, arrival_ns: int, imu_to_color: Floats
) -> gravity.UpDirection | None:
    """Return up in the colour camera's optical frame, from the readings that arrived around `arrival_ns`."""
    readings = intact_messages(read_message, topic, topic.around(arrival_ns, gravity.WINDOW_NS))
    vectors = (reading.linear_acceleration for reading in readings)
    return gravity.from_accelerations([(a.x, a.y, a.z) for a in vectors], imu_to_color, f"IMU {topic.name}")
