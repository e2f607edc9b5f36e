"""Training the links between the prior and the learned networks."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from affkg.kg.predict.calibration import logit
from affkg.kg.predict.counts import CategoryCounts
from affkg.kg.predict.examples import Attributes, Floats, Integers
from affkg.kg.predict.joint import JointModel
from affkg.kg.predict.model import AttributeModel
from affkg.kg.predict.prior import affordance_names
from affkg.kg.predict.weighting import NetworkWeight


def join_with_prior(
    model: AttributeModel,
    held_out: Floats,
    objects: Sequence[Attributes],
    shares: Floats,
    answers: Integers,
    names: list[str],
    fold: Integers,
) -> tuple[AttributeModel, Floats]:
    """Return the model with its categories' counts and its networks' weights, and what that holds out.

    Args:
        model: The networks.
        held_out: Their (examples, `model.affordances`) probabilities for examples that they never saw.
        objects: The examples' attributes.
        shares: (examples, categories), with a row of zeros where nothing tells the category.
        answers: (examples, `names`).
        names: All affordances, also those with no network.
        fold: Each example's fold.
    """
    has_category, base_log_odds = shares.any(axis=1), logit(model.base_rates)
    columns = {name: n for n, name in enumerate(model.affordances) if name in affordance_names()}

    def counted(rows: NDArray[np.bool_] | slice) -> AttributeModel:
        counts = CategoryCounts.fit(shares[rows], answers[rows], names) if has_category.any() else None
        return model.model_copy(update={"counts": counts})

    parts = []
    for index in np.unique(fold):
        rows = np.flatnonzero(fold == index)
        parts.append((rows, [objects[row] for row in rows.tolist()], counted(fold != index)))
    weights = {}
    for name, column in columns.items():
        expected = np.zeros(len(objects))
        for rows, held, others in parts:
            expected[rows] = JointModel(others).expected_log_odds(name, held, shares[rows])
        weights[name] = NetworkWeight.fit(
            np.where(has_category, expected, base_log_odds[column]),
            logit(held_out[:, column]) - base_log_odds[column],
            answers[:, names.index(name)],
        )
    joined = np.zeros(held_out.shape)
    for rows, held, others in parts:
        joint = JointModel(others.model_copy(update={"weights": weights}))
        probabilities = joint.beliefs(held, shares[rows], held_out[rows]).probabilities
        joined[rows] = probabilities[:, [joint.affordances.index(name) for name in model.affordances]]
    return counted(slice(None)).model_copy(update={"weights": weights}), joined
