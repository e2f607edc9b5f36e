"""affkg's graph in Neo4j: consistent reads, and writes under one lock.

Neo4j lets a read see a commit half applied, and a run of learning or a restore may take many commits. So
such a job writes `begun` on a marker node before it shows, and the same value as `ended` afterwards. A read
counts only if the marker was finished before it and is the same after it: a sequence lock. Every other
write marks its one commit in the same way, as `commit` and `committing`.
"""

import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import neo4j

from affkg.errors import DatabaseError, InputError, ServerLostError
from affkg.kg.database import schema, staging
from affkg.kg.database.connection import POLL_S, Connection
from affkg.kg.database.errors import WriteRefusedError, is_routed
from affkg.kg.database.limits import ACTIVE_LIMITS
from affkg.kg.database.transaction import BATCH, Row, Transaction, statement
from affkg.kg.server.local import LocalServer

__all__ = ["Graph", "Reader", "Row", "Transaction", "statement"]

LONGEST_STALL_S = 120.0
"""How long a reader that may not write waits for a job that shows no progress: longer than any one step."""
_COMMIT_POLL_S = 0.005
_USUAL_COMMIT_S = 1.0
"""A reader polls so long for a commit to end. Then it asks for the lock, since the writer may have died."""
_MOST_OVERTAKEN = 3
"""A read that so many commits have overtaken makes writers wait, or it might never fit between two."""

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
        self._has_indexes = False
        self._abandoned_commit: str | None = None
        try:
            if self.retrying(self._check_versions) if server else self._check_versions():
                with suppress(DatabaseError):  # a login that may only read does without newer indexes
                    self._create_indexes()
        except BaseException:
            self.close()
            raise

    def cypher(
        self, text: str, parameters: Mapping[str, Any] | None = None, *, write: bool = False
    ) -> list[Row]:
        """Run one statement and return its rows. The server refuses changes unless `write` is set.

        A node becomes a dict of its properties, a relationship the same with `type`, and a path a list.
        A read sees all of a video, a run of learning or a restore, or none of it.
        Under `ACTIVE_LIMITS` it only reads.
        """
        if not text.strip():
            raise InputError(
                'The Cypher is empty. Give a statement, such as "MATCH (v:Video) RETURN v.name".'
            )
        if limits := ACTIVE_LIMITS.get():
            return self._consistent(lambda: limits.enforce(partial(self._run, text, parameters)))
        if not write:
            return self.reading(lambda run: run(text, parameters))
        self.retrying(self._finished_marker)
        return self._run(text, parameters, neo4j.WRITE_ACCESS)

    def reading[Result](self, read: Callable[[Reader], Result], timeout_s: float | None = None) -> Result:
        """Return what `read` makes of any number of statements, which all see one state of the graph.

        `read` is called again if a write overtakes it, or if the server goes away. It needs no
        right to write. The server ends any statement that takes longer than `timeout_s`.
        """
        return self._consistent(lambda: read(partial(self._run, timeout_s=timeout_s)))

    def _consistent[Result](self, read: Callable[[], Result]) -> Result:
        def consistent_read() -> Result:
            commits = set[str]()
            while True:
                marker = self._finished_marker()
                commits.update(row["commit"] for row in marker)
                try:
                    result = read()
                except DatabaseError:  # a node may have been deleted under it
                    if self._is_unchanged(marker):
                        raise
                else:
                    if self._is_unchanged(marker):
                        return result
                if len(commits) >= _MOST_OVERTAKEN:
                    with suppress(WriteRefusedError), self._write_lock():
                        return read()
                    return read()  # a login that may only read has no way to make writers wait

        return self.retrying(consistent_read)

    @contextmanager
    def writing(self, *, isolated: bool = False) -> Iterator[Transaction]:
        """Yield a transaction that holds the write lock, and commits if the block succeeds.

        An `isolated` one is a run of learning. It may leave the graphlets to follow their shapes afterwards,
        and no read through `cypher` or `reading` sees only a part of all that.
        """
        with ExitStack() as stack:
            yield self.retrying(lambda: stack.enter_context(self._write_lock()))
            if isolated:
                self._mark(begun=uuid.uuid4().hex)
        if isolated:
            self.recover()

    @contextmanager
    def step(self, lock: Transaction) -> Iterator[Transaction]:
        """Yield a transaction that commits by itself, for a job too large for the one that has the `lock`."""
        with self._transaction() as tx:
            # Writing the marker waits for a last step that a killed process may have left committing.
            tx.run(statement("mark"), mark={"step": uuid.uuid4().hex})
            yield tx
            lock.check_open()  # a server that has restarted may have given the lock to another

    def committed(self, text: str, parameters: Mapping[str, Any] | None = None) -> list[Row]:
        """Read what earlier writers committed, from any thread. Only for a caller that has the write lock."""
        return self._run(text, parameters, neo4j.WRITE_ACCESS)  # a cluster's readers may lag

    def recover(self) -> None:
        """Wait for other writers, and finish or undo what an interrupted one left. Any write does so."""
        with self.writing():
            pass

    @contextmanager
    def _write_lock(self) -> Iterator[Transaction]:
        self._create_indexes()
        with self._transaction() as lock:
            schema.check_format(lock.run(statement("lock"), format=schema.FORMAT)[0]["format"], self.uri)
            lock.has_written, commit = False, uuid.uuid4().hex
            # Read outside `lock`, which would hold the marker against the steps that write it.
            marker = self.committed(statement("read_mark"))
            if any(row["committing"] for row in marker):  # whoever had the lock has finished
                self._mark(committing=None)
            if _is_unfinished(marker):
                self._finish_job(partial(self.step, lock))
            yield lock
            if lock.has_written:
                self._mark(commit=commit, committing=True)
        if lock.has_written:
            with suppress(DatabaseError):  # the commit stands, and the next reader or writer says so
                self._run(statement("end_commit"), {"commit": commit}, neo4j.WRITE_ACCESS)

    def _mark(self, **values: object) -> None:
        self._run(statement("mark"), {"mark": values}, neo4j.WRITE_ACCESS)

    def _finish_job(self, step: staging.Step) -> None:
        """End a restore, or bring a run of learning to every graphlet, even if its process has died."""
        with step() as tx:
            (marker,) = tx.run(statement("read_mark"))
        if marker["swap"]:
            staging.finish_swap(step, marker["swap"])
        else:
            self._run(f"{statement('settle')} IN TRANSACTIONS OF {BATCH} ROWS", None, neo4j.WRITE_ACCESS)
            self._run(statement("delete_clusters"), None, neo4j.WRITE_ACCESS)
        with step() as tx:
            tx.run(statement("mark"), mark={"ended": marker["begun"], "swap": None})

    def _marker(self) -> list[Row]:
        return self._run(statement("read_mark"))

    def _is_unchanged(self, marker: list[Row]) -> bool:
        return [row | {"committing": None} for row in self._marker()] == [
            row | {"committing": None} for row in marker
        ]

    def _marker_between_commits(self) -> list[Row]:
        waited_for, deadline = None, 0.0
        while (marker := self._marker()) and marker[0]["committing"]:
            if (commit := marker[0]["commit"]) == self._abandoned_commit:
                break
            if commit != waited_for:
                waited_for, deadline = commit, time.monotonic() + _USUAL_COMMIT_S
            if time.monotonic() < deadline:
                time.sleep(_COMMIT_POLL_S)
                continue
            with suppress(WriteRefusedError, ServerLostError), self._write_lock():
                pass
            self._abandoned_commit = commit
        return marker

    def _finished_marker(self) -> list[Row]:
        """Return the marker once no job is under way. A login that may write finishes an interrupted one."""
        previous, changed = None, time.monotonic()
        while _is_unfinished(marker := self._marker_between_commits()):
            if marker != previous:
                previous, changed = marker, time.monotonic()
            elif time.monotonic() - changed > LONGEST_STALL_S:
                raise DatabaseError(
                    f"A run of learning or a restore at {self.uri} is unfinished, and this login may not "
                    "finish it. Try again later, or run `affkg query videos` with a login that may write."
                )
            try:
                with self._write_lock():
                    pass
            except WriteRefusedError, ServerLostError:  # a read-only cluster routes no writes at all
                time.sleep(POLL_S)
        return marker

    def _create_indexes(self) -> None:
        if not self._has_indexes:
            present = {row["name"] for row in self._run(statement("indexes"))}
            with self._session(neo4j.WRITE_ACCESS) as session:
                schema.create_indexes(session, present)
            self._has_indexes = True

    def _check_versions(self) -> bool:
        """Return whether affkg has written to this database."""
        with self._session(neo4j.READ_ACCESS) as session:
            schema.check_server(session, self.uri)
        if is_routed(self.uri):
            # The leader's bookmark makes later reads see what other processes have stored.
            with suppress(DatabaseError):
                self._run(statement("format"), None, neo4j.WRITE_ACCESS)
        stores = self._run(statement("format"))
        for store in stores:
            schema.check_format(store["format"], self.uri)
        return bool(stores)


def _is_unfinished(marker: list[Row]) -> bool:
    return any(row["begun"] != row["ended"] or row["swap"] for row in marker)
