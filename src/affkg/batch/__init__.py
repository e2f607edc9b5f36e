"""Ingesting many inputs: where `affkg.ingest`, which sees, meets `affkg.kg`, which stores."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from affkg.batch.ingest_log import IngestLog
from affkg.batch.overlay_paths import check_overlay, overlay_paths
from affkg.errors import DatabaseError, InputError
from affkg.ingest.inputs import find_inputs, is_activity_file
from affkg.ingest.options import ExtractOptions
from affkg.kg import ids
from affkg.kg.database.graph import Graph
from affkg.kg.store.videos import Stored, store
from affkg.progress import Progress, no_progress
from affkg.queries.derive import derive
from affkg.workers import reading
from affkg.workers.task import ReadResult, failure_message, read

_DEFAULTS = ExtractOptions()


@dataclass(frozen=True)
class Outcome:
    """What became of one input. With neither `stored` nor `error`, it is a stray JSON file in a folder."""

    path: Path
    stored: Stored | None = None
    error: str | None = None
    read: bool = True
    """False if it was known to be stored, and so was not read."""
    overlay: Path | None = None
    """The MP4 file that was drawn of it."""

    @property
    def is_activity_file(self) -> bool:
        """Whether the input is an activity file, and not a recording."""
        return is_activity_file(self.path)

    @property
    def verdict(self) -> str:
        """One of added, replaced, unchanged, failed and skipped."""
        return self.stored.change if self.stored else "failed" if self.error else "skipped"


def check(jobs: int | None, ray: str | None, overlay: Path | None) -> None:
    """Raise `InputError` for workers that cannot be had, or an overlay that no inputs could have."""
    check_overlay(overlay, ray)
    reading.check(jobs, ray)


def ingest(
    graph: Graph,
    paths: Sequence[Path],
    options: ExtractOptions = _DEFAULTS,
    progress: Progress = no_progress,
    *,
    each: Callable[[Outcome], object] = lambda outcome: None,
    jobs: int | None = None,
    ray: str | None = None,
    again: bool = False,
    overlay: Path | None = None,
) -> list[Outcome]:
    """Store recordings, activity files, and folders of them. `each` hears every outcome as it comes.

    `jobs` recordings are extracted at once, on the Ray cluster at the address `ray` if that is given.
    They are stored in order, so the graph is a serial run's. An input that was stored from the same files
    with the same options is not read, unless `again` is set.

    `overlay` is an MP4 file for one recording, or a folder that gets one for each. A recording is then read
    even if it is stored. If the overlays cannot be placed, `InputError` is raised before anything is read.

    A bad input is an outcome, and the rest go on. A failure of the database raises `DatabaseError`.
    """
    check(jobs, ray, overlay)
    outcomes: list[Outcome] = []
    inputs: dict[Path, bool] = {}  # whether the user named it
    for path in paths:
        try:
            inputs |= {
                found: found == path
                for found in find_inputs(path, options.read.camera)
                if not inputs.get(found)
            }
        except (InputError, OSError) as error:
            outcomes.append(Outcome(path, error=failure_message(path, error)))
            each(outcomes[-1])
    overlays = overlay_paths(overlay, inputs, options) if overlay and inputs else {}
    log = IngestLog(graph, inputs, options)
    known = {} if again else {path: stored for path, stored in log.stored().items() if path not in overlays}
    videos = [stored.video for stored in known.values()]
    problems = derive(graph, videos, progress=progress).problems if videos else []
    replaced: set[str] = set()
    due = [path for path in inputs if path not in known]
    with log, closing(reading.reads(due, options, progress, jobs, ray, overlays)) as results:
        for done, (path, named) in enumerate(inputs.items()):
            if len(inputs) > 1:
                progress("Ingesting", done, len(inputs))
            if path in known and known[path].video not in replaced:
                outcome = Outcome(path, replace(known[path], problems=problems), read=False)
            else:
                result = read(path, options, progress) if path in known else next(results)
                outcome = _stored(graph, path, result, named, log, overlays.get(path))
            if outcome.stored and outcome.verdict == "replaced":
                replaced.add(outcome.stored.video)
            outcomes.append(outcome)
            each(outcome)
    return outcomes


def _stored(
    graph: Graph, path: Path, result: ReadResult, named: bool, log: IngestLog, overlay: Path | None
) -> Outcome:
    if not result.activity:
        return Outcome(path, error=None if result.stray and not named else result.error)
    try:
        stored = store(graph, result.activity)
    except DatabaseError:
        raise
    except Exception as error:  # one activity's fault must not end a night's batch
        return Outcome(path, error=failure_message(path, error))
    log.add(path, stored.video, ids.fingerprint(result.activity))
    return Outcome(path, stored, overlay=overlay)
