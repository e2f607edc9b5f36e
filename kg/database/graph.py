"""affkg's graph in Neo4j. Every statement of affkg goes through here."""

import re
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import neo4j

from affkg.errors import DatabaseError, InputError
from affkg.kg.database import staging as shelf
from affkg.kg.database.connection import Connection
from affkg.kg.database.transaction import BATCH, Row, Transaction, statement
from affkg.kg.database.values import plain
from affkg.kg.server.local import LocalServer

__all__ = ["FORMAT", "Graph", "Reader", "Row", "Transaction", "statement"]

FORMAT = 1
"""The version of the stored graph's layout."""
OLDEST_SERVER = (5, 26)

Reader = Callable[[str, Mapping[str, Any] | None], list[Row]]
"""Runs a read-only statement with its parameters."""


class Graph(Connection):
    """A Neo4j database that holds, or will hold, affkg's graph. Use it as a context manager."""

    def __init__(
        self,
        uri: str,
        auth: tuple[str, str] | None,
        database: str | None = None,
        *,
        server: LocalServer | None = None,
    ) -> None:
        """Connect, and raise `DatabaseError` unless the server and the stored graph are of known versions."""
        super().__init__(uri, auth, database, server=server)
        self._has_schema = False
        try:
            if self.patiently(self._check_versions) if server else self._check_versions():
                with suppress(DatabaseError):  # a login that may only read does without newer indexes
                    self._complete_schema()
        except BaseException:
            self.close()
            raise

    def cypher(
        self, text: str, parameters: Mapping[str, Any] | None = None, *, write: bool = False
    ) -> list[Row]:
        """Run one statement and return its rows. The server refuses changes unless `write` is set.

        A node becomes a dict of its properties, a relationship the same with `type`, and a path a list.
        A read sees all of a run of learning or a restore, or none of it.
        """
        if not text.strip():
            raise InputError(
                'The Cypher is empty. Give a statement, such as "MATCH (v:Video) RETURN v.name".'
            )
        if not write:
            return self.reading(lambda run: run(text, parameters))
        if _unfinished(self.patiently(self._marks)):
            self.finish()
        return self._run(text, parameters, neo4j.WRITE_ACCESS)

    def reading[Result](self, read: Callable[[Reader], Result], timeout_s: float | None = None) -> Result:
        """Return what `read` makes of any number of statements, which all see the same run of learning.

        Neo4j lets a read see a commit half applied. So a read that met one is done again, with writers
        kept out. The server ends any statement that takes longer than `timeout_s`.
        """
        run = partial(self._run, timeout_s=timeout_s)
        marks = self.patiently(self._marks)
        if not _unfinished(marks):
            try:
                result = read(run)
            except DatabaseError:  # a node may have been deleted under it
                if self._marks() == marks:
                    raise
            else:
                if self._marks() == marks:
                    return result
        with self.writing():
            return read(run)

    @contextmanager
    def writing(self, *, isolated: bool = False) -> Iterator[Transaction]:
        """Yield a transaction that commits if the block succeeds. affkg's writers take turns.

        An `isolated` one is a run of learning. It may leave the graphlets to follow their shapes afterwards,
        and no read through `cypher` or `reading` sees only a part of all that.
        """
        with ExitStack() as stack:
            yield self.patiently(lambda: stack.enter_context(self._turn()))
            if isolated:
                self._mark(begun=uuid.uuid4().hex)
        if isolated:
            self.finish()

    @contextmanager
    def beside(self, turn: Transaction) -> Iterator[Transaction]:
        """Yield a transaction that commits by itself, as one step of work too large for the open `turn`."""
        with self._transaction() as tx:
            # Writing the mark waits for a last step that a killed process may have left committing.
            tx.run(statement("mark"), mark={"step": uuid.uuid4().hex})
            yield tx
            turn.run("RETURN 1")  # fails if the server has restarted, and so given the turn to another

    def committed(self, text: str, parameters: Mapping[str, Any] | None = None) -> list[Row]:
        """Read, from any thread, what earlier turns left. Only for a caller that has the turn."""
        return self._run(text, parameters, neo4j.WRITE_ACCESS)  # a cluster's readers may lag

    def finish(self) -> None:
        """Wait for other writers, and end what an interrupted one left. Any write does so first."""
        with self.writing():
            pass

    @contextmanager
    def _transaction(self) -> Iterator[Transaction]:
        with self._session(neo4j.WRITE_ACCESS) as session:
            transaction = session.begin_transaction()  # the session's end rolls it back, unless committed
            yield Transaction(transaction)
            transaction.commit()

    @contextmanager
    def _turn(self) -> Iterator[Transaction]:
        self._complete_schema()
        with self._transaction() as turn:
            self._check_format(turn.run(statement("lock"), format=FORMAT)[0]["format"])
            # Read beside the turn, whose lock on the mark would block the steps that write it.
            if _unfinished(self._marks()):
                self._finish_job(partial(self.beside, turn))
            yield turn

    def _finish_job(self, step: shelf.Step) -> None:
        """End a restore, or bring a run of learning to every graphlet, even if its process has died."""
        with step() as tx:
            (mark,) = tx.run(statement("read_mark"))
        if mark["swap"]:
            shelf.tidy(step, mark["swap"])
        else:
            self._run(f"{statement('settle')} IN TRANSACTIONS OF {BATCH} ROWS", None, neo4j.WRITE_ACCESS)
            self._run(statement("delete_clusters"), None, neo4j.WRITE_ACCESS)
        with step() as tx:
            tx.run(statement("mark"), mark={"ended": mark["begun"], "swap": None})

    def _marks(self) -> list[Row]:
        return self._run(statement("read_mark"))

    def _mark(self, **mark: str) -> None:
        self._run(statement("mark"), {"mark": mark}, neo4j.WRITE_ACCESS)

    def _run(
        self,
        text: str,
        parameters: Mapping[str, Any] | None = None,
        mode: str = neo4j.READ_ACCESS,
        timeout_s: float | None = None,
    ) -> list[Row]:
        # Asked for all rows at once, the server makes the next while these are read.
        with self._session(mode, fetch_size=-1) as session:
            result = session.run(neo4j.Query(text, timeout=timeout_s), dict(parameters or {}))
            keys = result.keys()
            return [dict(zip(keys, map(plain, record), strict=True)) for record in result]

    def _complete_schema(self) -> None:
        """Create the missing indexes. Even to ask for one that exists would wait for other writers."""
        if self._has_schema:
            return
        present = {row["name"] for row in self._run(statement("indexes"))}
        texts = statement("schema").split(";")
        missing = [text for text in texts if re.findall(r"(\w+) IF NOT EXISTS", text)[0] not in present]
        with self._session(neo4j.WRITE_ACCESS) as session:
            for text in missing and [*missing, "CALL db.awaitIndexes(3600)"]:
                _define(session, text)
        self._has_schema = True

    def _check_versions(self) -> bool:
        """Return whether affkg has written to this database."""
        with self._session(neo4j.READ_ACCESS) as session:
            result = session.run(statement("format"))
            formats = result.value()
            agent = result.consume().server.agent
        if tuple(map(int, re.findall(r"\d+", agent.partition("/")[2])[:2])) < OLDEST_SERVER:
            major, minor = OLDEST_SERVER
            raise DatabaseError(
                f"The server at {self.uri} is {agent}, and affkg needs Neo4j {major}.{minor} "
                "or newer. Upgrade it, or unset NEO4J_URI to let affkg run its own."
            )
        for stored in formats:
            self._check_format(stored)
        return bool(formats)

    def _check_format(self, stored: object) -> None:
        if stored != FORMAT:
            raise DatabaseError(
                f"The graph at {self.uri} has format {stored}, and this affkg reads format {FORMAT}. "
                "Upgrade affkg."
            )


def _define(session: neo4j.Session, text: str, again: bool = True) -> None:
    """Run a statement of the schema. IF NOT EXISTS does not see what another writer is just creating."""
    try:
        session.execute_write(lambda tx: tx.run(text).consume())
    except neo4j.exceptions.ClientError as error:
        if not (again and (error.code or "").endswith("AlreadyExists")):
            raise
        _define(session, text, again=False)


def _unfinished(marks: list[Row]) -> bool:
    return any(mark["begun"] != mark["ended"] or mark["swap"] for mark in marks)
