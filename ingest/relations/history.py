"""One object's readings through time, as arrays."""

from array import array
from collections import defaultdict

import numpy as np

from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.shapes import HOLLOW
from affkg.ingest.relations.readings import Reading
from affkg.ingest.stretches import neighbours, runs

GRIP_M = 0.06
"""A hand that moves an object or holds it up, whose fingers may be hidden, shows this near to it."""
AT_M = 0.03
"""A body part this near is at the object."""
BLINK_S = 1.05
"""A body part that is at an object, and is back there within this time, was only overlooked."""
_MARGIN_S, _MARGIN_FRAMES = 2.0, 3
"""No rule reaches this far beyond the time in which an object's place is known."""
_FLAGS = ("known", "seen", "faint", "moved", "stands")
_COLUMNS = (*_FLAGS, "under", "gap", "inside", "over", "slack", "x", "y", "z")


class Log:
    """Collects readings compactly, for recordings of any length."""

    def __init__(self) -> None:
        self.rows = array("f")
        self.places = array("i")
        self.measured = False
        self.hollowness = array("f")
        self.reach: dict[int, array[float]] = defaultdict(lambda: array("d"))
        self.beside: dict[int, array[int]] = defaultdict(lambda: array("i"))

    def add(self, place: int, reading: Reading) -> None:
        at = reading.setting
        self.places.append(place)
        self.measured |= reading.solid.measured
        self.hollowness.append(reading.solid.hollowness)
        self.rows.extend(
            (
                1,
                reading.seen,
                reading.faint,
                reading.moved,
                reading.solid.stands,
                at.under,
                at.gap,
                at.inside,
                at.over,
                reading.slack,
                *reading.centre,
            )
        )
        for part, distances in reading.reach.items():
            self.reach[part].extend((place, *distances))
        for other in at.beside:
            self.beside[other].append(place)


class History:
    """A `Log` with a row for each frame of the object's time. Where its place is unknown, rows are 0."""

    def __init__(self, log: Log, seconds: Floats) -> None:
        readings = np.reshape(log.rows, (-1, len(_COLUMNS)))
        self.places = _lifetime(np.array(log.places), readings, seconds)
        """Each row's place among the analysed frames."""
        self.seconds = seconds = seconds[self.places]
        self.measured = log.measured
        self.open_top = bool(np.percentile(log.hollowness, 70) > HOLLOW)
        table = np.zeros((len(seconds), len(_COLUMNS)), np.float32)
        table[self.rows(np.array(log.places))] = readings
        column = dict(zip(_COLUMNS, table.T, strict=True))
        self.known: Mask = column["known"] > 0
        self.seen: Mask = column["seen"] > 0
        self.faint: Mask = column["faint"] > 0
        self.under, self.inside, self.over = (
            column[name].astype(int) for name in ("under", "inside", "over")
        )
        self.gap: Floats = np.where(self.known, column["gap"], np.inf)
        self.slack: Floats = column["slack"]
        self.stands: Mask = column["stands"] > 0
        self.moves: Mask = column["moved"] > 0
        self.stay: Array = np.cumsum(self.moves | ~self.known)
        """A number that changes whenever the object moves."""
        self.centres: Floats = table[:, -3:]
        self.travels = self._travels(self.centres)
        """Where it is getting somewhere, as opposed to standing or shaking."""
        self.reach: dict[int, Floats] = {}
        self.grasp: dict[int, Floats] = {}
        """As `reach`, if the hand goes on behind what shows of it."""
        self.parts: dict[int, Floats] = {}
        """Where each body part is while it is near, and else NaN."""
        for part, values in log.reach.items():
            rows, full = np.reshape(values, (-1, 6)), np.full((len(seconds), 5), np.inf)
            full[:, 2:] = np.nan
            full[self.rows(rows[:, 0])] = rows[:, 1:]
            for run in runs((full[:, 1] > GRIP_M) & self.known):
                ends = neighbours(run, len(seconds))
                longest = BLINK_S if np.isinf(full[run, 1]).all() else BLINK_S / 3
                if len(ends) == 2 and np.ptp(seconds[ends]) < longest and full[ends, 1].max() < AT_M:
                    full[run] = full[ends[full[ends, 1].argmax()]]
            self.reach[part], self.grasp[part], self.parts[part] = full[:, 0], full[:, 1], full[:, 2:]

    def rows(self, places: Array) -> Array:
        """Return the row that stands for each of some analysed frames."""
        return self.places.searchsorted(places, "right") - 1

    def visited(self, places: Array) -> Mask:
        """Say for each of some analysed frames whether a body part is at the object."""
        rows = self.rows(places)
        nobody = np.zeros(len(rows), np.bool_)
        return np.asarray(np.any([nobody, *(grasp[rows] < AT_M for grasp in self.grasp.values())], axis=0))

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


def _lifetime(places: Array, readings: Floats, seconds: Floats) -> Array:
    """Return the places in and around an object's readings, and the recording's first and last.

    Nothing changes for it in the frames left out, so objects that come and go cost only their own time.
    """
    start, end = np.searchsorted(seconds, [seconds[places[0]] - _MARGIN_S, seconds[places[-1]] + _MARGIN_S])
    seen, inside = (readings[:, _COLUMNS.index(name)] > 0 for name in ("seen", "inside"))
    # What is lost unseen in a container depends on when a hand comes there, however long that takes.
    before, after = (inside[::way][~np.maximum.accumulate(seen[::way])].any() for way in (1, -1))
    first = 0 if before else max(start - _MARGIN_FRAMES, 0)
    stop = len(seconds) if after else min(end + _MARGIN_FRAMES, len(seconds))
    return np.unique(np.r_[0, first:stop, len(seconds) - 1])
