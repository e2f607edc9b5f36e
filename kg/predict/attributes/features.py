"""What a classifier sees of an object: the paper's image features, depth geometry, or DINOv2's vector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from affkg.activity import Entity
from affkg.attributes import GEOMETRY
from affkg.pictures import Picture

Array = NDArray[Any]
Arrays = dict[str, Array]

SIDE = 128
_GRID_STEP_PX = 6
_KEYPOINT_PX = 3.0
"""SIFT describes a square of six times this."""
_WORDS, _TEXTONS = 128, 32
_VOCABULARY_PICTURES, _VOCABULARY_POINTS = 150, 12_000
_TEXTON_STRIDE = 7
"""Textons are learned from one pixel in so many."""
_DIRECTION_BINS = 18
_FILTER_SIGMAS_PX = (1, 2, 4)
_RESPONSE_SCALE = 0.03
"""Filter responses of grey levels from 0 to 1 are compressed above this, as in Weber's law."""


@dataclass(frozen=True, eq=False)
class Specimen:
    """A classifier's input: one object's picture, DINOv2 vector and depth geometry, where known."""

    picture: Picture | None
    appearance: Sequence[float] | None = None
    geometry: Sequence[float | None] = ()
    """In the order of `GEOMETRY`."""
    group: str = ""
    """Specimens of one group, such as one video's, are held out together."""
    image_embedding: Sequence[float] | None = None
    """SigLIP 2's vector, which answers where no classifier does."""

    @classmethod
    def of(cls, entity: Entity, group: str = "") -> Self:
        known = entity.attributes or {}
        geometry = [float(known[name].value) if name in known else None for name in GEOMETRY]
        return cls(entity.picture, entity.appearance, geometry, group, entity.image_embedding)

    def has(self, kinds: Sequence[str]) -> bool:
        """Tell whether it has all these kinds of feature."""
        with_depth = sum(value is not None for value in self.geometry) > 1
        available = {"paper": self.picture, "dinov2": self.appearance, "geometry": with_depth}
        return all(available[kind] for kind in kinds)

    def pixels(self, side: int = SIDE) -> tuple[Array, Array]:
        """Return RGB and the mask, of the picture at a size in the middle of a square of `SIDE`."""
        assert self.picture is not None
        square, margin = np.asarray(self.picture.square(side)), (SIDE - side) // 2
        around = [(margin, margin)] * 2
        return np.pad(square[..., :3], [*around, (0, 0)], "edge"), np.pad(square[..., 3] > 127, around)


def sift(color: Array, mask: Array) -> tuple[Array, Array]:
    """Return the x and y of grid points on an object, and their RootSIFT descriptors."""
    import cv2

    positions = (
        np.argwhere(mask.T[_GRID_STEP_PX // 2 :: _GRID_STEP_PX, _GRID_STEP_PX // 2 :: _GRID_STEP_PX])
        * _GRID_STEP_PX
        + _GRID_STEP_PX // 2
    )
    if not len(positions):
        return positions, np.empty((0, 128), np.float32)
    points = [cv2.KeyPoint(x, y, _KEYPOINT_PX, 0) for x, y in positions.tolist()]
    descriptors = np.asarray(cv2.SIFT.create().compute(cv2.cvtColor(color, cv2.COLOR_RGB2GRAY), points)[1])
    return positions, np.sqrt(descriptors / (descriptors.sum(axis=1, keepdims=True) + 1e-6))


def centres(points: Array, count: int) -> Array:
    """Return the centres of up to `count` clusters, the same on every run."""
    from sklearn.cluster import KMeans

    points = np.random.default_rng(0).permutation(np.unique(points, axis=0))[:_VOCABULARY_POINTS]
    if len(points) <= count:
        return points if len(points) else np.zeros((1, points.shape[1]), np.float32)
    return np.asarray(KMeans(count, n_init=1, max_iter=15, random_state=0).fit(points).cluster_centers_)


def nearest(points: Array, among: Array) -> Array:
    """Return the index of each point's nearest centre."""
    return np.asarray((np.sum(among**2, axis=1) - 2 * points @ among.T).argmin(axis=1))


def sample[Item](items: Sequence[Item], most: int) -> list[Item]:
    """Return up to `most` items, in their order."""
    return [items[at] for at in np.sort(np.random.default_rng(0).permutation(len(items))[:most])]


def visual_words(descriptors: Sequence[Array]) -> Array:
    """Return a vocabulary for SIFT descriptors."""
    return centres(np.vstack(descriptors[:: 1 + len(descriptors) // _VOCABULARY_PICTURES]), _WORDS)


def vocabularies(specimens: Sequence[Specimen]) -> Arrays:
    """Learn the visual words and the textons that the paper's features count."""
    pictures = [specimen.pixels() for specimen in sample(specimens, _VOCABULARY_PICTURES)]
    return {
        "words": visual_words([sift(*pixels)[1] for pixels in pictures]),
        "textons": centres(
            np.vstack([_filter_responses(*pixels)[::_TEXTON_STRIDE] for pixels in pictures]), _TEXTONS
        ),
    }


def blocks(specimen: Specimen, kinds: Sequence[str], vocabulary: Mapping[str, Array]) -> list[Array]:
    """Return an object's features, in blocks that are to weigh alike. NaN is a value that is not known."""
    found = []
    if "paper" in kinds:
        found += _paper_features(*specimen.pixels(), vocabulary)
    if "dinov2" in kinds:
        found.append(np.array(specimen.appearance))
    if "geometry" in kinds:
        *shares, slenderness = np.array(specimen.geometry, float)
        found += list(np.reshape([*shares, np.log(np.clip(slenderness, 0.01, 100))], (-1, 1)))
    return found


def _paper_features(color: Array, mask: Array, vocabulary: Mapping[str, Array]) -> list[Array]:
    from scipy.ndimage import prewitt
    from skimage.feature import hog

    grey = color.mean(axis=2, dtype=np.float32) / 255
    down, across = (prewitt(grey, axis=axis) for axis in (0, 1))
    # Straight edges pile up in a few directions and curved ones spread, whichever way the object is turned.
    directions = np.histogram(
        np.arctan2(down, across) % np.pi, _DIRECTION_BINS, (0, np.pi), weights=np.hypot(down, across)
    )[0]
    counts = [
        np.bincount(nearest(points, vocabulary[name]), minlength=len(vocabulary[name]))
        for name, points in (("words", sift(color, mask)[1]), ("textons", _filter_responses(color, mask)))
    ]
    counts.append(np.concatenate([np.bincount(channel // 16, minlength=16) for channel in color[mask].T]))
    counts.append(np.r_[directions, np.sort(directions)])
    return [
        *(np.sqrt(histogram / max(float(histogram.sum()), 1e-6)) for histogram in counts),
        hog(grey, 9, (32, 32), (2, 2)),
    ]


def _filter_responses(color: Array, mask: Array) -> Array:
    """Return, for the object's pixels, the slope, spot and ridge responses of Gaussians at three scales."""
    import cv2

    grey, responses = cv2.cvtColor(color, cv2.COLOR_RGB2GRAY).astype(np.float32) / 255, []
    for scale in _FILTER_SIGMAS_PX:
        smooth = cv2.GaussianBlur(grey, (0, 0), scale)
        x, y, xx, yy, xy = (
            cv2.Sobel(smooth, -1, *order)[mask] * scale ** sum(order)
            for order in ((1, 0), (0, 1), (2, 0), (0, 2), (1, 1))
        )
        responses += [np.hypot(x, y), xx + yy, np.hypot(xx - yy, 2 * xy)]
    stacked = np.stack(responses, axis=1)
    return np.asarray(np.sign(stacked) * np.log1p(np.abs(stacked) / _RESPONSE_SCALE))
