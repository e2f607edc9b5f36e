"""Choosing one episode of a file or data set that holds many."""

from collections.abc import Sequence
from pathlib import Path

from affkg.errors import RecordingError
from affkg.ingest.recordings.stream_keys import listed


def choose_episode(container: Path, names: Sequence[str], wanted: str | None) -> str | None:
    """Return the wanted episode's name, or the only one's. None if there are no names and none is wanted."""
    if wanted in names or (wanted is None and len(names) < 2):
        return wanted or next(iter(names), None)
    if not names:
        raise RecordingError(
            f"{container.name} is one episode, with no {wanted!r} in it. Give the file alone."
        )
    problem = f"It holds {len(names)} episodes" if wanted is None else f"There is no episode {wanted!r}, only"
    raise RecordingError(
        f"{problem}: {listed(names)}. Name one, as in {container / names[0]}; `affkg ingest` reads them all."
    )
