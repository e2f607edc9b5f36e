"""Learning finds uses that nothing names, from paths and from users' own episodes."""

from collections import Counter

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from affkg.activity import Activity
from affkg.kg.evaluate.scores import ClusterScore, classify
from affkg.kg.learn.descriptions import describe
from affkg.kg.learn.job import learn
from affkg.kg.learn.weighted import WeightedModel
from affkg.kg.shapes import Shape
from affkg.kg.store.videos import store
from affkg.queries.catalogue import find_query
from benchmarks.clusters import Sample
from benchmarks.new_uses import SEQUENCES, scores, tool_use
from tests.kg.activities import activity, chores, document

X, Y, Z = np.eye(3)
MOTIONS = {
    "carry": ("", lambda wave, ramp: (np.outer(ramp, 0.3 * X) + np.outer(np.sin(np.pi * ramp), 0.15 * Z), 0)),
    "bob": ("moves up and down", lambda wave, ramp: (np.outer(wave.real, 0.04 * Z), 0)),
    "wave": ("moves back and forth", lambda wave, ramp: (np.outer(wave.real, 0.05 * Y), 0)),
    "whirl": ("moves in circles", lambda wave, ramp: (0.05 * np.c_[wave.real, wave.imag, 0 * ramp], 0)),
    "wring": ("twists back and forth", lambda wave, ramp: (0, np.outer(wave.real, 0.6 * Z))),
    "screw": ("turns about the vertical", lambda wave, ramp: (0, np.outer(ramp, 3 * Z))),
    "hinge": (
        "swings round",
        lambda wave, ramp: (
            Rotation.from_rotvec(np.outer(ramp, 1.6 * Y)).apply(0.15 * X),
            np.outer(ramp, 1.6 * Y),
        ),
    ),
}
"""What each is called, and its offsets and rotation vectors, given a complex wave and a ramp from 0 to 1."""


def moved(motion, seed, fps=10):
    """A hand has a tool for five seconds, at a seeded size, pace and heading, with 2 mm of noise."""
    rng, frames = np.random.default_rng(seed), np.arange(5 * fps)
    wave, ramp = (
        np.exp(2j * np.pi * rng.uniform(0.9, 1.3) * frames / fps),
        np.clip(frames / fps / 2.5 - 0.5, 0, 1),
    )
    offsets, turns = (part + np.zeros((len(frames), 3)) for part in MOTIONS[motion][1](wave, ramp))
    heading = Rotation.from_rotvec(rng.uniform(0, 7) * Z)
    places = heading.apply(offsets * rng.uniform(0.85, 1.2)) + rng.normal(0, 0.002, offsets.shape)
    content = document([("hand", "C", "tool", 0, len(frames) - 1)], f"{motion}-{seed}", len(frames), fps=fps)
    content["video"]["world_frame"] = "map"
    content["entities"][1] |= {
        "path": np.c_[frames, places].tolist(),
        "rotations": np.c_[frames, (heading * Rotation.from_rotvec(turns)).as_quat()].tolist(),
    }
    return Activity.model_validate(content)


@pytest.mark.parametrize("fps", [10, 30])
@pytest.mark.parametrize("motion", MOTIONS)
def test_a_motion_is_told_whatever_its_heading_and_frame_rate(motion, fps):
    phrase = MOTIONS[motion][0]
    for shape in Sample.of([moved(motion, seed, fps) for seed in range(5)]).shapes:
        assert describe(shape) == (
            f"A hand touches it while it {phrase}." if phrase else "A hand touches it."
        )
        assert Shape.parse(shape.structure) == shape


def test_each_motion_gets_a_cluster_that_a_later_video_joins_and_similar_finds(graph):
    for motion in MOTIONS:
        for seed in range(3):
            store(graph, moved(motion, seed))
    store(graph, chores(0))
    learn(graph)
    for motion in MOTIONS:
        store(graph, moved(motion, 9))
    rows = graph.cypher(
        "MATCH (v:Video)-->({name: 'tool'})<-[:ABOUT]-(g) RETURN v.name AS video, g.cluster AS cluster"
    )
    pairs = {(row["video"].partition("-")[0], row["cluster"]) for row in rows}
    assert len(pairs) == len({cluster for _, cluster in pairs} - {None}) == len(MOTIONS)
    found = find_query("similar").run(graph, object="tool", video="whirl-9", limit=3)
    assert sorted(row["video"] for row in found) == ["whirl-0", "whirl-1", "whirl-2"]


def test_similar_compares_what_an_object_is_used_for_unless_asked_for_all(graph):
    for seed in range(3):
        store(graph, chores(seed))
        store(graph, tool_use("press twist", seed)[0])
    learn(graph)
    similar, tool = find_query("similar"), {"object": "tool", "video": "press twist-0"}
    assert {(row["object"], row["partner"]) for row in similar.run(graph, **tool, limit=2)} == {
        ("tool", "hand")
    }
    assert "table" in {row["partner"] for row in similar.run(graph, **tool, all=True, limit=4)}


@pytest.fixture(scope="module")
def sequences():
    made = [tool_use(sequence, seed) for sequence in SEQUENCES for seed in range(20, 26)]
    return Sample.of([*(video for video, _ in made), *map(chores, range(5))]), [label for _, label in made]


def test_uses_that_differ_only_in_a_users_episodes_and_their_order_get_a_cluster_each(sequences):
    assert min(row["f1"] for row in scores(*sequences, Counter(SEQUENCES * 6))) >= 0.8


def test_shuffled_embeddings_ruin_the_score(sequences):
    sample, labels = sequences
    true, vectors = classify(sample.interactions, labels, complete=True), sample.embedded().vectors
    true = [
        describe(shape).partition(",")[0] if name == "none" else name
        for name, shape in zip(true, sample.shapes, strict=True)
    ]
    intact, shuffled = (
        ClusterScore.of("", true, sample.clustered(each)).v_measure
        for each in (vectors, np.random.default_rng(0).permutation(vectors))
    )
    assert intact > 0.95
    assert shuffled < 0.5


def test_a_stored_model_gives_the_vectors_of_its_training_one_shape_at_a_time(sequences):
    sample, _ = sequences
    trained = sample.embedded()
    model = WeightedModel.from_bytes(trained.model.to_bytes())
    for shape, vector in list(zip(dict.fromkeys(sample.shapes), trained.vectors, strict=True))[::7]:
        assert model.embed([shape])[0][0] == pytest.approx(vector, abs=1e-6)


def test_a_sentence_has_a_users_episodes_in_order_and_no_regrips():
    episodes = [("hand", "C", "toy", 0, 9), ("hand", "C", "toy", 12, 39), ("toy", "carried", None, 13, 38)]
    episodes += [
        ("toy", "twist", None, 14, 16),
        ("toy", "twist", None, 18, 20),
        ("toy", "press", None, 25, 30),
    ]
    (shape,) = Sample.of([activity(episodes)]).shapes
    assert describe(shape) == 'A hand touches it while it is carried, during "twist", then "press".'


def test_a_stray_episode_keeps_a_video_with_its_use_and_a_longer_use_stays_apart():
    uses = ["press twist"] * 6 + ["press twist pull"] * 3
    videos = [tool_use(use, seed)[0] for seed, use in enumerate(uses)]
    videos.append(tool_use("press twist", 9, strays=1)[0])
    sample = Sample.of(videos)
    clusters = sample.clustered(sample.embedded().vectors)

    of_video = {
        one.video: cluster
        for one, cluster in zip(sample.interactions, clusters, strict=True)
        if "hand" in one.partner
    }
    usual, longer, strayed = (of_video[videos[index].video.name] for index in (0, 6, 9))
    assert usual == strayed != longer
