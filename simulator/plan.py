"""Overlapping minimum-jerk movements, as people make them."""

import numpy as np

from simulator.things import Array


class Plan:
    """How a vector of positions and angles changes through a scene."""

    def __init__(self, start: Array) -> None:
        self._start = start
        self.state = start.copy()
        """Where the movements so far end."""
        self._moves: list[tuple[float, float, Array]] = []

    def add(self, time: float, seconds: float, goal: Array) -> None:
        self._moves.append((time, seconds, goal - self.state))
        self.state = goal

    def states(self, times: Array) -> Array:
        """Return the vector at each time."""
        states = np.tile(self._start, (len(times), 1))
        for start, seconds, change in self._moves:
            done = np.clip((times - start) / seconds, 0, 1)
            states += np.outer(done**3 * (10 - 15 * done + 6 * done**2), change)
        return states
