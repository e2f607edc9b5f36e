"""Decoding image messages, raw or under one of ROS's transports."""

import re
import struct
from typing import Any

import numpy as np

from affkg.ingest.recordings.bags.part import DamageError, unpack
from affkg.ingest.recordings.images import decode_color, decode_depth
from affkg.ingest.recordings.pixels import COLOR_ENCODINGS, Pixels
from affkg.ingest.recordings.source import Color, Depth

_SDK_ZSTD = re.compile(r"(\w+); zstd; (\d{1,9})x(\d{1,9}) step=(\d{1,9})")
_TRANSPORT_HEADER = struct.Struct("<iff")
_PNG_MAGIC = b"\x89PNG"


def encoding_of(message: Any) -> str:
    """Return the pixel encoding in lower case; of a compressed image, the one that it had before."""
    text: str = message.encoding if hasattr(message, "encoding") else message.format.partition(";")[0]
    return text.strip().lower()


def color_of(message: Any, shrink: int) -> Color:
    """Return the RGB pixels of an `Image` or `CompressedImage`."""
    image = getattr(message, "rgb", message)
    encoding = encoding_of(image)
    if encoding in ("mjpeg", "mjpg"):
        return decode_color(memoryview(image.data), shrink)
    if pixels := _pixels(image):
        return pixels.color()
    if encoding.startswith("bayer") and encoding in COLOR_ENCODINGS:
        mosaic = decode_color(memoryview(image.data))[..., 0]
        return Pixels(encoding, mosaic.shape[1], mosaic.shape[0], mosaic.tobytes()).color()
    color = decode_color(memoryview(image.data), shrink)
    # The transport hands its buffer to an encoder that expects BGR, and names the order that it was in.
    return color[..., ::-1] if re.search(r"compressed rgba?8", image.format) else color


def depth_of(message: Any) -> Depth:
    """Return the values of an `Image` or `CompressedImage`."""
    image = getattr(message, "depth", message)
    if pixels := _pixels(image):
        unit = getattr(image, "depth_unit", 0)
        return Depth(pixels.depth(), unit if 0 < unit <= 1 else None)
    data = memoryview(image.data)
    if "compressedDepth" not in image.format or data[:4] == _PNG_MAGIC:
        return Depth(decode_depth(data))
    if len(data) < _TRANSPORT_HEADER.size:
        raise DamageError("A compressedDepth image is empty.")
    _, a, b = _TRANSPORT_HEADER.unpack_from(data)
    if "rvl" in image.format:
        from affkg.ingest.recordings.bags.rvl import decode_rvl  # numba is slow to load

        values = decode_rvl(data[_TRANSPORT_HEADER.size :])
    else:
        values = decode_depth(data[_TRANSPORT_HEADER.size :])
    if encoding_of(image) != "32fc1":
        return Depth(values)
    with np.errstate(all="ignore"):  # floats travel as quantised inverse depth
        return Depth(np.where(values > 0, np.float32(a) / (values.astype(np.float32) - np.float32(b)), 0))


def _pixels(image: Any) -> Pixels | None:
    if hasattr(image, "encoding"):
        return Pixels(
            encoding_of(image),
            image.width,
            image.height,
            memoryview(image.data),
            image.step,
            image.is_bigendian,
        )
    if match := _SDK_ZSTD.match(image.format):
        width, height, step = map(int, match.groups()[1:])
        return Pixels(encoding_of(image), width, height, unpack(memoryview(image.data), "zstd"), step)
    return None
