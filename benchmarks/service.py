"""What HTTP adds to a catalogue query, and how long the page's requests take as the graph grows.

    python -m benchmarks.service [--videos 100] [--home FOLDER]

The server is a process of its own, on generated activities. With --home the graph is kept there.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlencode, urlsplit

import affkg
from benchmarks.archive import cost, generated, scratch_graph

RUNS = 100
QUERIES = {
    "objects": {"affordance": "can-contain", "limit": 20},
    "timeline": {"video": "chores-0"},
    "steps": {"video": "chores-0"},
}


def fetch(connection: HTTPConnection, token: str, path: str) -> object:
    connection.request("GET", f"/api/{path}", headers={"Authorization": f"Bearer {token}"})
    response = connection.getresponse()
    content = json.load(response)
    assert response.status == 200, content
    return content


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--videos", type=int, default=100)
    parser.add_argument("--home", type=Path)
    arguments = parser.parse_args()
    with scratch_graph(arguments.home) as (_, neo4j), affkg.connect(home := neo4j.home.parent) as kb:
        if missing := range(len(kb.query("videos")), arguments.videos):
            kb.ingest(*map(generated, missing))
            kb.learn()
        command = [sys.executable, "-m", "affkg.cli", "serve", "--port", "0", "--no-open"]
        variables = os.environ | {"AFFKG_HOME": str(home), "AFFKG_TOKEN": (token := os.urandom(16).hex())}
        with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as server:
            try:
                get = partial(
                    fetch, HTTPConnection(urlsplit(server.stdout.readline().split()[-1]).netloc), token
                )
                for name, values in QUERIES.items():
                    ways = (
                        partial(kb.answer, name, **values),
                        partial(get, f"queries/{name}?{urlencode(values)}"),
                    )
                    python, http = map(
                        median, zip(*(map(milliseconds, ways) for _ in range(RUNS)), strict=True)
                    )
                    print(
                        f"{name}: {python:.1f} ms in Python, {http:.1f} ms over HTTP: {http - python:+.1f} ms"
                    )
                for path in ("page/index", "page/videos/chores-0", "page/clusters"):
                    get(path)
                    spent = cost(partial(get, path), neo4j.start().pid)
                    print(
                        f"{path}: {1000 * spent.wall_s:.0f} ms, {1000 * spent.cpu_s:.0f} ms of CPU in Neo4j"
                    )
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
