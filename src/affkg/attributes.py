"""The attributes that an object can have. docs/graph.md describes each."""

from difflib import get_close_matches

from affkg.errors import InputError

JOINTS = (
    "head",
    "neck",
    "left_shoulder",
    "left_elbow",
    "left_hand",
    "right_shoulder",
    "right_elbow",
    "right_hand",
    "torso",
)
COLOURS = ("black", "grey", "white", "red", "orange", "brown", "yellow", "green", "blue", "purple", "pink")
CELLS = (
    ("upper-left", "above", "upper-right"),
    ("left", "centre", "right"),
    ("lower-left", "below", "lower-right"),
)
MATERIALS = ("paper", "metal", "plastic", "poly", "food", "glass", "cloth")
SHAPES = ("square", "cylindrical", "round", "boxy")

GEOMETRY = ("hollowness", "top_flatness", "roundness", "planarity", "sphericity", "slenderness")
"""What depth says of an object's form, whatever its size."""
OBJECT = ("colour", "aspect_ratio", "box_height", "height", "orientation", *GEOMETRY)
POSE = (*(f"head_to_{joint}" for joint in JOINTS[1:]), "left_elbow_angle", "right_elbow_angle")
REACH = tuple(f"distance_to_{joint}" for joint in JOINTS)
SURROUNDINGS = (
    "neighbours",
    "neighbour_distance",
    "neighbour_aspect_ratio",
    "neighbour_size_ratio",
    "neighbour_location",
)
MEASURED = (*OBJECT, *POSE, *REACH, *SURROUNDINGS)
LEARNED = ("material", "shape", "part")

CHOICES: dict[str, tuple[str, ...]] = {
    "colour": COLOURS,
    "orientation": ("vertical", "horizontal"),
    "neighbour_location": tuple(cell for row in CELLS for cell in row),
}
"""The values of the measured attributes that are words. The others are numbers."""

_USUAL = {"material": MATERIALS, "shape": SHAPES, "part": ()}
_PAPERS_SPELLING = {"3d-boxy": "boxy"}
_LONGEST_CLASS = 60


def class_name(attribute: str, text: str) -> str:
    """Return a user's word for a learned attribute's value as it is stored. It need not be a usual one.

    Raises:
        InputError: It is empty, too long, or a slip of the pen away from a usual one.
    """
    name, usual = " ".join(text.lower().split()), _USUAL[attribute]
    name = _PAPERS_SPELLING.get(name, name)
    if not 0 < len(name) <= _LONGEST_CLASS:
        raise InputError(f"The name of a {attribute} has 1 to {_LONGEST_CLASS} characters. Give another.")
    if name not in usual and (near := get_close_matches(name, usual, n=1, cutoff=0.8)):
        raise InputError(f"{text!r} is too like the {attribute} {near[0]!r}. Use that, or a distinct word.")
    return name
