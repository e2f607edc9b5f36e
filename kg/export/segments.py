"""The rows of a query as ranges of frames in stored videos."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

from affkg.activity import Video
from affkg.errors import InputError, suggestion
from affkg.kg.database.graph import Graph, statement
from affkg.kg.export.selection import frame_timing

QueryRow = Mapping[str, Any]

_TIME_COLUMNS = (
    ("start_frame", "end_frame"),
    ("start_s", "end_s"),
    ("from_s", "to_s"),
    ("frame", "frame"),
    ("time_s", "time_s"),
)
"""The columns that may hold a row's two ends. The first pair that has numbers counts."""
_OPEN_END = "to_s"
"""Null in this column, as the query `videos` gives it, is the end of the video."""
_NODE_COLUMNS = ("id", "graphlet")
"""Columns whose node tells which video is meant, among several of one name."""


class FoundSegment(NamedTuple):
    """The frames that one row is about, both ends included."""

    video: str
    """Its id."""
    start_frame: int
    end_frame: int
    row: QueryRow


def find_segments(graph: Graph, rows: Sequence[QueryRow], margin_s: float = 0) -> list[FoundSegment]:
    """Return a segment for each row that has times, longer by `margin_s` at both ends.

    Raises `InputError` if no row has, or if a row's video or times are not in the graph.
    """
    timed = [(row, flat, columns) for row in rows if (columns := _time_columns(flat := _with_node(row)))]
    if not timed:
        raise InputError(
            "None of the rows has times, so they name no frames. Take a query that returns a video with "
            "start_s and end_s, start_frame and end_frame, or time_s."
        )
    videos = _video_ids(graph, [flat for _, flat, _ in timed])
    stored = graph.cypher(statement("timing", __package__), {"videos": sorted(set(videos))})
    timings = {row["id"]: frame_timing(row).model_copy(update={"name": row["name"]}) for row in stored}
    return [
        FoundSegment(video, *_frames(timings[video], flat, columns, margin_s), row)
        for video, (row, flat, columns) in zip(videos, timed, strict=True)
    ]


def _with_node(row: QueryRow) -> QueryRow:
    """Return a row that has no times with the properties of the first node in it that has, such as a step."""
    nodes = (value for value in row.values() if isinstance(value, Mapping) and _time_columns(value))
    return row if _time_columns(row) else {**next(nodes, {}), **row}


def _time_columns(row: QueryRow) -> tuple[str, str] | None:
    known = {key for key, value in row.items() if value is not None or key == _OPEN_END}
    return next((pair for pair in _TIME_COLUMNS if known.issuperset(pair)), None)


def _video_ids(graph: Graph, rows: Sequence[QueryRow]) -> list[str]:
    """Return the id of each row's video."""
    known = defaultdict[str, list[str]](list)
    for video in graph.cypher(statement("videos", __package__), {"videos": None}):
        known[video["name"]].append(video["id"])
        known[video["id"]] = [video["id"]]
    nodes = {row[key] for row in rows for key in _NODE_COLUMNS if isinstance(row.get(key), str)}
    owned = graph.cypher(statement("videos_of_nodes", __package__), {"ids": sorted(nodes)})
    owners = {id_: id_ for id_ in nodes if known.get(id_) == [id_]} | {
        row["id"]: row["video"] for row in owned
    }
    return [_video_id(row, known, owners) for row in rows]


def _video_id(row: QueryRow, known: Mapping[str, list[str]], owners: Mapping[str, str]) -> str:
    """`known` has the ids of the videos with each name or id, and `owners` the video of each node."""
    stated = row.get("video_id") or row.get("video")
    name = stated.get("id") if isinstance(stated, Mapping) else stated
    hinted = [
        owners[row[key]] for key in _NODE_COLUMNS if isinstance(row.get(key), str) and row[key] in owners
    ]
    if name is None and not hinted:
        raise InputError(
            "A row does not say which video it is of. Have the query return `video.id AS video_id`."
        )
    candidates = hinted[:1] if name is None else known.get(str(name), [])
    if not candidates:
        near = suggestion(str(name), known)
        raise InputError(f"No video has the name or id {name!r:.80}{near}. `affkg query videos` lists them.")
    if len(chosen := [video for video in hinted if video in candidates][:1] or candidates) > 1:
        raise InputError(
            f"{len(chosen)} videos are named {name!r}. Have the query return `video.id AS video_id`."
        )
    return chosen[0]


def _frames(video: Video, row: QueryRow, columns: tuple[str, str], margin_s: float) -> tuple[int, int]:
    """Return the frames nearest to a row's ends. What reaches beyond the video is cut off."""
    last = video.frames - 1
    start, end = (video.seconds(last) if row[key] is None else row[key] for key in columns)
    stated = ", ".join(dict.fromkeys(f"{key} {row[key]!r:.40}" for key in columns))
    if not all(isinstance(value, Real) and math.isfinite(value) for value in (start, end)) or end < start:
        raise InputError(f"A row has {stated}. Give numbers, with the start not after the end.")
    in_seconds = columns[0].endswith("_s")
    if end < 0 or start > (video.seconds(last) + 1 / video.fps if in_seconds else last):
        raise InputError(
            f"A row has {stated}, but {video.name!r} has frames 0 to {last}, or {video.seconds(last):.1f} s. "
            "Count times from the video's first frame."
        )
    if in_seconds:
        start, end = _nearest_frame(video, start), _nearest_frame(video, end)
    first, final = (min(max(round(frame), 0), last) for frame in (start, end))
    if margin_s:
        first = _nearest_frame(video, video.seconds(first) - margin_s)
        final = _nearest_frame(video, video.seconds(final) + margin_s)
    return first, final


def _nearest_frame(video: Video, seconds: float) -> int:
    after = bisect_left(range(video.frames - 1), seconds, key=video.seconds)
    return min((after, max(after - 1, 0)), key=lambda frame: abs(video.seconds(frame) - seconds))
