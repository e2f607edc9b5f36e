"""What a user can say about a recording. This module loads no heavy library."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from affkg.errors import InputError

RATES = 0.001, 10_000
"""The fewest and the most pairs a second that a recording can have."""

Vector = tuple[float, float, float]

_UP_WORDS = {"top": "0,-1,0", "bottom": "0,1,0", "left": "-1,0,0", "right": "1,0,0", "camera": "0,0,-1"}


@dataclass(frozen=True)
class ReadOptions:
    """Supplies or overrides what a recording says, and cuts it."""

    fps: float | None = None
    """Pairs a second; replaces the recording's own times."""
    intrinsics: str | None = None
    """Of the colour camera: `fx,fy,cx,cy` in pixels, or the path of a calibration file."""
    depth_scale: float | None = None
    """Metres per stored unit (0.001), or, above 1, stored units per metre (1000)."""
    color_topic: str | None = None
    depth_topic: str | None = None
    start: float | None = None
    """Seconds since the first pair; earlier pairs are left out."""
    end: float | None = None
    """Seconds since the first pair; later pairs are left out."""
    every: int = 1
    """Keep one pair in this many."""
    depth_optional: bool = False
    """Accept a recording with colour only, whose depth is then all 0."""
    up: str | None = None
    """Against gravity: `X,Y,Z` in the colour camera's optical frame (x right, y down, z ahead); the side of
    the picture that is up (`top`, `bottom`, `left`, `right`); or `camera` if it looks straight down."""
    camera: str | None = None
    """Which camera to read, by the name that affkg lists, where a recording holds several."""
    color_key: str | None = None
    """The name of the colour array in an HDF5, Zarr or .npz episode, or of a LeRobot feature."""
    depth_key: str | None = None
    time_key: str | None = None
    aligned: bool = False
    """State that depth is aligned to colour, so that this is not checked against the picture."""
    clock: str | None = None
    """Which times pair a bag's colour with its depth: `stamps` (the images' own) or `arrival` (the
    recorder's). By default the recording decides."""
    depth_offset: int | None = None
    """In a folder whose colour and depth files are numbered differently: the depth file's number minus that
    of the colour file of the same moment."""
    frame: str | None = None
    """The frame of a ROS bag's transforms to give positions in. By default `map`, `odom`, `world` or the
    robot's base, whichever the bag has first, or else a level frame of the video's own."""

    def __post_init__(self) -> None:
        _check("--fps", self.fps, *RATES)
        _check("--depth-scale", self.depth_scale, 1e-9, 1e9)
        _check("--every", self.every, 1)
        _check("--start", self.start, 0)
        _check("--end", self.end, self.start or 0)
        if self.clock not in (None, "stamps", "arrival"):
            raise InputError(f"--clock cannot be {self.clock!r}. Give stamps or arrival.")
        if self.up is not None:
            _direction(self.up)

    @property
    def depth_unit(self) -> float | None:
        """`depth_scale` in metres per stored unit."""
        return 1 / self.depth_scale if self.depth_scale and self.depth_scale > 1 else self.depth_scale

    @property
    def up_direction(self) -> Vector | None:
        """`up` as a unit vector in the colour camera's optical frame."""
        return None if self.up is None else _direction(self.up)


def unit_vector(vector: Iterable[float]) -> Vector:
    """Return three numbers scaled to length 1. Raises `ValueError` if they are not a direction."""
    x, y, z = map(float, vector)
    length = math.hypot(x, y, z)
    if not 0 < length < math.inf:
        raise ValueError(f"{x}, {y}, {z} is not a direction")
    return x / length, y / length, z / length


def _direction(up: str) -> Vector:
    try:
        return unit_vector(map(float, _UP_WORDS.get(up.strip().lower(), up).split(",")))
    except (ValueError, AttributeError) as error:
        raise InputError(
            f"--up cannot be {up!r}. Give one of {', '.join(_UP_WORDS)}, or the text X,Y,Z: three numbers, "
            "not all 0, with x right, y down and z ahead of the colour camera."
        ) from error


def _check(flag: str, value: float | None, least: float, most: float = math.inf) -> None:
    if value is not None and not (least <= value <= most and value != math.inf):
        allowed = f"of {least:g} or more" if most == math.inf else f"from {least:g} to {most:g}"
        raise InputError(f"{flag} cannot be {value}. Give a number {allowed}.")
