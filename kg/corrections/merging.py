"""One entity from several that are the same thing."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any

from affkg.activity import Entity

_Rows = Sequence[tuple[Any, ...]]
"""`[frame, ...]` rows."""
_TOGETHER = (
    ("convexity", "opening"),
    ("size",),
    ("picture", "appearance", "palette", "image_embedding"),
    ("category", "category_confidence"),
    ("attributes",),
    ("normal", "outline"),
    ("person",),
)
"""Each group of fields is taken from one entity, so that its values agree."""


def merged(entities: Sequence[Entity]) -> Entity:
    """Return one entity with the first's id. Where several say something, the earliest in the list counts."""
    from affkg.activity.paths import positions_at, rotations_at

    fields: dict[str, Any] = {"track": _joined(entity.track for entity in entities)}
    for names in _TOGETHER:
        # An opening shows from some sides only, so a piece that showed one knows best.
        order = sorted(entities, key=lambda one: "opening" in names and one.convexity != "concave")
        source = next((entity for entity in order if getattr(entity, names[0])), entities[0])
        fields |= {name: getattr(source, name) for name in names}
    skeletons = [entity.skeleton for entity in entities if entity.skeleton]
    joints = sorted({joint for skeleton in skeletons for joint in skeleton})
    fields["skeleton"] = {joint: _joined(one.get(joint, []) for one in skeletons) for joint in joints} or None
    fields["path"] = _spliced(entities, "path", positions_at)
    fields["rotations"] = _spliced(entities, "rotations", lambda rows, at: rotations_at(rows, at).as_quat())
    return entities[0].model_copy(update=fields)


def _joined(series: Iterable[_Rows]) -> list[Any]:
    by_frame: dict[int, tuple[Any, ...]] = {}
    for rows in series:
        by_frame = {row[0]: row for row in rows} | by_frame
    return sorted(by_frame.values())


def _spliced(
    entities: Sequence[Entity], field: str, values_at: Callable[[Any, list[int]], Any]
) -> list[Any] | None:
    """Return the rows of a path or of rotations, each stretch from the entity that was last seen.

    `values_at` interpolates such rows at n frames, as an (n, 3) or (n, 4) array.
    """
    entities = [entity for entity in entities if getattr(entity, field)]
    seen = _joined([(row[0], place) for row in one.track] for place, one in enumerate(entities))
    if len(entities) < 2 or not seen:
        return getattr(entities[0], field) if entities else None
    starts = [next(run) for _, run in groupby(seen, key=lambda row: row[1])]
    spliced = []
    for (first, place), following in zip(starts, [*(row[0] for row in starts[1:]), None], strict=True):
        rows = getattr(entities[place], field)
        last = max(first, max(rows)[0]) if following is None else following - 1
        frames = sorted({first, last, *(row[0] for row in rows if first < row[0] < last)})
        values = values_at(rows, frames).tolist()
        spliced += [(frame, *value) for frame, value in zip(frames, values, strict=True)]
    return spliced
