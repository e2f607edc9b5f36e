"""Storing the affordances that patterns find, and searching a new video with affkg's own patterns."""

from collections import defaultdict
from functools import cache

from affkg.activity import DOUBTFUL
from affkg.kg.database.transaction import KEEPING_PLAN, Row, Transaction, statement
from affkg.kg.holds import find_holds
from affkg.kg.steps import lay_out
from affkg.queries.histories import holds_parameter, read_histories
from affkg.queries.patterns import VERB_PREFIX, Pattern, built_in_patterns
from affkg.queries.steps import to_act, write_steps

_COLUMNS = ("entity", "evidence", "confidence", "target", "start_frame", "end_frame")


def store_affordances(tx: Transaction, rows: list[Row], name: str | None = None) -> None:
    """Store the rows that patterns returned, but not the doubtful ones. `name` is for rows that have none."""
    tx.run(statement("affords", __package__), rows=rows, name=name, doubtful=DOUBTFUL)


def replace_affordance(tx: Transaction, name: str, videos: list[str], rows: list[Row]) -> int:
    """Replace what was observed of an affordance in some videos, and return how many entities then have it.

    Each row has the ids of an `entity` and of its `evidence`, and may have a `confidence`.
    """
    tx.run(statement("clear_affordance", __package__), videos=videos, name=name)
    store_affordances(tx, rows, name)
    found = int(tx.run(statement("count_found", __package__), videos=videos, name=name)[0]["entities"])
    if not found:
        tx.run(statement("drop_affordance", __package__), name=name)
    return found


def find_built_in_affordances(tx: Transaction, video: str, relations: set[str]) -> None:
    """Find the steps and affordances of a video just written, whose episodes have these `relations`."""
    histories = read_histories(tx.read, [video])
    history = histories[video]
    holds = find_holds(history)
    parameters = {"video": video, "holds": holds_parameter(history, holds)}
    rows = [
        row
        for needs, (keys, search) in combined_searches().items()
        if needs <= relations
        for row in tx.run(search, names=keys, **parameters)[0]["rows"]
    ]
    store_affordances(tx, [row for row in rows if not row["name"].startswith(VERB_PREFIX)])
    acts = [
        to_act(row["name"].removeprefix(VERB_PREFIX), row, history)
        for row in rows
        if row["name"].startswith(VERB_PREFIX)
    ]
    write_steps(tx, histories, {video: lay_out(history, holds, acts)})
    stamps = sorted(pattern.stamp for pattern in all_built_in_patterns())
    tx.run(statement("set_stamps", __package__), video=video, stamps=stamps)


def all_built_in_patterns() -> list[Pattern]:
    """Return affkg's verbs, then its affordances."""
    return [*built_in_patterns("verb").values(), *built_in_patterns().values()]


@cache
def combined_searches() -> dict[frozenset[str], tuple[list[str], str]]:
    """Return, for each set of needed relations, the keys of the patterns and one statement for them all.

    A pattern costs less than its trip to the server. Each starts from the video, so its plan suits a graph of
    any size, and is kept: making it takes seconds.
    """
    groups = defaultdict(list)
    for pattern in all_built_in_patterns():
        groups[frozenset(pattern.needs)].append(pattern)
    searches = {}
    for needs, patterns in groups.items():
        union = "\nUNION ALL\n".join(
            f"CALL () {{\n{pattern.cypher}\n}} RETURN {{name: $names[{index}], {_columns(pattern)}}} AS row"
            for index, pattern in enumerate(patterns)
        )
        search = f"{KEEPING_PLAN}CALL () {{ {union} }} RETURN collect(row) AS rows"
        searches[needs] = [pattern.key for pattern in patterns], search
    return searches


def _columns(pattern: Pattern) -> str:
    """Return the entries of a Cypher map for every column, null where the pattern lacks it."""
    returned = pattern.cypher.rpartition("\nRETURN ")[2]
    return ", ".join(f"{name}: {name if f'AS {name}' in returned else 'null'}" for name in _COLUMNS)
