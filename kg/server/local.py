"""The Neo4j process of a workspace. It outlives the command that starts it."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from affkg import settings
from affkg.errors import DatabaseError
from affkg.files import atomic_write
from affkg.kg.server.config import HOST, Ports
from affkg.progress import Progress, no_progress

USERNAME = "neo4j"
_STOP_TIMEOUT_S = 60
"""After this it is killed, which loses nothing: the next start replays its log."""


@dataclass(frozen=True)
class RunningServer:
    """A server that answers."""

    pid: int
    ports: Ports

    @property
    def uri(self) -> str:
        """The address for drivers."""
        return f"bolt://{HOST}:{self.ports.bolt}"

    @property
    def browser_url(self) -> str:
        """The address of Neo4j Browser, with the server's address filled in."""
        return f"http://{HOST}:{self.ports.http}/browser/?connectURL={self.uri}"


class LocalServer:
    """Controls the Neo4j in a workspace's `neo4j` folder; by default, in the user's workspace."""

    username = USERNAME

    def __init__(self, workspace: Path | None = None) -> None:
        self.home = (workspace or settings.workspace()).resolve() / "neo4j"
        self.password_file = self.home / "password"
        self.log_file = self.home / "console.log"
        self.no_model_file = self.home / "no-attribute-model"
        """Exists from the database's creation until `expect_model`."""
        self._ports_file = self.home / "ports.json"
        self.arguments = ["org.neo4j.server.CommunityEntryPoint", "--console-mode", f"--home-dir={self.home}"]

    def password(self) -> str:
        """Return the password that the first start generated."""
        try:
            return self.password_file.read_text(encoding="utf-8").strip()
        except OSError as error:
            raise DatabaseError(
                f"Cannot read {self.password_file}: {error.strerror}. Restore it, or set another AFFKG_HOME."
            ) from error

    def status(self) -> RunningServer | None:
        """Return the server if it is up. Starts nothing."""
        process = self._process()
        # The ports file exists only from the moment that the server answers.
        with suppress(FileNotFoundError, TypeError, ValueError):
            return process and RunningServer(process.pid, Ports(**json.loads(self._ports_file.read_bytes())))
        return None

    def may_hold_model(self) -> bool:
        """Say whether the graph may have a trained attribute model, without starting the server."""
        return (self.home / "data").exists() and not self.no_model_file.exists()

    def expect_model(self) -> None:
        """Make `may_hold_model` true. Call it before anything that may store an attribute model."""
        if self.no_model_file.exists():
            self.no_model_file.unlink(missing_ok=True)

    def start(self, progress: Progress = no_progress) -> RunningServer:
        """Return the server, after fetching and starting it if it is not up. Raises `DatabaseError`."""
        if running := self.status():
            return running
        with self._exclusive():
            return self.status() or self._start(progress)

    def stop(self) -> bool:
        """Stop the server and wait until it has gone. Tell whether there was one."""
        if not self.home.is_dir():
            return self._stop()
        with self._exclusive():
            return self._stop()

    def kill(self, running: RunningServer) -> None:
        """End a server that can no longer stop in good order, unless another has taken its place."""
        with self._exclusive():
            if self.status() == running:
                self._stop(timeout_s=0)

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        from filelock import FileLock

        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.home / "control.lock"):
                yield
        except OSError as error:
            raise DatabaseError(
                f"Cannot run Neo4j in {self.home}: {error}. Set AFFKG_HOME to a writable place with room."
            ) from error

    def _process(self) -> psutil.Process | None:
        """Find the server by its arguments, which cannot go stale as a stored process id can."""
        user = psutil.Process().username()
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if set(self.arguments) <= set(process.cmdline()) and process.username() == user:
                    return process
        return None

    def _stop(self, timeout_s: float = _STOP_TIMEOUT_S) -> bool:
        process = self._process()
        with suppress(FileNotFoundError, NotADirectoryError):
            self._ports_file.unlink()
        if process is None:
            return False
        with suppress(psutil.NoSuchProcess):
            process.terminate()
            deadline = time.monotonic() + timeout_s
            while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.05)
        return True

    def _start(self, progress: Progress) -> RunningServer:
        from affkg.kg.server.launch import Launcher

        self._stop()  # a server whose starter was killed
        pid, ports = Launcher(self, progress).run()
        with atomic_write(self._ports_file) as draft:
            draft.write_text(json.dumps(ports._asdict()), encoding="utf-8")
        return RunningServer(pid, ports)
