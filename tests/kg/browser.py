"""Driving Neo4j Browser in headless Chromium."""

import shutil
from contextlib import contextmanager
from urllib.parse import quote, urlsplit

import pytest

THREE_LAYERS = (
    "MATCH layers = (:Entity)-[:SUBJECT_OF]->(:SpatialRelation)-[:SUBJECT_OF*0..1]->()-[:HAS_OBJECT]->() "
    "RETURN layers"
)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@contextmanager
def chromium():
    """Yield a page, and the set of hosts that it contacts or tries to."""
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    hosts = set()

    def met(url):
        hosts.update({urlsplit(url).hostname} - {None})

    flags = [*QUIET, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=flags) as app,
    ):
        page = app.new_page(viewport={"width": 1500, "height": 950})
        page.set_default_timeout(90_000)
        page.context.on("requestfinished", lambda request: met(request.url))
        page.context.on("requestfailed", lambda request: request.failure == "csp" or met(request.url))
        page.on("websocket", lambda socket: met(socket.url))
        yield page, hosts


def drawn(frame):
    """Return the caption and the colour of each node that a frame draws."""
    nodes = frame.locator("svg g.node")
    nodes.first.wait_for()
    found = "node => [node.textContent.trim(), node.querySelector('circle.b-outline').getAttribute('fill')]"
    return dict(nodes.evaluate_all(f"nodes => nodes.map({found})"))


def draw(server, cypher, screenshot):
    """Log in with the form and run `cypher`. Return the number of nodes drawn and the hosts contacted."""
    with chromium() as (page, hosts):
        page.goto(f"{server.status().browser_url}&cmd=edit&arg={quote(cypher)}")
        page.get_by_test_id("username").fill("neo4j")
        page.get_by_test_id("password").fill(server.password())
        page.get_by_test_id("connect").click()
        drawn(page)  # the picture that Browser opens with
        page.get_by_test_id("editor-Run").first.click()
        nodes = page.get_by_test_id("frame").filter(has_text=cypher[:20]).locator("svg g.node")
        nodes.first.wait_for()
        page.screenshot(path=screenshot)
        return nodes.count(), hosts
