"""Starting the Neo4j in a folder, so that a start that is cut short at any point can be made again."""

import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from affkg.errors import DatabaseError
from affkg.files import atomic_write
from affkg.kg.server import jars, web
from affkg.kg.server.config import ANY_PORTS, USUAL_PORTS, Ports, free_ports, java_options, neo4j_conf
from affkg.kg.server.java import find_java
from affkg.progress import Progress

if TYPE_CHECKING:
    from affkg.kg.server.local import LocalServer

_START_TIMEOUT_S = 300
_LEAST_FREE_BYTES = 32 * 2**20


class Launcher:
    """One start of a server. Making it fetches what is missing."""

    def __init__(self, server: LocalServer, progress: Progress) -> None:
        self._server, self._home = server, server.home
        if shutil.disk_usage(self._home).free < _LEAST_FREE_BYTES:  # Neo4j could not even log why it fails
            raise DatabaseError(
                f"The disk of {self._home} is full. Free some space and try again; finished work is kept."
            )
        self._first_start_file = self._home / "first-start"
        """Exists from before a database is created until it has answered for the first time."""
        self._java = [str(find_java(progress)), *java_options()]
        found = jars.fetch(jars.pinned(), progress)
        progress("Starting Neo4j", 0, 0)
        self._environment = {name: text for name, text in os.environ.items() if name != "NEO4J_PASSWORD"} | {
            "CLASSPATH": os.pathsep.join(map(str, [web.unpack_browser(self._home, found), *found])),
            "NEO4J_HOME": str(self._home),
            "NEO4J_CONF": str(self._home / "conf"),
        }
        # Java takes the encoding of file names from the locale, and in the C locale opens only ASCII paths.
        if sys.getfilesystemencoding() in ("utf-8", "ascii"):
            self._environment["LC_ALL"] = "C.UTF-8"

    def run(self) -> tuple[int, Ports]:
        """Return the server's process id and ports once it answers. Raises `DatabaseError`."""
        for folder in ("conf", "import"):
            (self._home / folder).mkdir(exist_ok=True)
        # Another program can take a port between our look and the server's, so there is a second try.
        for wanted in (USUAL_PORTS, ANY_PORTS):
            ports = free_ports(wanted)
            (self._home / "conf" / "neo4j.conf").write_text(neo4j_conf(ports), encoding="utf-8")
            if self._first_start_file.exists() or not (self._home / "data" / "databases").exists():
                self._initialise()
            if pid := self._serve():
                self._first_start_file.unlink(missing_ok=True)
                return pid, ports
            if "already in use" not in self._log():
                break
        raise self._failure()

    def _initialise(self) -> None:
        data, password_file = self._home / "data", self._server.password_file
        if (data / "databases").exists():
            # Neo4j cannot open what it has half created. It is kept, in case someone has put a graph there.
            data.rename(self._home / f"unfinished-{secrets.token_hex(4)}")
        self._first_start_file.touch()
        self._server.no_model_file.touch()
        if not password_file.exists():
            with atomic_write(password_file) as draft:
                draft.chmod(0o600)
                draft.write_text(secrets.token_hex(16) + "\n", encoding="utf-8")
        # In a file of arguments, the password stays out of the process list.
        arguments = self._home / "arguments"
        arguments.touch(mode=0o600)
        try:
            command = f"org.neo4j.cli.AdminTool dbms set-initial-password {self._server.password()}"
            arguments.write_text(command, encoding="utf-8")
            with self._running([f"@{arguments.name}"]) as process:
                if process.wait():
                    raise self._failure()
        finally:
            arguments.unlink()

    def _serve(self) -> int | None:
        """Return the server's process id once it answers, or None if it ends first."""
        with self._running([*self._server.arguments, f"--config-dir={self._home / 'conf'}"]) as process:
            deadline = time.monotonic() + _START_TIMEOUT_S
            while process.poll() is None:
                if " Started." in self._log():
                    return process.pid
                if time.monotonic() > deadline:
                    raise self._failure(f"it did not answer within {_START_TIMEOUT_S} s")
                time.sleep(0.1)
        return None

    @contextmanager
    def _running(self, arguments: list[str]) -> Iterator[subprocess.Popen[bytes]]:
        """Run Java apart from our terminal, and end it if the block fails or is interrupted."""
        with self._server.log_file.open("wb") as log:
            process = subprocess.Popen(
                [*self._java, *arguments],
                cwd=self._home,
                env=self._environment,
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
        return self._server.log_file.read_text(encoding="utf-8", errors="replace")

    def _failure(self, cause: str | None = None) -> DatabaseError:
        # Java first notes any options that it finds in the environment.
        log = re.sub(r"(?m)^(NOTE: )?Picked up .*\n", "", self._log())
        causes = (
            re.findall(r"Caused by: (.+)", log)[-1:] or re.findall(r"ERROR +(.+)", log) or log.splitlines()
        )
        cause = cause or (causes[0] if causes else "it ended without a message")
        return DatabaseError(
            f"Neo4j did not start: {cause.rstrip('.')}. Mend that and try again; see {self._server.log_file}."
        )
