"""Statements, and the transactions that run them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import neo4j

BATCH = 5000
"""Rows or nodes in one statement: enough to repay the round trip, and few enough for the server's heap."""
CYPHER_VERSION = "CYPHER 5 "
"""Goes before each of affkg's statements, since a newer server may default to another version."""
KEEPING_PLAN = f"{CYPHER_VERSION}replan=skip "
"""Goes in its place where the cached plan is to be used, however the graph has grown."""
SCALARS = frozenset({type(None), str, int, float, bool})
Row = dict[str, Any]


@cache
def statement(name: str, package: str = "affkg.kg.database") -> str:
    """Return the text of a package's `cypher/<name>.cypher`, with its Cypher version."""
    return CYPHER_VERSION + files(package).joinpath("cypher", f"{name}.cypher").read_text(encoding="utf-8")


def filled(cypher: str, **names: str | Sequence[str]) -> str:
    """Fill in the labels, types and keys that stand in backticks: bound, they would make plans scan.

    A list is any number of labels.
    """

    def quoted(found: re.Match[str]) -> str:
        given = names[found[2]]
        # Cypher reads a Unicode escape of a backtick as one, even between backticks.
        return "".join(
            found[1] + "`" + name.replace("\\", "\\u005C").replace("`", "``") + "`"
            for name in ([given] if isinstance(given, str) else given)
        )

    return re.sub(r"(:?)`(\w+)`", quoted, cypher)


class Transaction:
    """Statements that take effect together or not at all."""

    def __init__(self, transaction: neo4j.Transaction) -> None:
        self._transaction = transaction
        self.has_written = False
        self._version = CYPHER_VERSION

    def keep_plans(self) -> None:
        """Use the server's cached plans from here on, though the graph has grown since it made them.

        Planning them anew takes seconds, which only a job that makes the graph grow gets back.
        """
        self._version = KEEPING_PLAN

    def run(self, cypher: str, /, **parameters: Any) -> list[Row]:
        """Run a statement and return its rows."""
        result = self._start(cypher, parameters)
        keys = result.keys()  # the driver's own `data` copies bytes one by one: a second for a model
        rows = [dict(zip(keys, map(_with_dicts, record), strict=True)) for record in result]
        self.has_written = self.has_written or result.consume().counters.contains_updates
        return rows

    def read(self, cypher: str, parameters: Mapping[str, Any] | None = None) -> list[Row]:
        """`run`, for code that takes any `Reader`."""
        return self.run(cypher, **(parameters or {}))

    def run_batches(self, cypher: str, rows: Sequence[Row], size: int = BATCH, /, **parameters: Any) -> None:
        """Run a statement that unwinds `$rows`, on `size` rows at a time."""
        for start in range(0, len(rows), size):
            self.run(cypher, rows=rows[start : start + size], **parameters)

    def check_open(self) -> None:
        """Raise the driver's error if the server has lost this transaction, and so its locks."""
        self.run(f"{CYPHER_VERSION}RETURN 1")

    def stream(self, cypher: str, /, **parameters: Any) -> Iterator[neo4j.Record]:
        """Yield a statement's records as they come, for a result that may not fit in memory."""
        yield from self._start(cypher, parameters)

    def _start(self, cypher: str, parameters: dict[str, Any]) -> neo4j.Result:
        if cypher.startswith(CYPHER_VERSION) and not cypher.startswith(KEEPING_PLAN):
            cypher = self._version + cypher.removeprefix(CYPHER_VERSION)
        return self._transaction.run(cypher, parameters)


def _with_dicts(value: object) -> object:
    """Make a node a dict of its properties, and keep every other value as the driver gave it."""
    if type(value) in SCALARS:
        return value
    if type(value) is list:
        return [item if type(item) in SCALARS else _with_dicts(item) for item in value]
    if isinstance(value, Mapping):
        return {key: _with_dicts(item) for key, item in value.items()}
    return value
