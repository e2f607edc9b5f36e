"""The errors that affkg raises. Each message names the cause and the remedy."""


class AffkgError(Exception):
    """Base of every error that a user can put right."""


class InputError(AffkgError):
    """A file, name or option that the user gave cannot be used."""


class RecordingError(InputError):
    """A recording cannot be read."""


class ModelError(AffkgError):
    """A network's weights cannot be fetched, loaded or run."""


class DatabaseError(AffkgError):
    """Neo4j cannot be fetched, started or reached, or refused a statement."""
