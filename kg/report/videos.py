"""One video's data in the report. Entities, episodes and pictures refer to each other by index."""

import base64
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass

from affkg.activity import DOUBTFUL
from affkg.attributes import LEARNED, MEASURED, POSE, REACH
from affkg.calculi import BODY_PARTS, sentence
from affkg.kg.database.graph import Row
from affkg.kg.export.selection import frame_timing
from affkg.kg.report.clusters import ClusterCounter
from affkg.kg.report.moments import EpisodeRow, box_at, key_moments
from affkg.kg.report.selection import ReportNode

_SMALL_FRAME_PX = (320, 320)
_SMALL_FRAME_QUALITY = 70
_DECIMALS = 3
_VIDEO_KEYS = ("id", "name", "fps", "width", "height", "started", "source", "task", "start_s")
_ENTITY_KEYS = (
    "id",
    "name",
    "kind",
    "convexity",
    "size",
    "opening",
    "iri",
    "category",
    "category_confidence",
)
_UNITS = {name: "degrees" if name.endswith("_angle") else "m" for name in ("height", *POSE, *REACH)}
_UNITS |= {"box_height": "of the image's height", "neighbour_distance": "box diagonals"}
"""The other numbers are counts, shares and ratios."""
_UNNAMED_PART = re.compile(r"none|.*/\d+")
"""No part, or a detector's number such as `can-contain/5`, which means nothing to a reader."""


@dataclass(frozen=True)
class VideoSection:
    """What the page is given for a video."""

    data: Row
    pictures: list[str]
    """As `data:` URLs. The page parses them only when it shows the video."""
    episode_ids: list[str]
    objects: int
    whole_frames: int


def video_section(
    video: ReportNode, entities: list[ReportNode], counter: ClusterCounter, *, shrink_frames: bool
) -> VideoSection:
    """Describe a video and its entities for the page, and add its graphlets to `counter`."""
    entities = sorted(entities, key=lambda entity: entity.properties["id"])
    entity_index = {entity.properties["id"]: index for index, entity in enumerate(entities)}
    by_id = _episodes(entities, entity_index)
    episodes, episode_index = list(by_id.values()), {id_: index for index, id_ in enumerate(by_id)}
    pictures: list[str] = []

    def add_picture(picture: Row | None, shrink: bool = False) -> int | None:
        if picture is None:
            return None
        pictures.append(_data_url(picture, shrink))
        return len(pictures) - 1

    described = [
        _entity(entity, episode_index)
        | {"picture": add_picture(next(iter(entity.pictures), None))}
        | {"whole": entity_index.get(entity.part_of or "")}
        for entity in entities
    ]
    tracks = {index: track for index, (_, _, track, *_) in enumerate(entities) if track and track["frames"]}
    ends = [track["frames"][end] for track in tracks.values() for end in (0, -1)]
    ends += [frame for episode in episodes for frame in (episode.start, episode.end)]
    span = min(ends, default=0), max(ends, default=video.properties["frames"] - 1)
    timing, key_frames = frame_timing(video.properties), {photo["frame"]: photo for photo in video.pictures}
    moments = [
        {
            "frame": frame,
            "episode": episode,
            "picture": add_picture(key_frames.get(frame), shrink_frames),
            "boxes": [[at, *box] for at, track in tracks.items() if (box := box_at(track, frame, timing))],
        }
        for frame, episode in key_moments(episodes, span, timing, sorted(key_frames))
    ]
    data = {key: video.properties[key] for key in _VIDEO_KEYS if key in video.properties} | {
        "span": span,
        "times": timing.times and [round(seconds, _DECIMALS) for seconds in timing.times],
        "doubts": video.properties.get("doubts", []),
        "entities": described,
        "episodes": [[*row, row.confidence < DOUBTFUL, _verb(row)] for row in episodes],
        "moments": [moment for moment in moments if moment["boxes"] or moment["picture"] is not None],
        "steps": [
            [
                start,
                end,
                verb,
                *(entity_index.get(id_ or "") for id_ in roles),
                confidence,
                confidence < DOUBTFUL,
            ]
            for _, start, end, verb, confidence, *roles in sorted(video.steps, key=lambda step: step[0])
        ],
        "graphlets": [
            [index, entity_index[partner], cluster, start, end]
            for index, entity in enumerate(entities)
            for start, end, partner, _, cluster in sorted(entity.graphlets, key=lambda row: row[:4])
            if cluster
        ],
    }
    for *_, shape, cluster in (graphlet for entity in entities for graphlet in entity.graphlets):
        counter.count(shape, cluster)
    objects = sum(entity["kind"] not in BODY_PARTS for entity in described)
    whole_frames = sum(moment["picture"] is not None for moment in moments)
    return VideoSection(data, pictures, list(by_id), objects, whole_frames)


def _episodes(entities: list[ReportNode], entity_index: Mapping[str, int]) -> dict[str, EpisodeRow]:
    """Return the episodes by id, in order of time."""
    rows = sorted(
        (start, end, calculus, relation, subject, id_, entity_index.get(target or ""), confidence)
        for subject, entity in enumerate(entities)
        for start, end, calculus, relation, id_, target, confidence in entity.episodes
    )
    return {row[5]: EpisodeRow(*row[:5], *row[6:]) for row in rows}


def _verb(episode: EpisodeRow) -> str:
    """Return the words of an episode's sentence, less its entities' names."""
    return sentence(episode.calculus, episode.relation, "", None if episode.object is None else "").strip()


def _entity(entity: ReportNode, episode_index: Mapping[str, int]) -> Row:
    properties = entity.properties
    affordances = [
        claim
        | {"confidence": _rounded(claim["confidence"])}
        | {"evidence": sorted(episode_index[id_] for id_ in claim["evidence"] or () if id_ in episode_index)}
        for claim in sorted(entity.affordances, key=lambda claim: (claim["name"], str(claim["source"])))
    ]
    attributes = [
        [
            name,
            _rounded(properties[name]),
            _rounded(properties.get(f"{name}_confidence")),
            properties.get(f"{name}_source"),
            _UNITS.get(name),
        ]
        for name in (*LEARNED, *MEASURED)
        if name in properties and not (name == "part" and _UNNAMED_PART.fullmatch(str(properties[name])))
    ]
    return {key: properties[key] for key in _ENTITY_KEYS if key in properties} | {
        "affordances": affordances,
        "attributes": attributes,
        "same": sorted(entity.same_as),
    }


def _rounded(value: object) -> object:
    return round(value, _DECIMALS) if isinstance(value, float) else value


def _data_url(picture: Row, shrink: bool) -> str:
    data, media_type = picture["data"], picture["media_type"]
    if shrink:
        from PIL import Image

        image, file = Image.open(io.BytesIO(data)), io.BytesIO()
        image.thumbnail(_SMALL_FRAME_PX, reducing_gap=1)
        image.convert("RGB").save(file, "jpeg", quality=_SMALL_FRAME_QUALITY)
        data, media_type = file.getvalue(), "image/jpeg"
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"
