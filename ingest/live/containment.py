"""What was inside something as one part of a stream ended is still there as the next begins."""

from affkg.activity import Activity, Entity, Episode
from affkg.calculi import MOTION

_LASTING = {"id", "kind", "convexity", "size", "opening", "category", "category_confidence"}
"""What an entity keeps in a part that never shows it."""


def carry_containment(previous: Activity, activity: Activity) -> Activity:
    """Return a part with the containments that held in the last frame of the `previous` part.

    The part's own frames may not show them: the content can be hidden, and so can the opening.
    """
    entities, episodes = {entity.id: entity for entity in activity.entities}, activity.episodes
    before, last_frame = {entity.id: entity for entity in previous.entities}, previous.video.frames - 1
    for held in previous.episodes:
        if held.relation != "Cont" or held.end_frame != last_frame or held.object is None:
            continue
        was_hidden = all(frame != last_frame for frame, *_ in before[held.object].track)
        if stop := _first_doubt(held, activity, was_hidden):
            for name in (held.subject, held.object):
                entities.setdefault(name, Entity(**before[name].model_dump(include=_LASTING), track=[]))
            episodes = _imposed(held.model_copy(update={"start_frame": 0, "end_frame": stop - 1}), episodes)
    return Activity.model_validate(dict(activity) | {"entities": [*entities.values()], "episodes": episodes})


def _first_doubt(held: Episode, activity: Activity, was_hidden: bool) -> int:
    """Return the frame in which the content is touched, moves by itself or shows again; else the count."""
    motions = [episode for episode in activity.episodes if episode.calculus == MOTION]
    rides = [range(one.start_frame, one.end_frame + 1) for one in motions if one.subject == held.subject]
    frames = [
        one.start_frame for one in activity.episodes if one.relation == "C" and one.object == held.object
    ]
    for motion in motions:
        middle = (motion.start_frame + motion.end_frame) // 2
        if motion.subject == held.object and not any(middle in ride for ride in rides):
            frames.append(motion.start_frame)
    if was_hidden:
        frames += [row[0] for entity in activity.entities if entity.id == held.object for row in entity.track]
    return min(frames, default=activity.video.frames)


def _imposed(held: Episode, episodes: list[Episode]) -> list[Episode]:
    """Return the episodes with a containment from frame 0. All else that bore the content starts after it."""
    others = []
    for episode in episodes:
        is_pair = {episode.subject, episode.object} == {held.subject, held.object}
        bears = episode.object == held.object and episode.relation in ("Sup", "Cont")
        if episode.calculus != held.calculus or not (is_pair or bears):
            others.append(episode)
        elif is_pair and bears and episode.relation == "Cont" and episode.start_frame <= held.end_frame + 1:
            held = held.model_copy(update={"end_frame": max(held.end_frame, episode.end_frame)})
        elif episode.end_frame > held.end_frame:
            others.append(
                episode.model_copy(update={"start_frame": max(episode.start_frame, held.end_frame + 1)})
            )
    return [held, *others]
