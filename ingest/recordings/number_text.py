"""A camera's numbers in a text file, as people and spreadsheets write them."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from affkg.errors import RecordingError

_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?")
_SEPARATORS = re.compile(r"""[\s,;|:=\[\]()"']+""")
_ASSIGNMENT = re.compile(r"^[a-z_][\w.]* ?[:=]? ?(?:(?:np\.|numpy\.)?array)?\(?(?=\[)")
_COMMENT = re.compile(r"(^|\s)#.*")
_OPTIONAL = {"width", "height", "k1", "k2", "k3", "p1", "p2", "fps", "depth_scale"}
_MOST_WORDS = 200
_NAMES = {"fx", "fy", "cx", "cy", "ppx", "ppy", *_OPTIONAL}


def labelled_numbers(text: str) -> dict[str, float | list[float]]:
    """Return numbers under the camera's names that stand before or above them; the rest under `""`.

    Comments and lines of other words, such as a title, are passed over.
    """
    named: dict[str, float] = {}
    loose: list[float] = []
    for name, cell in _cells(text):
        if name in _OPTIONAL and not cell:
            continue
        if not _NUMBER.fullmatch(cell):
            raise RecordingError(f"Its {name} is {cell!r}, not a number. Write it plainly, like 525.5.")
        if not name:
            loose.append(float(cell))
        elif named.setdefault(name, float(cell)) != float(cell):
            raise RecordingError(f"It gives {name} twice, as for several cameras. Keep the colour camera's.")
    return {**named, "": loose}


def _cells(text: str) -> Iterator[tuple[str, str]]:
    header: list[str] = []
    delimiter = " "
    for written in unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-").lower().splitlines():
        line = _COMMENT.sub("", written).strip(" ")
        words = _words(_ASSIGNMENT.sub("", line))
        numbers = [word for word in words if _NUMBER.fullmatch(word)]
        if len(words) > _MOST_WORDS:
            raise RecordingError(f"A line holds {len(words)} values, too many for a camera.")
        if not numbers and len(_NAMES.intersection(words)) >= 4:
            delimiter = next((mark for mark in ";\t|," if mark in line), " ")
            header = _row(line, delimiter)
        elif header and numbers:
            row = _row(line, delimiter)
            if len(row) < len(header) or any(row[len(header) :]):
                raise RecordingError(
                    f"The row {line[:80]!r} does not fit its header. Give each name one number."
                )
            yield from (
                (name, cell.replace(",", "."))
                for name, cell in zip(header, row, strict=False)
                if name in _NAMES
            )
        elif numbers == words:
            yield from (("", number) for number in numbers)
        else:
            yield from (pair for pair in pairwise(words) if pair[0] in _NAMES and pair[1] in numbers)


def _row(line: str, delimiter: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error as error:
        raise RecordingError(f"A row cannot be read ({error}). Give each name one number.") from error


def _words(line: str) -> list[str]:
    """A comma is a decimal mark where something else separates the numbers and none has a point."""
    line = re.sub(r'"(-?\d+),(\d+)"', r"\1.\2", line)
    if "." not in line and re.search(r"[;\t=:]|\d +[-\d]", line) and not re.search(r",\d+,", line):
        line = re.sub(r"(?<=\d),(?=\d)", ".", line)
    return [word for word in _SEPARATORS.split(line) if word]
