"""Statements, and the transactions that run them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import neo4j

from affkg.kg.database.values import exact

BATCH = 5000
Row = dict[str, Any]


@cache
def statement(name: str, package: str = "affkg.kg.database") -> str:
    """Return the text of a package's `cypher/<name>.cypher`."""
    return files(package).joinpath("cypher", f"{name}.cypher").read_text(encoding="utf-8")


def filled(cypher: str, **names: str | Sequence[str]) -> str:
    """Fill in the labels, types and keys that stand in backticks: Neo4j 5.18 cannot bind them.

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

    def run(self, cypher: str, /, **parameters: Any) -> list[Row]:
        """Run a statement and return its rows."""
        result = self._transaction.run(cypher, parameters)
        keys = result.keys()  # the driver's own `data` copies bytes one by one: a second for a model
        return [dict(zip(keys, map(exact, record), strict=True)) for record in result]

    def read(self, cypher: str, parameters: Mapping[str, Any] | None = None) -> list[Row]:
        """`run`, for code that takes any `Reader`."""
        return self.run(cypher, **(parameters or {}))

    def run_batches(self, cypher: str, rows: Sequence[Row], size: int = BATCH, /, **parameters: Any) -> None:
        """Run a statement that unwinds `$rows`, on `size` rows at a time."""
        for start in range(0, len(rows), size):
            self.run(cypher, rows=rows[start : start + size], **parameters)

    def stream(self, cypher: str, /, **parameters: Any) -> Iterator[neo4j.Record]:
        """Yield a statement's records as they come, for a result that may not fit in memory."""
        yield from self._transaction.run(cypher, parameters)
