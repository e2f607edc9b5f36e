"""Scoring an activity against a clip's `truth.json`, frame by frame."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError
from scipy.optimize import linear_sum_assignment

from affkg.activity import Activity, Entity, Episode
from affkg.errors import InputError
from affkg.iou import box_iou

Relation = Literal["supports", "contains", "touches"]
RELATIONS: tuple[Relation, ...] = get_args(Relation)
Key = tuple[Relation, str, str]
Row = tuple[int, float, float, float, float]

_SAME_BOX = 0.4
"""The least intersection over union of two boxes of one object."""
_INVENTED = 3
"""The least number of wrong frames that is a fault. Fewer only lower F1."""
_MEANINGS: dict[str, tuple[Relation, bool]] = {
    "Sup": ("supports", False),
    "Supi": ("supports", True),
    "Cont": ("contains", False),
    "Conti": ("contains", True),
    "C": ("touches", False),
}
"""For an episode's relation: the fact, and whether subject and object change places."""


class LabelledObject(BaseModel):
    """An object's box in one frame and, in a simulated clip, in all that show it."""

    frame: int
    box: tuple[float, float, float, float]
    concave: bool | None = None
    track: list[Row] = []


class Fact(BaseModel):
    """The inclusive frame ranges in which something holds, and those that are not scored.

    Besides labelled objects, it can name `surface`, `hand`, and `other` for any unlabelled object.
    """

    relation: Relation
    subject: str
    object: str
    holds: list[tuple[int, int]]
    unsure: list[tuple[int, int]]


class Truth(BaseModel):
    """What really happens in a clip."""

    frames: int
    fps: float
    objects: dict[str, LabelledObject]
    facts: list[Fact]
    complete: bool = False
    """Every object that supports another is labelled, so an unlabelled one cannot pass for the surface."""

    @classmethod
    def load(cls, clip: Path) -> Self:
        """Read the `truth.json` of a clip folder."""
        try:
            return cls.model_validate_json((clip / "truth.json").read_bytes())
        except (OSError, ValidationError) as error:
            raise InputError(
                f"{clip} has no usable truth.json. Name a labelled clip folder. ({error})"
            ) from error


@dataclass
class Score:
    """Frame counts by relation, and faults in words. Scores add up."""

    found: Counter[Relation] = field(default_factory=Counter)
    missed: Counter[Relation] = field(default_factory=Counter)
    wrong: Counter[Relation] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)

    def __add__(self, other: Score) -> Score:
        counts = self.found + other.found, self.missed + other.missed, self.wrong + other.wrong
        return Score(*counts, self.faults + other.faults)

    @property
    def f1(self) -> dict[Relation, float]:
        """Of each relation that is true or claimed anywhere."""
        every = self.found + self.found + self.missed + self.wrong
        return {
            relation: 2 * self.found[relation] / every[relation] for relation in RELATIONS if every[relation]
        }

    @property
    def macro_f1(self) -> float:
        """The mean of `f1`; 1 where nothing is true and nothing is claimed."""
        return fmean(self.f1.values() or [1])

    def __str__(self) -> str:
        each = ", ".join(f"{relation} {value:.3f}" for relation, value in self.f1.items())
        return f"{len(self.faults)} faults; macro F1 {self.macro_f1:.3f} ({each})"


def score(activity: Activity, truth: Truth) -> Score:
    """Compare what an activity says with the truth."""
    names = match(activity, truth)
    result = Score(faults=_entity_faults(activity, truth, names))
    claims: dict[Key, set[int]] = {}
    for episode in activity.episodes:
        if key := _claim(episode, names, truth):
            claims.setdefault(key, set()).update(range(episode.start_frame, episode.end_frame + 1))
    holds = {(fact.relation, fact.subject, fact.object): _frames(fact.holds) for fact in truth.facts}
    unsure = {(fact.relation, fact.subject, fact.object): _frames(fact.unsure) for fact in truth.facts}
    for key in sorted({*holds, *claims}):
        relation, subject, target = key
        true, claimed = holds.get(key, set()), claims.get(key, set())
        found, missed, wrong = true & claimed, true - claimed, claimed - true - unsure.get(key, set())
        for counts, frames in (result.found, found), (result.missed, missed), (result.wrong, wrong):
            counts[relation] += len(frames)
        if len(missed) > len(found):
            result.faults.append(
                f"missed {subject} {relation} {target} in {len(missed)} of {len(true)} frames"
            )
        if len(wrong) >= _INVENTED:
            when = f"{len(wrong)} frames of {min(wrong)}-{max(wrong)}"
            result.faults.append(f"invented {subject} {relation} {target} in {when}")
    return result


def match(activity: Activity, truth: Truth) -> dict[str, str]:
    """Name each entity: a labelled object, which no other entity then is, or `other`, or its kind."""
    names: dict[str, str] = {entity.id: entity.kind for entity in activity.entities}
    objects, labelled = (
        [entity for entity in activity.entities if entity.kind == "object"],
        list(truth.objects),
    )
    names |= {entity.id: "other" for entity in objects}
    agreement = np.array(
        [[_agreement(entity, label) for label in truth.objects.values()] for entity in objects]
    )
    agreement = agreement.reshape(len(objects), len(labelled))
    for row, column in zip(*linear_sum_assignment(agreement, maximize=True), strict=True):
        if agreement[row, column]:
            names[objects[row].id] = labelled[column]
    names |= {part.id: names[part.part_of] for part in objects if part.part_of and names[part.id] == "other"}
    return names


def _agreement(entity: Entity, label: LabelledObject) -> float:
    """Sum the overlap over the frames in which an entity's box is the label's."""
    seen, true = _boxes(entity.track), _boxes(label.track or [(label.frame, *label.box)])
    _, here, there = np.intersect1d(seen[:, 0], true[:, 0], return_indices=True)
    overlap = box_iou(seen[here, 1:], true[there, 1:])
    return float(overlap[overlap >= _SAME_BOX].sum())


def _boxes(track: Sequence[Row]) -> NDArray[np.float64]:
    return np.array(track, float).reshape(-1, 5)


def _entity_faults(activity: Activity, truth: Truth, names: dict[str, str]) -> list[str]:
    faults = [f"read {activity.video.frames} of {truth.frames} frames"] * (
        activity.video.frames != truth.frames
    )
    entities = {names[entity.id]: entity for entity in activity.entities if not entity.part_of}
    for name, label in truth.objects.items():
        if name not in entities:
            faults.append(f"did not find {name}")
        elif label.concave not in (None, entities[name].convexity == "concave"):
            faults.append(f"called {name} {entities[name].convexity}")
    return faults


def _claim(episode: Episode, names: dict[str, str], truth: Truth) -> Key | None:
    """Return the fact that an episode states, if it is of a sort that the truth covers."""
    if episode.object is None or episode.relation not in _MEANINGS:
        return None
    relation, inverse = _MEANINGS[episode.relation]
    subject, target = names[episode.subject], names[episode.object]
    if inverse or (relation == "touches" and target == "hand"):
        subject, target = target, subject
    if relation == "supports" and subject == "other" and not truth.complete:
        subject = "surface"
    covered = {
        "supports": target in truth.objects,
        "contains": True,
        "touches": subject == "hand" and target in (*truth.objects, "other"),
    }
    return (relation, subject, target) if covered[relation] else None


def _frames(ranges: Iterable[tuple[int, int]]) -> set[int]:
    return set().union(*(range(first, last + 1) for first, last in ranges))
