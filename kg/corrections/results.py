"""What a user is told about corrections."""

from dataclasses import dataclass
from typing import Literal

State = Literal["applied", "redundant", "unfit"]


@dataclass(frozen=True)
class Correction:
    """One correction of a video, and what it does to the video's present analysis."""

    id: str
    video: str
    """The video's id."""
    video_name: str
    kind: str
    """`add-object`; `merge-` or `delete-entities`; or `add-`, `change-` or `delete-episode`."""
    summary: str
    made: str
    """ISO 8601, in UTC."""
    state: State
    """`redundant` if the analysis says so itself. One that is `unfit` is tried again on every later one."""
    note: str | None
    """Why it is not applied, or only in part."""

    @property
    def report(self) -> str | None:
        """A sentence on why it is not plainly applied, or None if it is."""
        verdict = {"applied": "fits in part", "redundant": "changes nothing", "unfit": "no longer fits"}
        return self.note and f"Correction {self.id} ({self.summary}) {verdict[self.state]}: {self.note}."


@dataclass(frozen=True)
class Corrected:
    """What making or undoing a correction did."""

    correction: Correction
    entity: str | None
    """The stored id of the object that was added, or of the entity that others were merged into."""
    episode: str | None
    """The id of the `SpatialRelation` that was added or changed."""
    gained: list[str]
    """The observed affordances and the steps that the video has now and lacked before, in words."""
    lost: list[str]
    notes: list[str]
    """On labels that were lost, other corrections that are no longer applied, and faulty patterns."""
