"""A run of frames in which a relation holds, and the grip of a hand's contact."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from affkg.activity.fields import Direction, Extra, Name, Point, Record, Share
from affkg.calculi import CALCULI

DOUBTFUL = 0.7
"""An episode with a lower confidence is doubtful: it is stored and shown, but names no affordance."""


class Grip(Record):
    """Where a hand took hold of an object, in metres in the video's `world_frame`."""

    frame: int
    point: Point
    """Where the fingertips meet the object in that frame; if they close around it, midway between them."""
    approach: Extra[Direction] = None
    """The unit vector along which it came."""


class Episode(Record):
    """A longest run of frames, both ends included, in which one relation holds."""

    calculus: Name
    relation: Name
    subject: str
    object: str | None
    start_frame: int
    end_frame: int
    confidence: Annotated[Share, Field(exclude_if=lambda value: value == 1)] = 1.0
    """How sure perception is that the relation holds. It is written only if it is below 1."""
    grip: Extra[Grip] = None
    """Of a hand's contact."""

    @model_validator(mode="after")
    def _check_grip(self) -> Self:
        if self.grip and (self.calculus, self.relation) != ("RCC2", "C"):
            raise ValueError(f"only a contact (RCC2's C) has a grip, and this is {self.relation!r:.60}")
        if self.grip and not self.start_frame <= self.grip.frame <= self.end_frame:
            raise ValueError(
                f"its grip is in frame {self.grip.frame}, outside its frames "
                f"{self.start_frame} to {self.end_frame}"
            )
        return self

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
