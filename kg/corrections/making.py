"""Edits, from what a user asks of a video as it is now."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from affkg.activity import LONGEST_TEXT, Activity, Episode
from affkg.activity.edits import AddObject, DeleteEntities, EditEpisode, MergeEntities
from affkg.errors import InputError
from affkg.kg import ids
from affkg.kg.corrections.applying import translated
from affkg.kg.corrections.draft import ActivityDraft
from affkg.kg.corrections.episodes import ends, outside, shared_frames, within
from affkg.kg.corrections.matching import IndexedTrack
from affkg.kg.corrections.terms import VideoTerms, frame_of

_RESTS = ("Sup", "Cont")
"""The relations whose subject bears their object."""


@dataclass(frozen=True)
class EpisodeTimes:
    """An episode's ends, each as a frame, in seconds, or left out."""

    start_frame: int | None = None
    end_frame: int | None = None
    start_s: float | None = None
    end_s: float | None = None


class EditMaker(VideoTerms):
    """Makes edits of one video. Each method raises `InputError` for words that mean nothing in it."""

    def merge(self, keep: str, others: Sequence[str]) -> MergeEntities:
        """Return the edit that makes other entities part of `keep`."""
        chosen = list(dict.fromkeys(map(self.entity, (keep, *others))))
        if len(chosen) < 2:
            raise InputError("A merge needs two different entities: the one to keep, and then the others.")
        summary = f"merge {self._listed(chosen[1:])} into {self.names[chosen[0]]}"
        return MergeEntities(**self._common(summary), **self._with_labels(chosen))

    def delete(self, entities: Sequence[str]) -> DeleteEntities:
        """Return the edit that deletes entities, with their episodes."""
        if not (chosen := list(dict.fromkeys(map(self.entity, entities)))):
            raise InputError("Give at least one entity to delete.")
        return DeleteEntities(**self._common(f"delete {self._listed(chosen)}"), **self._with_labels(chosen))

    def add_episode(
        self, subject: str, relation: str, target: str | None, times: EpisodeTimes
    ) -> EditEpisode:
        """Return the edit that adds an episode. An end that is left out is that of the analysed part."""
        video = self.activity.video
        duration_s = video.seconds(video.frames - 1)
        first, last = (
            frame_of(video, "the cut", None, duration_s if end is None else min(end, duration_s)) or 0
            for end in ids.cut(video)
        )
        new = self.episode(subject, relation, target, *self._frames(times, first, last))
        return EditEpisode(**self._common(f"add {self.in_words(new)}"), kind="add-episode", new=new)

    def change_episode(
        self, old: Episode, subject: str | None, relation: str | None, target: str | None, times: EpisodeTimes
    ) -> EditEpisode:
        """Return the edit that changes what is given of an episode, and makes it sure."""
        subject = subject or ids.entity_id(self.video, old.subject)
        target = target or (old.object and ids.entity_id(self.video, old.object))
        frames = self._frames(times, old.start_frame, old.end_frame)
        new = self.episode(subject, relation or old.relation, target, *frames)
        before, after = self.in_words(old), self.in_words(new)
        summary = f"confirm {before}" if before == after else f"change {before}, to {after}"
        return EditEpisode(**self._common(summary), kind="change-episode", old=old, new=new)

    def delete_episode(self, old: Episode) -> EditEpisode:
        """Return the edit that deletes an episode."""
        return EditEpisode(**self._common(f"delete {self.in_words(old)}"), kind="delete-episode", old=old)

    def add_object(self, tracked: Activity, name: str, where: str) -> AddObject:
        """Return the edit that adds the entity `name` of `tracked`, another analysis of this video."""
        video = self.activity.video
        draft = ActivityDraft(video, self.activity.entities, self.activity.episodes)
        (entity,) = (one for one in tracked.entities if one.id == name)
        if name in self.names:
            raise InputError(f"{video.name} has got an entity {name!r} meanwhile. Give another name.")
        matches = draft.match([IndexedTrack(one, video).sample for one in tracked.entities if one.id != name])
        canonical = ActivityDraft(video, tracked.entities, tracked.episodes).episodes
        seen = [found for episode in canonical if (found := translated(episode, matches, {name: name}))]
        episodes = [episode for episode in seen if name in ends(episode)]
        common = self._common(f"add {name} {where} (frames: {len(entity.track)}, episodes: {len(episodes)})")
        common["samples"].append(IndexedTrack(entity, video).sample)
        return AddObject(
            **common,
            entity=entity.model_copy(update={"part_of": matches.main.get(entity.part_of or "")}),
            episodes=episodes,
            replaces=_false_rests(self.activity.episodes, seen, name),
            world_frame=tracked.video.world_frame,
        )

    def _frames(self, times: EpisodeTimes, first: int, last: int) -> tuple[int, int]:
        start = frame_of(self.activity.video, "the start", times.start_frame, times.start_s)
        end = frame_of(self.activity.video, "the end", times.end_frame, times.end_s)
        return first if start is None else start, last if end is None else end

    def _listed(self, entities: list[str]) -> str:
        return ", ".join(self.names[id_] for id_ in entities)

    def _with_labels(self, entities: list[str]) -> dict[str, Any]:
        labels = self.activity.labels or {}
        return {"entities": entities, "labels": {id_: labels[id_] for id_ in entities if id_ in labels}}

    def _common(self, summary: str) -> dict[str, Any]:
        made = datetime.now(UTC)
        return {
            "id": ids.digest(self.video, summary, made.isoformat())[:8],
            "made": made,
            "summary": summary[:LONGEST_TEXT],
            "samples": [IndexedTrack(one, self.activity.video).sample for one in self.activity.entities],
        }


def _false_rests(stored: list[Episode], seen: list[Episode], added: str) -> list[Episode]:
    """Return the stretches of stored rests in which the thing is now `seen` on or in `added` instead."""
    rests = [episode for episode in seen if episode.relation in _RESTS]
    replaced = []
    for new in (episode for episode in rests if episode.subject == added):
        for old in stored:
            if old.relation in _RESTS and old.object == new.object and shared_frames(old, new):
                parts = within(old, new.start_frame, new.end_frame)
                for still in (one for one in rests if ends(one) == ends(old)):
                    parts = [piece for part in parts for piece in outside(part, still)]
                replaced += parts
    return replaced
