import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from affkg import context
from affkg.attributes import CELLS, JOINTS, POSE, REACH, class_name
from affkg.errors import InputError


def test_elbow_angles_and_distances_are_those_of_a_drawn_arm():
    joints = {"head": (0, 0), "left_shoulder": (3, 4), "left_elbow": (3, 8), "left_hand": (6, 8)}
    assert context.pose(joints) == pytest.approx(
        {
            "head_to_left_shoulder": 5,
            "head_to_left_elbow": math.sqrt(73),
            "head_to_left_hand": 10,
            "left_elbow_angle": 90,
        }
    )
    assert context.reach((6, 10), joints)["distance_to_left_hand"] == 2
    assert context.pose(dict.fromkeys(["left_shoulder", "left_elbow", "left_hand"], (1, 1))) == {}


@pytest.mark.parametrize("seed", range(5))
def test_pose_and_reach_are_the_same_from_any_viewpoint(seed):
    random = np.random.default_rng(seed)
    points = random.normal(size=(10, 3))
    measures = []
    for place, *positions in (points, Rotation.random(rng=random).apply(points) + random.normal(size=3)):
        joints = dict(zip(JOINTS, positions, strict=True))
        measures.append(context.pose(joints) | context.reach(place, joints))
    assert set(measures[0]) == {*POSE, *REACH}
    assert measures[0] == pytest.approx(measures[1])


def test_the_nine_cells_lie_around_the_box():
    cells = [[context.cell((10, 10, 20, 20), (x, y, x + 2, y + 2)) for x in (0, 14, 30)] for y in (0, 14, 30)]
    assert cells == [list(row) for row in CELLS]


def test_the_nearest_neighbour_is_compared_and_the_nearby_are_counted():
    others = [(900, 0, 930, 40), (70, 0, 130, 40), (0, -130, 30, -90), (5, 5, 5, 5)]
    assert context.surroundings((0, 0, 30, 40), others) == pytest.approx(
        {
            "neighbours": 2,
            "neighbour_distance": 1.7,
            "neighbour_aspect_ratio": 2,
            "neighbour_size_ratio": math.sqrt(2),
            "neighbour_location": "right",
        }
    )
    assert context.surroundings((0, 0, 30, 40), []) == {"neighbours": 0}


def test_class_names_ignore_case_and_refuse_slips():
    assert [class_name("material", text) for text in (" Metal ", "wood")] == ["metal", "wood"]
    assert class_name("shape", "3D-boxy") == "boxy"
    with pytest.raises(InputError, match="'plastic'"):
        class_name("material", "plastik")
