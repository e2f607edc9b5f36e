"""Stored ids. They come from content, so they are the same on every run and machine."""

import hashlib
import json

from affkg.activity import Activity, Video

_text = json.JSONEncoder(sort_keys=True, check_circular=False).encode


def digest(*content: object) -> str:
    """Return 16 hexadecimal digits that identify JSON-like content."""
    return hashlib.sha256(_text(content).encode()).hexdigest()[:16]


def cut(video: Video) -> tuple[float, float | None]:
    """Return the seconds from and to which the recording was analysed; None is its end."""
    start, end = video.settings.get("start"), video.settings.get("end")
    return (
        float(start) if isinstance(start, int | float) else 0.0,
        float(end) if isinstance(end, int | float) else None,
    )


def content(activity: Activity) -> str:
    """Digest an activity, whatever the order of its lists. Its name, source and labels do not count."""
    return digest(
        activity.video.model_dump(mode="json", exclude={"name", "source", "sample_digest"}),
        sorted(hashlib.sha256(entity.model_dump_json().encode()).hexdigest() for entity in activity.entities),
        sorted(episode.model_dump_json() for episode in activity.episodes),
        *sorted(picture.model_dump_json() for picture in activity.key_frames or []),
        *([sorted(activity.doubts)] if activity.doubts else []),
    )


def fingerprint(activity: Activity) -> str:
    """Identify an activity's content. An unedited export counts as the activity that was stored."""
    current, origin = content(activity), activity.origin
    return origin.fingerprint if origin and origin.content == current else current


def video_id(activity: Activity) -> str:
    """Identify a cut of a recording. With no digest to go by, any difference makes another video."""
    video = activity.video
    if video.digest:
        return digest(video.digest, cut(video))
    return digest(video.name, fingerprint(activity))


def former_video_id(video: Video) -> str | None:
    """Return the id that version 0.3.0 gave this cut, which other recordings may have had too."""
    return digest(video.sample_digest, cut(video)) if video.sample_digest else None


def entity_id(video: str, name: str) -> str:
    """Return the stored id of the entity that has the id `name` in a video's activity."""
    return f"{video}/{name}"


def relation_id(video: str, relation: tuple[int, int, str, str, str, str]) -> str:
    """Return the stored id of a `spatial.Relation` in a video."""
    return f"spatial:{digest(video, relation)}"


def entity_name(entity: str) -> str:
    """Return the id in its activity of the entity with this stored id."""
    return entity.partition("/")[2]
