"""One object's measurements through time, as arrays."""

from array import array
from collections import defaultdict
from functools import cached_property

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.shapes import HOLLOW
from affkg.ingest.relations.measurements import ObjectMeasurement, Proximity
from affkg.ingest.relations.surroundings import ObjectSurroundings
from affkg.ingest.timeline import Timeline

_OF_SOLID = ("measured", "hollowness", "visibility")
_OF_MEASUREMENT = ("seen", "near_actor", "moved", "footprint_m2", "slack_m")
_COLUMNS = (*_OF_SOLID, *_OF_MEASUREMENT, *ObjectSurroundings._fields, "x", "y", "z")
_HOLLOWNESS_PERCENTILE = 70
"""An opening need show in only some frames: hands and contents hide it in the others."""
_STILL_SLACKS_A_SECOND = 4
"""An object that moves less than so many times the sensor's slack in a second is still."""


class MeasurementLog:
    """Collects one object's measurements compactly, for recordings of any length."""

    def __init__(self) -> None:
        self.rows, self.samples = array("f"), array("i")
        self.proximity: dict[int, array[float]] = defaultdict(lambda: array("d"))
        """By body part, rows of a sample and its `Proximity`."""
        self.adjacent: dict[int, array[int]] = defaultdict(lambda: array("i"))
        """By other object, the samples in which the two are adjacent."""

    def add(self, sample: int, measurement: ObjectMeasurement) -> None:
        """Append the measurement of a later sample."""
        centre = measurement.solid.points.mean(axis=0) if measurement.moved else self.rows[-3:]
        self.samples.append(sample)
        self.rows.extend(getattr(measurement.solid, name) for name in _OF_SOLID)
        self.rows.extend(getattr(measurement, name) for name in _OF_MEASUREMENT)
        self.rows.extend((*measurement.surroundings, *centre))
        for part, proximity in measurement.proximity.items():
            self.proximity[part].extend((sample, *proximity))
        for other in measurement.adjacent:
            self.adjacent[other].append(sample)


class ObjectHistory:
    """A log as (rows,) arrays, named as in `ObjectMeasurement`, `ObjectSurroundings` and `Solid`.

    There is a row for each sample of the object's own time, and for the recording's first and last. Where
    its place is unknown, numbers are NaN.
    """

    def __init__(self, log: MeasurementLog, timeline: Timeline) -> None:
        # Nothing changes for it in the samples left out, so an object costs only its own time.
        seconds = timeline.seconds
        lifetime = seconds[log.samples[0]] - CONFIG.lost_s, seconds[log.samples[-1]] + CONFIG.lost_s
        first, stop = np.searchsorted(seconds, lifetime)
        first, stop = max(min(first, log.samples[0] - 1), 0), max(stop, log.samples[-1] + 2)
        self.samples: Array = np.unique(np.r_[0, first : min(stop, len(seconds)), len(seconds) - 1])
        """Each row's sample in the whole timeline."""
        self.timeline = timeline.at(self.samples)
        self.seconds: Floats = self.timeline.seconds
        table = self._table(np.array(log.samples), np.reshape(log.rows, (-1, len(_COLUMNS))))
        column: dict[str, Floats] = dict(zip(_COLUMNS, table.T, strict=True))
        self.known: Mask = ~np.isnan(column["seen"])
        """Where its place is known, though it may be hidden."""
        self.seen, self.moved, self.measured = (column[name] > 0 for name in ("seen", "moved", "measured"))
        self.near_actor: Mask = column["near_actor"] > 0
        self.visibility, self.enclosed = column["visibility"], column["enclosed"]
        self.under, self.around = (np.nan_to_num(column[name]).astype(int) for name in ("under", "around"))
        self.gap_m, self.sunk_m, self.scenery_gap_m = (
            column[k] for k in ("gap_m", "sunk_m", "scenery_gap_m")
        )
        self.reliability: Floats = (self.visibility / CONFIG.most).clip(0, 1) ** 2
        """What a row's place is worth as evidence, from 0 to 1: little, if it was fitted to a glimpse."""
        self.reliability[self.gap_m < -CONFIG.hand_m / 2] = 0  # Nothing is so deep in what is below it.
        self.centres: Floats = table[:, -3:]
        """(rows, 3) in the world."""
        self.is_open = bool(np.nanpercentile(column["hollowness"], _HOLLOWNESS_PERCENTILE) > HOLLOW)
        self.footprint_m2 = float(np.nanmedian(column["footprint_m2"]))
        self.slack_m = float(np.nanmedian(column["slack_m"]))
        self.proximity: dict[int, Proximity[Floats]] = {}
        """By body part: NaN where it is not near."""
        for part, values in log.proximity.items():
            rows = np.reshape(values, (-1, 1 + len(Proximity._fields)))
            self.proximity[part] = Proximity(*self._table(rows[:, 0], rows[:, 1:]).T)

    def _table(self, samples: Array, values: Floats) -> Floats:
        """Return (rows, k) with the (n, k) values at the rows of n samples, and NaN elsewhere."""
        table = np.full((len(self.samples), values.shape[1]), np.nan)
        table[self.rows(samples)] = values
        return table

    def rows(self, samples: Array) -> Array:
        """Return the row that stands for each of some samples."""
        return self.samples.searchsorted(samples, "right") - 1

    def shifted(self, values: Array, seconds: float) -> Array:
        """Return each row's value so many seconds later, or at least a row later, but never past a pause."""
        rows, segments = np.arange(len(values)), self.timeline.segments
        later = np.rint(np.interp(self.seconds + seconds, self.seconds, rows)).astype(int)
        later = np.where(later == rows, rows + int(np.sign(seconds)), later)
        firsts, stops = segments.searchsorted(segments), segments.searchsorted(segments, "right")
        return np.asarray(values[later.clip(firsts, stops - 1)])

    def speed(self, positions: Floats, seconds: float) -> Floats:
        """Return the metres a second of (rows, 3) positions, over some time after or before each row."""
        time = np.maximum(np.abs(self.shifted(self.seconds, seconds) - self.seconds), abs(seconds) / 2)
        return np.asarray(np.linalg.norm(self.shifted(positions, seconds) - positions, axis=1) / time)

    @cached_property
    def nearest_part_m(self) -> Floats:
        """The `grip_gap` of the nearest body part in each row: infinite with none near."""
        gaps = [np.nan_to_num(proximity.grip_gap, nan=np.inf) for proximity in self.proximity.values()]
        return np.asarray(np.min([np.full(len(self.samples), np.inf), *gaps], axis=0))

    @cached_property
    def alone(self) -> Mask:
        """Where it is seen to stay still, with no body part near."""
        speed = np.fmax(*(self.speed(self.centres, way * 2 * CONFIG.independent_s) for way in (-1, 1)))
        moves = speed > _STILL_SLACKS_A_SECOND * self.slack_m
        return np.asarray(self.seen & (self.nearest_part_m > CONFIG.hand_m) & ~moves)

    @cached_property
    def underside_m(self) -> float:
        """How far it goes on below what shows, as a round object does: its gap while alone."""
        distance, is_outside = np.abs(self.gap_m), self.around == 0
        standing = self.gap_m[self.alone & (distance < CONFIG.hand_m / 2) & is_outside]
        if not len(standing):  # What is held throughout, and barely above something, most likely rests there.
            standing = self.gap_m[~self.moved & (distance < 2 * CONFIG.adjacent_m) & is_outside]
        return float(np.median(standing)) if len(standing) else self.slack_m

    @property
    def is_handled(self) -> bool:
        """Whether a body part is ever at it."""
        return bool(self.nearest_part_m.min() < CONFIG.hand_m / 4)
