"""Table 3: the Depth-informed Spatial Relations, from boxes and depth ranges."""

from typing import NamedTuple, get_args

import numpy as np

from affkg.activity import Convexity
from affkg.ingest.geometry.arrays import Floats, Mask
from affkg.ingest.geometry.regions import bounding_box
from affkg.ingest.relations.pairs import Rows
from affkg.ingest.relations.paper.convexity import convexity_depth, depth_range, object_convexity
from affkg.ingest.relations.rcc import Booleans, Codes, on, overlaps, part

DISR = ("NI", "Adj", "Sup", "Supi", "Cont", "Conti")
TYPES: tuple[Convexity, ...] = get_args(Convexity)
ROW_LENGTH = 9
"""The length of a row that `measure` returns."""


class DepthBox(NamedTuple):
    """An object in each of some frames. Without depth, all but its box is NaN."""

    box: Floats
    dmin: Floats
    dmax: Floats
    dcmin: Floats
    dcmax: Floats
    type: Floats
    """An index into `TYPES`."""

    @classmethod
    def of(cls, rows: Rows) -> DepthBox:
        """Name the columns of rows that `measure` returned."""
        return cls(rows[:, :4], *rows[:, 4:].T)

    def is_a(self, convexity: Convexity) -> Booleans:
        return np.asarray(self.type == TYPES.index(convexity))


def measure(depth: Floats, mask: Mask) -> tuple[float, ...]:
    """Return an object's row for one frame, in the order of `DepthBox`."""
    x0, y0, x1, y1 = box = bounding_box(mask)
    depth, mask = depth[y0:y1, x0:x1], mask[y0:y1, x0:x1]
    if not (limits := depth_range(depth, mask)):
        return *box, *[np.nan] * (ROW_LENGTH - len(box))
    convexity = object_convexity(depth, mask, *limits)
    return *box, *limits, *convexity_depth(convexity, *limits), TYPES.index(convexity)


def dpo(a: DepthBox, b: DepthBox) -> Booleans:
    """Depth overlap. A range that lies within the other counts, which the printed formula leaves out."""
    return (a.dmax >= b.dmin) & (b.dmax >= a.dmin)


def dpp(a: DepthBox, b: DepthBox) -> Booleans:
    """Depth proper part: `a` is within the depths of `b`'s concavity."""
    return (a.dmax > b.dcmin) & (a.dmax <= b.dcmax) & (a.dmin >= b.dcmin) & (a.dmin < b.dcmax)


def contains(a: DepthBox, b: DepthBox) -> Booleans:
    """Cont: `a` is concave, and `b` is within its box and its concavity."""
    return part(b.box, a.box) & a.is_a("concave") & dpp(b, a)


def disr(first: Rows, second: Rows) -> Codes:
    """Return indices into `DISR`, one for each pair of rows.

    Boxes that share no area never interact, as section 5.1 says. Where the table allows several relations,
    `Cont` comes first, then support by `On`, then support by a surface; of two surfaces, the longer in depth.
    """
    a, b = DepthBox.of(first), DepthBox.of(second)
    meet = overlaps(a.box, b.box) & dpo(a, b)
    a_bears, b_bears = meet & a.is_a("surface"), meet & b.is_a("surface")
    cases = [
        ("Cont", contains(a, b)),
        ("Conti", contains(b, a)),
        ("Sup", on(b.box, a.box)),
        ("Supi", on(a.box, b.box)),
        ("Sup", a_bears & ~(b_bears & (b.dmax - b.dmin > a.dmax - a.dmin))),
        ("Supi", b_bears),
        ("Adj", meet),
    ]
    return np.select([holds for _, holds in cases], [DISR.index(name) for name, _ in cases]).astype(np.int8)
