"""The errors that affkg raises. Each message names the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class AffkgError(Exception):
    """Base of every error that a user can put right."""


class InputError(AffkgError):
    """A file, name or option that the user gave cannot be used."""


class RecordingError(InputError):
    """A recording cannot be read."""


class NotAnActivityError(InputError):
    """A JSON file is some other kind of document than an activity."""


class LimitError(InputError):
    """A request is past a stated limit on its size, its rows or its time."""


class NotAllowedError(InputError):
    """A server's client asked for a file or a statement that it may not have."""


class ModelError(AffkgError):
    """A network's weights cannot be fetched, loaded or run."""


class DatabaseError(AffkgError):
    """Neo4j cannot be fetched, started or reached, or refused a statement."""


class StatementError(DatabaseError):
    """Neo4j refused a statement for a fault in its text or its values."""


class ServerLostError(DatabaseError):
    """Neo4j does not answer, or went away in the middle of a statement."""


def explain(error: BaseException) -> str:
    """Return the message that a user should see for any error."""
    if isinstance(error, MemoryError):
        return "Memory ran out. Free some or raise its limit, or take a part of the input at a time."
    return str(error) if isinstance(error, AffkgError) else f"{type(error).__name__}: {error}"


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return " (did you mean 'x'?)" for the known name nearest to a misspelt one, or nothing."""
    return "".join(f" (did you mean {near!r}?)" for near in get_close_matches(name, list(known), n=1))
