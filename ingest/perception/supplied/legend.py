"""The optional file that names the values of label images."""

import json
from pathlib import Path
from typing import get_args

from affkg.activity import Kind
from affkg.errors import InputError
from affkg.ingest.masks import EntityInfo
from affkg.ingest.perception.supplied.kinds import is_background, kind_of
from affkg.ingest.recordings.folders.files import child

_EXAMPLE = '{"1": "table", "2": "left hand", "3": {"name": "tray", "kind": "surface"}}'
_MAX_FILE_BYTES = 2**20


def read_legend(folder: Path, first_class: int | None = None) -> dict[int, EntityInfo | None]:
    """Return what the folder's labels.json says of each value: None for one that is no entity.

    A legend that names an entity 0 may be a detector's list of classes, whose masks keep 0 for the
    background. `first_class` is then the value that this entity has in the images.
    """
    if (path := child(folder, "labels.json")) is None:
        return {}
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise ValueError("it is over the limit of 1 MiB")
        content = json.loads(path.read_bytes())
        if not isinstance(content, dict):
            raise ValueError("it is not a JSON object")
        entries = dict(_entry(key, value) for key, value in content.items())
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"labels.json cannot be read: {error}. Write it like {_EXAMPLE}.") from error
    if 0 in entries and not is_background(first_name := entries[0][0]):
        if first_class is None:
            raise InputError(
                f"labels.json gives the value 0, which is usually the background, to {first_name!r}. If the "
                "images hold each number plus 1, give --first-class 1. If 0 is that, give --first-class 0."
            )
        entries = {value + first_class: entry for value, entry in entries.items()}
    names = [name for name, _ in entries.values()]
    return {
        value: None
        if is_background(name)
        else EntityInfo(name if names.count(name) == 1 else f"{name}-{value}", kind)
        for value, (name, kind) in entries.items()
    }


def _entry(key: str, value: object) -> tuple[int, tuple[str, Kind]]:
    if isinstance(value, int):  # Names first, as many tools write it.
        key, value = str(value), key
    fields = value if isinstance(value, dict) else {"name": value}
    name = fields.get("name", fields.get("kind"))
    if not isinstance(name, str) or not 0 < len(name.strip()) <= 200 or fields.keys() - {"name", "kind"}:
        raise ValueError(f"the entry for {key[:40]!r} is neither a name, nor a name and a kind")
    stated = str(fields.get("kind", kind_of(name))).strip().lower()
    kinds: tuple[Kind, ...] = get_args(Kind)
    if stated not in kinds:
        raise ValueError(f"the kind {stated[:40]!r} is not one of {', '.join(kinds)}")
    try:
        number = int(key[1:], 16) if key.startswith("#") else int(key)
    except ValueError as error:
        raise ValueError(f"{key[:40]!r} is neither a whole number nor a colour like #ff8000") from error
    if key.startswith("#") and number == (number & 0xFF) * 0x010101:
        number &= 0xFF  # A grey pixel's value is its level.
    return number, (name.strip(), kinds[kinds.index(stated)])
