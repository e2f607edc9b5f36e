"""What is known before any video: what each category of thing affords, and what measurements add to that."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from affkg.categories import default_vocabulary
from affkg.kg.predict.examples import Attributes, Floats

_TABLE = Path(__file__).with_name("prior.txt")
_RARE = 0.02
"""The probability of an affordance that neither the table nor its size gives a category."""
_BY_SIZE = {
    "holdable": ((0.45, 0.7, 1.0), (0.97, 0.5, 0.05)),
    "throwable": ((0.2, 0.35, 0.6), (0.6, 0.3, _RARE)),
    "containable": ((0.15, 0.35, 0.6), (0.95, 0.55, 0.05)),
    "coverable": ((0.2, 0.5, 1.0), (0.8, 0.45, 0.1)),
    "supportable": ((0.6, 1.2), (0.97, 0.3)),
    "pushable": ((0.6, 1.2), (0.9, 0.25)),
    "pullable": ((0.6, 1.2), (0.85, 0.2)),
}
"""Usual longest sides in metres, and the probability at each. It is linear between them."""

_HOLLOW, _LEVEL_TOP, _BALL = (0.1, 0.3, 0.6), (0.15, 0.4, 0.7), (0.4, 0.7)
_LOG_RATIOS: dict[str, dict[str, tuple[Sequence[float], Sequence[float]]]] = {
    # A full cup is not hollow, so a low reading says less than a high one.
    "can-contain": {"hollowness": (_HOLLOW, (-1.0, 0, 3.0))},
    "can-receive-pour": {"hollowness": (_HOLLOW, (-1.0, 0, 2.5))},
    "stirrable": {"hollowness": (_HOLLOW, (-1.0, 0, 1.5))},
    "pourable": {"hollowness": (_HOLLOW, (0, 0, 1.0)), "length": ((0.4, 0.8), (0, -3.0))},
    "drinkable": {"length": ((0.25, 0.45), (0, -3.0))},
    "can-support": {"top_flatness": (_LEVEL_TOP, (-1.0, 0, 2.0)), "hollowness": (_HOLLOW, (0, 0, -1.0))},
    "rollable": {"sphericity": (_BALL, (0, 1.5)), "planarity": ((0.6, 0.85), (0, -1.5))},
    "sittable": {"length": ((0.15, 0.3), (-4.0, 0))},
    "kickable": {"length": ((0.03, 0.1), (-2.0, 0))},
    "holdable": {"length": ((0.1, 0.3, 0.6, 1.2), (1.5, 0.5, 0, -2.0))},
    "containable": {"length": ((0.1, 0.3, 0.8), (1.0, 0, -2.0))},
    "throwable": {"length": ((0.3, 0.8), (0, -2.0))},
}
"""Values of a measured attribute, and at each the log of how much likelier it is with the affordance."""
ATTRIBUTES = {"category", *(name for measures in _LOG_RATIOS.values() for name in measures)}
"""Those that the prior goes by."""


def category_names() -> list[str]:
    """Return the categories, in the order of every array's axis of them."""
    return list(default_vocabulary().names)


def affordance_names() -> list[str]:
    """Return the affordances that the prior knows."""
    return sorted(_table())


def rates(affordance: str) -> Floats:
    """Return the probability that a thing of each category has an affordance."""
    return _table()[affordance]


def category_shares(objects: Sequence[Attributes]) -> Floats:
    """Return (objects, categories): each category's probability, given the object's image embedding.

    An object with no embedding has the `category` that it states. Failing that, its row is zero.
    """
    vocabulary, columns = default_vocabulary(), {name: n for n, name in enumerate(category_names())}
    shares = np.zeros((len(objects), len(columns)))
    for row, values in zip(shares, objects, strict=True):
        sides = [side for name in ("length", "height") if isinstance(side := values.get(name), float)]
        if (embedding := values.get("image_embedding")) is not None:
            row[:] = vocabulary.probabilities(np.asarray(embedding, np.float32), max(sides, default=None))
        elif isinstance(category := values.get("category"), str) and category in columns:
            row[columns[category]] = 1
    return shares


def measured_log_ratios(affordance: str, objects: Sequence[Attributes]) -> Floats:
    """Return what each object's measurements add to its log odds of an affordance."""
    added = np.zeros(len(objects))
    for name, curve in _LOG_RATIOS.get(affordance, {}).items():
        measured = [value if isinstance(value := values.get(name), float) else np.nan for values in objects]
        added += np.nan_to_num(np.interp(measured, *curve))
    return added


@cache
def _table() -> dict[str, Floats]:
    names, sizes_m = category_names(), [term.length_m or np.nan for term in default_vocabulary().terms]
    table = {name: np.nan_to_num(np.interp(sizes_m, *curve), nan=_RARE) for name, curve in _BY_SIZE.items()}
    for line in _TABLE.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            head, categories = line.split(": ")
            affordances, rate = head.rsplit(" ", 1)
            rows = [names.index(category) for category in categories.split(", ")]
            for affordance in affordances.split(", "):
                table.setdefault(affordance, np.full(len(names), _RARE))[rows] = float(rate)
    return table
