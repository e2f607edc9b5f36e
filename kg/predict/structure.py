"""Learning a network's arcs and tables."""

import math
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyagrum
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from affkg.kg.predict.calibration import chance
from affkg.kg.predict.encoding import Attribute, Table
from affkg.kg.predict.examples import Answer, Floats, Integers, weights
from affkg.kg.predict.network import MISSING, Network, Node
from affkg.kg.predict.readings import fit_reading

_LARGEST_TABLE = 8000
_MOST_PARENTS = 3
_CLIMBED_ROWS = 3000
_RIDGE = 0.2
_PRIOR_COUNT = 2.0


def fit_network(
    attributes: Sequence[Attribute], table: Table, answers: Integers, groups: Integers, climb: bool
) -> Network:
    """Learn one affordance's network, with the structure of equation 3 unless `climb` is set."""
    used = answers != Answer.UNKNOWN
    yes, weight = answers[used] == Answer.YES, weights(answers[used])
    fitted = [fit_reading(own, table[own.name][used], yes, weight, groups[used]) for own in attributes]
    readings = [own[0] for own in fitted if own]
    states = np.column_stack([*(own[1] for own in fitted if own), yes]).astype(np.intp)
    sizes = [table[own.attribute].shape[1] if own.edges is None else len(own.edges) + 1 for own in readings]
    if climb:
        sizes.append(2)
        arcs = _climb(states, sizes, weight, _MOST_PARENTS)
        nodes = [_counted(states, sizes, weight, [*parents, own]) for own, parents in enumerate(arcs)]
    else:
        # The attributes' own tree is what lets the known ones speak for the missing.
        plain = np.ones(len(states))
        arcs = _climb(states[:, :-1], sizes, plain, 1)
        nodes = [_counted(states, sizes, plain, [*parents, own]) for own, parents in enumerate(arcs)]
        codes = [
            np.eye(size) if own.edges is None else np.tri(size, size - 1, -1)  # a step at each edge
            for own, size in zip(readings, sizes, strict=True)
        ]
        nodes.append(_logistic(states, codes, yes, weight))
    return Network(readings=readings, nodes=nodes)


def _climb(states: Integers, sizes: list[int], weight: Floats, most: int) -> list[list[int]]:
    """Return each node's parents, by pyAgrum's hill climbing with BIC."""
    if len(sizes) < 2 or len(states) < 2:
        return [[] for _ in sizes]
    random = np.random.default_rng(0)
    rows = random.permutation(len(states))[:_CLIMBED_ROWS]
    sample, template = states[rows], pyagrum.BayesNet()  # type: ignore[no-untyped-call]
    for place, size in enumerate(sizes):
        template.add(f"n{place}", size)
        # pyAgrum climbs only on whole rows. A random draw adds no arc, and the tables never see it.
        missing = sample[:, place] == MISSING
        sample[missing, place] = random.choice(states[states[:, place] != MISSING, place], missing.sum())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "states.csv"
        np.savetxt(path, sample, "%d", ",", header=",".join(f"n{n}" for n in range(len(sizes))), comments="")
        learner = pyagrum.BNLearner(str(path), template)  # type: ignore[no-untyped-call]
    for row in np.flatnonzero(weight[rows] != 1):
        learner.setRecordWeight(int(row), float(weight[rows[row]]))
    learner.setNumberOfThreads(1)
    learner.useGreedyHillClimbing().useScoreBIC().useNoPrior().setMaxIndegree(most)
    graph = learner.learnDAG()
    return [sorted(graph.parents(place)) for place in range(len(sizes))]


def _counted(states: Integers, sizes: list[int], weight: Floats, family: list[int]) -> Node:
    """Count the last node's table on the examples that have its whole family, shrunk to its marginal."""
    own, counts = states[:, family[-1]], np.zeros([sizes[member] for member in family])
    marginal = np.bincount(own[own != MISSING], weight[own != MISSING], sizes[family[-1]]) + 0.5
    whole = (states[:, family] != MISSING).all(axis=1)
    np.add.at(counts, tuple(states[whole][:, family].T), weight[whole])
    counts += _PRIOR_COUNT * marginal / marginal.sum()
    table = np.maximum(counts / counts.sum(axis=-1, keepdims=True), 1e-6)  # none may round to 0
    return Node(parents=family[:-1], table=table)


def _logistic(states: Integers, codes: list[Floats], yes: NDArray[np.bool_], weight: Floats) -> Node:
    """Return the affordance's node: a logistic function of the parents that BIC keeps.

    Counting would need examples of every combination of the parents. `codes` has, for each attribute,
    the row of regressors of each state.
    """
    codes = [
        code - code[own[own != MISSING]].mean(axis=0) for code, own in zip(codes, states.T, strict=False)
    ]
    blocks = [np.vstack([code, 0 * code[0]])[own] for code, own in zip(codes, states.T, strict=False)]
    parents: list[int] = []
    design = np.ones((len(yes), 1))
    slopes = np.log([(weight[yes].sum() + 1) / (weight[~yes].sum() + 1)])
    while yes.any() and not yes.all():
        cells = math.prod(len(codes[own]) for own in parents)
        gains = {
            own: _gain(design, block, slopes, yes, weight)
            - (len(codes[own]) - 1) / 2 * np.log(max(weight.sum(), np.e))
            for own, block in enumerate(blocks)
            if own not in parents and cells * len(codes[own]) <= _LARGEST_TABLE
        }
        if not gains or gains[best := max(gains, key=gains.__getitem__)] <= 0:
            break
        parents.append(best)
        design = np.hstack([design, blocks[best]])
        fit = LogisticRegression(C=1 / _RIDGE, solver="newton-cholesky").fit(design[:, 1:], yes, weight)
        slopes = np.concatenate([fit.intercept_, fit.coef_[0]])
    odds, start = np.asarray(slopes[0]), 1
    for own in parents:
        odds = np.add.outer(odds, codes[own] @ slopes[start : (start := start + codes[own].shape[1])])
    return Node(parents=parents, table=np.stack([chance(-odds), chance(odds)], axis=-1))


def _gain(design: Floats, block: Floats, slopes: Floats, yes: NDArray[np.bool_], weight: Floats) -> float:
    """Return the log likelihood that more regressors would add, by Rao's score test."""
    fitted = chance(design @ slopes)
    wider = np.hstack([design, block])
    curvature = wider.T @ (wider * (weight * fitted * (1 - fitted))[:, None]) + _RIDGE * np.eye(
        wider.shape[1]
    )
    gradient = wider.T @ (weight * (yes - fitted))
    gradient[1 : len(slopes)] -= _RIDGE * slopes[1:]
    return float(gradient @ np.linalg.solve(curvature, gradient) / 2)
