import random

import numpy as np
import pytest

from affkg.activity import Activity, Video
from affkg.errors import InputError
from affkg.ingest.networks import shared_networks
from affkg.ingest.options import ExtractOptions
from affkg.ingest.perception.default import perceive
from affkg.ingest.perception.supplied.kinds import kind_of
from affkg.ingest.perception.supplied.tracks import MAX_FILE_BYTES, annotated_tracks, read_tracks
from affkg.ingest.recordings.source import Annotations
from affkg.ingest.relations.image_boxes import relate_boxes
from affkg.iou import mask_iou
from tests.supplied.stage import HEIGHT, WIDTH, pixels, record, save

ROWS = [(1, 1, 10.5, 20, 30, 40, "cup"), (1, 2, 90, 10, 20, 20, "hand"), (2, 1, 12.5, 20, 30, 40, "cup")]
EXPECTED = {
    ("cup-1", "object"): [[0, 10.5, 20, 40.5, 60], [1, 12.5, 20, 42.5, 60]],
    ("hand-2", "hand"): [[0, 90, 10, 110, 30]],
}
MOT = "".join(f"{f},{k},{x},{y},{w},{h},1,{name}\n" for f, k, x, y, w, h, name in ROWS)


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return record(tmp_path_factory.mktemp("flat"), depth=False)


def table(tracks):
    return {(t.identity.id, t.identity.kind): np.c_[t.frames, t.boxes].tolist() for t in tracks}


def coco(image, scale=1):
    return {
        "images": [{"id": 100 + frame, **image(frame)} for frame in (1, 2)],
        "categories": [{"id": 7, "name": "cup"}, {"id": 9, "name": "hand"}],
        "annotations": [
            {"image_id": 100 + f, "track_id": k, "category_id": 5 + 2 * k, "bbox": [scale * v for v in box]}
            for f, k, *box, _ in ROWS
        ],
    }


@pytest.mark.parametrize(
    "content",
    [
        MOT,
        MOT.replace("cup", "CUP", 1),
        MOT.replace(",", " "),
        MOT.replace(",", "\t"),
        MOT.replace(",", ";").replace(".", ","),
        MOT.replace(",1,cup", ",cup").replace(",1,hand", ",hand"),
        "\ufeffBoxes of run 3\r\n\r\n" + MOT.replace("\n", "\r\n,,,\r\n"),
        MOT + MOT + "3,5,1,1,9,9,0,ignored\n",
        "Frame,ID,bb_left,bb_top,bb_width,bb_height,conf,Class\n" + MOT,
        "label,x1,y1,x2,y2,track_id,frame\n"
        + "".join(f"{n},{x},{y},{x + w},{y + h},{k}.0,{f - 1}\n" for f, k, x, y, w, h, n in ROWS),
        "frame,id,cx,cy,w,h,name\n"
        + "".join(f"{f},{k},{x + w / 2},{y + h / 2},{w},{h},{n}\n" for f, k, x, y, w, h, n in ROWS),
        "".join(f"{f},-1,{x},{y},{w},{h},0.9,{n}\n" for f, _, x, y, w, h, n in ROWS)
        + "1,-1,5,5,9,9,0.1,dust",
        coco(lambda frame: {"frame_id": frame}),
        coco(lambda frame: {"file_name": f"rgb\\{frame - 1:04}.jpg"}),
        coco(lambda frame: {"frame_id": frame - 1, "width": 2 * WIDTH, "height": 2 * HEIGHT}, scale=2),
        [{"image_id": f, "category_name": n, "bbox": box, "score": 0.8} for f, _, *box, n in ROWS],
    ],
)
def test_every_form_gives_the_same_tracks(tmp_path, recording, content):
    assert table(read_tracks(save(tmp_path / "boxes", content), recording)) == EXPECTED


def test_class_numbers_are_named_by_a_labels_file(tmp_path, recording):
    path = save(tmp_path / "gt.txt", MOT.replace("cup", "2,1").replace("hand", "1,1"))
    assert set(table(read_tracks(path, recording))) == {("object-1", "object"), ("object-2", "object")}
    save(tmp_path / "labels.txt", "hand\ncup\n\n")
    assert table(read_tracks(path, recording)) == EXPECTED
    save(path, MOT.replace("cup", "1").replace("hand", "0"))
    assert table(read_tracks(path, recording)) == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        MOT.replace("cup", "2").replace("hand", "1"),
        [{"image_id": f, "track_id": k, "category_id": 3 - k, "bbox": box} for f, k, *box, _ in ROWS],
    ],
)
def test_classes_that_may_count_from_0_or_1_need_the_flag(tmp_path, recording, content):
    path = save(tmp_path / "boxes", content)
    with pytest.raises(InputError, match=r"Put a labels\.txt"):
        read_tracks(path, recording, first_class=0)
    save(tmp_path / "labels.txt", "person\nhand\ncup\n")
    with pytest.raises(InputError, match=r"Class 1 is 'hand' .* and 'person' .* --first-class 0 or"):
        read_tracks(path, recording)
    assert table(read_tracks(path, recording, first_class=0)) == EXPECTED
    assert set(table(read_tracks(path, recording, first_class=1))) == {
        ("hand-1", "hand"),
        ("person-2", "body"),
    }
    save(tmp_path / "labels.txt", "__background__\nhand\ncup\n")
    assert table(read_tracks(path, recording)) == EXPECTED
    save(tmp_path / "labels.txt", "hand\ncup\n")
    with pytest.raises(InputError, match=r"classes are 1 to 2, and labels\.txt has 2 names, counting from 0"):
        read_tracks(path, recording, first_class=0)


@pytest.mark.parametrize(
    ("options", "message"), [({"first_class": 2}, "0 .YOLO."), ({"first_class": 0}, "--tracks")]
)
def test_a_first_class_that_cannot_apply_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        ExtractOptions(**options)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no boxes"),
        (MOT + "3,1,10,20", "line 4: width"),
        (MOT + "3,1", "line 4 is not a whole row"),
        (MOT + "3,1,nan,20,5,5", "line 4: left is 'nan'"),
        (MOT + "3,1,10,20,-5,5", "negative"),
        (MOT + "21,1,10,20,5,5", "frame 21, but .* 1 to 20"),
        (MOT + "1,1,50,50,5,5,1,cup", "two boxes in frame 0"),
        ("a,b,c,d,e,f,g,h\n" + MOT, "header on line 1"),
        ("1,1,0.1,0.2,0.3,0.4", "fractions"),
        ("1,1,120,80,150,110", "x1,y1,x2,y2"),
        ("".join(f"1,{k},1,1,9,9\n" for k in range(1001)), "limit of 1000"),
        ("1\0,\0001\0", "UTF-8"),
        (
            coco(lambda frame: {"frame_id": frame}) | {"categories": [{"id": 9, "name": "cup"}]},
            "category_id 7",
        ),
        ('{"annotations": [', "not valid JSON"),
        ({"annotations": [{"image_id": 1, "bbox": [1, 2, 3]}]}, "annotations.0.bbox"),
        (coco(lambda frame: {"frame_id": frame, "video_id": frame}), "several videos"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, recording, content, message):
    with pytest.raises(InputError, match=message):
        read_tracks(save(tmp_path / "boxes", content), recording)


def test_a_missing_or_huge_file_is_refused(tmp_path, recording):
    with pytest.raises(InputError, match="No such file"):
        read_tracks(tmp_path / "boxes", recording)
    with (tmp_path / "boxes").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="64 MiB"):
        read_tracks(tmp_path / "boxes", recording)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("LeftHand", "hand"),
        ("hand_r2", "hand"),
        ("End-effector", "hand"),
        ("hand towel", "object"),
        ("dining table", "surface"),
        ("vegetable", "object"),
        ("Person 2", "body"),
        ("", "object"),
    ],
)
def test_kinds_come_from_names(name, kind):
    assert kind_of(name) == kind


def test_short_gaps_are_bridged_and_long_ones_are_not(tmp_path, recording):
    rows = "".join(f"{frame},1,{2 * frame},10,20,20\n" for frame in (1, 2, 3, 4, 8, 9, 19))
    (track,) = read_tracks(save(tmp_path / "boxes", rows), recording)
    assert np.array_equal(track.at([5, 12, 18, 19])[:, 0], [12, np.nan, 38, np.nan], equal_nan=True)


@pytest.mark.parametrize("seed", range(5))
def test_boxes_without_ids_are_linked_in_any_order(tmp_path, recording, seed):
    chance = random.Random(seed)
    rows = [
        f"{frame},-1,{3 * frame + chance.random()},{35 * lane},25,25,0.9,-1,-1,-1"
        for frame in range(1, 21)
        for lane in range(3)
        if frame % 2 or chance.random() > 0.3
    ]
    chance.shuffle(rows)
    tracks = read_tracks(save(tmp_path / "det.txt", "\n".join(rows)), recording)
    assert sorted(track.boxes[0, 1] for track in tracks) == [0, 35, 70]
    assert all(np.ptp(track.boxes[:, 1]) == 0 for track in tracks)


def test_a_data_sets_boxes_are_tracks(tmp_path):
    recording = record(tmp_path)
    assert annotated_tracks(recording) == []
    recording.annotations = Annotations(boxes={"1": [(3, 5, 6, 50, 60)]}, classes={"1": "bowl"})
    assert table(annotated_tracks(recording)) == {("bowl-1", "object"): [[3, 5, 6, 50, 60]]}


def test_boxes_alone_give_rcc5_contact_and_motion(tmp_path, recording):
    rows = [f"{frame},1,80,40,60,60,1,bowl" for frame in range(1, 21)]
    rows += [f"{frame},2,{min(10 * frame, 100)},60,30,20,1,egg" for frame in [*range(1, 11), 19, 20]]
    rows += [f"{frame},3,{10 * frame},45,10,20,1,hand" for frame in range(1, 5)]
    entities, episodes = relate_boxes(
        recording, read_tracks(save(tmp_path / "b", "\n".join(rows)), recording)
    )
    video = Video(name="flat", frames=20, fps=10, width=WIDTH, height=HEIGHT)
    activity = Activity(video=video, entities=entities, episodes=episodes)
    assert [tuple(episode.model_dump().values())[:6] for episode in activity.episodes] == [
        ("RCC5", "PPi", "bowl-1", "egg-2", 6, 19),
        ("RCC2", "C", "hand-3", "egg-2", 0, 3),
        ("motion", "moving", "egg-2", None, 0, 10),
        ("motion", "carried", "egg-2", None, 0, 10),
    ]


def test_boxes_are_cut_to_their_things_in_every_frame(tmp_path):
    rows, columns = np.indices((HEIGHT, WIDTH))
    discs = [np.hypot(columns - 30 - 8 * frame, rows - 60) < 20 for frame in range(4)]
    recording = record(
        tmp_path, [np.where(disc[..., None], [200, 30, 30], 120).astype(np.uint8) for disc in discs]
    )
    boxes = "".join(f"{frame + 1},1,{10 + 8 * frame},40,41,41,1,ball\n" for frame in range(4))
    tracks = read_tracks(save(tmp_path / "boxes", boxes), recording)
    frames = (
        scene.masked
        for scene in perceive(recording, recording.frames(), shared_networks(), tracks, search=False)
    )
    for masked, disc in zip(frames, discs, strict=True):
        mask = pixels(masked)["ball-1"]
        assert mask_iou(mask, disc) > 0.9
