"""The manual's commands, Python and Cypher, run page by page as they are written, on simulated recordings."""

import json
import re
import shlex
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

import affkg
from affkg.cli.main import app
from affkg.ingest import pipeline
from affkg.ingest.recordings import open_recording
from affkg.renderer.bag import write_bag
from simulator.clip import write_clip
from simulator.take import shoot
from tests.kg.activities import chores

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SMALL = (320, 240)
ANALYSING = "method", "python", "quickstart", "recordings"
"""The pages whose commands analyse recordings in further ways, which is slow."""


def blocks(page):
    """Yield the language and the text of each fenced or indented block."""
    for place, part in enumerate(page.read_text().split("```")):
        if place % 2:
            yield tuple(part.split("\n", 1))
        else:
            yield from (("sh", text) for text in re.findall(r"\n\n((?: {4}\S.*\n)+)", part))


def steps(page):
    """Yield what can be run of a page."""
    for language, text in blocks(page):
        if language in ("sh", "console"):
            lines = re.findall(r"^(?: {4}|\$ )?affkg (.*)", text, re.MULTILINE)
            yield from (("command", line) for line in lines)
        elif language == "cypher" and text.startswith("//"):
            yield "file", text
        elif language == "cypher" or (language == "python" and "affkg" in text):
            yield language, text


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """The files that the pages speak of."""
    folder, take = tmp_path_factory.mktemp("desk"), shoot("put-in", 0)
    write_bag(take.motion(5), folder / "bin.bag", SMALL)
    write_bag(shoot("pour", 0).motion(5), folder / "pour.bag", SMALL)
    write_clip(take, folder / "take1", 5, SMALL)
    for name in ("clip.bag", "run.bag"):
        (folder / name).hardlink_to(folder / "bin.bag")
    (folder / "masks").symlink_to(folder / "take1/masks")
    truth = json.loads((folder / "take1/truth.json").read_text())
    (folder / "boxes.csv").write_text(
        "".join(
            f"{frame},{number},{x0},{y0},{x1 - x0},{y1 - y0}\n"
            for number, label in enumerate(truth["objects"].values(), 1)
            for frame, x0, y0, x1, y1 in label["track"]
        )
    )
    (frame,) = open_recording(folder / "bin.bag").frames([0])
    for name in ("table.png", "table.jpg"):
        cv2.imwrite(str(folder / name), frame.color[..., ::-1])
    cv2.imwrite(str(folder / "table-depth.png"), np.rint(frame.depth * 1000).astype(np.uint16))
    for seed, name in enumerate(("robot.json", "bin.json", "day-2/monday.json", "archive/tuesday.json")):
        (folder / name).parent.mkdir(exist_ok=True)
        chores(seed).save(folder / name)
    return folder


@pytest.fixture(scope="module")
def seen(desk):
    """The videos that the pages take to be stored."""
    put_in, pour = (affkg.extract(desk / name) for name in ("bin.bag", "pour.bag"))
    (labels,) = (text for language, text in blocks(ROOT / "docs/learning.md") if text.startswith("video,"))
    held = next(episode for episode in put_in.episodes if episode.relation == "Cont")
    (desk / "labels.csv").write_text(f"{labels}bin,{held.subject},can-contain,{held.object},,\n")

    def renamed(activity, name):
        return activity.model_copy(
            update={"video": activity.video.model_copy(update={"name": name, "digest": name})}
        )

    return [put_in, renamed(pour, "kitchen"), renamed(put_in, "stack")]


@pytest.fixture(scope="module", autouse=True)
def extracting_once():
    """Have each file analysed once with each choice of options, as several pages ingest the same bag."""
    real, known = pipeline.extract, {}

    def extract(source, options, progress, overlay=None):
        if overlay or not isinstance(source, str | Path):
            return real(source, options, progress, overlay)
        key = Path(source).name, Path(source).stat().st_ino, options
        if key not in known:
            known[key] = real(source, options, progress)
        return known[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pipeline, "extract", extract)
        yield


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.stem, marks=[pytest.mark.slow] * (page.stem in ANALYSING))
        for page in PAGES
        if any(steps(page))
    ],
)
def test_a_page_runs_as_it_is_written(page, desk, seen, graph, workspace, tmp_path, monkeypatch, request):
    monkeypatch.chdir(
        shutil.copytree(desk, tmp_path / "desk", copy_function=lambda old, new: Path(new).hardlink_to(old))
    )
    for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    request.addfinalizer(lambda: shutil.rmtree(workspace / "queries", ignore_errors=True))
    with affkg.connect() as kb:
        kb.ingest(*seen)
        kb.learn()
    graph.cypher("CREATE (:Container {uid: 'bin-1'})", write=True)
    for kind, text in steps(page):
        if kind == "command":
            done = CliRunner().invoke(app, shlex.split(text, comments=True), catch_exceptions=False)
            assert done.exit_code == 0, f"affkg {text}\n{done.output}"
        elif kind == "python":
            exec(compile(text, page.name, "exec"), {})
        elif kind == "cypher":
            graph.cypher(text)
        else:
            name = re.findall(r"`([\w-]+\.cypher)`", page.read_text().partition(text)[0])[-1]
            file = workspace / "queries" / ("affordances" if "AS evidence" in text else "") / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings], (
                path
            )


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
