"""A stored video's episodes and tracks, indexed by entity and time."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import hypot
from typing import NamedTuple


class StoredEpisode(NamedTuple):
    """A `SpatialRelation` node. It holds from frame `start` to frame `end`, both included. Sorts by time."""

    start: int
    end: int
    id: str
    relation: str
    subject: str
    object: str | None
    confidence: float


@dataclass(frozen=True)
class StoredEntity:
    """An `Entity` node. Only an object that is touched or moves has its track here."""

    id: str
    kind: str
    whole: str | None
    """The id of what it is a part of."""
    frames: Sequence[int]
    """The ascending frames that show it."""
    boxes: Sequence[float]
    """`x0, y0, x1, y1` in pixels, for one frame after another."""

    def sightings(self, start: int, end: int) -> range:
        """Return the indices into `frames` of those from `start` to `end`."""
        return range(bisect_left(self.frames, start), bisect_right(self.frames, end))

    def drift(self, sightings: range) -> float:
        """Return how far its whole box shifts over some sightings, in diagonals of the first box.

        Each axis counts the edge that moves less, since a hand that hides one side moves the other.
        """
        x0, y0, x1, y1 = (
            self.boxes[4 * sightings.start + edge : 4 * sightings.stop : 4] for edge in range(4)
        )
        across, down = (min(max(edge) - min(edge) for edge in axis) for axis in ((x0, x1), (y0, y1)))
        return hypot(across, down) / max(hypot(x1[0] - x0[0], y1[0] - y0[0]), 1)


class History:
    """What a video's episodes say of each entity. Gaps are left out.

    Args:
        entities: The video's entities.
        episodes: Its episodes.
        fps: Its frames a second.
        times: Each frame's time in seconds, where they are not evenly spaced.
    """

    def __init__(
        self,
        entities: Iterable[StoredEntity],
        episodes: Iterable[StoredEpisode],
        fps: float,
        times: Sequence[float] | None = None,
    ) -> None:
        self.entities = {entity.id: entity for entity in entities}
        self.episodes = {episode.id: episode for episode in sorted(episodes)}
        self._fps, self._times = fps, times
        self.first_frame = min((episode.start for episode in self.episodes.values()), default=0)
        self.last_frame = max((episode.end for episode in self.episodes.values()), default=0)
        for entity in self.entities.values():
            self.first_frame = min((self.first_frame, *entity.frames[:1]))
            self.last_frame = max((self.last_frame, *entity.frames[-1:]))
        self._lists: dict[tuple[str, str], list[StoredEpisode]] = defaultdict(list)
        for episode in self.episodes.values():
            for end in filter(None, (episode.subject, episode.object)):
                self._lists[end, episode.relation].append(episode)
        self._latest_ends = {
            key: list(accumulate((episode.end for episode in listed), max))
            for key, listed in self._lists.items()
        }

    def find(self, entity: str, relations: Iterable[str], start: int, end: int) -> list[StoredEpisode]:
        """Return an entity's episodes of some relations that meet the frames `start` to `end`, in order."""
        found = []
        for key in ((entity, relation) for relation in relations):
            if listed := self._lists.get(key):
                first = bisect_left(self._latest_ends[key], start)
                stop = bisect_right(listed, end, key=lambda episode: episode.start)
                found += [episode for episode in listed[first:stop] if episode.end >= start]
        return sorted(found)

    def touches(self, thing: str, start: int, end: int) -> list[StoredEpisode]:
        """Return the hands' contacts with a thing that share a frame with `start` to `end`."""
        return [
            one for one in self.find(thing, ["C"], start, end) if self.entities[one.subject].kind == "hand"
        ]

    def seconds(self, frame: int) -> float:
        """Return a frame's time. Beyond the recording, frames are evenly spaced."""
        if not self._times:
            return frame / self._fps
        nearest = min(max(frame, 0), len(self._times) - 1)
        return self._times[nearest] + (frame - nearest) / self._fps

    def duration_s(self, start: int, end: int) -> float:
        """Return how long the frames from `start` to `end` last."""
        return self.seconds(end + 1) - self.seconds(start)

    def shifted(self, frame: int, seconds: float) -> int:
        """Return the frame so many seconds later, or earlier, and a neighbour at least, within the video."""
        if self._times:
            time = self.seconds(frame) + seconds
            found = bisect_left(self._times, time) if seconds < 0 else bisect_right(self._times, time) - 1
        else:
            found = frame + int(round(seconds * self._fps, 6))
        found = min(found, frame - 1) if seconds < 0 else max(found, frame + 1)
        return min(max(found, self.first_frame), self.last_frame)

    def joined(self, spans: Iterable[tuple[int, int]], longest_gap_s: float) -> list[tuple[int, int]]:
        """Return the union of `(start, end)` spans, with no gap of up to so many seconds."""
        joined: list[tuple[int, int]] = []
        for start, end in sorted(spans):
            if joined and self.duration_s(joined[-1][1] + 1, start - 1) <= longest_gap_s + 1e-9:
                joined[-1] = joined[-1][0], max(joined[-1][1], end)
            else:
                joined.append((start, end))
        return joined

    def covered_s(self, episodes: Iterable[StoredEpisode], start: int, end: int) -> float:
        """Return for how long any of some episodes holds, from frame `start` to `end`."""
        spans = ((max(one.start, start), min(one.end, end)) for one in episodes)
        return sum(self.duration_s(*span) for span in self.joined((s for s in spans if s[0] <= s[1]), 0))
