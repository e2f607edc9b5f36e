"""What kind of entity a class name stands for."""

import re

from affkg.activity import Kind

_WORDS: dict[Kind, str] = {
    "hand": "hand hands lefthand righthand lhand rhand gripper endeffector glove",
    "head": "head face",
    "body": "body person people human pedestrian man woman",
    "surface": "surface table tabletop diningtable desk counter countertop worktop workbench shelf floor",
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split()}
_QUALIFIERS = {"left", "right", "l", "r", "a", "the"}
_BACKGROUND = {"background", "bg", "ignore", "none", "void", "unlabeled", "unlabelled"}


def is_background(name: str) -> bool:
    """Say whether a class name stands for no entity."""
    return name.lower().strip("_") in _BACKGROUND


def kind_of(name: str) -> Kind:
    """Return the kind that a name's last noun says: "left hand" is a hand, and "hand towel" an object."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    words = [word for word in words if word not in _QUALIFIERS] or [""]
    return _KINDS.get("".join(words)) or _KINDS.get(words[-1], "object")
