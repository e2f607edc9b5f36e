"""The line to a Neo4j server: its sessions, its errors in plain words, and waiting for it to come back."""

import errno
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from affkg import settings
from affkg.errors import DatabaseError, InputError, ServerLostError
from affkg.kg.server.local import LocalServer

PATIENCE_S = 60.0
"""How long a server that has gone away is waited for."""
_HALTED = "needs to be restarted"
"""What a database says from the moment that a write to its disk has failed."""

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

    def patiently[Result](self, work: Callable[[], Result]) -> Result:
        """Do `work`, which must be safe to repeat, and once more if the server goes away and comes back.

        The workspace's own server is started again.
        """
        try:
            return work()
        except ServerLostError:
            self._await_server()
        try:
            return work()
        except ServerLostError as error:
            raise DatabaseError(str(error)) from error

    def _await_server(self) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while True:
            running = self._server and self._server.start()
            self.uri = running.uri if running else self.uri
            self._hang_up()
            try:
                with self._session(neo4j.READ_ACCESS) as session:
                    session.run("MATCH (n:Affkg) RETURN count(n)").consume()
                return
            except ServerLostError as error:
                if time.monotonic() > deadline:
                    raise DatabaseError(str(error)) from error
                if self._server and running and _HALTED in str(error.__cause__):
                    self._server.kill(running)
                time.sleep(0.5)

    def _new_driver(self) -> neo4j.Driver:
        return neo4j.GraphDatabase.driver(
            self.uri,
            auth=self._auth,
            telemetry_disabled=True,
            notifications_min_severity="OFF",
            connection_timeout=10,
        )

    def _hang_up(self) -> None:
        old, self._driver = self._driver, self._new_driver()
        old.close()

    @contextmanager
    def _session(self, mode: str, fetch_size: int = 1000) -> Iterator[neo4j.Session]:
        try:
            with ExitStack() as stack:
                session = self._driver.session(
                    database=self._database, default_access_mode=mode, fetch_size=fetch_size
                )
                stack.callback(session.close)
                try:
                    yield session
                except KeyboardInterrupt:
                    # Closing the session would wait for the running statement. Hanging up rolls it back.
                    stack.pop_all()
                    self._hang_up()
                    raise
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            raise self._explain(error) from error
        except OSError as error:
            if error.errno != errno.ENOTCONN:
                raise
            # The driver lets this through if a connection is reset just after its handshake.
            raise self._explain(exceptions.ServiceUnavailable(f"{error.strerror}.")) from error
        except (OverflowError, UnicodeEncodeError) as error:
            raise InputError(f"Neo4j takes only Unicode text and 64-bit numbers: {error}.") from error

    def _explain(self, error: exceptions.Neo4jError | exceptions.DriverError) -> DatabaseError | InputError:
        code = error.code or "" if isinstance(error, exceptions.Neo4jError) else ""
        text = str(error.message if isinstance(error, exceptions.Neo4jError) else error)
        if isinstance(error, exceptions.DriverError) or code.endswith("DatabaseUnavailable"):
            remedy = "Try again" if self._server else "Check that it is running and that NEO4J_URI is right"
            return ServerLostError(f"Cannot reach Neo4j at {self.uri}: {text.splitlines()[0]} {remedy}.")
        if _HALTED in text or code.endswith(("TransactionLogError", "TransactionCommitFailed")):
            remedy = f"Free some space for {self._server.home}" if self._server else "Free some, restart it,"
            return (ServerLostError if self._server and _HALTED in text else DatabaseError)(
                f"Neo4j at {self.uri} cannot write to its disk, most likely for lack of space. {remedy} "
                "and try again; finished work is kept."
            )
        if isinstance(error, exceptions.AuthError) or code.endswith("AuthenticationRateLimit"):
            place = "neo4j/password in the workspace" if self._server else "NEO4J_USERNAME and NEO4J_PASSWORD"
            return DatabaseError(f"Neo4j at {self.uri} refused the login. Correct {place}.")
        if code.endswith("AccessMode"):
            return InputError("This statement would change the graph. Add --write to allow that.")
        if "TransactionTimedOut" in code:
            return DatabaseError("The statement took longer than its time limit, and was stopped.")
        if code.endswith("DatabaseNotFound"):
            return DatabaseError(
                f"Neo4j at {self.uri} has no database {self._database!r}. Correct NEO4J_DATABASE."
            )
        if code.endswith("OutOfMemoryError"):
            return InputError(
                "Neo4j has too little memory for this, and changed nothing. Give it a larger heap: for the "
                "workspace's own server, run `affkg db stop` and set AFFKG_NEO4J_HEAP=8g."
            )
        return DatabaseError(f"Neo4j refused the statement: {text}")
