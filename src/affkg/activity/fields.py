"""The types that an activity's records are made of."""

import math
from collections.abc import Sequence
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

LONGEST_NAME = 255
LONGEST_TEXT = 4096
"""The characters that a video's source or task may have."""
FARTHEST_M = 1e7
"""No coordinate is larger. Those of UTM, which some outdoor robots map in, stay below it."""
_UNIT_TOLERANCE = 0.02
"""A unit vector's length may be off by this, as it is when its numbers have two digits."""


def is_unit(vector: Sequence[float]) -> bool:
    """Say whether a vector has length 1."""
    return abs(math.hypot(*vector) - 1) <= _UNIT_TOLERANCE


def _check_direction(vector: Point) -> Point:
    if not is_unit(vector):
        raise ValueError("it must be 3 numbers whose squares add up to 1")
    return vector


def _check_quaternion(row: RotationRow) -> RotationRow:
    if not is_unit(row[1:]):
        raise ValueError("a row is [frame, qx, qy, qz, qw], and the squares of the last four add up to 1")
    return row


Name = Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]
Text = Annotated[str, Field(min_length=1, max_length=LONGEST_TEXT)]
Count = Annotated[int, Field(gt=0, lt=2**31)]
Metres = Annotated[float, Field(ge=0, le=1000)]
Share = Annotated[float, Field(ge=0, le=1)]
_Value = TypeVar("_Value")
Extra = Annotated[_Value | None, Field(exclude_if=lambda value: value is None)]
"""A key that is written only if it has a value, so that an activity without it keeps its fingerprint."""
VideoId = Annotated[str, Field(pattern="^[0-9a-f]{16}$")]

Coordinate = Annotated[float, Field(ge=-FARTHEST_M, le=FARTHEST_M)]
Point = tuple[Coordinate, Coordinate, Coordinate]
Direction = Annotated[Point, AfterValidator(_check_direction)]
PathRow = tuple[int, Coordinate, Coordinate, Coordinate]
RotationRow = tuple[int, float, float, float, float]
PathRows = Annotated[list[PathRow], Field(min_length=1)]
"""`[frame, x, y, z]` in metres in the video's `world_frame`. Linear between rows; the last row stands."""
RotationRows = Annotated[list[Annotated[RotationRow, AfterValidator(_check_quaternion)]], Field(min_length=1)]
"""`[frame, qx, qy, qz, qw]`, from a thing's own frame to the world. It turns evenly between rows."""


class Record(BaseModel):
    """A frozen record that refuses unknown keys and NaN."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
