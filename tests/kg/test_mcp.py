"""`affkg mcp`, through the SDK's own client."""

import asyncio
import base64
import json
import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
from mcp import Client, StdioServerParameters

from affkg import Activity, KnowledgeBase
from affkg.agents.options import AgentOptions
from affkg.agents.server import mcp_server
from tests.kg.activities import affordances, document, snapshot
from tests.perception.clips import bare_table

LONG_RUNNING = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a * b % 7) AS total"
OWN_QUERY = """// Entities of one kind
// @param kind: object|hand - which
// @param most: count = 5 - how many
MATCH (e:Affkg:Entity {kind: $kind}) RETURN e.name AS name ORDER BY name LIMIT $most
"""


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return bare_table(tmp_path_factory.mktemp("recordings") / "bin", 4)


@pytest.fixture
def kb(graph, workspace, recording):
    """A graph with one video of four frames, whose toy has a stored picture."""
    episodes = [("table", "Sup", "toy", 0, 1), ("hand", "C", "toy", 1, 3), ("bin", "Cont", "toy", 3, 3)]
    content = document(episodes, "bin", 4, source=str(recording), settings={"fps": 10})
    data = base64.b64encode(cv2.imencode(".png", np.zeros((20, 20, 3), np.uint8))[1]).decode()
    content["entities"][1]["picture"] = {
        "frame": 0,
        "box": [10, 20, 30, 40],
        "media_type": "image/png",
        "data": data,
    }
    with KnowledgeBase(workspace) as opened:
        opened.ingest(Activity.model_validate(content))
        yield opened


def session(server, *calls):
    """Return the tools by name, and then the result of each `(name, arguments)`."""

    async def run():
        async with Client(server) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            return [tools, *[await client.call_tool(*call) for call in calls]]

    return asyncio.run(run())


def refusal(result):
    assert result.is_error
    return result.content[0].text


def shapes(result):
    """Return the height and the width of each picture."""
    files = [base64.b64decode(block.data) for block in result.content if block.type == "image"]
    return [cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR).shape[:2] for file in files]


def test_the_command_gives_the_catalogue_the_schema_cypher_and_frames(kb, recording, request):
    own = kb.query_folder() / "of-kind.cypher"
    own.parent.mkdir(exist_ok=True)
    own.write_text(OWN_QUERY)
    request.addfinalizer(own.unlink)
    arguments = ["-m", "affkg.cli", "mcp", str(recording.parent)]
    tools, objects, kinds, schema, counted, frames, found, why = session(
        StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ)),
        ("query_objects", {"affordance": "can-contain"}),
        ("query_of_kind", {"kind": "object", "most": 1}),
        ("schema", {}),
        (
            "cypher",
            {"statement": "MATCH (e:Entity {kind: $k}) RETURN count(e) AS n", "parameters": {"k": "hand"}},
        ),
        ("evidence", {"video": "bin", "entity": "toy", "affordance": "holdable", "count": 2}),
        ("search", {"text": "toy"}),
        ("explain", {"video": "bin", "name": "pourable"}),
    )
    assert {f"query_{name.replace('-', '_')}" for name in kb.queries()} < tools.keys()
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools.values())
    assert tools["query_of_kind"].input_schema["properties"] == {
        "kind": {"type": "string", "enum": ["object", "hand"], "description": "which"},
        "most": {"type": "integer", "default": 5, "description": "how many"},
    }
    assert objects.structured_content["rows"] == kb.query("objects", affordance="can-contain") != []
    assert json.loads(kinds.content[0].text)["rows"] == [{"name": "bin"}]
    assert "evidence" in schema.structured_content["relationships"]["(:Entity)-[:AFFORDS]->(:Affordance)"]
    assert "start_s" in schema.structured_content["nodes"]["SpatialRelation"]
    assert counted.structured_content == {"rows": [{"n": 1}]}
    assert [picture["frame"] for picture in frames.structured_content["pictures"]] == [1, 3]
    assert shapes(frames) == [(480, 640)] * 2
    assert found.structured_content["rows"] == kb.search("toy") != []
    assert "This condition failed" in why.structured_content["summary"]


def test_by_default_an_agent_changes_nothing_and_reads_no_recording(kb, graph):
    before = snapshot(graph)
    tools, deleted, written, many, slow, long, typo, unknown, picture = session(
        mcp_server(kb, AgentOptions(max_rows=20, max_query_s=2)),
        ("delete_entities", {"video": "bin", "entities": ["toy"]}),
        ("cypher", {"statement": "MATCH (e:Entity) DETACH DELETE e"}),
        ("cypher", {"statement": "UNWIND range(1, 21) AS n RETURN n"}),
        ("cypher", {"statement": LONG_RUNNING}),
        ("cypher", {"statement": "RETURN range(1, 100000) AS numbers"}),
        ("evidence", {"video": "bin", "entitty": "toy"}),
        ("query_video", {}),
        ("evidence", {"video": "bin", "entity": "toy"}),
    )
    assert "label" not in tools
    assert "--write" in refusal(deleted)
    assert "read" in refusal(written)
    assert "20" in refusal(many)
    assert "2 s" in refusal(slow)
    assert "over the limit" in refusal(long)
    assert "The arguments are: video, entity" in refusal(typo)
    assert "did you mean 'query_videos'" in refusal(unknown)
    assert "not in a folder" in picture.structured_content["notes"][0]
    assert (shapes(picture), snapshot(graph)) == ([(20, 20)], before)


def test_with_write_an_agent_labels_corrects_and_undoes(kb, graph):
    server = mcp_server(kb, AgentOptions(write=True))
    tools, _, deleted, outside, listed = session(
        server,
        ("label", {"target": "toy", "name": "duck", "affords": ["floats"]}),
        ("delete_episode", {"video": "bin", "episode": ["bin", "contains", "duck"]}),
        ("add_object", {"video": "bin", "time_s": 0, "point": [50, 50]}),
        ("corrections", {}),
    )
    assert not tools["delete_episode"].annotations.read_only_hint
    assert "bin: can-contain" in deleted.structured_content["lost"]
    assert "not in a folder" in refusal(outside)
    (correction,) = listed.structured_content["rows"]
    session(server, ("undo_correction", {"video": "bin", "correction": correction["id"]}))
    assert {"floats", "containable"} <= affordances(graph)["duck"]


def test_stored_pictures_stand_in_for_a_recording_that_has_gone(kb, graph, tmp_path):
    graph.cypher("MATCH (v:Video) SET v.source = $path", {"path": str(tmp_path / "gone")}, write=True)
    (row,) = kb.cypher("MATCH (r {relation: 'Cont'}) RETURN r.id AS id")
    _, shown = session(
        mcp_server(kb, AgentOptions([tmp_path])), ("evidence", {"video": "bin", "id": row["id"]})
    )
    assert shown.structured_content["pictures"] == [{"shows": "toy", "frame": 0, "time_s": 0}]
    assert "is not at" in shown.structured_content["notes"][0]


def test_only_the_protocol_goes_to_standard_output(tmp_path):
    """Also while Neo4j cannot be reached, which a client must hear as a tool's error."""
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "query_videos", "arguments": {}}},
    ]
    (tmp_path / "queries").mkdir()
    (tmp_path / "queries" / "bad.cypher").write_text("RETURN $undeclared")
    variables = os.environ | {"AFFKG_HOME": str(tmp_path), "NEO4J_URI": "not a uri"}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, "-m", "affkg.cli", "mcp"], env=variables, text=True, **pipes
    ) as process:
        print(
            *(json.dumps({"jsonrpc": "2.0"} | message) for message in messages),
            sep="\n",
            file=process.stdin,
            flush=True,
        )
        replies = [json.loads(process.stdout.readline()) for _ in range(2)]
        rest, notes = process.communicate()
    assert (replies[1]["result"]["isError"], rest, process.returncode) == (True, "", 0)
    assert "bad.cypher" in notes
