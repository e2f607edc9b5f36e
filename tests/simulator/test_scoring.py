import random

import pytest

from affkg.activity import Activity, Entity, Episode, Video
from affkg.errors import InputError
from benchmarks.scoring import Score, Truth, score

BOXES = {"box": (0, 50, 100, 100), "cup": (200, 50, 240, 100), "toy": (30, 20, 60, 50)}
RIGHT = [
    ("Sup", "table", "box", 0, 19),
    ("Sup", "box", "toy", 0, 9),
    ("Conti", "toy", "cup", 14, 19),
    ("C", "hand", "toy", 8, 15),
]


def truth(complete=True):
    facts = [
        ("supports", "surface", "box", [(0, 19)], []),
        ("supports", "box", "toy", [(0, 9)], [(10, 11)]),
        ("contains", "cup", "toy", [(14, 19)], []),
        ("touches", "hand", "toy", [(8, 15)], []),
    ]
    return Truth(
        frames=20,
        fps=10,
        complete=complete,
        objects={name: {"frame": 0, "box": box, "concave": name == "cup"} for name, box in BOXES.items()},
        facts=[
            dict(zip(("relation", "subject", "object", "holds", "unsure"), fact, strict=True))
            for fact in facts
        ],
    )


def activity(episodes, boxes=BOXES, concave="cup"):
    entities = [Entity(id="table", kind="surface", track=[]), Entity(id="hand", kind="hand", track=[])]
    for name, box in {**boxes, "stray": (400, 0, 420, 20)}.items():
        convexity = "concave" if name == concave else "convex"
        entities.append(Entity(id=name, kind="object", convexity=convexity, track=[(0, *box)]))
    rows = [
        Episode(
            calculus="RCC2" if r == "C" else "DiSR",
            relation=r,
            subject=s,
            object=o,
            start_frame=a,
            end_frame=b,
        )
        for r, s, o, a, b in episodes
    ]
    return Activity(
        video=Video(name="v", frames=20, fps=10, width=640, height=480), entities=entities, episodes=rows
    )


def test_a_right_activity_has_no_faults_whatever_it_says_in_unsure_frames():
    result = score(activity([*RIGHT, ("Supi", "toy", "box", 10, 11), ("Adj", "box", "cup", 0, 19)]), truth())
    assert (result.faults, result.macro_f1) == ([], 1)


def test_the_wrong_supporter_is_both_missed_and_invented():
    result = score(activity([RIGHT[0], ("Sup", "table", "toy", 0, 9), *RIGHT[2:]]), truth())
    assert result.faults == [
        "missed box supports toy in 10 of 10 frames",
        "invented surface supports toy in 10 frames of 0-9",
    ]
    assert result.f1 == {"supports": pytest.approx(2 / 3), "contains": 1, "touches": 1}


def test_an_unlabelled_supporter_passes_for_the_surface_only_where_labels_are_incomplete():
    seen = activity([("Sup", "stray", "box", 0, 19), *RIGHT[1:]])
    assert not score(seen, truth(complete=False)).faults
    assert len(score(seen, truth()).faults) == 2


def test_lost_objects_and_wrong_convexity_are_faults():
    faults = score(activity([], {**BOXES, "toy": (300, 300, 330, 330)}, concave="box"), truth()).faults
    assert faults[:3] == ["called box concave", "called cup convex", "did not find toy"]


def test_two_entities_cannot_both_be_one_object():
    result = score(
        activity([*RIGHT, ("C", "twin", "hand", 8, 15)], {**BOXES, "twin": (31, 21, 60, 50)}), truth()
    )
    assert result.faults == ["invented hand touches other in 8 frames of 8-15"]


def test_counts_match_a_count_by_frame_and_add_up():
    dice, total, wrong = random.Random(0), Score(), 0
    for _ in range(30):
        first, last = sorted(dice.choices(range(20), k=2))
        result = score(activity([("C", "hand", "toy", first, last)]), truth())
        right = sum(8 <= frame <= 15 for frame in range(first, last + 1))
        assert result.f1["touches"] == pytest.approx(2 * right / (8 + last - first + 1))
        total, wrong = total + result, wrong + last - first + 1 - right
    assert total.wrong["touches"] == wrong


def test_a_folder_without_truth_is_explained(tmp_path):
    with pytest.raises(InputError, match="labelled clip"):
        Truth.load(tmp_path)
