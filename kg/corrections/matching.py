"""Which entities of an analysis are those that an edit was made on."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence

from affkg.activity import Entity, Video
from affkg.activity.edits import TrackSample
from affkg.kg.annotations.tracks import one_to_one, track_similarity

_SAMPLED_BOXES = 16
_NEAREST_S = 0.2
"""A box stands for the frames this near, as two analyses may have looked at different ones."""
_MAX_SHARED = 0.1
"""Two pieces of one thing's track have at most this share of the shorter one's frames in common."""


class IndexedTrack:
    """An entity's track, ready to be compared with samples."""

    def __init__(self, entity: Entity, video: Video) -> None:
        self._rows, self._video = sorted(entity.track), video
        self._scores: dict[TrackSample, float] = {}
        self.frames = [row[0] for row in self._rows]
        last = len(self._rows) - 1
        places = sorted({round(step * last / (_SAMPLED_BOXES - 1)) for step in range(_SAMPLED_BOXES)})
        sampled = tuple(self._rows[place] for place in places) if self._rows else ()
        self.sample = TrackSample(id=entity.id, kind=entity.kind, track=sampled)

    def similarity(self, sample: TrackSample) -> float:
        """Return how much of a sample this track covers, from 0 to 1."""
        if sample.kind != self.sample.kind or not self._rows:
            return 0.0
        if sample not in self._scores:
            boxes = {row[0]: row[1:] for row in sample.track}
            ours = {frame: box for frame in boxes if (box := self._box_near(frame))}
            self._scores[sample] = track_similarity(boxes, ours) or 0.0
        return self._scores[sample]

    def count_frames(self, first: int, last: int) -> int:
        """Return in how many frames from `first` to `last` it is seen."""
        return bisect_left(self.frames, last + 1) - bisect_left(self.frames, first)

    def alternates_with(self, other: IndexedTrack) -> bool:
        """Say whether the two are hardly ever seen together."""
        shared = len(set(self.frames).intersection(other.frames))
        return shared <= _MAX_SHARED * min(len(self.frames), len(other.frames))

    def _box_near(self, frame: int) -> Sequence[float] | None:
        if not 0 <= frame < self._video.frames:
            return None
        place, seconds = bisect_left(self.frames, frame), self._video.seconds
        row = min(self._rows[max(place - 1, 0) : place + 1], key=lambda row: abs(row[0] - frame))
        return row[1:] if abs(seconds(row[0]) - seconds(frame)) <= _NEAREST_S else None


class EntityMatches:
    """The entities that stand in the place of each of some samples. `tracks` are by entity id."""

    def __init__(self, samples: Sequence[TrackSample], tracks: Mapping[str, IndexedTrack]) -> None:
        self._samples, self._tracks = {sample.id: sample for sample in samples}, dict(tracks)
        same = {one.id: one.id for one in samples if one.id in tracks and tracks[one.id].sample == one}
        self._changed = [id_ for id_ in tracks if id_ not in same]
        self._scores = {
            (sample.id, id_): tracks[id_].similarity(sample)
            for sample in samples
            if sample.id not in same
            for id_ in self._changed
        }
        self.main = same | one_to_one(self._scores)
        """One to one, from a sample's id to an entity's."""

    def score(self, old: str) -> float:
        """Return how much of a sample the entity that `main` gives it covers, from 0 to 1."""
        return self._scores.get((old, self.main[old]), 1.0) if old in self.main else 0.0

    def pieces(self, old: str) -> list[str]:
        """Return the entities that a sample has become: several if its track is now in pieces.

        A sample that has no entity to itself gets the one that it is now a part of, if any.
        """
        similar = [id_ for id_ in self._changed if self._scores.get((old, id_))]
        similar.sort(key=lambda id_: -self._scores[old, id_])
        if old not in self.main:
            return similar[:1]
        pieces = [self.main[old]]
        for id_ in similar:
            is_free = id_ not in self.main.values()
            if is_free and all(self._tracks[id_].alternates_with(self._tracks[other]) for other in pieces):
                pieces.append(id_)
        return pieces

    def during(self, old: str, first: int, last: int) -> str | None:
        """Return the one of a sample's `pieces` that is seen most from frame `first` to `last`."""
        return max(
            self.pieces(old), key=lambda id_: self._tracks[id_].count_frames(first, last), default=None
        )

    def sharers(self, entity: str) -> list[str]:
        """Return the ids of all samples that an entity stands for."""
        return [old for old in self._samples if entity in self.pieces(old)]
