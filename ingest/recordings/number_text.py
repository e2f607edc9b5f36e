"""Numbers in a text file as people and spreadsheets write them."""

import re
from itertools import pairwise

_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
_SEPARATORS = re.compile(r"""[\s,;|:=\[\]()"']+""")
_ASSIGNMENT = re.compile(r"^\s*[A-Za-z_][\w.]*\s*[:=]?\s*(?:[\w.]*array)?\(?(?=\[)")
_NAMES = {
    "fx",
    "fy",
    "cx",
    "cy",
    "ppx",
    "ppy",
    "width",
    "height",
    "k1",
    "k2",
    "k3",
    "p1",
    "p2",
    "fps",
    "depth_scale",
}


def labelled_numbers(text: str) -> dict[str, float | list[float]]:
    """Return numbers under the camera's names that stand before or above them; the rest under `""`.

    Comments and lines of other words, such as a title, are passed over.
    """
    named: dict[str, float] = {}
    loose: list[float] = []
    header: list[str] = []
    for line in text.replace("\N{MINUS SIGN}", "-").splitlines():
        cells = _cells(_ASSIGNMENT.sub("", line.partition("#")[0]))
        numbers = [float(cell) for cell in cells if _NUMBER.fullmatch(cell)]
        if header and len(cells) == len(header) and numbers:
            pairs = list(zip(header, cells, strict=True))
        elif len(numbers) == len(cells):
            loose += numbers
            continue
        elif not numbers:
            header = cells if _NAMES.intersection(cells) else header
            continue
        else:
            pairs = list(pairwise(cells))
        for name, cell in pairs:
            if (
                name in _NAMES
                and _NUMBER.fullmatch(cell)
                and named.setdefault(name, float(cell)) != float(cell)
            ):
                return {}  # several cameras
    return {**named, "": loose}


def _cells(line: str) -> list[str]:
    """A comma is a decimal mark where something else separates the numbers and none has a point."""
    line = re.sub(r'"(-?\d+),(\d+)"', r"\1.\2", line.strip().lower())
    if "." not in line and re.search(r"[;\t=:]|\d +[-\d]", line) and not re.search(r",\d+,", line):
        line = re.sub(r"(?<=\d),(?=\d)", ".", line)
    return [cell for cell in _SEPARATORS.split(line) if cell]
