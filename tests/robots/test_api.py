import inspect
import re
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from operator import attrgetter
from pathlib import Path

import pytest
import typer

import affkg
from affkg.cli.main import app
from tests.kg.activities import PUT_IN, STACK, activity, snapshot

EXAMPLES = Path(__file__).parents[2] / "examples"
ELSEWHERE = {
    "demo": "run_demo",
    "download": "download",
    "extract": "extract",
    "inspect": "inspect",
    "serve": "WebServer",
    "mcp": "serve_mcp",
    "dataset": "KnowledgeBase.export_dataset",
    "correct merge": "KnowledgeBase.merge_entities",
    "correct delete": "KnowledgeBase.delete_entities",
    "correct list": "KnowledgeBase.corrections",
    "correct undo": "KnowledgeBase.undo_correction",
    "correct observed": "KnowledgeBase.observed_activity",
    "db start": "LocalServer.start",
    "db stop": "LocalServer.stop",
    "db status": "LocalServer.status",
}
"""The commands that are not methods of the same name."""
OTHERWISE = {
    "demo": {"stop"},  # LocalServer.stop
    "learn": {"train"},  # recut
    "label": {"clear"},  # forget=["name"]
    "query": {"explain"},  # queries
    "cypher": {"param"},  # keywords
    "categories": {"update", "models"},  # update_categories
    "correct add-object": {"at"},  # time_s
    "correct change-episode": {"target"},  # object
    "dataset": {"cypher"},  # rows
    "serve": {"open_page"},  # WebServer.open_page
    "report": {"output"},  # path
}
"""The flags that Python has in another form."""


def commands(group, prefix=""):
    for name, command in group.commands.items():
        yield from (
            commands(command, f"{name} ") if hasattr(command, "commands") else [(prefix + name, command)]
        )


@pytest.mark.parametrize(("name", "command"), list(commands(typer.main.get_command(app))))
def test_every_command_and_flag_has_a_counterpart(name, command):
    function = attrgetter(ELSEWHERE.get(name, f"KnowledgeBase.{name.split()[-1].replace('-', '_')}"))(affkg)
    taken = set(inspect.signature(function).parameters)
    if "options" in taken:
        taken |= {
            own.name
            for options in (affkg.ExtractOptions, affkg.ReadOptions, affkg.ServeOptions, affkg.AgentOptions)
            for own in fields(options)
        }
    flags = {own.name for own in command.params if own.param_type_name == "option"} - {"style", "as_json"}
    missing = {flag for flag in flags if not taken & {flag, f"{flag}s", f"{flag}es", f"{flag}_s"}}
    assert missing == OTHERWISE.get(name, set())


def test_the_import_is_light_and_every_name_is_there():
    code = "import sys, affkg; print(*sys.modules); affkg.connect; print(*sys.modules)"
    bare, connecting = (
        set(line.split())
        for line in subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    )
    assert not bare & {"neo4j", "numpy", "pydantic", "typer"}
    assert not connecting & {"cv2", "torch", "scipy", "openvino", "rdflib", "ray"}
    assert all(getattr(affkg, name).__name__ == name for name in affkg.__all__)
    assert not hasattr(affkg, "conect")


def test_a_failed_input_is_raised_after_the_rest_are_stored(graph, tmp_path):
    activity(PUT_IN).save(tmp_path / "good.json")
    (tmp_path / "labels.csv").write_text("video,object,affordance\nclip,bin,can-contain\n")
    with affkg.connect() as kb:
        with pytest.raises(affkg.AffkgError, match=r"1 of 3 inputs failed.*missing"):
            kb.ingest("missing.bag", str(tmp_path / "good.json"), activity(STACK, "stack"))
        assert [own.verdict for own in kb.ingest("missing.bag", check=False)] == ["failed"]
        assert [own.video.name for own in kb.activities(["stack"])] == ["stack"]
        assert kb.learn().graphlets == kb.recut(2).graphlets > 0
        assert kb.evaluate(tmp_path / "labels.csv").affordances
        assert kb.derive().problems == []
        assert "objects" in kb.queries()


def test_threads_share_a_connection(graph):
    with affkg.connect() as kb, ThreadPoolExecutor(3) as pool:

        def store_and_ask(name):
            kb.ingest(activity(PUT_IN, name))
            return len(kb.query("entities", video=name))

        assert list(pool.map(store_and_ask, "abcdef")) == [4] * 6


@pytest.fixture
def example(graph, monkeypatch, capsys, tmp_path):
    """Run an example as a script, and return what it prints."""
    monkeypatch.chdir(tmp_path)

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_examples_on_a_stored_graph(example):
    assert "bin held something in put-in at 3.6 s" in example("ask.py", EXAMPLES / "put-in.json")
    assert example("sparql.py") == "http://example.org/kitchen#Bin_1 1.0 3.6\n"
    assert "bin can-contain" in example("analyse.py")
    assert "Restored(videos=1" in example("keep.py")


def test_py2neo_reads_the_graph(example, graph):
    affkg.connect().ingest(EXAMPLES / "put-in.json")
    said = example("with_py2neo.py").splitlines()
    assert {"bin ['can-contain', 'supportable']", "3.6"} <= set(said)


def test_the_examples_on_frames_and_what_perception_found_in_an_export(example, graph, recordings):
    assert "puts it into" in example("frames.py", recordings / "a.bag")
    before = snapshot(graph)
    with affkg.connect() as kb:
        kb.export("live.json")
        kb.remove("live")
        kb.ingest("live.json")
        assert kb.query("videos")[0]["source"] == str(Path("live.json").absolute())
        kb.cypher("MATCH (video:Video) REMOVE video.source", write=True)  # frames in memory had none
    assert snapshot(graph) == before
    assert re.search(r"'can-contain': (0\.9|1\.0)", example("predict.py", recordings / "a.bag"))
