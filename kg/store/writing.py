"""Writing one video's nodes, in a few statements however many they are."""

from collections import defaultdict
from functools import cache

from affkg.activity import Activity
from affkg.kg.database.graph import Transaction, statement
from affkg.kg.learn.placing import place
from affkg.kg.predict.attributes import describe_video
from affkg.kg.store.rows import layers, video_properties
from affkg.queries.derive import built_in_stamp, store_affordances
from affkg.queries.patterns import built_in_patterns

_ENTITIES_A_BATCH = 20  # each carries its whole track
_PICTURES_A_BATCH = 100


def write(tx: Transaction, activity: Activity, video: str, fingerprint: str) -> bool:
    """Write a video, and return whether there was a model to place its graphlets."""
    rows = layers(activity, video)
    properties = video_properties(activity) | {"fingerprint": fingerprint, "patterns": built_in_stamp()}
    tx.run(statement("video"), video=video, properties=properties)
    tx.run_batches(statement("entities"), rows.entities, _ENTITIES_A_BATCH, video=video)
    tx.run_batches(statement("pictures"), rows.pictures, _PICTURES_A_BATCH)
    describe_video(tx, video)
    people = [{"id": row["id"], "person": row["person"]} for row in rows.entities if row["person"]]
    tx.run_batches(statement("people"), people)
    parts = [{"id": row["id"], "whole": row["part_of"]} for row in rows.entities if row["part_of"]]
    tx.run_batches(statement("parts"), parts)
    tx.run(
        statement("layers"),
        entities=[row["id"] for row in rows.entities],
        shapes=rows.shapes,
        spatial=rows.spatial,
        temporal=rows.temporal,
        graphlets=rows.graphlets,
    )
    _find_affordances(tx, video, {row["properties"]["relation"] for row in rows.spatial})
    return place(tx, video, [shape["id"] for shape in rows.shapes])


def _find_affordances(tx: Transaction, video: str, present: set[str]) -> None:
    """Run the patterns but those that need a relation which is not `present` in the video."""
    rows = [
        row
        for needs, (names, search) in _searches().items()
        if needs <= present
        for row in tx.run(search, video=video, names=names)[0]["rows"]
    ]
    store_affordances(tx, rows)


@cache
def _searches() -> dict[frozenset[str], tuple[list[str], str]]:
    """Join patterns with the same needs into one statement: each costs less than its trip to the server."""
    groups = defaultdict(list)
    for pattern in built_in_patterns().values():
        groups[frozenset(pattern.needs)].append(pattern)
    searches = {}
    for needs, patterns in groups.items():
        parts = "\nUNION ALL\n".join(
            f"CALL {{\n{pattern.cypher}\n}}"
            f" RETURN {{name: $names[{at}], entity: entity, evidence: evidence,"
            f" confidence: {'confidence' if 'AS confidence' in pattern.cypher else 'null'}}} AS row"
            for at, pattern in enumerate(patterns)
        )
        searches[needs] = [own.name for own in patterns], f"CALL {{ {parts} }} RETURN collect(row) AS rows"
    return searches
