"""Recordings that are bags of messages: ROS 1, ROS 2 and the RealSense SDK's."""
