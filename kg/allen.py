"""Allen's interval algebra in seven relations; each inverse is the same relation read backwards."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

Interval = tuple[int, int]
"""A start, and the stop that is just past the end."""


def allen(one: Interval, other: Interval) -> str | None:
    """Return the relation of `one` to `other`, or None where it is an inverse."""
    (start, stop), (other_start, other_stop) = one, other
    if stop == other_stop:
        return "equals" if start == other_start else "finishes" if start > other_start else None
    if stop > other_stop:
        return None
    if start >= other_start:
        return "starts" if start == other_start else "during"
    return "before" if stop < other_start else "meets" if stop == other_start else "overlaps"


def relate(
    intervals: Sequence[Interval], pairs: Iterable[tuple[int, int]] | None = None
) -> Iterator[tuple[int, str, int]]:
    """Yield `(subject, relation, object)`, by index, once for each pair of intervals, or for those given."""
    for first, second in combinations(range(len(intervals)), 2) if pairs is None else pairs:
        if relation := allen(intervals[first], intervals[second]):
            yield first, relation, second
        elif inverse := allen(intervals[second], intervals[first]):
            yield second, inverse, first
