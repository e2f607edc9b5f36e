"""Telling which arrays are a camera's colour and depth."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.arrays.image_rows import check_images, image_shape, is_encoded
from affkg.ingest.recordings.arrays.store import StoredArray
from affkg.ingest.recordings.checks import same_shape
from affkg.ingest.recordings.stream_keys import (
    CameraKeys,
    choose_streams,
    given_key,
    is_derived,
    listed,
    names_color,
    names_depth,
)


def image_keys(arrays: Mapping[str, StoredArray]) -> tuple[list[str], list[str]]:
    """Return the keys of colour sequences, and of those named as depth or, failing any, shaped like it."""
    colors, depths, unnamed = [], [], []
    for key, array in arrays.items():
        shape = image_shape(array.shape[1:]) if array.rows and array.dtype.kind in "uif" else None
        if is_derived(key) or not (shape or is_encoded(array)):
            continue
        if names_depth(key):
            depths.append(key)
        elif shape is None or (shape[2] > 1 and (array.dtype == np.uint8 or names_color(key, loosely=True))):
            colors.append(key)
        elif shape[2] == 1 and (array.dtype.kind == "f" or array.dtype.itemsize == 2):
            unnamed.append(key)
    return colors, depths or [key for key in unnamed if any(_alike(arrays[key], arrays[c]) for c in colors)]


def choose_arrays(
    arrays: Mapping[str, StoredArray], unusable: Sequence[str], options: ReadOptions
) -> CameraKeys:
    """Return one camera's keys.

    `unusable` says why other arrays cannot be read. It is added to a refusal, as the likely cause.
    """
    try:
        colors, depths = image_keys(arrays)
        color_key = given_key(options.color_key, arrays, "--color-key")
        depth_key = given_key(options.depth_key, arrays, "--depth-key")
        if not (colors or color_key):
            raise RecordingError(
                f"None of its arrays is a sequence of colour images, (frames, height, width, 3): "
                f"{_shapes(arrays)}. Stack the frames in one array, or name it with --color-key."
            )
        if not (depths or depth_key or options.depth_optional):
            raise RecordingError(
                f"It holds colour but no depth, (frames, height, width): {_shapes(arrays)}. Name the depth "
                "with --depth-key, record depth too, or bring boxes with --tracks."
            )
        if (
            len(colors) == 1
            and not color_key
            and (depth_key or (len(depths) == 1 and not names_depth(depths[0])))
        ):
            color_key, depth_key = colors[0], depth_key or depths[0]  # no name speaks against the pair
        streams = choose_streams(colors, depths, replace(options, color_key=color_key, depth_key=depth_key))
    except RecordingError as error:
        causes = [f"{problem}." for problem in sorted(unusable, key=lambda text: not _is_image(text))[:3]]
        raise RecordingError(" ".join([*causes, str(error)])) from error
    for key in filter(None, (streams.color, streams.depth)):
        check_images(key, arrays[key])
    return streams


def _alike(depth: StoredArray, color: StoredArray) -> bool:
    depth_shape, color_shape = image_shape(depth.shape[1:]), image_shape(color.shape[1:])
    if depth.rows != color.rows or depth_shape is None:
        return False
    return color_shape is None or same_shape(depth_shape[:2], color_shape[:2])


def _is_image(text: str) -> bool:
    key = text.partition(" ")[0]
    return names_depth(key) or names_color(key, loosely=True)


def _shapes(arrays: Mapping[str, StoredArray]) -> str:
    largest_first = sorted(arrays, key=lambda key: -len(arrays[key].shape))
    return listed([f"{key} {arrays[key].shape}" for key in largest_first])
