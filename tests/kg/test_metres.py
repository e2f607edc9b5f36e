"""Paths and grips in the activity file and in the graph."""

import json

import pytest

from affkg.activity import Activity
from affkg.errors import InputError
from affkg.kg.export.activities import activities
from affkg.kg.export.selection import select
from affkg.kg.store.videos import remove, store

QUARTER_TURN = [0, 0, 0.70711, 0.70711]


def seen(first, last):
    return [[frame, 10, 10, 50, 50] for frame in range(first, last + 1)]


def episode(subject, relation, target, first, last, **more):
    calculus = "RCC2" if relation == "C" else "DiSR"
    ends = {"subject": subject, "object": target, "start_frame": first, "end_frame": last}
    return {"calculus": calculus, "relation": relation, **ends, **more}


def packing(name="packing", approach=(0, 0, -1), **video):
    """A toy is put in a cup, which is then carried a metre along y."""
    grip = {"frame": 6, "point": [0.5, 0.02, 0.04], "approach": approach}
    return {
        "format": "affkg-activity/1",
        "video": {"name": name, "frames": 50, "fps": 10, "width": 640, "height": 480, "world_frame": "map"}
        | {"intrinsics": [525, 525, 319.5, 239.5], "camera_path": [[0, 0, 0, 1]]}
        | {"camera_rotations": [[0, *QUARTER_TURN]], **video},
        "entities": [
            {
                "id": "cup",
                "kind": "object",
                "track": seen(0, 49),
                "path": [[0, 1, 0, 0.05], [30, 1, 0, 0.05], [40, 1, 1, 0.05]],
            },
            {"id": "hand", "kind": "hand", "track": seen(0, 20), "path": [[0, 0, 0, 0.3], [20, 1, 0, 0.2]]},
            {
                "id": "table",
                "kind": "surface",
                "track": seen(0, 49),
                "path": [[0, 1, 0, 0]],
                "normal": [0, 0, 1],
                "outline": [[0, 0, 0], [2, 0, 0], [1, 2, 0]],
            },
            {
                "id": "toy",
                "kind": "object",
                "track": seen(0, 19),
                "size": [0.08, 0.04, 0.04],
                "category": "toy car",
            }
            | {"path": [[0, 0.5, 0, 0.02], [10, 0.5, 0, 0.02], [15, 0.75, 0, 0.2], [20, 1, 0, 0.03]]}
            | {"rotations": [[0, *QUARTER_TURN], [10, *QUARTER_TURN], [20, 0, 0, 0, 1]]},
        ],
        "episodes": [
            episode("table", "Sup", "toy", 0, 10),
            episode("hand", "C", "toy", 5, 19, grip=grip),
            episode("cup", "Cont", "toy", 20, 49),
        ],
    }


def test_the_graph_gives_back_every_key_and_forgets_them_with_the_video(graph):
    activity = Activity.model_validate(packing())
    store(graph, activity)
    with select(graph) as selection:
        assert list(activities(selection)) == [activity]
    remove(graph, "packing")
    assert not graph.cypher("MATCH (n:Path|Grip) RETURN n")


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (("entities", 0, "path"), [[50, 0, 0, 0]], "the path of 'cup' has frame 50"),
        (("entities", 0, "path"), [[1, 0, 0, 1e300]], r"entities\[0\]\.path\[0\]\[3\]"),
        (("entities", 3, "path"), None, "'toy' has rotations and no path"),
        (("entities", 3, "rotations"), [[0, 0, 0, 0, 0]], r"a row is \[frame, qx, qy, qz, qw\]"),
        (("entities", 2, "normal"), [0, 0, 2], "squares add up to 1"),
        (("video", "camera_path"), [[0, 0, 0, 0]] * 2, "the path of the camera has frame 0 twice"),
        (("video", "intrinsics"), [0, 1, 1, 1], r"video\.intrinsics\[0\]"),
        (("episodes", 1, "start_frame"), 7, "its grip is in frame 6, outside its frames 7 to 19"),
        (("episodes", 0, "grip"), {"frame": 0, "point": [0, 0, 0]}, "only a contact"),
    ],
)
def test_a_fault_in_metres_is_named(tmp_path, place, value, message):
    content = holder = packing()
    for step in place[:-1]:
        holder = holder[step]
    holder[place[-1]] = value
    (tmp_path / "a.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=message):
        Activity.load(tmp_path / "a.json")
