"""What a job's process runs. A task is a function of a `JobContext`, and its result becomes JSON."""

import json
import logging
import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any, NamedTuple

from affkg.api import standalone
from affkg.api.folders import AllowedFolders
from affkg.api.knowledge_base import KnowledgeBase
from affkg.api.serializing import to_json
from affkg.errors import InputError, explain
from affkg.files import source_text
from affkg.ingest.options import ExtractOptions
from affkg.ingest.read_options import ReadOptions
from affkg.progress import Progress

PROGRESS_FILE = "progress.json"
OUTPUT_FOLDER = "output"
_PROGRESS_EVERY_S = 0.2
_MOST_NOTES = 1000


@dataclass(frozen=True)
class JobContext:
    """What a task works with."""

    kb: KnowledgeBase
    progress: Progress
    folders: AllowedFolders
    output: Path
    """An empty folder. What a task leaves there is the job's file."""


Task = Callable[[JobContext], object]


class TaskResult(NamedTuple):
    """What became of a task."""

    value: Any
    error: str | None
    notes: list[str]
    file: Path | None


def run(task: Task, workspace: Path | None, folders: AllowedFolders, folder: Path) -> TaskResult:
    """Run a task, with its progress and its output in `folder`."""
    output, progress = folder / OUTPUT_FOLDER, _ProgressFile(folder / PROGRESS_FILE)
    warnings, logger = BufferingHandler(_MOST_NOTES), logging.getLogger("affkg")
    warnings.setLevel(logging.WARNING)
    logger.addHandler(warnings)
    value = error = file = None
    try:
        output.mkdir(parents=True)
        with KnowledgeBase(workspace, progress) as kb:
            value = json.loads(to_json(task(JobContext(kb, progress, folders, output))))
        file = _one_file(output)
    except Exception as fault:
        error = explain(fault).encode(errors="backslashreplace").decode()
    finally:
        logger.removeHandler(warnings)
    return TaskResult(value, error, [record.getMessage() for record in warnings.buffer], file)


def _one_file(output: Path) -> Path | None:
    """Return the folder's only file, or a zip archive of all that it holds."""
    made = list(output.iterdir())
    if len(made) == 1 and made[0].is_file():
        return made[0]
    return Path(shutil.make_archive(str(output.with_name("affkg")), "zip", output)) if made else None


class _ProgressFile:
    """A `Progress` that keeps the unfinished tasks in a file, outermost first."""

    def __init__(self, path: Path) -> None:
        self._path, self._written = path, 0.0
        self._tasks: dict[str, dict[str, object]] = {}

    def __call__(self, task: str, done: int, total: int) -> None:
        is_new = task not in self._tasks
        self._tasks[task] = {"task": task, "done": done, "total": total}
        names = list(self._tasks)
        shown = [self._tasks[name] for name in names[: names.index(task) + 1]]
        self._tasks = {str(row["task"]): row for row in (shown if done < total else shown[:-1])}
        if is_new or time.monotonic() - self._written > _PROGRESS_EVERY_S:
            self._written, draft = time.monotonic(), self._path.with_suffix(f".{time.monotonic_ns()}")
            draft.write_text(json.dumps(shown))
            draft.replace(self._path)


def call(context: JobContext, method: Callable[[KnowledgeBase], object]) -> object:
    """Call a method of the knowledge base whose other arguments are bound."""
    return method(context.kb)


def write(context: JobContext, method: Callable[..., object], name: str, keyword: str = "path") -> object:
    """`call` a method that also takes the path of a file to write."""
    return method(context.kb, **{keyword: context.output / name})


def inspect(context: JobContext, path: Path, options: ReadOptions) -> object:
    """Describe a recording."""
    return standalone.inspect(context.folders.recording(path, options.camera), options)


def extract(context: JobContext, path: Path, options: ExtractOptions, overlay: bool) -> object:
    """Return a recording's activity."""
    recording = context.folders.recording(path, options.read.camera)
    film = context.output / "overlay.mp4" if overlay else None
    return standalone.extract(recording, options, overlay=film, progress=context.progress)


def ingest(
    context: JobContext,
    paths: Sequence[Path],
    options: ExtractOptions,
    jobs: int | None,
    again: bool,
    overlay: bool,
) -> object:
    """Store inputs, and return what became of each. Raises `InputError` if all fail."""
    checked = [context.folders.recording(path, options.read.camera) for path in paths]
    films = context.output if overlay else None
    outcomes = context.kb.ingest(
        *checked, options=options, jobs=jobs, again=again, overlay=films, check=False
    )
    if all(outcome.error for outcome in outcomes):
        raise InputError(outcomes[0].error)
    return [
        {"path": source_text(each.path), "verdict": each.verdict, "stored": each.stored, "error": each.error}
        for each in outcomes
    ]


def train(context: JobContext, method: Callable[..., object], table: Path | None) -> object:
    """`call` the method that trains, with a table whose pictures are checked first."""
    return method(context.kb, table=table and context.folders.table(table))


def export_dataset(
    context: JobContext, method: Callable[..., object], query: str, values: dict[str, Any]
) -> object:
    """`call` the method that cuts a data set, once the recordings of the query's rows are checked."""
    from affkg.api.playing import check_segments

    check_segments(context.kb, context.folders, context.kb.answer(query, **values).rows)
    return method(context.kb, context.output / "dataset", query, values)
