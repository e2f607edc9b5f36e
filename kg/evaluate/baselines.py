"""Other ways to cluster distinct shapes. Each returns a cluster number for every shape."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist

from affkg.kg import allen
from affkg.kg.learn.hierarchy import flat_clusters, hierarchy
from affkg.kg.learn.model import train
from affkg.kg.learn.options import PRESETS
from affkg.kg.shapes import Shape

SET_EDIT_CUT = 1.0
_WEIGHT = 0.5
"""The paper's c_spat and k_spat, and hence its c_temp and k_temp too."""


def cluster_with_preset(
    shapes: Sequence[Shape], counts: Sequence[int], preset: str, seed: int = 0
) -> list[int]:
    """Cluster as `affkg learn` would with a preset, storing nothing."""
    tree, _ = hierarchy(train(shapes, counts, preset, seed).vectors, counts, PRESETS[preset].cut)
    return flat_clusters(tree)


def set_edit_distances(shapes: Sequence[Shape]) -> NDArray[np.float64]:
    """Return sED (Toumpa and Cohn, equations 2 and 3) for every pair, in the order of scipy's `pdist`."""
    vertices = [_vertices(shape.static) for shape in shapes]
    names = sorted({name for counts in vertices for name in counts})
    return np.asarray(_WEIGHT * pdist([[counts[name] for name in names] for counts in vertices], "cityblock"))


def average_linkage(distances: NDArray[np.float64], cut: float) -> list[int]:
    """Cluster by the distances of every pair, in the order of scipy's `pdist`."""
    return list(fcluster(linkage(distances, "average"), cut, "distance").tolist()) if len(distances) else [0]


def _vertices(shape: Shape) -> Counter[tuple[str, str]]:
    """Count the spatial and temporal vertices by calculus and label. Inverses are labels of their own."""
    relations = [node for strand in shape.strands for node in strand.relations]
    vertices = Counter(
        (node.calculus, f"{node.relation}({node.subject},{node.object})") for node in relations
    )
    for subject, name, target in allen.relate([node[:2] for node in relations]):
        with_body = "RCC2" in (relations[subject].calculus, relations[target].calculus)
        vertices["RCC2" if with_body else "DiSR", name] += 1
    return vertices
