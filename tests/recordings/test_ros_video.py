"""H.264 and H.265 colour in bags."""

import re
from functools import cache

import numpy as np
import pytest

from affkg.errors import RecordingError
from affkg.ingest.recordings import open_recording
from simulator.recordings.bag_writers import ros, video_packets, write_mcap
from simulator.recordings.scene import CAMERA

COUNT, START, PERIOD = 36, 1_700_000_000 * 10**9, 10**8
TEXTURE = np.random.default_rng(0).integers(40, 215, (6, 8 + COUNT, 1), "u1").repeat(8, 0).repeat(8, 1)
COLORS = np.array([TEXTURE[:, 3 * n : 3 * n + 64].repeat(3, 2) for n in range(COUNT)])
"""A pattern that slides by, so that each picture leans on the last."""
STREAMS = {
    "h264": ("libx264", "bframes=0"),
    "h264 with B-frames": ("libx264", "bframes=3"),
    "h264 with open groups": ("libx264", "bframes=3:open-gop=1"),
    "h264 interlaced in slices": ("libx264", "bframes=2:interlaced=1:slices=2:cqm=jvt"),
    "h265": ("libx265", "bframes=0:open-gop=0"),
    "h265 with open groups": ("libx265", "bframes=3"),
    "h265 in layers": ("libx265", "bframes=3:temporal-layers=2"),
}


@cache
def packets_of(stream):
    return video_packets(COLORS, *STREAMS[stream])


def write(path, packets, kind="sensor_msgs/CompressedImage", label="h264", ros1=True, delay=0):
    """Write packets, each stamped as the image of its number, and depth that holds that number."""
    r = ros(ros1)
    messages = [("/camera/color/camera_info", START, r.info("rgb", CAMERA.resized(64, 48)))]
    for arrival, (number, data) in zip(sorted(n for n, _ in packets), packets, strict=True):
        message = r.packet(kind, START + number * PERIOD, "rgb", label, data)
        messages.append(("/camera/color/image_raw/ffmpeg", START + (arrival + delay) * PERIOD, message))
    for number, time_ns in enumerate(range(START, START + COUNT * PERIOD, PERIOD)):
        depth = r.depth(time_ns, "rgb", np.full((48, 64), 1000 + number, "u2"), "16UC1")
        messages.append(("/camera/depth/image_raw", time_ns, depth))
    return write_mcap(path, sorted(messages, key=lambda message: message[1]), ros1)


def played(recording, indices=None):
    """Return the number of each frame, having checked that its colour, depth and time are all of that."""
    numbers, origins = [], set()
    for frame in recording.frames(indices):
        numbers.append(round(frame.depth[0, 0] * 1000) - 1000)
        assert np.abs(frame.color.astype(int) - COLORS[numbers[-1]]).mean() < 6
        origins.add(numbers[-1] * PERIOD - frame.time_ns)
    assert len(origins) == 1
    return numbers


@pytest.mark.parametrize(
    ("kind", "label", "ros1", "stream"),
    [
        ("ffmpeg_image_transport_msgs/FFMPEGPacket", "h264;yuv420p;bgr8;rgb8", False, "h264"),
        ("ffmpeg_image_transport_msgs/FFMPEGPacket", "libx264", False, "h265"),
        ("ffmpeg_image_transport_msgs/FFMPEGPacket", "", True, "h264"),
        ("version1/FFMPEGPacket", "h264_nvenc", True, "h264"),
        ("version2/FFMPEGPacket", "hevc_nvenc", True, "h265"),
        ("version2/FFMPEGPacket", "libx265", False, "h265"),
        ("foxglove_msgs/CompressedVideo", "h264", True, "h264"),
        ("foxglove_msgs/CompressedVideo", "h265", False, "h265"),
        ("sensor_msgs/CompressedImage", "H265", False, "h265"),
    ],
)
def test_every_message_type(tmp_path, kind, label, ros1, stream):
    recording = open_recording(write(tmp_path / "a.mcap", packets_of(stream), kind, label, ros1))
    assert played(recording) == list(range(COUNT))
    assert not recording.warnings


@pytest.mark.parametrize("stream", STREAMS)
@pytest.mark.parametrize("stamped", ["as taken", "as given out"])
def test_frames_come_in_the_order_of_display_and_at_random(tmp_path, stream, stamped):
    packets = packets_of(stream)
    if stamped == "as given out":
        packets = [(number, data) for number, (_, data) in enumerate(packets)]
    recording = open_recording(write(tmp_path / "a.mcap", packets, delay=5))
    assert played(recording) == list(range(COUNT))
    jumps = np.random.default_rng(1).integers(0, COUNT, 30).tolist()
    assert played(recording, [9, 9, 10, *jumps]) == [9, 9, 10, *jumps]
    assert not recording.warnings


@pytest.mark.parametrize("stream", STREAMS)
def test_a_bag_that_starts_between_key_frames_plays_from_the_next(tmp_path, stream):
    recording = open_recording(write(tmp_path / "a.mcap", packets_of(stream)[3:]))
    assert played(recording) == list(range(10, COUNT))
    assert "7 pictures of the video" in recording.warnings[0]


@pytest.mark.parametrize("stream", STREAMS)
def test_a_lost_packet_costs_at_most_its_group_and_no_frame_is_smeared(tmp_path, stream):
    packets = packets_of(stream)
    for lost in (1, 3, 9, 10, 11, 14):
        recording = open_recording(write(tmp_path / f"{lost}.mcap", packets[:lost] + packets[lost + 1 :]))
        numbers, number = played(recording), packets[lost][0]
        missing = set(range(COUNT)) - set(numbers)
        assert numbers == sorted(numbers)
        assert number in missing
        assert missing <= set(range(number - 3, number // 10 * 10 + 10))


@pytest.mark.parametrize("stream", ["h264 interlaced in slices", "h265"])
def test_a_message_for_each_unit_and_parameter_sets_only_once(tmp_path, stream):
    units = [
        (n, b"\0\0\1" + u.rstrip(b"\0")) for n, data in packets_of(stream) for u in data.split(b"\0\0\1")[1:]
    ]
    parameter_set = rb"\0\0\x01[\x67\x68]" if "264" in stream else rb"\0\0\x01[\x40\x42\x44]"
    units = [(n, unit) for n, unit in units if n == 0 or not re.match(parameter_set, unit)]
    recording = open_recording(write(tmp_path / "a.mcap", units))
    assert played(recording) == list(range(COUNT))
    assert played(recording, [33, 12]) == [33, 12]


@pytest.mark.parametrize(("label", "kept"), [("h264", slice(1, 9)), ("av1", slice(2, 4))])
def test_video_that_cannot_be_decoded_is_refused_for_that(tmp_path, label, kept):
    with pytest.raises(RecordingError, match=rf"'{label}' video has no H\.264 or H\.265 key frame"):
        open_recording(write(tmp_path / "a.mcap", packets_of("h264")[kept], label=label))
