"""Tables of boxes: MOTChallenge's columns, or any order under a header."""

import csv
import re
from collections.abc import Iterator, Sequence

from affkg.errors import InputError
from affkg.ingest.perception.supplied.boxes import Detection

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
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
_HELP = "Write rows of frame,id,left,top,width,height, or name the columns in a header."


def parse_mot(lines: Sequence[str]) -> list[Detection]:
    """Return the boxes, with frames numbered as in the file."""
    detections: list[Detection] = []
    columns, heading = None, None
    for line, cells in _rows(lines):
        if sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) < 3:
            if found := _header(cells):
                columns = found
            elif detections and not cells[0].startswith("#") and any(_NUMBER.fullmatch(c) for c in cells[:2]):
                raise InputError(f"line {line} is not a whole row. {_HELP}")
            elif sum(map(bool, cells)) >= 6 and not cells[0].startswith("#") and not detections:
                heading = line
        elif not cells[0].startswith("#"):
            if heading and not columns:
                raise InputError(f"the header on line {heading} does not name a frame and a box. {_HELP}")
            try:
                detections.append(_detection(cells, columns or _MOT))
            except ValueError as error:
                raise InputError(f"line {line}: {error}. {_HELP}") from error
    return detections


def _rows(lines: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield each line that is not blank. The separator is the one in the lines with most numbers."""
    sample = max(lines[:100], key=lambda line: len(re.findall(r"\d+", line[:1000])), default="")
    separator = next((mark for mark in "\t;|," if sample.count(mark) >= 4), " ")
    for number, line in enumerate(lines, 1):
        text = line.strip().replace("\t", " ") if separator == " " else line
        try:
            cells = [
                cell.strip() for cell in next(csv.reader([text], delimiter=separator, skipinitialspace=True))
            ]
        except csv.Error as error:
            raise InputError(f"line {number} cannot be read ({error}). {_HELP}") from error
        if any(cells):
            yield number, cells


def _header(cells: Sequence[str]) -> dict[str, int] | None:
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
    row = {column: cells[at] for column, at in columns.items() if at < len(cells)}

    def number(column: str) -> float:
        text = row.get(column, "")
        if not _NUMBER.fullmatch(text) or not abs(value := float(text.replace(",", "."))) < 1e15:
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
    if track and _NUMBER.fullmatch(track):
        track = None if number("id") < 0 else f"{number('id'):.15g}"
    if columns is _MOT and row.get("score") and not _NUMBER.fullmatch(row["score"]):
        row["class"] = row.pop("score")
    name = row.get("name") or row.get("class", "")
    score = number("score") if row.get("score") else 1.0
    class_number = None
    if _NUMBER.fullmatch(name):
        value, name = float(name.replace(",", ".")), ""
        class_number = int(value) if value >= 0 and value.is_integer() else None
    box = x0, y0, x1, y1
    return Detection(int(number("frame")), track, box, name, 1.0 if score == -1 else score, class_number)
