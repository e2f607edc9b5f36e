"""Bags from ROS drivers: topics, transforms, splitting and refusals."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from affkg.errors import RecordingError
from affkg.ingest.recordings import ReadOptions, find_recordings, open_recording
from simulator.recordings import scene
from simulator.recordings.bag_writers import encoded, only_part, ros, write_mcap, write_ros1, write_ros2
from simulator.recordings.scene import (
    CAMERA,
    DEPTH_CAMERA,
    ROTATION,
    SHIFT,
    assert_same,
    ball_overlap,
    clip,
    real,
)

START = 1_700_000_000 * 10**9
JPEG = "bgr8; jpeg compressed bgr8"

# The wanted colour and depth topics, their encodings, and what else the driver publishes.
DRIVERS = {
    "realsense": (
        (
            "/camera/camera/color/image_raw",
            "/camera/camera/aligned_depth_to_color/image_raw",
            ("rgb8", "16UC1"),
        ),
        {"/camera/camera/depth/image_rect_raw": "16UC1", "/camera/camera/infra1/image_rect_raw": "mono16"},
    ),
    "openni": (
        ("/camera/rgb/image_raw", "/camera/depth_registered/image_raw", ("rgb8", "32FC1")),
        {"/camera/depth/image": "32FC1", "/camera/ir/image_raw": "16UC1"},
    ),
    "kinect2": (
        ("/kinect2/qhd/image_color_rect", "/kinect2/qhd/image_depth_rect", ("bgr8", "16UC1")),
        {"/kinect2/sd/image_depth": "16UC1", "/kinect2/sd/image_ir_rect": "16UC1"},
    ),
    "azure": (
        ("/rgb/image_raw", "/depth_to_rgb/image_raw", ("bgra8", "32FC1")),
        {"/depth/image_raw": "32FC1", "/rgb_to_depth/image_raw": "bgra8", "/ir/image_raw": "mono16"},
    ),
    "zed": (
        ("/zed/zed_node/rgb/color/rect/image", "/zed/zed_node/depth/depth_registered", ("bgra8", "mono16")),
        {"/zed/zed_node/right/image_rect_color": "bgra8", "/zed/zed_node/confidence/confidence_map": "32FC1"},
    ),
    "orbbec": (
        ("/camera/color/image_raw", "/camera/depth/image_raw", ("rgb8", "16UC1")),
        {"/camera/left_ir/image_raw": "mono16", "/camera/color/image_raw/compressed": JPEG},
    ),
    "oak": (
        ("/oak/rgb/image_raw", "/oak/stereo/image_raw", ("bgr8", "16UC1")),
        {"/oak/left/image_raw": "bgr8", "/oak/stereo/disparity": "16UC1"},
    ),
}


@pytest.mark.parametrize("driver", DRIVERS)
def test_the_usual_topics_of_each_driver(tmp_path, driver):
    r, (wanted, others) = ros(False), DRIVERS[driver]
    messages = list(r.camera(clip(), *wanted))
    for topic, style in others.items():
        for time_ns, color, depth in clip():
            build, image = (r.color, 255 - color) if "8" in style else (r.depth, depth + 500)
            messages.append((topic, time_ns, build(time_ns, "other", image, style)))
        if "compressed" not in topic and "disparity" not in topic:
            messages.append((f"{topic.rpartition('/')[0]}/camera_info", START, r.info("other", CAMERA)))
    recording = open_recording(write_ros2(tmp_path / "bag", messages, "MCAP"))

    assert (recording.source.details["color_topic"], recording.source.details["depth_topic"]) == wanted[:2]
    assert_same(recording, clip())
    assert not recording.warnings


def test_the_rgbd_message(tmp_path):
    r, messages = ros(False), []
    for time_ns, color, depth in clip():
        images = r.color(time_ns, "rgb", color, "rgb8"), r.depth(time_ns, "rgb", depth, "16UC1")
        both = r.new(
            "realsense2_camera_msgs/RGBD", r.header(time_ns, "rgbd"), *[r.info("rgb", CAMERA)] * 2, *images
        )
        messages.append(("/camera/rgbd", time_ns, both))
    assert_same(open_recording(write_ros2(tmp_path / "bag", messages)), clip())


def unaligned(r, indices=range(6)):
    for index in indices:
        time_ns = START + index * 10**8
        depth = scene.unaligned_depth(index)
        yield "/camera/color/camera_info", time_ns, r.info("/rgb", CAMERA)
        yield "/camera/depth/camera_info", time_ns, r.info("depth", DEPTH_CAMERA)
        yield "/camera/color/image_raw", time_ns, r.color(time_ns, "/rgb", clip().colors[index], "rgb8")
        yield "/camera/depth/image_rect_raw", time_ns, r.depth(time_ns, "depth", depth, "16UC1")


def links(r, topic="/tf_static"):
    """Return the two cameras' poses on a common body, in a message each."""
    turn, shift = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]]), np.array([0.3, 0.1, 1.0])
    return [
        (topic, START, r.tf("body", "rgb", turn, shift)),
        (topic, START, r.tf("/body", "/depth", turn @ ROTATION, turn @ SHIFT + shift)),
    ]


def assert_aligned(recording):
    assert recording.frame_count == 6
    for frame in recording.frames():
        assert ball_overlap(frame) > 0.93
        assert np.median(np.abs(frame.depth - clip().depths[frame.index] / 1000)) < 0.001


@pytest.mark.parametrize("topic", ["/tf_static", "/tf"])
def test_extrinsics_spread_over_two_messages_are_merged(tmp_path, topic):
    assert_aligned(
        open_recording(write_ros1(tmp_path / "a.bag", [*links(ros(True), topic), *unaligned(ros(True))]))
    )


def test_extrinsics_from_the_realsense_drivers_own_topic(tmp_path):
    r = ros(False)
    pose = r.new("realsense2_camera_msgs/Extrinsics", ROTATION.T.ravel(), SHIFT)
    messages = [("/camera/extrinsics/depth_to_color", START, pose), *unaligned(r)]
    assert_aligned(open_recording(write_ros2(tmp_path / "bag", messages)))


def test_tf_static_in_the_first_part_only(tmp_path):
    r = ros(True)
    first = write_ros1(tmp_path / "run_2024-05-01-10-00-00_0.bag", [*links(r), *unaligned(r, range(3))])
    second = write_ros1(tmp_path / "run_2024-05-01-10-00-01_1.bag.active", unaligned(r, range(3, 6)))

    assert find_recordings(tmp_path) == [tmp_path]
    assert_aligned(open_recording(tmp_path))
    first.unlink()
    for path in (second, tmp_path):
        with pytest.raises(RecordingError, match="the transform from 'depth' to 'rgb' is missing"):
            open_recording(path)


def test_numbered_takes_are_not_parts_of_one_bag(tmp_path):
    takes = [write_ros1(tmp_path / f"take_{n}.bag", ros(True).camera(clip())) for n in (0, 1)]
    assert find_recordings(tmp_path) == takes
    with pytest.raises(RecordingError, match="holds 2 recordings"):
        open_recording(tmp_path)


@pytest.mark.parametrize("storage", ["SQLITE3", "MCAP"])
@pytest.mark.parametrize("folder", ["run", "renamed"])
def test_a_folder_that_lost_its_metadata_has_its_parts_read_in_order(tmp_path, storage, folder):
    messages = list(ros(False).camera(clip(12)))
    (tmp_path / folder).mkdir()
    for n in range(12):
        part = only_part(write_ros2(tmp_path / "draft", messages[4 * n : 4 * n + 4], storage))
        part.rename(tmp_path / folder / f"run_{n}{part.suffix}")
        shutil.rmtree(tmp_path / "draft")

    assert find_recordings(tmp_path) == [tmp_path / folder]
    assert_same(open_recording(tmp_path / folder), clip(12))


def test_a_bag_with_one_frame_ends_cleanly(tmp_path):
    assert_same(open_recording(write_ros1(tmp_path / "a.BAG", ros(True).camera(clip(1)))), clip(1))


def test_missing_camera_info_names_the_flag_that_then_works(tmp_path):
    path = write_ros1(tmp_path / "a.bag", (m for m in ros(True).camera(clip()) if "info" not in m[0]))
    with pytest.raises(RecordingError, match="--intrinsics"):
        open_recording(path)
    assert open_recording(path, ReadOptions(intrinsics="150,151,81.25,58.5")).camera == CAMERA


def test_equal_intrinsics_in_unconnected_frames_need_the_users_word(tmp_path):
    messages = list(ros(True).camera(clip(), depth="/camera/depth/image_raw"))
    for topic, _, message in messages:
        message.header.frame_id = topic.split("/")[2]
    path = write_ros1(tmp_path / "a.bag", messages)
    with pytest.raises(RecordingError, match=r"transform.*is missing.*--intrinsics"):
        open_recording(path)
    assert_same(open_recording(path, ReadOptions(intrinsics="150,151,81.25,58.5")), clip())


def test_equal_sizes_do_not_mean_aligned(tmp_path):
    r, wide = ros(True), replace(CAMERA, fx=95.0, fy=95.0)
    messages = [m for m in r.camera(clip(), depth="/camera/depth/image_raw") if "/depth/" not in m[0]]
    for index, (time_ns, _, _) in enumerate(clip()):
        depth = scene.millimetres(scene.trace(wide, scene.ball_centre(index))[1])
        messages.append(("/camera/depth/camera_info", time_ns, r.info("rgb", wide)))
        messages.append(("/camera/depth/image_raw", time_ns, r.depth(time_ns, "rgb", depth, "16UC1")))
    assert_aligned(open_recording(write_ros1(tmp_path / "a.bag", messages)))


def test_a_rectified_topic_takes_the_projection_matrix(tmp_path):
    r = ros(True)
    info = r.info("rgb", replace(CAMERA, fx=170.0), (-0.3, 0.1, 0, 0, 0), rectified=CAMERA)
    images = r.camera(clip(), "/k/qhd/image_color_rect", "/k/qhd/image_depth_rect")
    recording = open_recording(
        write_ros1(tmp_path / "a.bag", ((t, n, info if "info" in t else m) for t, n, m in images))
    )
    assert recording.camera == CAMERA
    assert_same(recording, clip())


def test_a_fisheye_is_straightened(tmp_path):
    r, bend = ros(True), (0.05, -0.02, 0.01, 0.0)
    color, depth = scene.trace(CAMERA, scene.ball_centre(11), distortion=bend, fisheye=True)
    info, images = (
        r.info("rgb", CAMERA, bend, "equidistant"),
        r.camera(scene.Clip(CAMERA, [color], [scene.millimetres(depth)])),
    )
    (frame,) = open_recording(
        write_ros1(tmp_path / "a.bag", ((t, n, info if "info" in t else m) for t, n, m in images))
    ).frames()
    assert ball_overlap(frame) > 0.98
    assert (np.abs(frame.depth - scene.trace(CAMERA, scene.ball_centre(11))[1]) < 0.01).mean() > 0.98


@pytest.mark.parametrize(
    ("name", "words"), [("ros1_raw", "no CameraInfo"), ("ros1_compressedDepth", "no colour")]
)
def test_real_bags_that_lack_a_part_say_which(name, words):
    with pytest.raises(RecordingError, match=words):
        open_recording(real(f"containers/{name}.bag"), ReadOptions(intrinsics="500,500,320,240"))


def with_infos(path, change):
    """Write the clip with each `CameraInfo` changed by a function."""
    messages = ros(True).camera(clip())
    return write_ros1(path, ((t, n, change(m) if "info" in t else m) for t, n, m in messages))


@pytest.mark.parametrize("unset", [np.zeros(9), np.full(9, np.nan), np.eye(3).ravel()], ids=["0", "NaN", "1"])
def test_an_unset_k_gives_way_to_p(tmp_path, unset):
    assert (
        open_recording(with_infos(tmp_path / "a.bag", lambda info: replace(info, K=unset))).camera == CAMERA
    )


def test_an_uncalibrated_camera_info_is_named_with_the_flag_that_then_works(tmp_path):
    path = with_infos(tmp_path / "a.bag", lambda info: replace(info, K=np.zeros(9), P=np.zeros(12)))
    with pytest.raises(RecordingError, match=r"CameraInfo .* never calibrated.*--intrinsics"):
        open_recording(path)
    assert_same(open_recording(path, ReadOptions(intrinsics="150,151,81.25,58.5")), clip())


PICTURE = clip().colors[0]
NO_DISTANCES = {
    "colourised.*colorizer": lambda r, t: r.color(t, "rgb", PICTURE, "rgb8"),
    "'mono8' is an 8-bit picture": lambda r, t: r.image(t, "rgb", PICTURE[..., 0], "mono8"),
    "8-bit colour JPEG": lambda r, t: r.color(t, "rgb", PICTURE, JPEG),
    "'hevc' video": lambda r, t: r.compressed(t, "rgb", "hevc", bytes(9)),
    "zstd image transport": lambda r, t: r.compressed(t, "rgb", "zstd", bytes(9)),
    "encoded as '16sc1'": lambda r, t: r.image(t, "rgb", clip().depths[0], "16SC1"),
    "not read: .* is PointCloud2": lambda r, t: r.new(
        "sensor_msgs/PointCloud2", r.header(t, "rgb"), 0, 0, [], False, 0, 0, np.zeros(0, "u1"), True
    ),
}


@pytest.mark.parametrize("words", NO_DISTANCES)
def test_depth_that_cannot_be_read_is_refused_for_its_own_cause(tmp_path, words):
    r = ros(True)
    messages = (
        (t, n, NO_DISTANCES[words](r, n) if "to_color/im" in t else m) for t, n, m in r.camera(clip())
    )
    path = write_ros1(tmp_path / "a.bag", messages)
    with pytest.raises(RecordingError, match=words):
        open_recording(path)
    recording = open_recording(path, ReadOptions(depth_optional=True))
    assert recording.source.details["color_topic"] == "/camera/color/image_raw"
    assert ("depth is not used" in " ".join(recording.warnings)) == ("PointCloud2" not in words)


def test_an_mcap_that_is_not_in_a_ros_encoding_is_refused_for_that(tmp_path):
    path = write_mcap(tmp_path / "a.mcap", ros(False).camera(clip()), chunked=False)
    path.write_bytes(path.read_bytes().replace(b"\3\0\0\0cdr", b"\3\0\0\0xml"))
    with pytest.raises(RecordingError, match="/camera/color/image_raw is Image in xml"):
        open_recording(path)


def test_messages_that_do_not_match_their_type_are_named(tmp_path):
    messages = ((*m, bytes(9) * ("/color/im" in m[0])) for m in ros(True).camera(clip()))
    with pytest.raises(RecordingError, match="No message on /camera/color/image_raw is a valid Image"):
        open_recording(write_ros1(tmp_path / "a.bag", messages))


def test_an_encrypted_bag_is_named(tmp_path):
    field = b"encryptor=rosbag/AesCbcEncryptor"
    header = b"".join(len(f).to_bytes(4, "little") + f for f in (b"op=\3", field))
    path = tmp_path / "a.bag"
    path.write_bytes(b"#ROSBAG V2.0\n" + len(header).to_bytes(4, "little") + header + bytes(4))
    with pytest.raises(RecordingError, match="rosbag decrypt"):
        open_recording(path)


@pytest.mark.parametrize("ros1", [True, False])
def test_foxgloves_compressed_image(tmp_path, ros1):
    r, colors = ros(ros1), {time_ns: encoded(color) for time_ns, color, _ in clip()}
    messages = (
        (
            t,
            n,
            r.packet("foxglove_msgs/CompressedImage", n, "rgb", "png", colors[n]) if "/color/im" in t else m,
        )
        for t, n, m in r.camera(clip())
    )
    recording = open_recording(write_mcap(tmp_path / "a.mcap", messages, ros1))
    assert_same(recording, clip())
    assert not recording.warnings
