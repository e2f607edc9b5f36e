"""Pixel encodings and transports."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from affkg.errors import RecordingError
from affkg.ingest.recordings import ReadOptions, open_recording
from affkg.ingest.recordings.bags.containers import open_bag
from affkg.ingest.recordings.bags.image_messages import color_of, depth_of
from affkg.ingest.recordings.bags.rvl import decode_rvl
from simulator.recordings.bag_writers import encoded, ros, rvl, write_ros1
from simulator.recordings.scene import assert_same, clip, real

ORANGE = np.full((8, 12, 3), (230, 120, 30), np.uint8)


def with_images(tmp_path, depth=None, color=None, depth_topic="/camera/depth/image_raw"):
    """Write the clip with images that the given functions build from a time and pixels."""
    r = ros(True)
    messages = [m for m in r.camera(clip(), depth=depth_topic) if "info" in m[0]]
    for time_ns, pixels, values in clip():
        image = color(time_ns, pixels) if color else r.color(time_ns, "rgb", pixels, "rgb8")
        messages += [
            ("/camera/color/image_raw", time_ns, image),
            (depth_topic, time_ns, depth(time_ns, values)),
        ]
    return write_ros1(tmp_path / "a.bag", messages)


@pytest.mark.parametrize(
    "rows", [{"padding": 6}, {"padding": 3}, {"step": 0}, {"step": 0, "padding": 4}], ids=str
)
def test_padded_rows_and_a_step_of_zero_give_the_true_image(tmp_path, rows):
    path = with_images(
        tmp_path,
        lambda t, values: ros(True).image(t, "rgb", values.astype(">u2"), "16UC1", **rows),
        lambda t, pixels: ros(True).image(t, "rgb", pixels, "rgb8", **rows),
    )
    assert_same(open_recording(path), clip())


@pytest.mark.parametrize("label", ["16UC1; png compressed ", "png"])
def test_a_16_bit_png_of_2500_on_a_compressed_topic_is_two_and_a_half_metres(tmp_path, label):
    def depth(time_ns, values):
        return ros(True).compressed(time_ns, "rgb", label, encoded(np.full_like(values, 2500)))

    path = with_images(tmp_path, depth, depth_topic="/camera/depth/image_raw/compressed")
    assert all(np.allclose(frame.depth, 2.5) for frame in open_recording(path).frames())


def test_depth_under_jpeg_is_refused_or_passed_over(tmp_path):
    lossy = {
        "depth": "/camera/aligned_depth_to_color/image_raw/compressed",
        "styles": ("rgb8", "16UC1; jpeg compressed "),
    }
    messages = list(ros(True).camera(clip(), **lossy))
    with pytest.raises(RecordingError, match="compressedDepth"):
        open_recording(write_ros1(tmp_path / "lossy.bag", messages))

    messages += [m for m in ros(True).camera(clip(), depth="/camera/depth/image_raw") if "/depth/" in m[0]]
    assert_same(open_recording(write_ros1(tmp_path / "both.bag", messages)), clip())


def test_whole_metres_in_16uc1_are_refused_with_the_median_and_the_flag(tmp_path):
    path = with_images(
        tmp_path, lambda t, values: ros(True).image(t, "rgb", np.full_like(values, 2), "16UC1")
    )
    with pytest.raises(RecordingError, match=r"median depth is 0\.002 m.*--depth-scale"):
        open_recording(path)
    assert next(open_recording(path, ReadOptions(depth_scale=1)).frames()).depth.mean() == 2


def test_what_is_not_a_float_measurement_becomes_zero(tmp_path):
    def depth(time_ns, values):
        metres = values.astype(np.float32) / 1000
        metres[:4, :9] = np.array([[np.nan], [np.inf], [-np.inf], [-1]])
        return ros(True).image(time_ns, "rgb", metres, "32FC1")

    assert_same(open_recording(with_images(tmp_path, depth)), clip())


def test_a_real_compressed_depth_image_equals_its_raw_twin():
    def first(name):
        bag = open_bag([real(f"containers/{name}.bag")])
        with bag.open() as message:
            return depth_of(message(next(t for t in bag.topics.values() if "/depth/" in t.name), 0)).values

    raw, packed = first("ros1_raw"), first("ros1_compressedDepth")
    assert raw.any()
    assert np.array_equal(packed, np.where(raw > 10_000, 0, raw))  # the publisher's depth_max


def _mosaic(pattern):
    cell = [[ORANGE[0, 0, "rgb".index(letter)] for letter in row] for row in (pattern[:2], pattern[2:])]
    return np.tile(np.array(cell, np.uint8), (4, 6))


def _encodings():
    y, u, v = cv2.cvtColor(ORANGE, cv2.COLOR_RGB2YUV_I420).ravel()[[0, 96, -1]]
    for name, order in (("yuv422", [u, y, v, y]), ("yuv422_yuy2", [y, u, y, v]), ("YUYV", [y, u, y, v])):
        yield name, np.tile(order, (8, 6))
    for name, order in (("nv12", [u, v]), ("nv21", [v, u])):
        yield name, np.vstack([np.full((8, 12), y), np.tile(order, (4, 6))])
    for pattern in ("rggb", "bggr", "gbrg", "grbg"):
        yield f"bayer_{pattern}8", _mosaic(pattern)
    yield "rgba8", ORANGE[..., [0, 1, 2, 0]]


@pytest.mark.parametrize(("encoding", "pixels"), list(_encodings()), ids=[name for name, _ in _encodings()])
def test_colour_encodings(encoding, pixels):
    color = color_of(ros(True).image(0, "", pixels, encoding, size=(12, 8)), 1)
    assert np.abs(color.astype(int) - ORANGE).max() <= 2


@pytest.mark.parametrize(
    ("label", "data"),
    [
        ("jpeg", encoded(ORANGE, ".jpg")),
        ("rgb8; jpeg compressed bgr8", encoded(ORANGE, ".jpg")),
        ("rgb8; jpeg compressed rgb8", encoded(ORANGE[..., ::-1], ".jpg")),
        ("bayer_grbg8; png compressed ", encoded(_mosaic("grbg"))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_compressed_colour_keeps_its_channel_order(label, data):
    assert np.abs(color_of(ros(True).compressed(0, "", label, data), 1).astype(int) - ORANGE).max() <= 3


def test_an_empty_image_in_the_middle_is_left_out_with_a_warning(tmp_path, caplog):
    def depth(time_ns, values):
        image = ros(True).depth(time_ns, "rgb", values, "16UC1; compressedDepth")
        return replace(image, data=image.data[:0]) if values is clip().depths[2] else image

    assert [frame.index for frame in open_recording(with_images(tmp_path, depth)).frames()] == [0, 1, 3, 4, 5]
    assert "Frame 2 is left out" in caplog.text


def test_rvl_by_hand():
    # 2 zeros, 2 readings: +5 is zigzag 10, or nibbles a 1; -1 is zigzag 1.
    assert decode_rvl(np.array([2, 2, 0x22A11000], "<u4").tobytes()).tolist() == [[0, 0], [5, 4]]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    arrays(
        "u2", array_shapes(min_dims=2, max_dims=2, min_side=2), elements=st.just(0) | st.integers(0, 65535)
    )
)
def test_rvl_round_trip_and_truncation(depth):
    assert np.array_equal(decode_rvl(rvl(depth)), depth)
    with pytest.raises(RecordingError):
        decode_rvl(rvl(depth)[:8] + b"\xff" * 8)
