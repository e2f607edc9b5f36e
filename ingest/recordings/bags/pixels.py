"""Decoding uncompressed pixel buffers, as ROS and the RealSense SDK name them."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.recordings.images import check_size
from affkg.ingest.recordings.source import Color

# Channels and conversion. OpenCV names a Bayer pattern by its second row and column.
COLOR_ENCODINGS: dict[str, tuple[int, int | None]] = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "8uc3": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "8uc4": (4, cv2.COLOR_BGRA2RGB),
    "yuv422": (2, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2RGB_YUY2),
    "nv12": (1, cv2.COLOR_YUV2RGB_NV12),
    "nv21": (1, cv2.COLOR_YUV2RGB_NV21),
    "bayer_rggb8": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr8": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg8": (1, cv2.COLOR_BayerGB2RGB),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
    "8uc1": (1, cv2.COLOR_GRAY2RGB),
}
DEPTH_ENCODINGS = {"16uc1": "u2", "mono16": "u2", "z16": "u2", "32fc1": "f4", "64fc1": "f8"}


def raw_color(image: Any) -> Color:
    """Return the RGB pixels of a `sensor_msgs/Image`."""
    encoding = image.encoding.lower()
    if encoding not in COLOR_ENCODINGS:
        raise RecordingError(
            f"Colour encoded as {image.encoding!r} cannot be read. Record it as rgb8 or bgr8."
        )
    channels, conversion = COLOR_ENCODINGS[encoding]
    rows = image.height * 3 // 2 if encoding.startswith("nv") else image.height
    pixels = _rows(image, rows, channels).reshape(rows, image.width, channels)
    try:
        return pixels if conversion is None else np.asarray(cv2.cvtColor(pixels, conversion), np.uint8)
    except cv2.error as error:
        raise RecordingError(f"A {encoding} image cannot be {image.width}x{image.height}.") from error


def raw_depth(image: Any) -> NDArray[Any]:
    """Return the values of a `sensor_msgs/Image`."""
    if image.encoding.lower() not in DEPTH_ENCODINGS:
        raise RecordingError(
            f"Depth encoded as {image.encoding!r} cannot be read. Record it as 16UC1 or 32FC1."
        )
    kind = np.dtype((">" if image.is_bigendian else "<") + DEPTH_ENCODINGS[image.encoding.lower()])
    return np.require(_rows(image, image.height, kind.itemsize).view(kind), requirements="A")


def _rows(image: Any, rows: int, pixel_bytes: int) -> NDArray[np.uint8]:
    check_size(image.width, image.height)
    data: NDArray[np.uint8] = image.data
    used = image.width * pixel_bytes
    step = image.step if used <= image.step <= len(data) // rows else len(data) // rows  # some leave it at 0
    if step < used or (step != image.step and len(data) % rows):
        raise RecordingError(
            f"An image claims to be {image.width}x{image.height} {image.encoding} but has {len(data):,} bytes. "
            "The file is damaged, or its publisher is at fault."
        )
    return data[: rows * step].reshape(rows, step)[:, :used]
