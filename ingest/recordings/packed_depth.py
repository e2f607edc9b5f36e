"""16-bit depth that is stored as a high and a low byte in two channels of an 8-bit colour picture."""

from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_CHANNELS = ("red", "green", "blue")
_SMOOTH_STEP = 64
"""Stored units. Neighbouring pixels of one surface differ by less; a colour ramp's would differ by 256."""
_LEAST_CARRIES = 8
_LEAST_CARRY_SHARE = 0.25
"""Of the places where the high byte changes by one. Unrelated channels reach 0.03; the rest are edges."""


class Packing(NamedTuple):
    """The RGB channels, 0 to 2, that hold each byte."""

    high: int
    low: int

    def unpack(self, pixels: NDArray[np.uint8]) -> NDArray[np.uint16]:
        """Return the (height, width) stored values of a (height, width, 3) RGB picture."""
        return (pixels[..., self.high].astype(np.uint16) << 8 | pixels[..., self.low]).astype(np.uint16)

    def __str__(self) -> str:
        return f"256 x {_CHANNELS[self.high]} + {_CHANNELS[self.low]}"


def find_packing(pixels: NDArray[np.uint8]) -> Packing | None:
    """Return the packing of a (height, width, 3) RGB picture, or None unless it shows exactly one.

    The third channel is constant, and on a smooth surface the low byte wraps where the high byte steps.
    """
    found = [
        Packing(high, low)
        for high, low, unused in permutations(range(3))
        if np.ptp(pixels[..., unused]) == 0 and _carries(pixels, Packing(high, low))
    ]
    return found[0] if len(found) == 1 else None


def _carries(pixels: NDArray[np.uint8], packing: Packing) -> bool:
    values = packing.unpack(pixels).astype(np.int32)
    steps = np.concatenate(
        [np.diff(values, axis=axis)[np.abs(np.diff(values >> 8, axis=axis)) == 1] for axis in (0, 1)]
    )
    carries = int((np.abs(steps) < _SMOOTH_STEP).sum())
    return carries >= max(_LEAST_CARRIES, _LEAST_CARRY_SHARE * len(steps))
