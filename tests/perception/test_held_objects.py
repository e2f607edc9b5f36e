"""An object that is in the hand throughout, in a real clip with one thing made worse."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from affkg.ingest.options import ExtractOptions
from affkg.ingest.pipeline import extract
from affkg.ingest.recordings import ReadOptions, open_recording
from simulator.clip import write_intrinsics
from tests.perception.clips import AT_TEN

FRAMES = range(30, 42)


def yellow(color):
    return cv2.inRange(cv2.cvtColor(color, cv2.COLOR_RGB2HSV), (18, 130, 110), (35, 255, 255)) > 0


def black(color, depth, camera):
    """The mug gives no depth."""
    return color, depth * (cv2.dilate(yellow(color).view(np.uint8), np.ones((9, 9))) == 0), camera


def close(color, depth, camera):
    """The picture's right part is cut off, and the room behind gives no depth."""
    width = camera.width * 3 // 4
    return color[:, :width], (depth * (depth < 1))[:, :width], replace(camera, width=width)


@pytest.mark.parametrize("worsened", [black, close])
@pytest.mark.slow
def test_a_mug_that_is_never_put_down_is_found_in_the_hand(clips, tmp_path, worsened):
    recording = open_recording(clips / "pour", AT_TEN)
    for name in ("rgb", "depth"):
        (tmp_path / name).mkdir()
    for place, frame in enumerate(recording.frames(FRAMES)):
        color, depth, camera = worsened(frame.color, frame.depth, recording.camera)
        cv2.imwrite(str(tmp_path / f"rgb/{place}.png"), color[..., ::-1])
        cv2.imwrite(str(tmp_path / f"depth/{place}.png"), np.rint(depth * 1000).astype(np.uint16))
    write_intrinsics(camera, tmp_path)

    activity = extract(tmp_path, ExtractOptions(AT_TEN))

    (touch,) = [own for own in activity.episodes if own.relation == "C" and own.subject.startswith("hand")]
    assert touch.end_frame - touch.start_frame >= len(FRAMES) - 3
    _, *box = next(entity for entity in activity.entities if entity.id == touch.object).track[-1]
    x0, y0, x1, y1 = map(int, box)
    assert yellow(color)[y0:y1, x0:x1].mean() > 0.3
    assert "Cont" not in {own.relation for own in activity.episodes}


@pytest.mark.slow
def test_the_table_between_two_arms_is_no_object_and_a_handle_is_of_its_pan(clips):
    activity = extract(clips / "stir", ExtractOptions(ReadOptions(fps=5, start=2.4, end=7)))

    objects = [entity for entity in activity.entities if entity.kind == "object"]
    assert all(max(entity.size or [0]) < 0.45 for entity in objects)
    (pan,) = (entity for entity in objects if entity.convexity == "concave")
    assert any(one.relation == "C" and one.object == pan.id for one in activity.episodes)
