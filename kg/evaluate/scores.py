"""Scores against labels (Toumpa and Cohn, section 9.1). Needs no database."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

from sklearn.metrics import homogeneity_completeness_v_measure

from affkg.kg.evaluate.labels import NONE, Label


@dataclass(frozen=True)
class Interaction:
    """A graphlet, as far as labels concern it. The frames span its pair's own episodes."""

    video: str
    object: str
    partner: str
    start_frame: int
    end_frame: int


@dataclass(frozen=True)
class ClusterScore:
    """How well one method's clusters agree with the labelled graphlets' classes."""

    method: str
    v_measure: float
    homogeneity: float
    completeness: float
    clusters: int
    graphlets: int

    @classmethod
    def of(cls, method: str, classes: Sequence[str | None], clusters: Sequence[Hashable]) -> Self:
        """Score each graphlet's cluster, leaving out those with no class."""
        scored = [(name, cluster) for name, cluster in zip(classes, clusters, strict=True) if name]
        numbers: dict[Hashable, int] = {}
        found = [numbers.setdefault(cluster, len(numbers)) for _, cluster in scored]
        places = {name: place for place, name in enumerate(sorted({name for name, _ in scored}))}
        true = [places[name] for name, _ in scored]
        homogeneity, completeness, v_measure = map(float, homogeneity_completeness_v_measure(true, found))
        return cls(method, v_measure, homogeneity, completeness, len(numbers), len(scored))


@dataclass(frozen=True)
class AffordanceScore:
    """How well a named affordance is found, counted in objects."""

    affordance: str
    precision: float | None
    """None if no object was found to have it."""
    recall: float
    f1: float
    labelled: int
    found: int

    @classmethod
    def of(cls, affordance: str, labelled: set[str], found: set[str]) -> Self:
        """Compare two sets of objects, of which the first is not empty."""
        right, sizes = len(labelled & found), (len(labelled), len(found))
        precision = right / len(found) if found else None
        return cls(affordance, precision, right / len(labelled), 2 * right / sum(sizes), *sizes)


def classify(
    interactions: Sequence[Interaction], labels: Sequence[Label], *, complete: bool = False
) -> list[str | None]:
    """Return each interaction's class: the affordance whose labels overlap it longest, or a tie joined by +.

    One that no label overlaps has no class or, if the labels are `complete`, the class `NONE`.
    """
    by_object = defaultdict(list)
    for label in labels:
        by_object[label.video, label.object].append(label)
    classes = []
    for interaction in interactions:
        frames: Counter[str] = Counter()
        for label in by_object[interaction.video, interaction.object]:
            shared = (
                min(label.end_frame, interaction.end_frame)
                - max(label.start_frame, interaction.start_frame)
                + 1
            )
            if shared > 0 and label.partner in ("", interaction.partner):
                frames[label.affordance] += shared
        longest = sorted(name for name in frames if frames[name] == max(frames.values()))
        classes.append("+".join(longest) or (NONE if complete else None))
    return classes
