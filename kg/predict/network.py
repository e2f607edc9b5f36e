"""One affordance's Bayesian network, and inference in it with any evidence missing."""

from functools import cached_property
from threading import Lock
from typing import Any, Self

import numpy as np

from affkg.kg.predict.calibration import Calibration, log_odds
from affkg.kg.predict.encoding import Table
from affkg.kg.predict.examples import Floats, Integers
from affkg.kg.predict.records import Array, Record

MISSING = -1


class Reading(Record):
    """How an attribute's columns become the state of its node."""

    attribute: str
    weights: Array | None = None
    """Of a vector: its classifier for this affordance, whose score is then cut like a number."""
    edges: Array | None = None
    """Where a number is cut into states. None for a category."""

    def states(self, columns: Floats) -> Integers:
        """Return each object's state, or `MISSING`."""
        if self.edges is None:
            states = columns.argmax(axis=1)
        else:
            states = np.digitize(
                columns[:, 0] if self.weights is None else columns @ self.weights, self.edges
            )
        return np.where(np.isnan(columns[:, 0]), MISSING, states)


class Node(Record):
    """A variable and its conditional probability table."""

    parents: list[int]
    table: Array
    """Indexed by the parents' states, and last by its own."""


class Network(Record):
    """A node for each reading, and last the affordance's, whose states are no and yes."""

    readings: list[Reading]
    nodes: list[Node]
    calibration: Calibration = Calibration()

    def calibrated(self, calibration: Calibration) -> Self:
        """Return a network that gives calibrated probabilities.

        Where the affordance has no children its own table is calibrated, so that a sum over missing
        evidence is a mixture of calibrated probabilities.
        """
        *others, own = self.nodes
        if any(len(others) in node.parents for node in others):
            return type(self)(readings=self.readings, nodes=self.nodes, calibration=calibration)
        yes = calibration(log_odds(own.table[..., 1]))
        own = Node(parents=own.parents, table=np.stack([1 - yes, yes], axis=-1))
        return type(self)(readings=self.readings, nodes=[*others, own])

    def scores(self, table: Table, count: int) -> Floats:
        """Return the log odds for each of a table's `count` objects, whose vectors are expanded."""
        states = np.zeros((count, len(self.nodes)), np.intp)
        for place, reading in enumerate(self.readings):
            states[:, place] = reading.states(table[reading.attribute])
        return log_odds(self.posterior(states))

    def posterior(self, states: Integers) -> Floats:
        """Return the affordance's probability, given rows of every node's state. Its own is ignored."""
        target = len(self.readings)
        families = [
            ([*node.parents, place], node.table)
            for place, node in enumerate(self.nodes)
            if target in (place, *node.parents)
        ]
        # With the whole Markov blanket known, nothing is left to sum over.
        joint = np.ones((2, len(states)))
        for answer in (0, 1):
            for family, table in families:
                joint[answer] *= table[tuple(answer if own == target else states[:, own] for own in family)]
        posterior = joint[1] / joint.sum(axis=0)
        blanket = [own for family, _ in families for own in family if own != target]
        for row in np.flatnonzero((states[:, blanket] == MISSING).any(axis=1)):
            posterior[row] = self._junction_tree.posterior(states[row, :target])
        return np.asarray(posterior)

    @cached_property
    def _junction_tree(self) -> _JunctionTree:
        return _JunctionTree(self.nodes)


class _JunctionTree:
    """pyAgrum's lazy propagation, run once for each case that differs in what bears on the last node."""

    _REMEMBERED = 100_000

    def __init__(self, nodes: list[Node]) -> None:
        import pyagrum

        self._network, self._target = pyagrum.BayesNet(), len(nodes) - 1  # type: ignore[no-untyped-call]
        for place, node in enumerate(nodes):
            self._network.add(f"n{place}", node.table.shape[-1])
        for place, node in enumerate(nodes):
            for parent in reversed(node.parents):  # pyAgrum's first variable varies fastest
                self._network.addArc(parent, place)
            self._network.cpt(place).fillWith(node.table.ravel().tolist())
        self._engine: Any = pyagrum.LazyPropagation(self._network)  # type: ignore[no-untyped-call]
        self._engine.setNumberOfThreads(1)
        self._engine.addTarget(self._target)
        self._turn = Lock()
        self._bearing: dict[bytes, list[int]] = {}
        self._answers: dict[tuple[tuple[int, int], ...], float] = {}

    def posterior(self, states: Integers) -> float:
        with self._turn:
            return self._posterior(states)

    def _posterior(self, states: Integers) -> float:
        if len(self._answers) > self._REMEMBERED:
            self._answers, self._bearing = {}, {}
        known = states != MISSING
        if (pattern := known.tobytes()) not in self._bearing:
            nodes = set(np.flatnonzero(known).tolist())
            self._bearing[pattern] = sorted(self._network.minimalCondSet(self._target, nodes))
        case = tuple((node, int(states[node])) for node in self._bearing[pattern])
        if case not in self._answers:
            self._engine.setEvidence(dict(case))
            self._engine.makeInference()
            self._answers[case] = float(self._engine.posterior(self._target).tolist()[1])
        return self._answers[case]
