"""From the observed activity and a list of edits to the corrected activity, and back. Needs no database."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from affkg.activity import Activity
from affkg.activity.edits import MOST_EDITS, CorrectionLog, Edit
from affkg.activity.file import first_fault
from affkg.errors import InputError
from affkg.kg.corrections.applying import Effect, apply_edit
from affkg.kg.corrections.draft import ActivityDraft
from affkg.kg.corrections.episodes import terms


@dataclass(frozen=True)
class Replayed:
    """A corrected activity."""

    activity: Activity
    """With its `corrections`, if there are any."""
    effects: list[Effect]
    """One for each edit."""
    absorbed: dict[str, str]
    """For each id that was merged away, the id that it went into."""


def replay(observed: Activity, edits: Sequence[Edit]) -> Replayed:
    """Apply edits in order. Raises `InputError` if they are too many."""
    if not edits:
        return Replayed(observed, [], {})
    if len(edits) > MOST_EDITS:
        raise InputError(f"A video may have {MOST_EDITS:,} corrections. Undo some, or ingest it in parts.")
    draft = ActivityDraft(observed.video, observed.entities, observed.episodes)
    entities, episodes = dict(draft.entities), list(draft.episodes)
    effects = [apply_edit(draft, edit) for edit in edits]
    before, after = set(episodes), set(draft.episodes)
    log = CorrectionLog(
        edits=list(edits),
        added_entities=sorted(id_ for id_, entity in draft.entities.items() if entity != entities.get(id_)),
        removed_entities=[one for id_, one in sorted(entities.items()) if one != draft.entities.get(id_)],
        added_episodes=[episode for episode in draft.episodes if episode not in before],
        removed_episodes=[episode for episode in episodes if episode not in after],
    )
    return Replayed(_finished(observed, draft, log), effects, draft.absorbed)


def observed_activity(activity: Activity) -> Activity:
    """Return an activity as it was before its corrections. What was edited in its file since then stays."""
    if not (log := activity.corrections):
        return activity
    entities = [entity for entity in activity.entities if entity.id not in log.added_entities]
    added = {(one.start_frame, one.end_frame, terms(one)) for one in log.added_episodes}
    episodes = [one for one in activity.episodes if (one.start_frame, one.end_frame, terms(one)) not in added]
    draft = ActivityDraft(activity.video, entities + log.removed_entities, episodes + log.removed_episodes)
    return _finished(activity, draft, None)


def _finished(activity: Activity, draft: ActivityDraft, log: CorrectionLog | None) -> Activity:
    fields = {
        "entities": [draft.entities[id_] for id_ in sorted(draft.entities)],
        "episodes": list(draft.episodes),
        "labels": {id_: one for id_, one in (activity.labels or {}).items() if id_ in draft.entities} or None,
        "corrections": log,
        "origin": None,
    }
    try:
        return Activity.model_validate(dict(activity) | fields)
    except ValidationError as error:
        raise InputError(
            f"The corrections of {activity.video.name} do not go with it: {first_fault(error)}. "
            "If its file was edited, take the key corrections out."
        ) from error
