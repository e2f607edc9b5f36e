"""Objects that the user points out with one box or point. This module loads no heavy library."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from affkg.errors import InputError
from affkg.tables import NUMBER

_PAIR = rf"\s*({NUMBER})\s*,\s*({NUMBER})\s*"
_SEED = re.compile(rf"\s*(\d{{1,9}})\s*:{_PAIR}(?:,{_PAIR})?(?:=\s*(\S.{{0,254}}?))?\s*")


@dataclass(frozen=True)
class Seed:
    """A box or a point in one frame."""

    frame: int
    """Counted from 0."""
    box: tuple[float, float, float, float]
    """x0, y0, x1, y1 in pixels of the colour image. A point is a box with no width and no height."""
    name: str | None

    @classmethod
    def parse(cls, text: str) -> Seed:
        """Read `FRAME:X0,Y0,X1,Y1[=NAME]` or `FRAME:X,Y[=NAME]`. Raises `InputError`."""
        if not (found := _SEED.fullmatch(text)):
            raise InputError(
                f"--seed cannot be {text!r:.80}. Give FRAME:X0,Y0,X1,Y1 for a box or FRAME:X,Y for a point, "
                "and any =NAME, such as 0:249,199,267,233=eraser."
            )
        numbers = [float(text) for text in found.groups()[1:5] if text]
        box = cls.corners(numbers, None) if len(numbers) == 4 else cls.corners(None, numbers)
        return cls(int(found[1]), box, found[6])

    @staticmethod
    def corners(
        box: Sequence[float] | None, point: Sequence[float] | None
    ) -> tuple[float, float, float, float]:
        """Return the `box` of a seed from a box or a point. Raises `InputError` unless just one is given."""
        numbers = [*(() if box is None else box), *(() if point is None else [*point, *point])]
        if (box is None) == (point is None) or len(numbers) != 4 or not all(map(math.isfinite, numbers)):
            raise InputError("Show the object with either a box X0,Y0,X1,Y1 or a point X,Y, in pixels.")
        x0, y0, x1, y1 = map(float, numbers)
        if point is None and (x1 <= x0 or y1 <= y0):
            raise InputError(
                f"The box {x0:g},{y0:g},{x1:g},{y1:g} ends before it starts. Give its top left corner and "
                "then its bottom right one, not a width and a height."
            )
        return x0, y0, x1, y1

    @property
    def is_point(self) -> bool:
        """Whether it is a point, and not a box."""
        return self.box[:2] == self.box[2:]

    @property
    def place(self) -> str:
        """The box or the point as a user writes it."""
        return ",".join(f"{number:g}" for number in self.box[: 2 if self.is_point else 4])
