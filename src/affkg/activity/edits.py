"""A user's corrections, as they are stored and exported: the edits, and what was observed instead."""

from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, Field, model_validator

from affkg.activity.entity import Entity, Kind
from affkg.activity.episode import Episode
from affkg.activity.fields import Extra, Name, Record, Text
from affkg.activity.labels import Labels

MOST_EDITS = 1000
"""Of one video. Each new one replays all the others."""


class TrackSample(Record):
    """A few of an entity's boxes, by which it is recognised in an analysis that gives it another id."""

    id: Name
    kind: Kind
    track: tuple[tuple[int, float, float, float, float], ...]


class _Edit(Record):
    id: Annotated[str, Field(pattern="^[0-9a-f]{8}$")]
    made: AwareDatetime
    summary: Text
    """In words, with the names that things had when it was made."""
    samples: list[TrackSample]
    """Of every entity that there was. The edit's entity ids are these."""

    def named(self) -> list[str | None]:
        """Return the ids of the entities that it refers to."""
        raise NotImplementedError

    @model_validator(mode="after")
    def _check_samples(self) -> Self:
        for missing in sorted({*filter(None, self.named())} - {sample.id for sample in self.samples}):
            raise ValueError(f"it names {missing!r:.60}, which is not among its samples")
        return self


def _ends(*episodes: Episode) -> list[str | None]:
    return [end for episode in episodes for end in (episode.subject, episode.object)]


class AddObject(_Edit):
    """An object that perception missed, as it was tracked from the user's box or point."""

    kind: Literal["add-object"] = "add-object"
    entity: Entity
    episodes: list[Episode]
    """Those that it takes part in."""
    replaces: list[Episode]
    """The stretches in which other things only seemed to support or contain what it does."""
    world_frame: Extra[Name] = None
    """What its path and its grips are measured in."""

    def named(self) -> list[str | None]:
        """Return the ids of the entities that it refers to."""
        return [self.entity.id, self.entity.part_of, *_ends(*self.episodes, *self.replaces)]


class _EntitiesEdit(_Edit):
    entities: Annotated[list[str], Field(min_length=1)]
    labels: dict[str, Labels]
    """What the user had stated about them, which an undo brings back."""

    def named(self) -> list[str | None]:
        """Return the ids of the entities that it refers to."""
        return [*self.entities, *self.labels]


class MergeEntities(_EntitiesEdit):
    """The entities are one thing, which keeps the id of the first."""

    kind: Literal["merge-entities"] = "merge-entities"


class DeleteEntities(_EntitiesEdit):
    """The entities are not there."""

    kind: Literal["delete-entities"] = "delete-entities"


class EditEpisode(_Edit):
    """The `old` episode did not happen, and the `new` one did."""

    kind: Literal["add-episode", "change-episode", "delete-episode"]
    old: Extra[Episode] = None
    new: Extra[Episode] = None

    def named(self) -> list[str | None]:
        """Return the ids of the entities that it refers to."""
        return _ends(*filter(None, (self.old, self.new)))


type Edit = AddObject | MergeEntities | DeleteEntities | EditEpisode


class CorrectionLog(Record):
    """The edits of a corrected activity, and how it differs from the observed one."""

    edits: Annotated[
        list[
            Annotated[AddObject | MergeEntities | DeleteEntities | EditEpisode, Field(discriminator="kind")]
        ],
        Field(max_length=MOST_EDITS),
    ]
    """Oldest first."""
    added_entities: list[str]
    removed_entities: list[Entity]
    """As they were observed. One that was changed counts as both removed and added."""
    added_episodes: list[Episode]
    removed_episodes: list[Episode]
