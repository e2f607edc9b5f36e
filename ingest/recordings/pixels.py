"""Decoding uncompressed pixel buffers, under the names that ROS and the RealSense SDK give them."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.recordings.images import Bytes, check_size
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
GREY_ENCODINGS = ("mono8", "8uc1")
DEPTH_ENCODINGS = {"16uc1": "u2", "mono16": "u2", "z16": "u2", "32fc1": "f4", "64fc1": "f8"}


class RawImage(NamedTuple):
    """An uncompressed image."""

    encoding: str
    """In lower case."""
    width: int
    height: int
    data: Bytes
    step: int = 0
    """Bytes a row, padding included; 0 where it is not stated."""
    big_endian: bool = False

    def color(self) -> Color:
        """Return the image as (height, width, 3) RGB."""
        if self.encoding not in COLOR_ENCODINGS:
            raise RecordingError(
                f"Colour encoded as {self.encoding!r} cannot be read. Record it as rgb8 or bgr8."
            )
        channels, conversion = COLOR_ENCODINGS[self.encoding]
        rows = self.height * 3 // 2 if self.encoding.startswith("nv") else self.height
        pixels = self._rows(rows, channels).reshape(rows, self.width, channels)
        try:
            return pixels if conversion is None else np.asarray(cv2.cvtColor(pixels, conversion), np.uint8)
        except cv2.error as error:
            raise RecordingError(f"A {self.encoding} image cannot be {self.width}x{self.height}.") from error

    def depth(self) -> NDArray[Any]:
        """Return the (height, width) stored values of a depth image."""
        if self.encoding in COLOR_ENCODINGS:
            kind_of_picture = "an 8-bit" if self.encoding in GREY_ENCODINGS else "a colourised"
            raise RecordingError(
                f"Depth encoded as {self.encoding!r} is {kind_of_picture} picture, which has lost its "
                "distances. Record it as 16UC1 or 32FC1, with any colorizer filter switched off."
            )
        if self.encoding not in DEPTH_ENCODINGS:
            raise RecordingError(
                f"Depth encoded as {self.encoding!r} cannot be read. Record it as 16UC1 or 32FC1."
            )
        kind = np.dtype((">" if self.big_endian else "<") + DEPTH_ENCODINGS[self.encoding])
        return np.require(self._rows(self.height, kind.itemsize).view(kind), requirements="A")

    def _rows(self, rows: int, pixel_bytes: int) -> NDArray[np.uint8]:
        """Return the buffer as (rows, width * pixel_bytes), without padding and without a copy."""
        check_size(self.width, self.height)
        data, used = np.frombuffer(self.data, np.uint8), self.width * pixel_bytes
        step = self.step if used <= self.step <= len(data) // rows else len(data) // rows
        if step < used or (step != self.step and len(data) % rows):
            raise RecordingError(
                f"An image claims to be {self.width}x{self.height} {self.encoding} "
                f"but has {len(data):,} bytes. The file is damaged, or what wrote it is at fault."
            )
        return data[: rows * step].reshape(rows, step)[:, :used]
