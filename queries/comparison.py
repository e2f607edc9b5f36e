"""Comparing two takes of one task, by aligning their steps."""

from collections import defaultdict, deque
from itertools import product

import numpy as np
from numpy.typing import NDArray

from affkg.errors import InputError
from affkg.kg.database.graph import Graph, Row, statement
from affkg.kg.wording import is_numbered
from affkg.queries.names import unknown_name
from affkg.queries.parameters import Parameter

MOST_STEPS = 5000
"""Aligning takes memory for each pair of steps: 75 MB for two videos with this many."""
_DIFFERENT, _UNKNOWN, _ALIKE = range(3)
_SCORES = np.array([[1, 1, 1], [2, 4, 5], [3, 5, 6]], np.int8)
"""The worth of pairing two steps of one verb, by how their things compare and then how their targets do."""
_AGREEING = _SCORES[_UNKNOWN, _UNKNOWN]
_Pair = tuple[int | None, int | None]


def compare(graph: Graph, video: str, other: str) -> list[Row]:
    """Return two videos' steps side by side, in order. `change` says how each pair differs.

    It is `same`, `other object`, `other target`, `moved` (done at another point of the task), `missing` (only
    in the first video) or `extra`. Raises `InputError` unless each name or id is that of one video.
    """
    first, second = _steps(graph, video), _steps(graph, other)
    scores = _scores(first, second)
    pairs = _aligned(scores)
    moved = _moved(pairs, scores)
    rows, matched = [], set(moved.values())
    for left, right in pairs:
        if left is None and right in matched:
            continue
        if left is None or right is None:
            right = right if left is None else moved.get(left)
            change = "extra" if left is None else "missing" if right is None else "moved"
        elif scores[left, right] >= _AGREEING:
            change = "same"
        else:
            change = "other object" if scores[left, right] == _SCORES[_DIFFERENT, 0] else "other target"
        rows.append(_row(change, {} if left is None else first[left], {} if right is None else second[right]))
    return rows


def _steps(graph: Graph, video: str) -> list[Row]:
    """Return a video's steps, each with its `object` and `target` as rows."""
    found = graph.cypher(statement("read_takes", __package__), {"video": video})
    if not found:
        raise InputError(str(unknown_name(graph, [Parameter.parse("video: video")], {"video": video})))
    if len(found) > 1:
        ids = ", ".join(sorted(row["id"] for row in found)[:5])
        raise InputError(f"{len(found)} videos are named {video!r}. Give an id, such as one of {ids}.")
    if len(steps := found[0]["steps"]) > MOST_STEPS:
        raise InputError(
            f"The video {video!r} has {len(steps)} steps, and at most {MOST_STEPS} can be compared. "
            "Ingest each task by itself, with --start and --end."
        )
    entities = {entity["id"]: entity for entity in found[0]["entities"]}
    return [step | {role: entities.get(step[role]) for role in ("object", "target")} for step in steps]


def _likeness(one: Row | None, other: Row | None) -> int:
    """Compare things of two videos: as one physical object, else by the user's names, else by category."""
    if one is None or other is None:
        return _ALIKE if one is other else _UNKNOWN
    if one["same"] == other["same"]:
        return _ALIKE
    if one["kind"] != other["kind"]:
        return _DIFFERENT
    named = not is_numbered(one["name"]) and not is_numbered(other["name"])
    key = "name" if named else "category"
    return _UNKNOWN if not (one[key] and other[key]) else _ALIKE if one[key] == other[key] else _DIFFERENT


def _scores(first: list[Row], second: list[Row]) -> NDArray[np.int8]:
    """Return the (n, m) worth of pairing each step with each of the other video's: 0 for another verb."""
    scores = np.zeros((len(first), len(second)), np.int8)
    kinds: list[dict[object, list[int]]] = [defaultdict(list), defaultdict(list)]
    for alike, steps in zip(kinds, (first, second), strict=True):
        for place, step in enumerate(steps):
            alike[step["verb"], *(step[role] and step[role]["id"] for role in ("object", "target"))].append(
                place
            )
    for rows, columns in product(kinds[0].values(), kinds[1].values()):
        one, other = first[rows[0]], second[columns[0]]
        if one["verb"] == other["verb"]:
            things, targets = (_likeness(one[role], other[role]) for role in ("object", "target"))
            scores[np.ix_(rows, columns)] = _SCORES[things, targets]
    return scores


def _aligned(scores: NDArray[np.int8]) -> list[_Pair]:
    """Return the pairs of most worth that keep both orders (Needleman-Wunsch), and the steps left over."""
    rows, columns = scores.shape
    best = np.zeros((rows + 1, columns + 1), np.int16)
    for row in reversed(range(rows)):
        options = np.maximum(best[row + 1, :-1], best[row + 1, 1:] + scores[row])
        best[row, :-1] = np.maximum.accumulate(options[::-1])[::-1]
    pairs: list[_Pair] = []
    row = column = 0
    while row < rows or column < columns:
        score = scores[row, column] if row < rows and column < columns else 0
        if score and best[row, column] == best[row + 1, column + 1] + score:
            pairs.append((row, column))
        elif row < rows and best[row, column] == best[row + 1, column]:
            pairs.append((row, None))
        else:
            pairs.append((None, column))
        row, column = row + (pairs[-1][0] is not None), column + (pairs[-1][1] is not None)
    return pairs


def _moved(pairs: list[_Pair], scores: NDArray[np.int8]) -> dict[int, int]:
    """Return, for each left-over step of the first video, a left-over one of the second that agrees."""
    extra = deque(right for left, right in pairs if left is None and right is not None)
    moved = {}
    for left in (left for left, right in pairs if right is None and left is not None):
        if (right := next((right for right in extra if scores[left, right] >= _AGREEING), None)) is not None:
            moved[left] = right
            extra.remove(right)
    return moved


def _row(change: str, step: Row, other: Row) -> Row:
    row = {"verb": (step or other)["verb"], "change": change}
    for prefix, side in (("", step), ("other_", other)):
        row |= {
            f"{prefix}index": side.get("index"),
            **{prefix + role: (side.get(role) or {}).get("name") for role in ("object", "target")},
            f"{prefix}start_s": side.get("start_s"),
            f"{prefix}duration_s": side["end_s"] - side["start_s"] if side else None,
        }
    return row | {"category": ((step or other)["object"] or {}).get("category")}
