"""What the server refuses."""

import json
import shutil
import socket
from urllib.parse import urlsplit

import httpx2
import pytest

from affkg import KnowledgeBase
from affkg.api.limits import LimitedQueries
from affkg.errors import InputError, LimitError
from affkg.service.options import LARGEST_BODY, ServeOptions
from affkg.service.server import WebServer
from tests.kg.activities import PUT_IN, activity
from tests.service.clients import finished, ok, recorded, refused, stored

LOAD = "LOAD CSV FROM 'file:///rows.csv' AS row RETURN row"


def test_every_route_needs_the_token(http, web):
    paths = ok(http.get("openapi.json"))["paths"]
    routes = [(method, path) for path in paths for method in paths[path]]
    for method, path in [*routes, ("get", "/api/openapi.json"), ("get", "/api/page/index"), ("get", "/docs")]:
        for header in ("", f"Bearer {web.token[:-1]}", f"Basic {web.token}"):
            refused(http.request(method, web.url + path, headers={"Authorization": header}), 401)
    assert web.token_file.stat().st_mode & 0o077 == 0


def test_a_login_code_works_once_and_the_page_holds_no_secret(web):
    code = web.login_url().partition("#login=")[2]
    with httpx2.Client(base_url=web.url, trust_env=False) as anyone:
        assert web.token not in anyone.get("/").text + web.login_url()
        refused(anyone.post("/login", json={"code": code[1:]}), 401)
        assert ok(anyone.post("/login", json={"code": code})) == {"token": web.token}
        refused(anyone.post("/login", json={"code": code}), 401)


def test_other_sites_are_refused_even_with_the_token(http, web):
    port = urlsplit(web.url).port
    for host in (
        "other.example",
        f"localhost.other.example:{port}",
        "192.0.2.1",
        "[",
        socket.gethostname() + ".x",
    ):
        assert "--allow-host" in refused(http.get("jobs", headers={"Host": host}), 403)
        refused(http.get(web.url, headers={"Host": host}), 403)
    for origin in ("http://other.example", "null", f"http://127.0.0.1:{port + 1}"):
        refused(http.get("jobs", headers={"Origin": origin}), 403)
    ok(http.get("jobs", headers={"Host": "localhost:9000", "Origin": "http://localhost:9000"}))  # a tunnel
    with pytest.raises(InputError, match="another --port"):
        WebServer(ServeOptions(port=port))


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE (:Mine)",
        "CALL db.createLabel('Mine')",
        LOAD,
        f"RETURN [x IN [1] | COLLECT {{ {LOAD} }}]",
        LOAD.replace("LOAD CSV", "lo\\u0061d/**/c\\u0073v"),
        "RETURN [x IN [1] | COLLECT { CALL `dbms` . listConfig() YIELD name RETURN name }]",
        "SHOW SETTINGS",
        "TERMINATE TRANSACTIONS 'neo4j-transaction-0'",
    ],
)
def test_a_clients_cypher_only_reads_the_graph(http, statement):
    assert "A client's Cypher" in refused(http.post("cypher", json={"statement": statement}), 403)


def test_rows_time_and_size_have_limits(http, workspace):
    def rows(count):
        return http.post("cypher", json={"statement": f"UNWIND range(1, {count}) AS n RETURN n"})

    assert len(ok(rows(500))["rows"]) == 500
    assert "500 rows" in refused(rows(2_000_000_000), 413)
    assert "32 MiB" in refused(http.post("cypher", content=bytes(LARGEST_BODY + 1)), 413)
    refused(http.post("cypher", content=iter([b"{}"])), 411)
    assert ok(http.post("cypher", json={"statement": "CALL db.labels() YIELD label RETURN count(*) >= 0"}))[
        "rows"
    ]
    stored(http, activity(PUT_IN))
    with KnowledgeBase(workspace) as kb:
        with pytest.raises(LimitError, match="2 rows"):
            LimitedQueries(kb, rows=2).answer("timeline", {"video": "clip"})
        with pytest.raises(LimitError, match=r"0\.1 s"):
            LimitedQueries(kb, seconds=0.1).cypher("UNWIND range(1, 2000000000) AS n RETURN sum(sin(n))")
        assert len(kb.query("timeline", video="clip")) > 2


def test_an_upload_stays_in_its_folder_and_within_its_limit(http):
    assert "--max-upload-gib" in refused(http.post("uploads", json={"bytes": 2**20 + 1}), 413)
    upload = ok(http.post("uploads", json={}))
    address = f"uploads/{upload['id']}"
    for name in ("%2e%2e/token", "a/%2e%2e/%2e%2e/b", "/etc/a", "a%5Cb", "a%00", "x" * 300):
        refused(http.put(f"{address}/{name}", content=b"x"), 400)
    refused(http.put("uploads/%2e%2e/token", content=b"x"), 404)
    for _ in range(2):
        assert ok(http.put(f"{address}/clip/a", content=bytes(2**19)))["bytes"] == 2**19
    refused(http.put(f"{address}/clip/a/b", content=b"x"), 400)
    refused(http.put(f"{address}/clip/b", content=bytes(2**19 + 1)), 413)
    assert [
        entry["name"] for entry in ok(http.get("files", params={"path": f"{upload['path']}/clip"}))["entries"]
    ] == ["a"]
    assert http.delete(address).is_success
    assert upload["id"] not in http.get("uploads").text


def test_nothing_outside_the_named_folders_is_read(http, web, named, tmp_path):
    private, inside = tmp_path / "private", named / "inside"
    outsider, insider = recorded(private), recorded(inside)
    (named / "link").symlink_to(private)
    (named / "linking").mkdir()
    (named / "linking" / "rgb").symlink_to(private / "rgb")
    ways_out = [
        str(private),
        f"../{tmp_path.name}/private",
        "link",
        "linking",
        f"{named}-2",
        str(web.token_file),
    ]
    for path in ways_out:
        for route, body in [
            ("ingest", {"paths": [path]}),
            ("extract", {"path": "inside", "options": {"masks": path}}),
            ("train", {"examples": path}),
        ]:
            refused(http.post(route, json=body), 403)
    file = str(private / "intrinsics.json")
    for route, body in [
        *(
            ("ingest", {"paths": ["inside"], "options": {key: file}})
            for key in ("tracks", "models", "categories")
        ),
        ("ingest", {"paths": ["inside"], "options": {"perception": "paper", "weights": file}}),
        ("inspect", {"path": "inside", "options": {"intrinsics": file}}),
        *(("predict", {"image": "a.png"} | {key: file}) for key in ("image", "depth", "intrinsics")),
        ("categories", {"file": file}),
        ("restore", {"path": file}),
        ("evaluate", {"labels": file}),
        ("train", {"table": file}),
    ]:
        refused(http.post(route, json=body), 403)
    refused(http.get("files", params={"path": "link"}), 403)
    refused(http.get("categories", params={"file": file}), 403)
    assert "link" not in [entry["name"] for entry in ok(http.get("files", params={"path": "."}))["entries"]]
    assert "body.ray" in refused(http.post("ingest", json={"paths": ["inside"], "ray": "auto"}), 400)

    # What a file names, or a stored video, is no safer than what a request names.
    (listing := named / "listing").mkdir()
    for stream in ("rgb", "depth"):
        (listing / f"{stream}.txt").write_text(
            "".join(f"{n}.5 {private}/{stream}/00{n}.png\n" for n in range(5))
        )
    shutil.copy(file, listing)
    (named / "table.csv").write_text(f"image,affordances\n{private}/rgb/000.png,holdable\n")
    for route, body in [("ingest", {"paths": ["listing"]}), ("train", {"table": "table.csv"})]:
        assert "outside the folders" in finished(http, http.post(route, json=body), "failed")["error"]
    calibrated = json.loads(insider.model_dump_json())
    calibrated["video"]["settings"] = {"intrinsics": file}
    for video in (stored(http, outsider), ok(http.post("videos", json=calibrated))["video"]):
        for route in ("source", "frames/0", "frames/0/outlines", "clip?start=0&end=9"):
            refused(http.get(f"videos/{video}/{route}"), 403)
        refused(http.post(f"videos/{video}/entities", json={"frame": 0, "point": [9, 9]}), 403)
        refused(http.put(f"videos/{video}/source", json={"path": str(private)}), 403)
    dataset = http.post("dataset", json={"query": "timeline", "parameters": {"video": "private"}})
    assert "not in a folder" in finished(http, dataset, "failed")["error"]
    assert web.unreadable_sources() == [private]
