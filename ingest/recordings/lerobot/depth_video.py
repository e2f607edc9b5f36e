"""Depth in a video: LeRobot's 12-bit codes, or plain 16-bit values."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from affkg.errors import RecordingError
from affkg.ingest.recordings.source import Depth

if TYPE_CHECKING:
    from av import VideoFrame

_CODES = 4096
_DEFAULTS = {"video.depth_min": 0.01, "video.depth_max": 10.0, "video.shift": 3.5, "video.use_log": True}
"""LeRobot's, in metres, for a feature that does not state its own."""


def depth_decoder(
    key: str, info: Mapping[str, Any], pixel_format: str, unit: float | None
) -> Callable[[VideoFrame], Depth]:
    """Return the function that reads a frame of a feature. `unit` is in metres, for plain values."""
    quantised = any(info.get(name) is not None for name in _DEFAULTS)
    if pixel_format.endswith("12le") and (quantised or is_flagged_depth(info)):
        table = _metres_by_code(key, info)
        return lambda frame: Depth(table.take(_first_plane(frame), mode="clip"), 1.0)
    if pixel_format.startswith("gray16") and not quantised:
        return lambda frame: Depth(frame.to_ndarray(), unit)
    if pixel_format.endswith(("le", "be")):
        raise RecordingError(
            f"{key} is a {pixel_format} video whose values stand for distances in a way that is not known. "
            "Save it with LeRobot's 12-bit depth encoder, or as 16-bit images."
        )
    raise RecordingError(
        f"{key} is an 8-bit video, which has lost its distances. Record it again as a depth map."
    )


def is_flagged_depth(info: Mapping[str, Any]) -> bool:
    """Tell whether a feature's `info` marks it as depth, in the present way or the earlier one."""
    return bool(info.get("is_depth_map") or info.get("video.is_depth_map"))


def _metres_by_code(key: str, info: Mapping[str, Any]) -> NDArray[np.float32]:
    """Return (4096,) metres. The encoder clips, so its first code is a hole and its last is out of range."""
    try:
        near, far, shift, use_log = (
            float(default if info.get(name) is None else info[name]) for name, default in _DEFAULTS.items()
        )
        if not (0 <= near < far < np.inf and (not use_log or 0 < near + shift < np.inf)):
            raise ValueError(f"from {near} to {far} m, with a shift of {shift} m")
    except (TypeError, ValueError, OverflowError) as error:
        raise RecordingError(
            f"The depth range of {key} is not valid ({error}). Correct meta/info.json."
        ) from error
    metres = (
        np.geomspace(near + shift, far + shift, _CODES) - shift if use_log else np.linspace(near, far, _CODES)
    )
    metres[[0, -1]] = 0
    return metres.astype(np.float32)


def _first_plane(frame: VideoFrame) -> NDArray[np.uint16]:
    """Return (height, width) codes as decoded. Converting the pixel format would rescale them."""
    plane = frame.planes[0]
    return np.frombuffer(plane, "<u2").reshape(-1, plane.line_size // 2)[: frame.height, : frame.width]
