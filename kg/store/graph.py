"""The connection to Neo4j. Every statement of affkg goes through here."""

import os
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from affkg.errors import DatabaseError, InputError
from affkg.kg.server.local import USERNAME, LocalServer
from affkg.progress import Progress, silent
from affkg.settings import external_uri

FORMAT = 1
"""The version of the stored graph's layout."""
OLDEST_SERVER = (5, 18)
BATCH = 5000

Row = dict[str, Any]
Reader = Callable[[str, Mapping[str, Any] | None], list[Row]]
"""Runs a read-only statement with its parameters."""
_Result = TypeVar("_Result")


@cache
def statement(name: str) -> str:
    """Return the text of `cypher/<name>.cypher`."""
    return files(__package__).joinpath("cypher", f"{name}.cypher").read_text(encoding="utf-8")


class Transaction:
    """Statements that take effect together or not at all."""

    def __init__(self, transaction: neo4j.Transaction) -> None:
        self._transaction = transaction

    def run(self, cypher: str, /, **parameters: Any) -> list[Row]:
        """Run a statement and return its rows."""
        return self._transaction.run(cypher, parameters).data()

    def run_batches(self, cypher: str, rows: Sequence[Row], size: int = BATCH, /, **parameters: Any) -> None:
        """Run a statement that unwinds `$rows`, on `size` rows at a time."""
        for start in range(0, len(rows), size):
            self.run(cypher, rows=rows[start : start + size], **parameters)


class Graph:
    """A Neo4j database that holds, or will hold, affkg's graph. Use it as a context manager."""

    def __init__(
        self,
        uri: str,
        auth: tuple[str, str] | None,
        database: str | None = None,
        *,
        browser_url: str | None = None,
    ) -> None:
        """Connect, and raise `DatabaseError` unless the server and the stored graph are of known versions."""
        self.uri = uri
        self.browser_url = browser_url
        """Where Neo4j Browser is, if the server is the workspace's own."""
        self._database = database
        self._has_schema = False
        self._new_driver = partial(
            neo4j.GraphDatabase.driver,
            uri,
            auth=auth,
            telemetry_disabled=True,
            notifications_min_severity="OFF",
            connection_timeout=10,
        )
        try:
            if "@" in uri or urlsplit(uri).port == 0:  # reading the port also checks it
                raise ValueError("the address has a login or no usable port")
            self._driver = self._new_driver()
        except (ValueError, exceptions.ConfigurationError) as error:
            raise DatabaseError(
                "NEO4J_URI is not an address like bolt://host:7687 or neo4j+s://host. "
                "Correct it, and put the login in NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        try:
            self._check_versions()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. The server stays up."""
        self._driver.close()

    def cypher(
        self, text: str, parameters: Mapping[str, Any] | None = None, *, write: bool = False
    ) -> list[Row]:
        """Run one statement and return its rows. The server refuses changes unless `write` is set.

        A node becomes a dict of its properties, a relationship the same with `type`, and a path a list.
        A read sees all of a run of learning or none of it.
        """
        if not text.strip():
            raise InputError(
                'The Cypher is empty. Give a statement, such as "MATCH (v:Video) RETURN v.name".'
            )
        if write:
            return self._run(text, parameters, neo4j.WRITE_ACCESS)
        return self.reading(lambda run: run(text, parameters))

    def reading(self, read: Callable[[Reader], _Result]) -> _Result:
        """Return what `read` makes of any number of statements, which all see the same run of learning.

        Neo4j lets a read see a commit half applied. So a read that met one is done again, with writers
        kept out.
        """
        marks = self._run(statement("read_mark"))
        if all(mark["begun"] == mark["ended"] for mark in marks):
            try:
                result = read(self._run)
            except DatabaseError:  # a node may have been deleted under it
                if self._run(statement("read_mark")) == marks:
                    raise
            else:
                if self._run(statement("read_mark")) == marks:
                    return result
        with self.writing():
            return read(self._run)

    @contextmanager
    def writing(self, *, isolated: bool = False) -> Iterator[Transaction]:
        """Yield a transaction that commits if the block succeeds. affkg's writers take turns.

        An `isolated` one is a run of learning. It may leave the graphlets to follow their shapes afterwards,
        and no read through `cypher` or `reading` sees only a part of all that.
        """
        with self._session(neo4j.WRITE_ACCESS) as session:
            if not self._has_schema:
                for text in statement("schema").split(";"):
                    session.execute_write(lambda tx, text: tx.run(text).consume(), text)
                self._has_schema = True
            transaction = session.begin_transaction()  # the session's end rolls it back, unless committed
            transaction.run(statement("lock"), format=FORMAT).consume()
            self._finish_run()
            yield Transaction(transaction)
            if isolated:
                self._mark(begun=uuid.uuid4().hex)
            transaction.commit()
        if isolated:
            with self.writing():
                pass

    def _finish_run(self) -> None:
        """Bring a committed run of learning to every graphlet, even if the process that made it has died."""
        for mark in self._run(statement("read_mark")):
            if mark["begun"] != mark["ended"]:
                self._run(f"{statement('settle')} IN TRANSACTIONS OF {BATCH} ROWS", None, neo4j.WRITE_ACCESS)
                self._run(statement("delete_clusters"), None, neo4j.WRITE_ACCESS)
                self._mark(ended=mark["begun"])

    def _mark(self, **mark: str) -> None:
        self._run(statement("mark"), {"mark": mark}, neo4j.WRITE_ACCESS)

    def _run(
        self, text: str, parameters: Mapping[str, Any] | None = None, mode: str = neo4j.READ_ACCESS
    ) -> list[Row]:
        with self._session(mode) as session:
            result = session.run(text, dict(parameters or {}))
            return [dict(zip(result.keys(), map(_plain, record), strict=True)) for record in result]

    def _check_versions(self) -> None:
        with self._session(neo4j.READ_ACCESS) as session:
            result = session.run(statement("format"))
            formats = result.value()
            agent = result.consume().server.agent
        version = tuple(
            int(part) for part in agent.partition("/")[2].split("-")[0].split(".") if part.isdigit()
        )
        if version < OLDEST_SERVER:
            major, minor = OLDEST_SERVER
            raise DatabaseError(
                f"The server at {self.uri} is {agent}, and affkg needs Neo4j {major}.{minor} "
                "or newer. Upgrade it, or unset NEO4J_URI to let affkg run its own."
            )
        if formats and formats[0] != FORMAT:
            raise DatabaseError(
                f"The graph at {self.uri} has format {formats[0]}, and this affkg reads format {FORMAT}. "
                "Upgrade affkg."
            )

    @contextmanager
    def _session(self, mode: str) -> Iterator[neo4j.Session]:
        try:
            with ExitStack() as stack:
                session = self._driver.session(database=self._database, default_access_mode=mode)
                stack.callback(session.close)
                try:
                    yield session
                except KeyboardInterrupt:
                    # Closing the session would wait for the running statement. Hanging up rolls it back.
                    stack.pop_all()
                    self._driver.close()
                    self._driver = self._new_driver()
                    raise
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            raise self._explain(error) from error
        except (OverflowError, UnicodeEncodeError) as error:
            raise InputError(f"Neo4j takes only Unicode text and 64-bit numbers: {error}.") from error

    def _explain(self, error: exceptions.Neo4jError | exceptions.DriverError) -> DatabaseError | InputError:
        own = self.browser_url is not None
        if not isinstance(error, exceptions.Neo4jError):
            remedy = "Try again" if own else "Check that it is running and that NEO4J_URI is right"
            return DatabaseError(f"Cannot reach Neo4j at {self.uri}: {str(error).splitlines()[0]} {remedy}.")
        code = error.code or ""
        if isinstance(error, exceptions.AuthError) or code.endswith("AuthenticationRateLimit"):
            place = "neo4j/password in the workspace" if own else "NEO4J_USERNAME and NEO4J_PASSWORD"
            return DatabaseError(f"Neo4j at {self.uri} refused the login. Correct {place}.")
        if code.endswith("AccessMode"):
            return InputError("This statement would change the graph. Add --write to allow that.")
        if code.endswith("DatabaseNotFound"):
            return DatabaseError(
                f"Neo4j at {self.uri} has no database {self._database!r}. Correct NEO4J_DATABASE."
            )
        if code.endswith("OutOfMemoryError"):
            return InputError(
                "Neo4j has too little memory for this, and changed nothing. Give it a larger heap: for the "
                "workspace's own server, run `affkg db stop` and set AFFKG_NEO4J_HEAP=8g."
            )
        return DatabaseError(f"Neo4j refused the statement: {error.message}")


def connect(workspace: Path | None = None, progress: Progress = silent) -> Graph:
    """Connect to the server of `NEO4J_URI`, or else to the workspace's own, starting it if need be.

    Given a `workspace`, connect to that one's server, whatever the environment says.
    """
    if workspace is None and (uri := external_uri()):
        password = os.environ.get("NEO4J_PASSWORD")
        auth = (os.environ.get("NEO4J_USERNAME") or USERNAME, password) if password else None
        return Graph(uri, auth, os.environ.get("NEO4J_DATABASE") or None)
    server = LocalServer(workspace)
    running = server.start(progress)
    return Graph(running.uri, (USERNAME, server.password()), "neo4j", browser_url=running.browser_url)


def _plain(value: object) -> object:
    match value:
        case neo4j.graph.Path():
            steps = zip(value.relationships, value.nodes[1:], strict=True)
            return _plain([value.start_node, *(element for step in steps for element in step)])
        case neo4j.graph.Relationship():
            return _plain({"type": value.type, **dict(sorted(value.items()))})
        case neo4j.graph.Node():
            return {
                key: f"[{len(item)} bytes]" if isinstance(item, bytes) else _plain(item)
                for key, item in sorted(value.items())
            }
        case neo4j.time.Duration() | neo4j.time.Date() | neo4j.time.Time() | neo4j.time.DateTime():
            return value.iso_format()
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case list():
            return [_plain(item) for item in value]
    return value
