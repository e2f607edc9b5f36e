"""Running a pattern on stored videos, and checking the rows that it returns."""

from affkg.errors import InputError
from affkg.kg.database.graph import Reader, Row
from affkg.kg.database.transaction import CYPHER_VERSION, statement
from affkg.kg.holds import find_holds
from affkg.queries.histories import GAPS, holds_parameter, read_histories
from affkg.queries.patterns import Pattern


def find_evidence(pattern: Pattern, videos: list[str], read: Reader) -> list[Row]:
    """Return each match's `video`, `entity`, `evidence` and `confidence`, and a verb's `target` and frames.

    Raises `InputError`.
    """
    if pattern.needs:
        having = read(statement("having", __package__), {"videos": videos, "needs": pattern.needs})
        videos = [row["video"] for row in having]
    rows = [
        {"video": parameters["video"]} | _checked(row, pattern)
        for parameters in pattern_parameters(pattern, videos, read)
        for row in read(versioned(pattern, pattern.cypher), parameters)
    ]
    barred = GAPS if pattern.kind == "verb" else []
    for stray in read(statement("stray_evidence", __package__), {"rows": rows, "barred": barred}):
        raise InputError(
            f"Its {stray['column']} {stray['id']!r:.80} is not the id of {stray['wanted']} of the video "
            f"{stray['video']}. Return ids of what belongs to $video{', and no gap' if barred else ''}."
        )
    return rows


def pattern_parameters(pattern: Pattern, videos: list[str], read: Reader) -> list[Row]:
    """Return the values that a pattern is run with, for each of some videos."""
    if not pattern.uses_holds:
        return [{"video": video} for video in videos]
    return [
        {"video": video, "holds": holds_parameter(history, find_holds(history))}
        for video, history in read_histories(read, videos).items()
    ]


def versioned(pattern: Pattern, cypher: str) -> str:
    """Return some of a pattern's Cypher as it is run: affkg's in its version, a user's in the server's."""
    return CYPHER_VERSION + cypher if pattern.is_built_in else cypher


def _checked(row: Row, pattern: Pattern) -> Row:
    checked = {"entity": _id(row.get("entity"), "entity"), "confidence": _confidence(row)}
    evidence = row.get("evidence")
    if pattern.kind == "affordance":
        return checked | {"evidence": _id(evidence, "evidence")}
    listed = evidence if isinstance(evidence, list) and evidence else [evidence]
    target = None if row.get("target") is None else _id(row["target"], "target")
    frames = {column: row.get(column) for column in ("start_frame", "end_frame")}
    for column, value in frames.items():
        if value is not None and type(value) is not int:
            raise InputError(f"A row's {column} is {value!r:.60}. Return a whole number, or leave it out.")
    return checked | frames | {"evidence": [_id(one, "evidence") for one in listed], "target": target}


def _confidence(row: Row) -> float | None:
    value = row.get("confidence")
    if value is None:
        return None
    if type(value) not in (int, float) or not 0 <= value <= 1:
        raise InputError(
            f"A row's confidence is {value!r:.60}. Return a number from 0 to 1, or leave the column out."
        )
    return float(value)


def _id(value: object, column: str) -> str:
    value = value.get("id") if isinstance(value, dict) else value  # a whole node will do
    if not isinstance(value, str):
        raise InputError(
            f"A row has no id as its {column}. End with `RETURN thing.id AS entity, episode.id AS evidence`."
        )
    return value
