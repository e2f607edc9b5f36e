"""Stored videos as activities again: the inverse of storing them."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import batched

from pydantic import BaseModel, ValidationError

from affkg.activity import Activity, Entity, Grip, Origin, Video
from affkg.attributes import MEASURED
from affkg.calculi import CALCULI
from affkg.errors import InputError
from affkg.kg import ids
from affkg.kg.annotations import labels
from affkg.kg.corrections.stored import parse_log
from affkg.kg.database.graph import Row
from affkg.kg.export.selection import Node, Selection
from affkg.pictures import Picture

_LABELS = (
    "Entity",
    "Track",
    "Joint",
    "Picture",
    "Path",
    "Grip",
    "SpatialRelation",
    "Affordance",
    "CorrectionLog",
)


def activities(selection: Selection) -> Iterator[Activity]:
    """Yield each video as an activity that is stored under the same id, with its entities' labels."""
    for video, *nodes in selection.by_video(_LABELS):
        try:
            activity = _activity(video, nodes)
        except (ValidationError, KeyError) as error:
            raise InputError(
                f"The video {video.properties['name']} ({video.id}) was changed in the graph and is no valid "
                f"activity now: {' '.join(str(error).split()):.200}. Ingest it again, or export other videos."
            ) from error
        yield with_origin(activity, video.id, video.properties["fingerprint"])


def with_origin(activity: Activity, video: str, fingerprint: str) -> Activity:
    """Return an activity that is known again as the stored video with this id and fingerprint."""
    content = ids.content(activity)
    if (content, ids.video_id(activity)) == (fingerprint, video):
        return activity
    origin = Origin(video=video, fingerprint=fingerprint, content=content)
    return activity.model_copy(update={"origin": origin})


def _activity(video: Node, nodes: list[Node]) -> Activity:
    owned: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for node in nodes:
        owned[node.owner, node.label].append(node.properties)
    entities = [node for node in nodes if node.label == "Entity"]
    grips = {
        (node.target("BY"), node.owner, node.properties["start_frame"]): _fields(Grip, node.properties)
        for node in nodes
        if node.label == "Grip"
    }
    episodes = [
        _episode(node, grips) for node in nodes if node.label == "SpatialRelation" and not _is_gap(node)
    ]
    key_frames = [_fields(Picture, picture) for picture in owned[video.id, "Picture"]]
    return Activity.model_validate(
        {
            "video": _fields(Video, video.properties)
            | {"settings": json.loads(video.properties["settings"])}
            | {f"camera_{key}": rows for key, rows in poses_of(owned[video.id, "Path"]).items()},
            "entities": [_entity(node, owned) for node in entities],
            "episodes": sorted(episodes, key=lambda episode: (episode["start_frame"], episode["end_frame"])),
            "key_frames": sorted(key_frames, key=lambda picture: picture["frame"]) or None,
            "corrections": next((parse_log(log["json"]) for log in owned[video.id, "CorrectionLog"]), None),
            "doubts": video.properties.get("doubts"),
            "labels": {ids.entity_name(node.id): stated for node in entities if (stated := _labels(node))}
            or None,
        }
    )


def _entity(node: Node, owned: dict[tuple[str, str], list[Row]]) -> Row:
    properties, person, whole = node.properties, node.target("BELONGS_TO"), node.target("PART_OF")
    joints = sorted(owned[node.id, "Joint"], key=lambda joint: joint["name"])
    attributes = {
        name: {"value": properties[name], "confidence": properties[f"{name}_confidence"]}
        for name in MEASURED
        if name in properties
    }
    return _fields(Entity, properties) | {
        **poses_of(owned[node.id, "Path"]),
        "outline": list(batched(properties.get("outline", []), 3, strict=False)) or None,
        "id": ids.entity_name(node.id),
        "person": person and ids.entity_name(person),
        "part_of": whole and ids.entity_name(whole),
        "track": [
            row for track in owned[node.id, "Track"] for row in _rows(track["frames"], track["boxes"], 4)
        ],
        "skeleton": {joint["name"]: _rows(joint["frames"], joint["points"], 3) for joint in joints} or None,
        "attributes": attributes or None,
        "picture": next((_fields(Picture, picture) for picture in owned[node.id, "Picture"]), None),
    }


def poses_of(paths: list[Row]) -> Row:
    """Return the `path` and the `rotations` of an owner's `Path` node, if it has one."""
    if not paths:
        return {}
    path = paths[0]
    rotations = _rows(path.get("rotation_frames", []), path.get("quaternions", []), 4)
    return {"path": _rows(path["frames"], path["points"], 3), "rotations": rotations or None}


def _episode(node: Node, grips: dict[tuple[str | None, str, int], Row]) -> Row:
    """Return a relation as an episode. `grips` are by the ids of hand and object, and the first frame."""
    target = node.target("HAS_OBJECT")
    keys = ("calculus", "relation", "start_frame", "end_frame", "confidence")
    episode = {key: node.properties[key] for key in keys}
    if target and episode["relation"] == "C":
        episode["grip"] = grips.get((node.owner, target, episode["start_frame"]))
    return episode | {"subject": ids.entity_name(node.owner), "object": target and ids.entity_name(target)}


def _is_gap(node: Node) -> bool:
    calculus = CALCULI.get(node.properties["calculus"])
    return calculus is not None and node.properties["relation"] == calculus.gap


def _labels(entity: Node) -> Row:
    affords = [
        (link.target.partition(":")[2], link.type == "AFFORDS")
        for link in entity.links
        if link.type in ("AFFORDS", "DOES_NOT_AFFORD") and link.properties.get("source") == "user"
    ]
    return {key: value for key, value in labels.of_entity(entity.properties, affords) if value is not None}


def _fields(record: type[BaseModel], properties: Row) -> Row:
    """Return those of a node's properties that are fields of the record."""
    return {key: value for key, value in properties.items() if key in record.model_fields}


def _rows(frames: list[int], values: list[float], width: int) -> list[tuple[float, ...]]:
    return list(zip(frames, *(values[column::width] for column in range(width)), strict=True))
