"""One affordance's Bayesian network, and inference in it with any evidence missing."""

from functools import cached_property
from threading import Lock
from typing import Any, Self

import numpy as np
from pydantic import Field

from affkg.kg.predict.calibration import PlattScaling, logit
from affkg.kg.predict.encoding import Columns
from affkg.kg.predict.examples import Floats, Integers
from affkg.kg.predict.frozen import Array, FrozenModel

MISSING = -1


class Discretiser(FrozenModel):
    """How an attribute's columns become the state of its node."""

    attribute: str
    weights: Array | None = None
    """Of a vector: its classifier for this affordance, whose score is then cut like a number."""
    edges: Array | None = None
    """Where a number is cut into states. None for a category."""

    def states(self, columns: Floats) -> Integers:
        """Return each object's state or `MISSING`, given the attribute's (objects, columns)."""
        if self.edges is None:
            states = columns.argmax(axis=1)
        else:
            states = np.digitize(
                columns[:, 0] if self.weights is None else columns @ self.weights, self.edges
            )
        return np.where(np.isnan(columns[:, 0]), MISSING, states)


class NetworkNode(FrozenModel):
    """A variable and its conditional probability table."""

    parents: list[int]
    table: Array
    """Indexed by the parents' states, and last by its own."""


class BayesianNetwork(FrozenModel):
    """A node for each discretiser, and last the affordance's, whose states are no and yes."""

    discretisers: list[Discretiser] = Field(validation_alias="readings", serialization_alias="readings")
    nodes: list[NetworkNode]
    calibration: PlattScaling = PlattScaling()

    def calibrated(self, calibration: PlattScaling) -> Self:
        """Return a network that gives calibrated probabilities.

        Where the affordance has no children its own table is calibrated, so that a sum over missing
        evidence is a mixture of calibrated probabilities.
        """
        *others, target = self.nodes
        if any(len(others) in node.parents for node in others):
            return type(self)(discretisers=self.discretisers, nodes=self.nodes, calibration=calibration)
        yes = calibration(logit(target.table[..., 1]))
        target = NetworkNode(parents=target.parents, table=np.stack([1 - yes, yes], axis=-1))
        return type(self)(discretisers=self.discretisers, nodes=[*others, target])

    def scores(self, table: Columns, count: int) -> Floats:
        """Return the log odds for each of a table's `count` objects, whose vectors are expanded."""
        states = np.zeros((count, len(self.nodes)), np.intp)
        for index, discretiser in enumerate(self.discretisers):
            states[:, index] = discretiser.states(table[discretiser.attribute])
        return logit(self.posterior(states))

    def posterior(self, states: Integers) -> Floats:
        """Return the affordance's probability, given rows of every node's state. Its own is ignored."""
        target = len(self.discretisers)
        families = [
            ([*node.parents, index], node.table)
            for index, node in enumerate(self.nodes)
            if target in (index, *node.parents)
        ]
        # With the whole Markov blanket known, nothing is left to sum over.
        joint = np.ones((2, len(states)))
        for answer in (0, 1):
            for family, table in families:
                joint[answer] *= table[
                    tuple(answer if member == target else states[:, member] for member in family)
                ]
        posterior = joint[1] / joint.sum(axis=0)
        blanket = [member for family, _ in families for member in family if member != target]
        for row in np.flatnonzero((states[:, blanket] == MISSING).any(axis=1)):
            posterior[row] = self._junction_tree.posterior(states[row, :target])
        return np.asarray(posterior)

    @cached_property
    def _junction_tree(self) -> _JunctionTree:
        return _JunctionTree(self.nodes)


class _JunctionTree:
    """pyAgrum's lazy propagation, run once for each case that differs in what bears on the last node."""

    _CACHE_SIZE = 100_000

    def __init__(self, nodes: list[NetworkNode]) -> None:
        import pyagrum

        self._network, self._target = pyagrum.BayesNet(), len(nodes) - 1  # type: ignore[no-untyped-call]
        for index, node in enumerate(nodes):
            self._network.add(f"n{index}", node.table.shape[-1])
        for index, node in enumerate(nodes):
            for parent in reversed(node.parents):  # pyAgrum's first variable varies fastest
                self._network.addArc(parent, index)
            self._network.cpt(index).fillWith(node.table.ravel().tolist())
        self._engine: Any = pyagrum.LazyPropagation(self._network)  # type: ignore[no-untyped-call]
        self._engine.setNumberOfThreads(1)
        self._engine.addTarget(self._target)
        self._lock = Lock()
        self._relevant: dict[bytes, list[int]] = {}
        self._answers: dict[tuple[tuple[int, int], ...], float] = {}

    def posterior(self, states: Integers) -> float:
        with self._lock:
            return self._posterior(states)

    def _posterior(self, states: Integers) -> float:
        if len(self._answers) > self._CACHE_SIZE:
            self._answers, self._relevant = {}, {}
        known = states != MISSING
        if (pattern := known.tobytes()) not in self._relevant:
            nodes = set(np.flatnonzero(known).tolist())
            self._relevant[pattern] = sorted(self._network.minimalCondSet(self._target, nodes))
        case = tuple((node, int(states[node])) for node in self._relevant[pattern])
        if case not in self._answers:
            self._engine.setEvidence(dict(case))
            self._engine.makeInference()
            self._answers[case] = float(self._engine.posterior(self._target).tolist()[1])
        return self._answers[case]
