"""An activity's graph as the rows that the statements in `cypher/` store. Needs no database."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC
from itertools import combinations

from affkg.activity import Activity, Entity, Video
from affkg.attributes import MEASURED
from affkg.kg import allen, ids, spatial
from affkg.kg.database.graph import Row
from affkg.kg.graphlets import Graphlet, graphlets
from affkg.kg.shapes import Shape
from affkg.kg.spatial import Relation
from affkg.kg.store.metric_rows import grip_rows, path_rows, place_properties
from affkg.kg.store.series import FrameTime, flattened, time_span
from affkg.pictures import Picture


@dataclass(frozen=True)
class Layers:
    """One video's nodes, below the video node. A row names another node by its place in that node's list."""

    entities: list[Row]
    pictures: list[Row]
    paths: list[Row]
    grips: list[Row]
    spatial: list[Row]
    temporal: list[tuple[int, str, int]]
    """An Allen relation between two of `spatial`."""
    shapes: list[Row]
    graphlets: list[Row]


def layers(activity: Activity, video: str) -> Layers:
    """Build the three layers and the graphlets of an activity whose video has the id `video`."""
    confidences = spatial.relations(activity)
    episodes = list(confidences)
    found = graphlets(activity, episodes)
    entities = sorted(activity.entities, key=lambda entity: entity.id)
    kinds = {entity.id: entity.kind for entity in entities}
    shapes = [Shape.of(graphlet, kinds) for graphlet in found]
    every = sorted({*episodes, *(relation for graphlet in found for relation in graphlet.relations)})
    entity_at, relation_at, shape_at = _indices(kinds), _indices(every), _indices(dict.fromkeys(shapes))
    includes = [[relation_at[relation] for relation in graphlet.relations] for graphlet in found]
    pairs = {pair for members in includes for pair in combinations(members, 2)}
    seconds = activity.video.seconds
    return Layers(
        entities=[_entity(entity, video) for entity in entities],
        pictures=_pictures(activity, video),
        paths=path_rows(activity, video),
        grips=grip_rows(activity, video, confidences),
        spatial=[
            _spatial(relation, confidences.get(relation, 1.0), video, seconds, entity_at)
            for relation in every
        ],
        temporal=sorted(allen.relate([relation[:2] for relation in every], pairs)),
        shapes=[
            {
                "id": f"shape:{ids.digest(shape.structure)}",
                "structure": shape.structure,
                "summary": shape.summary,
            }
            for shape in shape_at
        ],
        graphlets=[
            _graphlet(graphlet, video, seconds, entity_at) | {"shape": shape_at[shape], "includes": members}
            for graphlet, shape, members in zip(found, shapes, includes, strict=True)
        ],
    )


def video_properties(activity: Activity) -> Row:
    """Return the `Video` node's properties. A null takes away what an earlier analysis had."""
    video = activity.video
    start_s, end_s = ids.cut(video)
    properties = dict(video) | {
        "settings": json.dumps(video.settings, sort_keys=True),
        # At a fixed width, the order of the texts is that of the times.
        "started": video.started and video.started.astimezone(UTC).isoformat(timespec="microseconds"),
        "intrinsics": video.intrinsics and list(video.intrinsics),
        "doubts": activity.doubts,
        "start_s": start_s,
        "end_s": end_s,
    }
    del properties["source"], properties["camera_path"], properties["camera_rotations"]
    return properties | source_property(video)


def source_property(video: Video) -> Row:
    """Return the `source` to set, if the video has one. Bytes of a path that are no UTF-8 are escaped."""
    return {"source": video.source.encode(errors="backslashreplace").decode()} if video.source else {}


def _indices[Item](items: Iterable[Item]) -> dict[Item, int]:
    return {item: place for place, item in enumerate(items)}


def _entity(entity: Entity, video: str) -> Row:
    first = min(entity.track, default=None)
    return {
        "id": ids.entity_id(video, entity.id),
        "name": entity.id,
        "properties": {
            "kind": entity.kind,
            "convexity": entity.convexity,
            "first_frame": first and first[0],
            "last_frame": max((row[0] for row in entity.track), default=None),
            "box": first and list(first[1:]),
            "size": entity.size and list(entity.size),
            "opening": entity.opening and list(entity.opening),
            "appearance": entity.appearance,
            "palette": entity.palette,
            "category": entity.category,
            "category_confidence": entity.category_confidence,
            "image_embedding": entity.image_embedding,
        }
        | place_properties(entity)
        | _attributes(entity),
        "person": entity.person and ids.entity_id(video, entity.person),
        "part_of": entity.part_of and ids.entity_id(video, entity.part_of),
        "track": flattened(entity.track, "boxes"),
        "joints": [
            {"name": name} | flattened(rows, "points") for name, rows in (entity.skeleton or {}).items()
        ],
    }


def _attributes(entity: Entity) -> Row:
    """Give every attribute, so that a null takes away what an earlier analysis measured."""
    properties: Row = {}
    for name in MEASURED:
        attribute = (entity.attributes or {}).get(name)
        properties |= {
            name: attribute and attribute.value,
            f"{name}_confidence": attribute and attribute.confidence,
        }
    return properties


def _pictures(activity: Activity, video: str) -> list[Row]:
    owned: list[tuple[str, Picture]] = [(video, picture) for picture in activity.key_frames or []]
    owned += [(ids.entity_id(video, one.id), one.picture) for one in activity.entities if one.picture]
    return [
        {
            "owner": owner,
            "properties": dict(picture)
            | {"id": f"picture:{ids.digest(owner, picture.frame)}", "box": list(picture.box)},
        }
        for owner, picture in owned
    ]


def _spatial(
    relation: Relation, confidence: float, video: str, seconds: FrameTime, entity_at: dict[str, int]
) -> Row:
    id_ = ids.relation_id(video, relation)
    return {
        "subject": entity_at[relation.subject],
        "object": entity_at[relation.object] if relation.object else None,
        "properties": {"id": id_, "calculus": relation.calculus, "relation": relation.relation}
        | {"confidence": confidence}
        | time_span(relation.start, relation.stop, seconds),
    }


def _graphlet(graphlet: Graphlet, video: str, seconds: FrameTime, entity_at: dict[str, int]) -> Row:
    episodes = [relation for relation in graphlet.relations if not relation.is_gap]
    content = ids.digest(video, graphlet.about, graphlet.partner, graphlet.relations)
    return {
        "about": entity_at[graphlet.about],
        "partner": entity_at[graphlet.partner],
        "third": entity_at[graphlet.third] if graphlet.third else None,
        "properties": {"id": f"graphlet:{content}", "affordances": []}
        | time_span(episodes[0].start, max(relation.stop for relation in episodes), seconds),
    }
