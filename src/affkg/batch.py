"""Ingesting many inputs: where `affkg.ingest`, which sees, meets `affkg.kg`, which stores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from affkg.activity import Activity
from affkg.errors import AffkgError, DatabaseError, InputError, NotAnActivityError
from affkg.ingest.options import ExtractOptions
from affkg.kg.store.graph import Graph
from affkg.kg.store.videos import Stored, store
from affkg.progress import Progress, silent

_DEFAULTS = ExtractOptions()


@dataclass(frozen=True)
class Outcome:
    """What became of one input. With neither `stored` nor `error`, it is a stray JSON file in a folder."""

    path: Path
    stored: Stored | None = None
    error: str | None = None

    @property
    def verdict(self) -> str:
        """One of added, replaced, unchanged, failed and skipped."""
        return self.stored.change if self.stored else "failed" if self.error else "skipped"


def is_activity_file(path: Path) -> bool:
    """Tell whether a path is read as an activity file, and not as a recording."""
    return path.suffix.lower() == ".json" and not path.is_dir()


def find_inputs(path: Path) -> list[Path]:
    """Return a file itself, or the recordings and JSON files anywhere in a folder. Raises `InputError`."""
    if not path.exists():
        raise InputError(f"{path}: There is no such file or folder. Check the path.")
    if not path.is_dir():
        return [path]
    from affkg.ingest.recordings import find_recordings

    found = find_recordings(path)
    recordings = set(found)
    for file in sorted(path.rglob("*.[jJ][sS][oO][nN]")):
        hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
        if is_activity_file(file) and not hidden and recordings.isdisjoint(file.parents):
            found.append(file)
    if not found:
        raise InputError(
            f"{path} holds no recording and no activity file. `affkg inspect` says what it lacks."
        )
    return found


def ingest(
    graph: Graph,
    paths: Sequence[Path],
    options: ExtractOptions = _DEFAULTS,
    progress: Progress = silent,
    *,
    each: Callable[[Outcome], object] = lambda outcome: None,
) -> list[Outcome]:
    """Store recordings, activity files, and folders of them. `each` hears every outcome as it comes.

    A bad input is an outcome, and the rest go on. A failure of the database raises `DatabaseError`.
    """
    outcomes: list[Outcome] = []
    inputs: dict[Path, bool] = {}  # whether the user named it
    for path in paths:
        try:
            inputs |= {found: found == path for found in find_inputs(path) if not inputs.get(found)}
        except (InputError, OSError) as error:
            outcomes.append(Outcome(path, error=_blame(path, error)))
            each(outcomes[-1])
    for done, (path, named) in enumerate(inputs.items()):
        if len(inputs) > 1:
            progress("Ingesting", done, len(inputs))
        try:
            outcome = Outcome(path, store(graph, _read(path, options, progress)))
        except DatabaseError:
            raise
        except NotAnActivityError as error:
            outcome = Outcome(path, error=str(error) if named else None)
        except Exception as error:  # a decoder's own fault must not end a night's batch
            outcome = Outcome(path, error=_blame(path, error))
        outcomes.append(outcome)
        each(outcome)
    return outcomes


def _read(path: Path, options: ExtractOptions, progress: Progress) -> Activity:
    if is_activity_file(path):
        return Activity.load(path)
    from affkg.ingest.pipeline import extract

    return extract(path, options, progress)


def _blame(path: Path, error: Exception) -> str:
    text = str(error) if isinstance(error, AffkgError) else f"{type(error).__name__}: {error}"
    return text if str(path) in text else f"{path}: {text}"
