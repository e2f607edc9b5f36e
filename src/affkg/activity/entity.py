"""A thing or body part: its boxes, its attributes and its place in metres."""

from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from affkg.activity.fields import (
    Direction,
    Extra,
    Metres,
    Name,
    PathRows,
    Point,
    Record,
    RotationRows,
    Share,
    is_unit,
)
from affkg.attributes import CHOICES, MEASURED
from affkg.errors import suggestion
from affkg.pictures import Picture

APPEARANCE_LENGTH = 384
IMAGE_EMBEDDING_LENGTH = 768
PALETTE_LENGTH = 75
ELONGATION = 1.5
"""An object has ends if it is so many times as long as it is wide."""

Kind = Literal["object", "surface", "hand", "head", "body"]
Convexity = Literal["concave", "convex", "surface"]


class Attribute(Record):
    """One attribute's value for one object."""

    value: float | Name
    confidence: Share = 1.0


class Entity(Record):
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
    path: Extra[PathRows] = None
    """Of its centre."""
    rotations: Extra[RotationRows] = None
    """Its own frame is at its centre, with z up as it first stood and x along its length."""
    normal: Extra[Direction] = None
    """Of a surface: the unit vector that stands on it."""
    outline: Extra[Annotated[list[Point], Field(min_length=3)]] = None
    """Of a surface: the corners of what was seen of it."""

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
        if vector is not None and (len(vector) != length or not is_unit(vector)):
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
