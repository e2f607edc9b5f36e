"""Positions and paths in SOMA's terms. Coordinates are metres in the video's world frame."""

from affkg.kg.export.poses import POSE_COLUMNS, stored_poses
from affkg.kg.export.rdf import Facts, Resource, Term, individual, is_a
from affkg.kg.export.selection import Node, frame_timing
from affkg.kg.export.text import lexical


def localization(entity: Node, video: Node) -> tuple[Facts, list[Resource]]:
    """Return the facts and resources of where an entity was last."""
    if "position" not in entity.properties:
        return [], []
    name = individual(entity.id)
    quality, region = (Term(name.replace("Entity", kind, 1)) for kind in ("Localization", "Place"))
    position = " ".join(map(lexical, entity.properties["position"]))
    return [("soma:hasLocalization", quality)], [
        (quality, [*is_a("soma:Localization"), ("dul:hasRegion", region)]),
        (region, [*is_a("soma:3DPosition"), ("soma:hasPositionData", position), *_reference_frame(video)]),
    ]


def waypoints(path: Node, video: Node) -> tuple[Facts, list[Resource]]:
    """Return the facts of a `Path` node, and a resource for each of its rows."""
    seconds = frame_timing(video.properties).seconds
    resources: list[Resource] = []
    for row in stored_poses(path):
        facts = is_a("soma:6DPose" if "qw" in row else "soma:3DPosition") + _reference_frame(video)
        facts += [("affkg:frame", row["frame"]), ("affkg:time_s", seconds(row["frame"]))]
        facts += [(f"affkg:{key}", row[key]) for key in POSE_COLUMNS if key in row]
        resources.append((Term(f"{individual(path.id)}_{row['frame']}"), facts))
    return [("affkg:hasWaypoint", name) for name, _ in resources], resources


def _reference_frame(video: Node) -> Facts:
    return [("soma:hasReferenceFrame", name)] if (name := video.properties.get("world_frame")) else []
