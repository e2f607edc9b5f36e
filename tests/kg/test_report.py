"""The report, from a real Neo4j to a real Chromium with no network."""

import io
import random
import shutil
from contextlib import contextmanager

import pytest
from PIL import Image

from affkg.activity import Activity
from affkg.errors import InputError
from affkg.kg.learn.job import learn
from affkg.kg.report import job
from affkg.kg.report.moments import MAX_MOMENTS, EpisodeRow, box_at, key_moments
from affkg.kg.store.names import annotate, label
from affkg.kg.store.videos import store
from affkg.queries.catalogue import find_query
from tests.kg.activities import PUT_IN, STACK, activity, chores, document
from tests.kg.browser import QUIET
from tests.robots.test_export import PAUSED

MARKUP = '</script><!--<img src=https://example.invalid/x onerror=alert(1)> &amp; "{{7*7}}" #a?b=1&c É'


@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=QUIET) as app,
    ):
        yield app


@contextmanager
def opened(chromium, path):
    """Yield the page. Any request, dialog or complaint fails the test."""
    with chromium.new_context(offline=True) as context:
        page, faults = context.new_page(), []
        page.on(
            "request",
            lambda request: request.url.startswith(("data:", path.as_uri())) or faults.append(request.url),
        )
        for event in ("console", "pageerror", "dialog", "websocket"):
            page.on(event, lambda what: faults.append(what))
        page.goto(path.as_uri())
        yield page
        assert faults == []


def follow(page, link, **where):
    """Click a link, and wait for its view."""
    before = page.query_selector("main")
    link.first.click(**where)
    before.wait_for_element_state("hidden")


def back(page):
    before = page.query_selector("main")
    page.go_back()
    before.wait_for_element_state("hidden")


def tab(page, name):
    follow(page, page.locator("nav a", has_text=name))


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def picture(frame, size, kind):
    file = io.BytesIO()
    Image.new("RGB", size, "teal").save(file, kind)
    return {"frame": frame, "box": [0, 0, *size], "media_type": f"image/{kind}", "data": file.getvalue()}


def put_in(name="put-in", whole_frames=(), **video):
    content = document(PUT_IN, name, **video)
    for place, entity in enumerate(content["entities"]):
        entity["track"] = [[frame, 90 * place + frame, 200, 90 * place + 120, 300] for frame in range(40)]
        if entity["kind"] == "object":
            entity |= {"picture": picture(0, (30, 20), "webp"), "size": [0.25, 0.2, 0.085]}
            entity["attributes"] = {
                "colour": {"value": "green", "confidence": 0.8},
                "height": {"value": 0.085},
            }
    content["key_frames"] = [picture(frame, (640, 480), "jpeg") for frame in whole_frames] or None
    return Activity.model_validate(content)


def test_from_an_object_to_its_evidence_and_its_cluster(graph, chromium, tmp_path):
    for video in (put_in(), activity(STACK, "stack"), chores(0)):
        store(graph, video)
    learn(graph)
    annotate(graph, "bin", affords=["stackable"], not_affords=["supportable"], material="metal")
    graph.cypher(
        "MATCH (e:Entity {name: 'bin'}), (a:Affordance {name: 'holdable'}) "
        "CREATE (e)-[:AFFORDS {source: 'predicted', confidence: 0.75}]->(a)",
        write=True,
    )
    done = job.report(graph, tmp_path / "report.html")
    leaves = graph.cypher("MATCH (c:Cluster {leaf: true}) RETURN c.name AS name, c.size AS size")
    assert (done.videos, done.clusters, done.whole_frames) == (3, len(leaves), 0)
    with opened(chromium, done.path) as page:
        assert texts(page, ".film h2") == ["chores-0", "put-in", "stack"]
        page.get_by_role("searchbox").fill("Metal GREEN")
        follow(page, page.get_by_role("link", name="1 object"))
        assert texts(page, ".thing h2") == ["bin"]
        assert "25 \xd7 20 \xd7 8.5 cm" in page.inner_text(".thing")
        assert (
            page.locator(".thing img").evaluate("image => image.decode().then(() => image.naturalWidth)")
            == 30
        )
        assert {
            source: texts(page, f".from-{source} .chip")
            for source in ("observed", "predicted", "user", "denied")
        } == {
            "observed": ["can-contain", "supportable"],
            "predicted": ["holdable75%"],
            "user": ["stackable"],
            "denied": ["supportable"],
        }
        follow(page, page.get_by_role("link", name="bin contains toy, 3.6"))
        assert page.get_attribute(".asked", "title").endswith("(frames 36\u201339)")
        bar, lane = (page.locator(selector).first.bounding_box() for selector in (".asked", ".lane"))
        assert [bar["x"] - lane["x"], bar["width"]] == pytest.approx(
            [0.9 * lane["width"], lane["width"] / 10], abs=1
        )
        assert [text.split(" s ")[1] for text in texts(page, ".film > .moments figcaption")] == [
            "at the start",
            "hand touches toy",
            "bin contains toy",
        ]
        assert page.locator(".film > .moments image").count() == 6

        follow(page, page.locator(".thing a[href*=clusters]", has_text="can-contain"))
        assert "contains" in texts(page, ".graphlet .relation")
        assert page.locator(".example img[alt=bin]").count() > 0
        drawn = sorted(text.split(" ", 1)[1] for text in texts(page, ".leaf text"))
        assert drawn == sorted(f"{leaf['name'] or 'unnamed'} {leaf['size']}" for leaf in leaves)
        assert page.evaluate("learned.points.reduce((sum, point) => sum + point[4], 0)") == sum(
            o["size"] for o in leaves
        )
        dot = page.locator("canvas").evaluate(
            """canvas => {
              const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
              const coloured = (n) => data[n + 3] > 180 && Math.abs(data[n] - data[n + 2]) > 45;
              const at = data.findIndex((_, n) => n % 4 == 0 && coloured(n)) / 4;
              const zoom = canvas.clientWidth / canvas.width;
              return { x: zoom * (at % canvas.width), y: zoom * at / canvas.width };
            }"""
        )
        page.locator("canvas").hover(position=dot)
        assert "of one shape" in page.inner_text(".hint")

        tab(page, "Objects")
        follow(page, page.locator(".filters .chip", has_text="supportable"))
        assert "bin" not in texts(page, ".thing h2") != []
        follow(page, page.locator(".filters .chip[aria-current]"))
        follow(page, page.locator(".filters .chip", has_text="Predicted"))
        assert texts(page, ".thing h2") == ["bin"]


def test_steps_and_categories_are_shown_and_searched(graph, chromium, tmp_path):
    names = {"toy": "object-1", "bin": "object-2"}
    content = document(
        [
            (names.get(one, one), relation, names.get(other, other), *span)
            for one, relation, other, *span in PUT_IN
        ]
    )
    for entity in content["entities"]:
        entity |= {"category": "cup", "category_confidence": 0.8} if entity["kind"] == "object" else {}
    store(graph, Activity.model_validate(content))
    store(graph, activity(STACK, "stack"))
    with opened(chromium, job.report(graph, tmp_path / "report.html").path) as page:
        page.get_by_role("searchbox").fill("put-in")
        assert texts(page, ".steps li") == texts(page, ".step") == ["pick cup 1", "put-in cup 1 \u2192 cup 2"]
        tab(page, "Objects")
        assert sorted(texts(page, ".thing h2")) == ["cup 1", "cup 2"]
        assert texts(page, ".category") == ["recognised as cup80%"] * 2


def test_the_timeline_has_each_frames_own_time_and_leads_to_its_things(graph, chromium, tmp_path):
    store(graph, put_in(**PAUSED))
    with opened(chromium, job.report(graph, tmp_path / "report.html").path) as page:
        assert "2026-03-01 09:30:00 UTC \xb7 0.0\u201363.9 s" in page.inner_text(".heading")
        assert texts(page, ".task, .source") == [f"Task: {PAUSED['task']}", f"Read from {PAUSED['source']}"]
        assert texts(page, "figcaption")[-1] == "363.9 s bin contains toy"
        assert (texts(page, ".axis span")[-1], texts(page, ".legend span")[0]) == ("60 s", "contains")
        assert "collages" in page.inner_text(".collage")
        follow(page, page.locator(".label", has_text="bin contains toy"))
        assert "63.6\u201363.9 s" in page.inner_text(".episode p")
        bar, lane = (page.locator(name).first.bounding_box() for name in (".asked", ".lane"))
        assert (bar["x"] - lane["x"]) / lane["width"] == pytest.approx(63.6 / 64, abs=0.001)
        assert (page.locator(".episode img").count(), page.locator(".episode figure").count()) == (2, 1)
        follow(page, page.locator(".episode a", has_text="toy"))
        assert texts(page, ".thing h2") == ["toy"]
        assert "0.085 m" in texts(page, "td")


def test_search_finds_what_cards_show_and_links_lead_to_one_thing(graph, chromium, tmp_path):
    store(graph, put_in())
    store(graph, activity([*STACK, ("table", "Sup", "plate", 0, 39)], "stack"))
    learn(graph)
    graph.cypher("MATCH (e:Entity {name: 'toy'}) SET e.part = 'can-contain/5'", write=True)
    typical = {row["id"]: row["typical"] for row in find_query("clusters").run(graph)}
    path = job.report(graph, tmp_path / "report.html").path
    with opened(chromium, path) as page:
        tab(page, "Objects")
        assert "can-contain/5" not in page.text_content("main")
        for search, names in {"can-contain": ["bin"], "contains": ["bin", "toy"]}.items():
            page.get_by_role("searchbox").fill(search)
            assert sorted(texts(page, ".thing h2")) == names
        page.get_by_role("searchbox").fill("")
        follow(page, page.get_by_role("link", name="table supports plate"))
        assert page.locator(".asked").count() == 1  # the book lies there for the same frames

        tab(page, "Clusters")
        assert dict(page.evaluate("clusters.map((cluster) => [cluster.id, cluster.summary])")) == typical
        page.evaluate(
            """() => {
              const { fillText } = CanvasRenderingContext2D.prototype;
              window.written = [];
              CanvasRenderingContext2D.prototype.fillText = function (...values) {
                written.push(values);
                fillText.apply(this, values);
              };
            }"""
        )
        page.get_by_role("searchbox").fill("stack")
        labels = [label for label in page.evaluate("written") if not label[0].startswith("PC")]
        assert len(labels) > 1
        for text, x, y, _ in labels:
            canvas = page.locator("canvas")
            zoom = canvas.bounding_box()["width"] / 560
            follow(page, canvas, position={"x": zoom * x, "y": zoom * (y - 4)})
            assert texts(page, ".cluster h2") == [text]
            back(page)

        page.goto(f"{path.as_uri()}#objects?id=gone")
        page.get_by_text("There is no object with the id").wait_for()


def test_markup_in_names_stays_text_and_the_page_can_fetch_nothing(graph, chromium, tmp_path):
    episodes = [
        (subject, name, target and target.replace("toy", MARKUP), *span)
        for subject, name, target, *span in PUT_IN
    ]
    store(
        graph, activity([*episodes, ("bin", MARKUP, None, 5, 9), ("bin", "constructor", None, 5, 9)], MARKUP)
    )
    learn(graph)
    label(graph, graph.cypher("MATCH (c:Cluster {leaf: true}) RETURN c.id AS id")[0]["id"], f"c{MARKUP}")
    path = job.report(graph, tmp_path / "report.html").path
    with opened(chromium, path) as page:
        assert texts(page, "h2") == [MARKUP]
        assert {f"bin contains {MARKUP}", f"bin is {MARKUP}"} <= set(texts(page, ".label"))
        page.get_by_role("searchbox").fill(MARKUP.replace("É", "e"))
        tab(page, "Clusters")
        assert any(text.endswith(f"c{MARKUP}") for text in texts(page, "h2"))
        tab(page, "Objects")
        follow(page, page.locator("h2 a", has_text=MARKUP))
        assert texts(page, ".thing h2") == [MARKUP]
        assert page.locator("img").count() == 0
    with chromium.new_context(offline=True) as context:
        (page := context.new_page()).goto(path.as_uri())
        refused = """new Promise((done) => {
          addEventListener("securitypolicyviolation", (event) => done(event.effectiveDirective));
          new Image().src = "other.png";
        })"""
        assert page.evaluate(refused) == "img-src"


def test_an_empty_graph_and_an_unlearned_one_say_what_to_do(graph, chromium, affkg, tmp_path):
    path = tmp_path / "report.html"
    assert "The graph is empty" in affkg("report", path).stderr
    with opened(chromium, path) as page:
        assert "affkg ingest" in page.inner_text("main")
    store(graph, activity([], "nothing"))
    store(graph, put_in())
    job.report(graph, path)
    with opened(chromium, path) as page:
        assert "No interaction was seen" in page.locator(".film").first.inner_text()
        tab(page, "Clusters")
        assert "affkg learn" in page.inner_text("main")


def test_whole_frames_are_shown_unless_left_out(graph, chromium, affkg, tmp_path, monkeypatch):
    store(graph, put_in(whole_frames=[0, 9, 25, 37]))
    store(graph, activity(STACK, "stack"))
    path = tmp_path / "report.html"
    assert "may show people" in affkg("report", "-o", path, "--video", "put-in").stderr
    with opened(chromium, path) as page:
        assert (texts(page, "h2"), page.locator(".photo").count()) == (["put-in"], 3)
        assert texts(page, "figcaption")[-1] == "33.7 s bin contains toy"
    full = job.report(graph, path).path.stat().st_size
    monkeypatch.setattr(job, "FULL_SIZE_VIDEOS", 1)
    assert job.report(graph, path).path.stat().st_size < full
    assert job.report(graph, path, key_frames=False).whole_frames == 0
    assert "image/jpeg" not in path.read_text()


def test_a_bad_request_leaves_the_old_file(graph, affkg, tmp_path):
    store(graph, put_in())
    for name in ("old.html", "old.json"):
        (tmp_path / name).write_text("old")
    assert "End it with .html" in affkg("report", tmp_path / "old.json", status=1).stderr
    with pytest.raises(InputError, match="does not look like one that affkg wrote"):
        job.report(graph, tmp_path / "old.html")
    with pytest.raises(InputError, match="'put-in'"):
        job.report(graph, tmp_path / "new.html", ["put-on"])
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old", "old"]


def test_many_videos_are_shown_a_few_at_a_time_and_all_are_searched(graph, chromium, tmp_path):
    for seed in range(12):
        store(graph, chores(seed, moves=1))
    with opened(chromium, job.report(graph, tmp_path / "report.html").path) as page:
        assert texts(page, ".film h2") == [f"chores-{seed}" for seed in range(8)]
        page.get_by_role("button", name="Show more (4 left)").click()
        assert page.locator(".film").count() == 12
        last = page.locator(".film h2 a").last
        last.scroll_into_view_if_needed()
        scrolled = page.evaluate("scrollY")
        follow(page, last)
        page.keyboard.type("/x")
        page.keyboard.press("Backspace")
        page.get_by_role("searchbox").blur()
        back(page)
        assert (page.title(), texts(page, ".film h2")) == (
            "chores-11 \xb7 Videos \xb7 affkg report",
            ["chores-11"],
        )
        back(page)
        assert (page.locator(".film").count(), page.evaluate("scrollY")) == (12, scrolled)
        assert scrolled > 0
        page.keyboard.type("/chores-11")
        assert texts(page, ".film h2") == ["chores-11"]


@pytest.mark.parametrize("seed", range(20))
def test_a_key_moment_lies_in_the_episode_that_it_is_captioned_with(seed):
    rng = random.Random(seed)
    starts = sorted(rng.choices(range(200), k=rng.randrange(30)))
    events = [
        EpisodeRow(at, rng.randint(at, 199), "DiSR", rng.choice(["Sup", "Cont"]), 0, 1) for at in starts
    ]
    pictured = sorted(rng.sample(range(200), seed % 2 * rng.randint(1, 24)))
    video = activity([], frames=200).video
    moments = key_moments(events, (0, 199), video, pictured)
    assert 0 < len(moments) <= MAX_MOMENTS
    for frame, place in moments:
        assert frame in (pictured or range(200))
        assert place is None or events[place].start <= frame <= events[place].end


def test_a_box_is_drawn_only_near_a_frame_that_has_it():
    track = {"frames": [10, 30], "boxes": [1, 2, 3, 4, 5, 6, 7, 8]}
    video = activity([], frames=60).video
    found = [box_at(track, frame, video) for frame in (0, 11, 20, 29, 50)]
    assert found == [None, [1, 2, 3, 4], None, [5, 6, 7, 8], None]
    paused = activity([], frames=60, times=[frame / 10 + 60 * (frame > 10) for frame in range(60)]).video
    assert [box_at(track, frame, paused) for frame in (9, 11)] == [[1, 2, 3, 4], None]
