"""The activity: what perception hands to the graph, and its file format."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, JsonValue

from affkg.files import replacing

Kind = Literal["object", "surface", "hand", "head", "body"]
Convexity = Literal["concave", "convex", "surface"]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Video(_Record):
    """The recording that an activity was seen in."""

    name: str
    frames: int
    """Colour-depth pairs in the whole recording, also when only a part was analysed."""
    fps: float
    width: int
    height: int
    digest: str | None = None
    """Identifies the recording's content, whatever its file is called."""
    settings: dict[str, JsonValue] = {}
    """The resolved options of the extraction."""


class Entity(_Record):
    """A thing or body part with one identity through the recording."""

    id: str
    kind: Kind
    convexity: Convexity | None = None
    track: list[tuple[int, float, float, float, float]]
    """`[frame, x0, y0, x1, y1]` in pixels of the colour image, for each frame in which it is seen."""
    person: str | None = None
    """The id of the body that a hand or head belongs to."""
    skeleton: dict[str, list[tuple[int, float, float, float]]] | None = None
    """Of a body: for each joint, `[frame, x, y, z]` in metres in the colour camera's optical frame."""


class Episode(_Record):
    """A longest run of frames, both ends included, in which one relation holds."""

    calculus: str
    relation: str
    subject: str
    object: str | None
    start_frame: int
    end_frame: int


class Activity(_Record):
    """The entities of one recording and the episodes between them."""

    format: Literal["affkg-activity/1"] = "affkg-activity/1"
    video: Video
    entities: list[Entity]
    episodes: list[Episode]

    @classmethod
    def load(cls, path: Path) -> "Activity":
        """Read an activity file."""
        return cls.model_validate_json(path.read_bytes())

    def save(self, path: Path) -> None:
        """Write the activity file, whole or not at all."""
        with replacing(path) as draft:
            draft.write_text(self.model_dump_json(), encoding="utf-8")
