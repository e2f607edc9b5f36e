"""What a user's words mean in one video: entities, relations, frames and episodes."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import count

from affkg.activity import LONGEST_NAME, Activity, Episode, Video
from affkg.calculi import CALCULI, MOTION, MOTIONS, sentence
from affkg.errors import InputError, suggestion
from affkg.kg import ids
from affkg.kg.corrections.episodes import EpisodeSet, as_relation
from affkg.kg.corrections.names import MOST_LISTED, EntityNames
from affkg.kg.database.transaction import Row

_PLAIN_WORDS = {"on": "Supi", "in": "Conti", "inside": "Conti", "holds": "C"}


def frame_of(video: Video, what: str, frame: int | None, time_s: float | None) -> int | None:
    """Return a frame, or else the one nearest to a time, or None. Raises `InputError` outside the video."""
    last = video.frames - 1
    if frame is not None and time_s is not None:
        raise InputError(f"Give {what} as a frame or in seconds, not both.")
    if frame is not None and not (isinstance(frame, int) and 0 <= frame <= last):
        raise InputError(f"{video.name} has no frame {frame}. Give {what} from 0 to {last}.")
    if time_s is None:
        return frame
    if not (math.isfinite(time_s) and 0 <= time_s <= video.seconds(last) + 1 / video.fps):
        raise InputError(
            f"{video.name} has no moment at {time_s} s. Give {what} from 0 to {video.seconds(last):.6g} s."
        )
    after = min(bisect_left(range(video.frames), time_s, key=video.seconds), last)
    return min(max(after - 1, 0), after, key=lambda index: abs(video.seconds(index) - time_s))


class VideoTerms(EntityNames):
    """Looks up words in a stored video's activity. Each method raises `InputError`."""

    def __init__(self, video: str, activity: Activity, entities: Sequence[Row]) -> None:
        super().__init__(video, activity.video.name, entities)
        self.activity = activity

    def new_entity_id(self, name: str | None) -> str:
        """Return an id for an object to add: its name, or else a number that no entity has or had."""
        log = self.activity.corrections
        taken = {*self.names, *(sample.id for edit in (log.edits if log else ()) for sample in edit.samples)}
        taken |= {entity.id for entity in (log.removed_entities if log else ())}
        if name is None:
            return next(id_ for number in count(1) if (id_ := f"added-{number}") not in taken)
        if not 0 < len(name := name.strip()) <= LONGEST_NAME or not name.isprintable():
            raise InputError(f"A name has 1 to {LONGEST_NAME} printable characters. Give another, or none.")
        if name in taken or name in self.names.values():
            raise InputError(f"{self.video_name} has or had an entity {name!r}. Give another name.")
        return name

    def relation(self, word: str, has_object: bool) -> tuple[str, str]:
        """Return the calculus and the name of a relation that is given by its name or in words."""
        known = self._relations() if has_object else self._motions()
        if (key := _plain(word)) in known:
            return known[key]
        if key in (self._motions() if has_object else self._relations()):
            wanted = "one thing, so leave out the object" if has_object else "two things, so give the object"
            raise InputError(f"{word!r} is said of {wanted}.")
        names = ", ".join(dict.fromkeys(name for _, name in known.values()))
        raise InputError(f"There is no relation {word!r:.80}{suggestion(key, known)}. Give one of {names}.")

    def episode(self, subject: str, relation: str, target: str | None, first: int, last: int) -> Episode:
        """Return the episode that these words state, from frame `first` to `last`."""
        calculus, name = self.relation(relation, target is not None)
        subject, target = self.entity(subject), None if target is None else self.entity(target)
        if subject == target:
            raise InputError(f"{self.names[subject]} cannot be both subject and object. Give two things.")
        if last < first:
            raise InputError(f"The episode would end in frame {last}, before it starts in frame {first}.")
        return Episode(
            calculus=calculus,
            relation=name,
            subject=subject,
            object=target,
            start_frame=first,
            end_frame=last,
        )

    def find_episode(self, which: str | Sequence[str], at_s: float | None) -> Episode:
        """Return the one episode with this id, or this subject, relation and object, that holds at a time."""
        video, episodes = self.activity.video, self.activity.episodes
        frame = frame_of(video, "the moment", None, at_s)
        if isinstance(which, str):
            found = [one for one in episodes if ids.relation_id(self.video, as_relation(one)) == which]
        elif len(which) in (2, 3):
            wanted = self.episode(which[0], which[1], (*which, None)[2], 0, video.frames - 1)
            found = EpisodeSet({one.id: one for one in self.activity.entities}, episodes).overlapping(wanted)
        else:
            raise InputError("Give an episode as its id, or as its subject, its relation and any object.")
        found = [one for one in found if frame is None or one.start_frame <= frame <= one.end_frame]
        if len(found) > 1:
            listed = "; ".join(map(self.in_words, found[:MOST_LISTED]))
            raise InputError(f"{len(found)} episodes match: {listed}. Give a moment of one with --at.")
        if not found:
            words = which if isinstance(which, str) else " ".join(which)
            raise InputError(
                f"{video.name} has no episode {words!r:.200}{'' if at_s is None else f' at {at_s} s'}. "
                "`affkg query timeline` lists them as they are now."
            )
        return found[0]

    def in_words(self, episode: Episode) -> str:
        """Return an episode as in "bin contains toy, 3.6 to 3.9 s"."""
        subject, target = self.names[episode.subject], episode.object and self.names[episode.object]
        relation, seconds = episode.relation, self.activity.video.seconds
        if target and relation in (inverses := CALCULI[episode.calculus].inverses):
            relation, subject, target = inverses[relation], target, subject
        times = f"{round(seconds(episode.start_frame), 2)} to {round(seconds(episode.end_frame), 2)} s"
        return f"{sentence(episode.calculus, relation, subject, target)}, {times}"

    def _motions(self) -> dict[str, tuple[str, str]]:
        own = [(one.calculus, one.relation) for one in self.activity.episodes if one.object is None]
        return {_plain(pair[1]): pair for pair in [*own, *((MOTION, name) for name in MOTIONS)]}

    def _relations(self) -> dict[str, tuple[str, str]]:
        known = {}
        for calculus_name, calculus in CALCULI.items():
            for name in calculus.relations:
                if name != calculus.gap:
                    known[_plain(name)] = known[_plain(calculus.verbs.get(name, name))] = calculus_name, name
        if not any(episode.calculus == "RCC5" for episode in self.activity.episodes):
            known |= {word: known[_plain(name)] for word, name in _PLAIN_WORDS.items()}
        return known


def _plain(words: str) -> str:
    return " ".join(words.lower().replace("-", " ").split()).removeprefix("is ")
