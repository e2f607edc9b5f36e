"""An activity while edits are applied to it."""

from collections.abc import Iterable, Sequence

from affkg.activity import Entity, Episode, Video
from affkg.activity.edits import TrackSample
from affkg.kg.corrections.episodes import EpisodeSet, renamed
from affkg.kg.corrections.matching import EntityMatches, IndexedTrack
from affkg.kg.corrections.merging import merged


class ActivityDraft:
    """Entities by id, and their episodes. Nothing in it refers to an entity that it lacks."""

    def __init__(self, video: Video, entities: Iterable[Entity], episodes: Iterable[Episode]) -> None:
        self.video = video
        self.entities: dict[str, Entity] = {}
        self._tracks: dict[str, IndexedTrack] = {}
        self.absorbed: dict[str, str] = {}
        """For each id that was merged away, the id that it went into."""
        for entity in entities:
            self.put(entity)
        self._redirect({})
        self.episodes = EpisodeSet(self.entities, episodes)

    def samples(self) -> list[TrackSample]:
        """Return what an edit that is made now keeps of the entities."""
        return [self._tracks[id_].sample for id_ in sorted(self._tracks)]

    def match(self, samples: Sequence[TrackSample]) -> EntityMatches:
        """Find the entities that an edit's samples were taken of."""
        return EntityMatches(samples, self._tracks)

    def put(self, entity: Entity) -> None:
        """Add an entity, in place of any with its id."""
        self.entities[entity.id], self._tracks[entity.id] = entity, IndexedTrack(entity, self.video)

    def delete(self, id_: str) -> list[Episode]:
        """Remove an entity, and return its episodes."""
        del self.entities[id_], self._tracks[id_]
        self._redirect({})
        return self.episodes.take(id_)

    def merge(self, ids: Sequence[str], new_id: str) -> None:
        """Make entities one, with the id `new_id`: one of theirs, or one that nothing has."""
        entity = merged([self.entities[id_] for id_ in ids])
        whole = entity.part_of
        while whole and whole not in ids:
            whole = self.entities[whole].part_of
        # If the chain of its wholes leads to one of the others, it would be a part of itself.
        self.put(entity.model_copy(update={"id": new_id, "part_of": None if whole else entity.part_of}))
        new_ids = {id_: new_id for id_ in ids if id_ != new_id}
        self._redirect(new_ids)
        self.episodes.add([renamed(episode, new_ids) for id_ in new_ids for episode in self.delete(id_)])
        self.absorbed = {old: new_ids.get(new, new) for old, new in self.absorbed.items()} | new_ids

    def unused_id(self, wanted: str) -> str:
        """Return `wanted`, with a number after it if an entity has that id."""
        candidates = (f"{wanted[:240]}-{number}" for number in range(2, len(self.entities) + 2))
        return next(id_ for id_ in (wanted, *candidates) if id_ not in self.entities)

    def _redirect(self, new_ids: dict[str, str]) -> None:
        """Point `person` and `part_of` to the new ids, and take away those that lead nowhere."""
        for id_, entity in self.entities.items():
            for field in ("person", "part_of"):
                old = getattr(entity, field)
                if old is not None and (old in new_ids or old not in self.entities):
                    self.entities[id_] = self.entities[id_].model_copy(update={field: new_ids.get(old)})
