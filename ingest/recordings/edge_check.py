"""Telling from their edges whether depth images are aligned to their colour images.

Where depth jumps, colour nearly always has an edge of the same direction. The depth outlines are slid and
zoomed over the colour edges. If they fit clearly better elsewhere than in place, they are not aligned.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from affkg.ingest.recordings.edges import DepthOutlines, color_edges, depth_outlines
from affkg.ingest.recordings.source import Color, Size

_WORKING_PIXELS = 192 * 144
"""Images are compared at this area at the most. Lengths in pixels below are at that size."""
_LEAST_OUTLINE_PX = 60
"""With fewer pixels of outline in an image, something in the picture fits them by chance."""
_IN_PLACE_PX = 3
"""Aligned outlines are this near their edges: sensors fatten things, and what moves lags."""
_FARTHEST_PX = 30
"""Offsets are tried up to here: 5 cm of baseline at 25 cm, for a usual lens."""
_ZOOMS = [1.04**step for step in range(-8, 14)]
"""A depth camera's view is from a quarter narrower than the colour camera's to two thirds wider."""
_NEAR_ZOOMS = (0.92, 1.0, 1.08)
"""A clear fit in place that none of these betters needs no further search."""
_CLEAR_FITS = (6.5, 0.12), (6.0, 0.2), (5.5, 0.3)
"""A fit is no chance if it has both the sigmas and the score of one of these. Unrelated images do not."""
_LEAST_MOVED = 0.2
"""The share of the outlines that a misalignment carries across their edges, and not just along them."""
_BETTER = 1.2
"""Misaligned outlines fit so many times better where they belong. Those along the offset fit either way."""


class _Fit(NamedTuple):
    """A placing of the depth outlines on the colour image: zoomed about its centre, then shifted."""

    score: float
    """0 by chance, and 1 if every outline lies on a sharp edge. Real cameras give 0.2 to 0.6."""
    sigmas: float
    """The score in standard deviations of the other shifts' scores."""
    zoom: float
    shift: complex

    @property
    def is_clear(self) -> bool:
        return any(self.sigmas >= sigmas and self.score >= score for sigmas, score in _CLEAR_FITS)


def working_size(size: Size) -> Size:
    """Return the size at which images of `size` are compared."""
    scale = min(1, math.sqrt(_WORKING_PIXELS / math.prod(size)))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def misalignment(pairs: Iterable[tuple[Color, NDArray[np.float32]]], size: Size) -> float | None:
    """Return the median pixels from depth's outlines to colour's: 0 if aligned, None if edges don't tell.

    Args:
        pairs: A few RGB images of one camera, each with its depth in metres (0 is no reading). They may come
            at any size, but all show one view.
        size: Of the colour image in whose pixels the answer is.
    """
    matcher = _Matcher(pairs, working_size(size))
    if not matcher.outlines:
        return None
    in_place = matcher.best_fit(1, _IN_PLACE_PX)
    if in_place.is_clear and in_place.score >= matcher.search(_NEAR_ZOOMS).score:
        return 0.0
    best = matcher.search(_ZOOMS)
    if not best.is_clear:
        return None
    points = np.concatenate([outlines.points for outlines in matcher.outlines])
    normals = np.concatenate([outlines.normals for outlines in matcher.outlines])
    moves = points * (best.zoom - 1) + best.shift
    moved = np.abs((moves * normals.conj()).real) > _IN_PLACE_PX + 1
    if moved.mean() < _LEAST_MOVED:
        return 0.0
    if best.score < _BETTER * in_place.score:
        return None
    return float(np.median(np.abs(moves)) * size[0] / matcher.size[0])


class _Matcher:
    """Scores placings of several pairs' depth outlines, all offsets at once, by cross-correlation."""

    def __init__(self, pairs: Iterable[tuple[Color, NDArray[np.float32]]], size: Size) -> None:
        self.size = size
        self.outlines: list[DepthOutlines] = []
        self._spectra: list[NDArray[np.complexfloating]] = []
        sides = (max(side, _FARTHEST_PX + 1) + _FARTHEST_PX for side in reversed(size))
        self._padded = [cv2.getOptimalDFTSize(side) for side in sides]  # so that no shift wraps around
        for color, depth in pairs:
            if len((outlines := depth_outlines(depth, size)).points) >= _LEAST_OUTLINE_PX:
                self.outlines.append(outlines)
                self._spectra.append(np.fft.fft2(color_edges(color, size), self._padded))

    def search(self, zooms: Sequence[float]) -> _Fit:
        """Return the best placing at any of the zooms."""
        return max((self.best_fit(zoom, _FARTHEST_PX) for zoom in zooms), key=lambda fit: fit.score)

    def best_fit(self, zoom: float, reach_px: int) -> _Fit:
        """Return the best placing at one zoom, among shifts of up to `reach_px` across and down."""
        width, height = self.size
        spectrum, shown = np.zeros(self._padded, np.complex64), 0
        for outlines, color_spectrum in zip(self.outlines, self._spectra, strict=True):
            placed = np.rint(outlines.points * zoom + complex(width - 1, height - 1) / 2)
            columns, rows = placed.real.astype(np.intp), placed.imag.astype(np.intp)
            inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
            image = np.zeros(self._padded, np.complex64)
            np.add.at(image, (rows[inside], columns[inside]), outlines.normals[inside] ** 2)
            spectrum += color_spectrum * np.fft.fft2(image).conj()
            shown += int(inside.sum())
        # Zooming in loses outlines. Dividing by only those left would favour the chance fit of a few.
        total = sum(len(outlines.points) for outlines in self.outlines)
        scores = np.fft.ifft2(spectrum).real / math.sqrt(total * max(shown, 1))
        tried, near = (np.arange(-reach, reach + 1) for reach in (_FARTHEST_PX, reach_px))
        spread, scores = scores[np.ix_(tried, tried)].std(), scores[np.ix_(near, near)]
        down, across = near[list(np.unravel_index(scores.argmax(), scores.shape))]
        score = float(scores.max())
        return _Fit(score, score / float(spread) if spread else 0, zoom, complex(across, down))
