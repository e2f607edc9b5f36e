"""Strokes: the stretches in which a measurement goes one way, with small wobbles ignored."""

from affkg.ingest.geometry.arrays import Floats


def turning_points(values: Floats, least: float) -> list[int]:
    """Return the ascending indices of the extremes between which (n,) values change by more than `least`.

    The first and the last are where the first stroke starts and the last ends. With no stroke there are none.
    """
    turns: list[int] = []
    series, low, high, direction = values.tolist(), 0, 0, 0
    for index, value in enumerate(series):
        low, high = (index if value < series[low] else low), (index if value > series[high] else high)
        if direction <= 0 and value > series[low] + least:
            turns.append(low)
            high, direction = index, 1
        elif direction >= 0 and value < series[high] - least:
            turns.append(high)
            low, direction = index, -1
    return [*turns, high if direction > 0 else low] if turns else []
