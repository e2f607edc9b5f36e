"""The connection to a Neo4j server: its sessions, and retrying when it goes away."""

import errno
import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from affkg import settings
from affkg.errors import DatabaseError, InputError, ServerLostError
from affkg.kg.database import errors
from affkg.kg.database.transaction import Row, Transaction, statement
from affkg.kg.database.values import plain
from affkg.kg.server.local import LocalServer

LONGEST_OUTAGE_S = 60.0
"""How long a server that has gone away is waited for."""
POLL_S = 0.5
"""Between two tries, while waiting for the server or for another process's job."""

# With no handler, Python would print the driver's log of a lost connection beside our own message.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Connection:
    """A driver for one database. Use it as a context manager."""

    def __init__(
        self,
        uri: str,
        auth: tuple[str, str] | None,
        database: str | None = None,
        *,
        server: LocalServer | None = None,
    ) -> None:
        self.uri = uri
        self._auth, self._database, self._server = auth, database, server
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        """Makes each session wait until its member of a cluster has all that the others have seen."""
        try:
            if "@" in uri or urlsplit(uri).port == 0:  # reading the port also checks it
                raise ValueError("the address has a login or no usable port")
            self._driver = self._new_driver()
        except ValueError, exceptions.ConfigurationError:
            raise DatabaseError(
                "NEO4J_URI is not an address like bolt://host:7687 or neo4j+s://host. "
                "Correct it, and put the login in NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from None  # the cause would quote the address, and any password in it

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. The server stays up."""
        self._driver.close()

    @property
    def browser_url(self) -> str | None:
        """Where Neo4j Browser is, if the server is the workspace's own."""
        running = self._server and self._server.status()
        return running.browser_url if running else None

    @property
    def workspace(self) -> Path:
        """The folder of the user's own files that go with this graph."""
        return self._server.home.parent if self._server else settings.workspace()

    def retrying[Result](self, work: Callable[[], Result]) -> Result:
        """Do `work`, which must be safe to repeat, again if the server goes away or a cluster changes leader.

        The workspace's own server is started again, once. Any other is tried for up to `LONGEST_OUTAGE_S`.
        """
        deadline = None
        while True:
            try:
                return work()
            except ServerLostError as error:
                if deadline is None:
                    deadline = time.monotonic() + LONGEST_OUTAGE_S
                elif self._server or time.monotonic() > deadline:
                    raise DatabaseError(str(error)) from error
                else:
                    time.sleep(POLL_S)
            self._await_server(deadline)

    def _await_server(self, deadline: float) -> None:
        while True:
            running = self._server and self._server.start()
            self.uri = running.uri if running else self.uri
            self._reconnect()
            try:
                with self._session(neo4j.READ_ACCESS) as session:
                    session.run(statement("format")).consume()
                return
            except ServerLostError as error:
                if time.monotonic() > deadline:
                    raise DatabaseError(str(error)) from error
                if self._server and running and errors.HALTED in str(error.__cause__):
                    self._server.kill(running)
                time.sleep(POLL_S)

    def _new_driver(self) -> neo4j.Driver:
        return neo4j.GraphDatabase.driver(
            self.uri,
            auth=self._auth,
            telemetry_disabled=True,
            notifications_min_severity="OFF",
            connection_timeout=10,
        )

    def _reconnect(self) -> None:
        old, self._driver = self._driver, self._new_driver()
        old.close()

    @contextmanager
    def _session(self, mode: str, fetch_size: int = 1000) -> Iterator[neo4j.Session]:
        try:
            with ExitStack() as stack:
                session = self._driver.session(
                    database=self._database,
                    default_access_mode=mode,
                    fetch_size=fetch_size,
                    bookmark_manager=self._bookmarks,
                )
                stack.callback(session.close)
                try:
                    yield session
                except KeyboardInterrupt:
                    # Closing the session would wait for the running statement. Disconnecting rolls it back.
                    stack.pop_all()
                    self._reconnect()
                    raise
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            raise self._translate(error) from error
        except OSError as error:
            if error.errno != errno.ENOTCONN:
                raise
            # The driver lets this through if a connection is reset just after its handshake.
            raise self._translate(exceptions.ServiceUnavailable(f"{error.strerror}.")) from error
        except (OverflowError, UnicodeEncodeError) as error:
            raise InputError(f"Neo4j takes only Unicode text and 64-bit numbers: {error}.") from error

    def _translate(self, error: exceptions.Neo4jError | exceptions.DriverError) -> DatabaseError | InputError:
        return errors.translate(error, self.uri, self._database, self._server.home if self._server else None)

    @contextmanager
    def _transaction(self) -> Iterator[Transaction]:
        with self._session(neo4j.WRITE_ACCESS) as session:
            transaction = session.begin_transaction()  # the session's end rolls it back, unless committed
            yield Transaction(transaction)
            transaction.commit()

    def _run(
        self,
        text: str,
        parameters: Mapping[str, Any] | None = None,
        mode: str = neo4j.READ_ACCESS,
        timeout_s: float | None = None,
        most_rows: int | None = None,
    ) -> list[Row]:
        # Asked for all rows at once, the server makes the next while these are read.
        with self._session(mode, fetch_size=most_rows or -1) as session:
            result = session.run(neo4j.Query(text, timeout=timeout_s), dict(parameters or {}))
            keys = result.keys()
            return [dict(zip(keys, map(plain, record), strict=True)) for record in islice(result, most_rows)]

    def plan(self, text: str, parameters: Mapping[str, Any] | None = None) -> neo4j.ResultSummary:
        """Return how the server would run a statement, without running it."""
        with self._session(neo4j.READ_ACCESS) as session:
            return session.run(f"EXPLAIN {text}", dict(parameters or {})).consume()
