"""One object's readings through time, as arrays."""

from array import array
from collections import defaultdict

import numpy as np

from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.shapes import HOLLOW
from affkg.ingest.relations.readings import Reading
from affkg.ingest.stretches import neighbours, runs

BLINK_S = 1.05
"""A body part that is at an object, and is back there within this time, was only overlooked."""
_COLUMNS = (
    "known",
    "seen",
    "faint",
    "moved",
    "stands",
    "under",
    "gap",
    "inside",
    "over",
    "slack",
    "x",
    "y",
    "z",
)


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
    """A `Log` with a row for every analysed frame. Where the object's place is unknown, rows are 0."""

    def __init__(self, log: Log, seconds: Floats) -> None:
        self.seconds, self.measured = seconds, log.measured
        self.open_top = bool(np.percentile(log.hollowness, 70) > HOLLOW)
        table = np.zeros((len(seconds), len(_COLUMNS)), np.float32)
        table[log.places] = np.reshape(log.rows, (-1, len(_COLUMNS)))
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
        self.stay: Array = np.cumsum((column["moved"] > 0) | ~self.known)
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
            full[rows[:, 0].astype(int)] = rows[:, 1:]
            for run in runs((full[:, 1] > 0.06) & self.known):
                ends = neighbours(run, len(seconds))
                longest = BLINK_S if np.isinf(full[run, 1]).all() else BLINK_S / 3
                if len(ends) == 2 and np.ptp(seconds[ends]) < longest and full[ends, 1].max() < 0.03:
                    full[run] = full[ends[full[ends, 1].argmax()]]
            self.reach[part], self.grasp[part], self.parts[part] = full[:, 0], full[:, 1], full[:, 2:]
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
