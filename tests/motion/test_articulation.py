"""Strokes, and telling a hinged thing that opens from one that is only hidden or toppled."""

from itertools import pairwise

import numpy as np
import pytest

from affkg.ingest.motion.articulation import has_leaf
from affkg.ingest.motion.strokes import turning_points


def sheet(corner, along, across):
    shares = np.random.default_rng(0).random((120, 2))
    return corner + shares @ np.array([along, across], float)


BASE, LID = sheet((0, 0, 0), (0.3, 0, 0), (0, 0.2, 0)), sheet((0, 0.2, 0), (0.3, 0, 0), (0, 0.05, 0.2))
FRONT = sheet((0, 0, 0), (0.3, 0, 0), (0, 0, 0.2))
TOP = sheet((0, 0, 0.2), (0.3, 0, 0), (0, 0.2, 0))
DOOR = sheet((0, 0, 0), (0, -0.3, 0), (0, 0, 0.2))


@pytest.mark.parametrize(
    ("opened", "shut", "expected"),
    [
        ([BASE, LID], [BASE], True),
        ([TOP, FRONT, DOOR], [TOP, FRONT], True),
        ([LID], [BASE], False),  # toppled
        ([FRONT], [FRONT[FRONT[:, 2] < 0.1]], False),  # its upper half is hidden
        ([BASE], [BASE[BASE[:, 1] < 0.08]], False),  # so is a cloth's far half
        ([TOP, FRONT], [FRONT[FRONT[:, 2] < 0.12]], False),
        ([BASE, LID + np.array([0, 0, 0.3])], [BASE + 0.5], False),  # moved
    ],
)
def test_a_leaf_stands_out_only_from_what_is_open(opened, shut, expected):
    assert has_leaf(np.vstack(opened), np.vstack(shut), noise_m=0.003) is expected


@pytest.mark.parametrize("seed", range(20))
def test_strokes_alternate_and_hide_no_larger_swing(seed):
    values = np.random.default_rng(seed).normal(size=200).cumsum()
    turns = turning_points(values, 4)
    strokes = np.diff(values[turns])
    assert (np.abs(strokes) > 4).all()
    assert (strokes[1:] * strokes[:-1] < 0).all()
    for (first, last), sign in zip(pairwise(turns), np.sign(strokes), strict=True):
        rising = sign * values[first : last + 1]
        assert (np.maximum.accumulate(rising) - rising).max() <= 4
