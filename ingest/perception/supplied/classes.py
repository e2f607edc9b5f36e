"""Names for numbered classes, from the list beside a file of boxes."""

from pathlib import Path

from affkg.errors import InputError
from affkg.ingest.perception.supplied.boxes import Detection
from affkg.ingest.perception.supplied.kinds import is_background
from affkg.tables import read_lines

_LIST = "labels.txt"


def with_class_names(detections: list[Detection], path: Path, first_class: int | None) -> list[Detection]:
    """Name the numbered classes of the file at `path`, if a labels.txt lies beside it.

    The list's first name has the number `first_class`: by default whichever of 0 and 1 the numbers fit.

    Raises:
        InputError: Both fit or neither does, or `first_class` is given and there is no list.
    """
    numbers = {row.class_number for row in detections if row.class_number is not None}
    file = path.with_name(_LIST)
    if not numbers:
        return detections
    if file == path or not file.is_file():
        if first_class is not None:
            raise InputError(f"--first-class needs the classes' names. Put a {_LIST} beside it, one a line.")
        return detections
    names = [line.strip() for line in "".join(read_lines(file)).strip().splitlines()]
    by_number = _numbered(names, numbers, first_class)
    return [
        row if row.class_number is None else row._replace(name=by_number[row.class_number])
        for row in detections
    ]


def _numbered(names: list[str], numbers: set[int], first_class: int | None) -> dict[int, str]:
    """Return the name of each of the numbers."""
    if first_class is None and names and is_background(names[0]):
        first_class = 0
    readings = [
        {number: names[number - first] for number in sorted(numbers)}
        for first in ((0, 1) if first_class is None else (first_class,))
        if first <= min(numbers) and max(numbers) < first + len(names)
    ]
    if not readings:
        counting = "" if first_class is None else f", counting from {first_class}"
        raise InputError(
            f"its classes are {min(numbers)} to {max(numbers)}, and {_LIST} has {len(names)} names"
            f"{counting}. List every class in order, one a line, and check --first-class."
        )
    from_zero, from_one = readings[0], readings[-1]
    for number, name in from_zero.items():
        if name != from_one[number]:
            raise InputError(
                f"it is ambiguous. Class {number} is {name[:40]!r} if {_LIST} counts from 0, as YOLO does, "
                f"and {from_one[number][:40]!r} if it counts from 1, as MOT does. "
                "Give --first-class 0 or --first-class 1."
            )
    return from_zero
