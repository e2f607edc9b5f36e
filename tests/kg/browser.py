"""Driving Neo4j Browser in headless Chromium."""

import shutil
from urllib.parse import quote, urlsplit

import pytest

THREE_LAYERS = (
    "MATCH layers = (:Entity)-[:SUBJECT_OF]->(:SpatialRelation)-[:SUBJECT_OF*0..1]->()-[:HAS_OBJECT]->() "
    "RETURN layers"
)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


def draw(server, cypher, screenshot):
    """Log in at the printed address and run `cypher`. Return the nodes drawn and the hosts contacted."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    urls = []
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=QUIET) as app,
    ):
        page = app.new_page(viewport={"width": 1400, "height": 900})
        page.set_default_timeout(90_000)
        page.on("requestfinished", lambda request: urls.append(request.url))
        page.on("requestfailed", lambda request: request.failure == "csp" or urls.append(request.url))
        page.on("websocket", lambda socket: urls.append(socket.url))
        page.goto(f"{server.status().browser_url}&cmd=edit&arg={quote(cypher)}")
        page.get_by_test_id("username").fill("neo4j")
        page.get_by_test_id("password").fill(server.password())
        page.get_by_test_id("connect").click()
        page.get_by_text("You are connected").first.wait_for()
        page.get_by_test_id("editor-Run").first.click()
        nodes = page.locator("svg g.node")
        nodes.first.wait_for()
        page.screenshot(path=screenshot)
        return nodes.count(), {urlsplit(url).hostname for url in urls} - {None}
