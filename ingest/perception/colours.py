"""Colour statistics that tell an object from the arm that holds it."""

import numpy as np
from scipy.ndimage import gaussian_filter

from affkg.ingest.geometry.arrays import Array, Floats, Mask, compiled

BINS = (16, 52, 52)
_FLOOR = 3e-5


def palette(tones: Array) -> Floats:
    """Return the smoothed share of (n, 3) tones in each bin."""
    counts = np.bincount(_bins(tones), minlength=int(np.prod(BINS))).reshape(BINS).astype(np.float32)
    smooth: Floats = gaussian_filter(counts, (1.2, 0.7, 0.7), truncate=3).ravel()
    return smooth / max(float(smooth.sum()), 1e-9)


def likeness(first: Floats, second: Floats) -> float:
    """Return the Bhattacharyya coefficient: 1 for equal palettes, 0 for disjoint ones."""
    return float(np.sqrt(first * second).sum())


def log_odds(own: Floats, others: Floats) -> Floats:
    """Return for each bin how much likelier it is on the object than on the others.

    What was taken for the others may include the object itself, carried about. That share is taken out.
    """
    typical = own > 0.1 * own.max()
    carried = min(0.6, float(np.median(others[typical] / own[typical])))
    rest = np.maximum(others - carried * own, 0.1 * others) / (1 - carried)
    return np.asarray(np.clip(np.log((own + 0.1 * _FLOOR) / (rest + _FLOOR)), -4, 4), np.float32)


@compiled
def tone_bin(tone: Array) -> int:
    return int((tone[0] // 16 * BINS[1] + tone[1] // 5) * BINS[2] + tone[2] // 5)


@compiled
def _bins(tones: Array) -> Array:
    bins = np.empty(len(tones), np.int64)
    for k in range(len(tones)):
        bins[k] = tone_bin(tones[k])
    return bins


def look_up(table: Floats, tones: Array) -> Floats:
    """Return a table's value for each of (n, 3) tones."""
    return np.asarray(table[_bins(tones)])


def could_be_skin(tones: Array) -> Mask:
    """Return which of (n, 3) tones have a hue that skin can have, from the palest to the darkest."""
    red, yellow = tones[:, 1].astype(int) - 128, tones[:, 2].astype(int) - 128
    return np.asarray((red > 6) & (red < 55) & (yellow > -6) & (yellow < 50))


class Complexion:
    """The colours of the people in a recording, and of their skin."""

    def __init__(self, worn: Array) -> None:
        self._worn = palette(worn)
        bare = worn[could_be_skin(worn)]
        self.is_known = len(bare) > 200
        self._skin = palette(bare)

    def is_skin(self, tones: Array) -> Mask:
        """Return which of (n, 3) tones could be their skin; with none known, anybody's."""
        return (
            look_up(self._skin, tones) > 0.015 * self._skin.max() if self.is_known else could_be_skin(tones)
        )

    def worn_share(self, tones: Array) -> float:
        """Return the share of (n, 3) tones that are not much rarer on the people than among themselves."""
        return float(np.mean(look_up(self._worn, tones) > 0.1 * look_up(palette(tones), tones)))

    def skin_share(self, tones: Array) -> float:
        return float(self.is_skin(tones).mean()) if len(tones) else 0.0
