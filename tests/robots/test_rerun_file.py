"""The Rerun export, read back with Rerun's own reader."""

import sys
from collections import defaultdict

import pytest
from rerun.chunk import RrdReader

from affkg.activity import Activity
from affkg.errors import InputError
from affkg.kg.export.job import export
from affkg.kg.store.names import annotate
from affkg.kg.store.videos import store
from tests.kg.activities import PUT_IN, activity
from tests.kg.test_metres import packing
from tests.robots.conftest import ODD, full_activity


def read(path):
    """Return, by entity path and component, the values by frame. A static value's frame is None."""
    found = defaultdict(dict)
    for chunk in RrdReader(path).stream():
        for row in chunk.to_record_batch().to_pylist():
            for component, value in row.items():
                if value is not None:
                    found[str(chunk.entity_path), component][row.get("frame")] = value
    return found


def test_it_holds_the_paths_boxes_grips_camera_and_steps(graph, tmp_path):
    store(graph, Activity.model_validate(packing()))
    annotate(graph, "cup", ODD)
    found = read(export(graph, tmp_path / "take.rrd").path)
    toy = "/world/entities/toy"
    places = found[toy, "Transform3D:translation"]
    assert sorted(places) == [0, *range(11, 21)]
    assert places[12][0] == pytest.approx([0.6, 0, 0.092])
    assert found[toy, "time"][12].total_seconds() == pytest.approx(1.2)
    assert found[toy, "Transform3D:quaternion"][0][0] == pytest.approx([0, 0, 0.70711, 0.70711], abs=1e-4)
    assert found[toy, "Boxes3D:half_sizes"][0][0] == pytest.approx([0.04, 0.02, 0.02])
    assert len(found["/world/paths/toy", "LineStrips3D:strips"][None][0]) == 4
    assert found["/world/camera", "Transform3D:translation"] == {0: [[0, 0, 1]]}
    assert found["/world/camera/image", "Pinhole:resolution"] == {None: [[640, 480]]}
    boxes = found["/world/camera/image/toy", "Boxes2D:centers"]
    assert (boxes[19], boxes[20]) == ([[30, 30]], [])
    assert found["/world/grips/0", "Arrows3D:origins"][6][0] == pytest.approx([0.5, 0.02, 0.14])
    steps = graph.cypher("MATCH (step:Step) RETURN step ORDER BY step.index")
    said = {
        row["step"]["start_frame"]: [text]
        for row, text in zip(steps, ["pick toy", f"put-in toy, {ODD}"], strict=True)
    }
    assert found["/steps", "TextLog:text"] == said
    first = steps[0]["step"]
    assert list(found["/world/steps/0", "LineStrips3D:strips"]) == [first["start_frame"]]
    assert list(found["/world/steps/0", "Clear:is_recursive"]) == [first["end_frame"] + 1]


def test_a_video_with_no_paths_gives_its_boxes_and_replaces_only_an_earlier_export(graph, tmp_path):
    import rerun

    store(graph, full_activity())
    for _ in range(2):
        found = read(export(graph, tmp_path / "take.rrd").path)
    assert sorted(found["/world/camera/image/bin", "Boxes2D:centers"]) == [1, 2, 5, 6]
    with rerun.RecordingStream("mine") as stream:
        stream.save(tmp_path / "mine.rrd")
    with pytest.raises(InputError, match="add --replace"):
        export(graph, tmp_path / "mine.rrd")


def test_the_missing_extra_is_named(graph, tmp_path, monkeypatch):
    store(graph, activity(PUT_IN))
    monkeypatch.setitem(sys.modules, "rerun", None)
    with pytest.raises(InputError, match=r"affkg\[rerun\]"):
        export(graph, tmp_path / "take.rrd")
