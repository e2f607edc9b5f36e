"""The Neo4j process of a workspace. It outlives the command that starts it."""

import json
import os
import re
import secrets
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from affkg import settings
from affkg.errors import DatabaseError
from affkg.files import replacing
from affkg.kg.server.config import ANY_PORTS, HOST, USUAL_PORTS, Ports, free_ports, java_options, neo4j_conf
from affkg.progress import Progress, silent

USERNAME = "neo4j"
_PATIENCE_S = 300


@dataclass(frozen=True)
class Running:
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

    def __init__(self, workspace: Path | None = None) -> None:
        self.home = (workspace or settings.workspace()).resolve() / "neo4j"
        self.password_file = self.home / "password"
        self.log_file = self.home / "console.log"
        self._ports_file = self.home / "ports.json"
        self._home_argument = f"--home-dir={self.home}"

    def password(self) -> str:
        """Return the password that the first start generated."""
        try:
            return self.password_file.read_text(encoding="utf-8").strip()
        except OSError as error:
            raise DatabaseError(
                f"Cannot read {self.password_file}: {error.strerror}. Restore it, or set another AFFKG_HOME."
            ) from error

    def status(self) -> Running | None:
        """Return the server if it is up. Starts nothing."""
        process = self._process()
        # The ports file exists only from the moment that the server answers.
        with suppress(FileNotFoundError, ValueError):
            return process and Running(process.pid, Ports(**json.loads(self._ports_file.read_bytes())))
        return None

    def start(self, progress: Progress = silent) -> Running:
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

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        from filelock import FileLock

        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.home / "control.lock"):
                yield
        except OSError as error:
            raise DatabaseError(
                f"Cannot run Neo4j in {self.home}: {error}. Set AFFKG_HOME to a writable folder."
            ) from error

    def _process(self) -> psutil.Process | None:
        """Find the server by its arguments, which cannot go stale as a stored process id can."""
        user = psutil.Process().username()
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if self._home_argument in process.cmdline() and process.username() == user:
                    return process
        return None

    def _stop(self) -> bool:
        process = self._process()
        with suppress(FileNotFoundError, NotADirectoryError):
            self._ports_file.unlink()
        if process is None:
            return False
        with suppress(psutil.NoSuchProcess):
            process.terminate()
            deadline = time.monotonic() + _PATIENCE_S
            while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.05)
        return True

    def _start(self, progress: Progress) -> Running:
        from affkg.kg.server import jars
        from affkg.kg.server.java import find_java

        self._stop()  # a server whose starter was killed
        java = [str(find_java(progress)), *java_options()]
        environment = os.environ | {
            "CLASSPATH": os.pathsep.join(map(str, jars.fetch(jars.pinned(), progress))),
            "NEO4J_HOME": str(self.home),
            "NEO4J_CONF": str(self.home / "conf"),
        }
        progress("Starting Neo4j", 0, 0)
        for folder in ("conf", "import"):
            (self.home / folder).mkdir(exist_ok=True)
        # Another program can take a port between our look and the server's, so there is a second try.
        for wanted in (USUAL_PORTS, ANY_PORTS):
            ports = free_ports(wanted)
            (self.home / "conf" / "neo4j.conf").write_text(neo4j_conf(ports), encoding="utf-8")
            if not self.password_file.exists() and not (self.home / "data" / "databases").exists():
                self._set_password(java, environment)
            if pid := self._launch(java, environment):
                with replacing(self._ports_file) as draft:
                    draft.write_text(json.dumps(ports._asdict()), encoding="utf-8")
                return Running(pid, ports)
            if "already in use" not in self._log():
                break
        raise self._failure()

    def _set_password(self, java: list[str], environment: dict[str, str]) -> None:
        password = secrets.token_hex(16)
        # In a file of arguments, the password stays out of the process list.
        arguments = self.home / "arguments"
        arguments.touch(mode=0o600)
        try:
            arguments.write_text(f"org.neo4j.cli.AdminTool dbms set-initial-password {password}", "utf-8")
            with self._java([*java, f"@{arguments.name}"], environment) as process:
                if process.wait():
                    raise self._failure()
        finally:
            arguments.unlink()
        with replacing(self.password_file) as draft:
            draft.chmod(0o600)
            draft.write_text(password + "\n", encoding="utf-8")

    def _launch(self, java: list[str], environment: dict[str, str]) -> int | None:
        """Return the server's process id once it answers, or None if it ends first."""
        server = ["org.neo4j.server.CommunityEntryPoint", "--console-mode", self._home_argument]
        with self._java([*java, *server, f"--config-dir={self.home / 'conf'}"], environment) as process:
            deadline = time.monotonic() + _PATIENCE_S
            while process.poll() is None:
                if " Started." in self._log():
                    return process.pid
                if time.monotonic() > deadline:
                    raise self._failure(f"it did not answer within {_PATIENCE_S} s")
                time.sleep(0.1)
        return None

    @contextmanager
    def _java(self, command: list[str], environment: dict[str, str]) -> Iterator[subprocess.Popen[bytes]]:
        """Run Java apart from our terminal, and end it if the block fails or is interrupted."""
        with self.log_file.open("wb") as log:
            process = subprocess.Popen(
                command,
                cwd=self.home,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            yield process
        except BaseException:
            process.kill()
            process.wait()
            raise

    def _log(self) -> str:
        return self.log_file.read_text(encoding="utf-8", errors="replace")

    def _failure(self, cause: str | None = None) -> DatabaseError:
        log = self._log()
        causes = (
            re.findall(r"Caused by: (.+)", log)[-1:] or re.findall(r"ERROR +(.+)", log) or log.splitlines()
        )
        cause = cause or (causes[0] if causes else "it ended without a message")
        return DatabaseError(
            f"Neo4j did not start: {cause.rstrip('.')}. Mend that and try again; see {self.log_file}."
        )
