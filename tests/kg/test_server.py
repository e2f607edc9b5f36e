"""The local server: its life, and what it may reach."""

import json
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import psutil
import pytest

from affkg.errors import DatabaseError
from affkg.kg.server.config import HOST, USUAL_PORTS, Ports, free_ports


def test_a_server_from_a_failed_start_through_a_crash_to_its_stop(affkg, tmp_path):
    def run(*arguments, **extra):
        return affkg(*arguments, AFFKG_HOME=tmp_path / "my wörkspace", LC_ALL="C", **extra)

    def status():
        return json.loads(run("db", "status", "--format", "json").stdout)[0]

    assert "stopped" in run("db", "status", status=3).stdout
    assert "Invalid maximum heap size" in run("db", "start", status=1, AFFKG_NEO4J_HEAP="lots").stderr
    with ExitStack() as stack:
        stack.callback(run, "db", "stop")
        taken = []
        for port in USUAL_PORTS:
            with suppress(OSError):  # another test's server may have it
                taken.append(stack.enter_context(socket.create_server((HOST, port))).getsockname()[1])
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda _: run("cypher", "--write", "CREATE (:Kept)"), range(2)))
        first = status()
        assert int(first["uri"].rpartition(":")[2]) not in taken

        psutil.Process(first["process"]).kill()
        assert run("cypher", "MATCH (n:Kept) RETURN count(n) AS n", "--format", "csv").stdout == "n\n2\n"
        second = psutil.Process(status()["process"])
        assert "Stopped" in run("db", "stop").stdout
        assert not second.is_running() or second.status() == psutil.STATUS_ZOMBIE
        assert "was not running" in run("db", "stop").stdout


def test_a_free_port_is_kept_and_a_taken_one_replaced():
    wanted = free_ports(Ports(0, 0))
    with socket.create_server((HOST, wanted.http)):
        found = free_ports(wanted)
    assert found.bolt == wanted.bolt
    assert found.http not in wanted


def test_it_listens_on_loopback_and_keeps_its_password_private(server):
    running = server.status()
    process = psutil.Process(running.pid)
    listening = [
        connection.laddr
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    ]
    assert {(ip.removeprefix("::ffff:"), port) for ip, port in listening} == {
        (HOST, p) for p in running.ports
    }
    assert stat.S_IMODE(server.password_file.stat().st_mode) == 0o600
    assert stat.S_IMODE(server.home.stat().st_mode) == 0o700
    assert server.password() not in f"{process.cmdline()} {process.environ()} {server.log_file.read_text()}"


def test_cypher_reads_the_import_folder_and_no_other_file_or_address(graph, server, tmp_path):
    def load(url):
        return graph.cypher("LOAD CSV FROM $url AS row RETURN row", {"url": url})

    for folder in (server.home / "import", tmp_path):
        (folder / "a.csv").write_text("1,2\n")
    assert load("file:///a.csv") == [{"row": ["1", "2"]}]
    for url in ((tmp_path / "a.csv").as_uri(), "file:///../password"):
        with pytest.raises(DatabaseError, match="Cannot load"):
            load(url)
    with pytest.raises(DatabaseError, match="blocked"):
        load(f"http://{HOST}:{server.status().ports.http}/")


def test_with_neo4j_uri_nothing_is_fetched_or_started(graph, server, affkg, tmp_path):
    variables = {
        "AFFKG_HOME": tmp_path / "home",
        "AFFKG_CACHE": tmp_path / "cache",
        "NEO4J_URI": graph.uri,
        "NEO4J_PASSWORD": server.password(),
    }
    assert affkg("cypher", "RETURN 1 AS n", "--format", "csv", **variables).stdout == "n\n1\n"
    assert graph.uri in affkg("db", "start", **variables).stdout
    affkg("db", "stop", **variables)
    assert list(tmp_path.iterdir()) == []
    for change, message in [
        ({"NEO4J_PASSWORD": "a-secret"}, "Correct NEO4J_USERNAME and NEO4J_PASSWORD"),
        ({"NEO4J_DATABASE": "other"}, "Correct NEO4J_DATABASE"),
        ({"NEO4J_URI": f"bolt://{HOST}:{free_ports(Ports(0, 0)).bolt}"}, "Check that it is running"),
        ({"NEO4J_URI": f"bolt://me:a-secret@{HOST}"}, "is not an address"),
        ({"NEO4J_URI": f"bolt://{HOST}:port"}, "is not an address"),
        ({"NEO4J_URI": HOST}, "is not an address"),
    ]:
        error = affkg("query", "videos", status=1, **variables | change).stderr
        assert message in error
        assert "a-secret" not in error
        assert error.count("\n") == 1
