"""An activity's support, containment and contact, frame by frame."""

from collections import defaultdict
from functools import lru_cache

import numpy as np

from affkg.activity import Activity, Episode
from affkg.ingest.config import CONFIG
from affkg.ingest.episodes import Timeline
from affkg.ingest.geometry.arrays import Floats, Mask

_REMEMBERED = 256
"""Enough answers for the objects of one scene, and not for all that ever come and go."""


class States:
    """Looks up what the relations decided."""

    def __init__(self, activity: Activity, timeline: Timeline) -> None:
        self.entities = {entity.id: entity for entity in activity.entities}
        self._indices = timeline.indices
        self.shown = {
            own.id: self._places(own.track[0][0], own.track[-1][0]) for own in activity.entities if own.track
        }
        """From the first frame that shows each entity to the last."""
        self.ever, self.seen = lru_cache(_REMEMBERED)(self._ever), lru_cache(_REMEMBERED)(self._seen)
        self._episodes: dict[tuple[str, str | None], list[Episode]] = defaultdict(list)
        for episode in activity.episodes:
            self._episodes[episode.relation, episode.object].append(episode)

    def of(self, thing: str, relation: str) -> dict[str, Mask]:
        """Return the frames in which each subject has a relation to a thing."""
        found: dict[str, Mask] = defaultdict(self.never)
        for episode in self._episodes[relation, thing]:
            found[episode.subject][self._places(episode.start_frame, episode.end_frame)] = True
        return dict(found)

    def confidence(self, thing: str) -> Floats:
        """Return how sure each frame's surest contact, support or containment of a thing is."""
        surest = np.zeros(len(self._indices))
        for episode in (own for relation in ("C", "Sup", "Cont") for own in self._episodes[relation, thing]):
            places = self._places(episode.start_frame, episode.end_frame)
            surest[places] = surest[places].clip(episode.confidence)
        return np.where(surest > 0, surest, CONFIG.inferred)

    def _places(self, first: int, last: int) -> slice:
        return slice(*np.searchsorted(self._indices, [first, last + 1]).tolist())

    def _ever(self, thing: str, relation: str, kind: str | None = None) -> Mask:
        """Return the frames in which any subject, or any of one kind, has a relation to a thing."""
        subjects = self.of(thing, relation).items()
        chosen = [frames for name, frames in subjects if kind in (None, self.entities[name].kind)]
        return np.asarray(np.any([self.never(), *chosen], axis=0))

    def _seen(self, thing: str) -> Mask:
        return np.isin(self._indices, [row[0] for row in self.entities[thing].track])

    def never(self) -> Mask:
        return np.zeros(len(self._indices), np.bool_)
