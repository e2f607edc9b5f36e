"""One video's part of the report. Entities, episodes and pictures are referred to by their place in it."""

import base64
import io
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from affkg.attributes import LEARNED, MEASURED
from affkg.calculi import BODY_PARTS, CALCULI, sentence
from affkg.kg.export.selection import Node
from affkg.kg.report.clusters import Census
from affkg.kg.report.moments import Event, box_at, key_moments
from affkg.kg.store.graph import Row

_SMALL_FRAME = (320, 320)
_SHOWN = ("name", "kind", "convexity", "size", "opening", "iri")


@dataclass(frozen=True)
class Chapter:
    """What the page is given for a video."""

    video: Row
    pictures: list[str]
    """As `data:` addresses. The page reads them only when it shows the video."""
    objects: int
    whole_frames: int


def chapter(nodes: list[Node], census: Census, *, key_frames: bool, small: bool) -> Chapter:
    """Describe a video from its nodes, and count its graphlets in the census."""
    video, by_label = nodes[0], defaultdict(list)
    for node in nodes:
        by_label[node.label].append(node)
    entities = sorted(by_label["Entity"], key=lambda own: (own.properties["kind"] != "object", own.id))
    place = {entity.id: at for at, entity in enumerate(entities)}
    events = _events(by_label["SpatialRelation"], place)
    crops = {own.owner: own.properties for own in by_label["Picture"] if own.owner in place}
    frames = {
        own.properties["frame"]: own.properties
        for own in by_label["Picture"]
        if key_frames and own.owner == video.id
    }
    pictures: list[str] = []

    def picture(stored: Row | None, shrink: bool = False) -> int | None:
        if stored is None:
            return None
        pictures.append(_address(stored, shrink))
        return len(pictures) - 1

    numbers = {id_: at for at, id_ in enumerate(events)}
    described = [_entity(own, numbers) | {"picture": picture(crops.get(own.id))} for own in entities]
    tracks = {place[own.owner]: own.properties for own in by_label["Track"] if own.properties.get("frames")}
    fps, listed, names = video.properties["fps"], list(events.values()), [own["name"] for own in described]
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
        "entities": described,
        "episodes": [[*event, _in_words(event, names)] for event in listed],
        "moments": [own for own in moments if own["boxes"] or own["picture"] is not None],
        "graphlets": [
            [place[own.owner], place[own.target("PARTNER") or ""], cluster]
            + [own.properties[key] for key in ("start_frame", "end_frame")]
            for own in by_label["Graphlet"]
            if (cluster := census.count(own)) is not None
        ],
    }
    objects = sum(own["kind"] not in BODY_PARTS for own in described)
    return Chapter(content, pictures, objects, len(pictures) - len(crops))


def _events(relations: list[Node], place: Mapping[str, int]) -> dict[str, Event]:
    """Return the episodes by id, in order of time, without those that only fill gaps."""
    found = {}
    for node in relations:
        own, target = node.properties, place.get(node.target("HAS_OBJECT") or "")
        if target is None or own["relation"] != CALCULI[own["calculus"]].gap:
            times = own["start_frame"], own["end_frame"]
            found[node.id] = Event(*times, own["calculus"], own["relation"], place[node.owner], target)
    return dict(sorted(found.items(), key=lambda item: item[1][:5]))


def _in_words(event: Event, names: list[str]) -> str:
    target = None if event.object is None else names[event.object]
    return sentence(event.calculus, event.relation, names[event.subject], target)


def _entity(node: Node, episodes: Mapping[str, int]) -> Row:
    own = node.properties
    affordances = [
        {
            "name": link.target.removeprefix("affordance:"),
            "source": link.properties.get("source") if link.type == "AFFORDS" else "denied",
            "confidence": _rounded(link.properties.get("confidence")),
            "evidence": sorted(
                episodes[id_] for id_ in link.properties.get("evidence", ()) if id_ in episodes
            ),
        }
        for link in node.links
        if link.type in ("AFFORDS", "DOES_NOT_AFFORD")
    ]
    attributes = [
        [name, _rounded(own[name]), _rounded(own.get(f"{name}_confidence")), own.get(f"{name}_source")]
        for name in (*LEARNED, *MEASURED)
        if name in own
    ]
    return {key: own[key] for key in _SHOWN if key in own} | {
        "id": node.id,
        "affordances": affordances,
        "attributes": attributes,
        "same": [link.target for link in node.links if link.type == "SAME_AS"],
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
