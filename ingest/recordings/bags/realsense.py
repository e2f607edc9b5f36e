"""Recordings of the RealSense SDK: the `.bag`, and both kinds of `.db3`."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.bags.bag import IMAGE_TYPES, Bag, Topic
from affkg.ingest.recordings.bags.imu import imu_up
from affkg.ingest.recordings.bags.paired_source import StreamTopics, paired_source
from affkg.ingest.recordings.bags.realsense_stream import RealSenseStream
from affkg.ingest.recordings.bags.storage import DamageError
from affkg.ingest.recordings.bags.topic_names import listing, topic_named
from affkg.ingest.recordings.cameras import choose_camera
from affkg.ingest.recordings.gravity import UpDirection
from affkg.ingest.recordings.lens import inverse
from affkg.ingest.recordings.source import Source, require_depth

_IMAGE_TOPIC = re.compile(r"/device_\d+/sensor_\d+/[A-Za-z]+_\d+/image/data")


def matches(bag: Bag) -> bool:
    """Tell whether the SDK's recorder wrote the bag."""
    return "/file_version" in bag.topics


def read(bag: Bag, options: ReadOptions) -> Source:
    """Index the recording."""
    topics = [topic for topic in bag.of_type(*IMAGE_TYPES) if _IMAGE_TOPIC.match(topic.name)]
    device, color, depth = _choose_topics(topics, options)
    if color is None:
        raise RecordingError(
            f"It holds no colour images of {device} (image topics: {listing(topics)}). "
            "Record again with the RGB camera switched on."
        )
    if depth is None:
        require_depth(options, f"It holds no depth images of {device} (image topics: {listing(topics)})")
    with bag.open() as read_message:
        depth_stream = RealSenseStream(bag, read_message, depth) if depth else None
        try:
            return _source(bag, RealSenseStream(bag, read_message, color), depth_stream, options)
        except (KeyError, ValueError, OverflowError, AttributeError) as error:
            raise RecordingError(f"Its calibration is damaged ({error}). Copy or record it again.") from error


def _device_of(topic: Topic) -> str:
    return topic.name.split("/")[1]


def _choose_topics(topics: list[Topic], options: ReadOptions) -> tuple[str, Topic | None, Topic | None]:
    """Return the name, the colour topic and the depth topic of the one device that the options leave."""
    flags = ("Color", options.color_topic, "--color-topic"), ("Depth", options.depth_topic, "--depth-topic")
    named = {kind: topic_named(topics, name, flag) for kind, name, flag in flags if name}
    devices: defaultdict[str, dict[str, Topic]] = defaultdict(dict)
    for topic in topics:
        devices[_device_of(topic)].setdefault(topic.name.split("/")[3].partition("_")[0], topic)
    if not devices:
        return "any device", None, None
    chosen = {_device_of(topic) for topic in named.values()}
    if options.camera is not None:
        chosen.add(choose_camera(devices, options.camera)[0])
    if len(chosen) > 1:
        raise RecordingError(f"The flags name streams of {' and '.join(sorted(chosen))}. Choose one device.")
    complete = {name: streams for name, streams in devices.items() if {"Color", "Depth"} <= streams.keys()}
    device = chosen.pop() if chosen else choose_camera(complete or devices, None)[0]
    streams = devices[device] | named
    return device, streams.get("Color"), streams.get("Depth")


def _source(bag: Bag, color: RealSenseStream, depth: RealSenseStream | None, options: ReadOptions) -> Source:
    units = depth.depth_units() if depth else {}
    topics = StreamTopics(
        color.data,
        depth.data if depth else None,
        partial(_up_at, bag, color.data),
        lambda topic: (depth if depth and topic is depth.data else color).times(),
        units.get,
        color.arrival_origin_ns(),
    )
    source = paired_source("RealSense SDK", _device_of(color.data), bag, topics, options.clock)
    source = replace(source, color_lens=color.lens(), fps=color.fps())
    if depth is None:
        return source
    if not (units or options.depth_scale or depth.images_state_unit()):
        source.warnings.append(
            "It states no depth unit, so millimetres are assumed. --depth-scale sets another."
        )
    lens, (group, to_color), (depth_group, to_depth) = depth.lens(), color.pose(), depth.pose()
    if lens is None or group != depth_group:
        raise RecordingError("It holds no calibration between depth and colour. Record both from one camera.")
    depth_to_color = to_color @ inverse(to_depth)
    if lens == source.color_lens and np.allclose(depth_to_color, np.eye(4), atol=1e-6):
        return source
    return replace(source, depth_lens=lens, depth_to_color=depth_to_color)


def _up_at(bag: Bag, color: Topic, arrival_ns: int) -> UpDirection | None:
    """Return what the accelerometer says, if it is calibrated against the colour camera."""
    pattern = rf"/{_device_of(color)}/\w+/Accel_\d+/imu/data"
    imu = next((topic for topic in bag.of_type("Imu") if re.fullmatch(pattern, topic.name)), None)
    if imu is None:
        return None
    with bag.open() as read_message:
        try:
            (group, to_color), (imu_group, to_imu) = (
                RealSenseStream(bag, read_message, topic).pose() for topic in (color, imu)
            )
        except (KeyError, ValueError, AttributeError, TypeError) as error:
            raise DamageError("The accelerometer's calibration is damaged.") from error
        return (
            imu_up(read_message, imu, arrival_ns, to_color @ inverse(to_imu)) if group == imu_group else None
        )
