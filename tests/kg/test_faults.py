"""One of each fault. `python -m benchmarks.faults` inflicts 200."""

import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from affkg.kg.store.graph import connect
from benchmarks.fault_injection.bench import JOBS, FaultBench

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="limits another process's files, as Linux can"
)


@pytest.fixture(scope="module")
def bench(server, workspace, tmp_path_factory):
    with connect(workspace) as graph:
        yield FaultBench(graph, server, tmp_path_factory.mktemp("faults"))


@pytest.mark.parametrize(
    ("fault", "jobs"),
    [
        *(("kill_affkg", [name]) for name in JOBS),
        ("server_goes_away", ["restore"]),
        ("two_at_once", ["ingest", "ingest"]),
        ("two_at_once", ["learn in batches", "ingest"]),
        ("wrong_password", ["ingest"]),
        ("old_server", ["remove"]),
        ("kill_download", []),
        ("backup_disk_fills", []),
        pytest.param("neo4j_disk_fills", ["ingest"], marks=pytest.mark.slow),
        pytest.param("kill_neo4j", ["restore"], marks=pytest.mark.slow),
        ("kill_first_start", []),
    ],
)
def test_a_fault_leaves_no_damage(bench, fault, jobs):
    assert getattr(bench, fault)(random.Random(0), *jobs) in ("done", "undone")


RESET_AFTER_HANDSHAKE = """
import errno, socket, sys
from affkg.cli.main import main

def once(self):
    del socket.socket.getpeername
    raise OSError(errno.ENOTCONN, "Transport endpoint is not connected")

socket.socket.getpeername = once
sys.argv = ["affkg", "cypher", "RETURN 42"]
main()
"""


def test_a_connection_that_is_reset_as_it_opens_is_made_again(graph):
    """The moment is too short for a relay to hit, so the socket gives the system's answer to it."""
    done = subprocess.run([sys.executable, "-c", RESET_AFTER_HANDSHAKE], capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()[-1:], done.stderr) == (0, ["42"], "")


def test_first_writers_may_create_the_same_index_at_once(graph):
    together = threading.Barrier(6)

    def write(connection):
        together.wait()
        connection.recover()

    for _ in range(8):
        graph.cypher("MATCH (n) DETACH DELETE n", write=True)
        for name in ("affkg_name", "affkg_videos", "affkg_opening"):
            graph.cypher(f"DROP INDEX {name} IF EXISTS", write=True)
        with ExitStack() as stack, ThreadPoolExecutor(6) as pool:
            list(pool.map(write, [stack.enter_context(connect()) for _ in range(6)]))
    assert graph.cypher("SHOW INDEXES YIELD name WHERE name = 'affkg_name' RETURN name")
