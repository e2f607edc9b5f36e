import pytest

from benchmarks.attribute_objects import simulated, tabletop


@pytest.fixture(scope="session")
def table():
    return tabletop(0)


@pytest.fixture(scope="session")
def known():
    """Sixty simulated objects, measured."""
    return list(simulated(range(12)))
