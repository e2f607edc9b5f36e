"""The prior, and how examples move it. No database and no pictures."""

from pathlib import Path

import numpy as np
import pytest

from affkg.kg.predict import prior
from affkg.kg.predict.examples import AffordanceLabel, Example
from affkg.kg.predict.joint import JointModel
from affkg.kg.predict.model import AttributeModel
from affkg.kg.predict.options import TrainOptions
from affkg.kg.predict.training import train
from affkg.queries.patterns import patterns
from tests.predict.things import examples

YES, NO, UNSEEN = AffordanceLabel.YES, AffordanceLabel.NO, AffordanceLabel.UNSEEN
RELEASED = Path(__file__).parents[1] / "kg" / "released"


def belief(model, affordance, **attributes):
    """Return the probability, or None if it is only the base rate."""
    joint = JointModel(model)
    beliefs, column = joint.beliefs([attributes]), joint.affordances.index(affordance)
    return beliefs.probabilities[0, column] if beliefs.informed[0, column] else None


def taught(affordance, *answers, **options):
    """Return the model of examples that are each a category and an answer."""
    rows = [
        Example({"category": name}, {affordance: answer}, str(n)) for n, (name, answer) in enumerate(answers)
    ]
    return train(rows, TrainOptions(**options)).model


def test_the_prior_has_each_built_in_affordance_and_only_probabilities(tmp_path):
    assert prior.affordance_names() == sorted(patterns(tmp_path))
    assert all(0 < rate < 1 for name in prior.affordance_names() for rate in prior.rates(name))


def test_a_measurement_settles_what_the_category_leaves_open():
    hollow, unknown, closed = (
        belief(None, "can-contain", category="box", hollowness=h) for h in (0.8, None, 0.0)
    )
    assert hollow > 0.8 > 0.5 > unknown > closed
    assert belief(None, "can-contain", category="mug", hollowness=0.0) > 0.8
    assert (
        belief(None, "sittable", category="chair")
        > 0.9
        > 0.5
        > belief(None, "sittable", category="chair", length=0.1)
    )
    assert belief(None, "can-contain", category="no such thing") is None


@pytest.mark.parametrize("seed", range(4))
def test_uses_that_videos_did_not_show_lower_nothing(seed):
    random, kinds = np.random.default_rng(seed), ["mug", "bowl", "box", "ball", "spoon", "book"]
    objects = [{"category": kinds[n % 6], "length": random.uniform(0.05, 0.3)} for n in range(90)]
    # People here pick up only mugs, and only small ones.
    picked = [values["category"] == "mug" and values["length"] < 0.25 for values in objects]
    rows = [
        Example(
            values,
            {"holdable": YES if yes else UNSEEN, "rollable": YES if random.random() < 0.05 else UNSEEN},
            str(n),
        )
        for n, (values, yes) in enumerate(zip(objects, picked, strict=True))
    ]
    before, after = (JointModel(model).beliefs(objects).probabilities for model in (None, train(rows).model))
    assert (after >= before - 1e-6).all()
    assert ((after >= 0.5) == (before >= 0.5)).mean() > 0.99


def test_sightings_raise_and_denials_lower_their_own_category_alone():
    once, often = (taught("can-stir", *[("hammer", YES)] * count, ("mug", UNSEEN)) for count in (1, 4))
    assert belief(None, "can-stir", category="hammer") == belief(once, "can-stir", category="hammer")
    assert belief(often, "can-stir", category="hammer") > 0.5
    assert belief(often, "can-stir", category="apple") < 0.1
    denied = taught("can-contain", *[("mug", NO)] * 3)
    assert (
        belief(denied, "can-contain", category="mug") < 0.5 < belief(denied, "can-contain", category="bowl")
    )


def test_one_example_teaches_a_users_own_affordance_and_says_nothing_of_other_things():
    model = taught("can-cut", ("knife", YES), ("mug", UNSEEN))
    assert belief(model, "can-cut", category="knife") > 0.5
    assert belief(model, "can-cut", category="apple") is None


def test_a_network_that_held_out_examples_bear_out_overrules_the_prior():
    rows = [
        Example(example.attributes | {"category": "box"}, example.answers, example.group)
        for example in examples(150, seed=0)[0]
    ]
    model = train(rows).model
    assert belief(model, "can-contain", category="box", convexity="concave") > 0.8
    assert belief(model, "can-contain", category="box", convexity="convex") < 0.1


def test_a_base_rate_is_no_prediction():
    random = np.random.default_rng(0)
    rows = [
        Example({"width": random.random()}, {"lucky": NO if n % 5 == 0 else YES}, str(n)) for n in range(60)
    ]
    model = train(rows).model
    assert model.base_rates[0] > 0.7
    assert [belief(model, "lucky", width=width) for width in (0.1, 0.9, None)] == [None] * 3


def test_only_named_attributes_leave_the_prior_out():
    rows = [
        Example(one.attributes | {"category": "mug"}, one.answers, one.group)
        for one in examples(60, seed=0)[0]
    ]
    assert JointModel(train(rows, TrainOptions(only=("width",))).model).affordances == [
        "can-contain",
        "holdable",
    ]


def test_released_models_join_the_prior():
    first, second = (
        AttributeModel.from_bytes((RELEASED / f"attribute-model-{n}.bin").read_bytes()) for n in (1, 2)
    )
    assert belief(first, "can-contain", category="box", convexity="concave") > 0.8
    assert belief(first, "can-contain", category="mug", convexity="convex") > 0.9
    assert belief(second, "can-cut", category="knife") == pytest.approx(0.446, abs=1e-3)
    assert belief(second, "can-contain", category="box", convexity="concave") == pytest.approx(
        0.986, abs=1e-3
    )
