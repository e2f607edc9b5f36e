"""Limits on the rows and the time of a statement that a server runs for a client."""

from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Thread

from affkg.errors import InputError, LimitError
from affkg.kg.database.errors import TimedOutError
from affkg.kg.database.transaction import Row


@dataclass(frozen=True)
class QueryLimits:
    """The most that one statement may return and take."""

    rows: int
    seconds: float

    def __post_init__(self) -> None:
        if not (0 < self.rows < 2**31 and 0 < self.seconds < 2**31):
            raise InputError(f"Limits of {self.rows} rows and {self.seconds} s cannot be. Give both above 0.")

    def enforce(self, run: Callable[..., list[Row]]) -> list[Row]:
        """Return the rows of `run(timeout_s, most_rows)`, or raise `LimitError`: never a part of them."""
        answer = Future[list[Row]]()

        def fetch() -> None:
            try:
                answer.set_result(run(timeout_s=self.seconds, most_rows=self.rows + 1))
            except Exception as error:
                answer.set_exception(error)

        # The server looks at the time only between rows, so one long expression would keep the caller.
        Thread(target=fetch, daemon=True).start()
        try:
            rows = answer.result(self.seconds)
        except (TimedOutError, TimeoutError) as error:
            raise LimitError(
                f"The query took longer than the limit of {self.seconds:g} s. Narrow it."
            ) from error
        if len(rows) > self.rows:
            raise LimitError(
                f"The answer has more than the limit of {self.rows:,} rows. Narrow the query, or export."
            )
        return rows


ACTIVE_LIMITS: ContextVar[QueryLimits | None] = ContextVar("limits", default=None)
"""What `Graph.cypher` keeps to in this thread or task."""
