"""The driver's errors as affkg's, each naming the cause and the remedy."""

from pathlib import Path

from neo4j import exceptions

from affkg.errors import DatabaseError, InputError, ServerLostError, StatementError

HALTED = "needs to be restarted"
"""What a database says from the moment that a write to its disk has failed."""
_NO_WRITER_HERE = ("NotALeader", "ForbiddenOnReadOnlyDatabase")
_LEADER_CHANGED = ("LeaseExpired", "ReplicationFailure", "NoLeaderAvailable")
_MAY_NOT_WRITE = ("Security.Forbidden", "WriteOnReadOnlyAccessDatabase", *_NO_WRITER_HERE)


class WriteRefusedError(DatabaseError):
    """The login or the database is read-only."""


class TimedOutError(DatabaseError):
    """The server stopped a statement at its time limit."""


def is_routed(uri: str) -> bool:
    """Tell whether the driver chooses among a cluster's members for this address."""
    return uri.startswith("neo4j")


def translate(
    error: exceptions.Neo4jError | exceptions.DriverError, uri: str, database: str | None, home: Path | None
) -> DatabaseError | InputError:
    """Return affkg's error for the driver's. It is a `ServerLostError` if trying again may succeed.

    `home` is the folder of the workspace's server, or None for the user's own.
    """
    code = error.code or "" if isinstance(error, exceptions.Neo4jError) else ""
    text = str(error.message if isinstance(error, exceptions.Neo4jError) else error)
    if isinstance(error, exceptions.DriverError) or code.endswith("DatabaseUnavailable"):
        remedy = "Try again" if home else "Check that it is running and that NEO4J_URI is right"
        return ServerLostError(f"Cannot reach Neo4j at {uri}: {text.splitlines()[0]} {remedy}.")
    if code.endswith(_LEADER_CHANGED) or (is_routed(uri) and code.endswith(_NO_WRITER_HERE)):
        return ServerLostError(f"The cluster at {uri} has no leader that takes writes just now. Try again.")
    if code.endswith(_MAY_NOT_WRITE):
        return WriteRefusedError(
            f"Neo4j at {uri} does not allow this: {text.splitlines()[0]} Use a login and a database that "
            "may be written, and for a cluster a neo4j:// address."
        )
    if HALTED in text or code.endswith(("TransactionLogError", "TransactionCommitFailed")):
        remedy = f"Free some space for {home}" if home else "Free some, restart it,"
        return (ServerLostError if home and HALTED in text else DatabaseError)(
            f"Neo4j at {uri} cannot write to its disk, most likely for lack of space. {remedy} "
            "and try again; finished work is kept."
        )
    if isinstance(error, exceptions.AuthError) or code.endswith("AuthenticationRateLimit"):
        setting = "neo4j/password in the workspace" if home else "NEO4J_USERNAME and NEO4J_PASSWORD"
        return DatabaseError(f"Neo4j at {uri} refused the login. Correct {setting}.")
    if code.endswith("AccessMode"):
        return InputError("This statement would change the graph. Add --write to allow that.")
    if "TransactionTimedOut" in code:
        return TimedOutError("The statement took longer than its time limit, and was stopped.")
    if code.endswith("DatabaseNotFound"):
        return DatabaseError(f"Neo4j at {uri} has no database {database!r}. Correct NEO4J_DATABASE.")
    if code.endswith("OutOfMemoryError"):
        return InputError(
            "Neo4j has too little memory for this, and changed nothing. Give it a larger heap: for the "
            "workspace's own server, run `affkg db stop` and set AFFKG_NEO4J_HEAP=8g."
        )
    kind = (
        StatementError
        if isinstance(error, exceptions.ClientError) or ".Statement." in code
        else DatabaseError
    )
    return kind(f"Neo4j refused the statement: {text}")
