import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from affkg import batch
from affkg.errors import InputError
from affkg.ingest.options import ExtractOptions
from affkg.ingest.read_options import ReadOptions
from affkg.kg.store.graph import connect
from affkg.workers import cluster
from affkg.workers.local import LocalWorker
from affkg.workers.pool import WorkerLostError, WorkerPool
from tests.kg.activities import PUT_IN, activity, snapshot

CUT = "--start", 1.6, "--end", 3.6
"""The part of each recording in which a hand picks something up."""


@pytest.fixture(scope="module")
def serial(server, workspace, recordings):
    """The graph of a serial run."""
    options = ExtractOptions(ReadOptions(start=1.6, end=3.6))
    with connect(workspace) as graph:
        graph.cypher("MATCH (n) DETACH DELETE n", write=True)
        assert [own.verdict for own in batch.ingest(graph, [recordings], options)] == ["added"] * 3
        assert graph.cypher("MATCH (:Entity)-[:AFFORDS]->({name: 'holdable'}) RETURN 1")
        return snapshot(graph)


@pytest.fixture
def ray_address(monkeypatch):
    pytest.importorskip("ray")
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        loopback_only = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
        own = {"RAY_TMPDIR": folder, "RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}
        for name, value in (loopback_only | own).items():
            monkeypatch.setenv(name, value)
        command = [sys.executable, Path(__file__).with_name("two_nodes.py")]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as nodes:
            address = nodes.stdout.readline().strip()
            assert address.startswith("127.0.0.1:")
            yield address


def workers(mark):
    """Return this test's own descendants whose command line has the mark."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            found += [process] * (mark in " ".join(process.cmdline()))
    return found


@contextmanager
def killing_one(mark):
    """Kill the first worker that has loaded a network, and so is in the middle of a recording."""
    killed, seen, over = [], set(), threading.Event()

    def watch():
        while not over.wait(0.1):
            for process in workers(mark):
                seen.add(process.pid)
                with suppress(psutil.Error, OSError):
                    if not killed and ".blob" in Path(f"/proc/{process.pid}/maps").read_text():
                        process.kill()
                        killed.append(process)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield seen
    finally:
        over.set()
        watcher.join()
    assert killed


@pytest.mark.slow
def test_processes_with_one_killed_give_the_serial_graph(serial, graph, recordings, affkg):
    with killing_one("affkg.workers.local") as seen:
        done = affkg("ingest", recordings, *CUT, "--jobs", 2, "--device", "cpu")
    assert "its worker died, and another takes it" in done.stderr
    assert "3 added" in done.stdout
    assert snapshot(graph) == serial
    assert len(seen) <= 3
    assert not any(map(psutil.pid_exists, seen))


@pytest.mark.slow
def test_two_ray_nodes_with_a_worker_killed_give_the_serial_graph(
    serial, graph, recordings, ray_address, affkg
):
    with killing_one("ray::Extractor") as seen:
        done = affkg("ingest", recordings, *CUT, "--ray", ray_address)
    assert "its worker died, and another takes it" in done.stderr
    assert "3 added" in done.stdout
    assert snapshot(graph) == serial
    assert len(seen) == 3  # a worker on each node, and one in place of the killed one


class Poisoned(LocalWorker):
    """Its process dies on an input named poison."""

    def call(self, function, *arguments):
        if arguments and arguments[0].stem == "poison":
            return super().call(os._exit, 7)
        return super().call(function, *arguments)


def test_a_recording_that_kills_every_worker_costs_only_itself(tmp_path):
    paths = [tmp_path / f"{name}.json" for name in ("a", "poison", "b", "gone")]
    for path in paths[:3]:
        activity(PUT_IN, path.stem).save(path)
    a, poison, b, gone = WorkerPool([Poisoned(1), Poisoned(1)], ExtractOptions()).read(paths)
    assert (a.activity.video.name, b.activity.video.name) == ("a", "b")
    assert "3 workers died on it: its process ended with status 7" in poison.error
    assert "same path on every machine" in gone.error


def test_workers_that_cannot_start_end_the_batch(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "no-python"))
    with pytest.raises(WorkerLostError, match=r"No worker is running.*no-python"):
        list(WorkerPool([LocalWorker(1)], ExtractOptions()).read([tmp_path]))


def test_places_follow_cores_memory_and_gpus():
    nodes = [
        {"NodeID": "plain", "Alive": True, "Resources": {"CPU": 8, "memory": 3 * cluster.WORKER_BYTES}},
        {"NodeID": "gpu", "Alive": True, "Resources": {"CPU": 6, "GPU": 1, "memory": 2**40}},
        {"NodeID": "head", "Alive": True, "Resources": {"memory": 2**40}},
        {"NodeID": "dead", "Alive": False, "Resources": {"CPU": 8, "memory": 2**40}},
    ]

    def placed(device, count=None):
        return sorted((str(own.node), own.gpu) for own in cluster.worker_slots(nodes, device, count))

    assert placed("auto") == [("gpu", False)] * 2 + [("gpu", True)] * 4 + [("plain", False)] * 3
    assert placed("auto", 2) == [("gpu", True)] * 2
    assert placed("cuda") == [("gpu", True)] * 4
    assert placed("cpu", 10) == [("None", False)] + [("gpu", False)] * 6 + [("plain", False)] * 3
    with pytest.raises(InputError, match="no node with a GPU"):
        cluster.worker_slots(nodes[:1], "cuda", None)


def test_workers_that_cannot_be_had_are_refused_at_once(affkg, tmp_path, monkeypatch):
    assert "--jobs cannot be 0" in affkg("ingest", tmp_path, "--jobs", 0, status=1).stderr
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        for address, message in [
            (f"127.0.0.1:{silent.getsockname()[1]}", "No Ray cluster"),
            ("local", "use --jobs"),
        ]:
            with pytest.raises(InputError, match=message):
                cluster.check(address)
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(InputError, match=r"pip install 'affkg\[ray\]'"):
        cluster.check("auto")
