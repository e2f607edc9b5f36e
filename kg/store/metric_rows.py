"""The rows of what an activity has in metres: paths, grips, and each entity's last place."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping

from affkg.activity import Activity, Entity, Grip
from affkg.kg import ids
from affkg.kg.database.graph import Row
from affkg.kg.grips import changes_height, own_terms
from affkg.kg.spatial import Relation
from affkg.kg.store.series import flattened, time_span


def place_properties(entity: Entity) -> Row:
    """Return an `Entity` node's properties in metres. A null takes away what an earlier analysis had."""
    return {
        "position": entity.path and list(max(entity.path)[1:]),
        "orientation_xyzw": entity.rotations and list(max(entity.rotations)[1:]),
        "normal": entity.normal and list(entity.normal),
        "outline": entity.outline and [value for corner in entity.outline for value in corner],
    }


def path_rows(activity: Activity, video: str) -> list[Row]:
    """Return a `Path` node for each entity that has a path, and one for the video's camera."""
    owners = {video: (activity.video.camera_path, activity.video.camera_rotations)}
    owners |= {ids.entity_id(video, one.id): (one.path, one.rotations) for one in activity.entities}
    return [
        {
            "owner": owner,
            "properties": {"id": f"path:{ids.digest(owner)}"}
            | flattened(path, "points")
            | (flattened(rotations, "quaternions", "rotation_frames") if rotations else {}),
        }
        for owner, (path, rotations) in owners.items()
        if path
    ]


def grip_rows(activity: Activity, video: str, relations: Mapping[Relation, float]) -> list[Row]:
    """Return a `Grip` node for each contact that has one. Contacts that are joined keep their first.

    `relations` are the activity's, in order of time and with their confidences.
    """
    entities = {entity.id: entity for entity in activity.entities}
    contacts, carried = defaultdict(list), defaultdict(list)
    for relation in relations:
        if relation.relation == "carried":
            carried[relation.subject].append(relation)
        elif relation.calculus == "RCC2" and relation.object:
            contacts[frozenset((relation.subject, relation.object))].append(relation)
    grips: dict[Relation, Grip] = {}
    for episode in sorted(activity.episodes, key=lambda episode: episode.start_frame):
        if episode.grip and episode.object:
            of_pair = contacts[frozenset((episode.subject, episode.object))]
            place = bisect_right(of_pair, episode.start_frame, key=lambda contact: contact.start)
            grips.setdefault(of_pair[place - 1], episode.grip)
    return [
        {
            "object": ids.entity_id(video, contact.object),
            "hand": ids.entity_id(video, contact.subject),
            "properties": grip.model_dump(mode="json")
            | own_terms(grip, entities[contact.object])
            | time_span(contact.start, contact.stop, activity.video.seconds)
            | {
                "id": f"grip:{ids.digest(video, contact)}",
                "time_s": activity.video.seconds(grip.frame),
                "confidence": relations[contact],
                "lifted": any(contact.overlap(other) > 0 for other in carried[contact.object])
                or changes_height(entities[contact.object], contact.start, contact.stop - 1),
            },
        }
        for contact, grip in grips.items()
    ]
