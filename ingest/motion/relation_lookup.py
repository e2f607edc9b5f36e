"""An activity's support, containment and contact, as masks over the samples."""

from collections import defaultdict
from functools import lru_cache

import numpy as np

from affkg.activity import Activity, Episode
from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.timeline import Timeline

_CACHED_MASKS = 256
"""Enough for the objects of one scene, and not for all that ever come and go."""


class RelationLookup:
    """Answers, for each sample, what the relations decided. Entities are given by id."""

    def __init__(self, activity: Activity, timeline: Timeline) -> None:
        self.entities = {entity.id: entity for entity in activity.entities}
        self._indices = timeline.indices
        self.in_view = {
            entity.id: self._samples(entity.track[0][0], entity.track[-1][0])
            for entity in activity.entities
            if entity.track
        }
        """From the first sample that shows each entity to the last."""
        self.any_subject = lru_cache(_CACHED_MASKS)(self._any_subject)
        self.seen = lru_cache(_CACHED_MASKS)(self._seen)
        self._episodes: dict[tuple[str, str | None], list[Episode]] = defaultdict(list)
        for episode in activity.episodes:
            self._episodes[episode.relation, episode.object].append(episode)

    def by_subject(self, target: str, relation: str) -> dict[str, Mask]:
        """Return the samples in which each subject has a relation to the target."""
        masks: dict[str, Mask] = defaultdict(self.empty_mask)
        for episode in self._episodes[relation, target]:
            masks[episode.subject][self._samples(episode.start_frame, episode.end_frame)] = True
        return dict(masks)

    def sightings(self, entity: str) -> Array:
        """Return the ascending samples that show an entity."""
        return np.flatnonzero(self._seen(entity))

    def confidence(self, target: str) -> Floats:
        """Return (samples,) the confidence of the surest contact, support or containment of the target."""
        surest = np.zeros(len(self._indices))
        for relation in ("C", "Sup", "Cont"):
            for episode in self._episodes[relation, target]:
                samples = self._samples(episode.start_frame, episode.end_frame)
                surest[samples] = surest[samples].clip(episode.confidence)
        return np.where(surest > 0, surest, CONFIG.inferred)

    def empty_mask(self) -> Mask:
        return np.zeros(len(self._indices), np.bool_)

    def _samples(self, first_frame: int, last_frame: int) -> slice:
        return slice(*np.searchsorted(self._indices, [first_frame, last_frame + 1]).tolist())

    def _any_subject(self, target: str, relation: str, kind: str | None = None) -> Mask:
        """Return the samples in which any subject, or any of one kind, has a relation to the target."""
        subjects = self.by_subject(target, relation).items()
        chosen = [mask for name, mask in subjects if kind in (None, self.entities[name].kind)]
        return np.asarray(np.any([self.empty_mask(), *chosen], axis=0))

    def _seen(self, entity: str) -> Mask:
        return np.isin(self._indices, [row[0] for row in self.entities[entity].track])
