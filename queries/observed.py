"""Storing the affordances that patterns find, and searching a new video with affkg's own patterns."""

from collections import defaultdict
from functools import cache

from affkg.activity import DOUBTFUL
from affkg.kg.database.transaction import CYPHER_VERSION, Row, Transaction, statement
from affkg.queries.patterns import built_in_patterns


def store_affordances(tx: Transaction, rows: list[Row], name: str | None = None) -> None:
    """Store the rows that patterns returned, but not the doubtful ones. `name` is for rows that have none."""
    tx.run(statement("affords", __package__), rows=rows, name=name, doubtful=DOUBTFUL)


def find_built_in_affordances(tx: Transaction, video: str, relations: set[str]) -> None:
    """Search a video that has just been written, and whose episodes have these `relations`."""
    rows = [
        row
        for needs, (names, search) in combined_searches().items()
        if needs <= relations
        for row in tx.run(search, video=video, names=names)[0]["rows"]
    ]
    store_affordances(tx, rows)
    stamps = sorted(pattern.stamp for pattern in built_in_patterns().values())
    tx.run(statement("set_stamps", __package__), video=video, stamps=stamps)


@cache
def combined_searches() -> dict[frozenset[str], tuple[list[str], str]]:
    """Return, for each set of needed relations, the names of the patterns and one statement for them all.

    A pattern costs less than its trip to the server.
    """
    groups = defaultdict(list)
    for pattern in built_in_patterns().values():
        groups[frozenset(pattern.needs)].append(pattern)
    searches = {}
    for needs, patterns in groups.items():
        union = "\nUNION ALL\n".join(
            f"CALL () {{\n{pattern.cypher}\n}}"
            f" RETURN {{name: $names[{index}], entity: entity, evidence: evidence,"
            f" confidence: {'confidence' if 'AS confidence' in pattern.cypher else 'null'}}} AS row"
            for index, pattern in enumerate(patterns)
        )
        search = f"{CYPHER_VERSION}CALL () {{ {union} }} RETURN collect(row) AS rows"
        searches[needs] = [pattern.name for pattern in patterns], search
    return searches
