"""The activity: what perception hands to the graph, and its file format.

Every record is checked when it is made, so an `Activity` that exists is consistent.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from affkg.attributes import CHOICES, MEASURED
from affkg.calculi import BODY_PARTS, CALCULI
from affkg.errors import InputError, NotAnActivityError, suggestion
from affkg.files import atomic_write
from affkg.memory import free_bytes
from affkg.pictures import Picture

FORMAT_FAMILY = "affkg-activity/"
LARGEST_FILE = 256 * 2**20
_MEMORY_PER_BYTE = 20
"""Bytes of memory that loading and storing take for each byte of a file of tracks."""
MOST_KEY_FRAMES = 24
APPEARANCE_LENGTH = 384
IMAGE_EMBEDDING_LENGTH = 768
PALETTE_LENGTH = 75
LONGEST_NAME = 255
LONGEST_TEXT = 4096
"""The characters that a video's source or task may have."""
MOST_DOUBTS = 100
LONGEST_DOUBT = 500
DOUBTFUL = 0.7
"""An episode with a lower confidence is doubtful: it is stored and shown, but names no affordance."""
_IRI = r'^[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20\x7f<>"{}|\\^`]+$'

Kind = Literal["object", "surface", "hand", "head", "body"]
Convexity = Literal["concave", "convex", "surface"]
Name = Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]
Text = Annotated[str, Field(min_length=1, max_length=LONGEST_TEXT)]
Count = Annotated[int, Field(gt=0, lt=2**31)]
Metres = Annotated[float, Field(ge=0, le=1000)]
Share = Annotated[float, Field(ge=0, le=1)]
Doubt = Annotated[str, Field(min_length=1, max_length=LONGEST_DOUBT)]
_Value = TypeVar("_Value")
Extra = Annotated[_Value | None, Field(exclude_if=lambda value: value is None)]
"""A key that is written only if it has a value, so that an activity without it keeps its fingerprint."""


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Video(_Record):
    """The recording that an activity was seen in."""

    name: Name
    frames: Count
    """Colour-depth pairs in the whole recording, also when only a part was analysed."""
    fps: Annotated[float, Field(ge=0.001, le=1_000_000)]
    width: Count
    height: Count
    digest: Name | None = None
    """Identifies the recording's content, whatever its file is called."""
    settings: dict[str, JsonValue] = {}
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


class Attribute(_Record):
    """One attribute's value for one object."""

    value: float | Name
    confidence: Share = 1.0


class Entity(_Record):
    """A thing or body part with one identity through the recording."""

    id: Name
    kind: Kind
    convexity: Convexity | None = None
    track: list[tuple[int, float, float, float, float]]
    """`[frame, x0, y0, x1, y1]` in pixels of the colour image, for each frame in which it is seen."""
    person: str | None = None
    """The id of the body that a hand or head belongs to."""
    skeleton: dict[Name, list[tuple[int, float, float, float]]] | None = None
    """Of a body: for each joint, `[frame, x, y, z]` in metres in the colour camera's optical frame."""
    size: Extra[tuple[Metres, Metres, Metres]] = None
    """Of an object as it stands: its length, its width, which is no greater, and its height."""
    opening: Extra[tuple[Metres, Metres]] = None
    """Of a container: the length and the width of its opening."""
    picture: Extra[Picture] = None
    """Its best view, transparent where the pixels are not its own."""
    attributes: Extra[dict[str, Attribute]] = None
    """Those of `affkg.attributes.MEASURED` that could be measured."""
    appearance: Extra[list[Annotated[float, Field(ge=-1, le=1)]]] = None
    """DINOv2's vector for the picture, of length 1."""
    palette: Extra[Annotated[list[Share], Field(min_length=PALETTE_LENGTH, max_length=PALETTE_LENGTH)]] = None
    """The picture's colour histogram."""
    part_of: Extra[str] = None
    """Of a lid, door or drawer: the id of the object that it belongs to."""
    category: Extra[Name] = None
    """What it is, such as `mug`. None where the model is unsure."""
    category_confidence: Extra[Share] = None
    image_embedding: Extra[list[Annotated[float, Field(ge=-1, le=1)]]] = None
    """SigLIP 2's vector for its best views, of length 1."""
    path: Extra[list[tuple[int, float, float, float]]] = None
    """`[frame, x, y, z]` of its centre in metres, in the video's `world_frame`; linear between rows."""

    @field_validator("attributes")
    @classmethod
    def _check_attributes(cls, attributes: dict[str, Attribute] | None) -> dict[str, Attribute] | None:
        for name, attribute in (attributes or {}).items():
            if name not in MEASURED:
                raise ValueError(f"{name!r:.60} is not a measured attribute{suggestion(name, MEASURED)}")
            if name in CHOICES and attribute.value not in CHOICES[name]:
                raise ValueError(f"{name} is one of {', '.join(CHOICES[name])}, not {attribute.value!r:.60}")
            if name not in CHOICES and (isinstance(attribute.value, str) or not 0 <= attribute.value < 1e9):
                raise ValueError(f"{name} is a number from 0 up, not {attribute.value!r:.60}")
        return attributes and dict(sorted(attributes.items()))

    @field_validator("appearance", "image_embedding")
    @classmethod
    def _check_unit_vector(cls, vector: list[float] | None, info: ValidationInfo) -> list[float] | None:
        length = APPEARANCE_LENGTH if info.field_name == "appearance" else IMAGE_EMBEDDING_LENGTH
        if vector is not None and (len(vector) != length or abs(math.hypot(*vector) - 1) > 0.02):
            raise ValueError(f"it must be {length} numbers whose squares add up to 1")
        return vector

    @model_validator(mode="after")
    def _check_boxes(self) -> Self:
        for frame, x0, y0, x1, y1 in self.track:
            if x1 < x0 or y1 < y0:
                raise ValueError(
                    f"the box of {self.id!r} in frame {frame} ends before it starts: "
                    "rows are [frame, x0, y0, x1, y1], with corners and not sizes"
                )
        return self


class Episode(_Record):
    """A longest run of frames, both ends included, in which one relation holds."""

    calculus: Name
    relation: Name
    subject: str
    object: str | None
    start_frame: int
    end_frame: int
    confidence: Annotated[Share, Field(exclude_if=lambda value: value == 1)] = 1.0
    """How sure perception is that the relation holds. It is written only if it is below 1."""

    @model_validator(mode="after")
    def _check_terms(self) -> Self:
        if self.end_frame < self.start_frame:
            raise ValueError(f"end_frame {self.end_frame} is before start_frame {self.start_frame}")
        if self.subject == self.object:
            raise ValueError(f"{self.subject!r} is both subject and object")
        calculus = CALCULI.get(self.calculus)
        if self.object is None:
            if calculus and calculus.gap:
                raise ValueError(f"{self.calculus} relates two entities, but object is null")
        elif not calculus:
            raise ValueError(f"calculus {self.calculus!r} is not one of {', '.join(CALCULI)}")
        elif self.relation not in calculus.relations:
            raise ValueError(
                f"relation {self.relation!r} is not one of {self.calculus}'s: {', '.join(calculus.relations)}"
            )
        return self


def mark_doubtful(sentence: str, confidence: float) -> str:
    """Return an episode's sentence, with "(doubtful)" after it if its confidence is below `DOUBTFUL`."""
    return f"{sentence} (doubtful)" if confidence < DOUBTFUL else sentence


class Origin(_Record):
    """How an exported activity was stored. The graph rewords episodes, which changes the fingerprint."""

    video: Annotated[str, Field(pattern="^[0-9a-f]{16}$")]
    fingerprint: Name
    content: Name
    """The fingerprint of the export itself. Once the file is edited it differs, and the origin is ignored."""


class Labels(_Record):
    """What a user or a robot states about an entity, as `affkg label` does."""

    name: Extra[Name] = None
    iri: Extra[Annotated[str, Field(max_length=2048, pattern=_IRI)]] = None
    material: Extra[Name] = None
    shape: Extra[Name] = None
    affords: Extra[dict[Name, bool]] = None


class Activity(_Record):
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

    @field_validator("doubts")
    @classmethod
    def _drop_empty_doubts(cls, doubts: list[str] | None) -> list[str] | None:
        return doubts or None

    @model_validator(mode="after")
    def _check_whole(self) -> Self:
        if repeated := _repeated(entity.id for entity in self.entities):
            raise ValueError(f"two entities have the id {repeated[0]!r}")
        kinds = {entity.id: entity.kind for entity in self.entities}
        for entity in self.entities:
            _check_entity(entity, kinds, self.video)
        _check_parts(self.entities, kinds)
        for place, episode in enumerate(self.episodes):
            _check_episode(f"episodes[{place}]", episode, kinds, self.video)
        _check_overlaps(self.episodes)
        for name in self.labels or {}:
            if name not in kinds:
                raise ValueError(f"labels names {name!r}, which is no entity's id{suggestion(name, kinds)}")
        _check_series("key_frames", [picture.frame for picture in self.key_frames or []], self.video)
        return self

    @classmethod
    def load(cls, path: Path) -> Activity:
        """Read an activity file. Raises `InputError`, naming the first fault, unless it is valid."""
        content = _read_json(path)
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
            raise InputError(f"{path}: {_first_fault(error)}. Correct the file and try again.") from error

    def save(self, path: Path) -> None:
        """Write the activity file, whole or not at all."""
        with atomic_write(path) as draft:
            draft.write_text(self.model_dump_json(), encoding="utf-8")


def _read_json(path: Path) -> object:
    try:
        size = path.stat().st_size
        if size > LARGEST_FILE:
            raise InputError(
                f"{path} is larger than the limit of {LARGEST_FILE >> 20} MiB for an activity file. "
                "Split the recording into parts."
            )
        # Checked beforehand, since a failed allocation in pydantic's compiled core aborts the process.
        if (needed := size * _MEMORY_PER_BYTE) > (free := free_bytes()):
            raise InputError(
                f"{path} needs about {needed >> 20} MiB of memory, and {free >> 20} MiB are free. "
                "Free some or raise the limit, or split the recording into parts."
            )
        return json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}. Correct it, or extract it again.") from error


def _first_fault(error: ValidationError) -> str:
    fault, *others = error.errors(include_url=False)
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"]).lstrip(".")
    text = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "extra_forbidden":
        text = "this key is not part of the format"
    elif not isinstance(fault["input"], dict | list):
        text += f", not {fault['input']!r:.60}"
    return (f"{place}: " if place else "") + text + (f" (and {len(others)} more)" if others else "")


def _repeated(values: Iterable[object]) -> list[object]:
    return [value for value, count in Counter(values).items() if count > 1]


def _check_frames(what: str, frames: Sequence[int], video: Video) -> None:
    for frame in frames:
        if not 0 <= frame < video.frames:
            raise ValueError(f"{what} has frame {frame}, but the video's frames are 0 to {video.frames - 1}")


def _check_series(what: str, frames: Sequence[int], video: Video) -> None:
    _check_frames(what, frames, video)
    if repeated := _repeated(frames):
        raise ValueError(f"{what} has frame {repeated[0]} twice")


def _check_entity(entity: Entity, kinds: dict[str, Kind], video: Video) -> None:
    if entity.person is not None and kinds.get(entity.person) != "body":
        raise ValueError(f"the person of {entity.id!r} is {entity.person!r}, which is not the id of a body")
    series = {"the track": [row[0] for row in entity.track]}
    series |= {f"joint {name!r}": [row[0] for row in rows] for name, rows in (entity.skeleton or {}).items()}
    series |= {"the path": [row[0] for row in entity.path or []]}
    series |= {"the picture": [entity.picture.frame]} if entity.picture else {}
    for what, frames in series.items():
        _check_series(f"{what} of {entity.id!r}", frames, video)


def _check_parts(entities: Sequence[Entity], kinds: dict[str, Kind]) -> None:
    wholes = {entity.id: entity.part_of for entity in entities if entity.part_of is not None}
    for part, whole in wholes.items():
        stated = f"{part!r} is part_of {whole!r:.60}"
        if whole not in kinds:
            raise ValueError(f"{stated}, which is no entity's id{suggestion(whole, kinds)}")
        if kinds[part] in BODY_PARTS or kinds[whole] in BODY_PARTS:
            raise ValueError(f"{stated}, but part_of is between objects and surfaces: a body part has person")
    try:
        TopologicalSorter({part: [whole] for part, whole in wholes.items()}).prepare()
    except CycleError as error:
        raise ValueError(f"part_of leads in a circle, so {error.args[1][0]!r} is part of itself") from error


def _check_episode(place: str, episode: Episode, kinds: dict[str, Kind], video: Video) -> None:
    _check_frames(place, (episode.start_frame, episode.end_frame), video)
    names = [name for name in (episode.subject, episode.object) if name is not None]
    for name in names:
        if name not in kinds:
            raise ValueError(f"{place} names {name!r}, which is no entity's id{suggestion(name, kinds)}")
    calculus = CALCULI.get(episode.calculus)
    if (
        calculus
        and episode.object is not None
        and sum(kinds[name] in BODY_PARTS for name in names) != calculus.body_parts
    ):
        given = " and ".join(f"{kinds[name]} {name!r}" for name in names)
        wanted = "a body part and an object" if calculus.body_parts else "objects and surfaces"
        raise ValueError(f"{place} relates {given}, but {episode.calculus} is between {wanted}")


def _check_overlaps(episodes: Sequence[Episode]) -> None:
    """Refuse a relation that is stated twice for a frame, or both stated and denied."""
    runs: dict[object, list[int]] = defaultdict(list)
    pairs: dict[object, list[int]] = defaultdict(list)
    for place, episode in sorted(enumerate(episodes), key=lambda item: item[1].start_frame):
        runs[episode.calculus, episode.relation, episode.subject, episode.object].append(place)
        if episode.object is not None:
            pairs[episode.calculus, frozenset((episode.subject, episode.object))].append(place)
    for places in runs.values():
        for first, second in pairwise(places):
            if episodes[second].start_frame <= episodes[first].end_frame:
                raise ValueError(f"episodes[{first}] and episodes[{second}] state one relation twice at once")
    for places in pairs.values():
        longest: dict[bool, int] = {}
        for place in places:
            episode = episodes[place]
            is_gap = episode.relation == CALCULI[episode.calculus].gap
            rival = longest.get(not is_gap)
            if rival is not None and episode.start_frame <= episodes[rival].end_frame:
                raise ValueError(
                    f"episodes[{rival}] ({episodes[rival].relation}) and episodes[{place}] "
                    f"({episode.relation}) contradict each other in frame {episode.start_frame}"
                )
            longest[is_gap] = max(longest.get(is_gap, place), place, key=lambda at: episodes[at].end_frame)
