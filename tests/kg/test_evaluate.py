import json
import math
import random

import pytest

from affkg.errors import InputError
from affkg.kg.evaluate.baselines import average_linkage, set_edit_distances
from affkg.kg.evaluate.job import evaluate
from affkg.kg.evaluate.labels import Label, read_labels
from affkg.kg.evaluate.scores import AffordanceScore, ClusterScore, Interaction, classify
from affkg.kg.learn.job import learn
from affkg.kg.shapes import Shape
from affkg.kg.store.names import label
from affkg.kg.store.rows import layers
from affkg.kg.store.videos import store
from tests.kg.activities import PUT_IN, STACK, activity, snapshot

CLEAN = """video,object,affordance,partner,start_frame,end_frame
bin,bin,can-contain,toy,30,39
bin,toy,holdable,hand,,
stack,cup,holdable,hand,10,30
stack,book,holdable,,20,25
"""
LABELS = [
    Label("bin", "bin", "can-contain", "toy", 30, 39),
    Label("bin", "toy", "holdable", "hand"),
    Label("stack", "cup", "holdable", "hand", 10, 30),
    Label("stack", "book", "holdable", "", 20, 25),
]


@pytest.fixture
def stored(graph):
    store(graph, activity(PUT_IN, "bin"))
    store(graph, activity(STACK, "stack"))
    return graph


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("\n", "\r\n"),
        "\ufeffMy labels\n\n" + CLEAN.replace(",", "\t") + "\t\t\n# the end\n",
        CLEAN.replace(",", " , ").replace("start_frame", "Start Frame").replace("can-contain", "Can_Contain"),
        CLEAN.replace("\n", ",note\n").replace("30", "30.0"),
        CLEAN + CLEAN,
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_labels(tmp_path, text):
    (tmp_path / "labels.csv").write_bytes(text.encode())
    assert read_labels(tmp_path / "labels.csv") == LABELS


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("video", "film", "no line names the columns"),
        ("_frame", "_s", "the column 'start_s'"),
        ("partner", "partners", "the column 'partners'"),
        ("toy,30", "toy,1.000", "line 2 has the frame '1.000'"),
        ("toy,30", "toy,50", "line 2 ends in frame 39"),
        ("cup,holdable", "cup,", "line 4 has no affordance"),
        ("cup,holdable", "cup,holdable;pourable", "line 4 has several"),
        ("10,30", "10,30,7", "line 4 has more cells"),
        ("cup", '"cup', "is not CSV"),
        (CLEAN.partition("\n")[2], "", "no labels below its header"),
    ],
)
def test_a_fault_in_the_file_is_named(tmp_path, old, new, message):
    (tmp_path / "labels.csv").write_text(CLEAN.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_labels(tmp_path / "labels.csv")


def test_an_interaction_takes_the_label_that_overlaps_it_longest():
    labels = [Label("v", "cup", "a", "", 0, 12), Label("v", "cup", "b", "hand", 9, 30)]
    spans = [("hand", 10, 20), ("tray", 10, 20), ("hand", 9, 12), ("hand", 31, 40)]
    interactions = [Interaction("v", "cup", *span) for span in spans]
    assert classify(interactions, labels) == ["b", "a", "a+b", None]
    assert classify(interactions, labels, complete=True)[-1] == "none"


@pytest.mark.parametrize("seed", range(3))
def test_splitting_classes_costs_completeness_alone(seed):
    classes = random.Random(seed).sample(["a", "b", None] * 8, 24)
    score = ClusterScore.of("apart", classes, range(24))
    assert (score.homogeneity, score.completeness) == pytest.approx((1, math.log(2) / math.log(16)))
    assert (score.clusters, score.graphlets) == (16, 16)


def test_set_edit_distance_is_half_the_vertices_that_differ():
    def shape(*episodes):
        return Shape.parse(layers(activity(episodes), "v").shapes[0]["structure"])

    # C alone; DC meets C; and DC meets C meets DC, where one DC is also before the other.
    shapes = [shape(("hand", "C", "toy", *frames)) for frames in [(0, 39), (5, 39), (5, 20)]]
    distances = set_edit_distances(shapes)
    assert distances.tolist() == [1, 2.5, 1.5]
    first, second, third = average_linkage(distances, 1)
    assert first == second != third


def test_the_stored_graph_is_scored_and_left_alone(stored):
    with pytest.raises(InputError, match="Run `affkg learn`"):
        evaluate(stored, LABELS)
    learn(stored)
    label(stored, "toy", "teddy")
    before = snapshot(stored)
    result = evaluate(stored, [*LABELS[:3], Label("BIN", "Teddy", "containable", "bin")], compare=True)
    scores = {score.method: score for score in result.clusters}
    assert scores["stored"] == ClusterScore("stored", 1, 1, 1, clusters=3, graphlets=4)
    assert scores["preset default"].v_measure == 1
    assert scores["preset paper"].completeness == scores["exact hashing"].completeness == pytest.approx(0.75)
    assert result.notes == []
    assert snapshot(stored) == before

    result = evaluate(
        stored, [LABELS[1], LABELS[3], Label("bin", "ball", "holdable"), Label("bon", "x", "y")]
    )
    assert result.affordances == [AffordanceScore("holdable", 1, 1 / 3, 0.5, labelled=3, found=1)]
    assert "did you mean 'bin'" in result.notes[0]
    assert "no entity 'ball'" in result.notes[1]
    result = evaluate(stored, [LABELS[1], LABELS[3]], complete=True)
    assert (result.clusters[0].graphlets, result.affordances[0].precision) == (14, 0.5)

    with pytest.raises(InputError, match=r"No label matches.*No stored video is named 'other'"):
        evaluate(stored, [Label("other", "toy", "holdable")])
    store(stored, activity(STACK, "bin"))
    with pytest.raises(InputError, match="could be any of"):
        evaluate(stored, LABELS)


def test_the_baselines_refuse_too_many_shapes(stored, monkeypatch):
    monkeypatch.setattr("affkg.kg.evaluate.job.MOST_COMPARED", 3)
    with pytest.raises(InputError, match="Leave out --baselines"):
        evaluate(stored, LABELS, compare=True)


def test_the_command_prints_one_array(stored, affkg, tmp_path):
    learn(stored)
    (tmp_path / "labels.csv").write_text(CLEAN)
    rows = json.loads(affkg("evaluate", "--labels", tmp_path / "labels.csv", "--format", "json").stdout)
    assert [(row["method"], row["affordance"], row["recall"]) for row in rows] == [
        ("stored", None, None),
        (None, "can-contain", 1),
        (None, "holdable", 2 / 3),
    ]
