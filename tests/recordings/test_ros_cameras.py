"""Several cameras in one bag."""

from dataclasses import replace

import pytest

from affkg.errors import RecordingError
from affkg.ingest.recordings import ReadOptions, open_recording
from simulator.recordings.bag_writers import ros, write_ros1
from simulator.recordings.scene import CAMERA, assert_same, clip

FIRST = clip(3, CAMERA.resized(32, 24))
SECOND = replace(
    FIRST, camera=replace(FIRST.camera, fx=40.0), colors=FIRST.colors[::-1], depths=FIRST.depths[::-1]
)

# A colour, a depth and a CameraInfo topic, and the camera's name. Each rig has two values for the braces.
RIGS = {
    "namespaces": (
        "/{}/color/image_raw",
        "/{}/depth/image_raw",
        "/{}/color/camera_info",
        "{}",
        "front wrist",
    ),
    "realsense": (
        "/camera/{}/color/image_raw",
        "/camera/{}/aligned_depth_to_color/image_raw",
        "/camera/{}/color/camera_info",
        "camera/{}",
        "camera camera2",
    ),
    "nested": ("/{}/rgb/image", "/{}/depth/image", "/{}/rgb/camera_info", "{}", "robot robot/arm"),
    "like words": ("/{}/rgb/image", "/{}/depth/image", "/{}/rgb/camera_info", "{}", "camera stereo_camera"),
    "prefixes": ("/cam/{}_color", "/cam/{}_depth", "/cam/{}_camera_info", "cam/{}", "left right"),
    "suffixes": ("/rgb/{}/image", "/depth/{}/image", "/rgb/{}/camera_info", "{}", "anna bert"),
    "numbers": ("/rgb_{}/image", "/depth_{}/image", "/rgb_{}/camera_info", "{}", "0 1"),
    "oak": ("/{}/rgb/image_raw", "/{}/stereo/image_raw", "/{}/rgb/camera_info", "{}", "oak oak_d_pro"),
    "zed": (
        "/zed_multi/{}/left/image_rect_color",
        "/zed_multi/{}/depth/depth_registered",
        "/zed_multi/{}/left/camera_info",
        "zed_multi/{}",
        "zed_front zed_rear",
    ),
    "kinect": ("/{}/rgb/image_raw", "/{}/depth_to_rgb/image_raw", "/{}/rgb/camera_info", "{}", "master sub"),
    "gazebo": ("/{}/image_raw", "/{}/depth/image_raw", "/{}/camera_info", "{}", "depth_camera head_camera"),
}


def camera(pairs, color=None, depth=None, info=None, frame="rgb"):
    """Yield the messages of those topics that are given. Every camera has the same frame, unless told."""
    r = ros(True)
    for time_ns, pixels, values in pairs:
        messages = (
            r.color(time_ns, frame, pixels, "rgb8"),
            r.depth(time_ns, frame, values, "16UC1"),
            r.info(frame, pairs.camera),
        )
        yield from (
            (topic, time_ns, m) for topic, m in zip((color, depth, info), messages, strict=True) if topic
        )


def usual(pairs, name):
    return [*camera(pairs, *(topic.format(name) for topic in RIGS["namespaces"][:3]))]


@pytest.mark.parametrize("rig", RIGS)
def test_two_cameras_are_named_and_each_flag_chooses_one_whole(tmp_path, rig):
    *templates, values = RIGS[rig]
    cameras = [[template.format(value) for template in templates] for value in values.split()]
    messages = [*camera(FIRST, *cameras[0][:3]), *camera(SECOND, *cameras[1][:3])]
    path = write_ros1(tmp_path / "a.bag", messages)

    with pytest.raises(RecordingError, match=r"2 cameras.*--camera") as refusal:
        open_recording(path)
    for pairs, (color, depth, _, name) in zip((FIRST, SECOND), cameras, strict=True):
        assert repr(name) in str(refusal.value)
        for flags in ({"camera": name}, {"color_topic": color[1:]}, {"depth_topic": depth}):
            recording = open_recording(path, ReadOptions(**flags))
            assert_same(recording, pairs)
            assert (recording.camera, recording.source.details["camera"]) == (pairs.camera, name)
            assert not recording.warnings


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"camera": "head"}, "no camera 'head'.*'front', 'wrist'"),
        ({"camera": "front", "depth_topic": "/wrist/depth/image_raw"}, "not of the camera 'front'"),
        ({"color_topic": "/head"}, "--color-topic /head .*/front/color/image_raw"),
        ({"color_topic": "/front/color/image_raw", "depth_topic": "/front/color/image_raw"}, "as 'rgb8'"),
    ],
)
def test_flags_that_fit_no_camera(tmp_path, flags, words):
    path = write_ros1(tmp_path / "a.bag", usual(FIRST, "front") + usual(SECOND, "wrist"))
    with pytest.raises(RecordingError, match=words):
        open_recording(path, ReadOptions(**flags))


@pytest.mark.parametrize("names", ["front wrist", "camera camera_2", "camera wrist_camera", "left right"])
def test_colour_never_takes_another_cameras_depth_unless_both_are_named(tmp_path, names):
    one, other = names.split()
    topics = {"color_topic": f"/{one}/color/image_raw", "depth_topic": f"/{other}/depth/image_raw"}
    path = write_ros1(tmp_path / "a.bag", camera(FIRST, *topics.values(), f"/{one}/color/camera_info"))
    for flags in ({}, *({flag: topic} for flag, topic in topics.items())):
        with pytest.raises(RecordingError, match=r"no depth of its own|no colour of the camera"):
            open_recording(path, ReadOptions(**flags))
    assert_same(open_recording(path, ReadOptions(**topics)), FIRST)


def test_a_camera_never_takes_anothers_camera_info(tmp_path):
    messages = [
        m for m in usual(FIRST, "front") + usual(SECOND, "wrist") if m[0] != "/wrist/color/camera_info"
    ]
    with pytest.raises(RecordingError, match="no intrinsics"):
        open_recording(write_ros1(tmp_path / "a.bag", messages), ReadOptions(camera="wrist"))


def test_copies_of_a_stream_and_a_webcam_leave_one_camera_to_read(tmp_path):
    styles = "rgb8; png compressed bgr8", "16UC1; compressedDepth"
    transports = "/front/color/image_raw/compressed", "/front/depth/image_raw/compressedDepth"
    messages = [
        *usual(FIRST, "front"),
        *ros(True).camera(FIRST, *transports, styles),
        *camera(SECOND, "/front/color/image_annotated", "/front/depth/image_filtered"),
        *camera(SECOND, "/usb_cam/image_raw"),
    ]
    path = write_ros1(tmp_path / "a.bag", messages)
    assert_same(open_recording(path), FIRST)
    recording = open_recording(path, ReadOptions(depth_topic="/front/depth/image_filtered"))
    assert_same(recording, replace(FIRST, depths=SECOND.depths))
    recording = open_recording(path, ReadOptions(color_topic="/front/color/image_annotated"))
    assert_same(recording, replace(FIRST, colors=SECOND.colors))
    with pytest.raises(RecordingError, match="'usb_cam' has no depth"):
        open_recording(path, ReadOptions(camera="usb_cam"))


def test_a_stereo_cameras_depth_goes_with_the_eye_in_its_frame(tmp_path):
    messages = [
        *camera(FIRST, "/zed/left/image_rect_color", "/zed/depth/depth_registered", "/zed/left/camera_info"),
        *camera(SECOND, "/zed/right/image_rect_color", None, "/zed/right/camera_info", frame="right"),
    ]
    assert_same(open_recording(write_ros1(tmp_path / "a.bag", messages)), FIRST)


def test_two_devices_in_a_recording_of_the_realsense_sdk(tmp_path):
    r = ros(True)
    path = write_ros1(tmp_path / "a.bag", [*r.sdk(FIRST), *r.sdk(SECOND, 0.0005, device="/device_1")])
    with pytest.raises(RecordingError, match=r"'device_0', 'device_1'.*--camera"):
        open_recording(path)
    depth = "/device_1/sensor_0/Depth_0/image/data"
    for flags in ({"camera": "device_1"}, {"depth_topic": depth}):
        recording = open_recording(path, ReadOptions(**flags))
        assert_same(recording, SECOND)
        assert (recording.camera, recording.source.details["camera"]) == (SECOND.camera, "device_1")
    with pytest.raises(RecordingError, match="device_0 and device_1"):
        open_recording(path, ReadOptions(camera="device_0", depth_topic=depth))
