"""The activity as a whole, with what its file has beside the video, the entities and the episodes."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from affkg.activity.checks import check_records, check_series
from affkg.activity.edits import CorrectionLog
from affkg.activity.entity import Entity
from affkg.activity.episode import Episode
from affkg.activity.fields import Extra, Name, Record, VideoId
from affkg.activity.file import first_fault, read_json
from affkg.activity.labels import Labels
from affkg.activity.video import Video
from affkg.errors import InputError, NotAnActivityError, suggestion
from affkg.files import atomic_write
from affkg.pictures import Picture

FORMAT_FAMILY = "affkg-activity/"
MOST_KEY_FRAMES = 24
MOST_DOUBTS = 100
LONGEST_DOUBT = 500

Doubt = Annotated[str, Field(min_length=1, max_length=LONGEST_DOUBT)]


class Origin(Record):
    """How an exported activity was stored. The graph rewords episodes, which changes the fingerprint."""

    video: VideoId
    fingerprint: Name
    content: Name
    """The fingerprint of the export itself. Once the file is edited it differs, and the origin is ignored."""


class Activity(Record):
    """The entities of one recording and the episodes between them."""

    format: Literal["affkg-activity/1"] = "affkg-activity/1"
    video: Video
    entities: list[Entity]
    episodes: list[Episode]
    key_frames: Extra[Annotated[list[Picture], Field(max_length=MOST_KEY_FRAMES)]] = None
    """Whole frames, which may show people."""
    doubts: Extra[Annotated[list[Doubt], Field(max_length=MOST_DOUBTS)]] = None
    """Plain sentences on what perception could not make out. An empty list becomes None."""
    origin: Extra[Origin] = None
    labels: Extra[dict[Name, Labels]] = None
    """By entity id. Neither these nor the origin count in the fingerprint."""
    corrections: Extra[CorrectionLog] = None
    """Of an export: the user's corrections, which the entities and the episodes already show."""

    @field_validator("doubts")
    @classmethod
    def _drop_empty_doubts(cls, doubts: list[str] | None) -> list[str] | None:
        return doubts or None

    @model_validator(mode="after")
    def _check_whole(self) -> Self:
        check_records(self.video, self.entities, self.episodes)
        ids = {entity.id for entity in self.entities}
        for name in self.labels or {}:
            if name not in ids:
                raise ValueError(f"labels names {name!r}, which is no entity's id{suggestion(name, ids)}")
        check_series("key_frames", [picture.frame for picture in self.key_frames or []], self.video)
        return self

    @classmethod
    def load(cls, path: Path) -> Activity:
        """Read an activity file. Raises `InputError`, naming the first fault, unless it is valid."""
        content = read_json(path)
        if not isinstance(content, dict) or not (
            "episodes" in content or str(content.get("format")).startswith(FORMAT_FAMILY)
        ):
            raise NotAnActivityError(f"{path} is JSON, but not an activity file. `affkg extract` writes one.")
        known = cls.model_fields["format"].default
        if content.get("format") != known:
            raise InputError(
                f"{path} has format {content.get('format')!r}, and this affkg reads {known!r}. "
                "Upgrade affkg if the file is newer, or else correct its format key."
            )
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            raise InputError(f"{path}: {first_fault(error)}. Correct the file and try again.") from error

    def save(self, path: Path) -> None:
        """Write the activity file, whole or not at all."""
        with atomic_write(path) as draft:
            draft.write_text(self.model_dump_json(), encoding="utf-8")
