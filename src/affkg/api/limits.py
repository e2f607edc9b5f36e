"""Asking the graph for a client of `affkg serve` or `affkg mcp`: read-only, and within limits."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from affkg.errors import InputError, LimitError

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from affkg.api.asking import AskingMethods, QueryAnswer
    from affkg.kg.database.graph import Row

MOST_ROWS = 50_000
"""Every object's affordances in some thousands of videos, and about 10 MB of JSON."""
LONGEST_QUERY_S = 10.0
LONGEST_STATEMENT = 20_000
"""In characters. Planning is not timed, and grows quickly with a statement's length."""


@dataclass(frozen=True)
class LimitedQueries:
    """Raises `LimitError` for an answer of more than `rows`, or a statement that takes over `seconds`."""

    kb: AskingMethods
    rows: int = MOST_ROWS
    seconds: float = LONGEST_QUERY_S

    def answer(self, name: str, parameters: Mapping[str, Any]) -> QueryAnswer:
        """Return a named query's rows and notes."""
        with self._limits():
            return self.kb.answer(name, **parameters)

    def cypher(self, text: str, parameters: Mapping[str, Any] | None = None) -> list[Row]:
        """Return a statement's rows. Raises `NotAllowedError` if it does anything but read the graph."""
        from affkg.kg.database.untrusted import check_only_reads

        if not text.strip():
            raise InputError(
                'The Cypher is empty. Give a statement, such as "MATCH (v:Video) RETURN v.name".'
            )
        if len(text) > LONGEST_STATEMENT:
            raise LimitError(
                f"A statement may have {LONGEST_STATEMENT:,} characters. Pass data as parameters."
            )
        check_only_reads(self.kb.graph, text, parameters or {})
        with self._limits():
            return self.kb.cypher(text, parameters)

    def _limits(self) -> AbstractContextManager[object]:
        from affkg.kg.database.limits import ACTIVE_LIMITS, QueryLimits

        return ACTIVE_LIMITS.set(QueryLimits(self.rows, self.seconds))
