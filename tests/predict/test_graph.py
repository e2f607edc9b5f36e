"""Predicted affordances and SAME_AS in a real graph, as videos come and go."""

import random

import pytest

from affkg.api import prediction
from affkg.errors import InputError, ModelError
from affkg.kg.predict.job import examples_of
from affkg.kg.predict.options import TrainOptions
from affkg.kg.predict.stored import StoredObject, load_model
from affkg.kg.store.names import annotate
from affkg.kg.store.videos import remove, store
from tests.kg.activities import everything
from tests.predict.things import lessons, video


def affording(graph, source, name="can-contain"):
    text = (
        "MATCH (e:Entity)-[:AFFORDS {source: $source}]->({name: $name}) RETURN e.name AS name ORDER BY name"
    )
    return [row["name"] for row in graph.cypher(text, {"source": source, "name": name})]


def kin(graph):
    """Return the sightings of each object that has several."""
    rows = graph.cypher(
        "MATCH (first:Entity)<-[:SAME_AS*0..]-(entity)<-[:HAS_ENTITY]-(v) WHERE NOT (first)-[:SAME_AS]->() "
        "RETURN first.id, collect(v.name + '/' + entity.name) AS names"
    )
    return sorted(sorted(row["names"]) for row in rows if len(row["names"]) > 1)


@pytest.fixture
def taught(graph):
    for activity in [*lessons(), video("idle", ["bowl-idle", "box-idle"])]:
        store(graph, activity)
    return graph


def test_predictions_follow_training_ingest_replacement_and_removal(taught):
    observed = affording(taught, "observed")
    assert affording(taught, "predicted") == []
    for _ in range(2):
        done = prediction.train(taught)
        assert affording(taught, "predicted") == ["bowl-idle"]
    assert {score.affordance: score.recall for score in done.scores}["can-contain"] == 1
    assert affording(taught, "observed") == observed

    store(taught, video("later", {"a": "bowl-new", "b": "box-new"}))
    assert affording(taught, "predicted") == ["a", "bowl-idle"]
    store(taught, video("later", {"a": "box-new", "b": "bowl-new"}))
    assert affording(taught, "predicted") == ["b", "bowl-idle"]
    store(taught, video("later", {"a": "box-new", "b": "bowl-new"}, [("b", "a")]))
    assert affording(taught, "predicted") == ["bowl-idle"]
    remove(taught, "idle")
    assert affording(taught, "predicted") == []


def test_the_users_word_outranks_observation_and_teaches_new_affordances(taught):
    for number in range(5):
        annotate(taught, f"bowl-{number}", affords=["washable"])
    annotate(taught, "bowl-7", not_affords=["can-contain"])
    scores = {score.affordance: score for score in prediction.train(taught).scores}
    assert (scores["can-contain"].yes, scores["can-contain"].no) == (7, 1)
    assert affording(taught, "predicted", "washable") == ["bowl-5", "bowl-6", "bowl-7", "bowl-idle"]
    assert "bowl-7" not in affording(taught, "predicted")
    annotate(taught, "bowl-5", not_affords=["washable"])
    assert "bowl-5" not in affording(taught, "predicted", "washable")


def test_the_sightings_of_one_object_share_their_uses_and_are_held_out_together(taught):
    store(taught, video("again", ["bowl-0", "box-0"], view=1))
    done = prediction.train(taught)
    assert (done.examples, done.groups) == (28, 26)
    assert {score.affordance: score.yes for score in done.scores}["can-contain"] == 9
    assert prediction.train(taught, TrainOptions(hold_out="video")).groups == 10


def test_a_failed_training_keeps_the_model_and_a_newer_one_is_refused(taught):
    prediction.train(taught)
    model = load_model(taught.cypher).to_bytes()
    with pytest.raises(InputError, match="No example has"):
        prediction.train(taught, TrainOptions(only=("weight",)))
    assert load_model(taught.cypher).to_bytes() == model
    taught.cypher("MATCH (model:AttributeModel) SET model.format = 99", write=True)
    with pytest.raises(ModelError, match=r"format 99.*Upgrade affkg"):
        store(taught, video("later", ["bowl-new"]))
    prediction.train(taught)
    assert load_model(taught.cypher).to_bytes() == model


def test_an_interrupted_training_stores_neither_classifiers_nor_a_model(taught):
    def interrupt(task, done, total):
        if task == "Storing predictions":
            raise KeyboardInterrupt

    for number in range(4):
        annotate(taught, f"bowl-{number}", material="metal")
        annotate(taught, f"box-{number}", material="paper")
    before = everything(taught)
    with pytest.raises(KeyboardInterrupt):
        prediction.train(taught, progress=interrupt)
    assert everything(taught) == before
    assert prediction.train(taught).classifiers[0].classes == ("metal", "paper")


def test_stated_materials_are_learned_where_no_affordance_can_be(graph):
    store(graph, video("still", [f"thing-{number}" for number in range(7)]))
    graph.cypher("MATCH ()-[link:AFFORDS]->() DELETE link", write=True)
    for number in range(6):
        annotate(graph, f"thing-{number}", material=("metal", "paper")[number % 2])
    assert "Only the attribute classifiers" in prediction.train(graph).notes[0]
    assert graph.cypher("MATCH (e {material_source: 'predicted'}) RETURN e.name") == [{"e.name": "thing-6"}]


def test_twins_in_one_video_are_linked_to_nothing(graph):
    store(graph, video("one", ["mug", "box"]))
    store(graph, video("twins", {"left": "mug", "right": "mug", "box": "box"}, view=1))
    store(graph, video("other", ["mug"], view=2))
    assert kin(graph) == [["one/box", "twins/box"]]


def test_another_size_or_colour_is_another_object(graph):
    first, second = video("one", ["mug", "box"]), video("two", ["mug", "box"], view=1)
    table, mug, box = second.entities
    changed = [
        mug.model_copy(update={"size": tuple(0.7 * side for side in mug.size)}),
        box.model_copy(update={"palette": mug.palette}),
    ]
    store(graph, first)
    store(graph, second.model_copy(update={"entities": [table, *changed]}))
    assert kin(graph) == []


def test_sightings_stay_joined_through_any_order_of_storing_and_removing(graph):
    rng, stored = random.Random(0), {}
    for step in range(24):
        name = f"v{rng.randrange(6)}"
        if name in stored and rng.random() < 0.4:
            remove(graph, name)
            del stored[name]
        else:
            stored[name] = rng.sample(["mug", "box", "toy"], 2)
            store(graph, video(name, stored[name], view=step))
        true = [
            sorted(f"{v}/{thing}" for v in stored if thing in stored[v]) for thing in ("mug", "box", "toy")
        ]
        assert kin(graph) == sorted(names for names in true if len(names) > 1)


def test_a_cup_that_was_poured_from_can_contain_and_a_bystander_says_little():
    objects = [
        StoredObject("a/cup", {}, ["pourable", "holdable"], [], [], []),
        StoredObject("a/bowl", {}, ["can-receive-pour"], [], [], []),
        StoredObject("a/idle", {}, ["supportable"], [], [], []),
        StoredObject("b/toy", {}, ["pushable"], [], [], []),
    ]
    answers = [example.answers for example in examples_of(objects)]
    assert [answer["can-contain"].name for answer in answers] == ["YES", "YES", "UNTRIED", "UNTRIED"]
    assert [answer["holdable"].name for answer in answers] == ["YES", "UNSEEN", "UNTRIED", "UNTRIED"]
