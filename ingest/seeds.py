"""Objects that the user points out with one box. This module loads no heavy library."""

import re
from dataclasses import dataclass

from affkg.errors import InputError
from affkg.tables import NUMBER

_SIDE = rf"\s*({NUMBER})\s*"
_SEED = re.compile(rf"\s*(\d{{1,9}})\s*:{_SIDE},{_SIDE},{_SIDE},{_SIDE}(?:=\s*(\S.{{0,254}}?))?\s*")


@dataclass(frozen=True)
class Seed:
    """A box in one frame."""

    frame: int
    """Counted from 0."""
    box: tuple[float, float, float, float]
    """x0, y0, x1, y1 in pixels of the colour image."""
    name: str | None

    @classmethod
    def parse(cls, text: str) -> Seed:
        """Read `FRAME:X0,Y0,X1,Y1[=NAME]`. Raises `InputError`."""
        if not (found := _SEED.fullmatch(text)):
            raise InputError(
                f"--seed cannot be {text!r:.80}. Give FRAME:X0,Y0,X1,Y1 or FRAME:X0,Y0,X1,Y1=NAME, "
                "such as 0:249,199,267,233=eraser."
            )
        x0, y0, x1, y1 = map(float, found.groups()[1:5])
        if x1 <= x0 or y1 <= y0:
            raise InputError(
                f"The box of --seed {text!r:.80} ends before it starts. Give its top left corner and "
                "then its bottom right one, not a width and a height."
            )
        return cls(int(found[1]), (x0, y0, x1, y1), found[6])
