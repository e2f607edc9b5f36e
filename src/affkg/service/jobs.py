"""Long work, in processes of its own.

Cancelling kills the process. Neo4j then rolls back its transaction, as after any other interruption.
"""

import json
import secrets
import shutil
import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Literal

from filelock import FileLock, Timeout

from affkg.api.folders import AllowedFolders
from affkg.errors import LimitError
from affkg.service import tasks
from affkg.service.replies import NotFoundError
from affkg.workers.local import LocalWorker, cores
from affkg.workers.pool import WorkerLostError

MOST_JOBS = 100
"""So many may wait, and so many finished ones are kept with their files."""
_IDLE_S = 300
"""A process keeps its networks, some 2 GB, for this long in case another job comes."""

Queue = Literal["batch", "interactive"]
"""Each runs its jobs in order, so that a click need not wait for a night's ingest."""


@dataclass(frozen=True)
class TaskProgress:
    """How far a part of a job has come. A total of 0 is not known."""

    task: str
    done: int
    total: int


@dataclass(frozen=True)
class Job:
    """Long work. Once it is `done`, `result` is what the Python API returns, and `file` can be fetched."""

    id: str
    kind: str
    title: str
    created: datetime
    state: Literal["queued", "running", "done", "failed", "cancelled"] = "queued"
    progress: list[TaskProgress] = field(default_factory=list)
    result: Any = None
    error: str | None = None
    notes: list[str] = field(default_factory=list)
    file: str | None = None

    @property
    def is_over(self) -> bool:
        """Whether it has ended in any way."""
        return self.state not in ("queued", "running")


class JobRunner:
    """The jobs of one run of the server. Their files are in a new folder under `parent`."""

    def __init__(self, workspace: Path | None, folders: AllowedFolders, parent: Path) -> None:
        self._workspace, self._folders = workspace, folders
        _remove_abandoned(parent)
        self._folder = parent / secrets.token_hex(8)
        self._in_use = FileLock(self._folder / "lock", thread_local=False)
        self._in_use.acquire()
        self._jobs: dict[str, Job] = {}
        self._files: dict[str, Path] = {}
        self._workers: dict[str, LocalWorker] = {}
        """Of the running jobs."""
        self._queues: dict[Queue, SimpleQueue[tuple[str, tasks.Task] | None]] = {}
        self._lock = threading.RLock()

    def submit(self, kind: str, title: str, task: tasks.Task, queue: Queue = "batch") -> Job:
        """Queue a task, which must be picklable. Raises `LimitError` if too many wait."""
        with self._lock:
            finished = [job.id for job in self._jobs.values() if job.is_over]
            if len(self._jobs) - len(finished) >= MOST_JOBS:
                raise LimitError(f"{MOST_JOBS} jobs are waiting, which is the limit. Wait, or cancel some.")
            for id_ in finished[:-MOST_JOBS]:
                del self._jobs[id_]
                self._files.pop(id_, None)
                shutil.rmtree(self._folder / id_, ignore_errors=True)
            job = Job(secrets.token_hex(8), kind, title, datetime.now(UTC))
            self._jobs[job.id] = job
            if queue not in self._queues:
                self._queues[queue] = SimpleQueue()
                threading.Thread(target=self._work, args=[queue], daemon=True).start()
            self._queues[queue].put((job.id, task))
            return job

    def get(self, id_: str) -> Job:
        """Return a job as it is now."""
        if not (job := self._jobs.get(id_)):
            raise NotFoundError(
                f"There is no job {id_!r:.40}. The last {MOST_JOBS} are kept until a restart."
            )
        with suppress(FileNotFoundError):
            if job.state == "running":
                rows = json.loads((self._folder / id_ / tasks.PROGRESS_FILE).read_bytes())
                return replace(job, progress=[TaskProgress(**row) for row in rows])
        return job

    def all(self) -> list[Job]:
        """Return the jobs, newest first."""
        with self._lock:
            return [self.get(id_) for id_ in reversed(self._jobs)]

    def file(self, id_: str) -> Path:
        """Return what a job has written."""
        if not (file := self._files.get(self.get(id_).id)):
            raise NotFoundError(f"The job {id_} has no file. Wait until it is done, and names one.")
        return file

    def cancel(self, id_: str) -> Job:
        """End a job, and return once its process is gone. One that is over stays as it is."""
        with self._lock:
            if not self.get(id_).is_over:
                self._jobs[id_] = replace(self._jobs[id_], state="cancelled")
                if worker := self._workers.pop(id_, None):
                    worker.close()
            return self._jobs[id_]

    def close(self) -> None:
        """Cancel all jobs, and delete their files."""
        with self._lock:
            for id_ in self._jobs:
                self.cancel(id_)
            for queue in self._queues.values():
                queue.put(None)
        self._in_use.release()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _work(self, queue: Queue) -> None:
        worker = LocalWorker(cores())
        while True:
            try:
                if not (entry := self._queues[queue].get(timeout=_IDLE_S)):
                    return worker.close()
                if self._run(worker, *entry):
                    continue
            except Empty:
                pass
            worker.close()
            worker = LocalWorker(cores())

    def _run(self, worker: LocalWorker, id_: str, task: tasks.Task) -> bool:
        """Return whether the worker can take another job."""
        with self._lock:
            if id_ not in self._jobs or self._jobs[id_].is_over:
                return True
            self._jobs[id_], self._workers[id_] = replace(self._jobs[id_], state="running"), worker
        try:
            result = worker.call(tasks.run, task, self._workspace, self._folders, self._folder / id_)
        except WorkerLostError as error:
            result = tasks.TaskResult(None, f"The job stopped: {error}. Finished work is kept.", [], None)
        with self._lock:
            if not self._workers.pop(id_, None):
                shutil.rmtree(self._folder / id_, ignore_errors=True)
                return False
            if result.file:
                self._files[id_] = result.file
            self._jobs[id_] = replace(
                self._jobs[id_], state="failed" if result.error else "done", result=result.value,
                error=result.error, notes=result.notes, file=result.file and result.file.name
            )  # fmt: skip
            return True


def _remove_abandoned(parent: Path) -> None:
    """Delete the files of servers that were killed."""
    for lock in parent.glob("*/lock"):
        with suppress(Timeout), FileLock(lock, blocking=False):
            shutil.rmtree(lock.parent, ignore_errors=True)
