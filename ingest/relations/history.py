"""One object's measurements through time, as arrays."""

from array import array
from collections import defaultdict
from functools import cached_property

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.shapes import HOLLOW
from affkg.ingest.relations.measurements import Measurement, Reach, Setting

_COLUMNS = (
    "seen",
    "attended",
    "moved",
    "measured",
    "hollowness",
    "visibility",
    "footprint",
    "slack",
    *Setting._fields,
    "x",
    "y",
    "z",
)


class Log:
    """Collects measurements compactly, for recordings of any length."""

    def __init__(self) -> None:
        self.rows, self.places = array("f"), array("i")
        self.reach: dict[int, array[float]] = defaultdict(lambda: array("d"))
        self.beside: dict[int, array[int]] = defaultdict(lambda: array("i"))

    def add(self, place: int, own: Measurement) -> None:
        solid = own.solid
        self.places.append(place)
        self.rows.extend(
            (
                own.seen,
                own.attended,
                own.moved,
                solid.measured,
                solid.hollowness,
                solid.visibility,
                own.footprint,
                own.slack,
                *own.setting,
            )
        )
        self.rows.extend(solid.points.mean(axis=0) if own.moved else self.rows[-len(_COLUMNS) :][:3])
        for part, reach in own.reach.items():
            self.reach[part].extend((place, *reach))
        for other in own.beside:
            self.beside[other].append(place)


class History:
    """A `Log` with a row for each frame of the object's time. Where its place is unknown, rows are NaN."""

    def __init__(self, log: Log, seconds: Floats) -> None:
        # Nothing changes for it in the frames left out, so objects that come and go cost only their own time.
        times = seconds[log.places[0]] - CONFIG.lost_s, seconds[log.places[-1]] + CONFIG.lost_s
        self.places: Array = np.unique(np.r_[0, slice(*np.searchsorted(seconds, times)), len(seconds) - 1])
        """Each row's place among the analysed frames."""
        self.seconds: Floats = seconds[self.places]
        table = np.full((len(self.places), len(_COLUMNS)), np.nan)
        table[self.rows(np.array(log.places))] = np.reshape(log.rows, (-1, len(_COLUMNS)))
        column: dict[str, Floats] = dict(zip(_COLUMNS, table.T, strict=True))
        self.known: Mask = ~np.isnan(column["seen"])
        self.seen, self.moved, self.measured = (column[name] > 0 for name in ("seen", "moved", "measured"))
        self.attended: Mask = column["attended"] > 0
        self.visibility = column["visibility"]
        self.open_top = bool(np.nanpercentile(column["hollowness"], 70) > HOLLOW)
        self.under, self.around = (np.nan_to_num(column[name]).astype(int) for name in ("under", "around"))
        self.gap, self.enclosed, self.sunk, self.backing = (
            column[k] for k in ("gap", "enclosed", "sunk", "backing")
        )
        self.trust: Floats = (column["visibility"] / CONFIG.rigid).clip(0, 1) ** 2
        """What a row's place is worth as evidence: little, if it was fitted to a glimpse."""
        self.trust[self.gap < -CONFIG.hand_m / 2] = 0  # Nothing is so deep in what is below it.
        self.footprint = float(np.nanmedian(column["footprint"]))
        self.slack = float(np.nanmedian(column["slack"]))
        self.centres: Floats = table[:, -3:]
        self.reach: dict[int, Floats] = {}
        """For each body part, rows of `Reach`: NaN where it is not near."""
        for part, values in log.reach.items():
            rows = np.reshape(values, (-1, 1 + len(Reach._fields)))
            self.reach[part] = np.full((len(table), len(Reach._fields)), np.nan)
            self.reach[part][self.rows(rows[:, 0])] = rows[:, 1:]

    def rows(self, places: Array) -> Array:
        """Return the row that stands for each of some analysed frames."""
        return self.places.searchsorted(places, "right") - 1

    def shifted(self, values: Array, seconds: float) -> Array:
        """Return each row's value so many seconds later, or at least a row later."""
        rows, way = np.arange(len(values)), int(np.sign(seconds))
        later = np.rint(np.interp(self.seconds + seconds, self.seconds, rows)).astype(int)
        return np.asarray(values[np.where(later == rows, rows + way, later).clip(0, len(rows) - 1)])

    def speed(self, places: Floats, seconds: float) -> Floats:
        """Return the metres a second of (rows, 3) places, over some time after or before each row."""
        time = np.maximum(np.abs(self.shifted(self.seconds, seconds) - self.seconds), abs(seconds) / 2)
        return np.asarray(np.linalg.norm(self.shifted(places, seconds) - places, axis=1) / time)

    @cached_property
    def nearest_part(self) -> Floats:
        """The `grip_gap` of the nearest body part in each row."""
        gaps = [np.nan_to_num(reach[:, 1], nan=np.inf) for reach in self.reach.values()]
        return np.asarray(np.min([np.full(len(self.places), np.inf), *gaps], axis=0))

    @cached_property
    def alone(self) -> Mask:
        """Where it is seen to stay still, with no body part near."""
        speed = np.fmax(*(self.speed(self.centres, way * 2 * CONFIG.independent_s) for way in (-1, 1)))
        return np.asarray(self.seen & (self.nearest_part > CONFIG.hand_m) & ~(speed > 4 * self.slack))

    @cached_property
    def underside(self) -> float:
        """The metres by which it goes on below what shows, as a round object does: its gap while alone."""
        standing = self.gap[self.alone & (np.abs(self.gap) < CONFIG.hand_m / 2) & (self.around == 0)]
        if not len(standing):  # What is held throughout, and barely above something, most likely rests there.
            standing = self.gap[~self.moved & (np.abs(self.gap) < 2 * CONFIG.adjacent_m) & (self.around == 0)]
        return float(np.median(standing)) if len(standing) else self.slack

    @property
    def is_handled(self) -> bool:
        """Whether a body part is ever at it."""
        return bool(self.nearest_part.min() < CONFIG.hand_m / 4)
