"""Faults to inflict on real commands and a real Neo4j. Each raises `AssertionError` if it leaves damage."""

import hashlib
import multiprocessing
import os
import resource
import socket
import sys
import tempfile
import threading
import time
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest.mock import patch

import psutil

from affkg.kg.backup.restoring import restore
from affkg.kg.backup.saving import backup
from affkg.kg.learn import job
from affkg.kg.server.config import HOST, USUAL_PORTS
from affkg.kg.server.jars import Jar, fetch
from affkg.kg.server.local import LocalServer
from affkg.kg.store.graph import connect
from affkg.kg.store.names import annotate
from affkg.kg.store.videos import store
from benchmarks.activities import PUT_IN, STACK, activity, chores
from benchmarks.fault_injection.relay import Relay
from benchmarks.fault_injection.state import everything

JOBS = {
    "ingest": "ingest new.json",
    "replace": "ingest again.json",
    "learn": "learn --seed 1 --cut 0",
    "learn in batches": "learn --seed 2 --cut 2",
    "remove": "remove bin",
    "restore": "db restore other.backup --replace",
}
_TIMEOUT_S = 900
# Forking from a process that has loaded these spares each command a second or two.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        "affkg.cli.main",
        "affkg.batch",
        "affkg.kg.learn.job",
        "affkg.kg.learn.training",
        "affkg.kg.backup.restoring",
    ]
)


def _main(words, folder, variables, log, largest_file):
    from affkg.cli.main import main

    os.chdir(folder)
    os.environ.update(variables)
    for stream in (1, 2):
        os.dup2(os.open(f"{log}.{stream}", os.O_WRONLY | os.O_CREAT), stream)
    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    if words == JOBS["learn in batches"]:
        job.LARGEST_COMMIT = 0
    sys.argv = ["affkg", *words.split()]
    main()


def _fetch(jars, variables):
    with patch.dict(os.environ, variables):
        return [path.read_bytes() for path in fetch(jars)]


class Command:
    """The command line, in a process of its own."""

    def __init__(self, server, folder, words, largest_file=None, **variables):
        self._log = Path(tempfile.mkdtemp(dir=folder), "log")
        variables = {"AFFKG_HOME": str(server.home.parent)} | variables
        self._secrets = {server.password(), variables.get("NEO4J_PASSWORD")} - {None}
        self.process = _PROCESSES.Process(
            target=_main, args=(words, folder, variables, self._log, largest_file)
        )
        self.process.start()

    def end(self):
        """Return the exit status, and all that it printed. A failure is one line with no password."""
        self.process.join(_TIMEOUT_S)
        status = self.process.exitcode
        self.process.kill()
        assert status is not None, "it hangs"
        said = "".join(path.read_text() for path in sorted(self._log.parent.iterdir()))
        assert not any(secret in said for secret in ("Traceback", "<CONNECTION>", *self._secrets)), said
        assert status <= 0 or said.splitlines()[-1].startswith("Error: "), said
        return status, said


class FaultBench:
    """A learned graph with labels and a robot's nodes, and what each job makes of it when left in peace."""

    def __init__(self, graph, server, folder):
        self.graph, self.server, self.folder = graph, server, folder
        graph.cypher("MATCH (n) DETACH DELETE n", write=True)
        store(graph, activity(STACK, "stack"))
        backup(graph, folder / "other.backup")
        store(graph, activity(PUT_IN, "bin", digest="d"))
        job.learn(graph)
        graph.cypher("CREATE (:Object {id: 7}), (:Video {name: 'bin'})-[:HAS_ENTITY]->(:Entity)", write=True)
        annotate(graph, "toy", "duck", node="Object:id=7", affords=["floats"])
        chores(0, moves=2).save(folder / "new.json")
        activity(PUT_IN[1:], "bin", digest="d").save(folder / "again.json")
        backup(graph, folder / "start.backup")
        self.start, self._references = everything(graph), {}

    def reference(self, *names):
        """Return the graph that some jobs give in turn, and how many sends the last of them takes."""
        if names not in self._references:
            for name in names:
                with Relay(self.server) as relay:
                    status, said = self._through(relay, name).end()
                assert status == 0, said
            self._references[names] = everything(self.graph), relay.sends
            self.expect(self._references[names][0])
        return self._references[names]

    def expect(self, *allowed):
        """Check that the graph is one of these and can be written, and then go back to the start."""
        self.graph.recover()
        found = everything(self.graph)
        if found != self.start:
            restore(self.graph, self.folder / "start.backup", replace=True)
        assert found in allowed, "the graph is neither as it was nor as the job leaves it"
        return "undone" if found == self.start else "done"

    def _through(self, relay, name, **variables):
        login = {"NEO4J_URI": relay.uri, "NEO4J_PASSWORD": self.server.password()}
        return Command(self.server, self.folder, JOBS[name], **login | variables)

    def _struck(self, rng, name, strike):
        (done, sends), command = self.reference(name), Future()
        with Relay(self.server, rng.randint(1, sends), lambda: strike(relay, command.result())) as relay:
            command.set_result(self._through(relay, name))
            status, _ = command.result().end()
        return self.expect(done) if status == 0 else self.expect(self.start, done)

    def kill_affkg(self, rng, name):
        return self._struck(rng, name, lambda relay, command: command.process.kill())

    def server_goes_away(self, rng, name):
        def strike(relay, command):
            relay.port, port = None, relay.port
            relay.cut()
            time.sleep(0.2)
            relay.port = port

        return self._struck(rng, name, strike)

    def kill_neo4j(self, rng, name):
        """It leaves its locks and its ports' file behind, and another program then takes its port."""

        def strike(relay, command):
            psutil.Process(self.server.status().pid).kill()
            while self.server.status():
                time.sleep(0.02)
            with ExitStack() as stack:
                with suppress(OSError):
                    stack.enter_context(socket.create_server((HOST, USUAL_PORTS.bolt)))
                relay.port = None
                relay.cut()
                relay.port = self.server.start().ports.bolt

        return self._struck(rng, name, strike)

    def neo4j_disk_fills(self, rng, name):
        """From a point of the job on, no file of the server's may grow."""
        done, sends = self.reference(name)
        process = psutil.Process(self.server.status().pid)
        limits = process.rlimit(resource.RLIMIT_FSIZE)

        def strike():
            process.rlimit(resource.RLIMIT_FSIZE, (0, limits[1]))

        try:
            with Relay(self.server, rng.randint(1, sends // 2), strike) as relay:
                status, said = self._through(relay, name).end()
        finally:
            process.rlimit(resource.RLIMIT_FSIZE, limits)
        assert status == 1, said
        assert "lack of space" in said, said
        return self.expect(self.start, done)

    def backup_disk_fills(self, rng):
        earlier = (self.folder / "other.backup").read_bytes()
        room = rng.randint(1000, (self.folder / "start.backup").stat().st_size // 2)
        status, said = Command(self.server, self.folder, "db backup other.backup --replace", room).end()
        assert (status, "free space" in said) == (1, True), said
        assert (self.folder / "other.backup").read_bytes() == earlier
        assert not list(self.folder.glob(".*partial*"))
        return self.expect(self.start)

    def two_at_once(self, rng, first, second):
        """The second starts at some point of the first. They give what they would in either order."""
        orders = [(first,)] if first == second else [(first, second), (second, first)]
        allowed = [self.reference(*order)[0] for order in orders]
        others = []
        at = rng.randint(1, self.reference(first)[1] // 2)
        with Relay(
            self.server, at, lambda: others.append(Command(self.server, self.folder, JOBS[second]))
        ) as relay:
            ends = [self._through(relay, first).end(), others[0].end()]
        assert [status for status, _ in ends] == [0, 0], ends
        return self.expect(*allowed)

    def wrong_password(self, rng, name):
        wrong = f"secret-{rng.random()}"
        with Relay(self.server) as relay:
            status, said = self._through(relay, name, NEO4J_PASSWORD=wrong).end()
        assert (status, said.count("\n"), "refused the login" in said) == (1, 1, True), said
        connect(self.server.home.parent).close()  # three failures in a row would lock the user out
        for log in [self.server.log_file, *self.server.home.glob("logs/*.log")]:
            assert not any(secret.encode() in log.read_bytes() for secret in (wrong, self.server.password()))
        return self.expect(self.start)

    def old_server(self, rng, name):
        with Relay(
            self.server, disguise=(b"Neo4j/5.26", rng.choice([b"Neo4j/4.40", b"Neo4j/5.25"]))
        ) as relay:
            status, said = self._through(relay, name).end()
        assert (status, said.count("\n"), "5.26 or newer" in said) == (1, 1, True), said
        return self.expect(self.start)

    def kill_download(self, rng):
        """A mirror on this machine sends a part of one jar, and then the download is killed."""
        contents = {f"part{number}": rng.randbytes(50_000) for number in range(6)}
        jars = [
            Jar(hashlib.sha256(content).hexdigest(), "org.example", name, "1")
            for name, content in contents.items()
        ]
        fatal = [rng.choice(jars).filename]

        class Mirror(BaseHTTPRequestHandler):
            def do_GET(self):
                filename = self.path.rpartition("/")[2]
                content = contents[filename.partition("-")[0]]
                if filename.endswith(".sha1"):
                    content = hashlib.sha1(content).hexdigest().encode()
                with suppress(OSError):
                    self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n" % len(content))
                    self.wfile.write(content[:30_000])
                    if filename in fatal:
                        fatal.clear()
                        first.kill()
                    self.wfile.write(content[30_000:])

        with ThreadingHTTPServer((HOST, 0), Mirror) as mirror:
            threading.Thread(target=mirror.serve_forever, args=(0.01,), daemon=True).start()
            variables = {
                "AFFKG_CACHE": tempfile.mkdtemp(dir=self.folder),
                "AFFKG_MAVEN_URL": f"http://{HOST}:{mirror.server_port}",
            }
            first = _PROCESSES.Process(target=_fetch, args=(jars, variables))
            first.start()
            first.join(_TIMEOUT_S)
            try:
                assert first.exitcode < 0
                assert _fetch(jars, variables) == list(contents.values())
            finally:
                mirror.shutdown()
        return "undone"

    def kill_first_start(self, rng):
        """affkg and Java are killed as some file appears, and then two commands start the server at once."""
        server = LocalServer(Path(tempfile.mkdtemp(dir=self.folder)))
        home = {"AFFKG_HOME": str(server.home.parent)}
        sign = server.home / rng.choice(
            ["data/databases/system/neostore", "data/transactions/system", "arguments"]
        )
        try:
            first = Command(self.server, self.folder, "db start", **home)
            while not sign.exists() and first.process.is_alive():
                time.sleep(0.005)
            starter = psutil.Process(first.process.pid)
            for process in [starter, *starter.children()]:
                process.kill()
            ends = [
                command.end()
                for command in [
                    Command(self.server, self.folder, "ingest new.json", **home) for _ in range(2)
                ]
            ]
            assert [status for status, _ in ends] == [0, 0], ends
            assert sorted("1 added" in said for _, said in ends) == [False, True], ends
        finally:
            server.stop()
        return "done"
