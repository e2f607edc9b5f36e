"""The motion vocabulary: the kinds of stroke in the stored shapes, found by clustering their measures."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from affkg.kg.learn.inference import Vectors
from affkg.kg.strokes import STROKE_KINDS, Stroke

WORD_RADIUS = 0.9
"""Groups of strokes that are this far apart on average, in the units of `_SCALES`, are different words."""
MOST_WORDS = 64
_MOST_STROKES = 2000
"""Linkage takes quadratic memory, so it sees only an even sample of this size."""
_SCALES = np.array([1.5, 1.5, 1.5, 1.5, 0.5, 0.5])
"""Of a stroke's measures. Another direction makes another word; twice the size or the pace does not."""
_KIND_SCALE = 3
"""Keeps the kinds of stroke further apart than any measure does."""


@dataclass(frozen=True)
class MotionVocabulary:
    """Each word is a typical stroke."""

    centres: Vectors
    """(words, kinds + measures)."""

    @classmethod
    def train(cls, strokes: Iterable[Stroke]) -> Self:
        """Cluster strokes by average linkage. Their order does not matter."""
        from scipy.cluster.hierarchy import fcluster, linkage

        width = len(STROKE_KINDS) + len(_SCALES)
        points = np.unique(np.reshape([_point(stroke) for stroke in strokes], (-1, width)), axis=0)
        points = points[:: len(points) // _MOST_STROKES + 1].astype(np.float32)
        if len(points) < 2:
            return cls(points)
        tree = linkage(points, "average")
        words = fcluster(tree, WORD_RADIUS, "distance")
        if words.max() > MOST_WORDS:
            words = fcluster(tree, MOST_WORDS, "maxclust")
        return cls(np.array([points[words == word].mean(axis=0) for word in np.unique(words)]))

    def word(self, stroke: Stroke | None) -> int | None:
        """Return the number of the nearest word, or None for no stroke or one that is unlike them all."""
        if stroke is None or not len(self.centres):
            return None
        distances = np.linalg.norm(self.centres - _point(stroke), axis=1)
        return int(distances.argmin()) if distances.min() <= WORD_RADIUS else None


def _point(stroke: Stroke) -> list[float]:
    return [*(_KIND_SCALE * (stroke.kind == kind) for kind in STROKE_KINDS), *(_SCALES * stroke[2:])]
