"""Allen's interval algebra in seven relations; each inverse is the same relation read backwards."""

from collections.abc import Iterator, Sequence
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


def relate(intervals: Sequence[Interval]) -> Iterator[tuple[int, str, int]]:
    """Yield `(subject, relation, object)`, by index, once for each pair of intervals."""
    for first, second in combinations(range(len(intervals)), 2):
        for subject, target in ((first, second), (second, first)):
            if relation := allen(intervals[subject], intervals[target]):
                yield subject, relation, target
                break
