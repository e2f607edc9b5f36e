import shutil

import av
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from affkg.activity import Activity, Entity, Episode, Video
from affkg.errors import InputError
from affkg.ingest.masks import EntityInfo, MaskedFrame
from affkg.ingest.overlay import Overlay
from affkg.ingest.recordings.video import is_overlay
from tests.kg.browser import QUIET
from tests.supplied.stage import HEIGHT, WIDTH, record

ACTIVITY = Activity(
    video=Video(name="clip", frames=20, fps=10, width=WIDTH, height=HEIGHT),
    entities=[
        Entity(id="cup", kind="object", track=[(frame, 40, 40, 80, 80) for frame in range(20)]),
        Entity(id="hand", kind="hand", track=[]),
    ],
    episodes=[
        Episode(calculus="RCC2", relation="C", subject="hand", object="cup", start_frame=10, end_frame=19)
    ],
)


@pytest.fixture
def recording(tmp_path):
    return record(tmp_path / "clip")


def add_masks(overlay, recording):
    for frame in recording.frames(range(0, 20, 2)):
        labels = np.zeros((HEIGHT, WIDTH), np.uint16)
        labels[40:80, 5 * frame.index : 5 * frame.index + 40] = 300
        overlay.add(MaskedFrame(frame, labels, {300: EntityInfo("cup", "object")}))


@pytest.fixture
def video(tmp_path, recording):
    with Overlay(tmp_path / "out" / "seen.mp4", recording) as overlay:
        add_masks(overlay, recording)
        overlay.finish(ACTIVITY)
    return tmp_path / "out" / "seen.mp4"


def decoded(path):
    with av.open(path) as container:
        return {round(f.time, 2): f.to_ndarray(format="rgb24").astype(int) for f in container.decode(video=0)}


def test_masks_and_relations_show_at_their_times(video):
    pictures = decoded(video)
    assert list(pictures) == [frame / 10 for frame in range(0, 20, 2)]
    for seconds, picture in pictures.items():
        tinted = np.flatnonzero(np.ptp(picture[240, :640], axis=1) > 30)
        assert tinted.mean() == pytest.approx(4 * (50 * seconds + 20), abs=4)
        assert (picture[28:44, 650:].max() > 180) == (seconds >= 1)
    assert list(video.parent.iterdir()) == [video]
    assert is_overlay(video)


def test_without_masks_the_boxes_are_drawn(tmp_path, recording):
    with Overlay(tmp_path / "boxes.mp4", recording) as overlay:
        overlay.finish(ACTIVITY)
    pictures = decoded(tmp_path / "boxes.mp4")
    assert len(pictures) == 20
    assert np.ptp(pictures[0][240, 160]) > 60 > np.ptp(pictures[0][240, 240])


def test_it_plays_to_the_end_in_a_browser(video):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    play = """async video => {
        video.muted = true;
        video.playbackRate = 4;
        await video.play();
        await new Promise((done, fail) => { video.onended = done; video.onerror = fail; });
        return [video.videoWidth, video.videoHeight, video.duration];
    }"""
    video.with_name("page.html").write_text(f"<video src={video.name}></video>")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=QUIET) as app,
    ):
        page = app.new_page()
        page.goto(video.with_name("page.html").as_uri())
        assert page.locator("video").evaluate(play) == [960, 480, pytest.approx(2, abs=0.25)]


def test_an_interrupted_run_leaves_the_old_video(video, recording):
    before = video.read_bytes()
    with pytest.raises(KeyboardInterrupt), Overlay(video, recording) as overlay:
        add_masks(overlay, recording)
        raise KeyboardInterrupt
    assert list(video.parent.iterdir()) == [video]
    assert video.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "message"), [("seen.gif", "MP4"), ("clip/rgb/0000.png/a.mp4", "Cannot write")]
)
def test_a_bad_place_is_refused_before_the_run(tmp_path, recording, name, message):
    with pytest.raises(InputError, match=message), Overlay(tmp_path / name, recording):
        pass
