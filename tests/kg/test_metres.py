"""Paths and grips in the activity file and in the graph."""

import json

import pytest

from affkg.activity import Activity
from affkg.errors import InputError
from affkg.kg.export.activities import activities
from affkg.kg.export.selection import select
from affkg.kg.store.videos import remove, store
from affkg.queries.catalogue import find_query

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


def ask(graph, name, columns, **values):
    return [tuple(row[key] for key in columns.split()) for row in find_query(name).run(graph, **values)]


def test_where_answers_in_metres_and_follows_a_container(graph):
    store(graph, Activity.model_validate(packing()))
    columns = "position in_sight follows world_frame"
    for time, expected in {
        0: ([0.5, 0, 0.02], True, None, "map"),
        1.2: ([0.6, 0, 0.092], True, None, "map"),
        2: ([1, 0, 0.03], False, "cup", "map"),
        3.5: ([1, 0.5, 0.03], False, "cup", "map"),
        None: ([1, 1, 0.03], False, "cup", "map"),
    }.items():
        assert ask(graph, "where", columns, object="toy", time=time) == [expected], time
    ((halfway,),) = ask(graph, "where", "orientation", object="toy car", time=1.5)
    assert halfway == pytest.approx([0, 0, 0.3827, 0.9239], abs=1e-4)
    assert ask(graph, "where", "position orientation in_sight", object="cup") == [([1, 1, 0.05], None, True)]
    assert ask(graph, "where", "time_s in_sight", object="hand") == [(2, False)]


def test_where_follows_one_container_into_another(graph):
    content = packing()
    content["entities"][0]["track"] = seen(0, 40)
    crate = [[0, 1, 1, 0.1], [42, 1, 1, 0.1], [46, 3, 1, 0.1]]
    content["entities"] += [
        {"id": "crate", "kind": "object", "track": seen(0, 49), "path": crate},
        {"id": "coin", "kind": "object", "track": []},
        {"id": "die", "kind": "object", "track": seen(0, 3), "path": [[0, 5, 5, 0]]},
        {"id": "tag", "kind": "object", "track": [], "path": [[4, 0, 0, 0], [8, 0, 0, 1]]},
    ]
    content["episodes"] += [episode("crate", "Cont", "cup", 41, 49)]
    content["episodes"] += [episode("cup", "Cont", name, 25, 49) for name in ("coin", "die")]
    store(graph, Activity.model_validate(content))
    assert ask(graph, "where", "position follows", object="toy", time=4.4) == [([2, 1, 0.03], "cup")]
    for name in ("coin", "die"):
        assert ask(graph, "where", "position", object=name) == [([3, 1, 0.05],)]
    assert [ask(graph, "where", "position", object="tag", time=time) for time in (0.3, 0.5, None)] == [
        [],
        [([0, 0, 0.25],)],
        [([0, 0, 1],)],
    ]


def test_grasps_gather_a_category_in_each_objects_own_terms(graph):
    approaches = {"a": (0, 0, -1), "b": (0, -1, 0), "c": (0.6, 0, -0.8), "d": (1, 0, 0), "e": None}
    for name, approach in approaches.items():
        store(graph, Activity.model_validate(packing(name, approach)))
    rows = ask(graph, "grasps", "side share elevation video", object="toy car")
    assert sorted(rows[:2]) == [("top", 0.4, 53, "c"), ("top", 0.4, 90, "a")]
    assert rows[2:] == [("end", 0.2, 0, "b"), ("side", 0.2, 0, "d"), (None, 0.2, None, "e")]
    columns = "hand lifted offset height height_share radius approach"
    assert ask(graph, "grasps", columns, object="toy", video="b") == [
        ("hand", True, [0.02, 0, 0.02], 0.04, 1, 0.02, [-1, 0, 0])
    ]
