"""The report's data a part at a time, for a page that asks as it goes. No writer is made to wait."""

import json
from collections import defaultdict

from affkg.activity import DOUBTFUL
from affkg.calculi import CALCULI, MOTION, MOTIONS
from affkg.errors import InputError
from affkg.kg.database.graph import Reader, Row, statement
from affkg.kg.export.selection import Node, Relationship
from affkg.kg.report.clusters import ClusterCounter
from affkg.kg.report.selection import GAPS, ReportNode
from affkg.kg.report.videos import video_section

_RELATIONS = [
    *(
        {"relation": relation, "words": words, "calculus": name, "body_parts": calculus.body_parts}
        for name, calculus in CALCULI.items()
        for relation, words in calculus.verbs.items()
        if relation != calculus.gap
    ),
    *({"relation": relation, "words": f"is {relation}", "calculus": MOTION} for relation in MOTIONS),
]


def settings_of(read: Reader, video: str) -> Row:
    """Return the options that the video with this id was analysed with."""
    rows = read(statement("settings", __package__), {"video": video})
    return dict(json.loads(rows[0]["settings"] or "{}")) if rows else {}


def index(read: Reader) -> Row:
    """Return what there is to list and search: videos with their entities, clusters and relations."""
    return {
        "videos": read(statement("index", __package__), {"doubtful": DOUBTFUL}),
        "clusters": read(statement("leaves", __package__), None),
        "relations": _RELATIONS,
    }


def video_part(read: Reader, id_: str) -> Row:
    """Return all that the page shows of the video with this id."""
    rows = read(statement("page", __package__), {"videos": [id_], "key_frames": True, "gaps": GAPS})
    nodes = {row["properties"]["id"]: ReportNode(*list(row.values())[1:]) for row in rows}
    if id_ not in nodes:
        raise InputError(f"The video {id_} has just been removed. Choose another.")
    section = video_section(nodes.pop(id_), list(nodes.values()), ClusterCounter(), shrink_frames=False)
    return section.data | {"pictures": section.pictures, "episode_ids": section.episode_ids}


def clusters_part(read: Reader) -> Row:
    """Return the clusters with their members, their tree, and the embeddings in three dimensions."""
    counter, members, nodes = ClusterCounter(), defaultdict[str, list[object]](list), []
    for row in read(statement("members", __package__), None):
        counter.count(row["shape"]["id"], row["cluster"], len(row["members"]))
        members[row["cluster"] or ""] += row["members"]
        nodes.append(Node("Shape", row["shape"]["id"], row["shape"], []))
    for row in read(statement("tree", __package__), None):
        links = [Relationship("PART_OF", whole, {}) for whole in row["wholes"]]
        nodes.append(Node("Cluster", row["cluster"]["id"], row["cluster"], links))
    members.pop("", None)
    (model,) = read(statement("overview", __package__), None)
    return counter.summary(nodes) | {"cut": model["cut"], "members": members}
