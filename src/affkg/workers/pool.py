"""Workers that share out recordings, are replaced when they die, and answer in the order asked."""

import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from pathlib import Path
from queue import PriorityQueue
from typing import Any, Protocol

from affkg.errors import AffkgError
from affkg.ingest.options import ExtractOptions
from affkg.workers.task import ReadResult, read_in_worker

log = logging.getLogger(__name__)

ATTEMPTS = 3
"""How many workers may die on one recording, or in a row as they start."""
_AHEAD = 16
"""How many recordings a worker may finish while an earlier, longer one keeps them from being stored."""
_START_TIMEOUT_S = 600
_STOP_TIMEOUT_S = 10


class WorkerLostError(AffkgError):
    """A worker died, or could not be started."""


class Worker(Protocol):
    """A place for one process, which keeps its networks loaded from one recording to the next."""

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Run a function there, starting a process if there is none. Raises `WorkerLostError`."""

    def adapt(self, options: ExtractOptions) -> ExtractOptions:
        """Return the options for this place's hardware."""

    def close(self) -> None:
        """End the process, from any thread, and start no other."""


@dataclass(order=True)
class _Job:
    index: int
    path: Path = field(compare=False)
    overlay: Path | None = field(default=None, compare=False)
    deaths: int = field(default=0, compare=False)
    result: Future[ReadResult] = field(default_factory=Future, compare=False)


_STOP = _Job(-1, Path())


class WorkerPool:
    """A thread for each worker hands it the earliest recording that is waiting."""

    def __init__(self, workers: Sequence[Worker], options: ExtractOptions) -> None:
        self._workers, self._options, self._folder = workers, options, Path.cwd()
        self._waiting: PriorityQueue[_Job] = PriorityQueue()
        self._ready: set[Worker] = set()
        self._closed = False
        self._fault = "none was given a core. Free some on the cluster"
        self._threads = [
            threading.Thread(target=self._serve, args=[worker], daemon=True) for worker in workers
        ]

    def read(
        self, paths: Sequence[Path], overlays: Mapping[Path, Path] | None = None
    ) -> Generator[ReadResult]:
        """Yield what becomes of each recording, in order. Raises `WorkerLostError` if no worker is left."""
        pending: deque[_Job] = deque()
        try:
            for thread in self._threads:
                thread.start()
            for index, path in enumerate(paths):
                pending.append(_Job(index, path, (overlays or {}).get(path)))
                self._waiting.put(pending[-1])
                if len(pending) > _AHEAD * len(self._workers):
                    yield self._result(pending.popleft())
            while pending:
                yield self._result(pending.popleft())
        finally:
            self._closed = True
            for _ in self._workers:
                self._waiting.put(_STOP)
            for worker in self._workers:
                worker.close()
            deadline = time.monotonic() + _STOP_TIMEOUT_S
            for thread in filter(threading.Thread.is_alive, self._threads):
                thread.join(deadline - time.monotonic())

    def _result(self, job: _Job) -> ReadResult:
        last_ready = time.monotonic()
        while not wait([job.result], timeout=0.5).done:
            last_ready = time.monotonic() if self._ready else last_ready
            if time.monotonic() - last_ready > _START_TIMEOUT_S or not any(
                thread.is_alive() for thread in self._threads
            ):
                raise WorkerLostError(f"No worker is running: {self._fault}. Then run this again to resume.")
        for warning in job.result.result().warnings:
            log.warning("%s", warning)
        return job.result.result()

    def _serve(self, worker: Worker) -> None:
        while self._started(worker) and (job := self._waiting.get()) is not _STOP:
            begun = False
            try:
                begun = bool(worker.call(os.getpid))  # one that died while idle is not this recording's fault
                job.result.set_result(
                    worker.call(
                        read_in_worker, job.path, worker.adapt(self._options), self._folder, job.overlay
                    )
                )
            except WorkerLostError as error:
                self._ready.discard(worker)
                job.deaths += begun
                self._retry(job, error)

    def _started(self, worker: Worker) -> bool:
        """Wait for a worker's process, so that a place with no machine any more holds no recording."""
        for _ in range(ATTEMPTS):
            if self._closed or worker in self._ready:
                break
            try:
                worker.call(os.getpid)
                self._ready.add(worker)
            except WorkerLostError as error:
                self._fault = str(error)
        if not (self._closed or worker in self._ready):
            log.warning("A worker could not be started: %s.", self._fault)
        return not self._closed and worker in self._ready

    def _retry(self, job: _Job, error: WorkerLostError) -> None:
        if job.deaths == ATTEMPTS:
            text = (
                f"{job.path}: {ATTEMPTS} workers died on it: {error}. Give fewer --jobs, or ingest it alone."
            )
            job.result.set_result(ReadResult(error=text))
        elif not self._closed:
            log.warning("%s: its worker died, and another takes it: %s.", job.path, error)
            self._waiting.put(job)
