"""Decoding image files, with their claimed size checked first."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from affkg.errors import RecordingError
from affkg.ingest.recordings.source import Color

MAX_SIDE = 8192
Bytes = bytes | memoryview

_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "PPM", "WEBP")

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
    """Return RGB. A JPEG is decoded straight at a half, quarter or eighth where `shrink` allows."""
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
    """Return the stored values of a one-channel image of 16 bits or more."""
    with _opened(data) as image:
        if not image.mode.startswith(("I", "F")):
            raise RecordingError(
                f"The depth is an 8-bit {image.format} picture, which has lost its distances. "
                "Save depth as 16-bit PNG or .npy; in ROS, record the raw or the compressedDepth topic."
            )
        return np.asarray(image)
