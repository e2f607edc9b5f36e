"""A worker in a process of this machine.

It is no `multiprocessing` pool: one death breaks all of such a pool, and it runs the caller's script again.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from affkg.ingest.options import ExtractOptions
from affkg.workers.pool import WorkerLostError
from affkg.workers.task import thread_limits


def cores() -> int:
    """Count the cores that this process may use."""
    return os.process_cpu_count() or 1


class LocalWorker:
    """A process whose libraries use so many threads, unless the environment says otherwise."""

    def __init__(self, threads: int) -> None:
        self._environment = thread_limits(threads) | dict(os.environ)
        self._environment["PYTHONPATH"] = os.pathsep.join(sys.path)
        self._process: subprocess.Popen[bytes] | None = None
        self._lock, self._closed = threading.Lock(), False

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            process = self._running()
            assert process.stdin and process.stdout
            pickle.dump((function, arguments), process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except Exception as error:  # an answer that is cut short fails in many ways
            raise WorkerLostError(self._reap() or str(error)) from error

    def adapt(self, options: ExtractOptions) -> ExtractOptions:
        return options

    def close(self) -> None:
        with self._lock:
            self._closed, process = True, self._process
        if process:
            process.kill()
            process.wait()

    def _running(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise WorkerLostError("it was stopped")
            # A session of its own keeps Ctrl-C from it: the batch ends it.
            self._process = self._process or subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=self._environment,
                start_new_session=True,
            )
            return self._process

    def _reap(self) -> str | None:
        process, self._process = self._process, None
        if process is None:
            return None
        with suppress(OSError), process:
            process.kill()
        status = process.wait()
        if status == -9:
            return "its process was killed, as happens when memory runs out"
        return f"its process ended with status {status}"


def _serve() -> None:
    """Answer calls until the batch's process closes the pipe or dies, even in the middle of a call."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not reach the pipe
    calls: SimpleQueue[tuple[Callable[..., Any], tuple[object, ...]]] = SimpleQueue()
    requests = os.fdopen(os.dup(0), "rb")

    def listen() -> None:
        try:
            while True:
                calls.put(pickle.load(requests))
        finally:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        function, arguments = calls.get()
        pickle.dump(function(*arguments), answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
