"""The name and the colour under which each entity of an activity is shown."""

import colorsys
import re
from typing import NamedTuple

from affkg.activity import Activity, Kind

Color = tuple[int, int, int]
"""Red, green and blue, from 0 to 255."""


class LegendEntry(NamedTuple):
    """How one entity is shown."""

    label: int
    """Its value in label images: its place among the activity's entities, from 1."""
    name: str
    kind: Kind
    color: Color


def shown_name(name: str, category: str | None) -> str:
    """Return an entity's category if perception only numbered it, and else its name."""
    return category if category and re.fullmatch(r"object-[0-9]+", name) else name


def legend(activity: Activity) -> dict[str, LegendEntry]:
    """Return an entry for each entity, by id."""
    names = {id_: stated.name for id_, stated in (activity.labels or {}).items()}
    return {
        entity.id: LegendEntry(
            place + 1,
            shown_name(names.get(entity.id) or entity.id, entity.category),
            entity.kind,
            _color(place),
        )
        for place, entity in enumerate(activity.entities)
    }


def _color(number: int) -> Color:
    """Step round the hues by the golden ratio, so that neighbours in the list differ most."""
    red, green, blue = (round(255 * value) for value in colorsys.hsv_to_rgb(number * 0.618 % 1, 0.7, 1))
    return red, green, blue
