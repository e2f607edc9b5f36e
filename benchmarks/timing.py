"""CPU time of work in this process."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from unittest.mock import patch


def cpu_ms(work: Callable[[], object], times: int) -> list[float]:
    """Return the CPU milliseconds of each of so many runs."""
    costs = []
    for _ in range(times):
        start = time.process_time()
        work()
        costs.append(1000 * (time.process_time() - start))
    return costs


@contextmanager
def metering(step: type, clock: Callable[[], float]) -> Iterator[list[float]]:
    """Yield a list that gets the seconds of each call to `add` and `finish` of a step of the pipeline."""
    spent: list[float] = []

    def metered(method: Callable[..., object]) -> Callable[..., object]:
        def run(*arguments: object) -> object:
            start, result = clock(), method(*arguments)
            spent.append(clock() - start)
            return result

        return run

    add, finish = (metered(getattr(step, name)) for name in ("add", "finish"))
    with patch.multiple(step, add=add, finish=finish):
        yield spent
