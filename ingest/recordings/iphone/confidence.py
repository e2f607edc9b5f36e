"""ARKit's confidence in each pixel of LiDAR depth: 0 is low, 1 medium and 2 high."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def confident_depth(depth: NDArray[Any], confidence: NDArray[Any]) -> NDArray[Any]:
    """Return (height, width) depth with 0 where confidence is low, as in the blur between two surfaces.

    A map of another size, or one that is low everywhere, says nothing.
    """
    return (
        np.where(confidence > 0, depth, 0) if confidence.shape == depth.shape and confidence.any() else depth
    )
