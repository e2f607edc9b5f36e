"""Why an affordance or a step was not found in a video."""

from dataclasses import dataclass

from affkg.calculi import BODY_PARTS
from affkg.errors import InputError, suggestion
from affkg.kg.corrections.names import MOST_LISTED, EntityNames
from affkg.kg.database.graph import Graph, statement
from affkg.queries.conditions import ConditionResult, check_conditions
from affkg.queries.files import spelling
from affkg.queries.patterns import Pattern, patterns, user_patterns, verb_patterns


@dataclass(frozen=True)
class Condition:
    """One thing that a pattern requires."""

    text: str
    met: bool | None
    """None if nothing has met those before it."""
    entities: list[str]
    """The names of the things that meet it and all before it."""


@dataclass(frozen=True)
class Explanation:
    """How far the things of a video got through the conditions of an affordance or a verb."""

    video: str
    """The video's id."""
    name: str
    entity: str | None
    """The stored id of the thing that was asked about, if any."""
    found: bool
    """Whether the graph has it."""
    conditions: list[Condition]
    summary: str


def explain(graph: Graph, names: EntityNames, name: str, entity: str | None) -> Explanation:
    """Check an affordance's or a verb's conditions on one entity, or on all. Raises `InputError`."""
    pattern = _pattern(graph, name)
    rows = [names.rows[names.entity(entity)]] if entity is not None else list(names.rows.values())
    things = {row["id"]: row["name"] for row in rows if entity is not None or row["kind"] not in BODY_PARTS}
    # With no things, the conditions are still worth listing.
    results = {id_: check_conditions(graph, pattern, names.video, id_) for id_ in things or [""]}
    conditions = _conditions(results, things)
    parameters = {"entities": list(things), "name": pattern.name, "kind": pattern.kind}
    having = [things[row["id"]] for row in graph.cypher(statement("having_found", __package__), parameters)]
    subject = f"{rows[0]['name']} in {names.video_name}" if entity is not None else names.video_name
    summary = _summary(pattern, subject, conditions, having, of_one=entity is not None)
    return Explanation(
        names.video,
        pattern.name,
        None if entity is None else rows[0]["id"],
        bool(having),
        conditions,
        summary,
    )


def _pattern(graph: Graph, name: str) -> Pattern:
    known, spelt = verb_patterns(graph.workspace) | patterns(graph.workspace), spelling(name)
    if spelt in known:
        return known[spelt]
    faults = user_patterns(graph.workspace).bad | user_patterns(graph.workspace, "verb").bad
    unknown = f"There is no affordance or verb {name!r:.80}{suggestion(spelt, known)}"
    raise InputError(faults.get(spelt) or f"{unknown}. Give one of {', '.join(known)}.")


def _conditions(results: dict[str, list[ConditionResult]], things: dict[str, str]) -> list[Condition]:
    conditions: list[Condition] = []
    for of_each in zip(*results.values(), strict=True):
        meeting = [
            things[id_] for id_, one in zip(results, of_each, strict=True) if one.met and id_ in things
        ]
        is_reached = not conditions or conditions[-1].met
        conditions.append(Condition(of_each[0].text, bool(meeting) if is_reached else None, meeting))
    return conditions


def _summary(
    pattern: Pattern, subject: str, conditions: list[Condition], having: list[str], of_one: bool
) -> str:
    if having:
        return f"{pattern.name} was found for {subject}" + ("." if of_one else f": {_listed(having)}.")
    start = f"{pattern.name} was not found for {subject}"
    failed = next((place for place, condition in enumerate(conditions) if not condition.met), None)
    if failed is None:
        merged = "another step may stand for that act, or " if pattern.kind == "verb" else ""
        return f"{start}, though every condition is met: {merged}`affkg derive` has yet to search the video."
    nearest = f" Nearest: {_listed(conditions[failed - 1].entities)}." if failed and not of_one else ""
    return f"{start}. This condition failed: {conditions[failed].text}.{nearest}"


def _listed(names: list[str]) -> str:
    return ", ".join(names[:MOST_LISTED]) + ", ..." * (len(names) > MOST_LISTED)
