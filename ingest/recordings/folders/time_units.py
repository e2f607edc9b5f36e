"""Turning written times into nanoseconds: telling their unit, and their fractions of a second."""

import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from affkg.ingest.recordings.source import Times
from affkg.ingest.recordings.stream_names import words
from affkg.ingest.recordings.timing import date_of

SECOND_NS = 10**9
PERIODS_NS = range(SECOND_NS // 125, 3 * SECOND_NS // 2)
"""Between frames, from 120 a second to one. The span is under 1000 times, so at most one unit fits it."""
LONGEST_PERIOD_NS = 60 * SECOND_NS
"""Of numbers that look like Unix times. With longer steps they count something finer since a boot."""
LARGEST = 2**62
"""Differences of smaller numbers fit 64 bits."""

_UNITS_NS = {
    r"s|secs?|seconds?": SECOND_NS,
    r"ms|msecs?|millis(ec(ond)?s?)?": 10**6,
    r"[uµμ]s|usecs?|micros(ec(ond)?s?)?": 10**3,
    r"ns|nsecs?|nanos(ec(ond)?s?)?": 1,
}
_DAY_NS = 86_400 * SECOND_NS
_FRACTION_WIDTHS = (3, 6, 9)


def unit_named(label: str) -> int | None:
    """Return the nanoseconds in the unit that a label such as `Timestamp (ms)` names."""
    units = (ns for word in words(label) for name, ns in _UNITS_NS.items() if re.fullmatch(name, word))
    return next(units, None)


def typical_step(values: Times) -> int:
    """Return the median difference between neighbours in sorted order; 0 for fewer than two values."""
    return int(np.quantile(np.diff(np.sort(values)), 0.5, method="lower")) if len(values) > 1 else 0


def to_nanoseconds(values: Sequence[Decimal], unit_ns: int | None = None) -> Times | None:
    """Return times in the given unit; else in the one that makes them dates, or a camera's frame period.

    None if no unit does, or if they step by exactly 1, as frame numbers do.
    """
    largest = max(map(abs, values))
    readings = {
        unit: np.array([int(value * unit) for value in values], np.int64)
        for unit in ([unit_ns] if unit_ns else _UNITS_NS.values())
        if largest * unit < LARGEST
    }
    if unit_ns:
        return readings.get(unit_ns)
    for times in readings.values():
        if date_of(int(times[0])) and typical_step(times) <= LONGEST_PERIOD_NS:
            return times
    for unit, times in readings.items():
        if (step := typical_step(times)) in PERIODS_NS and step != unit:
            return times
    return None


def join_fractions(seconds: Sequence[int], fractions: Sequence[str], after_point: bool) -> Times:
    """Return the nanoseconds of whole seconds and the digits written after them.

    Digits of differing length are decimals (`.5`, `.25`) or a count printed without its leading zeros
    (`.33333333` for 33 ms). After a decimal point, the reading with the evener steps is taken.
    """
    whole = np.array(seconds, np.int64) * SECOND_NS
    decimals = whole + np.array([int(digits.ljust(9, "0")[:9]) for digits in fractions], np.int64)
    width = max(map(len, fractions))
    if width not in _FRACTION_WIDTHS or any(re.match("0.", digits) for digits in fractions):
        return decimals
    counts = whole + np.array([int(digits or 0) * 10 ** (9 - width) for digits in fractions], np.int64)
    return decimals if after_point and _unevenness(decimals) <= _unevenness(counts) else counts


def over_midnight(times_of_day: Times) -> Times:
    """Return times of day with a day added to those after midnight, if they run across it."""
    ordered = np.sort(times_of_day)
    gaps = np.diff(ordered, append=ordered[-1])
    if gaps.max() < _DAY_NS // 2:
        return times_of_day
    return np.where(times_of_day <= ordered[gaps.argmax()], times_of_day + _DAY_NS, times_of_day)


def _unevenness(times: Times) -> float:
    """Return about how many intervals differ from the typical one. A pause counts once, however long."""
    return float(np.abs(np.diff(np.sort(times)) / max(1, typical_step(times)) - 1).clip(max=1).sum())
