"""One video's part of the report. Entities, episodes and pictures are referred to by their place in it."""

import base64
import io
from collections.abc import Mapping
from dataclasses import dataclass

from affkg.activity import DOUBTFUL, marked
from affkg.attributes import LEARNED, MEASURED
from affkg.calculi import BODY_PARTS, sentence
from affkg.kg.database.graph import Row
from affkg.kg.report.clusters import Census
from affkg.kg.report.moments import Event, box_at, key_moments
from affkg.kg.report.reading import Owner

_SMALL_FRAME = (320, 320)
_SHOWN = ("id", "name", "kind", "convexity", "size", "opening", "iri")


@dataclass(frozen=True)
class Chapter:
    """What the page is given for a video."""

    video: Row
    pictures: list[str]
    """As `data:` addresses. The page reads them only when it shows the video."""
    objects: int
    whole_frames: int


def chapter(video: Owner, entities: list[Owner], census: Census, *, small: bool) -> Chapter:
    """Describe a video, and count its graphlets in the census."""
    entities = sorted(entities, key=lambda own: own.properties["id"])
    place = {own.properties["id"]: at for at, own in enumerate(entities)}
    events = _events(entities, place)
    frames = {own["frame"]: own for own in video.pictures}
    pictures: list[str] = []

    def picture(stored: Row | None, shrink: bool = False) -> int | None:
        if stored is None:
            return None
        pictures.append(_address(stored, shrink))
        return len(pictures) - 1

    numbers = {id_: at for at, id_ in enumerate(events)}
    described = [
        _entity(own, numbers)
        | {"picture": picture(next(iter(own.pictures), None)), "whole": place.get(own.part_of or "")}
        for own in entities
    ]
    tracks = {at: own.track for at, own in enumerate(entities) if own.track and own.track["frames"]}
    fps, listed, names = (
        video.properties["fps"],
        list(events.values()),
        [own.properties["name"] for own in entities],
    )
    ends = [own["frames"][end] for own in tracks.values() for end in (0, -1)]
    ends += [frame for event in listed for frame in (event.start, event.end)]
    span = min(ends, default=0), max(ends, default=video.properties["frames"] - 1)
    moments = [
        {
            "frame": frame,
            "episode": episode,
            "picture": picture(frames.get(frame), small),
            "boxes": [[at, *box] for at, track in tracks.items() if (box := box_at(track, frame, fps))],
        }
        for frame, episode in key_moments(listed, span, fps, sorted(frames))
    ]
    content = {key: video.properties[key] for key in ("id", "name", "fps", "width", "height")} | {
        "span": span,
        "doubts": video.properties.get("doubts", []),
        "entities": described,
        "episodes": [[*event, event.confidence < DOUBTFUL, _in_words(event, names)] for event in listed],
        "moments": [own for own in moments if own["boxes"] or own["picture"] is not None],
        "graphlets": [
            [at, place[partner], number, start, end]
            for at, own in enumerate(entities)
            for start, end, partner, shape, cluster in sorted(own.graphlets, key=lambda row: row[:4])
            if (number := census.count(shape, cluster)) is not None
        ],
    }
    objects = sum(own["kind"] not in BODY_PARTS for own in described)
    return Chapter(content, pictures, objects, sum(own["picture"] is not None for own in moments))


def _events(entities: list[Owner], place: Mapping[str, int]) -> dict[str, Event]:
    """Return the episodes by id, in order of time."""
    found = sorted(
        (start, end, calculus, relation, subject, id_, place.get(target or ""), confidence)
        for subject, entity in enumerate(entities)
        for start, end, calculus, relation, id_, target, confidence in entity.episodes
    )
    return {row[5]: Event(*row[:5], *row[6:]) for row in found}


def _in_words(event: Event, names: list[str]) -> str:
    target = None if event.object is None else names[event.object]
    return marked(sentence(event.calculus, event.relation, names[event.subject], target), event.confidence)


def _entity(entity: Owner, episodes: Mapping[str, int]) -> Row:
    own = entity.properties
    affordances = [
        claim
        | {"confidence": _rounded(claim["confidence"])}
        | {"evidence": sorted(episodes[id_] for id_ in claim["evidence"] or () if id_ in episodes)}
        for claim in sorted(entity.affordances, key=lambda claim: (claim["name"], str(claim["source"])))
    ]
    attributes = [
        [name, _rounded(own[name]), _rounded(own.get(f"{name}_confidence")), own.get(f"{name}_source")]
        for name in (*LEARNED, *MEASURED)
        if name in own
    ]
    return {key: own[key] for key in _SHOWN if key in own} | {
        "affordances": affordances,
        "attributes": attributes,
        "same": sorted(entity.same),
    }


def _rounded(value: object) -> object:
    return round(value, 3) if isinstance(value, float) else value


def _address(picture: Row, shrink: bool) -> str:
    data, media_type = picture["data"], picture["media_type"]
    if shrink:
        from PIL import Image

        image, file = Image.open(io.BytesIO(data)), io.BytesIO()
        image.thumbnail(_SMALL_FRAME, reducing_gap=1)
        image.convert("RGB").save(file, "jpeg", quality=70)
        data, media_type = file.getvalue(), "image/jpeg"
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"
