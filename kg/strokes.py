"""Strokes: how a pair moves during an interaction, measured from the paths as a few numbers.

Going from one place to another is common to all uses, so it is no stroke. What repeats is, and what turns.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from affkg.activity import Entity, Video
from affkg.activity.paths import positions_at, rotations_at
from affkg.calculi import BODY_PARTS
from affkg.kg.spatial import Relation

Floats = NDArray[np.float64]

RATE_HZ = 20
"""Paths are resampled at twice the rate at which they are analysed."""
LONGEST_S = 120
"""Of an interaction, only so much is measured, from when something first moves."""
HALF_PERIODS = (2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 17, 20, 24)
"""In samples: from 5 to 0.4 cycles a second."""
MIN_REGULARITY = 0.85
"""The share of four successive displacements' energy that alternates. There, back and there gives 0.75."""
MIN_STROKE_M, MIN_STROKE_RADIANS = 0.015, 0.3
"""A smaller repeated motion is within the noise of tracking."""
MIN_TURN_RADIANS, LONGEST_TURN_S = 0.8, 3
"""A hand turns what it carries by less than this, or more slowly, without meaning to."""
STROKE_KINDS = ("reciprocates", "oscillates", "turns")
"""A repeated translation, a repeated rotation, and a single rotation."""
_STILL = 0.005
"""Rows of a path that differ by less, in metres or as quaternions, show no movement."""
_HINGE_M = 0.08
"""A turn about an axis this far from the centre is halfway between one on the spot and a swing."""
_MOSTLY, _WIDE_ARC = 0.5, 0.8
"""The shares from which a measure is put into words, and from which a turn no longer is."""
_DIGITS = 1
"""Shapes are shared only if their strokes are equal, so these are kept coarse."""


class Stroke(NamedTuple):
    """One entity's motion relative to the other of a pair. Shares are from 0 to 1."""

    mover: str
    kind: str
    """One of `STROKE_KINDS`."""
    vertical: float
    """The share of the stroke's squared direction, or of the rotation's axis, that is vertical."""
    curved: float
    """0 along a line or on the spot; towards 1 round a circle, or about a distant axis."""
    lengthwise: float
    """The share that is along the mover's longest side, times how elongated it is."""
    touching: float
    """The share of the time in which a handled object meets another thing."""
    log_extent: float
    """The base-2 logarithm of the metres or radians from one end to the other."""
    log_period: float
    """The base-2 logarithm of a cycle's seconds; 0 for a single turn."""

    @property
    def phrase(self) -> str:
        """What the mover does, in words. Empty for a turn in so wide an arc that it may be incidental."""
        upright, curved = self.vertical > _MOSTLY, self.curved > _MOSTLY
        if self.kind == "oscillates":
            return "twists back and forth" if upright else "rocks back and forth"
        if self.kind == "turns":
            way = "swings round" if curved else "turns about the vertical" if upright else "tips"
            return way if self.curved < _WIDE_ARC else ""
        way = "in circles" if curved else "up and down" if upright else "back and forth"
        along = " along its length" if self.lengthwise > _MOSTLY else ""
        return f"moves {way}{along}{' at or on something' if self.touching > _MOSTLY else ''}"


class _Cycles(NamedTuple):
    """Two cycles of a repeated motion."""

    samples: slice
    stroke: Floats
    """(3,) from one end to the other."""
    across: float
    """The width of the figure over its length: 0 for a line, 1 for a circle."""


class StrokeMeter:
    """Measures the strokes of pairs of entities in one video."""

    def __init__(self, video: Video, entities: Sequence[Entity]) -> None:
        self._video, self._entities = video, {entity.id: entity for entity in entities}
        self._paths = {entity.id: sorted(entity.path or []) for entity in entities}
        self._rotations = {entity.id: sorted(entity.rotations or []) for entity in entities}

    def stroke(
        self, about: str, partner: str, pair: list[Relation], contacts: list[Relation]
    ) -> Stroke | None:
        """Return the most marked motion while the `pair`'s episodes hold, if there is any.

        A repeated motion goes before a single turn. `contacts` are the object's episodes with other things.
        """
        frames = self._frames((about, partner), min(pair).start, max(one.stop for one in pair) - 1)
        if len(frames) < 2:
            return None
        places = {name: self._places(name, frames) for name in (about, partner)}
        holds, touching = _covered(pair, frames), _covered(contacts, frames)
        mover, path = (
            about,
            places[about],
        )  # What is held moves with the hand, so it is measured in the world.
        if self._entities[partner].kind not in BODY_PARTS:
            mover, other = sorted(places, key=lambda name: -np.abs(np.diff(places[name], axis=0)).sum())
            path = places[mover] - places[other]
        angles = self._angles(mover, frames, holds)
        repeated = [
            (np.linalg.norm(cycles.stroke) / least, kind, cycles)
            for kind, series, least in (
                ("reciprocates", path, MIN_STROKE_M),
                ("oscillates", angles, MIN_STROKE_RADIANS),
            )
            if (cycles := _repetition(series, holds, least))
        ]
        if repeated:  # Rocking also shifts the centre, so the one that is further above the noise is taken.
            _, kind, cycles = max(repeated)
            return self._repeated(kind, mover, cycles, frames, touching)
        return _turn(mover, angles, path, touching)

    def _frames(self, names: tuple[str, str], first: int, last: int) -> Floats:
        """Return evenly timed, fractional frames over the part of a span in which anything moves."""
        moves = [
            (one[0], following[0])
            for name in names
            for series in (self._paths[name], self._rotations[name])
            for one, following in pairwise(_around(series, first, last))
            if math.dist(one[1:], following[1:]) > _STILL
        ]
        first = max(first, min((start for start, _ in moves), default=last))
        last = min(last, max((stop for _, stop in moves), default=last))
        if first >= last:
            return np.zeros(0)
        start_s, times = self._video.seconds(first), self._video.times
        seconds = np.arange(start_s, min(self._video.seconds(last), start_s + LONGEST_S), 1 / RATE_HZ)
        frames = seconds * self._video.fps
        if times:
            stop = min(last, bisect_left(times, start_s + LONGEST_S)) + 1
            frames = np.interp(seconds, times[first:stop], np.arange(first, stop))
        return np.asarray(frames, float).round(6)  # or a sample on an episode's end falls to either side

    def _places(self, name: str, frames: Floats) -> Floats:
        rows = _around(self._paths[name], frames[0], frames[-1])
        return np.asarray(positions_at(rows, frames)) if rows else np.zeros((len(frames), 3))

    def _angles(self, name: str, frames: Floats, holds: NDArray[np.bool_]) -> Floats:
        """Return (n, 3) the radians turned so far about the world's axes, while the pair's episodes hold."""
        rows, angles = _around(self._rotations[name], frames[0], frames[-1]), np.zeros((len(frames), 3))
        if len(rows) > 1:
            poses = rotations_at(rows, frames)
            angles[1:] = np.cumsum((poses[1:] * poses[:-1].inv()).as_rotvec() * holds[1:, None], axis=0)
        return angles

    def _repeated(
        self, kind: str, name: str, cycles: _Cycles, frames: Floats, touching: NDArray[np.bool_]
    ) -> Stroke:
        length, during = float(np.linalg.norm(cycles.stroke)), frames[cycles.samples]
        direction, size, lengthwise = cycles.stroke / length, self._entities[name].size, 0.0
        if size and max(size) and (rows := _around(self._rotations[name], during[0], during[-1])):
            axis = rotations_at(rows, during).apply(np.eye(3)[np.argmax(size)])
            lengthwise = float(np.square(axis @ direction).mean()) * (1 - sorted(size)[1] / max(size))
        measures = (
            *(direction[2] ** 2, cycles.across, lengthwise, touching[cycles.samples].mean()),
            *(np.log2(length), np.log2(len(during) / 2 / RATE_HZ)),
        )
        return Stroke(name, kind, *_rounded(measures))


def _around[Row: tuple[Any, ...]](rows: list[Row], first: float, last: float) -> list[Row]:
    """Return the rows of a path that are needed to interpolate from one frame to another."""
    start = max(bisect_right(rows, first, key=lambda row: row[0]) - 1, 0)
    return rows[start : bisect_left(rows, last, key=lambda row: row[0]) + 1]


def _covered(episodes: list[Relation], frames: Floats) -> NDArray[np.bool_]:
    covered = np.zeros(len(frames), bool)
    for episode in episodes:
        covered[slice(*np.searchsorted(frames, (episode.start, episode.stop - 1)))] = True
    return covered


def _repetition(path: Floats, holds: NDArray[np.bool_], shortest: float) -> _Cycles | None:
    """Return the two cycles of an (n, 3) path with the longest stroke, among those that are regular."""
    best, longest, best_half = None, shortest, 0
    for half in HALF_PERIODS:
        count = len(path) - 4 * half
        if count < 1:
            break
        moves = path[half:] - path[:-half]
        four = [moves[turn * half : turn * half + count] for turn in range(4)]
        strokes = (four[0] - four[1] + four[2] - four[3]) / 4
        energy, total = np.square(strokes).sum(axis=1), np.square(four).sum(axis=(0, 2)) / 4
        energy *= (energy >= MIN_REGULARITY * total) & holds[2 * half : 2 * half + count]
        start = int(energy.argmax())
        # Three half periods alternate as well as one does, so a much slower rhythm must be clearly longer.
        if energy[start] ** 0.5 > longest * (1.5 if best and half > 2 * best_half else 1):
            best_half = half
            samples, longest = slice(start, start + 4 * half), energy[start] ** 0.5
            spread = np.linalg.svd(path[samples] - path[samples].mean(axis=0), compute_uv=False)
            best = _Cycles(samples, strokes[start], spread[1] / spread[0])
    return best


def _turn(name: str, angles: Floats, path: Floats, touching: NDArray[np.bool_]) -> Stroke | None:
    """Return the largest turn, if it is large enough, given (n, 3) radians turned and positions."""
    lag = min(LONGEST_TURN_S * RATE_HZ, len(angles) - 1)
    steps = range(lag, 0, -RATE_HZ // 2)
    starts = np.concatenate([np.arange(len(angles) - step) for step in steps])
    stops = np.concatenate([np.arange(step, len(angles)) for step in steps])
    turned = np.linalg.norm(angles[stops] - angles[starts], axis=1)
    if turned.max() < MIN_TURN_RADIANS:
        return None
    # The shortest span that has nearly all of it leaves out the way there.
    chosen = np.lexsort((-turned, stops - starts, turned < 0.9 * turned.max()))[0]
    start, stop, radians = starts[chosen], stops[chosen], turned[chosen]
    radius = np.linalg.norm(np.diff(path[start : stop + 1], axis=0), axis=1).sum() / radians
    measures = (
        *(((angles[stop, 2] - angles[start, 2]) / radians) ** 2, radius / (radius + _HINGE_M), 0),
        *(touching[start:stop].mean(), np.log2(radians), 0),
    )
    return Stroke(name, "turns", *_rounded(measures))


def _rounded(measures: Sequence[float]) -> list[float]:
    return [round(float(measure), _DIGITS) + 0.0 for measure in measures]  # The sum turns -0.0 into 0.0.
