"""Tables of boxes: MOTChallenge's columns, or any order under a header."""

import re
from collections.abc import Iterable, Iterator, Sequence

from affkg.errors import InputError
from affkg.ingest.perception.supplied.boxes import Detection
from affkg.tables import TableRow, number_text, parse_number, split_rows

_HEADINGS = {
    "frame": "frame frameid frameidx frameindex framenumber frameno framenum",
    "id": "id track trackid trackerid objectid objid instanceid",
    "left": "x left bbleft bboxleft bbx bboxx x0 x1 xmin xtl",
    "top": "y top bbtop bboxtop bby bboxy y0 y1 ymin ytl",
    "width": "w width bbwidth bboxwidth bbw bboxw",
    "height": "h height bbheight bboxheight bbh bboxh",
    "right": "right x2 xmax xbr",
    "bottom": "bottom y2 ymax ybr",
    "cx": "cx xc xcenter xcentre centerx centrex",
    "cy": "cy yc ycenter ycentre centery centrey",
    "score": "conf confidence score",
    "name": "classname categoryname label name",
    "class": "class cls category classid categoryid",
}
_COLUMNS = {word: column for column, words in _HEADINGS.items() for word in words.split()}
_MOT = {
    name: at for at, name in enumerate(("frame", "id", "left", "top", "width", "height", "score", "class"))
}
_MIN_NUMBERS = 3
"""A row with fewer numbers is a title, a header or a comment."""
_MIN_COLUMNS = 6
"""A frame, an id and a box. A line of so many words before the first row is meant as a header."""
_HELP = "Write rows of frame,id,left,top,width,height, or name the columns in a header."


def parse_mot(lines: Sequence[str]) -> list[Detection]:
    """Return the boxes, with frames numbered as in the file. Raises `InputError`."""
    try:
        return list(_detections(split_rows(lines)))
    except ValueError as error:
        raise InputError(f"{str(error).rstrip('.')}. {_HELP}") from error


def _detections(rows: Iterable[TableRow]) -> Iterator[Detection]:
    """Yield the box of each row of data. Raises `ValueError`, naming the line."""
    columns, unknown_header, has_begun = None, None, False
    for line, cells in rows:
        is_number = [number_text(cell) is not None for cell in cells]
        is_data = sum(is_number) >= _MIN_NUMBERS
        if not is_data and (found := _header(cells)):
            columns = found
        elif cells[0].startswith("#"):
            continue
        elif is_data:
            if unknown_header and not columns:
                raise ValueError(f"the header on line {unknown_header} does not name a frame and a box")
            try:
                yield _detection(cells, columns or _MOT)
            except ValueError as error:
                raise ValueError(f"line {line}: {error}") from error
            has_begun = True
        elif has_begun and any(is_number[:2]):
            raise ValueError(f"line {line} is not a whole row")
        elif not has_begun and sum(map(bool, cells)) >= _MIN_COLUMNS:
            unknown_header = line


def _header(cells: Sequence[str]) -> dict[str, int] | None:
    """Return the index of each known column, or None if the cells do not name a frame and a box."""
    words = [re.sub(r"\(.*\)|\[.*\]|[\W_]", "", cell.lower()) for cell in cells]
    if "x0" in words:
        words = [{"x1": "x2", "y1": "y2"}.get(word, word) for word in words]
    columns: dict[str, int] = {}
    for at, word in enumerate(words):
        if word in _COLUMNS:
            columns.setdefault(_COLUMNS[word], at)  # MOT's own header ends in x, y, z, which are not the box.
    if tracker := [at for at, word in enumerate(words) if _COLUMNS.get(word) == "id" and word != "id"]:
        columns["id"] = tracker[0]
    shapes = ("left top right bottom", "left top width height", "cx cy width height")
    boxed = any(set(shape.split()) <= columns.keys() for shape in shapes)
    return columns if boxed and "frame" in columns else None


def _detection(cells: Sequence[str], columns: dict[str, int]) -> Detection:
    """Return one row's box. Raises `ValueError`."""
    row = {column: cells[at] for column, at in columns.items() if at < len(cells)}

    def number(column: str) -> float:
        text = row.get(column, "")
        if (value := parse_number(text)) is None or abs(value) >= 1e15:
            raise ValueError(f"{column} is {text[:40]!r}, which is not a usable number")
        return value

    def side(start: str, middle: str, end: str, size: str) -> tuple[float, float]:
        low = number(start) if start in columns else number(middle) - number(size) / 2
        return low, number(end) if end in columns else low + number(size)

    (x0, x1), (y0, y1) = side("left", "cx", "right", "width"), side("top", "cy", "bottom", "height")
    if x1 < x0 or y1 < y0:
        raise ValueError("the box has a negative width or height")
    if not number("frame").is_integer():
        raise ValueError(f"frame {row['frame']} is not a whole number")
    track: str | None = row.get("id") or None
    if track and number_text(track):
        track = None if number("id") < 0 else f"{number('id'):.15g}"
    if columns is _MOT and row.get("score") and not number_text(row["score"]):
        row["class"] = row.pop("score")
    name = row.get("name") or row.get("class", "")
    score = number("score") if row.get("score") else 1.0
    class_number = None
    if (value := parse_number(name)) is not None:
        name, class_number = "", int(value) if value >= 0 and value.is_integer() else None
    box = x0, y0, x1, y1
    return Detection(int(number("frame")), track, box, name, 1.0 if score == -1 else score, class_number)
