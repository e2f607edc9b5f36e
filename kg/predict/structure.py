"""Learning a network's arcs and tables."""

import math
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyagrum
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from affkg.kg.predict.calibration import sigmoid
from affkg.kg.predict.discretising import fit_discretiser
from affkg.kg.predict.encoding import Columns, Encoder
from affkg.kg.predict.examples import AffordanceLabel, Floats, Integers, weights
from affkg.kg.predict.network import MISSING, BayesianNetwork, NetworkNode

_MAX_TABLE_CELLS = 8000
_MAX_PARENTS = 3
_MAX_CLIMB_ROWS = 3000
_RIDGE = 0.2
_PRIOR_COUNT = 2.0
"""The Dirichlet prior's weight, in examples."""
_MIN_PROBABILITY = 1e-6
"""No entry of a table may round to 0 when it is stored."""


def fit_network(
    attributes: Sequence[Encoder], table: Columns, answers: Integers, groups: Integers, climb: bool
) -> BayesianNetwork:
    """Learn one affordance's network, with the structure of equation 3 unless `climb` is set."""
    used = answers != AffordanceLabel.UNKNOWN
    yes, weight = answers[used] == AffordanceLabel.YES, weights(answers[used])
    fitted = [
        fit_discretiser(encoder, table[encoder.name][used], yes, weight, groups[used])
        for encoder in attributes
    ]
    discretisers = [pair[0] for pair in fitted if pair]
    states = np.column_stack([*(pair[1] for pair in fitted if pair), yes]).astype(np.intp)
    sizes = [
        table[discretiser.attribute].shape[1] if discretiser.edges is None else len(discretiser.edges) + 1
        for discretiser in discretisers
    ]
    if climb:
        sizes.append(2)
        arcs = _hill_climb(states, sizes, weight, _MAX_PARENTS)
        nodes = [_counted_node(states, sizes, weight, [*parents, node]) for node, parents in enumerate(arcs)]
    else:
        # The attributes' own tree is what lets the known ones speak for the missing.
        uniform = np.ones(len(states))
        arcs = _hill_climb(states[:, :-1], sizes, uniform, 1)
        nodes = [_counted_node(states, sizes, uniform, [*parents, node]) for node, parents in enumerate(arcs)]
        codes = [
            np.eye(size) if discretiser.edges is None else np.tri(size, size - 1, -1)  # a step at each edge
            for discretiser, size in zip(discretisers, sizes, strict=True)
        ]
        nodes.append(_logistic_node(states, codes, yes, weight))
    return BayesianNetwork(discretisers=discretisers, nodes=nodes)


def _hill_climb(states: Integers, sizes: list[int], weight: Floats, max_parents: int) -> list[list[int]]:
    """Return each node's parents, by pyAgrum's hill climbing with BIC."""
    if len(sizes) < 2 or len(states) < 2:
        return [[] for _ in sizes]
    random = np.random.default_rng(0)
    rows = random.permutation(len(states))[:_MAX_CLIMB_ROWS]
    sample, template = states[rows], pyagrum.BayesNet()  # type: ignore[no-untyped-call]
    for index, size in enumerate(sizes):
        template.add(f"n{index}", size)
        # pyAgrum climbs only on whole rows. A random draw adds no arc, and the tables never see it.
        missing = sample[:, index] == MISSING
        sample[missing, index] = random.choice(states[states[:, index] != MISSING, index], missing.sum())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "states.csv"
        np.savetxt(path, sample, "%d", ",", header=",".join(f"n{n}" for n in range(len(sizes))), comments="")
        learner = pyagrum.BNLearner(str(path), template)  # type: ignore[no-untyped-call]
    for row in np.flatnonzero(weight[rows] != 1):
        learner.setRecordWeight(int(row), float(weight[rows[row]]))
    learner.setNumberOfThreads(1)
    learner.useGreedyHillClimbing().useScoreBIC().useNoPrior().setMaxIndegree(max_parents)
    graph = learner.learnDAG()
    return [sorted(graph.parents(index)) for index in range(len(sizes))]


def _counted_node(states: Integers, sizes: list[int], weight: Floats, family: list[int]) -> NetworkNode:
    """Count the last node's table on the examples that have its whole family, shrunk to its marginal."""
    child, counts = states[:, family[-1]], np.zeros([sizes[member] for member in family])
    marginal = np.bincount(child[child != MISSING], weight[child != MISSING], sizes[family[-1]]) + 0.5
    whole = (states[:, family] != MISSING).all(axis=1)
    np.add.at(counts, tuple(states[whole][:, family].T), weight[whole])
    counts += _PRIOR_COUNT * marginal / marginal.sum()
    table = np.maximum(counts / counts.sum(axis=-1, keepdims=True), _MIN_PROBABILITY)
    return NetworkNode(parents=family[:-1], table=table)


def _logistic_node(
    states: Integers, codes: list[Floats], yes: NDArray[np.bool_], weight: Floats
) -> NetworkNode:
    """Return the affordance's node: a logistic function of the parents that BIC keeps.

    Counting would need examples of every combination of the parents. `codes` has, for each attribute,
    the row of regressors of each state.
    """
    codes = [
        code - code[column[column != MISSING]].mean(axis=0)
        for code, column in zip(codes, states.T, strict=False)
    ]
    blocks = [np.vstack([code, 0 * code[0]])[column] for code, column in zip(codes, states.T, strict=False)]
    parents: list[int] = []
    design = np.ones((len(yes), 1))
    slopes = np.log([(weight[yes].sum() + 1) / (weight[~yes].sum() + 1)])
    while yes.any() and not yes.all():
        cells = math.prod(len(codes[parent]) for parent in parents)
        gains = {
            parent: _score_test(design, block, slopes, yes, weight)
            - (len(codes[parent]) - 1) / 2 * np.log(max(weight.sum(), np.e))
            for parent, block in enumerate(blocks)
            if parent not in parents and cells * len(codes[parent]) <= _MAX_TABLE_CELLS
        }
        if not gains or gains[best := max(gains, key=gains.__getitem__)] <= 0:
            break
        parents.append(best)
        design = np.hstack([design, blocks[best]])
        fit = LogisticRegression(alpha=_RIDGE, solver="newton-cholesky").fit(design[:, 1:], yes, weight)
        slopes = np.concatenate([fit.intercept_, fit.coef_[0]])
    odds, start = np.asarray(slopes[0]), 1
    for parent in parents:
        odds = np.add.outer(odds, codes[parent] @ slopes[start : (start := start + codes[parent].shape[1])])
    return NetworkNode(parents=parents, table=np.stack([sigmoid(-odds), sigmoid(odds)], axis=-1))


def _score_test(
    design: Floats, block: Floats, slopes: Floats, yes: NDArray[np.bool_], weight: Floats
) -> float:
    """Return the log likelihood that more regressors would add, by Rao's score test."""
    fitted = sigmoid(design @ slopes)
    wider = np.hstack([design, block])
    hessian = wider.T @ (wider * (weight * fitted * (1 - fitted))[:, None]) + _RIDGE * np.eye(wider.shape[1])
    gradient = wider.T @ (weight * (yes - fitted))
    gradient[1 : len(slopes)] -= _RIDGE * slopes[1:]
    return float(gradient @ np.linalg.solve(hessian, gradient) / 2)
