"""One of each fault. `python -m benchmarks.faults` inflicts 200."""

import random
import sys

import pytest

from affkg.kg.store.graph import connect
from tests.kg.faults import JOBS, Bench

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="limits another process's files, as Linux can"
)


@pytest.fixture(scope="module")
def bench(server, workspace, tmp_path_factory):
    with connect(workspace) as graph:
        yield Bench(graph, server, tmp_path_factory.mktemp("faults"))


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
        ("neo4j_disk_fills", ["ingest"]),
        ("kill_neo4j", ["restore"]),
        ("kill_first_start", []),
    ],
)
def test_a_fault_leaves_no_damage(bench, fault, jobs):
    assert getattr(bench, fault)(random.Random(0), *jobs) in ("done", "undone")
