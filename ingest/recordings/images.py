"""Decoding colour and depth images from bytes, with their claimed size checked first."""

import io
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from affkg.errors import RecordingError
from affkg.ingest.recordings.packed_depth import find_packing
from affkg.ingest.recordings.source import Color

MAX_SIDE = 8192
Bytes = bytes | memoryview

_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "PPM", "WEBP")
_EXR_MAGIC = b"v/1\x01"
_EXR_DEPTH_CHANNEL = re.compile(r"z|.*depth.*", re.IGNORECASE)
_STDOUT_LOCK = threading.Lock()
_SAVE_DEPTH = "Save depth as 16-bit PNG or .npy; in ROS, record the raw or the compressedDepth topic."

# `check_size` refuses these images itself, at a lower limit.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning, module=r"PIL\.Image")


def check_size(width: int, height: int) -> None:
    """Refuse a size that no camera has, before any memory is taken for it."""
    if not (2 <= width <= MAX_SIDE and 2 <= height <= MAX_SIDE):
        raise RecordingError(
            f"An image claims to be {width}x{height}, and a side must be 2 to {MAX_SIDE} pixels. "
            "If that is its true size, scale it down; otherwise the file is damaged."
        )


@contextmanager
def _opened(data: Bytes) -> Iterator[Image.Image]:
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            check_size(*image.size)
            yield image
    except Image.DecompressionBombError as error:
        raise RecordingError(
            f"An image claims to be over {MAX_SIDE} pixels a side. It is damaged, or needs scaling down."
        ) from error
    except (OSError, ValueError, SyntaxError, TypeError, OverflowError) as error:
        raise RecordingError(
            "An image is cut short, or is not a PNG, JPEG or TIFF. Copy it again."
        ) from error


def decode_color(data: Bytes, shrink: int = 1) -> Color:
    """Return (height, width, 3) RGB bytes. A JPEG may come 2, 4 or 8 times smaller, up to `shrink`."""
    with _opened(data) as image:
        width, height = image.size
        factor = next(n for n in (8, 4, 2, 1) if n <= shrink and width % n == height % n == 0)
        image.draft("RGB", (width // factor, height // factor))
        if image.mode.startswith("I;16"):
            return np.dstack([(np.asarray(image) >> 8).astype(np.uint8)] * 3)
        return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def mapped_array(path: Path) -> NDArray[Any]:
    """Return a `.npy` file's array, unread and never unpickled. Raises `ValueError` if it is damaged."""
    try:
        return np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except TokenError as error:
        raise ValueError("its header is damaged") from error


def decode_depth(data: Bytes) -> NDArray[Any]:
    """Return the (height, width) stored values of an EXR, or of a PNG, TIFF or PGM of 16 bits or more."""
    if data[: len(_EXR_MAGIC)] == _EXR_MAGIC:
        return _decode_exr(data)
    with _opened(data) as image:
        if image.mode.startswith(("I", "F")):
            return np.asarray(image)
        pixels, image_format = np.asarray(image.convert("RGB")), image.format
    if (pixels == pixels[..., :1]).all():
        return _decode_grey(data, image_format)
    if packing := find_packing(pixels):
        raise RecordingError(f"The depth is packed in two channels of a picture ({packing}). {_SAVE_DEPTH}")
    raise RecordingError(
        f"The depth is an 8-bit colour {image_format} picture. It was colourised for viewing and has lost "
        f"its distances, or is packed in the channels in a way that it does not show. {_SAVE_DEPTH}"
    )


def _decode_grey(data: Bytes, image_format: str | None) -> NDArray[Any]:
    """Return 16-bit depth that was saved in three equal channels, which Pillow cuts to 8 bits."""
    import cv2

    values = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH)
    if values is None or values.dtype == np.uint8:
        raise RecordingError(
            f"The depth is an 8-bit {image_format} picture, which has lost its distances. {_SAVE_DEPTH}"
        )
    return values


def _decode_exr(data: Bytes) -> NDArray[Any]:
    """Return the channel named Z or depth; else the one that holds values, which may be repeated."""
    import OpenEXR

    try:
        for part in OpenEXR.File(io.BytesIO(data), header_only=True).parts:
            (left, top), (right, bottom) = (corner.tolist() for corner in part.header["dataWindow"])
            check_size(right - left + 1, bottom - top + 1)
        with _STDOUT_LOCK, redirect_stdout(io.StringIO()):  # the library prints about a damaged image
            file = OpenEXR.File(io.BytesIO(data), separate_channels=True)
        channels = {name: np.array(channel.pixels) for name, channel in file.channels().items()}
    except (RuntimeError, ValueError, LookupError) as error:
        raise RecordingError("An EXR image is cut short or damaged. Copy it again.") from error
    names = [name for name in channels if _EXR_DEPTH_CHANNEL.fullmatch(name)] or channels
    planes = [channels[name] for name in names if name.rpartition(".")[2] != "A"]
    planes = [plane for plane in planes if plane.any()] or planes
    if not planes or planes[0].dtype.kind not in "uf":
        raise RecordingError(f"An EXR image holds no channel of distances. {_SAVE_DEPTH}")
    if not all(np.array_equal(plane, planes[0], equal_nan=True) for plane in planes[1:]):
        raise RecordingError(
            f"An EXR image has the differing channels {', '.join(names)}. Save depth alone, or as channel Z."
        )
    return planes[0].astype(np.float32) if planes[0].dtype == np.float16 else planes[0]
