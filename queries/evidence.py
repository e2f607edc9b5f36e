"""Running a pattern on stored videos, and checking the rows that it returns."""

from affkg.errors import InputError
from affkg.kg.database.graph import Reader, Row
from affkg.kg.database.transaction import CYPHER_VERSION, statement
from affkg.queries.patterns import AffordancePattern, built_in_patterns


def find_evidence(pattern: AffordancePattern, videos: list[str], read: Reader) -> list[Row]:
    """Return the `video`, `entity`, `evidence` and `confidence` of each match. Raises `InputError`."""
    if pattern.needs:
        having = read(statement("having", __package__), {"videos": videos, "needs": pattern.needs})
        videos = [row["video"] for row in having]
    cypher = CYPHER_VERSION + pattern.cypher if pattern.name in built_in_patterns() else pattern.cypher
    rows = [
        {
            "video": video,
            "entity": _id(row, "entity"),
            "evidence": _id(row, "evidence"),
            "confidence": _confidence(row),
        }
        for video in videos
        for row in read(cypher, {"video": video})
    ]
    for stray in read(statement("stray_evidence", __package__), {"rows": rows}):
        raise InputError(
            f"Its {stray['column']} {stray['id']!r:.80} is not the id of {stray['wanted']} of the video "
            f"{stray['video']}. Return ids of what belongs to $video."
        )
    return rows


def _confidence(row: Row) -> float | None:
    value = row.get("confidence")
    if value is None:
        return None
    if type(value) not in (int, float) or not 0 <= value <= 1:
        raise InputError(
            f"A row's confidence is {value!r:.60}. Return a number from 0 to 1, or leave the column out."
        )
    return float(value)


def _id(row: Row, column: str) -> str:
    value = row.get(column)
    value = value.get("id") if isinstance(value, dict) else value  # a whole node will do
    if not isinstance(value, str):
        raise InputError(
            f"A row has no id as its {column}. End with `RETURN thing.id AS entity, episode.id AS evidence`."
        )
    return value
