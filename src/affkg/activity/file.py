"""Reading an activity file's JSON, and wording what is wrong with it."""

import json
from pathlib import Path

from pydantic import (
    ValidationError,
)

from affkg.errors import InputError
from affkg.memory import free_bytes

LARGEST_FILE = 256 * 2**20
_MEMORY_PER_BYTE = 20
"""Bytes of memory that loading and storing take for each byte of a file of tracks."""


def read_json(path: Path) -> object:
    """Return a file's JSON. Raises `InputError` if it is unreadable or too large."""
    try:
        size = path.stat().st_size
        if size > LARGEST_FILE:
            raise InputError(
                f"{path} is larger than the limit of {LARGEST_FILE >> 20} MiB for an activity file. "
                "Split the recording into parts."
            )
        # Checked beforehand, since a failed allocation in pydantic's compiled core aborts the process.
        if (needed := size * _MEMORY_PER_BYTE) > (free := free_bytes()):
            raise InputError(
                f"{path} needs about {needed >> 20} MiB of memory, and {free >> 20} MiB are free. "
                "Free some or raise the limit, or split the recording into parts."
            )
        return json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}. Correct it, or extract it again.") from error


def first_fault(error: ValidationError) -> str:
    """Return the first of pydantic's complaints as the key's path and a plain clause."""
    fault, *others = error.errors(include_url=False)
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"]).lstrip(".")
    text = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "extra_forbidden":
        text = "this key is not part of the format"
    elif not isinstance(fault["input"], dict | list):
        text += f", not {fault['input']!r:.60}"
    return (f"{place}: " if place else "") + text + (f" (and {len(others)} more)" if others else "")
