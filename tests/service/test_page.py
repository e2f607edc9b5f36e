"""The served page, in a real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect

from affkg.activity import Activity
from affkg.kg.learn.job import learn
from tests.kg.activities import STACK, activity
from tests.kg.browser import chromium
from tests.kg.test_report import MARKUP
from tests.service.clients import ok, recorded, stored

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def tab():
    with chromium() as (page, hosts):
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console", lambda message: "Content Security Policy" in message.text and faults.append(message)
        )
        page.add_init_script("try { localStorage['affkg.masks'] ??= 'off' } catch {}")
        yield page, hosts, faults


@pytest.fixture
def page(tab, web, http):
    """A page on which `visit` logs in. A script's error, or a request to another host, fails the test."""
    page, hosts, faults = tab
    yield page
    page.goto("about:blank")
    assert (hosts, faults) == ({"127.0.0.1"}, [])


def visit(page, web, view=""):
    page.goto(web.login_url())
    expect(page.locator("nav a")).not_to_have_count(0)
    page.goto(f"{web.url}/#{view}")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def episodes(http, relation):
    rows = ok(http.get("queries/timeline?video=watched"))["rows"]
    return [
        (row["start_frame"], row["end_frame"], row["confidence"])
        for row in rows
        if row["relation"] == relation
    ]


def test_it_asks_for_the_token_and_then_takes_a_recording(page, web, named, tmp_path):
    page.goto(web.url)
    page.evaluate("localStorage.removeItem('affkg.token')")
    page.reload()
    page.get_by_label("Token").fill(web.token)
    press(page, "Log in")
    page.get_by_role("link", name="Add a recording").click()
    (named / "day").mkdir()
    activity(STACK, "from a folder").save(named / "day" / "stack.json")
    activity(STACK, MARKUP).save(tmp_path / "sent #1.json")
    for entry in (f"{named}/", "day/", "stack.json"):
        press(page, entry)
    press(page, "Add")
    page.locator("input[multiple]").set_input_files(tmp_path / "sent #1.json")
    expect(page.locator(".job", has_text="Add stack.json")).to_contain_text("from a folder: added")
    page.locator(".job").get_by_role("link", name=MARKUP).click()
    expect(page.locator(".editor h2").first).to_have_text(MARKUP)
    expect(page.locator("nav a").first).to_have_text("Videos2")


def test_a_video_is_played_reviewed_and_corrected(page, web, http, named):
    content = recorded(named / "watched").model_dump()
    next(episode for episode in content["episodes"] if episode["relation"] == "Cont")["confidence"] = 0.6
    video = stored(http, Activity.model_validate(content))
    visit(page, web, f"videos?id={video}")
    screen = page.locator(".screen canvas")
    expect(page.locator(".overlay text")).to_have_count(4)
    expect(page.locator(".step")).to_have_text(["pick toy", "put-in toy \u2192 bin (doubtful)"])

    first = page.locator(".item .summary").first
    expect(first).to_contain_text("bin contains toy")
    first.click()
    expect(screen).to_have_attribute("data-frame", "39")
    red = screen.evaluate("canvas => canvas.getContext('2d').getImageData(5, 5, 1, 1).data[0]")
    assert red == pytest.approx(6 * 39, abs=3)
    expect(page.locator(".now .label", has_text="bin contains toy")).to_have_count(1)
    press(page, "Confirm")
    expect(page.locator(".toast")).to_contain_text("can-contain")
    assert episodes(http, "Cont") == [(36, 39, 1)]
    expect(page.locator(".step")).to_have_text(["pick toy", "put-in toy \u2192 bin"])

    lane = page.locator(".axis").bounding_box()
    page.locator(".asked .handle.start").hover()
    page.mouse.down()
    page.mouse.move(lane["x"] + lane["width"] * 30 / 40, lane["y"], steps=3)
    expect(screen).to_have_attribute("data-frame", "30")
    page.mouse.up()
    expect(page.locator(".item.open")).to_contain_text("3.0\u20133.9 s")
    assert episodes(http, "Cont") == [(30, 39, 1)]
    press(page, "Undo")
    expect(page.locator(".toast")).to_contain_text("Undone")
    assert episodes(http, "Cont") == [(36, 39, 1)]

    page.locator(".overlay path", has_text="bin").click()
    page.get_by_label("Name", exact=True).fill(MARKUP)
    press(page, "Rename")
    expect(page.locator(".overlay text", has_text=MARKUP)).to_have_count(1)
    page.locator(".item .summary", has_text="toy").click()
    page.get_by_label("keep").select_option(label=MARKUP)
    press(page, "Merge")
    expect(page.locator(".overlay path")).to_have_count(3)
    press(page, "Delete")
    expect(page.locator(".overlay path")).to_have_count(2)
    press(page, "Corrections")
    expect(page.locator(".correction")).to_have_count(3)
    press(page, "Why not?")
    page.get_by_label("name", exact=True).select_option("pour")
    press(page, "Explain")
    expect(page.locator(".conditions")).to_contain_text("\u2717")

    (named / "watched").rename(named / "elsewhere")
    page.reload()
    expect(page.locator(".notice")).to_contain_text(f"is not at {named / 'watched'}")
    page.get_by_label("Path").fill("elsewhere")
    press(page, "It is here now")
    expect(screen).to_have_attribute("data-frame", "0")


def test_clusters_play_and_are_named_and_words_and_the_catalogue_find_things(page, web, http, graph, named):
    stored(http, recorded(named / "browsed"))
    learn(graph)
    visit(page, web, "objects")
    expect(page.locator(".thing .moment canvas")).to_have_count(2)
    page.locator(".thing a[href*=clusters]", has_text="can-contain").click()
    expect(page.locator(".cluster .moment canvas")).to_have_count(1)
    page.get_by_label("Name this cluster").fill("tidying")
    press(page, "Rename")
    expect(page.locator(".cluster h2")).to_contain_text("tidying")

    page.get_by_role("searchbox").fill("toy")
    page.keyboard.press("Enter")
    expect(page.locator(".hit b").first).to_have_text("toy")
    expect(page.locator(".hit").first.locator("canvas")).to_have_count(1)

    page.get_by_role("link", name="Catalogue").click()
    page.locator(".menu").get_by_role("link", name="objects").click()
    page.locator("input[name=affordance]").fill("can-contain")
    press(page, "Run")
    expect(page.locator(".answer td").first).to_have_text("bin")
    page.get_by_role("link", name="API").click()
    paths = ok(http.get("openapi.json"))["paths"]
    expect(page.locator(".route")).to_have_count(sum(map(len, paths.values())))


@pytest.mark.slow
def test_a_missed_object_is_tracked_from_a_click_and_gets_its_mask(page, web, http, clips, named, extracted):
    shutil.copytree(clips / "pour", named / "pour")
    content = Activity.load(extracted("pour")).model_dump()
    content["video"]["source"] = str(named / "pour")
    video = stored(http, Activity.model_validate(content))
    (bowl,) = ok(http.get("queries/objects?affordance=can-receive-pour"))["rows"]
    ok(http.delete(f"videos/{video}/entities/{bowl['object']}"))
    _, x0, y0, x1, y1 = next(each for each in content["entities"] if each["id"] == bowl["object"])["track"][0]
    visit(page, web, f"videos?id={video}")
    expect(page.locator(".screen canvas")).to_have_attribute("data-frame", "0")
    press(page, "Objects")
    press(page, "Track a missed object")
    scale = page.locator(".overlay").bounding_box()["width"] / content["video"]["width"]
    page.locator(".overlay").click(position={"x": scale * (x0 + x1) / 2, "y": scale * (y0 + y1) / 2})
    page.get_by_label("Name", exact=True).fill("basin")
    press(page, "Track")
    expect(page.locator(".toast")).to_contain_text("can-receive-pour", timeout=600_000)
    page.get_by_label("Masks").check()
    expect(page.locator(".overlay .mask", has_text="basin")).to_have_count(1)
