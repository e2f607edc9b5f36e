"""The HTTP API, against a real server and a real Neo4j."""

import inspect
import io
import json
import os
import signal
import subprocess
import sys
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import httpx2
import numpy as np
import psutil
import pytest
from PIL import Image

import affkg
from affkg.activity import Activity
from affkg.ingest.recordings import open_recording
from tests.kg.activities import PUT_IN, STACK, activity, chores, snapshot
from tests.service.clients import finished, ok, recorded, refused, stored

NOT_ROUTED = {"open", "close"}
"""These are about the connection, which is the server's own."""


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def workers_of(process):
    return [child for child in process.children() if "affkg.workers.local" in child.cmdline()]


def archive(folder, videos):
    folder.mkdir()
    for place, video in enumerate(videos):
        video.save(folder / f"{place:03}.json")
    return str(folder)


def test_every_method_of_the_python_api_has_a_route(http):
    routes = [route for path in ok(http.get("openapi.json"))["paths"].values() for route in path.values()]
    methods = {
        name for name, _ in inspect.getmembers(affkg.KnowledgeBase, inspect.isfunction) if name[0] != "_"
    }
    routed = {name for route in routes for name in route.get("x-python", ())}
    assert routed == (methods - NOT_ROUTED) | {"inspect", "extract"}
    assert all(route["security"] and route["description"] for route in routes)


def test_the_catalogue_gives_the_python_apis_answers(http, workspace):
    video = stored(http, activity(PUT_IN, "put in"))
    with affkg.connect(workspace) as kb:
        for name, values in [("objects", {"affordance": "can-contain"}), ("timeline", {"video": "put in"})]:
            assert ok(http.get(f"queries/{name}", params=values))["rows"] == kb.query(name, **values) != []
        assert ok(http.get("videos/put in/story")) == kb.story(video)
        assert [query["name"] for query in ok(http.get("queries"))["queries"]] == list(kb.queries())
        assert Activity.model_validate(ok(http.get(f"videos/{video}/activity"))) == kb.activities()[0]
    assert "did you mean 'put in'" in ok(http.get("queries/timeline?video=put+it"))["notes"][0]
    assert "did you mean 'video'" in refused(http.get("queries/timeline?vidoe=x"), 400)
    assert "did you mean 'objects'" in refused(http.get("queries/object"), 400)
    assert "body.statment" in refused(http.post("cypher", json={"statement": "", "statment": ""}), 400)
    row = {"statement": "RETURN 0.0 / 0.0 AS nan, $a AS a", "parameters": {"a": ["'"]}}
    assert ok(http.post("cypher", json=row))["rows"] == [{"nan": None, "a": ["'"]}]
    assert ok(http.delete("videos/put in")) == {"id": video, "name": "put in"}


def test_jobs_run_in_order_and_leave_their_files(http, named, graph):
    paths = [archive(named / "jobs", [activity(PUT_IN, "put-in"), activity(STACK, "stack")]), "missing.json"]
    started = [
        http.post("ingest", json={"paths": paths}),
        http.post("export", json={"suffix": "csv", "table": "videos"}),
        http.post("export", json={}),
        http.post("backup"),
    ]
    ingest, table, folder, backup = (finished(http, each) for each in started)
    assert sorted(outcome["verdict"] for outcome in ingest["result"]) == ["added", "added", "failed"]
    table, folder, backup = (http.get(f"jobs/{job['id']}/file").content for job in (table, folder, backup))
    assert len(table.splitlines()) == 3
    assert sum(name.endswith(".json") for name in zipfile.ZipFile(io.BytesIO(folder)).namelist()) == 2

    before, upload = snapshot(graph), ok(http.post("uploads", json={}))
    ok(http.delete("videos/stack"))
    ok(http.put(f"uploads/{upload['id']}/my.backup", content=backup))
    restore = {"path": f"{upload['path']}/my.backup"}
    assert "--replace" in finished(http, http.post("restore", json=restore), "failed")["error"]
    finished(http, http.post("restore", json=restore | {"replace": True}))
    assert snapshot(graph) == before
    assert "no such file" in finished(http, http.post("ingest", json={"paths": ["gone"]}), "failed")["error"]


def test_cancelling_ends_the_process_and_keeps_finished_videos(http, named):
    path = archive(named / "stuck", [activity(PUT_IN, "first")])
    os.mkfifo(named / "stuck" / "never.json")  # reading it never ends
    job, waiting, last = (
        http.post("ingest", json={"paths": [path]}),
        http.post("backup"),
        http.post("derive", json={}),
    )
    address = f"jobs/{ok(job)['id']}"
    wait_until(lambda: ok(http.get("queries/videos"))["rows"])
    assert (
        wait_until(lambda: ok(http.get(address))["progress"])[0].items()
        >= {"task": "Ingesting", "total": 2}.items()
    )
    before = workers_of(psutil.Process())
    assert ok(http.delete(f"jobs/{ok(waiting)['id']}"))["state"] == "cancelled"
    assert ok(http.delete(address))["state"] == "cancelled"
    assert sum(not worker.is_running() for worker in before) == 1
    finished(http, last)
    assert finished(http, waiting, "cancelled")["file"] is None
    assert [row["video"] for row in ok(http.get("queries/videos"))["rows"]] == ["first"]


def test_twenty_clients_get_right_answers_during_an_ingest(http, named):
    """Each video is stored, and then replaced by another analysis: an answer is that of one or the other."""
    analyses = [
        [activity(episodes, f"v{n}", digest=f"d{n}") for n in range(2)] for episodes in (PUT_IN, STACK)
    ]

    def answer(n):
        return json.dumps(ok(http.get("queries/timeline", params={"video": f"v{n}"}))["rows"])

    right = set()
    for videos in reversed(analyses):
        for n, video in enumerate(videos):
            stored(http, video)
            right.add(answer(n))
    path = archive(named / "busy", [*analyses[1], *analyses[0], *analyses[1]])
    job, is_over = http.post("ingest", json={"paths": [path]}), threading.Event()

    def client(n):
        seen = set()
        while not is_over.wait(0.1):
            seen.add(answer(n % 2))
        return seen | {answer(n % 2)}

    with ThreadPoolExecutor(20) as pool:
        answers = pool.map(client, range(20))
        try:
            assert {outcome["verdict"] for outcome in finished(http, job)["result"]} == {"replaced"}
        finally:
            is_over.set()
        assert set().union(*answers) == right


def test_a_killed_server_leaves_whole_videos_no_job_and_no_token_in_its_log(http, web, graph, named):
    videos = [chores(seed, moves=2) for seed in range(30)]
    command = [sys.executable, "-m", "affkg.cli", "serve", named, "--port", "0", "--no-open"]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            ok(http.post(f"{url}/api/ingest", json={"paths": [archive(named / "killed", videos)]}))
            refused(httpx2.get(f"{url}/api/jobs?token={web.token}", trust_env=False), 401)
            wait_until(lambda: graph.cypher("MATCH (v:Video) RETURN v.id SKIP 1"))
            (worker,) = workers_of(process)
        finally:
            process.send_signal(signal.SIGKILL)
        log = process.stdout.read()  # it ends when the worker is gone too
    assert str(web.token_file) in log
    assert web.token not in log
    wait_until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    graph.recover()
    count = len(ok(http.get("queries/videos"))["rows"])
    assert count < len(videos)

    def without_sources():
        graph.cypher("MATCH (n:Affkg) WHERE n.id STARTS WITH 'source:' DETACH DELETE n", write=True)
        graph.cypher("MATCH (v:Video) REMOVE v.source, v.patterns", write=True)
        return snapshot(graph)

    left = without_sources()
    graph.cypher("MATCH (n) DETACH DELETE n", write=True)
    for video in videos[:count]:
        stored(http, video)
    assert without_sources() == left


def test_frames_come_from_the_recording_wherever_it_is_moved(http, named):
    video = stored(http, recorded(named / "played"))
    assert ok(http.get(f"videos/{video}/source"))["frames"] == list(range(40))
    picture = Image.open(io.BytesIO(http.get(f"videos/{video}/frames/20?drawn=false").content))
    assert picture.getpixel((5, 5))[0] == pytest.approx(120, abs=2)
    clip = ok(http.get(f"videos/{video}/clip?start=-5&end=30&most=3&long_side=160"))
    assert [(frame["frame"], frame["boxes"]["toy"]) for frame in clip] == [
        (n, [20, 65, 40, 85]) for n in (0, 15, 30)
    ]
    assert "from 0 to 39" in refused(http.get(f"videos/{video}/frames/40"), 400)

    wanted = {"query": "objects", "parameters": {"affordance": "can-contain"}, "masks": False}
    assert finished(http, http.post("dataset", json=wanted))["result"]["frames"] == 4

    (named / "played").rename(named / "moved")
    assert "is not at" in refused(http.get(f"videos/{video}/source"), 409)
    finished(http, http.put(f"videos/{video}/source", json={"path": "moved"}))
    assert ok(http.get(f"videos/{video}/source"))["frames"]


def test_corrections_are_made_listed_and_undone(http):
    video = stored(http, activity(PUT_IN))

    def containers():
        return [row["object"] for row in ok(http.get("queries/objects?affordance=can-contain"))["rows"]]

    ok(http.post("labels", json={"target": "bin", "name": "waste/paper"}))
    deleted = ok(http.delete(f"videos/{video}/entities/toy"))
    assert (containers(), ok(http.get("corrections"))) == ([], [deleted["correction"]])
    assert "toy" in [entity["id"] for entity in ok(http.get(f"videos/{video}/observed"))["entities"]]
    assert not ok(http.get(f"videos/{video}/explanation?name=can-contain"))["found"]
    ok(http.delete(f"videos/{video}/corrections/{deleted['correction']['id']}"))
    assert containers() == ["waste/paper"]


def test_an_unknown_stream_is_refused(http):
    assert "Open another" in refused(http.post("streams/0/frames", content=b""), 404)
    assert "intrinsics" in refused(http.post("streams", json={"intrinsics": [1]}), 400)


@pytest.mark.slow
def test_frames_that_are_posted_become_a_video(http, clips):
    recording = open_recording(clips / "bin", affkg.ReadOptions(fps=10))
    camera = recording.camera
    stream = ok(http.post("streams", json={"intrinsics": [camera.fx, camera.fy, camera.cx, camera.cy]}))["id"]
    assert "two .npy arrays" in refused(http.post(f"streams/{stream}/frames", content=b"\x93NUMPY"), 400)
    for frame in recording.frames(range(12)):
        body = io.BytesIO()
        np.save(body, frame.color)
        np.save(body, frame.depth)
        ok(
            http.post(
                f"streams/{stream}/frames", params={"time_s": frame.index / 10}, content=body.getvalue()
            )
        )
    status = ok(http.delete(f"streams/{stream}"))
    assert (status["received"], ok(http.get("streams"))) == (12, {})
    assert [row["id"] for row in ok(http.get("queries/videos"))["rows"]] == status["videos"] != []


def test_requests_made_from_the_schema_get_the_replies_that_it_promises(http, web, named, tmp_path):
    """Opening a stream is left out, as it loads the networks. Jobs wait behind one that never ends."""
    stored(http, activity(PUT_IN))
    os.mkfifo(named / "endless.json")
    ok(http.post("ingest", json={"paths": ["endless.json"]}))
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{web.url}/api/openapi.json"]
    command += ["--header", f"Authorization: Bearer {web.token}", "--exclude-operation-id", "open_stream"]
    command += os.environ.get("AFFKG_FUZZ", "--phases fuzzing --max-examples 3 --seed 1").split()
    # A request can fit the schema and still name no video.
    command += [
        "--exclude-checks",
        "positive_data_acceptance",
        "--suppress-health-check",
        "all",
        "--no-shrink",
    ]
    try:
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    finally:
        for job in ok(http.get("jobs")):
            http.delete(f"jobs/{job['id']}")
    assert done.returncode == 0, done.stdout + done.stderr
