"""What each kind of edit does to an activity. One that does not fit changes nothing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product

from affkg.activity import Entity, Episode
from affkg.activity.checks import check_records
from affkg.activity.edits import AddObject, DeleteEntities, Edit, EditEpisode, MergeEntities
from affkg.calculi import BODY_PARTS
from affkg.kg.corrections.draft import ActivityDraft
from affkg.kg.corrections.episodes import ends, renamed, terms, within
from affkg.kg.corrections.matching import EntityMatches
from affkg.kg.corrections.results import State

_FOUND_SHARE = 0.5
"""An analysis has found an added object by itself if one of its tracks covers this much of that one's."""


@dataclass(frozen=True)
class Effect:
    """What an edit did."""

    state: State = "applied"
    note: str | None = None
    entity: str | None = None
    """The id of the entity that it added or kept."""
    episode: Episode | None = None
    """The episode that it stated, joined to any that it meets."""


class _UnfitError(Exception):
    """Says why an edit cannot be applied."""


def apply_edit(draft: ActivityDraft, edit: Edit) -> Effect:
    """Apply an edit to the entities that stand where its own did."""
    matches = draft.match(edit.samples)
    try:
        match edit:
            case AddObject():
                return _add_object(draft, edit, matches)
            case MergeEntities():
                return _merge(draft, edit, matches)
            case DeleteEntities():
                return _delete(draft, edit, matches)
            case EditEpisode():
                return _edit_episode(draft, edit, matches)
    except _UnfitError as error:
        return Effect("unfit", str(error))


def translated(
    episode: Episode, matches: EntityMatches, known: Mapping[str, str] | None = None
) -> Episode | None:
    """Return an episode between the entities that stand in the place of its own, if there are any."""
    span = episode.start_frame, episode.end_frame
    ids = {old: new for old in ends(episode) if (new := matches.during(old, *span))}
    ids |= known or {}
    found = renamed(episode, ids)
    return found if ends(episode) <= ids.keys() and found.subject != found.object else None


def _of_every_piece(episode: Episode, matches: EntityMatches) -> list[Episode]:
    """Return an episode for each of the pieces that its entities have become."""
    olds = sorted(ends(episode))
    choices = product(*map(matches.pieces, olds))
    return [
        renamed(episode, dict(zip(olds, ids, strict=True))) for ids in choices if len(set(ids)) == len(ids)
    ]


def _add_object(draft: ActivityDraft, edit: AddObject, matches: EntityMatches) -> Effect:
    old_id, entity, episodes = edit.entity.id, edit.entity, edit.episodes
    if matches.score(old_id) >= _FOUND_SHARE:
        found = matches.main[old_id]
        new_id = found if found == old_id else draft.unused_id(old_id)
        draft.merge([found], new_id)
        return Effect("redundant", f"the analysis has this object by itself, as {found}", new_id)
    new_id = draft.unused_id(old_id)
    if edit.world_frame != draft.video.world_frame:
        entity = entity.model_copy(update={"path": None, "rotations": None})
        episodes = [episode.model_copy(update={"grip": None}) for episode in episodes]
    entity = entity.model_copy(update={"id": new_id, "part_of": matches.main.get(entity.part_of or "")})
    fitting = [kept for episode in episodes if (kept := translated(episode, matches, {old_id: new_id}))]
    _check(draft, fitting, entity)
    draft.put(entity)
    draft.episodes.add(fitting)
    for episode in (one for replaced in edit.replaces for one in _of_every_piece(replaced, matches)):
        draft.episodes.cut(episode)
    left = len(episodes) - len(fitting)
    note = f"{left} of its {len(episodes)} episodes are with things that the analysis lacks" if left else None
    return Effect(note=note, entity=new_id)


def _merge(draft: ActivityDraft, edit: MergeEntities, matches: EntityMatches) -> Effect:
    missing = [old for old in edit.entities if not matches.pieces(old)]
    ids = list(dict.fromkeys(id_ for old in edit.entities for id_ in matches.pieces(old)))
    if len(ids) < 2 and missing:
        raise _UnfitError(_lacks(missing))
    if len(ids) < 2:
        return Effect("redundant", f"the analysis has them as one, {ids[0]}", ids[0])
    kinds = sorted({draft.entities[id_].kind for id_ in ids})
    if len(kinds) > 1 and BODY_PARTS.intersection(kinds):
        raise _UnfitError(f"one thing cannot be both {kinds[0]} and {kinds[1]}")
    draft.merge(ids, ids[0])
    return Effect(note=_lacks(missing) if missing else None, entity=ids[0])


def _delete(draft: ActivityDraft, edit: DeleteEntities, matches: EntityMatches) -> Effect:
    ids = {id_: old for old in edit.entities for id_ in matches.pieces(old)}
    if not ids:
        return Effect("redundant", _lacks(edit.entities))
    for id_, old in ids.items():
        for other in matches.sharers(id_):
            if other not in edit.entities:
                raise _UnfitError(f"the analysis has {old} and {other} as one thing, {id_}")
    for id_ in ids:
        draft.delete(id_)
    return Effect()


def _edit_episode(draft: ActivityDraft, edit: EditEpisode, matches: EntityMatches) -> Effect:
    olds, new = (
        _of_every_piece(edit.old, matches) if edit.old else [],
        edit.new and translated(edit.new, matches),
    )
    if edit.new and not new:
        raise _UnfitError(_why_not(edit.new, matches))
    if edit.old and not (olds or new):
        return Effect("redundant", _why_not(edit.old, matches))
    touched = [*olds, new] if new else olds
    _check(draft, touched)
    before = [set(draft.episodes.of_pair(episode)) for episode in touched]
    retracted = [one for old in olds for one in draft.episodes.retract(old)]
    if new:
        draft.episodes.state(new)
    stated = next(iter(draft.episodes.overlapping(new)), None) if new else None
    if stated:  # what stays of a contact keeps its grip
        kept = (one for one in retracted if one.grip and terms(one) == terms(stated))
        parts = [part for one in kept for part in within(one, stated.start_frame, stated.end_frame)]
        draft.episodes.add(part.model_copy(update={"confidence": 1.0}) for part in parts)
    if before == [set(draft.episodes.of_pair(episode)) for episode in touched]:
        note = "the analysis has that episode" if new else "the analysis has no such episode"
        return Effect("redundant", note, episode=stated)
    return Effect(episode=stated)


def _check(draft: ActivityDraft, episodes: list[Episode], *added: Entity) -> None:
    """Raise `_UnfitError` unless these episodes and entities can be part of the activity."""
    kinds = {id_: entity.kind for id_, entity in draft.entities.items()} | {one.id: one.kind for one in added}

    def stubs(ids: Iterable[str | None]) -> list[Entity]:
        return [Entity(id=id_, kind=kinds[id_], track=[]) for id_ in ids if id_]

    try:
        for entity in added:
            check_records(draft.video, [entity, *stubs([entity.part_of])], [])
        for episode in episodes:
            check_records(draft.video, stubs(ends(episode)), [episode])
    except ValueError as error:
        raise _UnfitError(str(error).replace("episodes[0]", "the episode")) from error


def _why_not(episode: Episode, matches: EntityMatches) -> str:
    missing = [old for old in sorted(ends(episode)) if not matches.pieces(old)]
    return _lacks(missing) if missing else f"the analysis has {episode.subject} and {episode.object} as one"


def _lacks(ids: list[str]) -> str:
    return f"the analysis has nothing in the place of {', '.join(ids)}"
