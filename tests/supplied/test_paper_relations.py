"""Cases worked from sections 5.1 and 5.2 of the activity-graph paper."""

import numpy as np
import pytest

from affkg.ingest.relations.paper.convexity import convexity_depth, depth_range
from affkg.ingest.relations.paper.table import DISR, TYPES, DepthBox, disr, dpo, dpp, measure
from affkg.ingest.relations.rcc import RCC5_ON, rcc5_on

ROWS, COLUMNS = np.indices((81, 81))
RADIUS = np.hypot(ROWS - 40, COLUMNS - 40) / 40
DISC, SQUARE = RADIUS <= 1, np.ones((81, 81), bool)
HOLLOW = 0.15 * np.sqrt((1 - (RADIUS / 0.9) ** 2).clip(0))
RAMP = 1 / (0.8 + ROWS / 200)


def row(box, dmin, dmax, convexity="convex"):
    return np.array([[*box, dmin, dmax, *convexity_depth(convexity, dmin, dmax), TYPES.index(convexity)]])


BOWL = row((100, 100, 200, 160), 1.0, 1.5, "concave")
TABLE = row((0, 100, 400, 300), 0.8, 2.0, "surface")
BLOCK = row((100, 100, 200, 160), 1.0, 1.03)


@pytest.mark.parametrize(
    ("depth", "mask", "expected"),
    [
        pytest.param(1 - HOLLOW / 5, DISC, "convex", id="a small ball"),
        pytest.param(1 + HOLLOW / 5, DISC, "convex", id="a dish too shallow for the threshold"),
        pytest.param(1 + HOLLOW, DISC, "concave", id="a bowl from above"),
        pytest.param(RAMP + HOLLOW, DISC, "concave", id="a bowl from the side"),
        pytest.param(1 + HOLLOW, DISC & (RADIUS > 0.3), "concave", id="a bowl with something in it"),
        pytest.param(1 - HOLLOW, DISC, "surface", id="a dome has no child contour"),
        pytest.param(RAMP, SQUARE, "surface", id="a table"),
        pytest.param(RAMP, RADIUS > 0.5, "surface", id="a table with something on it"),
        pytest.param(RAMP * (RADIUS > 0.5), SQUARE, "surface", id="a table with missing depth"),
        pytest.param(RAMP + 0.2 * (RADIUS < 0.1), SQUARE, "surface", id="a contour small enough to be noise"),
    ],
)
def test_algorithm_1(depth, mask, expected):
    assert TYPES[measure(depth, mask)[-1]] == expected


def test_algorithm_2_takes_the_deepest_three_fifths_of_a_concave_object():
    assert convexity_depth("concave", 1.0, 1.5) == pytest.approx((1.2, 1.5))
    assert convexity_depth("convex", 1.0, 1.5) == convexity_depth("surface", 1.0, 1.5) == (1.0, 1.5)


def test_a_depth_range_leaves_out_missing_depth_and_other_pixels():
    assert depth_range(np.array([1.0, 2.0, 0.0, 9.0]), np.array([True, True, True, False])) == (1.0, 2.0)
    assert depth_range(np.zeros(3), np.ones(3, bool)) is None


@pytest.mark.parametrize(
    ("near", "far", "overlap", "proper_part"),
    [
        (0.5, 0.9, False, False),
        (0.5, 1.0, True, False),
        (1.1, 1.3, True, False),
        (1.2, 1.5, True, True),
        (1.3, 1.4, True, True),
        (1.2, 1.2, True, False),
        (1.5, 1.5, True, False),
        (1.4, 1.6, True, False),
        (0.5, 2.0, True, False),
        (1.6, 1.7, False, False),
    ],
)
def test_dpo_and_dpp(near, far, overlap, proper_part):
    thing, bowl = DepthBox.of(row((0, 0, 1, 1), near, far)), DepthBox.of(BOWL)
    assert (dpo(thing, bowl), dpo(bowl, thing), dpp(thing, bowl)) == (overlap, overlap, proper_part)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        pytest.param(BOWL, row((120, 110, 150, 140), 1.3, 1.33), "Cont", id="in the concavity"),
        pytest.param(BOWL, row((120, 100, 150, 140), 1.3, 1.33), "Cont", id="in it, and On as well"),
        pytest.param(BOWL, row((120, 110, 150, 140), 1.05, 1.08), "Adj", id="at the near wall"),
        pytest.param(BOWL, row((120, 110, 150, 140), 0.7, 0.73), "NI", id="in front of the bowl"),
        pytest.param(BOWL, row((120, 110, 150, 140), 2.0, 2.03), "NI", id="far behind the bowl"),
        pytest.param(BOWL, row((180, 110, 220, 140), 1.3, 1.33), "Adj", id="not a part of its box"),
        pytest.param(BLOCK, row((120, 110, 150, 140), 1.01, 1.02), "Adj", id="within what is not concave"),
        pytest.param(BLOCK, row((120, 60, 150, 105), 1.0, 1.03), "Sup", id="On"),
        pytest.param(BLOCK, row((120, 60, 150, 105), 3.0, 3.03), "Sup", id="On asks nothing of depth"),
        pytest.param(BLOCK, row((90, 60, 150, 105), 1.0, 1.03), "Adj", id="overhanging is not On"),
        pytest.param(BLOCK, row((120, 150, 150, 190), 1.0, 1.03), "Adj", id="lower in the image is not On"),
        pytest.param(BLOCK, row((120, 60, 150, 100), 1.0, 1.03), "NI", id="above, with no overlap"),
        pytest.param(TABLE, BOWL, "Sup", id="a surface"),
        pytest.param(TABLE, row((50, 150, 90, 190), 1.0, 1.2, "surface"), "Sup", id="a book on the table"),
        pytest.param(TABLE, row((50, 150, 90, 190), 0.4, 0.43), "NI", id="in front of the table"),
        pytest.param(TABLE, row((500, 150, 540, 190), 1.0, 1.03), "NI", id="beside the table"),
        pytest.param(TABLE, np.array([measure(0 * RAMP, DISC)]) + 110, "NI", id="with no depth"),
    ],
)
def test_table_3(first, second, expected):
    assert DISR[disr(first, second)[0]] == expected
    assert DISR[disr(second, first)[0]] == expected + "i" * (expected in ("Sup", "Cont"))


def test_on_agrees_with_the_formula_in_which_y_points_up():
    corners = np.random.default_rng(0).integers(0, 5, (2, 3000, 4))
    first, second = np.dstack([corners[..., :2], corners[..., :2] + corners[..., 2:] + 1])

    def on(a, b):
        (xmin, ymax, xmax, ymin), (bxmin, bymax, bxmax, bymin) = a * [1, -1, 1, -1], b * [1, -1, 1, -1]
        overlap = ymin < bymax and bymin < ymax
        return overlap and ymax >= bymax and ymin >= bymin and xmax <= bxmax and xmin >= bxmin

    names = [RCC5_ON[code] for code in rcc5_on(first, second)]
    assert set(names) == set(RCC5_ON)
    for a, b, name in zip(first, second, names, strict=True):
        assert name in ("PP", "PPi", "EQ") or (name == "On", name == "Oni") == (on(a, b), on(b, a))
