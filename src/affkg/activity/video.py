"""The recording that an activity was seen in, and its camera."""

from datetime import UTC, datetime
from itertools import pairwise
from typing import Annotated, Self

from pydantic import AwareDatetime, Field, JsonValue, field_validator, model_validator

from affkg.activity.fields import Count, Extra, Name, PathRows, Record, RotationRows, Text, VideoId

_FocalLength = Annotated[float, Field(gt=0)]


class Video(Record):
    """The recording that an activity was seen in."""

    name: Name
    frames: Count
    """Colour-depth pairs in the whole recording, also when only a part was analysed."""
    fps: Annotated[float, Field(ge=0.001, le=1_000_000)]
    width: Count
    height: Count
    digest: Name | None = None
    """Identifies the recording's content, whatever its file is called."""
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    """The resolved options of the extraction. `start` and `end`, in seconds, say which cut this is."""
    times: Extra[list[Annotated[float, Field(ge=0)]]] = None
    """Seconds since the first frame, for each frame, where the frames are not evenly spaced."""
    started: Extra[AwareDatetime] = None
    """When the first frame was taken, if the recording says so."""
    source: Extra[Text] = None
    """The absolute path that the recording was read from."""
    task: Extra[Text] = None
    """What the demonstrator was asked to do, in the data set's own words."""
    sample_digest: Extra[Name] = None
    """The digest of five frames, under which version 0.3.0 stored this recording."""
    world_frame: Extra[Name] = None
    """The name of the coordinate frame that the paths are in. Its z points up."""
    intrinsics: Extra[tuple[_FocalLength, _FocalLength, float, float]] = None
    """`fx, fy, cx, cy` of the colour camera, in pixels."""
    camera_path: Extra[PathRows] = None
    camera_rotations: Extra[RotationRows] = None
    """With `camera_path`, the pose of the colour camera's optical frame: x right, y down and z ahead."""
    continues: Extra[VideoId] = None
    """Of a later part of a live stream: the id of the part before, whose objects keep their ids."""

    def seconds(self, frame: int) -> float:
        """Return the time of a frame, in seconds since the first."""
        return self.times[frame] if self.times else frame / self.fps

    @field_validator("started")
    @classmethod
    def _to_utc(cls, started: datetime | None) -> datetime | None:
        return started and started.astimezone(UTC)

    @model_validator(mode="after")
    def _check_times(self) -> Self:
        if self.times is not None and len(self.times) != self.frames:
            raise ValueError(f"times has {len(self.times)} values for {self.frames} frames")
        if any(later < earlier for earlier, later in pairwise(self.times or ())):
            raise ValueError("times must not go back")
        return self

    @model_validator(mode="after")
    def _check_cut(self) -> Self:
        for key in ("start", "end", "every"):
            value = self.settings.get(key)
            if value is not None and not (isinstance(value, int | float) and 0 <= value < 2**53):
                raise ValueError(f"settings.{key} must be a number from 0 up, or null")
        return self
