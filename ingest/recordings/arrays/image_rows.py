"""Arrays that hold an image in each row: telling colour from depth by shape, and decoding a row."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.recordings.arrays.store import StoredArray
from affkg.ingest.recordings.checks import median_depth
from affkg.ingest.recordings.folders.files import depth_array
from affkg.ingest.recordings.images import check_size, decode_color, decode_depth
from affkg.ingest.recordings.source import Color, Depth

_MIN_SIDE = 16
"""Smaller matrices are poses, kernels and the like."""
_CHANNELS = (1, 3, 4)
_ENCODED_BYTES = range(64, 2**26)
_IMAGE_MAGICS = (b"\xff\xd8\xff", b"\x89PNG", b"II*\0", b"MM\0*", b"RIFF", b"v/1\x01")
_NEAREST_M, _SAMPLE_STEP = 0.03, 8
"""No camera sees a whole scene this near, as judged from one pixel in 8 by 8."""
_FLOAT_WHITE = 1.5
"""Float colour runs to 1 or to 255. No picture on the second scale is as dark as this."""


def image_shape(shape: tuple[int, ...]) -> tuple[int, int, int] | None:
    """Return height, width and channels of one image's shape, whether channels come first, last or never."""
    match shape:
        case (height, width):
            channels = 1
        case (height, width, channels) if channels in _CHANNELS:
            pass
        case (channels, height, width) if channels in _CHANNELS:
            pass
        case _:
            return None
    return (height, width, channels) if min(height, width) >= _MIN_SIDE else None


def is_encoded(array: StoredArray) -> bool:
    """Tell whether the rows are image files, padded to one length or each of its own."""
    padded = len(array.shape) == 2 and array.dtype == np.uint8 and array.shape[1] in _ENCODED_BYTES
    strings = len(array.shape) == 1 and (array.dtype.kind == "O" or array.dtype.itemsize in _ENCODED_BYTES)
    if array.rows and (padded or strings):
        for row in (0, array.rows // 2):  # the first may be damaged
            with suppress(RecordingError):
                if _encoded(array.read(slice(row, row + 1))[0]).startswith(_IMAGE_MAGICS):
                    return True
    return False


def check_images(key: str, array: StoredArray) -> None:
    """Refuse an array that is not a sequence of images of a camera's size."""
    if array.rows and array.dtype.kind in "uif" and (shape := image_shape(array.shape[1:])):
        check_size(shape[1], shape[0])
    elif not is_encoded(array):
        raise RecordingError(
            f"{key} has shape {array.shape} and type {array.dtype}, so it is not a sequence of images. "
            "Give an array of (frames, height, width), with any channels last or second."
        )


def color_of(row: Any, shrink: int = 1) -> Color:
    """Return (height, width, 3) bytes from an encoded image, or from integers or floats in any layout."""
    if np.ndim(row) < 2:
        return decode_color(_encoded(row), shrink)
    pixels = _channels_last(row)[..., :3]
    if pixels.dtype.kind == "f":
        pixels = np.nan_to_num(pixels.astype(np.float32), copy=False)
        if pixels.min() < 1 - _FLOAT_WHITE:
            raise RecordingError("Its colour was normalised for a network. Save it as 0 to 255, or 0 to 1.")
        pixels = np.clip(pixels * (255 if pixels.max() < _FLOAT_WHITE else 1) + 0.5, 0, 255)
    elif pixels.dtype != np.uint8 and pixels.max() > 255:
        pixels = pixels >> 8
    return np.ascontiguousarray(np.broadcast_to(pixels, (*pixels.shape[:2], 3)), np.uint8)


def depth_of(row: Any, unit: float | None) -> Depth:
    """Return (height, width) depth from an encoded image, or from an array in any layout.

    `unit` is the stated metres per value. Floats that are already metres often carry their sensor's unit.
    """
    values = _depth_values(row)
    if unit and values.dtype.kind == "f":
        median = median_depth(np.nan_to_num(values[::_SAMPLE_STEP, ::_SAMPLE_STEP], posinf=0))
        return Depth(values, 1.0 if (median or 0) * unit < _NEAREST_M else unit)
    return Depth(values, unit)


def _depth_values(row: Any) -> NDArray[Any]:
    if np.ndim(row) < 2:
        return decode_depth(_encoded(row))
    values = _channels_last(row)
    if values.dtype.itemsize == 1:
        raise RecordingError(
            "The depth is 8-bit, which has lost its distances. Save 16-bit integers or floats."
        )
    repeated = all(np.array_equal(values[..., 0], values[..., c], True) for c in range(1, values.shape[2]))
    return depth_array(values[..., 0] if repeated else values)


def _channels_last(image: NDArray[Any]) -> NDArray[Any]:
    image = np.atleast_3d(image)
    return image if image.shape[2] in _CHANNELS else np.moveaxis(image, 0, 2)


def _encoded(row: Any) -> bytes:
    """Return a row's bytes. NumPy strips the zeros that end a fixed-length string, so a few are put back."""
    if isinstance(row, bytes):
        return row + bytes(8)
    return row.tobytes() if isinstance(row, np.ndarray | np.void) else b""
