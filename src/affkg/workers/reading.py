"""Reading a batch's inputs in order, here or with workers."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from affkg.errors import InputError
from affkg.ingest.inputs import is_activity_file
from affkg.ingest.options import ExtractOptions
from affkg.progress import Progress
from affkg.workers import cluster
from affkg.workers.local import LocalWorker, cores
from affkg.workers.pool import Worker, WorkerPool
from affkg.workers.task import ReadResult, read

MOST_JOBS = 4096


def check(jobs: int | None, ray: str | None) -> None:
    """Raise `InputError` for workers that cannot be had."""
    if jobs is not None and not 1 <= jobs <= MOST_JOBS:
        raise InputError(f"--jobs cannot be {jobs}. Give a number from 1 to {MOST_JOBS}.")
    if ray is not None:
        cluster.check(ray)


def reads(
    paths: Sequence[Path],
    options: ExtractOptions,
    progress: Progress,
    jobs: int | None,
    ray: str | None,
    overlays: Mapping[Path, Path],
) -> Generator[ReadResult]:
    """Yield what becomes of each input. Activity files are quick, and always read here."""
    recordings = [path for path in paths if not is_activity_file(path)]
    with ExitStack() as stack:
        workers: Sequence[Worker] = []
        if ray is not None and recordings:
            progress("Joining the cluster", 0, 0)
            workers = stack.enter_context(cluster.connected(ray, options.device, jobs))[: len(recordings)]
        elif (jobs or 1) > 1 and len(recordings) > 1:
            count = min(jobs or 1, len(recordings), cores())  # more would only take memory
            workers = [LocalWorker(cores() // count) for _ in range(count)]
        shared = set(recordings if workers else [])
        extracted = stack.enter_context(closing(WorkerPool(workers, options).read(recordings, overlays)))
        for path in paths:
            yield next(extracted) if path in shared else read(path, options, progress, overlays.get(path))
