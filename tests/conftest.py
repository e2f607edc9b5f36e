"""One real Neo4j for all tests, and the installed command."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from filelock import FileLock

from affkg import ExtractOptions, ReadOptions, extract
from affkg.kg.server import launch
from affkg.kg.server.config import neo4j_conf
from affkg.kg.server.local import LocalServer
from affkg.kg.store.graph import connect
from affkg.renderer.bag import write_bag
from affkg.renderer.motion import STORED, Motion
from benchmarks.scoring import Truth

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
KEEP_PLANS = "dbms.cypher.min_replan_interval=1h\n"


@pytest.fixture(scope="session", autouse=True)
def workspace(tmp_path_factory):
    """A scratch `AFFKG_HOME` with no `NEO4J_*` set, so that no test can reach a developer's own graph."""
    home = tmp_path_factory.mktemp("workspace")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AFFKG_HOME", str(home))
        patch.setenv("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1")  # no server lives to repay full compiling
        # Each test empties the graph and fills it again, which would have every statement planned anew.
        patch.setattr(launch, "neo4j_conf", lambda ports: neo4j_conf(ports) + KEEP_PLANS)
        if "PYTEST_XDIST_WORKER" in os.environ:
            patch.setenv("AFFKG_THREADS", "1")  # the other process has the other core
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        yield home
    LocalServer(home).stop()


@pytest.fixture(scope="session")
def server(workspace):
    """The workspace's server, started on first use."""
    local = LocalServer(workspace)
    local.start()
    return local


@pytest.fixture
def graph(server, workspace):
    """A connection to that server, emptied."""
    with connect(workspace) as connection:
        connection.cypher("MATCH (n) DETACH DELETE n", write=True)
        yield connection


@pytest.fixture
def affkg():
    """Run the command in a process of its own, and check its exit status. Other keywords set variables."""

    def run(*arguments, status=0, **variables):
        done = subprocess.run(
            [sys.executable, "-m", "affkg.cli", *map(str, arguments)],
            env=os.environ | {name: str(value) for name, value in variables.items()},
            capture_output=True,
            text=True,
            check=False,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def clips():
    """The folder of real recordings."""
    if not (SHARED_DATA / "clips").is_dir():
        pytest.skip("the real recordings of ../shared/data/clips are not here")
    return SHARED_DATA / "clips"


@pytest.fixture
def extracted(clips, tmp_path_factory, worker_id):
    """Return the activity file of a real clip, which is extracted once for all tests and processes."""
    folder = (
        tmp_path_factory.getbasetemp() if worker_id == "master" else tmp_path_factory.getbasetemp().parent
    )

    def file(name):
        with FileLock(folder / f"{name}.lock"):
            if not (folder / f"{name}.json").exists():
                options = ExtractOptions(ReadOptions(fps=Truth.load(clips / name).fps))
                extract(clips / name, options).save(folder / f"{name}.json")
        return folder / f"{name}.json"

    return file


@pytest.fixture(scope="session")
def recordings(tmp_path_factory):
    """A folder of three small simulated recordings."""
    folder = tmp_path_factory.mktemp("recordings")
    for name, stored in [("a", "put-in"), ("b", "stack"), ("c", "robot-put-in")]:
        motion = Motion.load(STORED / f"simulated-{stored}.npz")
        step = round(motion.fps / 5)
        brief = replace(motion, poses=motion.poses[::step], viewpoints=motion.viewpoints[::step], fps=5.0)
        write_bag(brief, folder / f"{name}.bag", (240, 180))
    return folder
