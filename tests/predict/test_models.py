"""The attribute model, with no database and no pictures."""

import json
import zlib
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from affkg.errors import InputError, ModelError
from affkg.kg.predict.evidence import evidence
from affkg.kg.predict.examples import AffordanceLabel, Example, folds
from affkg.kg.predict.joint import JointModel
from affkg.kg.predict.model import AttributeModel
from affkg.kg.predict.network import MISSING, BayesianNetwork, Discretiser, NetworkNode
from affkg.kg.predict.options import METHODS, TrainOptions
from affkg.kg.predict.scores import calibration_error
from affkg.kg.predict.training import train
from tests.predict.things import examples

NEW, TRUTH = examples(400, seed=1)
OBJECTS = [example.attributes for example in NEW]
RELEASED = Path(__file__).parents[1] / "kg" / "released" / "attribute-model-1.bin"


def accuracy(probabilities):
    return ((probabilities >= 0.5) == TRUTH).mean(axis=0)


@pytest.fixture(scope="module")
def network():
    return train(examples(250, seed=0)[0]).model


@pytest.mark.parametrize("method", METHODS)
def test_each_method_is_right_and_calibrated_and_survives_saving(method):
    trained = train(examples(250, seed=0)[0], TrainOptions(method))
    probabilities = trained.model.probabilities(OBJECTS)
    assert accuracy(probabilities).min() > 0.9
    assert calibration_error(probabilities, TRUTH) < 0.05
    assert np.allclose([score.accuracy for score in trained.scores], accuracy(probabilities), atol=0.06)
    saved = AttributeModel.from_bytes(trained.model.to_bytes())
    assert np.array_equal(saved.probabilities(OBJECTS), probabilities)
    assert np.isfinite(
        saved.probabilities([{}, {"colour": "mauve", "width": "wide", "appearance": [1]}])
    ).all()


@pytest.mark.parametrize("seed", range(10))
def test_inference_equals_the_sum_over_every_missing_state(seed):
    random = np.random.default_rng(seed)
    sizes, order = [*random.integers(2, 5, 4), 2], random.permutation(5).tolist()
    nodes = []
    for place, size in enumerate(sizes):
        parents = [other for other in order[: order.index(place)] if random.random() < 0.6]
        nodes.append(
            NetworkNode(parents=parents, table=random.dirichlet(np.ones(size), [sizes[n] for n in parents]))
        )
    joint = np.zeros(sizes)
    for case in product(*map(range, sizes)):
        joint[case] = np.prod(
            [node.table[*(case[n] for n in node.parents), case[at]] for at, node in enumerate(nodes)]
        )
    states = np.where(random.random((30, 5)) < 0.4, MISSING, random.integers(sizes, size=(30, 5)))
    found = BayesianNetwork(discretisers=[Discretiser(attribute="a")] * 4, nodes=nodes).posterior(states)
    for row, probability in zip(states, found, strict=True):
        sums = (
            joint[*(slice(None) if state == MISSING else state for state in row[:4])]
            .reshape(-1, 2)
            .sum(axis=0)
        )
        assert probability == pytest.approx(sums[1] / sums.sum(), abs=1e-5)


def test_known_attributes_speak_for_missing_ones(network):
    flat = network.probabilities([{"appearance": values["appearance"]} for values in OBJECTS])
    assert accuracy(flat)[0] > 0.85
    assert calibration_error(flat, TRUTH) < 0.08
    assert network.probabilities([{}])[0] == pytest.approx(TRUTH.mean(axis=0), abs=0.08)


def test_the_deciding_attribute_has_the_largest_effect(network):
    effects = JointModel(network).effects(OBJECTS[:20])
    columns = [JointModel(network).affordances.index(name) for name in network.affordances]
    largest = [max(effects, key=lambda name: np.abs(effects[name][:, n]).mean()) for n in columns]
    assert largest == ["convexity", "width"]


def test_an_unseen_use_is_weak_evidence_and_a_no_is_strong():
    watched = examples(400, seed=0, seen=0.4)[0]
    assert accuracy(train(watched).model.probabilities(OBJECTS)).min() > 0.88
    denied = [
        replace(
            example,
            answers={
                k: AffordanceLabel.NO if v == AffordanceLabel.UNSEEN else v
                for k, v in example.answers.items()
            },
        )
        for example in watched
    ]
    assert train(denied).model.probabilities(OBJECTS)[TRUTH].mean() < 0.5


def test_copies_of_one_object_do_not_flatter_the_scores():
    random = np.random.default_rng(0)
    objects = [
        Example(
            {"appearance": random.normal(size=20).tolist()}, {"lucky": AffordanceLabel(1 + n % 2)}, str(n)
        )
        for n in range(40)
    ]
    assert train(objects * 6, TrainOptions("svm")).scores[0].accuracy < 0.7


@pytest.mark.parametrize("seed", range(10))
def test_folds_keep_groups_whole_and_spread_the_rarest_affordance(seed):
    random = np.random.default_rng(seed)
    groups = np.repeat(random.permutation(12), 3)
    wanted = np.column_stack([groups % 2 == 0, np.isin(groups, random.choice(12, 2, replace=False))])
    fold = folds(groups, wanted, 5)
    assert all(len(set(fold[groups == group])) == 1 for group in groups)
    assert len(set(fold[wanted[:, 1]])) == 2


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("count", [4, 7])
def test_a_few_objects_give_a_model_that_is_called_rough(method, count):
    few = [
        replace(
            example,
            answers={
                "all": AffordanceLabel.YES,
                "two": AffordanceLabel(1 + 2 * (n > 1)),
                "one": AffordanceLabel(1 + (n > 0)),
            },
        )
        for n, example in enumerate(NEW[:count])
    ]
    trained = train(few, TrainOptions(method))
    assert (trained.rough, trained.skipped) == (["all", "two"], ["one"])
    probabilities = trained.model.probabilities(OBJECTS[:50])
    assert probabilities[:, 0].min() > 0.5
    assert 0.1 < probabilities.min() <= probabilities.max() < 0.9


@pytest.mark.parametrize(
    ("given", "only", "cause"),
    [
        ([], (), "Too little"),
        (NEW[:1], (), "Too little"),
        ([replace(example, attributes={"colour": "red"}) for example in NEW], (), "differ in no attribute"),
        (NEW, ("widht",), "did you mean 'width'"),
    ],
)
def test_what_cannot_be_learned_is_refused(given, only, cause):
    with pytest.raises(InputError, match=cause):
        train(given, TrainOptions(only=only))


def test_a_person_counts_only_with_a_hand_at_the_object():
    pose = {"head_to_neck": 0.2, "colour": "red"}
    assert set(evidence(pose | {"distance_to_left_hand": 0.1})) == {"colour", "pose", "reach"}
    assert set(evidence(pose | {"distance_to_left_hand": 0.9})) == {"colour"}


def test_a_released_model_gives_the_answers_that_it_gave():
    objects = [{"convexity": "concave", "width": 0.25}, {"appearance": [0.0] * 30, "width": 0.05}]
    found = AttributeModel.from_bytes(RELEASED.read_bytes()).probabilities(objects)
    assert found == pytest.approx(np.array([[0.969, 0.031], [0.084, 0.92]]), abs=1e-3)


def test_a_newer_or_damaged_model_is_refused():
    newer = json.loads(zlib.decompress(RELEASED.read_bytes())) | {"format": 99}
    with pytest.raises(ModelError, match=r"format 99.*Upgrade affkg"):
        AttributeModel.from_bytes(zlib.compress(json.dumps(newer).encode()))
    with pytest.raises(ModelError, match="damaged"):
        AttributeModel.from_bytes(RELEASED.read_bytes()[:-9])
