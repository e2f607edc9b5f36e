"""Decoding image messages, raw or under one of ROS's transports."""

import re
import struct
from typing import Any

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.recordings.bags.storage import DamageError, decompress
from affkg.ingest.recordings.images import decode_color, decode_depth
from affkg.ingest.recordings.pixels import COLOR_ENCODINGS, RawImage
from affkg.ingest.recordings.source import Color, Depth

_SDK_ZSTD = re.compile(r"(\w+); zstd; (\d{1,9})x(\d{1,9}) step=(\d{1,9})")
_VIDEO_CODEC = re.compile(r"[hx]\.?26[456]|hevc|avc|av1|vpx|vp[89]|ffv1|mpeg[24]", re.IGNORECASE)
_ANNEX_B_STARTS = b"\0\0\1", b"\0\0\0\1"
_TRANSPORT_HEADER = struct.Struct("<iff")
_PNG_MAGIC = b"\x89PNG"


def is_video(message: Any) -> bool:
    """Tell whether a `CompressedImage` is a packet of a video stream, and no image by itself."""
    if not hasattr(message, "format") or "compressedDepth" in message.format:
        return False
    return bool(_VIDEO_CODEC.search(message.format)) or bytes(message.data[:4]).startswith(_ANNEX_B_STARTS)


def encoding_of(message: Any) -> str:
    """Return the pixel encoding in lower case; of a compressed image, the one that it had before."""
    text: str = message.encoding if hasattr(message, "encoding") else message.format.partition(";")[0]
    return text.strip().lower()


def color_of(message: Any, shrink: int) -> Color:
    """Return (height, width, 3) RGB from an `Image`, `CompressedImage` or `RGBD`.

    A JPEG may come smaller, by a factor of up to `shrink`.
    """
    image = getattr(message, "rgb", message)
    if is_video(image):
        raise RecordingError(f"It is a packet of {image.format!r} video, and no image. Decode it first.")
    encoding = encoding_of(image)
    if encoding in ("mjpeg", "mjpg"):
        return decode_color(memoryview(image.data), shrink)
    if pixels := _pixels(image):
        return pixels.color()
    if encoding.startswith("bayer") and encoding in COLOR_ENCODINGS:
        mosaic = decode_color(memoryview(image.data))[..., 0]
        return RawImage(encoding, mosaic.shape[1], mosaic.shape[0], mosaic.tobytes()).color()
    color = decode_color(memoryview(image.data), shrink)
    # The transport hands its buffer to an encoder that expects BGR, and names the order that it was in.
    return color[..., ::-1] if re.search(r"compressed rgba?8", image.format) else color


def depth_of(message: Any) -> Depth:
    """Return the (height, width) stored depth of an `Image`, `CompressedImage` or `RGBD`."""
    image = getattr(message, "depth", message)
    if is_video(image):
        raise RecordingError(
            f"Depth as {image.format!r} video cannot be read. Record the raw or the compressedDepth topic."
        )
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


def _pixels(image: Any) -> RawImage | None:
    """Return the uncompressed buffer of a raw image, or of one that the RealSense SDK put under zstd."""
    if hasattr(image, "encoding"):
        return RawImage(
            encoding_of(image),
            image.width,
            image.height,
            memoryview(image.data),
            image.step,
            image.is_bigendian,
        )
    if match := _SDK_ZSTD.match(image.format):
        width, height, step = map(int, match.groups()[1:])
        return RawImage(encoding_of(image), width, height, decompress(memoryview(image.data), "zstd"), step)
    if image.format.strip() == "zstd":
        raise RecordingError("The zstd image transport is not read. Record the raw or the compressed topic.")
    return None
