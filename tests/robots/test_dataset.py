"""The frames of stored videos, and data sets cut from them."""

import csv
import io
import json
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from affkg import Activity, ExtractOptions, KnowledgeBase, ReadOptions
from affkg.errors import InputError
from affkg.ingest.metadata import video_of
from affkg.ingest.recordings import open_recording
from affkg.ingest.source_video import SourceError
from affkg.iou import mask_iou
from affkg.kg.export.segments import find_segments
from simulator.recordings.scene import CAMERA, clip
from simulator.recordings.writers import cam_k, save
from tests.kg.activities import PUT_IN, activity, document
from tests.recordings.episode_writers import write_lerobot
from tests.robots.test_export import PAUSED
from tests.supplied.stage import HEIGHT, WIDTH, record


def ball(frame):
    return cv2.circle(np.zeros((HEIGHT, WIDTH), np.uint8), (30 + 2 * frame, 60), 20, 1, -1) > 0


def observed(recording, episodes):
    """Return the activity of a recording, in which the toy is the ball."""
    content = document(episodes)
    content["video"] = dict(video_of(recording, ExtractOptions(recording.options))) | {"world_frame": "map"}
    for entity in content["entities"]:
        entity["track"] = []
        if entity["id"] == "toy":
            entity["track"] = [[n, 10 + 2 * n, 40, 51 + 2 * n, 81] for n in range(recording.frame_count)]
            entity["path"] = [
                [0, 0, 0, 0],
                [recording.frame_count - 1, (recording.frame_count - 1) / 100, 0, 0],
            ]
    return Activity.model_validate(content)


@pytest.fixture
def kb(graph, workspace):
    with KnowledgeBase(workspace) as opened:
        yield opened


@pytest.fixture
def take(kb, tmp_path):
    """The folder of a stored video, which can be read only with the settings that it was ingested with."""
    colors = [np.where(ball(n)[..., None], [200, 30, 30], 90).astype(np.uint8) for n in range(40)]
    kb.ingest(observed(record(tmp_path / "take", colors, depth_scale=0.002), PUT_IN))
    return tmp_path / "take"


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_a_frame_comes_at_any_size_with_its_boxes(kb, take):
    video = kb.open_source("take")
    frame = video.frame(5, long_side=80)
    assert (frame.time_s, frame.boxes, frame.labels) == (0.5, {"toy": (10, 20, 30.5, 40.5)}, None)
    assert frame.color[30, 20].tolist() == [200, 30, 30]
    assert Image.open(io.BytesIO(frame.jpeg())).size == (80, 60)
    assert tuple(frame.drawn()[40, 20]) == video.legend["toy"].color
    assert video.frame(5, entities=["bin"]).boxes == {}
    for asked, message in (({"index": 40}, "from 0 to 39"), ({"index": 0, "entities": ["tyo"]}, "no entity")):
        with pytest.raises(InputError, match=message):
            video.frame(**asked)


def test_a_data_set_has_the_frames_masks_and_paths_of_each_row(kb, take, tmp_path):
    rows = [
        {"video": "take", "start_s": 1.0, "end_s": 1.1},
        {"video": "take", "frame": 11},
        {"video": "take"},
    ]
    done = kb.export_dataset(tmp_path / "out", rows)
    assert (done.videos, done.segments, done.frames, len(done.notes)) == (1, 2, 2, 1)
    content = manifest(done.path)
    assert [(one["source"], one["frames"], one["end_s"], one["row"]) for one in content["segments"]] == [
        (str(take), [10, 11], 1.1, rows[0]),
        (str(take), [11], 1.1, rows[1]),
    ]
    (video,) = content["videos"].values()
    folder = done.path / video["folder"]
    (label,) = (entity["label"] for entity in video["entities"] if entity["id"] == "toy")
    for frame in (10, 11):
        color, depth, labels = (
            cv2.imread(folder / name / f"{frame:06}.png", -1) for name in ("rgb", "depth", "masks")
        )
        assert np.array_equal(color, cv2.imread(take / f"rgb/{frame:04}.png"))
        assert (depth == 2000).all()
        assert mask_iou(labels == label, ball(frame)) > 0.9  # the box itself has 0.75
    assert [(row["entity"], row["x"]) for row in table(folder / "paths.csv")] == [
        ("toy", "0.1"),
        ("toy", "0.11"),
    ]
    assert [row["x0"] for row in table(folder / "boxes.csv")] == ["30.0", "32.0"]
    assert [row["time_s"] for row in table(folder / "frames.csv")] == ["1.0", "1.1"]


def test_the_command_takes_a_named_query(take, affkg, kb, tmp_path):
    flags = ["--verb", "put-in", "--no-masks", "--every", 4, "--margin", 0.2]
    assert "Segments: 1" in affkg("dataset", tmp_path / "out", "steps", *flags).stderr
    (step,) = kb.query("steps", verb="put-in")
    content = manifest(tmp_path / "out")
    assert (content["query"], content["parameters"]["verb"]) == ("steps", "put-in")
    frames = list(range(round(10 * step["start_s"]) - 2, 40, 4))
    assert content["segments"][0]["frames"] == frames
    assert [int(path.stem) for path in sorted(tmp_path.glob("out/*/rgb/*"))] == frames
    assert not list(tmp_path.glob("out/*/masks"))


def test_every_query_with_times_gives_segments_though_two_videos_share_a_name(kb):
    kb.ingest(activity(PUT_IN), activity(PUT_IN, **PAUSED))
    asked = {
        "objects": {"affordance": "can-contain"},
        "affordances": {"object": "toy", "video": "clip"},
        "timeline": {"video": "clip"},
        "placements": {"object": "toy", "video": "clip"},
        "where": {"object": "toy", "video": "clip"},
        "interactions": {},
        "steps": {},
        "videos": {},
    }
    for name, parameters in asked.items():
        segments = find_segments(kb.graph, kb.query(name, **parameters))
        assert len({segment.video for segment in segments}) == 2, name
        assert name != "objects" or {segment[1:3] for segment in segments} == {(36, 39)}
    nodes = kb.cypher("MATCH (step:Step {verb: 'put-in'}) RETURN step")
    assert [segment.end_frame for segment in find_segments(kb.graph, nodes)] == [39, 39]
    video = segments[0].video
    for row, message in (
        ({"video": "clip", "time_s": 1}, "2 videos are named"),
        ({"video": "clop", "time_s": 1}, "did you mean 'clip'"),
        ({"time_s": 1}, "which video"),
        ({"video": video}, "None of the rows has times"),
        ({"video": video, "time_s": 1e9}, "frames 0 to 39"),
        ({"video": video, "time_s": "1"}, "Give numbers"),
        ({"video": video, "start_s": 2, "end_s": 1}, "not after the end"),
    ):
        with pytest.raises(InputError, match=message):
            find_segments(kb.graph, [row])


def test_a_lerobot_source_gives_episodes_and_ranges(kb, tmp_path):
    whole = clip(12)
    parts = [
        replace(whole, colors=whole.colors[cut], depths=whole.depths[cut]) for cut in (slice(3), slice(3, 12))
    ]
    root = write_lerobot(tmp_path / "set", {"a": {"top": parts[0]}, "b": {"top": parts[1]}}, storage="image")
    file = root / "data/chunk-000/file-000.parquet"
    pq.write_table(pq.read_table(file).append_column("index", pa.array(range(12))), file)
    recording = open_recording(root / "episode_000001", ReadOptions(intrinsics="150,151,81.25,58.5"))
    kb.ingest(observed(recording, [("bin", "Cont", "toy", 4, 6)]))
    kb.export_dataset(tmp_path / "out", "objects", {"affordance": "can-contain"}, images=False)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["manifest.json"]
    assert manifest(tmp_path / "out")["segments"][0]["lerobot"] == {
        "root": str(root),
        "episode_index": 1,
        "from_frame": 4,
        "to_frame": 7,
        "dataset_from_index": 7,
        "dataset_to_index": 10,
    }


def test_a_moved_or_changed_recording_is_named(kb, take, tmp_path):
    rows = [{"video": "take", "frame": 3}]
    moved = take.rename(tmp_path / "moved")
    with pytest.raises(SourceError, match=r"is not at .*take\. .*affkg relocate"):
        kb.export_dataset(tmp_path / "out", rows)
    assert kb.open_source("take", moved).frame(3).index == 3
    kb.relocate("take", moved)
    assert kb.open_source("take").activity.video.source == str(moved)
    shutil.copy(moved / "rgb/0004.png", moved / "rgb/0003.png")
    with pytest.raises(SourceError, match="pictures or its times differ"):
        kb.export_dataset(tmp_path / "out", rows)
    for stream in ("rgb", "depth"):
        (moved / stream / "0039.png").unlink()
    with pytest.raises(SourceError, match="has 39 frames of 160x120, not 40"):
        kb.open_source("take")
    kb.ingest(activity(PUT_IN))
    with pytest.raises(SourceError, match="knows no recording"):
        kb.open_source("clip")
    assert list(tmp_path.iterdir()) == [moved]


def test_a_calibration_file_moves_with_its_recording(kb, tmp_path):
    lens = save(tmp_path / "old/lens.txt", cam_k(CAMERA))
    kb.ingest(
        observed(record(tmp_path / "old/take", 3, intrinsics=str(lens)), [("bin", "Cont", "toy", 0, 2)])
    )
    kb.relocate("take", (tmp_path / "old").rename(tmp_path / "new") / "take")
    assert kb.open_source("take").frame(0).camera == CAMERA


def test_a_data_set_is_whole_or_absent_and_replaces_nothing(kb, take, workspace, tmp_path):
    def interrupt(task, done, total):
        if task.startswith("Cutting") and done:
            raise KeyboardInterrupt

    for folder, message in ((take, "not an empty folder"), (take / "rgb/cut", "inside the recording")):
        with pytest.raises(InputError, match=message):
            kb.export_dataset(folder, "videos", masks=False)
    with pytest.raises(InputError, match="found nothing"):
        kb.export_dataset(tmp_path / "out", "objects", {"affordance": "sittable"})
    with KnowledgeBase(workspace, interrupt) as other, pytest.raises(KeyboardInterrupt):
        other.export_dataset(tmp_path / "out", "videos", masks=False)
    assert list(tmp_path.iterdir()) == [take]
