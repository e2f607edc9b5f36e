"""Decoding image messages, raw or under one of ROS's transports."""

import re
import struct
from types import SimpleNamespace
from typing import Any

import numpy as np

from affkg.ingest.recordings.bags.part import DamageError, unpack
from affkg.ingest.recordings.bags.pixels import COLOR_ENCODINGS, raw_color, raw_depth
from affkg.ingest.recordings.images import decode_color, decode_depth
from affkg.ingest.recordings.source import Color, Depth

_SDK_ZSTD = re.compile(r"(\w+); zstd; (\d{1,9})x(\d{1,9}) step=(\d{1,9})")
_TRANSPORT_HEADER = struct.Struct("<iff")
_PNG_MAGIC = b"\x89PNG"


def encoding_of(message: Any) -> str:
    """Return the pixel encoding in lower case; of a compressed image, the one it had before."""
    text: str = message.encoding if hasattr(message, "encoding") else message.format.partition(";")[0]
    return text.strip().lower()


def color_of(message: Any, shrink: int) -> Color:
    """Return the RGB pixels of an `Image` or `CompressedImage`."""
    message = _without_zstd(message)
    encoding = encoding_of(message)
    if hasattr(message, "encoding"):
        return (
            decode_color(message.data.data, shrink) if encoding in ("mjpeg", "mjpg") else raw_color(message)
        )
    if encoding.startswith("bayer") and encoding in COLOR_ENCODINGS:
        mosaic = decode_color(message.data.data)[..., 0]
        return raw_color(_raw(encoding, mosaic.shape[1], mosaic.shape[0], 0, mosaic.tobytes()))
    color = decode_color(message.data.data, shrink)
    # The transport hands its buffer to an encoder that expects BGR, and names the order that it was in.
    return color[..., ::-1] if re.search(r"compressed rgba?8", message.format) else color


def depth_of(message: Any) -> Depth:
    """Return the values of an `Image` or `CompressedImage`."""
    message = _without_zstd(message)
    if hasattr(message, "encoding"):
        unit = getattr(message, "depth_unit", 0)
        return Depth(raw_depth(message), unit if 0 < unit <= 1 else None)
    data = message.data.data
    if "compressedDepth" not in message.format or data[:4] == _PNG_MAGIC:
        return Depth(decode_depth(data))
    if len(data) < _TRANSPORT_HEADER.size:
        raise DamageError("A compressedDepth image is empty.")
    _, a, b = _TRANSPORT_HEADER.unpack_from(data)
    if "rvl" in message.format:
        from affkg.ingest.recordings.bags.rvl import decode_rvl  # numba is slow to load

        values = decode_rvl(data[_TRANSPORT_HEADER.size :])
    else:
        values = decode_depth(data[_TRANSPORT_HEADER.size :])
    if encoding_of(message) != "32fc1":
        return Depth(values)
    with np.errstate(all="ignore"):  # floats travel as quantised inverse depth
        return Depth(np.where(values > 0, np.float32(a) / (values.astype(np.float32) - np.float32(b)), 0))


def _without_zstd(message: Any) -> Any:
    match = _SDK_ZSTD.match(getattr(message, "format", ""))
    if not match:
        return message
    return _raw(match[1], int(match[2]), int(match[3]), int(match[4]), unpack(message.data.data, "zstd"))


def _raw(encoding: str, width: int, height: int, step: int, data: bytes) -> SimpleNamespace:
    pixels = np.frombuffer(data, np.uint8)
    return SimpleNamespace(
        encoding=encoding, width=width, height=height, step=step, is_bigendian=0, data=pixels
    )
