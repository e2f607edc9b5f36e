import base64
import json
import os
import subprocess
import sys
import threading
import time
import zipfile
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import psutil
import pytest

from affkg.kg.browser.visit import LoginServer
from affkg.kg.store.videos import store
from affkg.queries.catalogue import built_in_queries, queries
from tests.kg.activities import PUT_IN, activity
from tests.kg.browser import chromium, drawn

NO_DISPLAY = {"DISPLAY": "", "WAYLAND_DISPLAY": "", "BROWSER": ""}
MARKUP = "<img src=x onerror=document.title=1></script>"
DROP = """([name, data]) => {
  const files = new DataTransfer();
  files.items.add(new File([Uint8Array.from(atob(data), letter => letter.charCodeAt(0))], name));
  const target = document.querySelector('[data-testid=stream]');
  for (const kind of ['dragover', 'drop'])
    target.dispatchEvent(new DragEvent(kind, {dataTransfer: files, bubbles: true, cancelable: true}));
}"""


def assert_three_layers(colours):
    layers = [("toy", "bin", "table", "hand"), ("Sup", "Cont", "C"), ("overlaps",)]
    assert [{colours[caption] for caption in layer} for layer in layers] == [
        {"#0072B2"},
        {"#E69F00"},
        {"#A6E3C9"},
    ]


def run_favourite(page, title):
    page.locator(f"[data-testid^='scriptTitle-{title}']").locator("..").get_by_test_id(
        "savedScriptsButton-Run"
    ).click()


def test_it_opens_logged_in_and_runs_the_catalogue_without_calling_out(graph, server, workspace, tmp_path):
    store(graph, activity(PUT_IN))
    opener, address = tmp_path / "opener", tmp_path / "address"
    opener.write_text(f'#!/bin/sh\necho "$1" > {address}.part && mv {address}.part {address}\n')
    opener.chmod(0o755)
    users_query = workspace / "queries" / "mine.cypher"
    users_query.parent.mkdir(exist_ok=True)
    users_query.write_text(f"// {MARKUP}\nRETURN 1")
    with chromium() as (page, hosts):
        command = [sys.executable, "-m", "affkg.cli", "db", "browser"]
        with subprocess.Popen(
            command, env=os.environ | {"BROWSER": str(opener)}, stdout=subprocess.PIPE
        ) as run:
            while run.poll() is None and not address.exists():
                time.sleep(0.05)
            users_query.unlink()
            seen = [address.read_text(), *(str(p.info) for p in psutil.process_iter(["cmdline"]))]
            page.goto(address.read_text().strip())
            said = run.communicate()[0].decode()
        assert said == f"Opened {graph.browser_url}\n"
        assert_three_layers(drawn(page))

        assert page.get_by_test_id("vizInspector").count() == 0
        assert "Cont\xa0contains" in page.get_by_test_id("guidesDrawer").inner_text()
        page.get_by_role("link", name="timeline", exact=True).click()
        page.get_by_role("heading", name="timeline", exact=True).wait_for()
        page.get_by_role("link", name="All questions").click()

        page.get_by_text("Next", exact=True).click()
        frame = page.get_by_test_id("frame").first
        page.locator("pre.runnable i").first.click()
        frame.get_by_text("Successfully set your parameters").wait_for()
        page.locator("pre.runnable i").last.click()
        frame.get_by_role("cell", name='"supportable"').first.wait_for()
        for name, query in list(built_in_queries().items())[1:]:
            page.get_by_text("Next", exact=True).dispatch_event("click")
            page.get_by_role("heading", name=name, exact=True).wait_for()
            assert page.locator("pre.runnable").last.text_content() == query.cypher

        page.get_by_test_id("navigationFavorites").click()
        page.get_by_test_id("expandFolder-workspace").click()
        page.get_by_text(f"mine: {MARKUP}").wait_for()
        assert not [path for path in server.home.glob("web/browser/affkg.*") if "mine" in path.read_text()]
        page.get_by_test_id("expandFolder-affkg").click()
        run_favourite(page, "layers 1")
        frame.get_by_text("Successfully set your parameters").wait_for()  # the last answer has "clip" too
        frame.get_by_text('"clip"').first.wait_for()
        run_favourite(page, "layers 2")
        assert_three_layers(drawn(frame))
        page.screenshot(path=tmp_path / "browser.png")
        assert not [text for text in [*seen, page.url] if server.password() in text]
        assert hosts == {"127.0.0.1"}


def test_with_no_display_it_says_where_to_go(graph, server, affkg):
    said = affkg("db", "browser", **NO_DISPLAY).stdout
    ports = server.status().ports
    assert said.startswith(f"Open {graph.browser_url}\n")
    assert str(server.password_file) in said
    assert f"ssh -L {ports.http}:127.0.0.1:{ports.http} -L {ports.bolt}:" in said
    assert server.password() not in said
    assert affkg("db", "browser", **NO_DISPLAY | {"BROWSER": "false", "PATH": "/nowhere"}).stdout == said


def test_the_users_own_server_gets_files_to_drop(graph, server, affkg, tmp_path):
    login = {"NEO4J_URI": graph.uri, "NEO4J_PASSWORD": server.password(), "AFFKG_HOME": tmp_path}
    said = affkg("db", "browser", **login, **NO_DISPLAY).stdout
    style, favourites = tmp_path / "browser/affkg.grass", tmp_path / "browser/affkg-favourites.zip"
    assert said.startswith(f"Open {graph.browser_url}\n")
    assert str(style) in said
    assert server.password() not in said
    assert not (tmp_path / "neo4j").exists()
    with zipfile.ZipFile(favourites) as archive:
        texts = [archive.read(name).decode() for name in archive.namelist()]
    assert all(any(text.endswith(query.cypher) for text in texts) for query in queries().values())

    with chromium() as (page, _):
        page.route("**/affkg.js", lambda route: route.fulfill(body=""))  # Browser as its makers ship it
        page.goto(graph.browser_url)
        page.get_by_test_id("username").wait_for()
        stored = "([key, text]) => (localStorage.getItem(key) ?? '').includes(text)"
        for path, key, text in ((style, "grass", "#E69F00"), (favourites, "documents", "stand in for")):
            page.evaluate(DROP, [path.name, base64.b64encode(path.read_bytes()).decode()])
            deadline = time.monotonic() + 60
            while not page.evaluate(stored, [f"neo4j.{key}", text]):
                assert time.monotonic() < deadline
                page.wait_for_timeout(100)


def test_the_login_is_given_once_and_only_to_browsers_page():
    with LoginServer("http://127.0.0.1:7474/browser/", {"password": "secret"}) as handover:
        threading.Thread(target=handover.serve_forever, args=(0.01,), daemon=True).start()

        def ask(**headers):
            with urlopen(Request(f"http://127.0.0.1:{handover.server_port}/", headers=headers)) as answer:
                return json.load(answer)

        for headers in ({}, {"Origin": "http://127.0.0.1:8000"}):
            with pytest.raises(HTTPError, match="403"):
                ask(**headers)
        assert ask(Origin="http://127.0.0.1:7474") == {"password": "secret"}
        with pytest.raises(HTTPError, match="403"):
            ask(Origin="http://127.0.0.1:7474")
        handover.shutdown()
