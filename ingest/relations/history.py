"""One object's readings through time, as arrays."""

from array import array
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.relations.readings import Reading

_COLUMNS = ("known", "seen", "moved", "under", "gap", "ground", "inside", "over", "slack", "x", "y", "z")


class Log:
    """Collects readings compactly, for recordings of any length."""

    def __init__(self) -> None:
        self.rows = array("f")
        self.places = array("i")
        self.reach: dict[int, array[float]] = defaultdict(lambda: array("d"))
        self.beside: dict[int, array[int]] = defaultdict(lambda: array("i"))

    def add(self, place: int, reading: Reading) -> None:
        at = reading.setting
        self.places.append(place)
        self.rows.extend(
            (
                1,
                reading.seen,
                reading.moved,
                at.under,
                at.gap,
                at.ground,
                at.inside,
                at.over,
                reading.slack,
                *reading.centre,
            )
        )
        for part, distance in reading.reach.items():
            self.reach[part].extend((place, distance))
        for other in at.beside:
            self.beside[other].append(place)


class History:
    """A `Log` with a row for every analysed frame. Where the object's place is unknown, rows are 0."""

    def __init__(self, log: Log, seconds: Floats) -> None:
        self.seconds = seconds
        table = np.zeros((len(seconds), len(_COLUMNS)), np.float32)
        table[log.places] = np.reshape(log.rows, (-1, len(_COLUMNS)))
        column = dict(zip(_COLUMNS, table.T, strict=True))
        self.known: Mask = column["known"] > 0
        self.seen: Mask = column["seen"] > 0
        self.under, self.ground, self.inside, self.over = (
            column[name].astype(int) for name in ("under", "ground", "inside", "over")
        )
        self.gap: Floats = np.where(self.known, column["gap"], np.inf)
        self.slack: Floats = column["slack"]
        self.stay: Array = np.cumsum((column["moved"] > 0) | ~self.known)
        """A number that changes whenever the object moves."""
        self.travels = self._travels(table[:, -3:])
        """Where it is getting somewhere, as opposed to standing or shaking."""
        self.reach: dict[int, Floats] = {}
        for part, pairs in log.reach.items():
            self.reach[part] = np.full(len(seconds), np.inf)
            self.reach[part][np.array(pairs[::2], int)] = pairs[1::2]
        self.beside = {
            other: np.isin(np.arange(len(seconds)), places) for other, places in log.beside.items()
        }

    def _travels(self, centres: Floats) -> Mask:
        places = np.arange(len(centres))
        far = np.ones(len(centres), np.bool_)
        for way in (-1, 1):
            other = np.clip(np.searchsorted(self.seconds, self.seconds + way * 0.45), 0, len(centres) - 1)
            other = np.where(other == places, np.clip(places + way, 0, len(centres) - 1), other)
            far &= self.known[other] & (np.linalg.norm(centres[other] - centres, axis=1) > 0.004 + self.slack)
        return far & self.known

    def duration(self, run: slice) -> float:
        return float(self.seconds[run.stop - 1] - self.seconds[run.start])


def runs(values: Array) -> Iterator[slice]:
    """Yield each longest stretch of equal values that are not 0 or False."""
    edges = np.r_[0, np.flatnonzero(values[1:] != values[:-1]) + 1, len(values)].tolist()
    return (slice(start, stop) for start, stop in zip(edges, edges[1:], strict=False) if values[start])


def neighbours(run: slice, count: int) -> list[int]:
    """Return the places just before and just after a stretch, where the recording has them."""
    return [place for place in (run.start - 1, run.stop) if 0 <= place < count]
