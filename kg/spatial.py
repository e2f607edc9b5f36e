"""The spatial layer: an activity's episodes in one canonical form, and the gaps between them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import NamedTuple

from affkg.activity import Activity, Episode
from affkg.calculi import BODY_PARTS, CALCULI
from affkg.kg.ids import cut


class Relation(NamedTuple):
    """A relation that holds from frame `start` up to, but not in, frame `stop`. Sorts by time."""

    start: int
    stop: int
    calculus: str
    relation: str
    subject: str
    object: str
    """Empty for a relation about the subject alone."""

    @property
    def is_gap(self) -> bool:
        """Whether it only says that nothing else holds."""
        return bool(self.object) and self.relation == CALCULI[self.calculus].gap

    def overlap(self, other: Relation) -> int:
        """Return the number of frames in which both hold, or minus the number between them."""
        return min(self.stop, other.stop) - max(self.start, other.start)

    def other(self, entity: str) -> str:
        """Return the end that is not `entity`."""
        return self.object if self.subject == entity else self.subject


def relations(activity: Activity) -> dict[Relation, float]:
    """Return what holds, in order of time and with its confidence, however the activity put it.

    Inverses are turned round, a body part is the subject of its contact, runs that join are merged, and
    gap relations are dropped.
    """
    body_parts = {entity.id for entity in activity.entities if entity.kind in BODY_PARTS}
    runs = defaultdict(list)
    for episode in activity.episodes:
        name, subject, target = episode.relation, episode.subject, episode.object or ""
        if target:
            calculus = CALCULI[episode.calculus]
            if name == calculus.gap:
                continue
            if name in calculus.inverses:
                name, subject, target = calculus.inverses[name], target, subject
            elif name in calculus.symmetric:
                subject, target = _in_order(subject, target, body_parts)
        runs[episode.calculus, name, subject, target].append(episode)
    merged = (
        (Relation(*span, *key), confidence) for key, run in runs.items() for span, confidence in _merged(run)
    )
    return dict(sorted(merged))


def gaps_beside(activity: Activity, episodes: list[Relation]) -> dict[Relation, list[Relation]]:
    """Return, for each relation of `episodes` between two entities, their gaps just before and after it."""
    body_parts = {entity.id for entity in activity.entities if entity.kind in BODY_PARTS}
    first, last = _analysed(activity, episodes)
    pairs = defaultdict(list)
    for relation in episodes:
        if relation.object and (gap := CALCULI[relation.calculus].gap):
            ends = _in_order(relation.subject, relation.object, body_parts)
            pairs[relation.calculus, gap, *ends].append(relation)
    adjacent: dict[Relation, list[Relation]] = {}
    for (calculus, gap, subject, target), of_pair in pairs.items():
        edges = [
            first,
            *(edge for span in _union(relation[:2] for relation in of_pair) for edge in span),
            last,
        ]
        gaps = [
            Relation(start, stop, calculus, gap, subject, target)
            for start, stop in zip(edges[::2], edges[1::2], strict=True)
            if start < stop
        ]
        by_edge = {edge: one for one in gaps for edge in one[:2]}
        adjacent |= {
            relation: [by_edge[edge] for edge in relation[:2] if edge in by_edge] for relation in of_pair
        }
    return adjacent


def _merged(episodes: list[Episode]) -> Iterator[tuple[tuple[int, int], float]]:
    """Yield each span that the episodes cover, with the mean of their confidences, weighted by length."""
    spans = list(_union((episode.start_frame, episode.end_frame + 1) for episode in episodes))
    members: list[list[Episode]] = [[] for _ in spans]
    for episode in episodes:
        members[bisect_right(spans, episode.start_frame, key=lambda span: span[0]) - 1].append(episode)
    for span, joined in zip(spans, members, strict=True):
        confidences = [episode.confidence for episode in joined]
        mean = fmean(confidences, [episode.end_frame + 1 - episode.start_frame for episode in joined])
        yield span, max(min(confidences), min(mean, max(confidences)))  # so that equal ones stay exact


def _in_order(one: str, other: str, body_parts: set[str]) -> list[str]:
    return sorted((one, other), key=lambda name: (name not in body_parts, name))


def _analysed(activity: Activity, episodes: list[Relation]) -> tuple[int, int]:
    """Return the frames that were looked at, as a half-open range: outside it, no gap is known."""
    video = activity.video
    if cut(video) == (0, None) and video.settings.get("every") in (None, 1):
        return 0, video.frames
    seen = [row[0] for entity in activity.entities for row in entity.track]
    seen += [frame for relation in episodes for frame in (relation.start, relation.stop - 1)]
    return min(seen, default=0), max(seen, default=0) + 1


def _union(spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    (start, stop), *others = sorted(spans)
    for next_start, next_stop in others:
        if next_start > stop:
            yield start, stop
            start = next_start
        stop = max(stop, next_stop)
    yield start, stop
