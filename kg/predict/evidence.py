"""From what is measured of an object to the attributes that the model reads."""

from array import array
from collections.abc import Mapping
from typing import Any

from affkg.attributes import LEARNED, MEASURED, POSE, REACH
from affkg.kg.predict.examples import Value

PROPERTIES = (*MEASURED, *LEARNED, "convexity", "size", "appearance", "category", "image_embedding")
"""What is read of an entity."""
VECTORS = {"pose": POSE, "reach": REACH}
"""The measures that are classified together, as the paper does."""
PICTURE_ATTRIBUTES = {*PROPERTIES, *VECTORS, "length", "width"}
"""The attributes that a picture can give."""
_REACH_M = 0.3
"""From a hand to the centre of an object that it may be using."""


def bundle_joint_measures(values: Mapping[str, Any]) -> dict[str, Value | None]:
    """Return attributes in which the joints' measures are two vectors, `pose` and `reach`."""
    attributes = dict(values)
    for name, members in VECTORS.items():
        vector = [attributes.pop(member, None) for member in members]
        if any(value is not None for value in vector):
            attributes[name] = vector
    return attributes


def evidence(properties: Mapping[str, Any]) -> dict[str, Value | None]:
    """Return the attributes of an entity that has these properties.

    A person counts only if a hand is at the object. Otherwise the model would learn that whatever
    nobody is using affords nothing.
    """
    values = {name: value for name in PROPERTIES if (value := properties.get(name)) is not None}
    if "appearance" in values:  # a quarter of a list's memory, which counts in an archive
        values["appearance"] = array("d", values["appearance"])
    if "image_embedding" in values:
        values["image_embedding"] = array("f", values["image_embedding"])
    if size := values.pop("size", None):
        values = {"length": size[0], "width": size[1], "height": size[2]} | values
    if all(values.get(f"distance_to_{side}_hand", _REACH_M) >= _REACH_M for side in ("left", "right")):
        values = {name: value for name, value in values.items() if name not in (*POSE, *REACH)}
    return bundle_joint_measures(values)
