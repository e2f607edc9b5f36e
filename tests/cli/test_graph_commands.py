import csv
import io
import json
import signal
import subprocess
import sys
import time

import pytest

from affkg.kg.store.videos import store
from tests.kg.activities import PUT_IN, STACK, activity, snapshot


def test_ingest_learn_query_and_remove(graph, affkg, tmp_path):
    activity(PUT_IN, "bin").save(tmp_path / "bin.json")
    said = affkg("ingest", tmp_path / "bin.json").stdout
    assert "0.3-3.9 s: picks up toy, puts it into bin" in said
    assert "toy: containable, holdable, supportable" in said
    assert "affkg learn" in affkg("query", "clusters").stderr
    assert "can-contain" in affkg("learn").stdout
    rows = json.loads(affkg("query", "objects", "--format", "json", "--affordance=can-contain").stdout)
    assert [(row["object"], row["start_s"]) for row in rows] == [("bin", 3.6)]
    assert " NI " in affkg("query", "timeline", "--gaps", "--video", "bin").stdout
    assert "1 unchanged" in affkg("ingest", tmp_path / "bin.json").stdout
    assert "now named crate" in affkg("label", "bin", "crate", "--video", "bin").stdout
    assert "Clusters: 1, at the cut 2." in affkg("learn", "--no-train", "--cut", "2").stdout
    assert "Removed video bin" in affkg("remove", "bin").stdout
    assert affkg("query", "videos", "--format", "json").stdout == "[]\n"
    assert "affkg ingest" in affkg("learn", status=1).stderr


def test_bad_inputs_are_reported_and_the_rest_stored(graph, affkg, tmp_path):
    activity(PUT_IN, "bin").save(tmp_path / "day/b.json")
    activity(STACK, "stack").save(tmp_path / "day/later/c.json")
    (tmp_path / "day/a.json").write_text('{"format": "affkg-activity/1", "vid')
    (tmp_path / "day/a.bag").write_bytes(b"")
    (tmp_path / "day/notes.json").write_text('{"camera": "D435"}')
    (tmp_path / "empty").mkdir()
    done = affkg("ingest", tmp_path / "missing.bag", tmp_path / "day", tmp_path / "empty", status=1)
    assert "2 added, 4 failed, 1 skipped." in done.stdout
    for fault in ("missing.bag: There is no such", "a.json is not valid JSON", "a.bag", "holds no recording"):
        assert fault in done.stderr
    assert graph.cypher("MATCH (v:Video) RETURN count(v) AS n") == [{"n": 2}]
    assert "not an activity file" in affkg("ingest", tmp_path / "day/notes.json", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ingest missing.bag", "no such file"),
        ("learn --cut 3", "from 0 to 2"),
        ("learn --cut best", "bic or aic"),
        ("learn --no-train --preset paper", "leave out --no-train"),
        ("label toy", "either a new name or --clear"),
        ("query object", "did you mean 'objects'"),
        ("query timeline bin", "has no parameter before it"),
        ("query timeline --video", "has no value"),
        ("query timeline --video a --video b", "given twice"),
        ("cypher --param x RETURN", "NAME=VALUE"),
    ],
)
def test_a_mistake_is_refused_before_a_server_is_started(affkg, tmp_path, arguments, message):
    assert message in affkg(*arguments.split(), status=1, AFFKG_HOME=tmp_path).stderr
    assert list(tmp_path.iterdir()) == []


def test_queries_are_listed_and_explained(affkg):
    assert "timeline" in [row["name"] for row in json.loads(affkg("query", "--format", "json").stdout)]
    assert "--affordance" in affkg("query", "objects", "--help").stdout


def test_text_stays_text_in_every_format(graph, affkg):
    text = '=cmd("a,b")\x1b[2J\n[red]é'

    def printed(style):
        statement = "RETURN $text AS text, -1 AS number, 0.0 / 0.0 AS nan"
        return affkg("cypher", statement, "--param", f"text={text}", "--format", style).stdout

    assert json.loads(printed("json")) == [{"text": text, "number": -1, "nan": None}]
    assert list(csv.reader(io.StringIO(printed("csv"))))[1][:2] == [f"'{text}", "-1"]
    assert r'=cmd("a,b")\x1b[2J\n[red]é' in printed("table")


def test_ctrl_c_in_a_transaction_ends_with_one_line_and_changes_nothing(graph, tmp_path):
    store(graph, activity(STACK))
    before = snapshot(graph)
    activity(PUT_IN).save(tmp_path / "bin.json")
    command = [sys.executable, "-m", "affkg.cli", "ingest", tmp_path / "bin.json"]
    waiting = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"
    with graph.writing():
        process = subprocess.Popen(
            command,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
        )
        try:
            while process.poll() is None and not graph.cypher(waiting):
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            error = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert (process.returncode, error.count("\n")) == (130, 1)
    assert error.startswith("Interrupted")
    assert snapshot(graph) == before


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"neo4j", "numpy", "rich.console"}),
        (["query", "videos"], {"numpy._core", "cv2"}),
        (["ingest", "."], {"affkg.kg.learn.descent", "sklearn", "transformers", "openvino"}),
    ],
)
def test_commands_load_only_what_they_use(graph, affkg, tmp_path, monkeypatch, arguments, unwanted):
    activity(PUT_IN).save(tmp_path / "bin.json")
    monkeypatch.chdir(tmp_path)
    log = affkg(*arguments, PYTHONPROFILEIMPORTTIME=1).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", *unwanted}
