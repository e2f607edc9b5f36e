"""A set of episodes that can be edited, and that stays in the form that the graph stores."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from affkg.activity import Activity, Entity, Episode, Grip
from affkg.calculi import CALCULI
from affkg.kg import spatial

_Pair = frozenset[str]


def ends(episode: Episode) -> _Pair:
    """Return the ids of the one or two entities of an episode."""
    return frozenset(filter(None, (episode.subject, episode.object)))


def terms(episode: Episode) -> tuple[str, str, str, str]:
    """Return all that an episode says but when."""
    return episode.calculus, episode.relation, episode.subject, episode.object or ""


def as_relation(episode: Episode) -> spatial.Relation:
    """Return an episode that is worded as the graph's are as its relation."""
    return spatial.Relation(episode.start_frame, episode.end_frame + 1, *terms(episode))


def shared_frames(one: Episode, other: Episode) -> int:
    """Return the number of frames that two episodes have in common."""
    return max(min(one.end_frame, other.end_frame) + 1 - max(one.start_frame, other.start_frame), 0)


def renamed(episode: Episode, ids: Mapping[str, str]) -> Episode:
    """Return an episode, unchecked, with other ids for those of its entities that `ids` has."""
    subject, target = ids.get(episode.subject, episode.subject), episode.object
    return episode.model_copy(update={"subject": subject, "object": target and ids.get(target, target)})


def within(episode: Episode, first: int, last: int) -> list[Episode]:
    """Return the part of an episode from frame `first` to `last`, if it has one."""
    first, last = max(first, episode.start_frame), min(last, episode.end_frame)
    grip = episode.grip if episode.grip and first <= episode.grip.frame <= last else None
    part = episode.model_copy(update={"start_frame": first, "end_frame": last, "grip": grip})
    return [part] if first <= last else []


def outside(episode: Episode, other: Episode) -> list[Episode]:
    """Return the parts of an episode before and after another."""
    return within(episode, 0, other.start_frame - 1) + within(episode, other.end_frame + 1, episode.end_frame)


class EpisodeSet:
    """Episodes of `entities`, which are by id and may change. They are worded and joined as in the graph."""

    def __init__(self, entities: Mapping[str, Entity], episodes: Iterable[Episode]) -> None:
        self._entities = entities
        self._by_pair: dict[_Pair, list[Episode]] = {}
        self.add(episodes)

    def __iter__(self) -> Iterator[Episode]:
        every = (episode for of_pair in self._by_pair.values() for episode in of_pair)
        return iter(sorted(every, key=lambda one: (one.start_frame, one.end_frame, terms(one))))

    def add(self, episodes: Iterable[Episode]) -> None:
        """Add episodes, joining those that overlap. One of an entity with itself or with none is left out."""
        by_pair = defaultdict(list)
        for episode in episodes:
            if episode.subject != episode.object and ends(episode) <= self._entities.keys():
                by_pair[ends(episode)].append(episode)
        for pair, new in by_pair.items():
            self._by_pair[pair] = self._canonical(pair, self._by_pair.get(pair, []) + new)

    def take(self, entity: str) -> list[Episode]:
        """Remove and return all episodes of an entity."""
        pairs = [pair for pair in self._by_pair if entity in pair]
        return [episode for pair in pairs for episode in self._by_pair.pop(pair)]

    def of_pair(self, episode: Episode) -> list[Episode]:
        """Return all episodes of the entities that this one has."""
        return self._by_pair.get(ends(episode), [])

    def overlapping(self, episode: Episode) -> list[Episode]:
        """Return the episodes that say what this one does, in some of its frames."""
        said = [terms(one) for one in self._canonical(ends(episode), [episode])]
        return [one for one in self.of_pair(episode) if terms(one) in said and shared_frames(one, episode)]

    def state(self, episode: Episode) -> None:
        """Make an episode hold for sure. In its frames, the pair loses its other states of that calculus."""
        is_state = episode.object is not None and CALCULI[episode.calculus].gap is not None
        same, kept = self.overlapping(episode), []
        for one in self.of_pair(episode):
            is_rival = is_state and one.calculus == episode.calculus and one not in same
            kept += outside(one, episode) if is_rival else [one]
        pair = ends(episode)
        self._by_pair[pair] = self._canonical(pair, [*kept, episode])
        for joined in self.overlapping(episode):
            self._replace(joined, [joined.model_copy(update={"confidence": 1.0})])

    def retract(self, episode: Episode) -> list[Episode]:
        """Make an episode not hold, and return those that said so. One that lies mostly in it goes whole."""
        found = self.overlapping(episode)
        for one in found:
            goes_whole = 2 * shared_frames(one, episode) > one.end_frame + 1 - one.start_frame
            self._replace(one, [] if goes_whole else outside(one, episode))
        return found

    def cut(self, episode: Episode) -> None:
        """Make an episode not hold in exactly its frames."""
        for one in self.overlapping(episode):
            self._replace(one, outside(one, episode))

    def _replace(self, old: Episode, new: list[Episode]) -> None:
        self._by_pair[ends(old)] = [*(one for one in self.of_pair(old) if one is not old), *new]

    def _canonical(self, pair: _Pair, episodes: list[Episode]) -> list[Episode]:
        """Word and join one pair's episodes as `spatial.relations` does. A contact keeps its first grip."""
        part = Activity.model_construct(entities=[self._entities[id_] for id_ in pair], episodes=episodes)
        found = spatial.relations(part)
        contacts = [relation for relation in found if relation.calculus == "RCC2"]
        grips: dict[spatial.Relation, Grip] = {}
        for grip in sorted((one.grip for one in episodes if one.grip), key=lambda grip: grip.frame):
            grips.setdefault(
                contacts[bisect_right(contacts, grip.frame, key=lambda one: one.start) - 1], grip
            )
        return [
            Episode(
                calculus=relation.calculus,
                relation=relation.relation,
                subject=relation.subject,
                object=relation.object or None,
                start_frame=relation.start,
                end_frame=relation.stop - 1,
                confidence=confidence,
                grip=grips.get(relation),
            )
            for relation, confidence in found.items()
        ]
